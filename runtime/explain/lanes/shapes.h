// One warp's access as the shapes that the screen and the report both draw.
#pragma once

#include "base/units.h"
#include "model/inspection/inspection.h"

enum { SECTOR_WORDS = SECTOR_BYTES / BANK_BYTES, NO_LANE = -1 };

typedef struct {
    gint64 offset;           // Of its first byte, from the start of the array's memory.
    bool interleaved;        // As local memory is: each lane's first word, then each one's second.
    guint32 used;            // A bit for each of its bytes.
    guint32 lanes;           // Those that touch it.
    int owner[SECTOR_WORDS]; // The lowest lane that touches each word, or NO_LANE.
} Sector;

// The sectors that a step fetches, in the order of their addresses, as an array of Sector.
GArray *shapes_sectors(const Access *access, const WarpStep *step);
// Where one of its bytes lies in the array, as the source counts.
gint64 shapes_byte_offset(const Sector *sector, int byte);
// How many of a word's 4 bytes are used.
int shapes_word_bytes(const Sector *sector, int word);

// What must be served one after another: a bank's different words, or the lanes at one address.
typedef struct {
    gint64 label; // The bank, or the element.
    int height;
    int lanes[WARP_LANES]; // The lowest lane on each floor, from the ground up.
    guint32 all;           // Every lane in the tower.
} Tower;

// Whether an access is drawn as towers over its addresses, and not over banks or sectors.
bool shapes_queues(const Access *access);
// Whether it is drawn as towers of either kind.
bool shapes_are_towers(const Access *access);
// An array of Tower: one for each bank, or for each address if the access queues.
GArray *shapes_towers(const Access *access, const WarpStep *step);
// The floors that are no waste.
int shapes_fair_height(const Access *access, const WarpStep *step);
int shapes_tallest(const GArray *towers);

bool shapes_has_lane(guint32 lanes, int lane);
// Whether a byte lies outside an array whose size is known.
bool shapes_is_outside(const InspectedArray *array, gint64 offset);
// The element that holds a byte, which is negative before the array's start.
gint64 shapes_element(const InspectedArray *array, gint64 offset);
// "37", or "1,5" for a row and a column.
Figure shapes_index(const InspectedArray *array, gint64 offset);
// "4", "0-7", "0,8,16" or, past `room` characters, "9 lanes".
Figure shapes_lanes(guint32 lanes, int room);
// "5", or "5,2" and "5,2,0" as far as the extents have more than one dimension.
Figure shapes_coordinates(Index3 index, Index3 extents);
