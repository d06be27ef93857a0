#include "worker/program/memory.h"

#include <driver_types.h>

// The tree holds the index of the latest allocation at each address. A freed one stays until a new
// one takes its place.
static int compare_addresses(const void *a, const void *b) {
    return ((guintptr)a > (guintptr)b) - ((guintptr)a < (guintptr)b);
}

static void *key_of(guint64 address) {
    return GSIZE_TO_POINTER(address); // NOLINT(performance-no-int-to-ptr)
}

// The last allocation that starts at or before an address.
static int find_before(GTree *tree, guint64 address) {
    GTreeNode *after = g_tree_upper_bound(tree, key_of(address));
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(tree);
    return node ? GPOINTER_TO_INT(g_tree_node_value(node)) : NOWHERE;
}

static int find(const History *history, GTree *tree, guint64 address) {
    int index = find_before(tree, address);
    const ProgramAllocation *found = history_allocation(history, index);
    return found && address - found->address < MAX(found->bytes, 1) ? index : NOWHERE;
}

static void add(History *history, GTree *tree, Call *call) {
    ProgramAllocation added = {call->log.target, call->log.bytes, call->kind,
                               (int)(call - history->calls), NOWHERE};
    guint64 last = added.address + MAX(added.bytes, 1) - 1;
    for (const ProgramAllocation *old;
         (old = history_allocation(history, find_before(tree, last))) &&
         old->address + MAX(old->bytes, 1) > added.address;)
        g_tree_remove(tree, key_of(old->address));
    call->target = (int)history->allocations->len;
    g_tree_insert(tree, key_of(added.address), GINT_TO_POINTER(call->target));
    g_array_append_val(history->allocations, added);
}

static void release(History *history, GTree *tree, const Call *call) {
    ProgramAllocation *freed =
        &g_array_index(history->allocations, ProgramAllocation, call->target);
    freed->freed_by = (int)(call - history->calls);
    // The host may be given these addresses again, by malloc.
    if (freed->kind == CALL_PIN) g_tree_remove(tree, key_of(freed->address));
}

bool memory_is_device(const History *history, int allocation) {
    const ProgramAllocation *found = history_allocation(history, allocation);
    return found && (found->kind == CALL_ALLOCATE || found->kind == CALL_LOCATE);
}

bool memory_is_freed(const History *history, int allocation, const Call *call) {
    const ProgramAllocation *found = history_allocation(history, allocation);
    return found && found->freed_by != NOWHERE && found->freed_by < call - history->calls;
}

// The driver goes by the addresses where it can, whatever direction it was told. Returns false for
// a copy within the host.
static bool classify_copy(const History *history, Call *call) {
    int told = call_takes(call, 'k') ? call->log.direction : cudaMemcpyDefault;
    call->from_device = call_takes(call, 'Y') || memory_is_device(history, call->source) ||
                        told == cudaMemcpyDeviceToHost || told == cudaMemcpyDeviceToDevice;
    call->to_device = call_takes(call, 'y') || memory_is_device(history, call->target) ||
                      told == cudaMemcpyHostToDevice || told == cudaMemcpyDeviceToDevice;
    call->op = call->to_device ? OP_COPY_IN : OP_COPY_OUT;
    if (call->from_device && call->to_device) call->op = OP_COPY_DEVICE;
    return call->from_device || call->to_device;
}

static bool classify(const History *history, Call *call) {
    // A refused launch keeps its place, so that its bar can say so.
    if (call->log.capturing || (call->log.error && call->kind != CALL_LAUNCH)) return false;
    switch (call->kind) {
    case CALL_COPY: return classify_copy(history, call) && call->log.bytes > 0;
    case CALL_MEMSET: call->op = OP_MEMSET; return call->log.bytes > 0;
    case CALL_LAUNCH: call->op = call->site->kernel ? OP_LAUNCH : OP_LIBRARY; return true;
    case CALL_GRAPH:
    case CALL_LIBRARY:
    case CALL_OPAQUE: call->op = OP_LIBRARY; return true;
    default: return false;
    }
}

void memory_follow(History *history) {
    g_autoptr(GTree) tree = g_tree_new(compare_addresses);
    history->allocations = g_array_new(false, false, sizeof(ProgramAllocation));
    FOR_EACH_CALL(call, history) {
        Site *site = &history->sites[call->site - history->sites];
        bool succeeded = call->log.whole && !call->log.error && call->log.target;
        bool has_box = call_takes(call, 'B');
        if (has_box || call_takes(call, 't')) call->target = find(history, tree, call->log.target);
        if (has_box || call_takes(call, 's')) call->source = find(history, tree, call->log.source);
        for (guint i = 0; site->first_call == call - history->calls && i < site->log.word_count;
             i++)
            site->word_allocations[i] = find(history, tree, site->log.words[i]);
        if (succeeded && call->kind >= CALL_ALLOCATE && call->kind <= CALL_LOCATE)
            add(history, tree, call);
        bool releases = call->kind == CALL_FREE || call->kind == CALL_UNPIN;
        if (succeeded && releases && call->target != NOWHERE) release(history, tree, call);
        call->works = classify(history, call);
    }
}

// An end with no address is a symbol, an array or a memset's source.
static MemoryKind kind_at(const History *history, int allocation, guint64 address, bool on_device) {
    const ProgramAllocation *found = history_allocation(history, allocation);
    if (!found) return on_device || !address ? MEMORY_DEVICE : MEMORY_PAGEABLE;
    if (found->kind == CALL_MANAGE) return MEMORY_MANAGED;
    return found->kind == CALL_PIN ? MEMORY_PINNED : MEMORY_DEVICE;
}

Transfer memory_transfer_of(const History *history, const Call *call) {
    bool to_device = call->to_device || call->kind == CALL_MEMSET;
    return (Transfer){kind_at(history, call->target, call->log.target, to_device),
                      kind_at(history, call->source, call->log.source, call->from_device),
                      call->log.bytes, .async = call_takes(call, 'q')};
}

char *memory_name(const History *history, const Sources *sources, int allocation) {
    const Site *site = history->calls[history_allocation(history, allocation)->made_by].site;
    Phrase argument = phrase_argument(sources_statement(sources, site->place), "cudaMalloc", 0);
    const Token *address_of = phrase_find(argument, "&");
    if (!address_of) return g_strdup_printf("the memory from line %d", site->place.line);
    argument.first = address_of + 1;
    if (token_is(argument.first, "(") && token_is(argument.end - 1, ")")) argument.first++;
    // A cast may have put the address in parentheses.
    if (token_is(argument.end - 1, ")") && !phrase_find(argument, "(")) argument.end--;
    return phrase_text(argument);
}
