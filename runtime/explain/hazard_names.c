#include "explain/hazard_names.h"

#include "explain/words.h"

#include <string.h>

static bool in_one_block(const Hazard *hazard) {
    return !hazard->has_second ||
           memcmp(&hazard->first.block, &hazard->second.block, sizeof(Index3)) == 0;
}

// The block is named only where it tells something: when it is not the first, or there are two.
static char *who(const InspectedKernel *kernel, const Hazard *hazard, const Party *party) {
    g_autofree char *thread = words_thread(party->thread, hazard->extents);
    g_autofree char *block = words_block(party->block, kernel->grid);
    bool is_first_block = index3_rank(party->block, kernel->grid) == 0;
    if (in_one_block(hazard) && (is_first_block || party == &hazard->second))
        return g_steal_pointer(&thread);
    return g_strdup_printf("%s of %s", thread, block);
}

HazardNames hazard_names_of(const InspectedKernel *kernel, const Hazard *hazard) {
    Place beside = hazard->among_files ? (Place){"", 1} : hazard->first.place;
    return (HazardNames){
        .hazard = hazard,
        .first = who(kernel, hazard, &hazard->first),
        .second = who(kernel, hazard, &hazard->second),
        .first_line = words_line(hazard->first.place, beside),
        .second_line = words_line(hazard->second.place, hazard->first.place),
        .array = words_array(&hazard->array),
        .element = words_hazard_element(hazard),
        .one_line = !hazard->has_second || place_equal(hazard->first.place, hazard->second.place),
    };
}

void hazard_names_clear(HazardNames *names) {
    char *const texts[] = {names->first,       names->second, names->first_line,
                           names->second_line, names->array,  names->element};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
}
