#include "model/code/origin.h"

#include <stdlib.h>
#include <string.h>

Origin *origin_new(const char *path, const char *title, const char *kernel_source,
                   const char *host_source) {
    Origin *origin = g_rc_box_new(Origin);
    *origin = (Origin){.path = g_strdup(path),
                       .title = g_strdup(title),
                       .kernel_source = g_strdup(kernel_source),
                       .host_source = g_strdup(host_source)};
    origin->kernel_outline = outline_new(origin->kernel_source);
    origin->host_outline = outline_new(host_source ? origin->host_source : "");
    return origin;
}

Origin *origin_ref(const Origin *origin) {
    return origin ? g_rc_box_acquire((Origin *)origin) : NULL;
}

static void origin_clear(void *data) {
    Origin *origin = data;
    outline_free(origin->kernel_outline);
    outline_free(origin->host_outline);
    g_clear_pointer(&origin->expected_output, g_regex_unref);
    g_free(origin->kernel_source);
    g_free(origin->host_source);
    g_free(origin->title);
    g_free(origin->path);
}

void origin_unref(Origin *origin) {
    if (origin) g_rc_box_release_full(origin, origin_clear);
}

char *origin_beside(const char *path, const char *file) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_path_is_absolute(file) || g_str_equal(folder, ".")) return g_strdup(file);
    return g_build_filename(folder, file, NULL);
}

char *origin_of_byte(const char *source, gsize offset, int *line) {
    const char *mark = g_strrstr_len(source, (gssize)offset, "#line ");
    const char *name = mark ? strchr(mark, '"') : NULL;
    *line = 0;
    if (!name) return NULL;
    *line = (int)strtol(mark + strlen("#line "), NULL, 10) - 1;
    for (const char *at = mark; at < source + offset; at++) *line += *at == '\n';
    g_autofree char *escaped = g_strndup(name + 1, MAX(strcspn(name + 1, "\n"), 1) - 1);
    return g_strcompress(escaped);
}

char *origin_kernel_place(const Origin *origin, const char *kernel, int *line) {
    const Outline *outline = origin->kernel_outline;
    const Item *item = kernel ? outline_function(outline, kernel) : NULL;
    for (guint i = 0; !item && i < outline->items->len; i++) {
        if (outline_item(outline, i)->kernel) item = outline_item(outline, i);
    }
    gsize offset = item ? (gsize)(outline_token(outline, item->first)->at - outline->text) : 0;
    char *file = item ? origin_of_byte(outline->text, offset, line) : NULL;
    if (file) return file;
    *line = 1;
    return g_strdup(origin->path);
}
