#include "explain/result_program.h"

#include "explain/intervals.h"

static json_t *text_or_null(const char *text) {
    return text ? json_from_bytes(text, -1) : json_null();
}

static json_t *call_json(const CapturedCall *call) {
    bool is_launch = g_str_equal(call->function, "launch");
    return json_pack("{s:o, s:s*, s:o, s:i, s:I, s:I, s:o, s:{s:o, s:o, s:o}}", "name",
                     text_or_null(is_launch ? "cudaLaunchKernel" : call->function), "kernel",
                     is_launch ? call->place.name : NULL, "file", text_or_null(call->place.file),
                     "line", call->place.line, "count", (json_int_t)call->count, "bytes",
                     (json_int_t)call->bytes, "error", text_or_null(call->error), "times",
                     "first_ms", json_measured(call->first_ms), "call_ms",
                     json_measured(call->call_ms), "busy_ms", json_measured(call->busy_ms));
}

static json_t *covered_json(const Stopwatch *watch) {
    return json_pack(
        "{s:I, s:I, s:I, s:o, s:o, s:o, s:b, s:o, s:o, s:o}", "launches",
        (json_int_t)watch->launches, "copies", (json_int_t)watch->copies, "waits",
        (json_int_t)watch->waits, "kernel_ms", json_measured(watch->kernel_ms), "copy_ms",
        json_measured(watch->copy_ms), "host_ms", json_measured(watch->host_ms), "waited",
        !watch->unwaited.name, "overrun_ms", json_measured(watch->overrun_ms), "inherited_ms",
        json_measured(watch->inherited_ms), "first_use_ms", json_measured(watch->first_use_ms));
}

static json_t *stopwatch_json(const Stopwatch *watch) {
    g_autofree char *text = interval_explanation(watch);
    return json_pack("{s:s, s:o, s:i, s:i, s:I, s:o, s:o, s:o, s:o}", "clock", watch->clock, "file",
                     text_or_null(watch->stop.file), "start_line", watch->start.line, "stop_line",
                     watch->stop.line, "count", (json_int_t)watch->count, "reading_ms",
                     json_measured(watch->reading_ms), "median_ms", json_measured(watch->median_ms),
                     "covered", covered_json(watch), "text", text_or_null(text));
}

static json_t *files_json(const Capture *capture) {
    json_t *written = json_array(), *removed = json_array();
    for (guint i = 0; i < capture->files->len; i++) {
        const CapturedFile *file = &g_array_index(capture->files, CapturedFile, i);
        json_array_append_new(file->removed ? removed : written, text_or_null(file->name));
    }
    return json_pack("{s:o, s:o, s:I, s:o}", "written", written, "removed", removed, "more",
                     (json_int_t)capture->files_cut, "not_kept", text_or_null(capture->unkept));
}

json_t *program_json(const Capture *capture) {
    json_t *calls = json_array(), *stopwatches = json_array();
    for (guint i = 0; i < capture->calls->len; i++)
        json_array_append_new(calls, call_json(&g_array_index(capture->calls, CapturedCall, i)));
    for (guint i = 0; i < capture->stopwatches->len; i++)
        json_array_append_new(stopwatches,
                              stopwatch_json(&g_array_index(capture->stopwatches, Stopwatch, i)));
    return json_pack("{s:o, s:s, s:o, s:s, s:o, s:o, s:b, s:o, s:I, s:o}", "exit_status",
                     capture->exited ? json_integer(capture->exit_status) : json_null(), "ran_on",
                     capture->on_standin ? "stand-in" : "gpu", "untrusted",
                     text_or_null(capture->untrusted), "phases",
                     capture->as_written ? "as written" : "replayed", "unfaithful",
                     text_or_null(capture->unfaithful), "calls", calls, "calls_cut",
                     capture->calls_cut, "stopwatches", stopwatches, "stopwatches_cut",
                     (json_int_t)capture->stopwatches_cut, "files", files_json(capture));
}
