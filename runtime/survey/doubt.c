#include "survey/doubt.h"

struct Doubts {
    SimMemory *memory;
    GHashTable *addresses;
};

Doubts *doubts_new(SimMemory *memory) {
    Doubts *doubts = g_new(Doubts, 1);
    *doubts = (Doubts){memory, g_hash_table_new(NULL, NULL)};
    return doubts;
}

void doubts_free(Doubts *doubts) {
    g_hash_table_unref(doubts->addresses);
    g_free(doubts);
}

bool doubts_hold(const Doubts *doubts, uint64_t address) {
    return g_hash_table_contains(doubts->addresses, address_key(address));
}

void doubts_set(Doubts *doubts, uint64_t address, bool doubtful) {
    if (doubtful) {
        g_hash_table_add(doubts->addresses, address_key(address));
    } else {
        g_hash_table_remove(doubts->addresses, address_key(address));
    }
}

static void doubt_unless_read(Doubts *doubts, uint64_t address, const SimReport *report) {
    SimAllocation found;
    if (!sim_memory_find(doubts->memory, address, &found) || found.freed) return;
    const SimFootprint *footprint = footprint_at(report, found.address);
    if (!footprint || !footprint->read.bytes) doubts_set(doubts, found.address, true);
}

void doubts_add_launch(Doubts *doubts, const KernelLaunch *launch, const SimKernel *kernel,
                       const SimReport *report) {
    for (unsigned i = 0; report && i < report->footprint_count; i++) {
        if (footprint_changes(&report->footprints[i]))
            doubts_set(doubts, report->footprints[i].array.address, true);
    }
    g_autoptr(GArray) words = launch_words(&launch->sim, kernel);
    for (guint i = 0; i < words->len; i++)
        doubt_unless_read(doubts, g_array_index(words, uint64_t, i), report);
    const SimVariable *variable;
    for (unsigned i = 0; (variable = sim_module_variable_at(launch->optimised, i)); i++) {
        // The text of a printf is a variable too, and has a name that no user could give.
        bool is_users = *variable->name != '$' && !g_str_has_prefix(variable->name, "__");
        if (!variable->constant && is_users) doubt_unless_read(doubts, variable->address, report);
    }
}

bool doubts_were_read(const Doubts *doubts, const SimReport *report) {
    for (unsigned i = 0; report && i < report->footprint_count; i++) {
        const SimFootprint *footprint = &report->footprints[i];
        bool reads = footprint->read.bytes || footprint->updated.bytes;
        if (reads && doubts_hold(doubts, footprint->array.address)) return true;
    }
    return false;
}

bool doubts_exist(const Doubts *doubts) {
    return g_hash_table_size(doubts->addresses) > 0;
}

void doubts_mark(Doubts *doubts, bool written) {
    GHashTableIter each;
    gpointer key;
    g_hash_table_iter_init(&each, doubts->addresses);
    while (g_hash_table_iter_next(&each, &key, NULL)) {
        SimAllocation found;
        if (sim_memory_find(doubts->memory, GPOINTER_TO_SIZE(key), &found) && !found.freed) {
            sim_memory_mark(doubts->memory, found.address, found.bytes, written);
        } else {
            g_hash_table_iter_remove(&each);
        }
    }
}
