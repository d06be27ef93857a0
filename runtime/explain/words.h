// An inspection's parts in the user's own terms. Every string is the caller's to g_free.
#pragma once

#include "model/inspection/inspection.h"

// "counted in 8 of 4,096 blocks", and the like; NULL when its counts are exact.
char *words_sampling(const InspectedKernel *kernel);
// How far hazards were sought: "in 8 of 4,096 blocks"; NULL when that was in every block, and
// empty when in none.
char *words_search(const Inspection *inspection);

// "line 7", with its file if that is not the file of `beside`.
char *words_line(Place place, Place beside);
// "thread 5", or "thread (5, 1)" in a block that has rows.
char *words_thread(Index3 thread, Index3 extents);
char *words_block(Index3 block, Index3 grid);
// The array's name, or else what kind it is.
char *words_array(const InspectedArray *array);
// "tile[3][4]", for an offset in bytes.
char *words_element(const InspectedArray *array, gint64 offset);
// The same with the subscripts that the thread used, though they left their row.
char *words_hazard_element(const Hazard *hazard);
// "reads", "writes" or "updates". Static.
const char *words_verb(AccessKind kind);
// "1 element", "1,024 elements".
char *words_amount(gint64 count, const char *noun);
// Gives the text a capital letter, in place, and returns it.
char *words_capital(char *text);
