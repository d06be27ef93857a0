#include "explain/intervals.h"

#include "base/units.h"

#include "explain/estimates.h"
#include <math.h>

// A cost under this share of a reading, or under this time, does not mislead.
static const double NOTABLE_SHARE = 0.1, NOTABLE_MS = 0.02;

static Figure time_text(const Stopwatch *watch, double ms) {
    return watch->range.estimated ? units_estimate(ms) : units_time(ms);
}

static bool is_notable(double ms, const Stopwatch *watch) {
    return isnan(ms) || (ms >= NOTABLE_MS && ms >= NOTABLE_SHARE * watch->reading_ms);
}

// "line 16", with its file where that is not the stopwatch's. Free with g_free.
static char *line_of(const CallPlace *place, const Stopwatch *watch) {
    if (!place->line) return g_strdup("a line of a library");
    if (g_strcmp0(place->file, watch->stop.file) == 0)
        return g_strdup_printf("line %d", place->line);
    return g_strdup_printf("line %d of %s", place->line, place->file);
}

// "Line 17 reads 4 µs", or with no reading "The stopwatch that stops on line 17" and `otherwise`.
static char *opening(const Stopwatch *watch, const char *with_reading, const char *otherwise) {
    if (isnan(watch->reading_ms))
        return g_strdup_printf("The stopwatch of lines %d to %d %s", watch->start.line,
                               watch->stop.line, otherwise);
    return g_strdup_printf("Line %d %s%sread%s %s%s", watch->stop.line,
                           watch->range.estimated ? "would " : "", watch->count > 1 ? "first " : "",
                           watch->range.estimated ? "" : "s",
                           time_text(watch, watch->reading_ms).text, with_reading);
}

static char *heading_of(const Stopwatch *watch) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Lines %d to %d (%s)", watch->start.line, watch->stop.line, watch->clock);
    g_autofree char *range = estimates_range(watch->range);
    if (!isnan(watch->reading_ms))
        g_string_append_printf(text, " %sread %s", range ? "would " : "",
                               time_text(watch, watch->reading_ms).text);
    if (range) g_string_append_printf(text, " (%s)", range);
    if (watch->count > 1 && !isnan(watch->median_ms))
        g_string_append_printf(text, " at first, and a median of %s in %s rounds",
                               time_text(watch, watch->median_ms).text,
                               units_count(watch->count).text);
    return g_string_free(text, false);
}

static void add_part(GString *text, gint64 count, const char *one, const char *many) {
    g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", units_count(count).text,
                           count == 1 ? one : many);
}

static char *contents_of(const Stopwatch *watch) {
    GString *text = g_string_new(NULL);
    if (watch->launches) add_part(text, watch->launches, "launch", "launches");
    if (watch->launches && watch->work.name)
        g_string_append_printf(text, watch->launches == 1 ? " of %s" : ", the first of %s",
                               watch->work.name);
    if (watch->launches && watch->kernel_ms > 0)
        g_string_append_printf(text, " (busy %s)", time_text(watch, watch->kernel_ms).text);
    if (watch->copies) add_part(text, watch->copies, "copy", "copies");
    if (watch->copies && watch->copy_ms > 0)
        g_string_append_printf(text, " (busy %s)", time_text(watch, watch->copy_ms).text);
    if (watch->waits) add_part(text, watch->waits, "wait", "waits");
    bool host_matters = !isnan(watch->host_ms) && is_notable(watch->host_ms, watch);
    if (isnan(watch->reading_ms)) host_matters = watch->host_ms >= 10 * NOTABLE_MS;
    if (host_matters)
        g_string_append_printf(text, "%s%s of host code%s", text->len ? ", " : "",
                               units_time(watch->host_ms).text,
                               watch->range.estimated ? ", measured here" : "");
    if (!text->len) g_string_append(text, "no work for the GPU");
    return g_string_free(text, false);
}

char *interval_unwaited(const Stopwatch *watch) {
    if (!watch->unwaited.name) return NULL;
    g_autofree char *start = opening(watch, ", but", "times only the queueing:");
    g_autofree char *launch = line_of(&watch->unwaited, watch),
                    *payer = line_of(&watch->payer, watch);
    GString *text = g_string_new(start);
    if (watch->overrun_ms > 0) {
        g_string_append_printf(text, " %s, queued on %s, %s for %s more.", watch->unwaited.name,
                               launch, watch->range.estimated ? "would run" : "ran",
                               time_text(watch, watch->overrun_ms).text);
    } else {
        g_string_append_printf(text, " nothing has waited for %s, queued on %s.",
                               watch->unwaited.name, launch);
    }
    if (watch->payer.name && watch->overrun_ms >= NOTABLE_MS)
        g_string_append_printf(text, " %s on %s paid for it.", watch->payer.name, payer);
    g_string_append_printf(text, " Call cudaDeviceSynchronize() before line %d.", watch->stop.line);
    return g_string_free(text, false);
}

