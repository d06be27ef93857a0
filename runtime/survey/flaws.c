// Enters a whole run's flaws in the ledger, in the stored form that model/inspection/flaw.c reads.
#include "model/inspection/stored.h"
#include "survey/records.h"

enum { MOST_FLAWS = 32 };

static json_t *party_json(const Ledger *ledger, const FlawParty *party) {
    bool is_launch = party->work == WORK_LAUNCH;
    json_t *json =
        json_pack("{s:s, s:I, s:i, s:s, s:o}", "work", flaw_work_names[party->work], "call",
                  (json_int_t)(party->work == WORK_NONE ? -1 : party->call), "parameter",
                  is_launch ? party->parameter : -1, "access", access_names[party->access], "at",
                  records_place_json(ledger, party->at));
    if (is_launch) json_object_set_new(json, "kernel", json_from_bytes(party->kernel, -1));
    return json;
}

// A loop makes the same flaw in every round.
static bool is_news(Ledger *ledger, const Flaw *flaw) {
    const FlawParty *a = &flaw->first, *b = &flaw->second;
    char *key = g_strdup_printf("flaw %d %d %d %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, flaw->kind,
                                flaw->cause, flaw->same_values || flaw->allowed,
                                MIN(a->call, b->call), MAX(a->call, b->call));
    return g_hash_table_add(ledger->hazards_seen, key);
}

void ledger_add_flaw(Ledger *ledger, const Flaw *flaw) {
    // Those that may leave the verdict alone must not crowd out one that does not.
    bool is_race = flaw->kind == FLAW_STREAM_RACE && !flaw->same_values;
    bool is_grave = !flaw->allowed && (is_race || flaw->cause != GAP_UNEXPLAINED);
    size_t room = is_grave ? MOST_FLAWS : MOST_FLAWS / 2;
    if (json_array_size(ledger->flaws) >= room || !is_news(ledger, flaw)) return;
    json_t *json = json_pack(
        "{s:s, s:o, s:o, s:s, s:s}", "kind", flaw_names[flaw->kind], "first",
        party_json(ledger, &flaw->first), "second", party_json(ledger, &flaw->second), "cause",
        gap_cause_names[flaw->cause], "host_use", host_use_names[flaw->host_use]);
    if (flaw->array && *flaw->array)
        json_object_set_new(json, "array", json_from_bytes(flaw->array, -1));
    stored_whole(json, "element", flaw->element);
    stored_whole(json, "count", flaw->count);
    stored_whole(json, "total", flaw->total);
    stored_whole(json, "element_bytes", flaw->element_bytes);
    stored_flag(json, "in_graph", flaw->in_graph);
    stored_flag(json, "same_values", flaw->same_values);
    stored_flag(json, "allowed", flaw->allowed);
    if (flaw->cause != GAP_UNEXPLAINED) {
        stored_whole(json, "axis", flaw->axis);
        json_object_set_new(json, "grid", stored_index(flaw->grid));
        json_object_set_new(json, "block", stored_index(flaw->block));
    }
    json_array_append_new(ledger->flaws, json);
}
