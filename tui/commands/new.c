#include "base/text.h"
#include "commands/commands.h"
#include "output/scaffold.h"
#include "output/starter.h"

#include <errno.h>
#include <glib/gstdio.h>

// "x" refuses a file that is there, even one that appears at the last moment.
static bool write_new(const char *path, const char *text, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "wx") : NULL;
    if (!file)
        return error_at(error, path, 0, "%s",
                        errno == EEXIST
                            ? "this file exists, and is left as it is; choose another name"
                            : g_strerror(errno));
    bool written = fputs(text, file) >= 0;
    if (fclose(file) == 0 && written) return true;
    error_at(error, path, 0, "%s", g_strerror(errno));
    g_remove(path);
    return false;
}

static char *for_shell(const char *path) {
    return g_regex_match_simple("^[\\w./-]+$", path, G_REGEX_RAW, 0) ? g_strdup(path)
                                                                     : g_shell_quote(path);
}

// All of its files are written, or none.
static bool write_exercise(const char *path, const char *lab, GError **error) {
    g_auto(GStrv) files = scaffold_exercise(path, lab, error);
    for (int i = 0; files && files[i]; i += 2) {
        if (write_new(files[i], files[i + 1], error)) continue;
        while ((i -= 2) >= 0) g_remove(files[i]);
        return false;
    }
    for (int i = 0; files && files[i]; i += 2) print_line(stdout, "Wrote %s.", files[i]);
    return files != NULL;
}

int command_new(const Options *options, GError **error) {
    const char *name = options->operands[0];
    g_autofree char *path = g_strconcat(name, g_str_has_suffix(name, ".lua") ? NULL : ".lua", NULL);
    g_autofree char *quoted = for_shell(path);
    if (options->exercise) {
        if (!write_exercise(path, options->from, error)) return EXIT_TROUBLE;
        print_line(stdout, "Test it with: warpwatch check %s", quoted);
        return EXIT_FINE;
    }
    g_autofree char *text = options->from ? starter_around(options->from, path, error)
                                          : g_strdup(text_asset("output/text/starter.lua"));
    if (!text || !write_new(path, text, error)) return EXIT_TROUBLE;
    print_line(stdout, "Wrote %s. Open it with: warpwatch %s", path, quoted);
    return EXIT_FINE;
}
