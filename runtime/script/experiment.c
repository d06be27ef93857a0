#include "script/experiment.h"

#include "base/bounds.h"
#include "base/text.h"
#include "script/placeholder.h"
#include "script/wrap.h"
#include "source/gather.h"

#include <math.h>
#include <string.h>

static json_t *open_script(Experiment *experiment, GError **error) {
    json_t *list = json_array();
    for (int i = 0; i < TOGGLE_COUNT; i++) {
        json_array_append_new(list, json_pack("{s:s, s:s*, s:s*}", "name", toggles[i].name, "on",
                                              toggles[i].on, "off", toggles[i].off));
    }
    g_autoptr(json_t) request =
        json_pack("{s:o, s:s, s:o}", "path", json_from_bytes(experiment->path, -1), "source",
                  experiment->text, "toggles", list);
    return sandbox_call(experiment->sandbox, "open", request, error);
}

json_t *experiment_ask(Experiment *experiment, const char *request, const json_t *argument,
                       GError **error) {
    if (sandbox_is_empty(experiment->sandbox)) {
        g_autoptr(json_t) reopened = open_script(experiment, error);
        if (!reopened) return NULL;
    }
    return sandbox_call(experiment->sandbox, request, argument, error);
}

// Source that is compiled apart from the kernels, and so may include their headers again. *source
// stays NULL if the script has no such key.
static bool gather_apart(Experiment *experiment, const char *key, char **source, GError **error) {
    const char *text = json_text(experiment->description, key);
    if (!text) return true;
    g_autoptr(GString) gathered = g_string_new(NULL);
    GPtrArray *headers = g_ptr_array_new_with_free_func(g_free);
    bool done = gather_string(gathered, text, experiment->path, experiment->text, headers, error);
    g_ptr_array_extend_and_steal(experiment->files, headers);
    *source = g_strdup(gathered->str);
    return done;
}

static bool gather_sources(Experiment *experiment, const char *stand_in, GError **error) {
    const json_t *description = experiment->description,
                 *files = json_object_get(description, "kernel_file");
    const char *kernel = json_text(description, "kernel");
    g_autoptr(GString) source = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *named = json_string_value(json_array_get(files, i));
        g_autofree char *path =
            stand_in ? g_strdup(stand_in) : origin_beside(experiment->path, named);
        if (gather_file(source, path, experiment->files, error)) continue;
        g_prefix_error(error, "%s:%d: %s ", experiment->path,
                       json_int(json_object_get(description, "lines"), "kernel_file"),
                       json_object_get(description, "exercise") ? "starter" : "kernel_file");
        return false;
    }
    if (kernel && !gather_string(source, kernel, experiment->path, experiment->text,
                                 experiment->files, error))
        return false;
    experiment->from_file = experiment->files->len > 0;
    g_autofree char *host_source = NULL;
    if (!gather_apart(experiment, "host", &host_source, error) ||
        !gather_apart(experiment, "library", &experiment->library_source, error))
        return false;
    experiment->origin =
        origin_new(experiment->path, json_text_or(description, "title", experiment->name),
                   source->str, host_source);
    experiment->origin->is_exercise = json_object_get(description, "exercise") != NULL;
    return true;
}

static Knob read_knob(const json_t *json) {
    const json_t *values = json_object_get(json, "values");
    Knob knob = {.name = json_text(json, "name"),
                 .values = g_new(Choice, json_array_size(values)),
                 .value_count = (int)json_array_size(values),
                 .plain = json_flag(json, "plain")};
    for (int i = 0; i < knob.value_count; i++)
        knob.values[i] = choice_from_json(json_array_get(values, (size_t)i));
    return knob;
}

static void read_controls(Experiment *experiment) {
    const json_t *description = experiment->description;
    const json_t *knobs = json_object_get(description, "knobs");
    experiment->knob_count = (int)json_array_size(knobs);
    experiment->knobs = g_new0(Knob, (gsize)experiment->knob_count + 1);
    g_autofree KnobSetting *defaults = g_new(KnobSetting, (gsize)experiment->knob_count + 1);
    for (int i = 0; i < experiment->knob_count; i++) {
        const json_t *knob = json_array_get(knobs, (size_t)i);
        experiment->knobs[i] = read_knob(knob);
        defaults[i] = (KnobSetting){experiment->knobs[i].name,
                                    choice_from_json(json_object_get(knob, "default"))};
    }
    g_autoptr(Settings) usual = settings_new(defaults, experiment->knob_count);
    experiment->defaults = settings_with_json(usual, json_object_get(description, "set"));

    g_auto(GStrv) forward = json_to_strv(json_object_get(description, "toggles"));
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++)
        experiment->shown[id] = toggles[id].always_shown ||
                                g_strv_contains((const char *const *)forward, toggles[id].name);
}

