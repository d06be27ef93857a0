#include "survey/spoilt.h"

// What one read has spoilt of one allocation.
typedef struct {
    uint64_t address; // 0 once it is freed.
    SimBytes *bytes;
    int read; // Its hazard's number in the ledger.
} Spoilt;

struct SpoiltMemory {
    SimMemory *memory;
    Ledger *ledger;
    GArray *all;       // Of Spoilt. None is empty.
    GArray *left;      // Of int: the reads that were last given FATE_LEFT.
    bool gave_results; // The host has been given something, spoilt or not.
};

#define FOR_EACH_SPOILT(each, list)                                                                \
    for (Spoilt *each = (Spoilt *)(void *)(list)->data;                                            \
         (list)->len && each < (Spoilt *)(void *)(list)->data + (list)->len; each++)

static void spoilt_clear(void *data) {
    sim_bytes_free(((Spoilt *)data)->bytes);
}

static GArray *list_new(void) {
    GArray *list = g_array_new(false, false, sizeof(Spoilt));
    g_array_set_clear_func(list, spoilt_clear);
    return list;
}

SpoiltMemory *spoilt_new(SimMemory *memory, Ledger *ledger) {
    SpoiltMemory *spoilt = g_new(SpoiltMemory, 1);
    *spoilt = (SpoiltMemory){memory, ledger, list_new(), g_array_new(false, false, sizeof(int))};
    return spoilt;
}

void spoilt_free(SpoiltMemory *spoilt) {
    g_array_unref(spoilt->all);
    g_array_unref(spoilt->left);
    g_free(spoilt);
}

bool spoilt_exists(const SpoiltMemory *spoilt) {
    FOR_EACH_SPOILT (each, spoilt->all) {
        if (each->address) return true;
    }
    return false;
}

void spoilt_mark(const SpoiltMemory *spoilt, bool written) {
    FOR_EACH_SPOILT (each, spoilt->all) {
        for (SimRange run = {0}; each->address && sim_bytes_next_run(each->bytes, run.end, &run);)
            sim_memory_mark(spoilt->memory, each->address + run.start, run.end - run.start,
                            written);
    }
}

// ---- Sets ----

static void add(GArray *list, uint64_t address, const SimBytes *bytes, int read) {
    if (read < 0 || !sim_bytes_count(bytes)) return;
    FOR_EACH_SPOILT (each, list) {
        if (each->address != address || each->read != read) continue;
        sim_bytes_add(each->bytes, bytes);
        return;
    }
    Spoilt added = {address, sim_bytes_copy(bytes), read};
    g_array_append_val(list, added);
}

static void replace(SpoiltMemory *spoilt, uint64_t address, const SimBytes *bytes) {
    for (guint i = spoilt->all->len; i-- > 0;) {
        Spoilt *each = &g_array_index(spoilt->all, Spoilt, i);
        if (each->address != address) continue;
        sim_bytes_remove(each->bytes, bytes);
        if (!sim_bytes_count(each->bytes)) g_array_remove_index(spoilt->all, i);
    }
}

static void replace_range(SpoiltMemory *spoilt, uint64_t address, uint64_t offset, uint64_t bytes) {
    if (!spoilt->all->len) return;
    g_autoptr(SimBytes) range = sim_bytes_new();
    sim_bytes_add_range(range, offset, bytes);
    replace(spoilt, address, range);
}

static bool is_hosts(const SpoiltMemory *spoilt, uint64_t address) {
    SimAllocation found;
    return !sim_memory_find(spoilt->memory, address, &found) || found.mapped;
}

// What lands in the host's memory has reached a result.
static void take_in(SpoiltMemory *spoilt, const GArray *arrivals) {
    FOR_EACH_SPOILT (each, arrivals) {
        if (is_hosts(spoilt, each->address))
            ledger_set_fate(spoilt->ledger, each->read, FATE_COPIED_OUT, (SimPlace){0});
        else
            add(spoilt->all, each->address, each->bytes, each->read);
    }
}

// ---- Launches ----

// The earlier read whose value this hazard has met again, or -1.
static int earlier_read(const SpoiltMemory *spoilt, const SimHazard *hazard) {
    uint64_t offset = hazard->address - hazard->array.address;
    FOR_EACH_SPOILT (each, spoilt->all) {
        SimRange run;
        if (each->address && each->address == hazard->array.address &&
            sim_bytes_next_run(each->bytes, offset, &run) &&
            run.start < offset + hazard->array.element_bytes)
            return each->read;
    }
    return -1;
}

static int enter_read(SpoiltMemory *spoilt, const SpoiltLaunch *launch, const SimHazard *hazard) {
    int read = earlier_read(spoilt, hazard);
    if (read >= 0 && hazard->fate == FATE_USED)
        ledger_set_fate(spoilt->ledger, read, FATE_USED_LATER, hazard->other.place);
    if (read >= 0 || launch->filter.reads_doubt) return read;
    return hazards_enter_one(spoilt->ledger, launch->entry, launch->filter, hazard);
}

static void follow(SpoiltMemory *spoilt, const SpoiltLaunch *launch, GArray *arrivals) {
    const SimReport *report = launch->followed;
    for (unsigned i = 0; report && i < report->hazard_count; i++) {
        const SimHazard *hazard = &report->hazards[i];
        if (hazard->kind != SIM_UNINITIALISED) continue;
        int read = enter_read(spoilt, launch, hazard);
        for (unsigned k = 0; k < report->spill_count; k++) {
            const SimSpill *spill = &report->spills[k];
            if (spill->read.line == hazard->at.place.line &&
                spill->read_address == hazard->array.address)
                add(arrivals, spill->address, spill->bytes, read);
        }
    }
}

