#include "output/site/lesson.h"

#include "course/coverage.h"
#include "course/study.h"
#include "model/inspection/source_lines.h"
#include "output/keyless.h"
#include "output/site/kernels.h"
#include "output/web/bars.h"
#include "output/web/listing.h"
#include "output/web/notes.h"
#include "output/web/svg.h"
#include "output/web/sweep.h"

// The keys that text/lesson.js answers to.
static const char PAGE_KEYS[] = "twskpcf+-rz→←↑↓123456789";

typedef struct {
    Dispatcher *dispatcher;
    Experiment *experiment;
    Pool *pool;
    GHashTable *tried;   // Each run by its settings, recorded or not.
    GPtrArray *recorded; // Those that are complete.
    GHashTable *warps;   // What has been made of an inspection, by its digest.
    GPtrArray *values;   // For each knob, an array of Choice.
    Source source;       // Of all its runs, so that no page sets an estimate beside a measurement.
} Publisher;

static Run *find_run(const Settings *settings, void *data) {
    Publisher *publisher = data;
    Run *run = g_hash_table_lookup(publisher->tried, settings);
    if (run) return run;
    run = dispatcher_run(publisher->dispatcher, publisher->experiment, settings, publisher->source,
                         GOAL_MEASURE);
    g_hash_table_insert(publisher->tried, run->settings, run);
    if (run_is_complete(run)) g_ptr_array_add(publisher->recorded, run);
    return run;
}

static int place_among(const GArray *values, Choice value) {
    for (guint i = 0; i < values->len; i++) {
        if (choice_equal(g_array_index(values, Choice, i), value)) return (int)i;
    }
    return -1;
}

// A step may set a value that the knob does not list. A number goes in its place, and anything else
// at the end.
static GArray *values_of(const Publisher *publisher, const Knob *knob) {
    GArray *values = knob_values(knob);
    for (guint r = 0; r < publisher->recorded->len; r++) {
        const Run *run = publisher->recorded->pdata[r];
        Choice value = settings_get(run->settings, knob->name);
        if (place_among(values, value) >= 0) continue;
        guint at = 0;
        while (at < values->len &&
               choice_number(g_array_index(values, Choice, at)) <= choice_number(value))
            at++;
        g_array_insert_val(values, at, value);
    }
    return values;
}

// A number for each control: the toggles, and then the knobs.
static json_t *settings_json(const Publisher *publisher, const Settings *settings) {
    json_t *list = json_array();
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++)
        json_array_append_new(list, json_integer(settings_on(settings, id)));
    for (int i = 0; i < publisher->experiment->knob_count; i++) {
        Choice value = settings_get(settings, publisher->experiment->knobs[i].name);
        json_array_append_new(list, json_integer(place_among(publisher->values->pdata[i], value)));
    }
    return list;
}

static json_t *controls_json(const Publisher *publisher) {
    const Experiment *experiment = publisher->experiment;
    json_t *controls = json_array();
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++) {
        const Toggle *toggle = &toggles[id];
        json_array_append_new(
            controls, json_pack("{s:s, s:s#, s:[ss], s:i, s:b}", "title", toggle->title, "key",
                                &toggle->key, 1, "values", toggle->off ? toggle->off : "off",
                                toggle->on ? toggle->on : "on", "usual", toggle->on_by_default,
                                "shown", experiment->shown[id]));
    }
    for (int i = 0; i < experiment->knob_count; i++) {
        const GArray *values = publisher->values->pdata[i];
        json_t *shown = json_array();
        for (guint k = 0; k < values->len; k++)
            json_array_append_new(shown,
                                  pool_text(choice_show(g_array_index(values, Choice, k)).text));
        json_array_append_new(
            controls, json_pack("{s:s, s:o}", "title", experiment->knobs[i].name, "values", shown));
    }
    return controls;
}

static json_t *warp_json(Publisher *publisher, const Inspection *inspection) {
    if (!inspection || !inspection->kernel_count) return json_null();
    g_autofree char *digest = json_digest(inspection->json);
    json_t *known = g_hash_table_lookup(publisher->warps, digest);
    if (known) return json_incref(known);
    json_t *openings = json_array();
    for (int i = 0; i < publisher->experiment->step_count; i++)
        json_array_append_new(openings,
                              kernels_opening(inspection, publisher->experiment->steps[i].cue));
    known = pool_add(publisher->pool,
                     json_pack("{s:o, s:o}", "kernels", kernels_json(publisher->pool, inspection),
                               "openings", openings));
    g_hash_table_insert(publisher->warps, g_steal_pointer(&digest), known);
    return json_incref(known);
}

