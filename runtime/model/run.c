#include "model/run.h"
#include <string.h>

Run *run_new(const Origin *origin, const Settings *settings, Source source, Goal goal) {
    Run *run = g_rc_box_new(Run);
    *run = (Run){.origin = origin_ref(origin),
                 .settings = settings_ref(settings),
                 .source = source,
                 .goal = goal,
                 .pending = goal,
                 .started_ns = clock_ns()};
    return run;
}

Run *run_ref(Run *run) {
    return run ? g_rc_box_acquire(run) : NULL;
}

static void run_clear(void *data) {
    Run *run = data;
    origin_unref(run->origin);
    settings_unref(run->settings);
    card_profile_unref(run->card);
    plan_free(run->plan);
    report_free(run->report);
    times_clear(&run->times);
    check_clear(&run->check);
    capture_clear(&run->capture);
    assembly_clear(&run->assembly);
    inspection_unref(run->inspection);
    route_estimate_free(run->estimate);
    for (ProductId id = 0; id < PRODUCT_COUNT; id++) g_clear_error(&run->problems[id]);
    g_free(run->progress);
    g_clear_error(&run->error);
}

void run_unref(Run *run) {
    if (run) g_rc_box_release_full(run, run_clear);
}

void run_set_card(Run *run, CardProfile *card) {
    if (!run->card) run->card = card_profile_ref(card);
    run->card_device = device_from_json(run->card->device);
    if (run->source == SOURCE_CPU) run->device.card = &run->card_device;
}

bool run_has(const Run *run, ProductId product) {
    return run && run->received & 1U << product;
}

bool run_awaits(const Run *run, ProductId product) {
    return run && run->pending & 1U << product;
}

bool run_has_data(const Run *run) {
    return run && run->plan && run->received & GOAL_MEASURE;
}

bool run_is_complete(const Run *run) {
    return run_has_data(run) && run->done && !run->cancelled && !run->error;
}

bool run_is_measured(const Run *run) {
    return run_has_data(run) && !((run->pending | run->cut_off) & 1U << PRODUCT_TIMES) &&
           !run->error;
}

bool run_comparable(const Run *a, const Run *b) {
    return run_has_data(a) && run_has_data(b) && a->source == b->source &&
           g_str_equal(a->device.name, b->device.name) &&
           (!run_is_estimated(a) || !run_is_estimated(b) ||
            g_str_equal(a->card->name, b->card->name));
}

Stats run_stats(const Run *run, Column column, int watch) {
    return times_stats(&run->times, column, watch);
}

double run_ms(const Run *run, Column column, int watch) {
    return run_stats(run, column, watch).median_ms;
}

const char *source_name(Source source) {
    static const char *const names[] = {"auto", "gpu", "recording", "cpu"};
    return names[source];
}

char *run_source_label(const Run *run) {
    static const char *const fillers[] = {"NVIDIA ", "GeForce ", " HBM3e", " HBM3"};
    g_autoptr(GString) card =
        g_string_new(run_is_estimated(run) ? run->card->name : run->device.name);
    for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++) g_string_replace(card, fillers[i], "", 1);
    switch (run->source) {
    case SOURCE_GPU: return card->len ? g_strdup_printf("%s · live", card->str) : g_strdup("GPU");
    case SOURCE_RECORDING:
        return card->len ? g_strdup_printf("%s · recorded %s", card->str, run->date)
                         : g_strdup("recording");
    case SOURCE_CPU:
        if (!run_is_estimated(run)) return g_strdup("CPU · no GPU");
        // A card's name is spelt out, so its article goes by the sound of its first letter.
        return g_strdup_printf("estimate for %s %s",
                               strchr("AEFHILMNORSX", *card->str) ? "an" : "a", card->str);
    case SOURCE_AUTO: break;
    }
    return g_strdup("");
}
