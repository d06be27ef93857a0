#include "survey/flow/flow.h"

#include "survey/flow/gaps.h"
#include "survey/flow/streams.h"
#include "survey/flow/unused.h"

// A loop whose arguments change would otherwise have every round's grid tried out.
enum { MOST_INQUIRIES_OF_A_KERNEL = 8 };

typedef struct {
    SimAllocation allocation;
    StreamLog streams;
    GapLog gaps;
    ResultLog results;
} Followed;

// One end of the copy in hand.
typedef struct {
    Followed *followed; // NULL for the host's own memory.
    SimBytes *bytes;
} FollowedEnd;

struct ValueFlow {
    SimMemory *memory;
    Ledger *ledger;
    GHashTable *excused;
    GHashTable *followed;  // By the addresses of their allocations.
    GHashTable *inquiries; // From each SimKernel to how many it has had.
    SurveyCopy copy;       // The one in hand, if its work is not WORK_NONE.
    FollowedEnd from, to;
    // These are entered only if the run is seen to its end. A kernel that has had its results taken
    // once is only being timed or warmed up where they are not.
    GArray *leftovers; // Of Flaw.
    GHashTable *useful_kernels;
};

static void followed_free(void *data) {
    Followed *followed = data;
    stream_log_clear(&followed->streams);
    gap_log_clear(&followed->gaps);
    result_log_clear(&followed->results);
    g_free(followed);
}

ValueFlow *flow_new(SimMemory *memory, Ledger *ledger, GHashTable *excused) {
    ValueFlow *flow = g_new(ValueFlow, 1);
    *flow = (ValueFlow){
        .memory = memory,
        .ledger = ledger,
        .excused = excused,
        .followed = g_hash_table_new_full(NULL, NULL, NULL, followed_free),
        .inquiries = g_hash_table_new(NULL, NULL),
        .leftovers = g_array_new(false, false, sizeof(Flaw)),
        .useful_kernels = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return flow;
}

void flow_free(ValueFlow *flow) {
    sim_bytes_free(flow->from.bytes);
    sim_bytes_free(flow->to.bytes);
    g_hash_table_unref(flow->followed);
    g_hash_table_unref(flow->inquiries);
    g_array_unref(flow->leftovers);
    g_hash_table_unref(flow->useful_kernels);
    g_free(flow);
}

// NULL unless a live allocation holds the address.
static Followed *follow(ValueFlow *flow, uint64_t address) {
    SimAllocation found;
    if (!sim_memory_find(flow->memory, address, &found) || found.freed) return NULL;
    Followed *followed = g_hash_table_lookup(flow->followed, address_key(found.address));
    if (!followed) {
        followed = g_new0(Followed, 1);
        g_hash_table_insert(flow->followed, address_key(found.address), followed);
    }
    followed->allocation = found;
    followed->allocation.name = g_intern_string(found.name);
    return followed;
}

static Flaw with_array(const ValueFlow *flow, const Followed *followed, Flaw flaw) {
    flaw.array = followed->allocation.name;
    flaw.allowed |= g_hash_table_contains(flow->excused, address_key(followed->allocation.address));
    return flaw;
}

static void enter(ValueFlow *flow, const Followed *followed, Flaw flaw) {
    flaw = with_array(flow, followed, flaw);
    ledger_add_flaw(flow->ledger, &flaw);
}

static void add_use(ValueFlow *flow, Followed *followed, const Use *use, double blocks,
                    bool passes_on) {
    Flaw race;
    bool races = stream_log_add(&followed->streams, use, &race);
    if (!use->repeats) {
        gap_log_add(&followed->gaps, use, followed->allocation.bytes);
        result_log_add(&followed->results, use, blocks, passes_on);
    }
    if (!races) return;
    enter(flow, followed, race);
    result_log_assume_taken(&followed->results); // In the other order it might have been.
}

// ---- Launches ----

static int parameter_into(const FlowLaunch *launch, const SimArray *array) {
    g_autofree uint64_t *pointers = launch_pointers(&launch->launch->sim, launch->kernel);
    for (unsigned i = 0; i < launch->kernel->parameter_count; i++) {
        if (pointers[i] - array->address < array->bytes) return (int)i;
    }
    return -1;
}

static Use use_of(ValueFlow *flow, const FlowLaunch *launch, const SimFootprint *footprint) {
    const KernelLaunch *own = launch->launch;
    Use use = {
        .queued = own->queued,
        .party = {.work = WORK_LIBRARY, .call = own->queued.call},
        .identity = launch->identity,
        .repeats = launch->repeats,
        .allows_races = own->allows_stream_races,
    };
    const SimTouch *touches[] = {&footprint->read, &footprint->written, &footprint->updated};
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        use.bytes[kind] = touches[kind]->bytes;
        if (!use.bytes[kind] || own->is_toolkits) continue;
        use.places[kind] = ledger_place(flow->ledger, touches[kind]->place);
        use.element_bytes = footprint->array.element_bytes ?: touches[kind]->access_bytes;
    }
    if (own->is_toolkits) return use;
    use.party.work = WORK_LAUNCH;
    use.party.kernel = g_intern_string(own->name);
    use.party.parameter = parameter_into(launch, &footprint->array);
    return use;
}

