#include "sim/machine/watch.h"

#include "sim/bits.h"

#include <sys/mman.h>

enum { PAGE_BYTES = 1 << PAGE_SHIFT, PAGE_WORDS = PAGE_BYTES / 64, HUGE_PAGE_BYTES = 2 << 20 };

static uint64_t page_count(uint64_t bytes) {
    return (bytes >> PAGE_SHIFT) + 1;
}

static bool try_records(const Machine *machine, Records *records, uint64_t bytes, unsigned shift) {
    uint64_t count = (bytes >> shift) + 1;
    bool has_extra = machine->follows_inputs || machine->job->trial;
    uint64_t *all = g_try_new0(uint64_t, (4 + has_extra) * count);
    if (all)
        *records = (Records){
            all,  all + count, all + 2 * count, all + 3 * count, has_extra ? all + 4 * count : NULL,
            shift};
    return all;
}

static G_GNUC_NORETURN void no_room(Machine *machine) {
    machine_fault(machine, SIM_FAULT_MEMORY, 0, "the simulator ran out of memory");
}

void records_make(Machine *machine, Records *records, uint64_t bytes, unsigned shift) {
    if (!try_records(machine, records, bytes, shift)) no_room(machine);
}

void records_clear(Records *records) {
    g_free(records->write);
    *records = (Records){0};
}

MemoryView *watch_view(Machine *machine, Allocation *allocation) {
    MemoryView *view = g_hash_table_lookup(machine->views, allocation);
    if (view) return view;
    LaunchJob *job = machine->job;
    const SimArray *is = &allocation->array.is;
    g_mutex_lock(&job->lock);
    if (!allocation->watch) {
        allocation->watch = g_new(Watch, 1);
        *allocation->watch =
            (Watch){allocation, .shift = allocation->on_heap ? job->heap_shift : WORD_SHIFT};
        g_ptr_array_add(job->watches, allocation->watch);
    }
    Watch *watch = allocation->watch;
    bool mixed = watch->mixed || job->watch_all;
    bool lacks = mixed && machine->hazards && !watch->records.write &&
                 !try_records(machine, &watch->records, is->bytes, watch->shift);
    g_mutex_unlock(&job->lock);
    if (lacks) no_room(machine);

    view = g_new(MemoryView, 1);
    *view = (MemoryView){&allocation->array,  is->address,    is->bytes, allocation->data,
                         allocation->written, watch->records, watch};
    g_hash_table_insert(machine->views, allocation, view);
    if (mixed && job->may_spread) view->read = machine_reserve(machine, bits_words(is->bytes) * 8);
    return view;
}

void watch_view_free(void *pointer) {
    MemoryView *view = pointer;
    g_free(view->dirty);
    g_free(view->wrote);
    g_free(view->read);
    for (size_t i = 0; i < G_N_ELEMENTS(view->touched); i++) sim_bytes_free(view->touched[i].bytes);
    g_free(view);
}

void watch_need_records(Machine *machine, MemoryView *view) {
    LaunchJob *job = machine->job;
    uint8_t shift = (uint8_t)MIN(first_lane(machine->request.bytes), WORD_SHIFT);
    g_mutex_lock(&job->lock);
    if (view->watch) {
        view->watch->mixed = true;
        view->watch->shift = MIN(view->watch->shift, shift);
    } else {
        uint8_t *known = &job->shared_shifts[view->array - job->shared];
        *known = MIN(*known, shift);
    }
    g_mutex_unlock(&job->lock);
    machine_leave(machine, AGAIN);
}

void watch_need_written(Machine *machine, MemoryView *view) {
    g_mutex_lock(&machine->job->lock);
    view->watch->needs_written = true;
    g_mutex_unlock(&machine->job->lock);
    machine_leave(machine, AGAIN);
}

static bool try_prepare_undo(Watch *watch, uint64_t bytes) {
    if (!watch->saved) watch->saved = g_try_malloc0(page_count(bytes));
    if (watch->allocation->untouched) return watch->saved;
    if (!watch->old_data) watch->old_data = g_try_malloc(bytes + 1);
    if (!watch->old_written) watch->old_written = g_try_new(uint64_t, bits_words(bytes));
    return watch->saved && watch->old_data && watch->old_written;
}

