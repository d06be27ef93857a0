#include "worker/measure/module.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

bool module_load(HostModule *module, FileRef file, GError **error) {
    if (g_strcmp0(module->key, file.key) == 0) return true;
    if (module->handle) {
        dlclose(module->handle);
        // The loader knows a library by its path, so a path may be used again only once its library
        // has gone.
        g_autofree char *old = g_strdup_printf("/proc/self/fd/%d", module->fd);
        if (!dlopen(old, RTLD_NOW | RTLD_NOLOAD)) close(module->fd);
    }
    g_free(module->key);
    *module = (HostModule){0};
    if (!file.key) return true;
    module->fd = open(file.path, O_RDONLY | O_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", module->fd);
    module->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module->handle)
        return error_set(error, ERROR_LOST, "cannot load the compiled host code: %s", dlerror());
    module->key = g_strdup(file.key);
    return true;
}

GCallback module_function(const HostModule *module, const char *kind, int number) {
    g_autofree char *name = g_strdup_printf("warpwatch_%s_%d", kind, number);
    GCallback function = NULL;
    *(void **)&function = dlsym(module->handle, name);
    g_assert(function);
    return function;
}
