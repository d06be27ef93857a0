#include "sim/memory.h"

#include "sim/bits.h"
#include "sim/thread_limits.h"

#include <string.h>

// Linux maps nothing between these on its own, so a device address is never a host's.
static const uint64_t FIRST_ADDRESS = 0x200000000000, LAST_ADDRESS = 0x400000000000;
static const uint64_t LARGEST_BYTES = 1ull << 38;

enum {
    MARGIN = 16 << 20,
    SMALL_MARGIN = 128 << 10,
    MAPPED_MARGIN = 4096, // The host chose the address, and its other memory is close by.
    FREED_KEPT = 4096,
};

struct SimMemory {
    GTree *allocations; // By address.
    GQueue freed;       // Oldest first.
    GHashTable *textures;
    uint64_t next_address, last_texture, heap_bytes;
    SimLimits limits;
};

static int compare_addresses(const void *a, const void *b, G_GNUC_UNUSED void *data) {
    return (a > b) - (a < b);
}

static void drop_data(Allocation *allocation) {
    if (!allocation->borrowed) g_free(allocation->data);
    allocation->data = NULL;
    g_clear_pointer(&allocation->written, g_free);
}

static void allocation_free(void *pointer) {
    Allocation *allocation = pointer;
    drop_data(allocation);
    g_free((char *)allocation->array.is.name);
    g_free(allocation);
}

SimMemory *sim_memory_new(void) {
    SimMemory *memory = g_new0(SimMemory, 1);
    memory->allocations = g_tree_new_full(compare_addresses, NULL, NULL, allocation_free);
    memory->textures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    memory->next_address = FIRST_ADDRESS;
    memory->limits = (SimLimits){SIM_USUAL_STACK_BYTES, SIM_USUAL_HEAP_BYTES};
    return memory;
}

SimLimits *sim_memory_limits(SimMemory *memory) {
    return &memory->limits;
}

void sim_memory_free(SimMemory *memory) {
    if (!memory) return;
    g_tree_unref(memory->allocations);
    g_queue_clear(&memory->freed);
    g_hash_table_unref(memory->textures);
    g_free(memory);
}

static uint64_t end_of(const Allocation *allocation) {
    return allocation->array.is.address + allocation->array.is.bytes;
}

// The last allocation that starts at or before `address`, and the first that starts after it.
static Allocation *around(const SimMemory *memory, uint64_t address, Allocation **after) {
    GTreeNode *next = g_tree_upper_bound(memory->allocations, GSIZE_TO_POINTER(address));
    GTreeNode *node = next ? g_tree_node_previous(next) : g_tree_node_last(memory->allocations);
    if (after) *after = next ? g_tree_node_value(next) : NULL;
    return node ? g_tree_node_value(node) : NULL;
}

Allocation *memory_near(const SimMemory *memory, uint64_t address) {
    Allocation *after, *before = around(memory, address, &after);
    if (before && address < end_of(before)) return before;
    uint64_t past = before ? address - end_of(before) : UINT64_MAX;
    uint64_t short_of = after ? after->array.is.address - address : UINT64_MAX;
    Allocation *nearest = past <= short_of ? before : after;
    if (nearest && MIN(past, short_of) <= nearest->margin) return nearest;
    if (before && past <= before->margin) return before;
    return after && short_of <= after->margin ? after : NULL;
}

void memory_forget(SimMemory *memory, Allocation *allocation) {
    if (allocation->freed) g_queue_remove(&memory->freed, allocation);
    g_tree_remove(memory->allocations, GSIZE_TO_POINTER(allocation->array.is.address));
}

bool sim_memory_is_all_in_footprints(const SimMemory *memory) {
    return memory->heap_bytes == 0 && g_hash_table_size(memory->textures) == 0;
}

uint64_t *memory_heap_bytes(SimMemory *memory) {
    return &memory->heap_bytes;
}

static Allocation *add(SimMemory *memory, uint64_t address, uint64_t bytes, const char *name) {
    Allocation *allocation = g_new0(Allocation, 1);
    allocation->array.is = (SimArray){g_strdup(name ? name : ""), SIM_SPACE_GLOBAL, address, bytes};
    g_tree_insert(memory->allocations, GSIZE_TO_POINTER(address), allocation);
    return allocation;
}

// Addresses only rise, so that a freed one stays recognisable, until they run out and start again.
static uint64_t find_room(SimMemory *memory, uint64_t bytes, uint64_t margin) {
    for (int laps = 0; laps < 2;) {
        uint64_t start = memory->next_address;
        uint64_t address = (start + margin + SMALL_MARGIN - 1) / SMALL_MARGIN * SMALL_MARGIN;
        uint64_t end = address + bytes + margin;
        const Allocation *last = around(memory, end, NULL);
        if (end > LAST_ADDRESS) {
            memory->next_address = FIRST_ADDRESS;
            laps++;
        } else if (last && end_of(last) + last->margin > start) {
            memory->next_address = end_of(last) + last->margin;
        } else {
            memory->next_address = end;
            return address;
        }
    }
    return 0;
}

