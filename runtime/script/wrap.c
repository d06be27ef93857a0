#include "script/wrap.h"

#include "base/bounds.h"
#include "base/text.h"
#include "model/expected_output.h"
#include "source/extract.h"
#include "source/nvcc_flags.h"

#include <string.h>

// What the script says for some settings: its "argv", "flags" and "defines".
static json_t *ask_script(Experiment *experiment, const Settings *settings, GError **error) {
    g_autoptr(json_t) request = json_pack("{s:o}", "settings", settings_to_json(settings, NULL));
    return experiment_ask(experiment, "wrap", request, error);
}

// A script's folders start from its own, like all that it names.
static bool add_script_flags(const Experiment *experiment, const json_t *answer,
                             GStrvBuilder *flags, GError **error) {
    g_auto(GStrv) words = json_to_strv(json_object_get(answer, "flags"));
    int line = json_int(answer, "flags_line");
    for (char **word = words; *word;) {
        g_autofree char *flag = NULL;
        int taken = nvcc_flags_take(word, &flag, NULL);
        if (taken <= 0)
            return error_at(error, experiment->path, line,
                            "\"%s\" is not one of the options that a program may be built with",
                            *word);
        word += taken;
        bool names_folder = flag && strchr("IL", flag[1]);
        g_autofree char *folder = names_folder ? origin_beside(experiment->path, flag + 2) : NULL;
        g_autofree char *moved = folder ? g_strdup_printf("%.2s%s", flag, folder) : NULL;
        if (flag) g_strv_builder_add(flags, moved ? moved : flag);
    }
    return true;
}

static GStrv all_flags(const Experiment *experiment, const json_t *answer, GError **error) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    if (!add_script_flags(experiment, answer, flags, error)) return NULL;
    if (experiment->invocation.flags)
        g_strv_builder_addv(flags, (const char **)experiment->invocation.flags);
    return g_strv_builder_end(flags);
}

static GStrv all_sources(const Experiment *experiment, const Invocation *invocation) {
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    g_auto(GStrv) named = json_to_strv(json_object_get(experiment->description, "main"));
    bool is_bare = recipe_is_cuda(experiment->path);
    if (is_bare) g_strv_builder_add(sources, experiment->path);
    for (char **name = named; !is_bare && *name; name++) {
        g_autofree char *path = origin_beside(experiment->path, *name);
        g_strv_builder_add(sources, path);
    }
    if (invocation->sources) g_strv_builder_addv(sources, (const char **)invocation->sources);
    return g_strv_builder_end(sources);
}

// The command line's pattern comes before the script's.
static bool read_expected_output(Experiment *experiment, const char *given, GError **error) {
    const char *pattern = given ? given : json_text(experiment->description, "prints");
    if (!pattern) return true;
    g_autoptr(GError) cause = NULL;
    experiment->origin->expected_output = expected_output_compile(pattern, &cause);
    if (!cause) return true;
    if (given) return error_set(error, ERROR_INPUT, "--expect %s", cause->message);
    return error_at(error, experiment->path, experiment_line(experiment, "prints"), "prints %s",
                    cause->message);
}

bool wrap_open(Experiment *experiment, const Invocation *invocation, GError **error) {
    experiment->invocation = (Invocation){
        .flags = g_strdupv(invocation->flags),
        .arguments = g_strdupv(invocation->arguments),
        .input = invocation->input ? g_bytes_ref(invocation->input) : NULL,
    };
    g_autoptr(json_t) answer = ask_script(experiment, experiment->defaults, error);
    g_auto(GStrv) flags = answer ? all_flags(experiment, answer, error) : NULL;
    g_auto(GStrv) sources = all_sources(experiment, invocation);
    if (!flags) return false;
    if (!collection_read(&experiment->program, sources, flags, inputs_table(experiment->inputs),
                         experiment->files, error)) {
        int line = json_int(json_object_get(experiment->description, "lines"), "main");
        if (!recipe_is_cuda(experiment->path))
            g_prefix_error(error, "%s:%d: main ", experiment->path, line);
        return false;
    }
    g_autofree char *source = collection_source(&experiment->program);
    experiment->origin =
        origin_new(experiment->path,
                   json_text_or(experiment->description, "title", experiment->name), source, NULL);
    return read_expected_output(experiment, invocation->expect, error);
}

