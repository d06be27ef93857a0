// Reads an inspection's "estimate", and adds its launches up for each kernel.
#include "model/inspection/reader.h"
#include "model/inspection/stored.h"

#include <math.h>

static double read_figure(const json_t *json) {
    return CLAMP(json_number_value(json), 0, (double)STORED_LARGEST);
}

static double figure_of(const json_t *json, const char *key) {
    return read_figure(json_object_get(json, key));
}

static TimeEstimate read_time(InspectionReader *reader, const json_t *json) {
    TimeLimit limit = limit_named(json_text(json, "limit"));
    const char *declined = json_text(json, "declined");
    reader->damaged |= !declined && limit == TIME_LIMIT_COUNT;
    if (declined || limit == TIME_LIMIT_COUNT)
        return (TimeEstimate){.declined = read_text(reader, declined)};
    return (TimeEstimate){.is_known = true,
                          .declined = "",
                          .busy_ms = figure_of(json, "busy_ms"),
                          .low_ms = figure_of(json, "low_ms"),
                          .high_ms = figure_of(json, "high_ms"),
                          .cold_ms = figure_of(json, "cold_ms"),
                          .limit = limit,
                          .dram_bytes = figure_of(json, "dram_bytes"),
                          .instructions = figure_of(json, "instructions"),
                          .resident_blocks = MAX(json_int(json, "resident_blocks"), 0),
                          .waves = figure_of(json, "waves")};
}

static void add_time(TimeEstimate *sum, const LaunchEstimate *launch, bool is_longest) {
    const TimeEstimate *own = &launch->time;
    double times = (double)launch->launches;
    sum->busy_ms += times * own->busy_ms;
    sum->low_ms += times * own->low_ms;
    sum->high_ms += times * own->high_ms;
    sum->cold_ms += times * own->cold_ms;
    sum->dram_bytes += times * own->dram_bytes;
    sum->instructions += times * own->instructions;
    if (!is_longest) return;
    sum->limit = own->limit;
    sum->resident_blocks = own->resident_blocks;
    sum->waves = own->waves;
}

static void add_saving(GArray *savings, TimeSaving more) {
    for (guint i = 0; i < savings->len; i++) {
        TimeSaving *known = &g_array_index(savings, TimeSaving, i);
        if (known->cure != more.cure || !place_equal(known->place, more.place)) continue;
        known->saves_ms += more.saves_ms;
        return;
    }
    g_array_append_val(savings, more);
}

// Both are stored as shares of one launch's time. Until the kernel's is known, a line's share is
// its milliseconds.
static void add_lines(InspectionReader *reader, const json_t *json, double all_ms,
                      InspectedKernel *kernel, GArray *savings) {
    size_t index;
    const json_t *entry;
    json_array_foreach (json_object_get(json, "lines"), index, entry) {
        const KernelLine *line =
            inspection_line(kernel, read_place(reader, json_array_get(entry, 0)));
        if (line)
            kernel->lines[line - kernel->lines].share +=
                all_ms * MIN(read_figure(json_array_get(entry, 1)), 1);
    }
    json_array_foreach (json_object_get(json, "savings"), index, entry) {
        TimeSaving saving = {cure_named(json_string_value(json_array_get(entry, 0))),
                             read_place(reader, json_array_get(entry, 1)),
                             all_ms * MIN(read_figure(json_array_get(entry, 2)), 1)};
        if (saving.cure != CURE_COUNT) add_saving(savings, saving);
    }
}

static int by_saving(gconstpointer first, gconstpointer second) {
    const TimeSaving *a = first, *b = second;
    return (a->saves_ms < b->saves_ms) - (a->saves_ms > b->saves_ms);
}

// A sum that lacks a launch would mislead, so one that was declined declines the kernel.
static bool sum_times(const RunEstimate *estimate, InspectedKernel *kernel) {
    double longest_ms = 0;
    for (int i = 0; i < estimate->launch_count; i++) {
        const LaunchEstimate *launch = &estimate->launches[i];
        if (!g_str_equal(launch->kernel, kernel->name)) continue;
        if (!launch->time.is_known) {
            kernel->estimate = launch->time;
            return false;
        }
        double all_ms = launch->time.busy_ms * (double)launch->launches;
        add_time(&kernel->estimate, launch, all_ms > longest_ms);
        longest_ms = MAX(longest_ms, all_ms);
    }
    kernel->estimate.is_known = longest_ms > 0;
    return kernel->estimate.is_known;
}

static void sum_kernel(InspectionReader *reader, const json_t *stored, InspectedKernel *kernel) {
    const RunEstimate *estimate = &reader->inspection->estimate;
    kernel->estimate.declined = "";
    if (!sum_times(estimate, kernel)) return;
    GArray *savings = g_array_new(false, false, sizeof(TimeSaving));
    for (int i = 0; i < estimate->launch_count; i++) {
        const LaunchEstimate *launch = &estimate->launches[i];
        if (g_str_equal(launch->kernel, kernel->name))
            add_lines(reader, json_array_get(stored, (size_t)i),
                      launch->time.busy_ms * (double)launch->launches, kernel, savings);
    }
    for (int i = 0; i < kernel->line_count; i++) kernel->lines[i].share /= kernel->estimate.busy_ms;
    g_array_sort(savings, by_saving);
    kernel->saving_count = (int)savings->len;
    kernel->savings = (TimeSaving *)(void *)g_array_free(savings, false);
}

void read_estimate(InspectionReader *reader, const json_t *json) {
    Inspection *inspection = reader->inspection;
    const json_t *launches = json_object_get(json, "launches"),
                 *order = json_object_get(json, "order");
    RunEstimate *estimate = &inspection->estimate;
    *estimate = (RunEstimate){.card = read_text(reader, json_text(json, "card")),
                              .launches = g_new0(LaunchEstimate, json_array_size(launches)),
                              .launch_count = (int)json_array_size(launches),
                              .order = g_new0(LaunchRun, json_array_size(order)),
                              .order_count = (int)json_array_size(order)};
    for (int i = 0; i < estimate->launch_count; i++) {
        const json_t *launch = json_array_get(launches, (size_t)i);
        estimate->launches[i] =
            (LaunchEstimate){.kernel = read_text(reader, json_text(launch, "kernel")),
                             .grid = stored_read_index(json_object_get(launch, "grid"), 1),
                             .block = stored_read_index(json_object_get(launch, "block"), 1),
                             .launches = read_count(launch, "launches"),
                             .time = read_time(reader, launch)};
    }
    for (int i = 0; i < estimate->order_count; i++) {
        const json_t *run = json_array_get(order, (size_t)i);
        gint64 index = stored_number(run, 0);
        reader->damaged |= index < 0 || index >= estimate->launch_count;
        estimate->order[i] = (LaunchRun){(int)index, MAX(stored_number(run, 1), 0)};
    }
    for (int i = 0; i < inspection->kernel_count; i++)
        sum_kernel(reader, launches, &inspection->kernels[i]);
}

double inspection_saves_ms(const InspectedKernel *kernel, CureKind cure, Place place) {
    if (!kernel || !kernel->estimate.is_known) return NAN;
    for (int i = 0; i < kernel->saving_count; i++) {
        const TimeSaving *saving = &kernel->savings[i];
        if (saving->cure == cure && (!saving->place.line || place_equal(saving->place, place)))
            return saving->saves_ms;
    }
    return 0;
}
