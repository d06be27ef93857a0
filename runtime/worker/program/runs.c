#include "worker/program/runs.h"

#include "base/text.h"
#include "worker/program/draft.h"
#include "worker/program/estimated.h"
#include "worker/program/memory.h"
#include "worker/program/mistakes.h"
#include "worker/program/outcome.h"
#include "worker/program/queues.h"
#include "worker/program/replay.h"
#include "worker/program/standin_run.h"
#include "worker/program/stopwatches.h"
#include "worker/program/written.h"
#include "worker/program/written_plan.h"

static ProgramRun run_of(Process *process, const ProgramBuilder *builder) {
    History *history = history_new(process, builder->binary, builder->sources);
    memory_follow(history);
    queues_follow(history);
    return (ProgramRun){process, history};
}

void program_runs_clear(ProgramRuns *runs) {
    const ProgramRun all[] = {runs->plain, runs->traced, runs->kept};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        history_free(all[i].history);
        process_free(all[i].process);
    }
    json_decref(runs->report);
    g_free(runs->obstacle);
    plan_free(runs->estimated_plan);
    check_clear(&runs->check);
    capture_clear(&runs->capture);
    *runs = (ProgramRuns){0};
}

// A repeat has no network, without which a program may do something else.
static bool went_astray(const ProgramRuns *runs, const ProgramRun *repeat) {
    return repeat->process && container_was_cut_off(repeat->process->container) &&
           repeat->history->call_count != runs->plain.history->call_count;
}

