#include "explain/files.h"

enum { MOST_NAMED = 4 };

// NULL if there are none.
static char *list_names(const Capture *capture, bool removed) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    gint64 more = removed ? 0 : capture->files_cut;
    for (guint i = 0; i < capture->files->len; i++) {
        const CapturedFile *file = &g_array_index(capture->files, CapturedFile, i);
        if (file->removed != removed) continue;
        if (names->len == MOST_NAMED) more++;
        if (names->len < MOST_NAMED) g_ptr_array_add(names, g_strdup(file->name));
    }
    if (!names->len) return NULL;
    if (more) g_ptr_array_add(names, g_strdup_printf("%" G_GINT64_FORMAT " more", more));
    GString *text = g_string_new(names->pdata[0]);
    for (guint i = 1; i < names->len; i++) {
        g_string_append(text, i + 1 < names->len ? ", " : " and ");
        g_string_append(text, names->pdata[i]);
    }
    return g_string_free(text, false);
}

// A recording's run changed somebody else's disk.
static char *describe_changes(const Run *run) {
    if (!run->capture.present || run->source == SOURCE_RECORDING) return NULL;
    g_autofree char *written = list_names(&run->capture, false);
    g_autofree char *removed = list_names(&run->capture, true);
    if (written && removed) return g_strdup_printf("wrote %s, and removed %s", written, removed);
    if (written) return g_strconcat("wrote ", written, NULL);
    return removed ? g_strconcat("removed ", removed, NULL) : NULL;
}

char *files_kept(const Run *run) {
    g_autofree char *changes = describe_changes(run);
    if (!changes || run->capture.unkept) return NULL;
    if (!run->capture.files_elsewhere) return g_strdup_printf("It %s.", changes);
    return g_strdup_printf("On the far machine it %s. Its own folder there is a temporary one.",
                           changes);
}

char *files_not_kept(const Run *run) {
    g_autofree char *changes = describe_changes(run);
    if (!changes || !run->capture.unkept) return NULL;
    return g_strdup_printf("It %s, but that was not kept: %s.", changes, run->capture.unkept);
}
