#include "worker/program/takes.h"

#include "base/text.h"
#include "worker/program/chronicle.h"
#include "worker/program/memory.h"
#include "worker/program/mistakes.h"
#include "worker/program/outcome.h"
#include "worker/program/queues.h"
#include "worker/program/replay.h"
#include "worker/program/standin_run.h"
#include "worker/program/stopwatches.h"
#include "worker/program/written.h"

static Take take_of(Process *process, const Workshop *workshop) {
    History *history = history_new(process, workshop->binary, workshop->sources);
    memory_follow(history);
    queues_follow(history);
    return (Take){process, history};
}

void takes_clear(Takes *takes) {
    const Take all[] = {takes->plain, takes->traced, takes->kept};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        history_free(all[i].history);
        process_free(all[i].process);
    }
    json_decref(takes->report);
    g_free(takes->obstacle);
    check_clear(&takes->check);
    capture_clear(&takes->capture);
    *takes = (Takes){0};
}

// A repeat has no network, without which a program may do something else.
static bool went_astray(const Takes *takes, const Take *repeat) {
    return container_was_cut_off(repeat->process->container) &&
           repeat->history->call_count != takes->plain.history->call_count;
}

// NULL unless CUPTI gave all of its records.
static const History *traced_history(const Takes *takes) {
    const Take *take = takes->traced.history ? &takes->traced : &takes->kept;
    if (!take->history || !take->history->traced || went_astray(takes, take)) return NULL;
    return take->history;
}

static void note_lack_of_input(Capture *capture, const Sources *sources) {
    const Token *word = NULL;
    Place place = sources_find_word(sources, "scanf cin stdin", &word);
    if (!place.line || sources->recipe->input) return;
    capture_add_mistake(
        capture, MISTAKE_NO_INPUT, place.file, place.line, 0,
        g_strdup_printf(
            "Line %d reads standard input, which is empty. Give it a file with --stdin.",
            place.line));
}

// What a traced run adds to.
static void describe_calls(Takes *takes, const Sources *sources) {
    const History *plain = takes->plain.history, *traced = traced_history(takes);
    g_array_set_size(takes->capture.calls, 0);
    g_array_set_size(takes->capture.stopwatches, 0);
    written_list_calls(&takes->capture, plain, traced);
    stopwatches_explain(&takes->capture, plain, traced, sources);
}

static void describe(Takes *takes, const Workshop *workshop) {
    const History *plain = takes->plain.history;
    const Sources *sources = workshop->sources;
    Capture *capture = &takes->capture;
    size_t index;
    json_t *note;
    capture_init(capture);
    capture->on_standin = takes->report != NULL;
    standin_add_limits(capture, takes->report, plain);
    standin_add_hazards(capture, takes->report, plain, workshop->binary, sources);
    outcome_judge(&takes->check, capture, takes->plain.process, plain);
    // On the stand-in, a call may have failed only for something that it lacks.
    if (takes->check.fault.kind != FAULT_NONE || !mistakes_first_failure(plain))
        mistakes_find(capture, plain, sources, &takes->device);
    json_array_foreach (workshop->binary->notes, index, note) {
        capture_add_mistake(capture, MISTAKE_OLD_CALL, json_text(note, "file"),
                            json_int(note, "line"), 0, g_strdup(json_text_or(note, "text", "")));
    }
    note_lack_of_input(capture, sources);
    describe_calls(takes, sources);
}

void takes_add_plain(Takes *takes, const Workshop *workshop, Process *process, json_t *report,
                     const Device *device) {
    takes->plain = take_of(process, workshop);
    takes->report = json_incref(report);
    takes->device = *device;
    takes->obstacle = process->state == PROCESS_EXITED ? replay_obstacle(takes->plain.history)
                                                       : g_strdup("it did not reach its end");
    describe(takes, workshop);
}

