#include "model/product/times.h"

#include "base/units.h"
#include "model/plan/plan.h"

static const char *const column_keys[COLUMN_COUNT] = {"stopwatch", "busy"};

// Thirty years. Nothing measured comes near it, and sums of such times cannot overflow.
static const double LONGEST_NS = 1e18;

void trace_clear(Trace *trace) {
    g_clear_pointer(&trace->calls, g_array_unref);
    g_clear_pointer(&trace->work, g_array_unref);
    *trace = (Trace){0};
}

void times_clear(Times *times) {
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        for (int watch = 0; watch < WATCH_COUNT; watch++)
            g_clear_pointer(&times->samples_ns[column][watch], g_array_unref);
    }
    trace_clear(&times->trace);
    g_free(times->untraced);
    g_free(times->throttled);
    g_free(times->no_host);
    g_free(times->host_flags);
    *times = (Times){0};
}

void times_add(Times *times, Column column, int watch, gint64 ns) {
    GArray **samples = &times->samples_ns[column][watch];
    if (!*samples) *samples = g_array_new(false, false, sizeof(gint64));
    g_array_append_val(*samples, ns);
}

int times_count(const Times *times, Column column, int watch) {
    const GArray *samples = times->samples_ns[column][watch];
    return samples ? (int)samples->len : 0;
}

Stats times_stats(const Times *times, Column column, int watch) {
    return stats_of_samples(times->samples_ns[column][watch]);
}

void trace_add(GArray **intervals, Interval interval) {
    if (!*intervals) *intervals = g_array_new(false, false, sizeof(Interval));
    g_array_append_val(*intervals, interval);
}

// Labels go by their number, since a script may rename one and keep its recording.
static Figure key_of(int watch) {
    Figure key;
    if (!watch_is_label(watch)) {
        g_strlcpy(key.text, watch_key(watch), sizeof key.text);
    } else {
        g_snprintf(key.text, sizeof key.text, "label%d", watch - WATCH_LABEL);
    }
    return key;
}

static void read_column(Times *times, Column column, const json_t *series) {
    for (int watch = 0; series && watch < WATCH_COUNT; watch++) {
        const json_t *samples = json_object_get(series, key_of(watch).text);
        for (size_t i = 0; i < json_array_size(samples); i++) {
            double ns = json_number_value(json_array_get(samples, i));
            times_add(times, column, watch, (gint64)CLAMP(ns, 0, LONGEST_NS));
        }
    }
}

static void read_intervals(GArray **intervals, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        int op = 0;
        double start_ns = 0, end_ns = 0;
        if (json_unpack(json_array_get(list, i), "[iFF]", &op, &start_ns, &end_ns) != 0) continue;
        if (op >= 0 && start_ns >= 0 && end_ns >= start_ns && end_ns <= LONGEST_NS)
            trace_add(intervals, (Interval){op, (gint64)start_ns, (gint64)end_ns});
    }
}

static FullQueue read_queue(const json_t *json) {
    return (FullQueue){
        .op = MAX(json_int(json, "op"), 0),
        .launches = MAX(json_int(json, "launches"), 0),
        .usual_ns = (gint64)CLAMP(json_number(json, "usual"), 0, LONGEST_NS),
        .held_ns = (gint64)CLAMP(json_number(json, "held"), 0, LONGEST_NS),
    };
}

void times_read(Times *times, const json_t *measurement) {
    for (Column column = 0; column < COLUMN_COUNT; column++)
        read_column(times, column, json_object_get(measurement, column_keys[column]));
    const json_t *trace = json_object_get(measurement, "trace");
    if (trace) {
        trace_clear(&times->trace);
        read_intervals(&times->trace.calls, json_object_get(trace, "calls"));
        read_intervals(&times->trace.work, json_object_get(trace, "work"));
        times->trace.partial = json_flag(trace, "partial");
        times->trace.queue = read_queue(json_object_get(trace, "queue"));
    }
    json_take_text(measurement, "untraced", &times->untraced);
    json_take_text(measurement, "throttled", &times->throttled);
    json_take_text(measurement, "no_host", &times->no_host);
    json_take_text(measurement, "host_flags", &times->host_flags);
    times->host_by_kernel |= json_flag(measurement, "host_by_kernel");
    times->queued |= json_flag(measurement, "queued");
    if (json_object_get(measurement, "others")) times->others = json_int(measurement, "others");
    if (json_object_get(measurement, "optimised"))
        times->optimised_ns = (gint64)CLAMP(json_number(measurement, "optimised"), 0, LONGEST_NS);
    if (json_object_get(measurement, "bus_mbs"))
        times->bus_mbs = CLAMP(json_number(measurement, "bus_mbs"), 0, 1e12);
}

static void write_column(const Times *times, Column column, json_t *measurement) {
    for (int watch = 0; watch < WATCH_COUNT; watch++) {
        const GArray *samples = times->samples_ns[column][watch];
        if (!samples) continue;
        json_t *list = json_array();
        for (guint i = 0; i < samples->len; i++)
            json_array_append_new(list, json_integer(g_array_index(samples, gint64, i)));
        json_object_set_new(json_member(measurement, column_keys[column], json_object),
                            key_of(watch).text, list);
    }
}

static json_t *intervals_json(const GArray *intervals) {
    json_t *list = json_array();
    for (guint i = 0; intervals && i < intervals->len; i++) {
        Interval interval = g_array_index(intervals, Interval, i);
        json_array_append_new(list, json_pack("[iII]", interval.op, (json_int_t)interval.start_ns,
                                              (json_int_t)interval.end_ns));
    }
    return list;
}

static json_t *queue_json(FullQueue queue) {
    return json_pack("{s:i, s:i, s:I, s:I}", "op", queue.op, "launches", queue.launches, "usual",
                     (json_int_t)queue.usual_ns, "held", (json_int_t)queue.held_ns);
}

void times_write(const Times *times, json_t *measurement) {
    for (Column column = 0; column < COLUMN_COUNT; column++)
        write_column(times, column, measurement);
    if (times->trace.calls || times->trace.work) {
        json_t *trace = json_pack("{s:o, s:o}", "calls", intervals_json(times->trace.calls), "work",
                                  intervals_json(times->trace.work));
        json_put_flag(trace, "partial", times->trace.partial);
        if (times->trace.queue.launches)
            json_object_set_new(trace, "queue", queue_json(times->trace.queue));
        json_object_set_new(measurement, "trace", trace);
    }
    json_put_text(measurement, "untraced", times->untraced);
    json_put_text(measurement, "throttled", times->throttled);
    json_put_text(measurement, "no_host", times->no_host);
    json_put_text(measurement, "host_flags", times->host_flags);
    json_put_flag(measurement, "host_by_kernel", times->host_by_kernel);
    if (times->queued) json_object_set_new(measurement, "queued", json_true());
    json_put_whole(measurement, "others", times->others);
    json_put_whole(measurement, "optimised", times->optimised_ns);
    json_put_whole(measurement, "bus_mbs", (gint64)times->bus_mbs);
}
