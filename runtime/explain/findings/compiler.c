#include "explain/findings/compiler.h"

#include "base/text.h"

#include <math.h>

static const Advice READ_ASSEMBLY = {ACTION_SHOW_ASSEMBLY, .purpose = "see its instructions"};

static const Kernel *kernel_of(const Run *run, const Op *launch) {
    return report_kernel(run->report, launch->name);
}

static const Op *timed_launch_where(const Run *run, bool (*test)(const Kernel *)) {
    FOR_EACH_OP (op, run->plan->program) {
        if (op_is_timed_launch(op) && kernel_of(run, op) && test(kernel_of(run, op))) return op;
    }
    return NULL;
}

// A finding at the kernel's own first line. `share` is the part of the launch's busy time that
// a cure would usually save.
static Finding kernel_finding(const Run *run, const Op *launch, char *text, double share) {
    Finding finding = {.text = text,
                       .advice = READ_ASSEMBLY,
                       .saves_ms = share * run_ms(run, COLUMN_BUSY, launch->watch),
                       .bar_ms = run_ms(run, COLUMN_STOPWATCH, launch->watch)};
    finding.file = origin_kernel_place(run->origin, launch->name, &finding.line);
    return finding;
}

// A kernel that takes no pointer was never meant to store anything.
static bool stores_nothing(const Kernel *kernel) {
    bool takes_pointer = false;
    for (int i = 0; i < kernel->signature.count; i++)
        takes_pointer |= kernel->signature.params[i].pointer;
    return takes_pointer && !kernel->has_effects;
}

void find_no_stores(const Run *run, Findings *findings) {
    const Op *launch = timed_launch_where(run, stores_nothing);
    if (!launch) return;
    char *text = g_strdup_printf(
        "%s stores nothing, so the compiler was free to drop all its work.", launch->name);
    findings_add(findings, kernel_finding(run, launch, text, 0));
}

static bool holds_double(const Type *type) {
    for (guint i = 0; i < type->field_count; i++) {
        Field field = type->fields[i];
        if (field.kind == SCALAR_REAL && field.size == sizeof(double)) return true;
    }
    return false;
}

// A kernel that takes doubles means to compute with them.
static bool has_stray_doubles(const Kernel *kernel) {
    for (int i = 0; i < kernel->signature.count; i++) {
        if (holds_double(&kernel->signature.params[i].type)) return false;
    }
    return kernel->double_ops > 0;
}

// Outside a comment: the type, or a real number with no f.
static bool mentions_double(const char *text) {
    return g_regex_match_simple("^(?:(?!//).)*?(\\bdouble\\b|(?<![\\w.])"
                                "(?>(\\d+\\.\\d*|\\.\\d+|\\d+(?=e))(e[-+]?\\d+)?)(?!\\w))",
                                text, G_REGEX_CASELESS, 0);
}

// Doubles run at half the rate of floats at best, and the conversions come on top.
static const double DOUBLES_SHARE = 0.6;

// The estimate turns each instruction into a float's, but a function such as exp also needs far
// fewer of them for a float.
static double function_saves_ms(const InspectedKernel *kernel, const KernelLine *line) {
    const char *functions =
        "\\b(exp|log|pow|a?sin|a?cos|a?tan|r?sqrt|cbrt|erf)(h|c|2|10|m1|1p)?\\s*\\(";
    TimeLimit limit = kernel->estimate.limit;
    bool computes = limit == LIMIT_ISSUE || limit == LIMIT_DOUBLE || limit == LIMIT_SPECIAL;
    if (!computes || !mentions_double(line->text) ||
        !g_regex_match_simple(functions, line->text, 0, 0))
        return 0;
    return DOUBLES_SHARE * line->share * kernel->estimate.busy_ms;
}

typedef struct {
    const KernelLine *line; // Whose cure saves most, or else the busiest that shows a double.
    double saves_ms;        // Of all lines; NaN with no estimate.
    bool is_guessed;
} StrayDoubles;

static StrayDoubles weigh_doubles(const InspectedKernel *kernel) {
    StrayDoubles doubles = {0};
    double most_ms = 0;
    for (const KernelLine *line = kernel->lines; line < kernel->lines + kernel->line_count;
         line++) {
        double priced_ms = inspection_saves_ms(kernel, CURE_DOUBLES, line->place);
        double ms = fmax(priced_ms, function_saves_ms(kernel, line));
        gint64 busiest = doubles.line ? doubles.line->counts.instructions : 0;
        bool is_busier = line->counts.instructions > busiest && mentions_double(line->text);
        if (ms > most_ms || (most_ms == 0 && is_busier)) doubles.line = line;
        most_ms = fmax(most_ms, ms);
        doubles.saves_ms += ms;
        doubles.is_guessed |= ms > priced_ms;
    }
    doubles.saves_ms =
        kernel->estimate.is_known ? fmin(doubles.saves_ms, kernel->estimate.busy_ms) : NAN;
    return doubles;
}

void find_double_math(const Run *run, Findings *findings) {
    const Op *launch = timed_launch_where(run, has_stray_doubles);
    if (!launch) return;
    int count = kernel_of(run, launch)->double_ops;
    char *text = g_strdup_printf("%s takes no doubles, yet has %d double-precision instruction%s. "
                                 "Look for a literal with no f.",
                                 launch->name, count, count == 1 ? "" : "s");
    Finding finding = kernel_finding(run, launch, text, DOUBLES_SHARE);
    const InspectedKernel *kernel = inspection_kernel(run->inspection, launch->name);
    StrayDoubles doubles = kernel ? weigh_doubles(kernel) : (StrayDoubles){.saves_ms = NAN};
    if (doubles.line) {
        text_replace(&finding.file, doubles.line->place.file);
        finding.line = doubles.line->place.line;
        finding.text = g_strdup_printf("%s Line %d costs most.", text, finding.line);
        g_free(text);
    }
    finding_price(&finding, run, launch, doubles.saves_ms);
    if (doubles.is_guessed) finding.saving = SAVING_GUESSED;
    findings_add(findings, finding);
}

static bool spills(const Kernel *kernel) {
    return kernel->spill_bytes > 0;
}

void find_register_spill(const Run *run, Findings *findings) {
    const Op *launch = timed_launch_where(run, spills);
    if (!launch) return;
    const Kernel *kernel = kernel_of(run, launch);
    char *text = g_strdup_printf(
        "%s needs more than its %d registers, and spills %d bytes a thread to memory.",
        kernel->name, kernel->registers, kernel->spill_bytes);
    // The share of the thread's values that live in memory.
    double spilt = kernel->spill_bytes / (kernel->spill_bytes + 4.0 * kernel->registers);
    findings_add(findings, kernel_finding(run, launch, text, spilt));
}

void find_debug_build(const Run *run, Findings *findings) {
    if (!build_has_flag(run->plan->build, "-G")) return;
    double debug_ms = run_ms(run, COLUMN_BUSY, WATCH_KERNEL);
    double optimised_ms = (double)run->times.optimised_ns / 1e6;
    g_autofree char *cost =
        optimised_ms > 0 && debug_ms > 0
            ? g_strdup_printf(": the kernel is busy for %s, and without it for %s",
                              units_time(debug_ms).text, units_time(optimised_ms).text)
            : g_strdup(", so this kernel may run many times slower than it would");
    char *text = g_strdup_printf("-G turns the optimiser off%s. For line numbers alone use "
                                 "-lineinfo, which costs nothing.",
                                 cost);
    findings_add(findings, (Finding){.text = text, .advice = READ_ASSEMBLY});
}
