#include "explain/agreement.h"

#include "explain/verdict.h"

#include <string.h>

bool agreement_is_same(Agreement agreement) {
    return agreement.kind < AGREEMENT_UNKNOWN;
}

const char *agreement_name(Agreement agreement) {
    static const char *const names[] = {"exact", "within-tolerance", "printed", "unknown",
                                        "different"};
    return names[agreement.kind];
}

static Agreement unknown(const char *why) {
    return (Agreement){AGREEMENT_UNKNOWN, why};
}

// A clause, or NULL for a run that made all of its output.
static const char *why_incomplete(const Run *run) {
    Result result = verdict_of(run);
    if (result == RESULT_FAILED) return "a run failed";
    if (result == RESULT_PENDING || run->error) return "a run did not end";
    if (run->capture.untrusted || run->check.skipped) return "a run was not simulated in full";
    if (run->plan->launches_off && !run->plan->captured) return "the launch is left out";
    return NULL;
}

static guint output_count(const Run *run) {
    return run->check.outputs ? run->check.outputs->len : 0;
}

static const OutputPrint *output_at(const Run *run, guint nth) {
    return &g_array_index(run->check.outputs, OutputPrint, nth);
}

// ---- Scripts ----

static const Buffer *buffer_of(const Run *run, guint nth) {
    return &run->plan->buffers[output_at(run, nth)->buffer];
}

static guint buffers_going_out(const Plan *plan) {
    guint count = 0;
    for (int i = 0; i < plan->buffer_count; i++) count += buffer_goes_out(&plan->buffers[i]);
    return count;
}

static bool has_every_output(const Run *run) {
    for (guint i = 0; i < output_count(run); i++) {
        int buffer = output_at(run, i)->buffer;
        if (buffer < 0 || buffer >= run->plan->buffer_count) return false;
    }
    return output_count(run) == buffers_going_out(run->plan);
}

static int output_named(const Run *run, const char *name) {
    for (guint i = 0; i < output_count(run); i++) {
        if (g_str_equal(buffer_of(run, i)->name, name)) return (int)i;
    }
    return -1;
}

static bool has_names_of(const Run *a, const Run *b) {
    for (guint i = 0; i < output_count(b); i++) {
        if (output_named(a, buffer_of(b, i)->name) < 0) return false;
    }
    return true;
}

static AgreementKind compare_buffers(const Run *a, guint in_a, const Run *b, guint in_b) {
    const Fingerprint *first = &output_at(a, in_a)->print, *second = &output_at(b, in_b)->print;
    if (first->bytes == second->bytes && first->digest == second->digest) return AGREEMENT_EXACT;
    // One may have traded doubles for floats, and can then be held only to the looser.
    Tolerance tolerance = tolerance_of_buffer(buffer_of(a, in_a));
    Tolerance other = tolerance_of_buffer(buffer_of(b, in_b));
    if (other.rel > tolerance.rel) tolerance = other;
    bool close = sketches_agree(&first->sketches[SKETCH_FLOATS], &second->sketches[SKETCH_FLOATS],
                                tolerance);
    return close ? AGREEMENT_CLOSE : AGREEMENT_DIFFERENT;
}

// Buffers are paired by name, or in their order where the names have changed.
static Agreement compare_fingerprints(const Run *a, const Run *b) {
    if (output_count(a) != output_count(b)) return unknown("they have other output buffers");
    bool by_name = has_names_of(a, b);
    Agreement agreement = {AGREEMENT_EXACT};
    for (guint i = 0; i < output_count(b); i++) {
        const char *name = buffer_of(b, i)->name;
        AgreementKind kind = compare_buffers(a, by_name ? (guint)output_named(a, name) : i, b, i);
        if (kind == AGREEMENT_DIFFERENT) return (Agreement){kind, .buffer = name};
        agreement.kind = MAX(agreement.kind, kind);
    }
    return agreement;
}

static char *right_answer_key(const Run *run) {
    const json_t *plan = run->plan->json;
    g_autoptr(json_t) parts =
        json_pack("[O?O?O?O?O?]", json_object_get(plan, "buffers"), json_object_get(plan, "setup"),
                  json_object_get(plan, "native"), run->plan->knobs,
                  json_object_get(json_object_get(plan, "build"), "defines"));
    return plan_key(parts);
}

