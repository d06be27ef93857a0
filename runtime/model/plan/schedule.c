#include "model/plan/schedule.h"

#include "model/plan/bind.h"

typedef struct {
    const Plan *draft;
    json_t *program, *before, *after;
    bool transfers, sync, launch, events;
    bool one_stopwatch; // Waits between phases would undo the overlap of streams.
    bool in_route, queued, waited;
    int running; // The bar whose stopwatch runs, or WATCH_NONE.
} Schedule;

static void add_mark(Schedule *s, const char *mark, int watch) {
    json_array_append_new(s->program, json_pack("{s:s, s:i}", "op", mark, "watch", watch));
}

// `line` is that of the script's own wait, or 0.
static void add_wait(Schedule *s, int line) {
    g_autoptr(json_t) wait = json_pack("{s:s}", "op", "wait");
    json_put_whole(wait, "line", line);
    if (!s->waited) json_array_append(s->program, wait);
    s->waited = true;
    s->queued = false;
}

static void stop_watch(Schedule *s, int watch) {
    // An event is queued behind the work, so the wait for it comes second.
    if (s->sync && !s->events) add_wait(s, 0);
    add_mark(s, "stop", watch);
    if (s->sync && s->events) add_wait(s, 0);
}

// Makes `watch` the running bar. Neighbouring ops of one bar share a stopwatch and a wait.
static void enter_bar(Schedule *s, int watch) {
    if (watch != WATCH_NONE && !s->in_route) {
        add_mark(s, "start", WATCH_TOTAL);
        s->in_route = true;
    }
    if (s->one_stopwatch || watch == s->running) return;
    if (s->running != WATCH_NONE) stop_watch(s, s->running);
    if (watch != WATCH_NONE) add_mark(s, "start", watch);
    s->running = watch;
}

static void add_work(Schedule *s, json_t *op, int watch) {
    enter_bar(s, watch);
    json_array_append(s->program, op);
    s->queued = true;
    s->waited = false;
}

// Any op of the draft but host code, unless a toggle leaves it out.
static void add_op(Schedule *s, const Op *op, int watch) {
    const OpTraits *traits = op_traits(op->kind);
    bool left_out = (traits->transfers && !s->transfers) || (traits->launches && !s->launch);
    if (left_out || op->kind == OP_HOST) return;
    if (op->kind == OP_WAIT) {
        add_wait(s, op->file ? 0 : op->line);
    } else if (traits->works || traits->launches) {
        add_work(s, op->json, watch);
    } else {
        json_array_append(s->program, op->json);
    }
}

static void add_automatic_copies(Schedule *s, OpKind kind) {
    bool in = kind == OP_COPY_IN;
    int watch = op_traits(kind)->bar;
    for (int i = 0; i < s->draft->buffer_count; i++) {
        const Buffer *buffer = &s->draft->buffers[i];
        bool explicit = ops_use(s->draft->program, kind, i);
        bool automatic = in ? buffer_comes_in(buffer) : buffer_goes_out(buffer);
        // An input that only fills a __constant__ is uploaded with the module.
        bool only_constant = ops_use(s->draft->setup, OP_CONSTANT, i) &&
                             !ops_use(s->draft->program, OP_LAUNCH, i) &&
                             !ops_use(s->draft->program, OP_LIBRARY, i) &&
                             !ops_use(s->draft->program, OP_COPY_DEVICE, i);
        // With transfers off, the data must still get there and back, outside the timed program.
        bool needed =
            s->transfers ? automatic && !explicit && !only_constant : automatic || explicit;
        if (!needed) continue;
        g_autoptr(json_t) copy =
            json_pack("{s:s, s:i, s:[{s:i, s:i, s:I}]}", "op", op_traits(kind)->key, "watch", watch,
                      "args", "buffer", i, "first", 0, "count", (json_int_t)buffer->count);
        if (s->transfers) {
            add_work(s, copy, watch);
        } else {
            json_array_append(in ? s->before : s->after, copy);
        }
    }
}

