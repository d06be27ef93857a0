#include "commands/commands.h"
#include "course.h"
#include "explain/change.h"
#include "explain/verdict.h"
#include "output/comparison.h"
#include "views/side_by_side.h"

#include <string.h>

// One of the two things that are compared.
typedef struct {
    Experiment *experiment;
    Settings *settings;
    GString *name; // As the command line has it.
    Run *run;
} Contender;

static void contender_clear(Contender *contender) {
    experiment_unref(contender->experiment);
    settings_unref(contender->settings);
    if (contender->name) g_string_free(contender->name, true);
    run_unref(contender->run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contender, contender_clear)

static bool open_contender(Contender *contender, const Options *options, const char *operand,
                           GError **error) {
    contender->name = g_string_new(operand);
    contender->experiment = course_open_with(operand, &options->invocation, error);
    if (!contender->experiment) return false;
    contender->settings = options_settings(options, contender->experiment, error);
    return contender->settings != NULL;
}

// The knob that has this word among its values, or NULL.
static const Knob *knob_with(const Experiment *experiment, const char *word) {
    for (const Knob *knob = experiment->knobs; knob < experiment->knobs + experiment->knob_count;
         knob++) {
        for (int i = 0; i < knob->value_count; i++) {
            bool is_word = knob->values[i].kind == CHOICE_WORD;
            if (is_word && g_str_equal(choice_show(knob->values[i]).text, word)) return knob;
        }
    }
    return NULL;
}

static bool names_settings(const Experiment *experiment, const char *operand) {
    if (g_file_test(operand, G_FILE_TEST_IS_REGULAR)) return false;
    return strchr(operand, '=') || knob_with(experiment, operand);
}

// The operand is a variant's name, or assignments with commas between them.
static bool set_contender(Contender *contender, const char *operand, GError **error) {
    const Knob *knob = knob_with(contender->experiment, operand);
    g_autofree char *all = knob ? g_strconcat(knob->name, "=", operand, NULL) : g_strdup(operand);
    // A comma may also stand within a number.
    g_auto(GStrv) assignments = g_regex_split_simple(",(?=[^,=]+=)", all, G_REGEX_RAW, 0);
    for (char **each = assignments; *each; each++) {
        if (!experiment_assign(contender->experiment, &contender->settings, *each, error))
            return false;
    }
    g_string_append_printf(contender->name, " %s", operand);
    return true;
}

// The forms are "A [SETTINGS] B [SETTINGS]" and "A [SETTINGS] SETTINGS".
static bool read_operands(Contender *a, Contender *b, const Options *options, GError **error) {
    char **next = options->operands;
    if (!open_contender(a, options, *next++, error)) return false;
    if (next[1] && names_settings(a->experiment, *next) && !set_contender(a, *next++, error))
        return false;
    bool is_one_file = names_settings(a->experiment, *next);
    if (!open_contender(b, options, is_one_file ? options->operands[0] : *next++, error))
        return false;
    if (*next && names_settings(b->experiment, *next) && !set_contender(b, *next++, error))
        return false;
    return !*next || error_set(error, ERROR_INPUT,
                               "\"%s\" is one too many; compare takes two files, variants or "
                               "settings",
                               *next);
}

static void run_contender(Contender *contender, Dispatcher *dispatcher, Source source) {
    run_unref(contender->run);
    contender->run = dispatcher_run(dispatcher, contender->experiment, contender->settings, source,
                                    GOAL_MEASURE);
}

// Where a recording has only one of them, or the two were recorded on different cards, both are run
// with no GPU.
static void run_both(Contender *a, Contender *b, Dispatcher *dispatcher, Source source) {
    run_contender(a, dispatcher, source);
    if (a->run->error) return;
    run_contender(b, dispatcher, a->run->source == SOURCE_CPU ? SOURCE_CPU : source);
    if (source != SOURCE_AUTO || b->run->error || run_comparable(a->run, b->run)) return;
    if (a->run->source == SOURCE_RECORDING) run_contender(a, dispatcher, SOURCE_CPU);
    if (b->run->source == SOURCE_RECORDING) run_contender(b, dispatcher, SOURCE_CPU);
}

static bool accept_run(const Contender *contender, Dispatcher *dispatcher, const Options *options,
                       GError **error) {
    const Subject subject = {dispatcher, contender->experiment, contender->settings};
    return subject_accept(&subject, options, contender->run, error);
}

static int status_of_change(const Change *change) {
    bool both_right =
        verdict_of(change->before) == RESULT_OK && verdict_of(change->after) == RESULT_OK;
    if (change->agreement.kind == AGREEMENT_DIFFERENT && !both_right) return EXIT_NOT_SO;
    return MAX(status_of(change->before), status_of(change->after));
}

int command_compare(const Options *options, GError **error) {
    g_autoptr(Dispatcher) dispatcher = options_dispatcher(options, 0, error);
    g_auto(Contender) a = {0};
    g_auto(Contender) b = {0};
    if (!dispatcher || !read_operands(&a, &b, options, error)) return EXIT_TROUBLE;
    run_both(&a, &b, dispatcher, options->source);
    if (a.run->error && !accept_run(&a, dispatcher, options, error)) return EXIT_TROUBLE;
    if (!accept_run(&b, dispatcher, options, error)) return EXIT_TROUBLE;
    Change change = change_of(a.run, b.run);
    if (options->json) {
        g_autoptr(json_t) json = comparison_json(&change, a.name->str, b.name->str);
        print_json(json);
    } else {
        g_autofree char *page =
            side_by_side_page(&change, a.name->str, b.name->str, options->ascii);
        fputs(page, stdout);
    }
    return status_of_change(&change);
}