void watch_allow(Machine *machine, MemoryView *view, SimAccess access) {
    LaunchJob *job = machine->job;
    Watch *watch = view->watch;
    bool logs = access != SIM_LOAD && job->undoable;
    g_mutex_lock(&job->lock);
    unsigned uses = watch->uses |= 1u << access;
    bool lacks = logs && !try_prepare_undo(watch, view->bytes);
    g_mutex_unlock(&job->lock);
    if (lacks) no_room(machine);

    if (uses & (uses - 1)) {
        if (uses & 1u << SIM_ATOMIC) machine_need_order(machine);
        bool unrecorded = machine->hazards && !view->records.write;
        if (unrecorded || (job->may_spread && !view->read)) watch_need_records(machine, view);
    }
    if (logs && !view->dirty) view->dirty = machine_reserve(machine, page_count(view->bytes));
    if (access == SIM_STORE && (job->may_spread || (machine->hazards && !view->records.write)))
        view->wrote = machine_reserve(machine, bits_words(view->bytes) * 8);
    view->allowed |= 1u << access;
}

// Copies a page and its written bits, or zeroes them.
static void copy_page(char *to, uint64_t *to_bits, const char *from, const uint64_t *from_bits,
                      uint64_t page, uint64_t all_bytes) {
    uint64_t start = page << PAGE_SHIFT, word = page * PAGE_WORDS;
    size_t bytes = MIN(PAGE_BYTES, all_bytes - start);
    size_t bit_bytes = to_bits ? (bytes + 63) / 64 * 8 : 0;
    if (from) {
        memcpy(to + start, from + start, bytes);
        if (bit_bytes && from_bits) memcpy(to_bits + word, from_bits + word, bit_bytes);
    } else {
        memset(to + start, 0, bytes);
        if (bit_bytes) memset(to_bits + word, 0, bit_bytes);
    }
}

void watch_dirty(Machine *machine, MemoryView *view, uint64_t page) {
    Watch *watch = view->watch;
    view->dirty[page] = true;
    g_mutex_lock(&machine->job->lock);
    if (!watch->saved[page] && watch->old_data)
        copy_page(watch->old_data, watch->old_written, view->data, view->written, page,
                  view->bytes);
    watch->saved[page] = true;
    g_mutex_unlock(&machine->job->lock);
}

