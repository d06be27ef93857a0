// Every other function of the toolkit's libraries, which names itself and fails. The definitions
// are weak, so that those of the other files win. No header of CUDA's may be included here.
#include "preload/standin/libraries/missing.h"

#define MISSING(name, status)                                                                      \
    __attribute__((weak, visibility("default"))) int name(void);                                   \
    int name(void) {                                                                               \
        return missing_call(#name, status);                                                        \
    }

#include "functions.inc"
