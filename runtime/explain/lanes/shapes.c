#include "explain/lanes/shapes.h"

#include <string.h>

// Rounds down, where C's division rounds toward zero.
static gint64 floor_divide(gint64 value, gint64 divisor) {
    return value / divisor - (value % divisor < 0);
}

bool shapes_has_lane(guint32 lanes, int lane) {
    return lanes >> lane & 1;
}

static Sector *sector_at(GArray *sectors, gint64 offset) {
    guint i = 0;
    while (i < sectors->len && g_array_index(sectors, Sector, i).offset < offset) i++;
    if (i == sectors->len || g_array_index(sectors, Sector, i).offset != offset) {
        Sector sector = {.offset = offset};
        for (int word = 0; word < SECTOR_WORDS; word++) sector.owner[word] = NO_LANE;
        g_array_insert_val(sectors, i, sector);
    }
    return &g_array_index(sectors, Sector, i);
}

GArray *shapes_sectors(const Access *access, const WarpStep *step) {
    GArray *sectors = g_array_new(false, false, sizeof(Sector));
    bool interleaved = access->array.space == MEMORY_LOCAL;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        for (int byte = 0; shapes_has_lane(step->lanes, lane) && byte < access->bytes; byte++) {
            gint64 offset = step->offsets[lane] + byte, word = floor_divide(offset, BANK_BYTES);
            if (interleaved) offset += (word * (WARP_LANES - 1) + lane) * BANK_BYTES;
            Sector *sector = sector_at(sectors, floor_divide(offset, SECTOR_BYTES) * SECTOR_BYTES);
            int within = (int)(offset - sector->offset),
                *owner = &sector->owner[within / BANK_BYTES];
            sector->interleaved = interleaved;
            sector->used |= 1U << within;
            sector->lanes |= 1U << lane;
            if (*owner == NO_LANE) *owner = lane;
        }
    }
    return sectors;
}

gint64 shapes_byte_offset(const Sector *sector, int byte) {
    if (!sector->interleaved) return sector->offset + byte;
    return floor_divide(sector->offset, WARP_LANES * BANK_BYTES) * BANK_BYTES + byte % BANK_BYTES;
}

int shapes_word_bytes(const Sector *sector, int word) {
    return __builtin_popcount(sector->used >> (BANK_BYTES * word) & 0xF);
}

bool shapes_queues(const Access *access) {
    return access->kind == ACCESS_ATOMIC && access->most_on_one_address > 1;
}

bool shapes_are_towers(const Access *access) {
    return access->array.space == MEMORY_SHARED || shapes_queues(access);
}

static void add_floor(Tower *tower, int lane) {
    if (tower->height < WARP_LANES) tower->lanes[tower->height++] = lane;
}

// Lanes that want one word get it together, so they share a floor.
static void stack_on_banks(GArray *towers, const Access *access, const WarpStep *step) {
    gint64 words[BANK_COUNT][WARP_LANES];
    g_array_set_size(towers, BANK_COUNT);
    for (int bank = 0; bank < BANK_COUNT; bank++) g_array_index(towers, Tower, bank).label = bank;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (!shapes_has_lane(step->lanes, lane)) continue;
        gint64 last = floor_divide(step->offsets[lane] + access->bytes - 1, BANK_BYTES);
        for (gint64 word = floor_divide(step->offsets[lane], BANK_BYTES); word <= last; word++) {
            gint64 bank = word - floor_divide(word, BANK_COUNT) * BANK_COUNT;
            Tower *tower = &g_array_index(towers, Tower, bank);
            int floor = 0;
            while (floor < tower->height && words[bank][floor] != word) floor++;
            tower->all |= 1U << lane;
            if (floor < tower->height || floor == WARP_LANES) continue;
            words[bank][floor] = word;
            add_floor(tower, lane);
        }
    }
}

static void stack_on_addresses(GArray *towers, const Access *access, const WarpStep *step) {
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (!shapes_has_lane(step->lanes, lane)) continue;
        Tower empty = {.label = shapes_element(&access->array, step->offsets[lane])};
        guint i = 0;
        while (i < towers->len && g_array_index(towers, Tower, i).label < empty.label) i++;
        if (i == towers->len || g_array_index(towers, Tower, i).label != empty.label)
            g_array_insert_val(towers, i, empty);
        g_array_index(towers, Tower, i).all |= 1U << lane;
        add_floor(&g_array_index(towers, Tower, i), lane);
    }
}

GArray *shapes_towers(const Access *access, const WarpStep *step) {
    GArray *towers = g_array_new(false, true, sizeof(Tower));
    (shapes_queues(access) ? stack_on_addresses : stack_on_banks)(towers, access, step);
    return towers;
}

int shapes_fair_height(const Access *access, const WarpStep *step) {
    if (!shapes_queues(access)) return MAX(step->least, 1);
    return access->combined ? WARP_LANES : 1;
}

int shapes_tallest(const GArray *towers) {
    int tallest = 1;
    for (guint i = 0; i < towers->len; i++)
        tallest = MAX(tallest, g_array_index(towers, Tower, i).height);
    return tallest;
}

bool shapes_is_outside(const InspectedArray *array, gint64 offset) {
    return array->bytes > 0 && (offset < 0 || offset >= array->bytes);
}

gint64 shapes_element(const InspectedArray *array, gint64 offset) {
    return floor_divide(offset, array->element_bytes);
}

Figure shapes_index(const InspectedArray *array, gint64 offset) {
    Figure figure;
    long long element = shapes_element(array, offset);
    if (array->columns && element >= 0) {
        g_snprintf(figure.text, sizeof figure.text, "%lld,%lld", element / array->columns,
                   element % array->columns);
    } else {
        g_snprintf(figure.text, sizeof figure.text, "%lld", element);
    }
    return figure;
}

Figure shapes_lanes(guint32 lanes, int room) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (!shapes_has_lane(lanes, lane)) continue;
        int first = lane;
        while (lane + 1 < WARP_LANES && shapes_has_lane(lanes, lane + 1)) lane++;
        g_string_append_printf(list, "%s%d", list->len ? "," : "", first);
        if (lane > first) g_string_append_printf(list, "-%d", lane);
    }
    if ((int)list->len > room) g_string_printf(list, "%d lanes", __builtin_popcount(lanes));
    return units_word(list->str);
}

Figure shapes_coordinates(Index3 index, Index3 extents) {
    Figure figure;
    if (extents.z > 1) {
        g_snprintf(figure.text, sizeof figure.text, "%d,%d,%d", index.x, index.y, index.z);
    } else if (extents.y > 1) {
        g_snprintf(figure.text, sizeof figure.text, "%d,%d", index.x, index.y);
    } else {
        g_snprintf(figure.text, sizeof figure.text, "%d", index.x);
    }
    return figure;
}
