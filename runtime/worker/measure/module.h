// A shared object that the host's compiler built, as source/modules.h describes it.
#pragma once

#include "worker/measure/messages.h"

#include <glib-object.h>

// All zeros is one with nothing loaded.
typedef struct {
    char *key;
    void *handle;
    int fd;
} HostModule;

// Does nothing when `file` is the one already loaded; unloads for one with no key.
bool module_load(HostModule *module, FileRef file, GError **error);
// The function warpwatch_KIND_NUMBER, which the module is known to have.
GCallback module_function(const HostModule *module, const char *kind, int number);
