#include "survey/hazards.h"

#include "survey/ending.h"

static unsigned bit_of(const SimHazard *hazard) {
    HazardKind kind = 0;
    while (!g_str_equal(hazard_id(kind), sim_hazard_id(hazard->kind))) kind++;
    return 1U << kind;
}

static void enter(Ledger *ledger, const Entry *entry, HazardFilter filter,
                  const SimHazard *hazard) {
    bool excused = hazard->array.space == SIM_SPACE_GLOBAL &&
                   g_hash_table_contains(filter.excused, address_key(hazard->array.address));
    ledger_add_hazard(ledger, entry, hazard, excused || filter.allowed & bit_of(hazard));
}

void hazards_enter(Ledger *ledger, const Entry *entry, HazardFilter filter,
                   const SimReport *searched, const SimReport *run) {
    unsigned found = 0;
    for (unsigned i = 0; searched && i < searched->hazard_count; i++) {
        const SimHazard *hazard = &searched->hazards[i];
        if (filter.reads_doubt && hazard->kind == SIM_UNINITIALISED) continue;
        enter(ledger, entry, filter, hazard);
        found |= bit_of(hazard);
    }
    bool is_followed = searched && !searched->races_unchecked;
    uint64_t blocks_searched = is_followed ? ending_blocks_finished(searched) : 0;
    if (searched) ledger_add_search(ledger, entry, blocks_searched);
    // The optimised run checks bounds and barriers too, and may have run more blocks.
    for (unsigned i = 0; i < run->hazard_count && blocks_searched < run->blocks; i++) {
        if (!(found & bit_of(&run->hazards[i]))) enter(ledger, entry, filter, &run->hazards[i]);
    }
}
