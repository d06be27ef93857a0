#include "survey/launch.h"

#include <stdlib.h>
#include <string.h>

// A namespace with no name is mangled as its length and a text that each compile makes up anew.
static char *without_made_up_names(const char *symbol) {
    GString *text = g_string_new(symbol);
    for (char *name; (name = strstr(text->str, "_GLOBAL__N_"));) {
        char *start = name;
        while (start > text->str && name - start < 3 && g_ascii_isdigit(start[-1])) start--;
        size_t length = MIN(strtoul(start, NULL, 10), strlen(name));
        g_string_erase(text, start - text->str, name - start + (gssize)MAX(length, 1));
    }
    return g_string_free(text, false);
}

const SimKernel *launch_find_kernel(const SimModule *module, const char *symbol) {
    const SimKernel *kernel = sim_module_kernel(module, symbol);
    if (kernel) return kernel;
    g_autofree char *wanted = without_made_up_names(symbol);
    for (unsigned i = 0; (kernel = sim_module_kernel_at(module, i)); i++) {
        g_autofree char *own = without_made_up_names(kernel->name);
        if (g_str_equal(own, wanted)) break;
    }
    return kernel;
}

static const char *argument_of(const SimLaunch *launch, const SimKernel *kernel, unsigned index) {
    if (launch->arguments) return launch->arguments[index];
    return (const char *)launch->packed_arguments + kernel->parameters[index].offset;
}

uint64_t *launch_pointers(const SimLaunch *launch, const SimKernel *kernel) {
    uint64_t *pointers = g_new0(uint64_t, kernel->parameter_count + 1);
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        if (kernel->parameters[i].bytes == sizeof *pointers)
            memcpy(&pointers[i], argument_of(launch, kernel, i), sizeof *pointers);
    }
    return pointers;
}

double launch_blocks(const SimLaunch *launch) {
    return (double)launch->grid.x * launch->grid.y * launch->grid.z;
}

GArray *launch_words(const SimLaunch *launch, const SimKernel *kernel) {
    GArray *words = g_array_new(false, false, sizeof(uint64_t));
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        guint count = kernel->parameters[i].bytes / sizeof(uint64_t);
        g_array_append_vals(words, argument_of(launch, kernel, i), count);
    }
    return words;
}

// FNV-1a. GLib's hashes have 32 bits, which a long loop of launches would see collide.
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) hash = (hash ^ ((const guint8 *)bytes)[i]) * 0x100000001b3;
    return hash;
}

uint64_t launch_identity(const SimLaunch *launch, const SimKernel *kernel) {
    uint64_t hash = hash_bytes(GPOINTER_TO_SIZE(kernel), &launch->grid, sizeof launch->grid);
    hash = hash_bytes(hash, &launch->block, sizeof launch->block);
    hash = hash_bytes(hash, &launch->shared_bytes, sizeof launch->shared_bytes);
    for (unsigned i = 0; i < kernel->parameter_count; i++)
        hash = hash_bytes(hash, argument_of(launch, kernel, i), kernel->parameters[i].bytes);
    return MAX(hash, 1);
}

gint64 launch_last_wanted_thread(const SimLaunch *launch, const SimKernel *kernel) {
    gint64 threads = (gint64)launch->grid.x * launch->block.x;
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        guint32 n; // The low half will do for a size_t.
        if (kernel->parameters[i].bytes < sizeof n) continue;
        memcpy(&n, argument_of(launch, kernel, i), sizeof n);
        if (n < threads && n > threads - launch->block.x) return (gint64)n - 1;
    }
    return -1;
}

const SimFootprint *footprint_at(const SimReport *report, uint64_t address) {
    for (unsigned i = 0; report && i < report->footprint_count; i++) {
        if (report->footprints[i].array.address == address) return &report->footprints[i];
    }
    return NULL;
}

bool footprint_changes(const SimFootprint *footprint) {
    return footprint->written.bytes || footprint->updated.bytes;
}