static Step read_step(const json_t *json, const Settings *defaults) {
    const json_t *ask = json_object_get(json, "ask");
    g_auto(GStrv) asked = json_to_strv(ask);
    return (Step){
        .line = json_int(json, "line"),
        .text = json_text_or(json, "reveal", json_text_or(json, "text", "")),
        .prompt = json_text_or(json, "text", ""),
        .settings = settings_with_json(defaults, json_object_get(json, "set")),
        .has_claim = json_flag(json, "has_claim"),
        .has_answer = json_flag(json, "has_answer"),
        .has_goal = json_flag(json, "has_goal"),
        .before = json_int(json, "before") - 1,
        .result = json_text(json, "result"),
        .card = json_text(json, "card"),
        .question = json_string_value(json_array_get(ask, 0)),
        .choices = g_strdupv(asked[0] ? asked + 1 : asked),
        .view = json_text_or(json, "view", "bars"),
        .sweep = json_text(json, "sweep"),
        .cue = {json_int(json, "cue"), json_text(json, "cue"), json_int(json, "cue_lines"),
                json_flag(json, "at_edge")},
        .focus = json_to_strv(json_object_get(json, "focus")),
        .hide = json_to_strv(json_object_get(json, "hide")),
    };
}

static void read_solution(Step *step, const json_t *solution) {
    if (!solution) return;
    const json_t *edit = json_object_get(solution, "edit");
    step->solution = settings_with_json(step->settings, json_object_get(solution, "set"));
    step->edit_from = json_string_value(json_array_get(edit, 0));
    step->edit_to = json_string_value(json_array_get(edit, 1));
}

static void read_steps(Experiment *experiment) {
    const json_t *steps = json_object_get(experiment->description, "steps");
    experiment->step_count = MAX((int)json_array_size(steps), 1);
    experiment->steps = g_new0(Step, (gsize)experiment->step_count);
    for (int i = 0; i < experiment->step_count; i++) {
        const json_t *json = json_array_get(steps, (size_t)i);
        experiment->steps[i] = read_step(json, experiment->defaults);
        read_solution(&experiment->steps[i], json_object_get(json, "solution"));
    }
}

char *experiment_name(const char *path) {
    g_autofree char *file = g_filename_display_basename(path);
    if (g_str_has_suffix(file, ".lua")) file[strlen(file) - strlen(".lua")] = '\0';
    size_t digits = strspn(file, "0123456789");
    return g_strdup(digits && file[digits] == '-' && file[digits + 1] ? file + digits + 1 : file);
}

static bool read_sources(Experiment *experiment, const Invocation *invocation, GError **error) {
    if (json_array_size(json_object_get(experiment->description, "main")))
        return wrap_open(experiment, invocation, error);
    bool has_arguments = invocation->arguments && *invocation->arguments;
    if (invocation->flags || invocation->input || invocation->expect || has_arguments)
        return error_at(
            error, experiment->path, 0,
            "nvcc's options, --stdin, --expect and arguments after -- are for a whole program, "
            "and this script has no main");
    return gather_sources(experiment, NULL, error);
}

// Takes the text, which is NULL if the file could not be read.
static Experiment *open_with(const char *path, char *text, const Invocation *invocation,
                             GPtrArray *watched, GError **error) {
    g_autoptr(Experiment) experiment = g_rc_box_new0(Experiment);
    experiment->path = g_strdup(path);
    experiment->name = experiment_name(path);
    experiment->files = g_ptr_array_new_with_free_func(g_free);
    experiment->inputs = inputs_new(experiment->path);
    experiment->sandbox = sandbox_new(path);
    experiment->text = text;
    if (experiment->text) experiment->description = open_script(experiment, error);
    if (experiment->description) read_controls(experiment);
    bool opened = experiment->description && read_sources(experiment, invocation, error);
    for (guint i = 0; watched && i <= experiment->files->len; i++) {
        g_ptr_array_add(watched, g_strdup(i ? g_ptr_array_index(experiment->files, i - 1) : path));
    }
    if (!opened) return NULL;

    experiment->short_form = json_flag(experiment->description, "short");
    read_steps(experiment);
    for (const Step *step = experiment->steps; step < experiment->steps + experiment->step_count;
         step++) {
        g_autofree char *both = g_strjoin("\n", step->prompt, step->text, NULL);
        g_autofree char *problem = placeholder_problem(both, experiment->defaults,
                                                       text_has_word(experiment->text, "label"));
        if (!problem) continue;
        error_at(error, path, step->line, "%s", problem);
        return NULL;
    }
    return g_steal_pointer(&experiment);
}