static bool has_effect_beside(const SimReport *report, const SimFootprint *footprint) {
    for (unsigned i = 0; i < report->footprint_count; i++) {
        const SimFootprint *other = &report->footprints[i];
        if (other != footprint && footprint_changes(other)) return true;
    }
    return *report->output != '\0';
}

static void seek_causes(ValueFlow *flow, const FlowLaunch *launch) {
    guint made = GPOINTER_TO_UINT(g_hash_table_lookup(flow->inquiries, launch->kernel));
    if (made == MOST_INQUIRIES_OF_A_KERNEL) return;
    g_hash_table_insert(flow->inquiries, (void *)launch->kernel, address_key(made + 1));
    g_autoptr(GArray) gaps = causes_find(launch->launch, launch->kernel, launch->report);
    for (guint i = 0; i < gaps->len; i++) {
        const ExplainedGap *gap = &g_array_index(gaps, ExplainedGap, i);
        Followed *followed = follow(flow, gap->address);
        Use use = use_of(flow, launch, footprint_at(launch->report, gap->address));
        if (followed) gap_log_suspect(&followed->gaps, &use, &launch->launch->sim, gap);
    }
}

// Work that was not seen whole may have read anything, and filled any gap.
static void assume_the_best(ValueFlow *flow) {
    GHashTableIter each;
    gpointer value;
    g_hash_table_iter_init(&each, flow->followed);
    while (g_hash_table_iter_next(&each, NULL, &value)) {
        Followed *followed = value;
        result_log_assume_taken(&followed->results);
        gap_log_clear(&followed->gaps);
        followed->gaps = (GapLog){0};
    }
}

void flow_add_launch(ValueFlow *flow, const FlowLaunch *launch) {
    const SimReport *report = launch->report;
    bool is_known = report && launch->is_whole && sim_memory_is_all_in_footprints(flow->memory);
    if (!is_known) assume_the_best(flow);
    for (unsigned i = 0; report && i < report->footprint_count; i++) {
        const SimFootprint *footprint = &report->footprints[i];
        Followed *followed = follow(flow, footprint->array.address);
        Use use = use_of(flow, launch, footprint);
        bool passes_on = has_effect_beside(report, footprint);
        if (followed) add_use(flow, followed, &use, launch_blocks(&launch->launch->sim), passes_on);
    }
    if (report && launch->is_whole && launch->is_new && !launch->launch->is_toolkits)
        seek_causes(flow, launch);
}

// ---- Copies ----

static void judge_copy_out(ValueFlow *flow, const Use *use) {
    const Followed *source = flow->from.followed;
    const SimBytes *bytes = flow->from.bytes;
    Flaw flaw;
    if (!gap_log_explains(&source->gaps, ACCESS_STORE, bytes, &flaw) &&
        !gap_log_lacks(&source->gaps, flow->memory, source->allocation.address, bytes, &flaw))
        return;
    flaw.second = use_party(use, ACCESS_LOAD);
    enter(flow, source, flaw);
}