// A recording has no fingerprints. Two of one script may still have matched one right answer.
static Agreement compare_verdicts(const Run *a, const Run *b) {
    g_autofree char *first = right_answer_key(a), *second = right_answer_key(b);
    bool one_script = g_strcmp0(a->origin->host_source, b->origin->host_source) == 0 &&
                      g_str_equal(a->origin->kernel_source, b->origin->kernel_source);
    bool both_right = verdict_of(a) == RESULT_OK && verdict_of(b) == RESULT_OK;
    Agreement unkept = unknown("not every output was kept");
    if (!one_script || !both_right || !g_str_equal(first, second)) return unkept;
    Agreement agreement = {AGREEMENT_EXACT};
    for (int i = 0; i < a->plan->buffer_count; i++) {
        if (!buffer_goes_out(&a->plan->buffers[i])) continue;
        if (!check_buffer(&a->check, i)->compared || !check_buffer(&b->check, i)->compared)
            return unkept;
        Tolerance tolerance = tolerance_of_buffer(&a->plan->buffers[i]);
        if (tolerance.rel > 0 || tolerance.abs > 0) agreement.kind = AGREEMENT_CLOSE;
    }
    return agreement;
}

static Agreement compare_scripts(const Run *a, const Run *b) {
    if (!buffers_going_out(a->plan) || !buffers_going_out(b->plan))
        return unknown("there is no output buffer");
    if (has_every_output(a) && has_every_output(b)) return compare_fingerprints(a, b);
    return compare_verdicts(a, b);
}

// ---- Programs ----

// Copied bytes have no type, so they are read as reals only where some kernel can write those.
static bool writes_reals(const Run *run, SketchKind kind) {
    guint size = kind == SKETCH_FLOATS ? sizeof(float) : sizeof(double);
    for (int i = 0; i < run->report->kernel_count; i++) {
        Signature signature = run->report->kernels[i].signature;
        for (const Param *param = signature.params; param < signature.params + signature.count;
             param++) {
            if (!param->pointer || param->constant || !param->type.field_count) continue;
            if (param->type.fields[0].kind == SCALAR_REAL && param->type.fields[0].size == size)
                return true;
        }
    }
    return false;
}

static Agreement compare_copies(const Run *a, const Run *b) {
    const Fingerprint *first = &output_at(a, 0)->print, *second = &output_at(b, 0)->print;
    if (first->digest == second->digest) return (Agreement){AGREEMENT_EXACT};
    for (SketchKind kind = 0; kind < SKETCH_KINDS; kind++) {
        if (!writes_reals(a, kind) && !writes_reals(b, kind)) continue;
        if (sketches_agree(&first->sketches[kind], &second->sketches[kind],
                           tolerance_of_sketch(kind)))
            return (Agreement){AGREEMENT_CLOSE};
    }
    return (Agreement){AGREEMENT_DIFFERENT};
}

// What a program printed, with each time and rate taken out. Free with g_free.
static char *printed_results(const Run *run) {
    g_autoptr(GRegex) timing = g_regex_new(
        "\\d[\\d.]*(e[-+]?\\d+)?\\h*((milli|micro|nano)?sec(ond)?s?|[mnuµ]?s(ec)?|[KMGT]i?B/s|"
        "[MGT]FLOP/?s?)\\b|\\b(time|elapsed|bandwidth|speed-?up)\\b[^\\d\\n]*\\d[\\d.e+-]*",
        G_REGEX_CASELESS, 0, NULL);
    const char *output = run->check.output ? run->check.output : "";
    char *rest = g_regex_replace_literal(timing, output, -1, 0, "", 0, NULL);
    return rest ? rest : g_strdup(output);
}

static Agreement compare_programs(const Run *a, const Run *b) {
    bool both_copy = output_count(a) && output_count(b);
    if (both_copy && output_at(a, 0)->print.bytes == output_at(b, 0)->print.bytes)
        return compare_copies(a, b);
    g_autofree char *first = printed_results(a), *second = printed_results(b);
    if (!g_str_equal(first, second))
        return unknown(both_copy ? "they copy back other amounts, and print other text"
                                 : "they print other text, which may hold times");
    // Words alone, such as "Done", would be printed whatever the kernels did.
    if (strpbrk(first, "0123456789")) return (Agreement){AGREEMENT_PRINTED};
    return unknown(both_copy ? "they copy back other amounts"
                             : "no result was seen to be copied back or printed");
}

Agreement agreement_of(const Run *a, const Run *b) {
    const char *why = why_incomplete(a);
    if (!why) why = why_incomplete(b);
    if (why) return unknown(why);
    if (a->plan->captured != b->plan->captured) return unknown("only one is a whole program");
    return a->plan->captured ? compare_programs(a, b) : compare_scripts(a, b);
}
