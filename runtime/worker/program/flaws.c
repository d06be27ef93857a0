#include "worker/program/flaws.h"

#include "model/inspection/flaw.h"
#include "model/inspection/stored.h"

static void put_place(json_t *json, const char *key, Place place) {
    if (!place.line) return;
    json_object_set_new(json, key, json_pack("[oi]", json_from_bytes(place.file, -1), place.line));
}

static void place_call(json_t *party, const History *history) {
    int site = json_int(party, "call");
    if (site >= 0 && site < history->site_count)
        put_place(party, "called_at", history->sites[site].place);
}

static bool rests_on_host(const json_t *flaw) {
    return stored_choice(flaw_names, json_text(flaw, "kind")) == FLAW_UNWRITTEN &&
           stored_choice(gap_cause_names, json_text(flaw, "cause")) == GAP_UNEXPLAINED;
}

static void take_use(json_t *flaw, const json_t *watched, Binary *binary, const Sources *sources) {
    gint64 copy = json_whole(json_object_get(flaw, "second"), "call");
    size_t index;
    json_t *note;
    json_array_foreach (json_object_get(watched, "notes"), index, note) {
        if (g_strcmp0(json_text(note, "id"), "host-use") != 0 || json_whole(note, "call") != copy)
            continue;
        int known = stored_choice(host_use_names, json_text(flaw, "host_use"));
        if (stored_choice(host_use_names, json_text(note, "name")) <= known) continue;
        json_object_set(flaw, "host_use", json_object_get(note, "name"));
        put_place(flaw, "used_at", standin_host_place(note, binary, sources));
    }
}

void flaws_complete(json_t *report, const Process *process, Binary *binary, const Sources *sources,
                    ProcessOptions options, StandinOptions standin) {
    json_t *flaws = json_object_get(json_object_get(report, "inspection"), "flaws"), *flaw;
    if (!flaws) return;
    g_autoptr(History) history = history_new(process, binary, sources);
    g_autoptr(json_t) watched = NULL;
    // A host that is fed unfinished data may read what it otherwise would not.
    bool may_watch = json_flag(report, "ended") && !json_text(report, "untrusted");
    options.repeat = true;
    standin.watches_unwritten = true;
    size_t index;
    json_array_foreach (flaws, index, flaw) {
        place_call(json_object_get(flaw, "first"), history);
        place_call(json_object_get(flaw, "second"), history);
        if (!rests_on_host(flaw)) continue;
        if (may_watch)
            process_free(standin_run(binary, sources, options, &standin, &watched, NULL));
        may_watch = false;
        take_use(flaw, watched, binary, sources);
    }
}
