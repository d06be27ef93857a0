#include "preload/standin/core/call.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/libraries/missing.h"

int missing_call(const char *name, int status) {
    call_enter(name, false);
    notes_missing(name);
    call_leave(g_str_has_prefix(name, "cuda") ? cudaErrorNotSupported : cudaSuccess);
    return status;
}