Experiment *experiment_open_with(const char *path, const Invocation *invocation, GPtrArray *watched,
                                 GError **error) {
    char *text = recipe_is_cuda(path) ? g_strdup(WRAP_BARE_SCRIPT)
                                      : text_read(path, LIMIT_SOURCE_BYTES, error);
    return open_with(path, text, invocation, watched, error);
}

Experiment *experiment_open(const char *path, GPtrArray *watched, GError **error) {
    return experiment_open_with(path, &(Invocation){0}, watched, error);
}

Experiment *experiment_open_text(const char *path, const char *text, GError **error) {
    return open_with(path, g_strdup(text), &(Invocation){0}, NULL, error);
}

Experiment *experiment_open_around(const char *path, const char *kernel_file, GError **error) {
    g_autoptr(Experiment) experiment = experiment_open(path, NULL, error);
    if (!experiment) return NULL;
    g_clear_pointer(&experiment->origin, origin_unref);
    g_ptr_array_set_size(experiment->files, 0);
    return gather_sources(experiment, kernel_file, error) ? g_steal_pointer(&experiment) : NULL;
}

Experiment *experiment_ref(Experiment *experiment) {
    return g_rc_box_acquire(experiment);
}

static void experiment_clear(void *data) {
    Experiment *experiment = data;
    for (int i = 0; i < experiment->step_count; i++) {
        Step *step = &experiment->steps[i];
        settings_unref(step->settings);
        settings_unref(step->solution);
        g_strfreev(step->choices);
        g_strfreev(step->focus);
        g_strfreev(step->hide);
    }
    for (int i = 0; i < experiment->knob_count; i++) g_free(experiment->knobs[i].values);
    g_free(experiment->steps);
    g_free(experiment->knobs);
    settings_unref(experiment->defaults);
    json_decref(experiment->description);
    g_free(experiment->library_source);
    inputs_free(experiment->inputs);
    origin_unref(experiment->origin);
    collection_clear(&experiment->program);
    invocation_clear(&experiment->invocation);
    sandbox_free(experiment->sandbox);
    g_ptr_array_unref(experiment->files);

    g_free(experiment->text);
    g_free(experiment->name);
    g_free(experiment->original);
    g_free(experiment->path);
}

void experiment_unref(Experiment *experiment) {
    if (experiment) g_rc_box_release_full(experiment, experiment_clear);
}

const Knob *experiment_knob(const Experiment *experiment, const char *name) {
    for (int i = 0; i < experiment->knob_count; i++) {
        if (g_str_equal(experiment->knobs[i].name, name)) return &experiment->knobs[i];
    }
    return NULL;
}

const Knob *experiment_first_knob(const Experiment *experiment) {
    for (int i = 0; i < experiment->knob_count; i++) {
        if (!experiment->knobs[i].plain) return &experiment->knobs[i];
    }
    return experiment->knob_count ? experiment->knobs : NULL;
}

bool experiment_set(Experiment *experiment, Settings **settings, const char *name, Choice value,
                    GError **error) {
    g_autoptr(json_t) request =
        json_pack("{s:o, s:o}", "name", json_from_bytes(name, -1), "value", choice_to_json(value));
    g_autoptr(json_t) checked = experiment_ask(experiment, "setting", request, error);
    if (checked) settings_replace(settings, settings_with_json(*settings, checked));
    return checked != NULL;
}

// A number may be written as the screen or a script would: 1,000,000, 1e6 or 2^20.
static Choice typed_value(const char *text) {
    g_autoptr(GString) digits = g_string_new(text);
    if (g_regex_match_simple("^\\d{1,3}(,\\d{3})+$", text, 0, 0))
        g_string_replace(digits, ",", "", 0);
    gint64 whole = 0;
    if (g_ascii_string_to_signed(digits->str, 10, G_MININT64, G_MAXINT64, &whole, NULL))
        return choice_whole(whole);
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    if (end > text && *end == '^' && end[1]) number = pow(number, g_ascii_strtod(end + 1, &end));
    if (end > text && !*end && isfinite(number)) return (Choice){CHOICE_REAL, .real = number};
    g_autofree char *word = g_utf8_make_valid(text, -1);
    return choice_word(word);
}

bool experiment_assign(Experiment *experiment, Settings **settings, const char *assignment,
                       GError **error) {
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) != 2)
        return error_set(error, ERROR_INPUT, "--set takes NAME=VALUE, not \"%s\"", assignment);
    return experiment_set(experiment, settings, parts[0], typed_value(parts[1]), error);
}

int experiment_line(const Experiment *experiment, const char *key) {
    return json_int(json_object_get(experiment->description, "lines"), key);
}