static void settle_end(ValueFlow *flow, FollowedEnd *end, AccessKind access) {
    if (!end->followed) return;
    Use use = {flow->copy.queued, {.work = flow->copy.work, .call = flow->copy.queued.call}};
    use.bytes[access] = end->bytes;
    if (access == ACCESS_LOAD && use.party.work == WORK_COPY_OUT) judge_copy_out(flow, &use);
    add_use(flow, end->followed, &use, 0, true);
    sim_bytes_free(end->bytes);
    *end = (FollowedEnd){0};
}

void flow_settle(ValueFlow *flow) {
    settle_end(flow, &flow->from, ACCESS_LOAD);
    settle_end(flow, &flow->to, ACCESS_STORE);
}

static void extend(FollowedEnd *end, Followed *followed, uint64_t address, uint64_t bytes) {
    if (!followed) return;
    if (!end->followed) *end = (FollowedEnd){followed, sim_bytes_new()};
    sim_bytes_add_range(end->bytes, address - followed->allocation.address, bytes);
}

void flow_add_copy(ValueFlow *flow, const SurveyCopy *copy) {
    Followed *from = follow(flow, copy->from), *to = follow(flow, copy->to);
    bool goes_on = copy->queued.order && copy->queued.serial == flow->copy.queued.serial &&
                   from == flow->from.followed && to == flow->to.followed;
    if (!goes_on) flow_settle(flow);
    flow->copy = *copy;
    extend(&flow->from, from, copy->from, copy->bytes);
    extend(&flow->to, to, copy->to, copy->bytes);
}

// ---- An allocation's end ----

static void add_leftover(ValueFlow *flow, const Followed *followed, Flaw flaw) {
    for (guint i = 0; i < flow->leftovers->len; i++) {
        const Flaw *known = &g_array_index(flow->leftovers, Flaw, i);
        if (known->kind == flaw.kind && known->first.kernel == flaw.first.kernel) return;
    }
    flaw = with_array(flow, followed, flaw);
    g_array_append_val(flow->leftovers, flaw);
}

static void conclude(ValueFlow *flow, const Followed *followed) {
    g_autoptr(SimBytes) all = sim_bytes_new();
    sim_bytes_add_range(all, 0, followed->allocation.bytes);
    const FlawParty *writer = &followed->results.writer;
    // The host needs no copy to read memory that it shares.
    bool is_hosts = followed->allocation.mapped;
    Flaw flaw;
    if (is_hosts && gap_log_explains(&followed->gaps, ACCESS_STORE, all, &flaw))
        enter(flow, followed, flaw);
    if (gap_log_explains(&followed->gaps, ACCESS_LOAD, all, &flaw))
        add_leftover(flow, followed, flaw);
    if (!is_hosts && result_log_finds(&followed->results, &flaw)) {
        add_leftover(flow, followed, flaw);
    } else if (writer->work != WORK_NONE) {
        g_hash_table_add(flow->useful_kernels, (void *)writer->kernel);
    }
}

void flow_release(ValueFlow *flow, uint64_t address) {
    flow_settle(flow);
    const Followed *followed = g_hash_table_lookup(flow->followed, address_key(address));
    if (followed) conclude(flow, followed);
    g_hash_table_remove(flow->followed, address_key(address));
}

static int by_address(gconstpointer a, gconstpointer b) {
    return (a > b) - (a < b);
}

void flow_finish(ValueFlow *flow) {
    g_autoptr(GList) addresses = g_list_sort(g_hash_table_get_keys(flow->followed), by_address);
    for (const GList *link = addresses; link; link = link->next)
        flow_release(flow, GPOINTER_TO_SIZE(link->data));
    for (guint i = 0; i < flow->leftovers->len; i++) {
        const Flaw *flaw = &g_array_index(flow->leftovers, Flaw, i);
        bool is_warm_up = flaw->kind == FLAW_UNUSED && flaw->second.work == WORK_NONE &&
                          g_hash_table_contains(flow->useful_kernels, flaw->first.kernel);
        if (!is_warm_up) ledger_add_flaw(flow->ledger, flaw);
    }
}
