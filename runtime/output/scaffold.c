#include "output/scaffold.h"

#include "base/text.h"
#include "course/exercise/paths.h"
#include "output/starter.h"
#include "source/extract.h"

#include <string.h>

static char *filled(const char *asset, const char *const *pairs) {
    GString *text = g_string_new(text_asset(asset));
    for (; *pairs; pairs += 2) g_string_replace(text, pairs[0], pairs[1], 1);
    return g_string_free(text, false);
}

static char *text_between(const Outline *outline, int first, int last) {
    const Token *end = outline_token(outline, last);
    const char *start = outline_token(outline, first)->at;
    return g_strndup(start, (gsize)(end->at + end->length - start));
}

// The types of a function's parameters, less what does not change how it is called.
static char *parameter_types(const Outline *outline, const Item *function) {
    g_autoptr(GRegex) idle =
        g_regex_new("\\b(const|__restrict__|__restrict|restrict)\\b|\\s", 0, 0, NULL);
    g_autoptr(GString) types = g_string_new(NULL);
    for (int position = 0;; position++) {
        g_autofree char *name = NULL, *written = NULL;
        outline_param(outline, function, position, &name, &written);
        if (!*name) return g_regex_replace_literal(idle, types->str, -1, 0, "", 0, NULL);
        g_string_append_printf(types, "%s,", written);
    }
}

// Most labs check their kernel against a loop on the host, which takes the same parameters. One
// that makes CUDA calls is the kernel's launcher instead.
static const Item *find_reference(const Outline *outline, const Item *kernel) {
    g_autofree char *wanted = parameter_types(outline, kernel);
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (item->kind != ITEM_FUNCTION || item->body < 0 || item->device || item->member) continue;
        g_autofree char *types = parameter_types(outline, item);
        g_autofree char *text = text_between(outline, item->first, item->last);
        if (g_str_equal(types, wanted) && !strstr(text, "<<<") && !strstr(text, "cuda"))
            return item;
    }
    return NULL;
}

// Its helper functions stay out, since they are a part of the answer.
static char *starter_of(const Outline *outline, const Item *kernel, const char *reference) {
    g_autofree char *heading = text_between(outline, kernel->first, kernel->body);
    g_autofree char *users = g_strconcat(heading, "}\n", reference, NULL);
    g_autoptr(Build) build = build_new("", outline->text);
    g_autofree char *shared = extract_shared_with(build, users);
    return g_strconcat(shared, *shared ? "\n" : "", heading, "\n  // Your code goes here.\n}\n",
                       NULL);
}

static GStrv around_lab(const char *script, const char *lab, const char *starter_name,
                        GError **error) {
    g_autoptr(Origin) origin = starter_read(lab, error);
    if (!origin) return NULL;
    const Outline *outline = origin->kernel_outline;
    g_auto(GStrv) names = outline_names(outline, true);
    const Item *kernel = outline_function(outline, names[0]);
    const Item *reference = find_reference(outline, kernel);
    g_autofree char *host =
        reference ? text_between(outline, reference->first, reference->last) : NULL;
    g_autofree char *field = host
                                 ? g_strdup_printf("  host = [=[\n%s\n]=],\n", host)
                                 : g_strdup(text_asset("course/exercise/text/no_reference.lua.in"));
    bool flat = false;
    g_autofree char *program = starter_launch(outline, kernel, reference, &flat);
    g_autofree char *title = starter_quote(kernel->name), *starter = starter_quote(starter_name);
    g_autofree char *path = starter_relative_path(lab, script), *solution = starter_quote(path);
    const char *const pairs[] = {"@SIZE@",     flat ? "4096" : "64",
                                 "@RAGGED@",   flat ? "1001" : "45",
                                 "@TIMED@",    flat ? "2^22" : "1024",
                                 "@KERNEL@",   kernel->name,
                                 "@TITLE@",    title,
                                 "@STARTER@",  starter,
                                 "@SOLUTION@", solution,
                                 "@PROGRAM@",  program,
                                 "@HOST@",     field,
                                 NULL};
    char *files[] = {g_strdup(script), filled("course/exercise/text/around_lab.lua.in", pairs),
                     origin_beside(script, starter_name), starter_of(outline, kernel, host), NULL};
    return g_memdup2(files, sizeof files);
}

static GStrv from_nothing(const char *script, const char *starter_name) {
    g_autofree char *solution_name = g_build_filename("solutions", starter_name, NULL);
    g_autofree char *starter = starter_quote(starter_name),
                    *solution = starter_quote(solution_name);
    const char *const pairs[] = {"@STARTER@", starter, "@SOLUTION@", solution, NULL};
    char *files[] = {g_strdup(script),
                     filled("course/exercise/text/exercise.lua.in", pairs),
                     origin_beside(script, starter_name),
                     g_strdup(text_asset("course/exercise/text/starter.cu")),
                     origin_beside(script, solution_name),
                     g_strdup(text_asset("course/exercise/text/solution.cu")),
                     NULL};
    return g_memdup2(files, sizeof files);
}

GStrv scaffold_exercise(const char *script, const char *lab, GError **error) {
    g_autofree char *file = g_path_get_basename(script);
    g_autofree char *name = g_strdup_printf("%.*s.cu", (int)(strlen(file) - strlen(".lua")), file);
    g_autofree char *beside = origin_beside(script, name);
    // The lab itself may well have that name.
    g_autofree char *apart = g_build_filename("starters", name, NULL);
    if (!lab) return from_nothing(script, name);
    return around_lab(script, lab, paths_same_file(beside, lab) ? apart : name, error);
}