static uint64_t bytes_read(const Spoilt *spoilt, const SimReport *report) {
    const SimFootprint *footprint = footprint_at(report, spoilt->address);
    if (!footprint) return 0;
    return sim_bytes_overlap(spoilt->bytes, footprint->read.bytes, NULL) +
           sim_bytes_overlap(spoilt->bytes, footprint->updated.bytes, NULL);
}

bool spoilt_is_read(const SpoiltMemory *spoilt, const SimReport *report) {
    FOR_EACH_SPOILT (each, spoilt->all) {
        if (bytes_read(each, report)) return true;
    }
    return false;
}

static bool is_whole(const SimReport *report) {
    return report && report->blocks_run == report->blocks && !report->fault.kind;
}

// A read whose values went into blocks that were not searched, or -1.
static int unfollowed_read(const SpoiltMemory *spoilt, const SpoiltLaunch *launch) {
    if (is_whole(launch->followed)) return -1;
    FOR_EACH_SPOILT (each, spoilt->all) {
        if (bytes_read(each, launch->run) > bytes_read(each, launch->followed)) return each->read;
    }
    return -1;
}

static void note_writes(SpoiltMemory *spoilt, const SimReport *run) {
    for (unsigned i = 0; i < run->footprint_count; i++) {
        const SimFootprint *footprint = &run->footprints[i];
        // Blocks that a sample left out are taken to have written the rest of an output.
        if (!is_whole(run) && footprint->written.bytes && !footprint->read.bytes)
            replace_range(spoilt, footprint->array.address, 0, footprint->array.bytes);
        else
            replace(spoilt, footprint->array.address, footprint->written.bytes);
    }
}

void spoilt_add_launch(SpoiltMemory *spoilt, const SpoiltLaunch *launch) {
    const SimReport *run = launch->run;
    g_autoptr(GArray) arrivals = list_new();
    follow(spoilt, launch, arrivals);
    int unfollowed = unfollowed_read(spoilt, launch);
    spoilt->gave_results |= *run->output != '\0';
    for (unsigned i = 0; i < run->footprint_count; i++) {
        const SimFootprint *footprint = &run->footprints[i];
        uint64_t address = footprint->array.address;
        spoilt->gave_results |= footprint_changes(footprint) && is_hosts(spoilt, address);
        if (!launch->is_new) continue;
        add(arrivals, address, footprint->written.bytes, unfollowed);
        add(arrivals, address, footprint->updated.bytes, unfollowed);
    }
    // Where values were not followed, a new launch may have spoilt all that it wrote, and a repeat
    // is taken to have spoilt what it did before.
    if (unfollowed < 0 || launch->is_new) note_writes(spoilt, run);
    take_in(spoilt, arrivals);
}

// ---- Other work ----

static SimAllocation allocation_at(const SpoiltMemory *spoilt, uint64_t address) {
    SimAllocation found = {0};
    sim_memory_find(spoilt->memory, address, &found);
    return found;
}

void spoilt_add_copy(SpoiltMemory *spoilt, uint64_t to, uint64_t from, uint64_t bytes) {
    spoilt->gave_results |= is_hosts(spoilt, to) && !is_hosts(spoilt, from);
    if (!spoilt->all->len) return;
    uint64_t source = allocation_at(spoilt, from).address, start = from - source;
    uint64_t target = allocation_at(spoilt, to).address;
    g_autoptr(GArray) arrivals = list_new();
    FOR_EACH_SPOILT (each, spoilt->all) {
        if (!source || each->address != source) continue;
        g_autoptr(SimBytes) moved = sim_bytes_new();
        SimRange run = {.end = start};
        while (sim_bytes_next_run(each->bytes, run.end, &run) && run.start < start + bytes) {
            sim_bytes_add_range(moved, run.start - start + (target ? to - target : 0),
                                MIN(run.end, start + bytes) - run.start);
        }
        add(arrivals, target, moved, each->read);
    }
    if (target) replace_range(spoilt, target, to - target, bytes);
    take_in(spoilt, arrivals);
}

void spoilt_release(SpoiltMemory *spoilt, uint64_t address) {
    g_autoptr(GArray) freed = list_new();
    g_autoptr(SimBytes) token = sim_bytes_new();
    sim_bytes_add_range(token, 0, 1);
    for (guint i = spoilt->all->len; i-- > 0;) {
        const Spoilt *each = &g_array_index(spoilt->all, Spoilt, i);
        if (each->address != address) continue;
        add(freed, 0, token, each->read);
        g_array_remove_index(spoilt->all, i);
    }
    FOR_EACH_SPOILT (each, freed) add(spoilt->all, 0, token, each->read);
}

// A program that gives the host nothing has no result but what it leaves on the GPU.
void spoilt_settle(const SpoiltMemory *spoilt) {
    for (guint i = 0; i < spoilt->left->len; i++) {
        ledger_set_fate(spoilt->ledger, g_array_index(spoilt->left, int, i), FATE_UNUSED,
                        (SimPlace){0});
    }
    g_array_set_size(spoilt->left, 0);
    if (spoilt->gave_results) return;
    FOR_EACH_SPOILT (each, spoilt->all) {
        ledger_set_fate(spoilt->ledger, each->read, FATE_LEFT, (SimPlace){0});
        g_array_append_val(spoilt->left, each->read);
    }
}
