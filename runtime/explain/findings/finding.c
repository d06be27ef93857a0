#include "explain/findings/finding.h"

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

char *finding_sentence(const Run *run, const Finding *finding) {
    const Advice *advice = &finding->advice;
    if (advice->kind != ACTION_FLIP) return g_strdup(finding->text);
    const Toggle *toggle = &toggles[advice->toggle];
    Choice flipped = toggle_value(toggle, !settings_on(run->settings, advice->toggle));
    return g_strdup_printf("%s Set %s=%s to %s.", finding->text, toggle->name,
                           choice_show(flipped).text, advice->purpose);
}