// Only what has been found already, so that the list of runs stands still.
static Run *find_known(const Settings *settings, void *data) {
    return g_hash_table_lookup(((Publisher *)data)->tried, settings);
}

static json_t *drawn(Pool *pool, void (*draw)(GString *, const Run *), const Run *run) {
    g_autoptr(GString) markup = g_string_new(NULL);
    draw(markup, run);
    return pool_markup(pool, markup);
}

static void draw_notes(GString *page, const Run *run) {
    web_notes(page, run, (NotesOptions){.has_toggles = true});
    web_output(page, run);
}

static json_t *sweeps_json(Publisher *publisher, const Run *run) {
    const Experiment *experiment = publisher->experiment;
    g_autoptr(GString) markup = g_string_new(NULL);
    json_t *sweeps = json_array();
    for (int i = 0; i < experiment->knob_count; i++) {
        g_autoptr(Sweep) sweep =
            study_sweep(&experiment->knobs[i], run->settings, find_known, publisher);
        web_sweep(markup, sweep);
        json_array_append_new(sweeps, pool_markup(publisher->pool, markup));
    }
    return sweeps;
}

static json_t *run_json(Publisher *publisher, const Run *run) {
    Pool *pool = publisher->pool;
    g_autoptr(Run) built = dispatcher_run(publisher->dispatcher, publisher->experiment,
                                          run->settings, publisher->source, GOAL_ASSEMBLY);
    json_t *json = json_object();
    json_object_set_new(json, "settings", settings_json(publisher, run->settings));
    json_object_set_new(json, "source", pool_taken_text(run_source_label(run)));
    json_put_flag(json, "estimated", run_is_estimated(run));
    json_object_set_new(json, "bars", drawn(pool, web_bars, run));
    json_object_set_new(json, "notes", drawn(pool, draw_notes, run));
    json_object_set_new(json, "timeline", drawn(pool, svg_timeline, run));
    json_object_set_new(json, "roofline", drawn(pool, svg_roofline, run));
    json_object_set_new(json, "code", drawn(pool, web_program, run));
    json_object_set_new(json, "assembly", drawn(pool, web_assembly, built));
    json_object_set_new(json, "sweeps", sweeps_json(publisher, run));
    json_object_set_new(json, "warp", warp_json(publisher, run->inspection));
    return json;
}

// The runs that meet the step's goal, by their places in the list.
static json_t *goal_json(const Publisher *publisher, const Evidence *evidence) {
    if (!evidence->step->has_goal) return json_null();
    json_t *meeting = json_array();
    for (guint i = 0; i < publisher->recorded->len; i++) {
        g_autofree char *why = NULL;
        if (claim_goal(evidence, publisher->recorded->pdata[i], &why) == CLAIM_HOLDS)
            json_array_append_new(meeting, json_integer(i));
    }
    return meeting;
}

// Text to look for, also where the cue is a number.
static json_t *cue_json(const Origin *origin, Cue cue) {
    if (cue.words || !cue.line) return pool_text(cue.words);
    g_autoptr(SourceLines) lines = source_lines_new(origin->kernel_source);
    for (guint number = 1; number <= lines->lines->len; number++) {
        const SourceLine *line = source_lines_get(lines, number);
        if (line->place.line == cue.line)
            return pool_taken_text(g_strstrip(g_strndup(line->at, (gsize)line->length)));
    }
    return pool_text("");
}

static json_t *texts_json(GStrv texts) {
    json_t *list = json_array();
    for (; texts && *texts; texts++) json_array_append_new(list, pool_text(*texts));
    return list;
}

static json_t *prose_json(const Evidence *evidence, const char *text, GString *all) {
    g_autofree char *filled = claim_fill(evidence, text);
    g_string_append_printf(all, "%s ", filled);
    return pool_taken_text(keyless_text(filled, PAGE_KEYS));
}

