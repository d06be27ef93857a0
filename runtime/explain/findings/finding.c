#include "explain/findings/finding.h"

#include "model/route_estimate.h"

#include <math.h>

// A change that would take less than this share off its bar is lost among the other costs.
static const double WORTHWHILE_SHARE = 0.25;

void findings_add(Findings *findings, Finding finding) {
    finding.kind = findings->kind;
    if (finding.kind->tier == TIER_SPEED)
        finding.minor |= finding.saves_ms < WORTHWHILE_SHARE * finding.bar_ms;
    g_array_append_val(findings->list, finding);
}

void findings_add_at(Findings *findings, const Run *run, const Op *op, Finding finding) {
    if (op && op->line > 0) {
        finding.file = g_strdup(op->file ? op->file : run->plan->script);
        finding.line = op->line;
    }
    findings_add(findings, finding);
}

bool finding_is_worthwhile(const Finding *finding) {
    return finding->saves_ms >= WORTHWHILE_SHARE * finding->bar_ms;
}

// A bar may hold other work too, which must not be taken for the kernel's.
static bool has_own_bar(const Plan *plan, const Op *launch) {
    FOR_EACH_OP (op, plan->program) {
        bool is_same = op->kind == OP_LAUNCH && g_str_equal(op->name, launch->name);
        if (op_counts_towards(op, launch->watch) && !is_same) return false;
    }
    return true;
}

void finding_price(Finding *finding, const Run *run, const Op *launch, double saves_ms) {
    if (isnan(saves_ms)) return;
    double estimated_ms = inspection_kernel(run->inspection, launch->name)->estimate.busy_ms;
    double measured_ms = run_ms(run, COLUMN_BUSY, launch->watch);
    bool is_measured = measured_ms > 0 && has_own_bar(run->plan, launch);
    finding->saves_ms = is_measured ? saves_ms / estimated_ms * measured_ms : saves_ms;
    finding->saving = is_measured ? SAVING_MEASURED : SAVING_ESTIMATED;
    finding->bar_ms = fmax(run_shown_ms(run, COLUMN_STOPWATCH, launch->watch),
                           is_measured ? measured_ms : estimated_ms);
}

char *finding_with_saving(const char *words, const Finding *finding) {
    return g_strdup_printf("%s, to save %s %s.", words,
                           finding->saving == SAVING_MEASURED ? "about" : "an estimated",
                           units_time(finding->saves_ms).text);
}

char *finding_sentence(const Run *run, const Finding *finding) {
    const Advice *advice = &finding->advice;
    if (advice->kind != ACTION_FLIP) return g_strdup(finding->text);
    const Toggle *toggle = &toggles[advice->toggle];
    Choice flipped = toggle_value(toggle, !settings_on(run->settings, advice->toggle));
    return g_strdup_printf("%s Set %s=%s to %s.", finding->text, toggle->name,
                           choice_show(flipped).text, advice->purpose);
}