static Allocation *allocate(SimMemory *memory, void *borrowed, uint64_t bytes, uint64_t margin,
                            const char *name) {
    if (bytes > LARGEST_BYTES) return NULL;
    g_autofree char *data = borrowed ? NULL : g_try_malloc0(bytes + 1);
    g_autofree uint64_t *written = g_try_new0(uint64_t, bits_words(bytes));
    uint64_t address = (data || borrowed) && written ? find_room(memory, bytes, margin) : 0;
    if (!address) return NULL;
    Allocation *allocation = add(memory, address, bytes, name);
    allocation->data = borrowed ? borrowed : g_steal_pointer(&data);
    allocation->written = g_steal_pointer(&written);
    allocation->margin = margin;
    allocation->borrowed = borrowed;
    allocation->untouched = !borrowed;
    return allocation;
}

Allocation *memory_allocate_small(SimMemory *memory, uint64_t bytes, const char *name) {
    return allocate(memory, NULL, bytes, MAX(SMALL_MARGIN, bytes), name);
}

uint64_t sim_memory_adopt(SimMemory *memory, void *data, uint64_t bytes, const char *name,
                          unsigned element_bytes) {
    // An index with the wrong row length overshoots by a multiple of the size.
    Allocation *allocation = allocate(memory, data, bytes, MAX(MARGIN, 4 * bytes), name);
    if (!allocation) return 0;
    allocation->array.is.element_bytes = element_bytes;
    return allocation->array.is.address;
}

uint64_t sim_memory_allocate(SimMemory *memory, uint64_t bytes, const char *name,
                             unsigned element_bytes) {
    return sim_memory_adopt(memory, NULL, bytes, name, element_bytes);
}

void sim_memory_promise_zeros(SimMemory *memory, uint64_t address) {
    Allocation *allocation = g_tree_lookup(memory->allocations, GSIZE_TO_POINTER(address));
    if (allocation) allocation->untouched = true;
}

bool sim_memory_map(SimMemory *memory, void *host, uint64_t bytes, const char *name,
                    unsigned element_bytes) {
    uint64_t address = (uintptr_t)host;
    for (;;) {
        Allocation *last = around(memory, address + MAX(bytes, 1) - 1, NULL);
        if (!last || (end_of(last) <= address && last->array.is.address != address)) break;
        if (!last->freed) return false;
        memory_forget(memory, last);
    }
    Allocation *allocation = add(memory, address, bytes, name);
    allocation->array.is.element_bytes = element_bytes;
    allocation->data = host;
    allocation->mapped = allocation->borrowed = true;
    allocation->margin = MAPPED_MARGIN;
    return true;
}

bool sim_memory_release(SimMemory *memory, uint64_t address) {
    Allocation *allocation = g_tree_lookup(memory->allocations, GSIZE_TO_POINTER(address));
    if (!allocation || allocation->freed) return false;
    drop_data(allocation);
    allocation->freed = true;
    g_queue_push_tail(&memory->freed, allocation);
    if (memory->freed.length > FREED_KEPT) memory_forget(memory, memory->freed.head->data);
    return true;
}

static Allocation *holding(const SimMemory *memory, uint64_t address) {
    Allocation *allocation = around(memory, address, NULL);
    if (!allocation) return NULL;
    bool inside = address < end_of(allocation) || address == allocation->array.is.address;
    return inside ? allocation : NULL;
}

bool sim_memory_find(const SimMemory *memory, uint64_t address, SimAllocation *found) {
    Allocation *allocation = holding(memory, address);
    if (!allocation) return false;
    allocation->untouched = false; // The caller may write through `data`.
    const SimArray *is = &allocation->array.is;
    *found =
        (SimAllocation){is->address,      is->bytes,         is->name,          is->element_bytes,
                        allocation->data, allocation->freed, allocation->mapped};
    return true;
}

void sim_memory_rename(SimMemory *memory, uint64_t address, const char *name,
                       unsigned element_bytes) {
    Allocation *allocation = holding(memory, address);
    if (!allocation) return;
    char *old = (char *)allocation->array.is.name; // Which `name` may be.
    allocation->array.is.name = g_strdup(name ? name : "");
    g_free(old);
    allocation->array.is.element_bytes = element_bytes;
}

