#include "preload/standin/core/mapped.h"

#include <fcntl.h>
#include <unistd.h>

// Each costs time at every launch. Memory is as good as never first read this long after it was
// allocated, and a program with more allocations than this is watched by its arguments alone.
enum { MOST_LAUNCHES = 64, MOST_WATCHED = 16 };

typedef struct {
    Region region;
    int launches_left;
    bool is_marked;
} MappedRegion;

static struct {
    GHashTable *managed; // Of starts.
    GHashTable *fresh;   // From its start to each MappedRegion that may have untouched pages.
} state;

void mapped_add(Region region) {
    if (!state.managed) {
        state.managed = g_hash_table_new(NULL, NULL);
        state.fresh = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    }
    if (region.kind == REGION_MANAGED) g_hash_table_add(state.managed, host_pointer(region.start));
    MappedRegion fresh = {region, MOST_LAUNCHES};
    g_hash_table_insert(state.fresh, host_pointer(region.start), g_memdup2(&fresh, sizeof fresh));
}

void mapped_remove(Region region) {
    g_hash_table_remove(state.managed, host_pointer(region.start));
    g_hash_table_remove(state.fresh, host_pointer(region.start));
}

// Linux gives a page memory at its first touch. Its entry then says "present" or "swapped".
static bool is_touched(uint64_t entry) {
    return entry >> 62;
}

// Returns whether any page was untouched.
static bool mark_region(Region region, int pagemap) {
    uint64_t page = (uint64_t)getpagesize(), count = (region.bytes + page - 1) / page;
    g_autofree uint64_t *entries = g_new(uint64_t, count);
    ssize_t bytes = (ssize_t)(count * sizeof *entries);
    off_t start = (off_t)(region.start / page * sizeof *entries);
    if (pread(pagemap, entries, (size_t)bytes, start) != bytes) return false;
    bool any = false;
    for (uint64_t first = 0, end = 0; first < count; first = end + 1) {
        for (end = first; end < count && !is_touched(entries[end]);) end++;
        if (end == first) continue;
        sim_memory_mark(memory_simulated(), region.start + first * page,
                        MIN(end * page, region.bytes) - first * page, false);
        any = true;
    }
    return any;
}

void mapped_mark_untouched(void) {
    // The blocks that a sample left out would have touched more.
    if (!state.fresh || !g_hash_table_size(state.fresh) || !survey_has_all_results(memory_survey()))
        return;
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (pagemap < 0) return;
    GHashTableIter each;
    void *value = NULL;
    g_hash_table_iter_init(&each, state.fresh);
    while (g_hash_table_iter_next(&each, NULL, &value)) {
        MappedRegion *fresh = value;
        fresh->is_marked = fresh->launches_left-- > 0 && mark_region(fresh->region, pagemap);
        if (!fresh->is_marked) g_hash_table_iter_remove(&each);
    }
    close(pagemap);
}

void mapped_mark_written(void) {
    if (!state.fresh) return;
    GHashTableIter each;
    void *value = NULL;
    g_hash_table_iter_init(&each, state.fresh);
    while (g_hash_table_iter_next(&each, NULL, &value)) {
        MappedRegion *fresh = value;
        if (fresh->is_marked)
            sim_memory_mark(memory_simulated(), fresh->region.start, fresh->region.bytes, true);
        fresh->is_marked = false;
    }
}

void mapped_watch_managed(Serial serial, int64_t call) {
    if (!state.managed || g_hash_table_size(state.managed) > MOST_WATCHED) return;
    GHashTableIter each;
    void *start = NULL;
    g_hash_table_iter_init(&each, state.managed);
    while (g_hash_table_iter_next(&each, &start, NULL)) {
        Region region = memory_find(address_of(start));
        memory_watch(WATCH_KERNEL_MEMORY, region.start, region.bytes, serial, call);
    }
}
