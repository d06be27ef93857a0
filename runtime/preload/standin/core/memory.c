#include "preload/standin/core/memory.h"

#include "base/room.h"
#include "preload/standin/core/mapped.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/core/options.h"
#include "preload/standin/core/queue.h"
#include "preload/standin/core/unwritten.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    SimMemory *simulated;
    GHashTable *regions; // From its start to each Region that the program made.
    Survey *survey;
    uint64_t device_bytes, all_bytes;
} state;

SimMemory *memory_simulated(void) {
    if (!state.simulated) {
        state.simulated = sim_memory_new();
        state.regions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        state.survey =
            survey_new(state.simulated, NULL, options_get()->policy, options_get()->profile);
    }
    return state.simulated;
}

Survey *memory_survey(void) {
    memory_simulated();
    return state.survey;
}

Region memory_find(uint64_t address) {
    SimAllocation found;
    if (!sim_memory_find(memory_simulated(), address, &found)) return (Region){REGION_PAGEABLE};
    // The C library may hand out a freed host address again.
    if (found.freed && found.mapped) return (Region){REGION_PAGEABLE};
    if (found.freed) return (Region){REGION_FREED, found.address, found.bytes};
    const Region *known = g_hash_table_lookup(state.regions, host_pointer(found.address));
    return known ? *known : (Region){REGION_VARIABLE, found.address, found.bytes};
}

bool region_is_on_host(Region region) {
    return region.kind == REGION_PAGEABLE || region.kind >= REGION_MANAGED;
}

bool region_is_for_kernels(Region region) {
    return region.kind >= REGION_DEVICE;
}

bool region_holds(Region region, uint64_t address, uint64_t bytes) {
    if (region.kind == REGION_PAGEABLE) return true;
    uint64_t offset = address - region.start;
    return region.kind != REGION_FREED && offset <= region.bytes && bytes <= region.bytes - offset;
}

uint64_t memory_free_bytes(void) {
    return ((uint64_t)context_card()->memory_mb << 20) - state.device_bytes;
}

static void count(const Region *region, int sign) {
    if (!region_is_on_host(*region)) state.device_bytes += (uint64_t)sign * region->bytes;
    if (region->kind != REGION_REGISTERED) state.all_bytes += (uint64_t)sign * region->bytes;
}

static void remember(Region region) {
    count(&region, 1);
    g_hash_table_insert(state.regions, host_pointer(region.start),
                        g_memdup2(&region, sizeof region));
}

// The card's memory is really the host's. Refusing is better than being killed for want of it.
static bool host_has_room(uint64_t bytes) {
    static uint64_t room;
    if (!room) room = (uint64_t)MIN(0.75 * room_bytes("/"), 0x1p50);
    if (state.all_bytes + bytes <= room) return true;
    g_autofree char *size = g_format_size(room);
    notes_distrust("it asks for more memory than the %s that this machine can lend", size);
    return false;
}

// Pages of its own can be protected without touching anything else of the program's.
static uint64_t map_pages(uint64_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return 0;
    if (sim_memory_map(memory_simulated(), pages, bytes, "", 0)) return address_of(pages);
    munmap(pages, bytes);
    return 0;
}

cudaError_t memory_allocate(void **pointer, uint64_t bytes, RegionKind kind, unsigned flags) {
    if (!pointer) return cudaErrorInvalidValue;
    *pointer = NULL;
    if (!bytes) return cudaSuccess;
    Region region = {kind, 0, bytes, flags};
    bool on_host = region_is_on_host(region);
    uint64_t most = on_host ? UINT64_C(1) << 40 : memory_free_bytes();
    if (bytes > most || !host_has_room(bytes)) return cudaErrorMemoryAllocation;
    region.start =
        on_host ? map_pages(bytes) : sim_memory_allocate(memory_simulated(), bytes, "", 0);
    if (!region.start) return cudaErrorMemoryAllocation;
    remember(region);
    if (on_host) mapped_add(region);
    *pointer = host_pointer(region.start);
    return cudaSuccess;
}

cudaError_t memory_register(void *pointer, uint64_t bytes, unsigned flags) {
    if (!pointer || !bytes || !region_is_on_host(memory_find(address_of(pointer))))
        return cudaErrorInvalidValue;
    if (!sim_memory_map(memory_simulated(), pointer, bytes, "", 0))
        return cudaErrorHostMemoryAlreadyRegistered;
    remember((Region){REGION_REGISTERED, address_of(pointer), bytes, flags});
    return cudaSuccess;
}