// The live allocation that holds the whole range, and the range's offset in it.
static Allocation *range(const SimMemory *memory, uint64_t address, uint64_t bytes,
                         uint64_t *offset) {
    Allocation *allocation = around(memory, address, NULL);
    if (!allocation || allocation->freed || address > end_of(allocation)) return NULL;
    *offset = address - allocation->array.is.address;
    return bytes <= end_of(allocation) - address ? allocation : NULL;
}

void memory_make_written(Allocation *allocation) {
    if (allocation->written) return;
    allocation->written = g_new0(uint64_t, bits_words(allocation->array.is.bytes));
    bits_set(allocation->written, 0, allocation->array.is.bytes);
}

static void mark(Allocation *allocation, uint64_t offset, uint64_t bytes, bool written) {
    uint64_t all = allocation->array.is.bytes;
    allocation->untouched = false;
    if (bytes == all) {
        // Fresh zeros cost nothing until they are touched, and a sample of blocks touches few.
        g_free(allocation->written);
        allocation->written = written ? NULL : g_new0(uint64_t, bits_words(all));
        return;
    }
    if (written && allocation->written) bits_set(allocation->written, offset, offset + bytes);
    if (written) return;
    memory_make_written(allocation);
    bits_clear(allocation->written, offset, offset + bytes);
}

bool sim_memory_mark(SimMemory *memory, uint64_t address, uint64_t bytes, bool written) {
    uint64_t offset;
    Allocation *allocation = range(memory, address, bytes, &offset);
    if (allocation) mark(allocation, offset, bytes, written);
    return allocation;
}

bool sim_memory_write(SimMemory *memory, uint64_t address, const void *from, uint64_t bytes) {
    uint64_t offset;
    Allocation *allocation = range(memory, address, bytes, &offset);
    if (!allocation) return false;
    if (bytes) memmove(allocation->data + offset, from, bytes);
    mark(allocation, offset, bytes, true);
    return true;
}

bool sim_memory_read(const SimMemory *memory, uint64_t address, void *to, uint64_t bytes) {
    uint64_t offset;
    const Allocation *allocation = range(memory, address, bytes, &offset);
    if (allocation && bytes) memmove(to, allocation->data + offset, bytes);
    return allocation;
}

bool sim_memory_set(SimMemory *memory, uint64_t address, int byte, uint64_t bytes) {
    uint64_t offset;
    Allocation *allocation = range(memory, address, bytes, &offset);
    if (!allocation) return false;
    if (byte || !allocation->untouched) memset(allocation->data + offset, byte, bytes);
    mark(allocation, offset, bytes, true);
    return true;
}

bool sim_memory_copy(SimMemory *memory, uint64_t to, uint64_t from, uint64_t bytes) {
    uint64_t to_offset, from_offset;
    Allocation *target = range(memory, to, bytes, &to_offset);
    const Allocation *source = range(memory, from, bytes, &from_offset);
    if (!target || !source) return false;
    memmove(target->data + to_offset, source->data + from_offset, bytes);
    if (!source->written || bits_all(source->written, from_offset, from_offset + bytes)) {
        mark(target, to_offset, bytes, true);
        return true;
    }
    // A copy, since the two ranges may overlap.
    size_t words = bits_words(from_offset % 64 + bytes - 1);
    g_autofree uint64_t *written = g_memdup2(source->written + from_offset / 64, words * 8);
    mark(target, to_offset, bytes, false);
    for (uint64_t i = 0; i < bytes; i++)
        if (bits_get(written, from_offset % 64 + i))
            bits_set(target->written, to_offset + i, to_offset + i + 1);
    return true;
}

uint64_t sim_memory_unwritten(const SimMemory *memory, uint64_t address, uint64_t bytes,
                              uint64_t *first) {
    uint64_t offset, count = 0;
    const Allocation *allocation = range(memory, address, bytes, &offset);
    if (!allocation || !allocation->written) return 0;
    FOR_EACH_WORD (at, offset, offset + bytes) {
        uint64_t missing = ~allocation->written[at / 64] & bits_span(at, offset + bytes);
        if (!missing) continue;
        if (!count && first) *first = at / 64 * 64 + (unsigned)__builtin_ctzll(missing) - offset;
        count += (unsigned)__builtin_popcountll(missing);
    }
    return count;
}

uint64_t sim_texture_create(SimMemory *memory, const SimTexture *texture) {
    g_hash_table_insert(memory->textures, GSIZE_TO_POINTER(++memory->last_texture),
                        g_memdup2(texture, sizeof *texture));
    return memory->last_texture;
}

bool sim_texture_destroy(SimMemory *memory, uint64_t handle) {
    return g_hash_table_remove(memory->textures, GSIZE_TO_POINTER(handle));
}

const SimTexture *sim_texture_find(const SimMemory *memory, uint64_t handle) {
    return g_hash_table_lookup(memory->textures, GSIZE_TO_POINTER(handle));
}