// NULL unless CUPTI gave all of its records.
static const History *traced_history(const ProgramRuns *runs) {
    const ProgramRun *run = runs->traced.history ? &runs->traced : &runs->kept;
    if (!run->history || !run->history->traced || went_astray(runs, run)) return NULL;
    return run->history;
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
static void describe_calls(ProgramRuns *runs, const Sources *sources) {
    const History *plain = runs->plain.history, *traced = traced_history(runs);
    g_array_set_size(runs->capture.calls, 0);
    g_array_set_size(runs->capture.stopwatches, 0);
    written_list_calls(&runs->capture, plain, traced);
    stopwatches_explain(&runs->capture, plain, traced, sources);
    runs->costs = between_explain(&runs->capture, plain, traced, sources);
}

static void describe(ProgramRuns *runs, const ProgramBuilder *builder) {
    const History *plain = runs->plain.history;
    const Sources *sources = builder->sources;
    Capture *capture = &runs->capture;
    size_t index;
    json_t *note;
    capture_init(capture);
    capture->on_standin = runs->report != NULL;
    standin_add_limits(capture, runs->report, plain);
    standin_add_hazards(capture, runs->report, plain, builder->binary, sources);
    outcome_judge(&runs->check, capture, runs->plain.process, plain);
    // On the stand-in, a call may have failed only for something that it lacks.
    if (runs->check.fault.kind != FAULT_NONE || !mistakes_first_failure(plain))
        mistakes_find(capture, plain, sources, &runs->device);
    json_array_foreach (builder->binary->notes, index, note) {
        capture_add_mistake(capture, MISTAKE_OLD_CALL, json_text(note, "file"),
                            json_int(note, "line"), 0, g_strdup(json_text_or(note, "text", "")));
    }
    note_lack_of_input(capture, sources);
    describe_calls(runs, sources);
}

void program_runs_add_plain(ProgramRuns *runs, const ProgramBuilder *builder, Process *process,
                            json_t *report, const Device *device) {
    runs->plain = run_of(process, builder);
    runs->report = json_incref(report);
    runs->device = *device;
    runs->obstacle = process->state == PROCESS_EXITED ? replay_obstacle(runs->plain.history)
                                                      : g_strdup("it did not reach its end");
    describe(runs, builder);
}

void program_runs_estimate(ProgramRuns *runs, const ProgramBuilder *builder,
                           const CardProfile *card) {
    json_t *stored = json_object_get(runs->report, "inspection");
    g_autoptr(Inspection) inspection =
        stored ? inspection_from_json(stored, "", builder->binary->report, NULL) : NULL;
    runs->capture.estimate = estimated_program(runs->plain.history, builder->sources, inspection,
                                               card, &runs->estimated_plan);
}

void program_runs_add_traced(ProgramRuns *runs, const ProgramBuilder *builder, Process *process) {
    *(process->options.keep ? &runs->kept : &runs->traced) = run_of(process, builder);
    describe_calls(runs, builder->sources);
    if (!process->options.keep) return;
    // This run need not have gone as the first did.
    g_autofree char *why = g_strdup(replay_keeping_obstacle(process));
    if (went_astray(runs, &runs->kept))
        text_replace(&why,
                     "it needs the network or another program, which a second run may not use");
    if (!why) why = replay_obstacle(runs->kept.history);
    if (why) program_runs_give_up_replay(runs, why);
}

void program_runs_give_up_replay(ProgramRuns *runs, const char *why) {
    process_end(runs->kept.process);
    runs->obstacle = g_strdup(why);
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

static json_t *measurement_of(const ProgramRuns *runs, const ProgramBuilder *builder,
                              const Plan *plan, const Times *times, bool as_written,
                              const char *unfaithful) {
    json_t *measurement = json_object();
    g_autoptr(json_t) report = report_of(builder->binary, &runs->capture, plan);
    Capture capture = runs->capture; // It only borrows.
    capture.as_written = as_written;
    capture.unfaithful = (char *)unfaithful;
    capture.plan = plan->json;
    capture.report = report;
    times_write(times, measurement);
    const Process *tracer = runs->traced.process ? runs->traced.process : runs->kept.process;
    if (tracer && tracer->log->main_end_ns && !traced_history(runs) && !times->untraced) {
        g_autofree char *problem = replay_trace_problem(tracer->log);
        json_put_text(measurement, "untraced", problem ? problem : "CUPTI lost some records");
    }
    check_write(&runs->check, measurement);
    capture_write(&capture, measurement);
    blame_refusal(json_object_get(measurement, "fault"), plan);
    return measurement;
}

json_t *program_runs_as_written(const ProgramRuns *runs, const ProgramBuilder *builder,
                                bool wanted_replay, GError **error) {
    const History *plain = runs->plain.history, *traced = traced_history(runs);
    bool on_gpu = !runs->capture.on_standin;
    g_autoptr(Plan) plan = runs->estimated_plan ? plan_parse(runs->estimated_plan->json, error)
                                                : written_plan(traced ? traced : plain,
                                                               builder->sources, on_gpu, error);
    g_auto(Times) times = {0};
    if (!plan) return NULL;
    written_add_host(&times, plain);
    if (on_gpu) {
        written_add_calls(&times, plain, plan);
        between_add_bars(&times, runs->costs.as_written);
        between_lengthen_route(&times, runs->costs.as_written);
    }
    if (traced) written_add_trace(&times, traced, plan);
    g_autofree char *unfaithful =
        wanted_replay && runs->obstacle
            ? g_strdup_printf(
                  "The bars are the program as written, and the toggles do not apply: %s.",
                  runs->obstacle)
            : NULL;
    return measurement_of(runs, builder, plan, &times, true, unfaithful);
}

json_t *program_runs_replayed(const ProgramRuns *runs, const ProgramBuilder *builder,
                              const Plan *plan, const Times *times) {
    return measurement_of(runs, builder, plan, times, false,
                          replay_caveat(runs->kept.history, plan));
}

json_t *program_runs_scheduled(const ProgramRuns *runs, const ProgramBuilder *builder,
                               const Settings *settings, GError **error) {
    const History *plain = runs->plain.history;
    g_autoptr(Plan) plan = draft_scheduled(plain, builder->sources, settings, error);
    g_auto(Times) times = {0};
    if (!plan) return NULL;
    written_add_host(&times, plain);
    return measurement_of(runs, builder, plan, &times, false, NULL);
}
