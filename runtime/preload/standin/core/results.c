#include "preload/standin/core/results.h"

#include "model/product/outputs.h"
#include "preload/standin/core/notes.h"

static struct {
    GHashTable *positions; // By serial: where a copy that has yet to run belongs.
    uint64_t end;
    Fingerprint print;
} state;

static bool brings_results(const Copy *copy) {
    Region from = memory_find(copy->from.address), to = memory_find(copy->to.address);
    bool from_device = !region_is_on_host(from) || from.kind == REGION_MANAGED;
    return from_device && region_is_on_host(to) && to.kind != REGION_MANAGED;
}

void results_expect(const Copy *copy, Serial serial) {
    if (!brings_results(copy)) return;
    if (!state.positions) state.positions = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(state.positions, GSIZE_TO_POINTER(serial), GSIZE_TO_POINTER(state.end));
    state.end +=
        fingerprint_advance(0, copy->extent.width) * copy->extent.height * copy->extent.depth;
}

// It reads the device's side, since a read of the host's would pass for one by the program.
void results_take(const Copy *copy, Serial serial) {
    void *stored = NULL;
    SimAllocation source;
    if (!state.positions ||
        !g_hash_table_steal_extended(state.positions, GSIZE_TO_POINTER(serial), NULL, &stored))
        return;
    if (notes_distrusts() || state.end > LIMIT_FINGERPRINT_BYTES) return;
    if (!sim_memory_find(memory_simulated(), copy->from.address, &source) || !source.data) return;
    const char *start = (const char *)source.data + (copy->from.address - source.address);
    uint64_t position = GPOINTER_TO_SIZE(stored);
    for (size_t slice = 0; slice < copy->extent.depth; slice++) {
        for (size_t row = 0; row < copy->extent.height; row++) {
            const char *bytes = start + slice * copy->from.slice_bytes + row * copy->from.row_bytes;
            fingerprint_add_untyped(&state.print, position, bytes, copy->extent.width);
            position = fingerprint_advance(position, copy->extent.width);
        }
    }
}

void results_describe(json_t *report) {
    if (!state.print.bytes || state.end > LIMIT_FINGERPRINT_BYTES) return;
    g_autoptr(GArray) outputs = NULL;
    *outputs_add(&outputs, 0) = state.print;
    outputs_write(outputs, report);
}