void memory_release(Region region) {
    count(&region, -1);
    survey_release(state.survey, region.start);
    sim_memory_release(state.simulated, region.start);
    if (region.kind == REGION_MANAGED || region.kind == REGION_PINNED) {
        mapped_remove(region);
        munmap(host_pointer(region.start), region.bytes);
    }
    g_hash_table_remove(state.regions, host_pointer(region.start));
}

void memory_reset(void) {
    memory_simulated();
    g_autoptr(GList) regions = g_hash_table_get_values(state.regions);
    for (const GList *item = regions; item; item = item->next) {
        const Region *region = item->data;
        if (region->flags != REGION_LASTING) memory_release(*region);
    }
}

static void tell_survey(FlawWork work, SurveyCopy copy) {
    copy.work = work;
    copy.queued = queue_running();
    survey_copy(memory_survey(), &copy);
}

void memory_mark_read(uint64_t address, uint64_t bytes) {
    tell_survey(WORK_LIBRARY, (SurveyCopy){0, address, bytes});
}

void memory_mark_written(uint64_t address, uint64_t bytes, bool doubtful) {
    tell_survey(WORK_LIBRARY, (SurveyCopy){address, 0, bytes, doubtful});
    sim_memory_mark(state.simulated, address, bytes, true);
}

bool memory_fill(uint64_t address, uint64_t bytes, uint32_t value, unsigned value_bytes) {
    SimAllocation found;
    tell_survey(WORK_MEMSET, (SurveyCopy){address, 0, bytes});
    if (value_bytes == 1)
        return sim_memory_set(state.simulated, address, (int)(value & 0xFF), bytes);
    if (!sim_memory_mark(state.simulated, address, bytes, true)) return false;
    sim_memory_find(state.simulated, address, &found);
    char *start = (char *)found.data + (address - found.address);
    for (uint64_t at = 0; at < bytes; at += value_bytes) memcpy(start + at, &value, value_bytes);
    return true;
}

static bool copy_out(uint64_t to, uint64_t from, uint64_t bytes) {
    if (!sim_memory_read(state.simulated, from, host_pointer(to), bytes)) return false;
    if (options_get()->watches_unwritten) unwritten_watch(to, from, bytes);
    return true;
}

bool memory_transfer(uint64_t to, uint64_t from, uint64_t bytes) {
    Region target = memory_find(to), source = memory_find(from);
    bool to_host = region_is_on_host(target), from_host = region_is_on_host(source);
    FlawWork work = to_host ? WORK_COPY_OUT : WORK_COPY_IN;
    if (to_host == from_host) work = WORK_COPY;
    tell_survey(work, (SurveyCopy){target.start ? to : 0, source.start ? from : 0, bytes});
    if (to_host && from_host) return memmove(host_pointer(to), host_pointer(from), bytes);
    if (to_host) return copy_out(to, from, bytes);
    if (from_host) return sim_memory_write(state.simulated, to, host_pointer(from), bytes);
    return sim_memory_copy(state.simulated, to, from, bytes);
}

void memory_watch(WatchKind kind, uint64_t address, uint64_t bytes, Serial serial, int64_t call) {
    Region region = memory_find(address);
    if (options_get()->watches_unwritten) return; // The two would undo each other's protection.
    bool is_own_pages = region.kind == REGION_MANAGED || region.kind == REGION_PINNED;
    bool is_registered =
        region.kind == REGION_REGISTERED && !(region.flags & cudaHostRegisterReadOnly);
    if (!is_own_pages && !is_registered) return;
    // A page that the range shares with other memory stays open, since a system call that is given
    // a protected page fails. A short range has no other, and api/files.c sees to the usual calls.
    uint64_t page = (uint64_t)getpagesize(), end = address + bytes;
    uint64_t outer_first = address / page * page, outer_end = (end + page - 1) / page * page;
    WatchRange range = {kind, address, end, (address + page - 1) / page * page, end / page * page};
    if (is_own_pages && end == region.start + region.bytes) range.end_page = outer_end;
    if (is_own_pages && range.first_page >= range.end_page && bytes) {
        range.first_page = outer_first;
        range.end_page = outer_end;
    }
    watch_add(range, serial, call);
}