void takes_add_traced(Takes *takes, const Workshop *workshop, Process *process) {
    *(process->options.keep ? &takes->kept : &takes->traced) = take_of(process, workshop);
    describe_calls(takes, workshop->sources);
    if (!process->options.keep) return;
    // This run need not have gone as the first did.
    g_autofree char *why = g_strdup(replay_keeping_obstacle(process));
    if (went_astray(takes, &takes->kept))
        text_replace(&why,
                     "it needs the network or another program, which a second run may not use");
    if (!why) why = replay_obstacle(takes->kept.history);
    if (why) takes_give_up_replay(takes, why);
}

void takes_give_up_replay(Takes *takes, const char *why) {
    process_end(takes->kept.process);
    takes->obstacle = g_strdup(why);
}

// A library brings many kernels that the program never launches.
static json_t *report_of(const Binary *binary, const Capture *capture, const Plan *plan) {
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *kernels = json_array(), *kernel;
    size_t index;
    for (guint i = 0; i < capture->calls->len; i++)
        g_hash_table_add(used, g_array_index(capture->calls, CapturedCall, i).place.name);
    FOR_EACH_OP (op, plan->program) g_hash_table_add(used, (char *)op->name);
    json_array_foreach (json_object_get(binary->report->json, "kernels"), index, kernel) {
        if (g_hash_table_contains(used, json_text(kernel, "name")))
            json_array_append(kernels, kernel);
    }
    return json_pack("{s:b, s:o}", "by_nvcc", true, "kernels", kernels);
}

static void blame_refusal(json_t *fault, const Plan *plan) {
    FOR_EACH_OP (op, plan->program) {
        if (!json_flag(op->json, "refused")) continue;
        json_put_text(fault, "kind", "refused");
        json_object_set_new(fault, "op", json_integer(op - plan->program.ops));
        return;
    }
}

static json_t *measurement_of(const Takes *takes, const Workshop *workshop, const Plan *plan,
                              const Times *times, bool as_written, const char *unfaithful) {
    json_t *measurement = json_object();
    g_autoptr(json_t) report = report_of(workshop->binary, &takes->capture, plan);
    Capture capture = takes->capture; // It only borrows.
    capture.as_written = as_written;
    capture.unfaithful = (char *)unfaithful;
    capture.plan = plan->json;
    capture.report = report;
    times_write(times, measurement);
    const Process *tracer = takes->traced.process ? takes->traced.process : takes->kept.process;
    if (tracer && tracer->log->main_end_ns && !traced_history(takes) && !times->untraced) {
        g_autofree char *problem = replay_trace_problem(tracer->log);
        json_put_text(measurement, "untraced", problem ? problem : "CUPTI lost some records");
    }
    check_write(&takes->check, measurement);
    capture_write(&capture, measurement);
    blame_refusal(json_object_get(measurement, "fault"), plan);
    return measurement;
}

json_t *takes_as_written(const Takes *takes, const Workshop *workshop, bool wanted_replay,
                         GError **error) {
    const History *plain = takes->plain.history, *traced = traced_history(takes);
    bool on_gpu = !takes->capture.on_standin;
    g_autoptr(Plan) plan =
        chronicle_plan(traced ? traced : plain, workshop->sources, on_gpu, error);
    g_auto(Times) times = {0};
    if (!plan) return NULL;
    written_add_host(&times, plain);
    if (on_gpu) written_add_calls(&times, plain, plan);
    if (traced) written_add_trace(&times, traced, plan);
    g_autofree char *unfaithful =
        wanted_replay && takes->obstacle
            ? g_strdup_printf(
                  "The bars are the program as written, and the toggles do not apply: %s.",
                  takes->obstacle)
            : NULL;
    return measurement_of(takes, workshop, plan, &times, true, unfaithful);
}

json_t *takes_replayed(const Takes *takes, const Workshop *workshop, const Plan *plan,
                       const Times *times) {
    return measurement_of(takes, workshop, plan, times, false,
                          replay_caveat(takes->kept.history, plan));
}
