#include "model/products.h"

// A product's three functions are named after it, and take its own struct.
#define STORED_IN(name)                                                                            \
    .offset = offsetof(Run, name), .read = (void (*)(void *, const json_t *))name##_read,          \
    .write = (void (*)(const void *, json_t *))name##_write,                                       \
    .clear = (void (*)(void *))name##_clear

// An inspection takes its lines from the plan's source, so these take the whole run.
static void read_inspection(void *product, const json_t *json) {
    Run *run = product;
    const char *source =
        run->plan->captured ? run->origin->kernel_source : run->plan->build->source;
    run->inspection = inspection_from_json((json_t *)json, source, run->report, NULL);
}

// What is stored holds only what was observed.
static void write_inspection(const void *product, json_t *json) {
    json_object_update(json, ((const Run *)product)->inspection->json);
    json_object_del(json, "estimate");
}

static void clear_inspection(void *product) {
    g_clear_pointer(&((Run *)product)->inspection, inspection_unref);
}

static bool has_inspection(const void *product) {
    return ((const Run *)product)->inspection != NULL;
}

const ProductKind product_kinds[PRODUCT_COUNT] = {
    // The check is made on the very runs that are timed, so one request brings both.
    [PRODUCT_TIMES] = {"measure", "measurement", "measuring", KEYED_BY_PLAN, STORED_IN(times)},
    [PRODUCT_CHECK] = {"measure", "measurement", "measuring", KEYED_BY_PLAN, STORED_IN(check)},
    [PRODUCT_CAPTURE] = {"measure", "measurement", "measuring", KEYED_BY_PLAN, STORED_IN(capture)},
    [PRODUCT_ASSEMBLY] = {"assembly", "assembly", "disassembling", KEYED_BY_BUILD,
                          STORED_IN(assembly)},
    [PRODUCT_INSPECTION] = {"inspect", "inspection", "looking inside the kernels", KEYED_BY_WORK,
                            .optional = true, .read = read_inspection, .write = write_inspection,
                            .clear = clear_inspection, .is_sound = has_inspection},
};

static bool has_every_kernel(const Plan *plan, const Report *report) {
    FOR_EACH_OP (op, plan->program) {
        if (op->kind == OP_LAUNCH && !report_kernel(report, op->name)) return false;
    }
    return true;
}

// A program's plan is empty until it has run. Damaged ones are passed over.
static void adopt_captured_plan(Run *run) {
    const Capture *capture = &run->capture;
    if (!capture->plan || !capture->report || !run->plan->captured) return;
    json_object_set(capture->plan, "toggles", json_object_get(run->plan->json, "toggles"));
    g_autoptr(Plan) plan = plan_parse(capture->plan, NULL);
    g_autoptr(Report) report = report_parse(capture->report, NULL);
    if (!plan || !report || !plan->captured || !has_every_kernel(plan, report)) return;
    plan_free(run->plan);
    report_free(run->report);
    run->plan = g_steal_pointer(&plan);
    run->report = g_steal_pointer(&report);
}

// A run that only disassembles a program gets the report of its build instead.
static void adopt_report(Run *run, json_t *json) {
    bool lacks_one = run->plan && run->plan->captured && !run->report->kernel_count;
    Report *report = json && lacks_one ? report_parse(json, NULL) : NULL;
    if (!report) return;
    report_free(run->report);
    run->report = report;
}

// Output that came of incomplete simulation says nothing, whether or not it matches.
static OutputMatch judge_output(const Run *run) {
    const GRegex *pattern = run->origin->expected_output;
    if (!pattern || !run->capture.present || run->capture.untrusted) return OUTPUT_NOT_JUDGED;
    return expected_output_match(pattern, run->check.output ? run->check.output : "");
}

Goal products_read(Run *run, Goal which, const json_t *holder) {
    Goal found = 0;
    for (ProductId id = 0; id < PRODUCT_COUNT; id++) {
        const ProductKind *kind = &product_kinds[id];
        const json_t *json = json_object_get(holder, kind->member);
        if (!(which & 1U << id) || !json_is_object(json)) continue;
        kind->clear(G_STRUCT_MEMBER_P(run, kind->offset));
        kind->read(G_STRUCT_MEMBER_P(run, kind->offset), json);
        run->received &= ~(1U << id);
        if (!kind->is_sound || kind->is_sound(G_STRUCT_MEMBER_P(run, kind->offset)))
            found |= 1U << id;
    }
    if (found & 1U << PRODUCT_CAPTURE) adopt_captured_plan(run);
    if (found & 1U << PRODUCT_CAPTURE) run->output_match = judge_output(run);
    if (found & 1U << PRODUCT_ASSEMBLY) adopt_report(run, json_object_get(holder, "report"));
    run->received |= found;
    // On a GPU each batch of samples would ask for the same walk again.
    Goal telling = run->source == SOURCE_CPU ? GOAL_MEASURE : GOAL_INSPECT & ~(1U << PRODUCT_CHECK);
    if (found & telling) run_update_estimate(run);
    return found;
}

void products_write(const Run *run, Keying keyed_by, json_t *holder) {
    g_autoptr(json_t) members = json_object();
    for (ProductId id = 0; id < PRODUCT_COUNT; id++) {
        const ProductKind *kind = &product_kinds[id];
        if (kind->keyed_by != keyed_by || !run_has(run, id)) continue;
        kind->write(G_STRUCT_MEMBER_P(run, kind->offset),
                    json_member(members, kind->member, json_object));
    }
    json_object_update(holder, members);
}

Goal products_in(const json_t *holder, Keying keyed_by) {
    Goal held = 0;
    for (ProductId id = 0; id < PRODUCT_COUNT; id++) {
        if (json_is_object(json_object_get(holder, product_kinds[id].member))) held |= 1U << id;
    }
    return held & products_keyed_by(keyed_by);
}

Goal products_keyed_by(Keying keyed_by) {
    Goal keyed = 0;
    for (ProductId id = 0; id < PRODUCT_COUNT; id++) {
        if (product_kinds[id].keyed_by == keyed_by) keyed |= 1U << id;
    }
    return keyed;
}

Goal products_optional(void) {
    Goal optional = 0;
    for (ProductId id = 0; id < PRODUCT_COUNT; id++) {
        if (product_kinds[id].optional) optional |= 1U << id;
    }
    return optional;
}

Goal products_beside(ProductId product) {
    Goal beside = 0;
    for (ProductId id = 0; id < PRODUCT_COUNT; id++) {
        if (g_str_equal(product_kinds[id].request, product_kinds[product].request))
            beside |= 1U << id;
    }
    return beside;
}
