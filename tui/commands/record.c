#include "commands/commands.h"
#include "commands/untimed.h"

// Enough for a median and quartiles. A cold sample costs a process, so the time cap leaves it
// fewer.
enum { RECORDED_SAMPLES = 25 };

typedef struct {
    const Options *options;
    GArray *targets;
    Dispatcher *dispatcher;
    gint64 deadline_ns;
    int left_out;
} Recorder;

static bool record_settings(Recorder *recorder, RecordingTarget *target, const Settings *settings,
                            GError **error) {
    g_autoptr(Run) planned =
        dispatcher_run(recorder->dispatcher, target->experiment, settings, SOURCE_GPU, GOAL_PLAN);
    if (!recording_target_accepts(target, planned, error)) return false;
    Goal lacking =
        (GOAL_MEASURE | GOAL_ASSEMBLY) & ~recording_holds(target->recording, planned->plan);
    if (!lacking) return true;
    if (clock_ns() > recorder->deadline_ns) {
        recorder->left_out++;
        return true;
    }
    g_autoptr(Run) run =
        dispatcher_run(recorder->dispatcher, target->experiment, settings, SOURCE_GPU, lacking);
    return recording_target_add(target, run, error);
}

// Only a timed run shows that the card is busy, and a refusal must come before anything is written.
static bool record_first(Recorder *recorder, GError **error) {
    RecordingTarget *target = &g_array_index(recorder->targets, RecordingTarget, 0);
    bool taken = record_settings(recorder, target, target->experiment->defaults, error);
    recorder->left_out = 0; // It is counted when its turn comes.
    return taken;
}

static bool record_cover(Recorder *recorder, Cover cover, GError **error) {
    // Over --via each further worker would be another login, or another allocation.
    if (!recorder->options->via &&
        !untimed_record(recorder->options, recorder->targets, cover, recorder->deadline_ns, error))
        return false;
    for (guint t = 0; t < recorder->targets->len; t++) {
        RecordingTarget *target = &g_array_index(recorder->targets, RecordingTarget, t);
        g_autoptr(GPtrArray) list = coverage_settings(target->experiment, cover);
        for (guint i = 0; i < list->len; i++) {
            if (!record_settings(recorder, target, list->pdata[i], error)) return false;
        }
        if (!recording_target_save(target, error)) return false;
    }
    return true;
}

static void print_summary(const Recorder *recorder) {
    for (guint i = 0; i < recorder->targets->len; i++) {
        const RecordingTarget *target = &g_array_index(recorder->targets, RecordingTarget, i);
        print_line(stdout, "%-18s %4u measurements, %d new entries", target->experiment->name,
                   recording_plan_count(target->recording), target->added);
    }
    if (recorder->left_out)
        print_line(stdout, "The budget ran out with %d settings to go; run it again to resume.",
                   recorder->left_out);
}

int command_record(const Options *options, GError **error) {
    // A year stands for no budget, and keeps the sum within range.
    gint64 deadline_ns = clock_ns() + (gint64)(1e9 * MIN(options->budget_s, 365.0 * 24 * 3600));
    g_autoptr(GArray) targets = recording_targets_open(options, error);
    g_autoptr(Dispatcher) dispatcher =
        targets ? options_dispatcher(options, RECORDED_SAMPLES, error) : NULL;
    if (!dispatcher) return EXIT_TROUBLE;
    Recorder recorder = {options, targets, dispatcher, deadline_ns};
    // Every lesson's steps come before any lesson's extras, so that a short budget is spent on what
    // matters most.
    bool going = record_first(&recorder, error);
    for (Cover cover = 0; cover < COVER_COUNT && going; cover++)
        going = record_cover(&recorder, cover, error);
    if (going) {
        print_summary(&recorder);
        return EXIT_FINE;
    }
    // What was measured before the trouble is kept.
    for (guint i = 0; i < targets->len; i++)
        recording_target_save(&g_array_index(targets, RecordingTarget, i), NULL);
    return EXIT_TROUBLE;
}
