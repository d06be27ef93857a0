#include "preload/standin/core/host_pointers.h"

#include "preload/standin/core/memory.h"
#include "preload/standin/core/notes.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COPIES_KEPT = 1024, FARTHEST_BYTES = 1 << 30 };

typedef struct {
    uint64_t to, bytes;
    int64_t call;
} Upload;

static struct {
    Upload uploads[COPIES_KEPT]; // A ring.
    uint64_t count;
} state;

// A word that the kernel read, and how far below the faulting address its value is.
typedef struct {
    const SimArray *array;
    uint64_t offset, distance;
} PointerHolder;

void host_pointers_note_copy(uint64_t to, uint64_t bytes, int64_t call) {
    state.uploads[state.count++ % COPIES_KEPT] = (Upload){to, bytes, call};
}

static const Upload *last_upload_to(uint64_t address) {
    for (uint64_t back = 1; back <= MIN(state.count, COPIES_KEPT); back++) {
        const Upload *upload = &state.uploads[(state.count - back) % COPIES_KEPT];
        if (address - upload->to < upload->bytes) return upload;
    }
    return NULL;
}

static bool is_hosts_own(uint64_t address) {
    uint64_t page = (uint64_t)getpagesize();
    // It fails for a page that is not mapped, and otherwise does nothing.
    return memory_find(address).kind == REGION_PAGEABLE &&
           msync(host_pointer(address / page * page), page, MS_ASYNC) == 0;
}

static void search_reads(const SimFootprint *footprint, uint64_t fault, PointerHolder *nearest) {
    SimAllocation found;
    if (!sim_memory_find(memory_simulated(), footprint->array.address, &found) || found.freed)
        return;
    for (SimRange run = {0}; sim_bytes_next_run(footprint->read.bytes, run.end, &run);) {
        for (uint64_t at = (run.start + 7) / 8 * 8; at + 8 <= run.end; at += 8) {
            uint64_t word;
            memcpy(&word, (const char *)found.data + at, sizeof word);
            if (fault - word < nearest->distance && is_hosts_own(word))
                *nearest = (PointerHolder){&footprint->array, at, fault - word};
        }
    }
}

void host_pointers_explain(const char *kernel_name, const SimKernel *kernel,
                           const SimLaunch *launch, const SimReport *report, int64_t call) {
    const SimFault *fault = &report->fault;
    if (fault->kind != SIM_FAULT_ADDRESS) return;
    PointerHolder holder = {.distance = FARTHEST_BYTES};
    g_autoptr(GArray) words = launch_words(launch, kernel);
    for (guint i = 0; i < words->len; i++)
        holder.distance = MIN(holder.distance, fault->address - g_array_index(words, uint64_t, i));
    for (unsigned i = 0; i < report->footprint_count; i++)
        search_reads(&report->footprints[i], fault->address, &holder);
    if (!holder.array) return;

    const Upload *upload = last_upload_to(holder.array->address + holder.offset);
    const char *name = holder.array->name;
    if (!*name) name = upload ? "what is copied" : "memory that it was given";
    const char *cure =
        upload ? "A copy takes a pointer as it is, and not what it points to. Copy that data to "
                 "memory from cudaMalloc, and store that address there before this copy."
               : "Allocate what it points to with cudaMallocManaged too.";
    notes_add((StandinNote){"host-pointer", upload ? upload->call : call, kernel_name},
              "%s faulted on line %d, at an address in the host's memory that it read from byte "
              "%" G_GUINT64_FORMAT " of %s. %s",
              kernel_name, fault->place.line, holder.offset, name, cure);
}
