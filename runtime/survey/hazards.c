#include "survey/hazards.h"

#include "survey/ending.h"

static unsigned bit_of(const SimHazard *hazard) {
    HazardKind kind = 0;
    while (!g_str_equal(hazard_id(kind), sim_hazard_id(hazard->kind))) kind++;
    return 1U << kind;
}

int hazards_enter_one(Ledger *ledger, const Entry *entry, HazardFilter filter,
                      const SimHazard *hazard) {
    bool excused = hazard->array.space == SIM_SPACE_GLOBAL &&
                   g_hash_table_contains(filter.excused, address_key(hazard->array.address));
    return ledger_add_hazard(ledger, entry, hazard, excused || filter.allowed & bit_of(hazard));
}

void hazards_enter(Ledger *ledger, const Entry *entry, HazardFilter filter,
                   const SimReport *searched, const SimReport *run) {
    unsigned found = 0;
    for (unsigned i = 0; searched && i < searched->hazard_count; i++) {
        const SimHazard *hazard = &searched->hazards[i];
        if (hazard->kind == SIM_UNINITIALISED) continue;
        hazards_enter_one(ledger, entry, filter, hazard);
        found |= bit_of(hazard);
    }
    bool is_followed = searched && !searched->races_unchecked;
    uint64_t blocks_searched = is_followed ? ending_blocks_finished(searched) : 0;
    if (searched) ledger_add_search(ledger, entry, blocks_searched);
    // The optimised run checks bounds, barriers and sums, and may have run more blocks.
    for (unsigned i = 0; i < run->hazard_count; i++) {
        const SimHazard *hazard = &run->hazards[i];
        bool is_news = blocks_searched < run->blocks && !(found & bit_of(hazard));
        if (hazard->kind == SIM_ROUNDING) is_news = !filter.reads_doubt;
        if (is_news) hazards_enter_one(ledger, entry, filter, hazard);
    }
}