char *interval_inherited(const Stopwatch *watch) {
    // Events are stamped in the queue, after the work that was ahead of them.
    if (!watch->inherited.name || watch->by_events || !is_notable(watch->inherited_ms, watch))
        return NULL;
    g_autofree char *start = opening(watch, ", and that includes", "can include");
    g_autofree char *launch = line_of(&watch->inherited, watch);
    g_autofree char *share =
        isnan(watch->inherited_ms)
            ? g_strdup("the rest")
            : g_strdup_printf("the last %s", time_text(watch, watch->inherited_ms).text);
    return g_strdup_printf(
        "%s %s of %s, queued earlier on %s. Call cudaDeviceSynchronize() before line %d.", start,
        share, watch->inherited.name, launch, watch->start.line);
}

char *interval_first_use(const Stopwatch *watch) {
    static const char *const costs[] = {
        [FIRST_USE_START_UP] = "starts the driver and makes a context",
        [FIRST_USE_KERNEL] = "loads its code at this first launch",
        [FIRST_USE_PRINTF] = "loads its code and sets up printf at this first launch",
        [FIRST_USE_LIBRARY] = "loads the library's kernels at this first call",
    };
    if (!watch->first_use || !is_notable(watch->first_use_ms, watch)) return NULL;
    g_autofree char *share =
        g_strdup_printf(", and %s of that is paid only once",
                        time_text(watch, fmin(watch->first_use_ms, watch->reading_ms)).text);
    g_autofree char *start = opening(watch, share, "holds a cost that is paid only once");
    g_autofree char *place = line_of(&watch->first_user, watch);
    return g_strdup_printf("%s: %s on %s %s. %s before line %d.", start, watch->first_user.name,
                           place, costs[watch->first_use],
                           watch->first_use == FIRST_USE_START_UP ? "Call cudaFree(0)"
                                                                  : "Run it once untimed",
                           watch->start.line);
}

char *interval_events_on_host(const Stopwatch *watch) {
    // Two events side by side are someone measuring the events themselves.
    bool surrounds_code = watch->host_ms >= NOTABLE_MS || watch->stop.line > watch->start.line + 1;
    if (!watch->by_events || watch->launches || watch->copies || !surrounds_code) return NULL;
    GString *text = g_string_new(NULL);
    g_autofree char *launch = line_of(&watch->inherited, watch);
    g_string_printf(text, "The events of lines %d and %d surround only host code.",
                    watch->start.line, watch->stop.line);
    if (!isnan(watch->reading_ms))
        g_string_append_printf(text, " They read %s, and it took %s.",
                               time_text(watch, watch->reading_ms).text,
                               units_time(watch->host_ms).text);
    if (watch->inherited.name) {
        g_string_append_printf(text, " Both wait in the GPU's queue, behind %s from %s.",
                               watch->inherited.name, launch);
    } else {
        g_string_append(text, " That works only while the GPU is idle.");
    }
    return g_string_free(g_string_append(text, " Time host code with a CPU clock."), false);
}

char *interval_summary(const Stopwatch *watch) {
    g_autofree char *heading = heading_of(watch), *contents = contents_of(watch);
    const char *remark = watch->counts_cpu ? " That clock counts CPU time, not time passed." : "";
    return g_strdup_printf("%s%s held %s.%s", heading, isnan(watch->reading_ms) ? "" : ", and",
                           contents, remark);
}

char *interval_explanation(const Stopwatch *watch) {
    char *(*const flaws[])(const Stopwatch *) = {interval_unwaited, interval_inherited,
                                                 interval_first_use, interval_events_on_host};
    g_autofree char *summary = interval_summary(watch);
    GString *text = g_string_new(summary);
    for (size_t i = 0; i < G_N_ELEMENTS(flaws); i++) {
        g_autofree char *flaw = flaws[i](watch);
        if (flaw) g_string_append_printf(text, " %s", flaw);
    }
    return g_string_free(text, false);
}