// Host code has buffers of its own, so it stands before the GPU route or after it, never inside.
static void add_host(Schedule *s, const Op *op) {
    add_mark(s, "start", WATCH_HOST);
    json_array_append(s->program, op->json);
    add_mark(s, "stop", WATCH_HOST);
}

static bool needs_inputs(const Plan *draft, const Op *op) {
    for (int i = 0; i < op->value_count; i++) {
        if (op->values[i].kind == VALUE_BUFFER &&
            buffer_comes_in(&draft->buffers[op->values[i].buffer]))
            return true;
    }
    return op->watch != WATCH_NONE || op->kind == OP_GRAPH || op->reaches;
}

// Returns the first op of the GPU route, having added the host code and the untimed launches that
// precede it.
static const Op *add_prologue(Schedule *s) {
    OpList ops = s->draft->program;
    const Op *route = ops.ops;
    FOR_EACH_OP (op, ops) {
        if (op->kind != OP_HOST && op->kind != OP_WAIT && needs_inputs(s->draft, op)) break;
        if (op->kind == OP_HOST) route = op + 1;
    }
    for (const Op *op = ops.ops; op < route; op++) {
        if (op->kind == OP_HOST) add_host(s, op);
        if (!op_traits(op->kind)->transfers) add_op(s, op, WATCH_NONE);
    }
    // The route must not pay for work that was queued ahead of the host code.
    if (s->queued) add_wait(s, 0);
    return route;
}

static void add_route(Schedule *s, OpList ops) {
    add_automatic_copies(s, OP_COPY_IN);
    FOR_EACH_OP (op, ops) {
        add_op(s, op, op->watch);
    }
    add_automatic_copies(s, OP_COPY_OUT);
    enter_bar(s, WATCH_NONE);
    if (s->in_route) stop_watch(s, WATCH_TOTAL);
    FOR_EACH_OP (op, ops) {
        if (op->kind == OP_HOST) add_host(s, op);
    }
}

Plan *schedule_plan(json_t *json, const Report *report, const Settings *settings, GError **error) {
    g_autoptr(Plan) draft = bind_draft(json, report, settings, error);
    return draft ? schedule_checked(draft, settings, error) : NULL;
}

Plan *schedule_checked(const Plan *draft, const Settings *settings, GError **error) {
    Schedule s = {
        .draft = draft,
        .program = json_array(),
        .before = json_array(),
        .after = json_array(),
        .transfers = settings_on(settings, TOGGLE_TRANSFERS),
        .sync = settings_on(settings, TOGGLE_SYNC),
        .launch = settings_on(settings, TOGGLE_LAUNCH),
        .events = settings_on(settings, TOGGLE_TIMER),
        .one_stopwatch = json_array_size(draft->streams) > 0,
        .running = WATCH_NONE,
    };
    const Op *route = add_prologue(&s);
    add_route(&s, (OpList){(Op *)route, draft->program.count - (int)(route - draft->program.ops)});

    g_autoptr(json_t) plan = json_copy(draft->json);
    json_object_set_new(plan, "program", s.program);
    json_object_set_new(plan, "before", s.before);
    json_object_set_new(plan, "after", s.after);
    json_put_flag(plan, "cold", !settings_on(settings, TOGGLE_WARMUP));
    json_put_flag(plan, "pinned", settings_on(settings, TOGGLE_PINNED));
    json_put_flag(plan, "events", s.events);
    // A new process starts with nothing of its own in the cache, and a flush would warm the GPU.
    json_put_flag(plan, "flush",
                  settings_on(settings, TOGGLE_CACHE) && settings_on(settings, TOGGLE_WARMUP));
    json_put_flag(
        plan, "launches_off",
        !s.launch && (ops_find(draft->program, OP_LAUNCH) || ops_find(draft->program, OP_LIBRARY)));
    return plan_parse(plan, error);
}
