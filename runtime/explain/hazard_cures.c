#include "explain/hazard_cures.h"

#include "base/text.h"
#include "explain/words.h"

bool line_does(const KernelLine *line, const InspectedArray *array, AccessKind kind) {
    for (int i = 0; line && i < line->access_count; i++) {
        const Access *access = &line->accesses[i];
        if (access->kind == kind && g_str_equal(access->array.name, array->name)) return true;
    }
    return false;
}

char *cure_uninitialised(const InspectedKernel *kernel, const Hazard *hazard) {
    const InspectedArray *array = &hazard->array;
    g_autofree char *name = words_array(array);
    // A store further down runs earlier only if it is in the kernel, and the read in a function
    // above.
    bool in_caller = false;
    for (int i = 0; *array->name && i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        bool above = line->place.line < hazard->first.place.line;
        in_caller |=
            line->place.line > hazard->first.place.line && text_has_word(line->text, "__global__");
        if (!(above || in_caller) || !line_does(line, array, ACCESS_STORE)) continue;
        return g_strdup_printf("Line %d writes only a part of %s; give the rest a value too.",
                               line->place.line, name);
    }
    if (array->space == MEMORY_SHARED) {
        return g_strdup_printf("Shared memory starts with leftovers: have the threads set %s, and "
                               "then call __syncthreads().",
                               name);
    }
    if (array->space == MEMORY_LOCAL) return g_strdup("Give it a value where it is declared.");
    return NULL;
}

char *cure_unset_buffer(const Hazard *hazard, HostCode host) {
    static const char *const ways[] = {
        [HOST_IS_SCRIPT] = "declare %s with fill = 0, or copy to it first",
        [HOST_IS_PROGRAM] = "set %s with cudaMemset, or copy to it first",
        [HOST_IS_GIVEN] = "write each element of %s before reading it",
    };
    g_autofree char *name = words_array(&hazard->array);
    g_autofree char *way = g_strdup_printf(ways[host], name);
    return g_strdup_printf("New GPU memory is not cleared: %s.", way);
}

char *cure_unused_result(G_GNUC_UNUSED const InspectedKernel *kernel, const Hazard *hazard) {
    if (hazard->sum.cause != SUM_HALVED_ODD) return NULL;
    return g_strdup("Halving an odd count leaves one out. Make the count a power of two, or round "
                    "up: half = (count + 1) / 2, and add only where t + half < count.");
}

char *cure_rounding(G_GNUC_UNUSED const InspectedKernel *kernel, const Hazard *hazard) {
    if (hazard->sum.cause == SUM_UNORDERED)
        return g_strdup("Compare it with a tolerance, or add in a fixed order.");
    if (hazard->array.element_bytes == sizeof(double)) return NULL;
    return g_strdup_printf("Keep the sum in a %s.",
                           hazard->array.element_bytes == 2 ? "float" : "double");
}