// A -D would clash with the source's own #define, and reach into the toolkit's headers. So a macro
// or a constant that a file has is given its new value where it stands, in a copy.
static void apply_defines(Experiment *experiment, Recipe *recipe, const json_t *defines) {
    g_autoptr(json_t) unmet = json_copy((json_t *)defines);
    for (guint i = 0; i < recipe->files->len && json_object_size(defines); i++) {
        const char *text = experiment->program.texts->pdata[i];
        g_autofree char *changed = extract_redefined(text, defines, unmet);
        RecipeFile *file = &g_array_index(recipe->files, RecipeFile, i);
        if (g_str_equal(changed, text)) continue;
        g_free(file->digest);
        file->digest = inputs_add(experiment->inputs, g_bytes_new(changed, strlen(changed)));
        recipe->rewritten = true;
    }
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    const char *name;
    json_t *value;
    g_strv_builder_addv(flags, (const char **)recipe->flags);
    json_object_foreach (unmet, name, value) {
        g_autofree char *flag = g_strdup_printf("-D%s=%s", name, json_string_value(value));
        g_strv_builder_add(flags, flag);
    }
    g_strfreev(recipe->flags);
    recipe->flags = g_strv_builder_end(flags);
}

static bool read_data(Experiment *experiment, Recipe *recipe, GError **error) {
    for (guint i = 0; i < recipe->data->len; i++) {
        RecipeFile *file = &g_array_index(recipe->data, RecipeFile, i);
        file->digest = inputs_add_file(experiment->inputs, file->path, error);
        if (!file->digest) return false;
    }
    return true;
}

static Recipe *make_recipe(Experiment *experiment, const json_t *answer, bool travels,
                           GError **error) {
    const Recipe *own = experiment->program.recipe;
    const Invocation *invocation = &experiment->invocation;
    g_autoptr(Recipe) recipe = recipe_new();
    recipe->travelled = travels;
    recipe->sources = g_strdupv(own->sources);
    recipe->arguments = invocation->arguments ? g_strdupv(invocation->arguments)
                                              : json_to_strv(json_object_get(answer, "argv"));
    recipe->flags = all_flags(experiment, answer, error);
    if (!recipe->flags) return NULL;
    for (guint i = 0; i < own->files->len; i++) {
        const RecipeFile *file = &g_array_index(own->files, RecipeFile, i);
        recipe_add(recipe, recipe->files, file->name)->digest = g_strdup(file->digest);
    }
    if (invocation->input)
        recipe->input = inputs_add(experiment->inputs, g_bytes_ref(invocation->input));
    apply_defines(experiment, recipe, json_object_get(answer, "defines"));
    collection_find_data(&experiment->program, recipe);
    // Here the data is read where it lies. A file that the program has just written must not make
    // this seem another program.
    if (!travels) g_array_set_size(recipe->data, 0);
    return read_data(experiment, recipe, error) ? g_steal_pointer(&recipe) : NULL;
}

json_t *wrap_draft(Experiment *experiment, const Settings *settings, bool travels, GError **error) {
    g_autoptr(json_t) answer = ask_script(experiment, settings, error);
    g_autoptr(Recipe) recipe = answer ? make_recipe(experiment, answer, travels, error) : NULL;
    if (!recipe) return NULL;
    g_autoptr(Settings) usual = settings_new(NULL, 0), own = settings_with_toggles(usual, settings);
    json_t *draft = recipe_plan(recipe);
    json_object_set_new(draft, "toggles", settings_to_json(own, usual));
    json_object_set_new(draft, "recipe", recipe_to_json(recipe));
    return draft;
}