static void prefer_huge_pages(void *memory, uint64_t bytes) {
    uint64_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (memory && bytes >= skipped + HUGE_PAGE_BYTES)
        madvise((char *)memory + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
}

void watch_expect_all(const LaunchJob *job) {
    uint64_t reach = MIN(job->planned, UINT32_MAX) * job->warp_count * SIM_LANES * WIDEST_ACCESS;
    for (unsigned i = 0; i < job->watches->len; i++) {
        const Watch *watch = job->watches->pdata[i];
        uint64_t bytes = watch->allocation->array.is.bytes;
        if (bytes > reach) continue;
        prefer_huge_pages(watch->old_data, bytes);
        if (watch->uses >> SIM_LOAD & 1)
            prefer_huge_pages(watch->records.read, bytes * 8 >> watch->records.shift);
        if (watch->uses >> SIM_STORE & 1)
            prefer_huge_pages(watch->records.write, bytes * 8 >> watch->records.shift);
        if (watch->uses >> SIM_STORE & 1 && watch->allocation->untouched)
            prefer_huge_pages(watch->allocation->data, bytes);
    }
}

static bool met_on_page(MemoryView *const *views, unsigned count, uint64_t page, uint64_t bytes) {
    uint64_t first = page * PAGE_WORDS, words = MIN(PAGE_WORDS, bits_words(bytes) - first);
    uint64_t wrote[PAGE_WORDS] = {0}, read[PAGE_WORDS] = {0}, met = 0;
    for (unsigned i = 0; i < count; i++) {
        const MemoryView *view = views[i];
        bool writes = view->wrote && view->dirty[page];
        for (uint64_t w = 0; view->read && w < words; w++) met |= view->read[first + w] & wrote[w];
        for (uint64_t w = 0; writes && w < words; w++) {
            met |= view->wrote[first + w] & (wrote[w] | read[w]);
            wrote[w] |= view->wrote[first + w];
        }
        for (uint64_t w = 0; view->read && w < words; w++) read[w] |= view->read[first + w];
    }
    return met;
}

bool watch_machines_met(const LaunchJob *job, Machine *const *machines, unsigned count) {
    g_autofree MemoryView **views = g_new(MemoryView *, count);
    for (unsigned i = 0; i < job->watches->len; i++) {
        const Watch *watch = job->watches->pdata[i];
        uint64_t bytes = watch->allocation->array.is.bytes;
        unsigned users = 0;
        for (unsigned m = 0; m < count; m++)
            if ((views[users] = g_hash_table_lookup(machines[m]->views, watch->allocation)))
                users++;
        for (uint64_t page = 0; watch->saved && users > 1 && page < page_count(bytes); page++)
            if (watch->saved[page] && met_on_page(views, users, page, bytes)) return true;
    }
    return false;
}

uint64_t watch_hash_changes(const LaunchJob *job) {
    uint64_t sum = 0;
    for (unsigned i = 0; i < job->watches->len; i++) {
        const Watch *watch = job->watches->pdata[i];
        const SimArray *is = &watch->allocation->array.is;
        for (uint64_t page = 0; watch->saved && page < page_count(is->bytes); page++) {
            uint64_t end = watch->saved[page] ? MIN((page + 1) << PAGE_SHIFT, is->bytes) : 0;
            for (uint64_t at = page << PAGE_SHIFT; at < end; at += sizeof sum) {
                uint64_t now = 0, old = 0, bytes = MIN(sizeof sum, end - at);
                memcpy(&now, watch->allocation->data + at, bytes);
                if (watch->old_data) memcpy(&old, watch->old_data + at, bytes);
                if (now != old) sum += bits_hash(bits_hash(is->address + at) ^ now);
            }
        }
    }
    return sum;
}

static void restore(const Watch *watch) {
    Allocation *allocation = watch->allocation;
    uint64_t bytes = allocation->array.is.bytes;
    for (uint64_t page = 0; watch->saved && page < page_count(bytes); page++)
        if (watch->saved[page])
            copy_page(allocation->data, allocation->written, watch->old_data, watch->old_written,
                      page, bytes);
}

static void keep_writes(const Watch *watch) {
    Allocation *allocation = watch->allocation;
    if (!(watch->uses & ~(1u << SIM_LOAD))) return;
    allocation->untouched = false;
    if (allocation->written && bits_all(allocation->written, 0, allocation->array.is.bytes))
        g_clear_pointer(&allocation->written, g_free);
}

// A kernel's malloc and free take effect for good only when its attempt is kept.
static void finish_heap(LaunchJob *job, bool keep) {
    SimMemory *memory = job->program->memory;
    for (unsigned i = 0; i < job->heap_freed->len; i++) {
        Allocation *allocation = job->heap_freed->pdata[i];
        allocation->freed = false;
        if (!keep) continue;
        if (allocation->watch) allocation->watch->allocation = NULL;
        allocation->watch = NULL;
        sim_memory_release(memory, allocation->array.is.address);
    }
    for (unsigned i = 0; !keep && i < job->heap_made->len; i++) {
        Allocation *allocation = job->heap_made->pdata[i];
        if (allocation->watch) {
            // Addresses will differ next time, so what was learnt must hold for all.
            job->watch_all |= allocation->watch->mixed;
            job->heap_shift = MIN(job->heap_shift, allocation->watch->shift);
            allocation->watch->allocation = NULL;
        }
        memory_forget(memory, allocation);
    }
    if (keep) *memory_heap_bytes(memory) = job->heap_bytes;
    job->heap_bytes = *memory_heap_bytes(memory);
    g_ptr_array_set_size(job->heap_freed, 0);
    g_ptr_array_set_size(job->heap_made, 0);
}

void watch_finish(LaunchJob *job, bool keep) {
    for (unsigned i = 0; i < job->watches->len; i++) {
        Watch *watch = job->watches->pdata[i];
        (keep ? keep_writes : restore)(watch);
        if (watch->needs_written) memory_make_written(watch->allocation);
        watch->uses = 0;
        records_clear(&watch->records);
        g_clear_pointer(&watch->saved, g_free);
        g_clear_pointer(&watch->old_data, g_free);
        g_clear_pointer(&watch->old_written, g_free);
    }
    finish_heap(job, keep);
    for (unsigned i = job->watches->len; i-- > 0;)
        if (!((Watch *)job->watches->pdata[i])->allocation)
            g_ptr_array_remove_index_fast(job->watches, i);
}

void watch_free(void *pointer) {
    Watch *watch = pointer;
    if (watch->allocation) watch->allocation->watch = NULL;
    g_free(watch);
}
