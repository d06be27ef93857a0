#include "explain/hazard_cures.h"

#include "base/text.h"
#include "base/units.h"
#include "explain/words.h"

#include <string.h>

static gint64 threads_of(const Hazard *hazard) {
    Index3 extents = hazard->extents;
    return index3_rank((Index3){0, 0, extents.z}, extents);
}

static bool has_guard(const InspectedKernel *kernel, Place above, const char *comparison) {
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        bool tests = text_has_word(line->text, "if") || text_has_word(line->text, "for");
        if (tests && line->place.line <= above.line && strstr(line->text, comparison)) return true;
    }
    return false;
}

static char *cure_short_shared(const Hazard *hazard, const char *name) {
    const Array *array = &hazard->array;
    gint64 needed = hazard->farthest / array->element_bytes + 1;
    if (needed > threads_of(hazard)) return NULL;
    return g_strdup_printf("Make %s hold %s, which is %s bytes, or launch a smaller block.", name,
                           units_count(needed).text,
                           units_count(needed * array->element_bytes).text);
}

char *cure_out_of_bounds(const InspectedKernel *kernel, const Hazard *hazard) {
    const Array *array = &hazard->array;
    g_autofree char *name = words_array(array);
    if (hazard->freed) return g_strdup("Free it only after the kernel has run.");
    if (!*array->name && array->bytes == 0)
        return g_strdup("Check the index, and that the pointer is to the GPU's memory.");
    if (hazard->offset < 0) return g_strdup("Look for a negative index, and guard the low edge.");
    if (array->space == MEMORY_SHARED && array->bytes == 0)
        return g_strdup("Give the launch the bytes of shared memory that it needs.");
    char *longer = array->space == MEMORY_SHARED ? cure_short_shared(hazard, name) : NULL;
    if (longer) return longer;
    bool one_too_far = hazard->farthest < array->bytes + array->element_bytes;
    if (one_too_far && has_guard(kernel, hazard->first.place, "<="))
        return g_strdup("A test with <= lets one index too many through; use <.");
    gint64 used = hazard->farthest / array->element_bytes + 1;
    if (array->space == MEMORY_GLOBAL && array->element_bytes > 1 && used == array->bytes) {
        return g_strdup_printf("It was given %s bytes, for as many elements; multiply by sizeof.",
                               units_count(used).text);
    }
    gint64 thread = (gint64)hazard->first.block.x * hazard->extents.x + hazard->first.thread.x;
    if (array->space == MEMORY_GLOBAL && thread == hazard->offset / array->element_bytes) {
        return g_strdup_printf("Guard the %s with if (i < n).",
                               hazard->first.kind == ACCESS_LOAD ? "load" : "store");
    }
    return g_strdup_printf("Guard the index itself, or make %s longer.", name);
}

bool line_does(const KernelLine *line, const Array *array, AccessKind kind) {
    for (int i = 0; line && i < line->access_count; i++) {
        const Access *access = &line->accesses[i];
        if (access->kind == kind && g_str_equal(access->array.name, array->name)) return true;
    }
    return false;
}

char *cure_uninitialised(const InspectedKernel *kernel, const Hazard *hazard) {
    const Array *array = &hazard->array;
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
    return g_strdup_printf(
        "New GPU memory is not cleared: fill %s or copy to it first (fill = 0 in "
        "a script, cudaMemset in a program).",
        name);
}
