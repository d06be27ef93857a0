#include "options.h"

#include "base/text.h"
#include "invocation.h"

enum { STEP_NOT_GIVEN = G_MININT, DEFAULT_TIMEOUT_S = 10, MOST_JOBS = 256 };

static void add_entries(GOptionContext *context, Options *o, OptionGroups takes) {
    const struct {
        int group;
        GOptionEntry entry;
    } all[] = {
        {TAKES_SETTINGS,
         {"step", 0, 0, G_OPTION_ARG_INT, &o->step, "Use the settings of step N", "N"}},
        {TAKES_SETTINGS,
         {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o->sets,
          "Set a knob or toggle; may be repeated", "NAME=VALUE"}},
        {TAKES_SOURCE,
         {"source", 0, 0, G_OPTION_ARG_STRING, &o->source_name, "Where times come from",
          "gpu|recording|cpu"}},
        {TAKES_SOURCE,
         {"card", 0, 0, G_OPTION_ARG_FILENAME, &o->card_name, "The card to estimate for",
          "h100|h200|FILE.json"}},
        {TAKES_WORKER,
         {"device", 0, 0, G_OPTION_ARG_INT, &o->device, "The GPU to use (default: the least busy)",
          "N"}},
        {TAKES_WORKER,
         {"via", 0, 0, G_OPTION_ARG_FILENAME, &o->via,
          "Start the worker through COMMAND, such as 'ssh lab'", "COMMAND"}},
        {TAKES_WORKER,
         {"worker", 0, 0, G_OPTION_ARG_FILENAME, &o->worker, "Where warpwatch-worker is", "PATH"}},
        {TAKES_WORKER,
         {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &o->timeout_s,
          "The longest that one sample may take (default: 10)", "SECONDS"}},
        {TAKES_SETTINGS | TAKES_RECORD,
         {"stdin", 0, 0, G_OPTION_ARG_FILENAME, &o->input, "Give a program this standard input",
          "FILE"}},
        {TAKES_SETTINGS | TAKES_RECORD,
         {"expect", 0, 0, G_OPTION_ARG_FILENAME, &o->invocation.expect,
          "Call a program right only if its output has this", "PATTERN"}},
        {TAKES_STRICT,
         {"strict", 0, 0, G_OPTION_ARG_NONE, &o->strict,
          "Count what is skipped, unchecked or warned of as failed", NULL}},
        {TAKES_INSPECT,
         {"every-block", 0, 0, G_OPTION_ARG_NONE, &o->every_block,
          "Take no sample, however large the grid", NULL}},
        {TAKES_FORMAT | TAKES_STRICT | TAKES_INSPECT | TAKES_PAIR,
         {"json", 0, 0, G_OPTION_ARG_NONE, &o->json, "Print JSON", NULL}},
        {TAKES_HTML,
         {"html", 0, 0, G_OPTION_ARG_NONE, &o->html, "Print HTML to put in a page or a notebook",
          NULL}},
        {TAKES_FORMAT, {"csv", 0, 0, G_OPTION_ARG_NONE, &o->csv, "Print CSV", NULL}},
        {TAKES_OUTPUT,
         {"output", 'o', 0, G_OPTION_ARG_FILENAME, &o->output,
          "The file to write (default: standard output)", "FILE"}},
        {TAKES_RECORD,
         {"budget", 0, 0, G_OPTION_ARG_DOUBLE, &o->budget_s,
          "Stop after this long; a later run resumes", "SECONDS"}},
        {TAKES_RECORD,
         {"fresh", 0, 0, G_OPTION_ARG_NONE, &o->fresh,
          "Replace the recording instead of adding to it", NULL}},
        {TAKES_GRADING,
         {"format", 0, 0, G_OPTION_ARG_STRING, &o->format,
          "table, json, csv, html, gradescope or prairielearn", "FORMAT"}},
        {TAKES_GRADING,
         {"jobs", 0, 0, G_OPTION_ARG_INT, &o->jobs,
          "Grade this many at once (default: one a core, up to 16)", "N"}},
        {TAKES_GRADING,
         {"reveal", 0, 0, G_OPTION_ARG_NONE, &o->reveal,
          "Give hidden tests' messages in full; not for students", NULL}},
        {TAKES_FROM,
         {"exercise", 0, 0, G_OPTION_ARG_NONE, &o->exercise,
          "Write an exercise, with its starter and solution", NULL}},
        {TAKES_FROM,
         {"from", 0, 0, G_OPTION_ARG_FILENAME, &o->from, "Write it around this file's kernels",
          "FILE.cu"}},
        {TAKES_SCREEN,
         {"present", 0, 0, G_OPTION_ARG_NONE, &o->present, "Use the layout for a projector", NULL}},
        {TAKES_SCREEN,
         {"theme", 0, 0, G_OPTION_ARG_STRING, &o->theme, "The terminal's background",
          "dark|light"}},
        {TAKES_SCREEN,
         {"version", 0, 0, G_OPTION_ARG_NONE, &o->version, "Print the version", NULL}},
        {TAKES_SCREEN | TAKES_FORMAT | TAKES_INSPECT | TAKES_PAIR,
         {"ascii", 0, 0, G_OPTION_ARG_NONE, &o->ascii, "Draw with ASCII alone", NULL}},
        {~0, {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o->operands, NULL, NULL}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (all[i].group & (int)takes)
            g_option_context_add_main_entries(context, (GOptionEntry[]){all[i].entry, {0}}, NULL);
    }
}

static bool check_choice(const char *option, const char *value, const char *const *choices,
                         GError **error) {
    if (!value || g_strv_contains(choices, value)) return true;
    g_autofree char *suggestion = text_suggest(value, choices);
    return error_set(error, ERROR_INPUT, "%s cannot be \"%s\"%s", option, value, suggestion);
}

static bool check_values(Options *options, GError **error) {
    if (!check_choice("--source", options->source_name,
                      (const char *const[]){"gpu", "recording", "cpu", "auto", NULL}, error) ||
        !check_choice("--theme", options->theme, (const char *const[]){"dark", "light", NULL},
                      error)) {
        return false;
    }
    while (options->source_name && !g_str_equal(options->source_name, source_name(options->source)))
        options->source++;
    if (options->step != STEP_NOT_GIVEN && options->step < 1)
        return error_set(error, ERROR_INPUT, "--step counts from 1");
    options->step = MAX(options->step, 0);
    if (options->jobs < 0 || options->jobs > MOST_JOBS)
        return error_set(error, ERROR_INPUT, "--jobs takes a number from 1 to %d", MOST_JOBS);
    if (options->device < -1) return error_set(error, ERROR_INPUT, "--device counts from 0");
    if (!(options->timeout_s > 0 && options->timeout_s <= 86400))
        return error_set(error, ERROR_INPUT,
                         "--timeout takes more than 0 seconds, and at most 86400");
    if (!(options->budget_s > 0))
        return error_set(error, ERROR_INPUT, "--budget takes more than 0 seconds");
    if (options->html && (options->json || options->csv))
        return error_set(error, ERROR_INPUT, "--html cannot go with --json or --csv");
    return !options->json || !options->csv ||
           error_set(error, ERROR_INPUT, "choose one of --json and --csv");
}

bool options_parse(Options *options, char **arguments, OptionGroups takes, const char *usage,
                   const char *summary, GError **error) {
    *options = (Options){.step = STEP_NOT_GIVEN,
                         .device = -1,
                         .timeout_s = DEFAULT_TIMEOUT_S,
                         .budget_s = G_MAXDOUBLE};
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    bool takes_program = takes & (TAKES_SETTINGS | TAKES_RECORD);
    g_auto(GStrv) copy = takes_program ? invocation_split(&options->invocation, arguments, error)
                                       : g_strdupv(arguments);
    g_option_context_set_summary(context, summary);
    add_entries(context, options, takes);
    if (!copy || !g_option_context_parse_strv(context, &copy, error)) return false;
    if (!options->operands) options->operands = g_new0(char *, 1);
    if (takes_program && !(takes & TAKES_PAIR))
        invocation_take_sources(&options->invocation, options->operands);
    if (takes_program &&
        !invocation_read_input(&options->invocation, options->input, options->operands, error))
        return false;
    if (!options->via) options->via = g_strdup(g_getenv("WARPWATCH_VIA"));
    if (options->via && !*options->via) g_clear_pointer(&options->via, g_free);
    if (!options->theme && takes & TAKES_SCREEN)
        options->theme = g_strdup(g_getenv("WARPWATCH_THEME"));
    options->ascii |= !g_get_charset(NULL);
    if (!check_values(options, error)) return false;
    if (options->card_name) options->card = card_profile_open(options->card_name, error);
    return options->card || !options->card_name;
}

void options_clear(Options *options) {
    g_strfreev(options->operands);
    g_strfreev(options->sets);
    invocation_clear(&options->invocation);
    g_free(options->card_name);
    card_profile_unref(options->card);
    char *const texts[] = {options->source_name, options->via,    options->worker, options->output,
                           options->from,        options->format, options->theme,  options->input};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
}

DispatcherOptions options_for_dispatcher(const Options *options, int most_samples) {
    return (DispatcherOptions){options->via,       options->worker, options->device,
                               options->timeout_s, most_samples,    options->every_block,
                               options->card};
}

Dispatcher *options_dispatcher(const Options *options, int most_samples, GError **error) {
    g_autoptr(Dispatcher) dispatcher =
        dispatcher_new(options_for_dispatcher(options, most_samples));
    return dispatcher_connect(dispatcher, options->source, error) ? g_steal_pointer(&dispatcher)
                                                                  : NULL;
}

Settings *options_settings(const Options *options, Experiment *experiment, GError **error) {
    if (options->step > experiment->step_count) {
        error_at(error, experiment->path, 0, "there is no step %d; the last is %d", options->step,
                 experiment->step_count);
        return NULL;
    }
    g_autoptr(Settings) settings = settings_ref(
        options->step ? experiment->steps[options->step - 1].settings : experiment->defaults);
    for (char **set = options->sets; set && *set; set++) {
        if (!experiment_assign(experiment, &settings, *set, error)) return NULL;
    }
    return g_steal_pointer(&settings);
}
