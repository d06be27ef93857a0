// A program's calls as a plan. Each op that stands for a call has its index as "call".
#pragma once

#include "model/plan/plan.h"
#include "model/plan/settings.h"
#include "worker/program/history.h"

// A plan in the making.
typedef struct {
    const History *history;
    json_t *json, *program, *labels;
    GArray *uses; // Of its buffers.
    bool has_streams, has_plain_graph;
} Draft;

Draft draft_begin(const History *history, const Sources *sources);
// Returns the op, which stays the draft's.
json_t *draft_add_op(Draft *draft, OpKind kind, const Call *call);
// For a call that works.
void draft_add_work(Draft *draft, const Call *call);
// Frees all of the draft but its JSON, which it returns.
json_t *draft_end(Draft *draft, const Sources *sources);

// All of a program's work, scheduled under the toggles as a script's would be.
Plan *draft_scheduled(const History *history, const Sources *sources, const Settings *settings,
                      GError **error);
// The bar of a call that works, among a plan's labels.
int draft_watch(const json_t *labels, const Call *call);
// The call behind an op, or NULL.
const Call *draft_call(const History *history, const Op *op);
