#include "model/calls/functions.h"

#define FUNCTION_ROW(name, kind, words) {#name, kind, words},

const ApiFunction functions[FUNCTION_COUNT] = {CAPTURED_FUNCTIONS(FUNCTION_ROW)
                                                   CAPTURED_CLOCKS(FUNCTION_ROW)};
