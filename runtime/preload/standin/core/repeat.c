#include "preload/standin/core/repeat.h"

// The last launch, if running it again would change nothing.
static struct {
    const Function *function;
    GBytes *launch;
    uint64_t changes;
} last;

static GBytes *identity_of(const Function *function, const SimLaunch *launch) {
    GByteArray *bytes = g_byte_array_new();
    const SimDim shape[] = {launch->grid, launch->block, {launch->shared_bytes}};
    g_byte_array_append(bytes, (const guint8 *)shape, sizeof shape);
    g_byte_array_append(bytes, launch->packed_arguments,
                        function->optimised.kernel->parameter_bytes);
    return g_byte_array_free_to_bytes(bytes);
}

bool repeat_is_needless(const Function *function, const SimLaunch *launch) {
    if (function != last.function || memory_changes() != last.changes) return false;
    g_autoptr(GBytes) identity = identity_of(function, launch);
    return g_bytes_equal(identity, last.launch);
}

// It read only what it did not write, and only device memory that its arguments point to.
static bool is_idempotent(const Function *function, const SimLaunch *launch,
                          const SimReport *report) {
    enum { GIVEN = 1, READ = 2, WRITTEN = 4 };
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    const uint64_t *words = launch->packed_arguments;
    bool is_plain = report->line_count && !*report->output && !report->fault.kind &&
                    !report->counts.atomic_requests && !report->hazard_count;
    for (size_t i = 0; i < function->optimised.kernel->parameter_bytes / 8; i++) {
        Region region = memory_find(words[i]);
        // The report does not say what a texture or a surface reached.
        is_plain &= !sim_texture_find(memory_simulated(), words[i]);
        if (region.kind == REGION_DEVICE)
            g_hash_table_insert(uses, host_pointer(region.start), host_pointer(GIVEN));
    }
    for (unsigned i = 0; is_plain && i < report->line_count; i++) {
        for (unsigned k = 0; k < report->lines[i].pattern_count; k++) {
            const SimPattern *pattern = &report->lines[i].patterns[k];
            if (pattern->array.space != SIM_SPACE_GLOBAL) continue;
            void *key = host_pointer(pattern->array.address);
            uint64_t use = address_of(g_hash_table_lookup(uses, key)) |
                           (pattern->access == SIM_LOAD ? READ : WRITTEN);
            g_hash_table_insert(uses, key, host_pointer(use));
            is_plain &= use == (GIVEN | READ) || use == (GIVEN | WRITTEN);
        }
    }
    return is_plain;
}

void repeat_remember(const Function *function, const SimLaunch *launch, const SimReport *report) {
    g_clear_pointer(&last.launch, g_bytes_unref);
    last.function = is_idempotent(function, launch, report) ? function : NULL;
    last.changes = memory_changes();
    if (last.function) last.launch = identity_of(function, launch);
}