static json_t *step_json(Publisher *publisher, const Evidence *evidence, GString *prose) {
    const Experiment *experiment = publisher->experiment;
    const Step *step = evidence->step;
    const Knob *knob =
        step->sweep ? experiment_knob(experiment, step->sweep) : experiment_first_knob(experiment);
    g_autofree char *why = NULL;
    bool fails = claim_test(evidence, &why) == CLAIM_FAILS;
    // A question's set-up keeps its times back, since they might answer it.
    char *set_up = step->question ? claim_fill_untimed(step, evidence->run, step->prompt) : NULL;
    json_t *json = json_pack(
        "{s:o, s:o, s:o, s:o, s:i, s:s, s:i, s:i}", "text", prose_json(evidence, step->text, prose),
        "prompt", pool_taken_text(set_up ? keyless_text(set_up, PAGE_KEYS) : NULL), "question",
        pool_text(step->question), "choices", texts_json(step->choices), "answer",
        claim_answer(evidence, NULL), "view", step->view, "before", step->before, "knob",
        knob ? (int)(knob - experiment->knobs) : 0);
    g_free(set_up);
    json_object_set_new(json, "settings", settings_json(publisher, step->settings));
    json_object_set_new(json, "caution", pool_text(fails ? why : NULL));
    json_object_set_new(json, "focus", texts_json(step->focus));
    json_object_set_new(json, "hide", texts_json(step->hide));
    json_object_set_new(json, "words", cue_json(experiment->origin, step->cue));
    json_object_set_new(json, "lines", json_integer(MAX(step->cue.lines, 1)));
    json_object_set_new(json, "goal", goal_json(publisher, evidence));
    return json;
}

static json_t *steps_json(Publisher *publisher, GString *prose, GError **error) {
    Experiment *experiment = publisher->experiment;
    g_autoptr(json_t) steps = json_array();
    for (int i = 0; i < experiment->step_count; i++) {
        const Step *step = &experiment->steps[i];
        g_autoptr(Sweep) sweep = NULL;
        Evidence evidence;
        if (study_step(experiment, step, find_known, publisher, &evidence, &sweep)) {
            json_array_append_new(steps, step_json(publisher, &evidence, prose));
            continue;
        }
        const GError *cause = evidence.run ? evidence.run->error : NULL;
        if (cause && cause->code != ERROR_UNRECORDED) {
            g_propagate_error(error, g_error_copy(cause));
        } else if (publisher->source == SOURCE_RECORDING) {
            error_set(error, ERROR_UNRECORDED, "step %d is not recorded", i + 1);
        } else {
            error_at(error, experiment->path, step->line, "a run that step %d needs has failed",
                     i + 1);
        }
        return NULL;
    }
    return g_steal_pointer(&steps);
}

static gboolean are_equal(const void *a, const void *b) {
    return settings_equal(a, b);
}

static json_t *lesson_from(Dispatcher *dispatcher, Experiment *experiment, Source source,
                           GError **error) {
    g_auto(Pool) pool = pool_new();
    g_autoptr(GHashTable) tried =
        g_hash_table_new_full((GHashFunc)settings_hash, are_equal, NULL, (GDestroyNotify)run_unref);
    g_autoptr(GHashTable) warps =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, json_release);
    g_autoptr(GPtrArray) recorded = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Publisher publisher = {dispatcher, experiment, &pool, tried, recorded, warps, values, source};
    // Each estimate takes a run of the simulator, so there are fewer of those.
    Cover last = source == SOURCE_RECORDING ? COVER_COMBINATIONS : COVER_NEIGHBOURS;
    for (Cover cover = 0; cover <= last; cover++) {
        g_autoptr(GPtrArray) wanted = coverage_settings(experiment, cover);
        for (guint i = 0; i < wanted->len; i++) find_run(wanted->pdata[i], &publisher);
    }
    for (int i = 0; i < experiment->knob_count; i++)
        g_ptr_array_add(values, values_of(&publisher, &experiment->knobs[i]));
    g_autoptr(GString) prose = g_string_new("stopwatch busy warp lane sector ");
    json_t *steps = steps_json(&publisher, prose, error);
    if (!steps) return NULL;
    json_t *runs = json_array();
    for (guint i = 0; i < recorded->len; i++)
        json_array_append_new(runs, run_json(&publisher, recorded->pdata[i]));
    g_autoptr(GString) terms = g_string_new(NULL);
    web_terms(terms, prose->str);
    return json_pack("{s:o, s:o, s:o, s:o, s:O}", "controls", controls_json(&publisher), "steps",
                     steps, "runs", runs, "terms", pool_markup(&pool, terms), "pool", pool.values);
}

json_t *lesson_json(Dispatcher *dispatcher, Experiment *experiment, GError **error) {
    g_autoptr(GError) failure = NULL;
    json_t *lesson = lesson_from(dispatcher, experiment, SOURCE_RECORDING, &failure);
    if (g_error_matches(failure, WW_ERROR, ERROR_UNRECORDED))
        return lesson_from(dispatcher, experiment, SOURCE_CPU, error);
    if (failure) g_propagate_error(error, g_steal_pointer(&failure));
    return lesson;
}
