#include "model/inspection/flaw.h"

#include "model/inspection/reader.h"
#include "model/inspection/stored.h"

const char *const flaw_names[] = {"stream-race", "unwritten", "unread", "unused", NULL};
const char *const flaw_work_names[] = {"none", "launch", "copy-in", "copy-out",
                                       "copy", "memset", "library", NULL};
const char *const gap_cause_names[] = {"unexplained",     "rounds-down",  "no-block-index",
                                       "no-thread-index", "axes-swapped", NULL};
const char *const host_use_names[] = {"unknown", "none", "possible", "seen", NULL};

const char *flaw_id(FlawKind kind) {
    if (kind == FLAW_STREAM_RACE) return "stream-race";
    return kind == FLAW_UNWRITTEN ? "unwritten-output" : "unused-result";
}

static FlawParty read_flaw_party(InspectionReader *reader, const json_t *json) {
    return (FlawParty){
        .work = (FlawWork)read_choice(reader, json, "work", flaw_work_names),
        .kernel = read_text(reader, json_text(json, "kernel")),
        .parameter = json_int(json, "parameter"),
        .call = json_whole(json, "call"),
        .called_at = read_place(reader, json_object_get(json, "called_at")),
        .at = read_place(reader, json_object_get(json, "at")),
        .access = (AccessKind)read_choice(reader, json, "access", access_names),
    };
}

// A program's allocation has no name, and so goes by a kernel's parameter.
static const char *read_array_name(InspectionReader *reader, const json_t *json, const Flaw *flaw) {
    if (json_text(json, "array")) return read_text(reader, json_text(json, "array"));
    const FlawParty *party = flaw->first.parameter >= 0 ? &flaw->first : &flaw->second;
    if (party->parameter < 0) return "";
    g_autofree char *name = names_parameter(&reader->names, party->kernel, party->parameter);
    return read_text(reader, name);
}

static bool is_commented(const InspectionReader *reader, const Flaw *flaw) {
    const Place places[] = {flaw->first.at, flaw->first.called_at, flaw->second.at,
                            flaw->second.called_at};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (read_allows(reader, places[i], flaw_id(flaw->kind))) return true;
    }
    return false;
}

static Flaw read_flaw(InspectionReader *reader, const json_t *json) {
    Flaw flaw = {
        .kind = (FlawKind)read_choice(reader, json, "kind", flaw_names),
        .first = read_flaw_party(reader, json_object_get(json, "first")),
        .second = read_flaw_party(reader, json_object_get(json, "second")),
        .element = read_count(json, "element"),
        .count = read_count(json, "count"),
        .total = read_count(json, "total"),
        .element_bytes = CLAMP(json_int(json, "element_bytes"), 1, 1 << 20),
        .cause = (GapCause)read_choice(reader, json, "cause", gap_cause_names),
        .axis = CLAMP(json_int(json, "axis"), 0, 2),
        .grid = stored_read_index(json_object_get(json, "grid"), 1),
        .block = stored_read_index(json_object_get(json, "block"), 1),
        .host_use = (HostUse)read_choice(reader, json, "host_use", host_use_names),
        .used_at = read_place(reader, json_object_get(json, "used_at")),
        .in_graph = json_flag(json, "in_graph"),
        .same_values = json_flag(json, "same_values"),
    };
    flaw.array = read_array_name(reader, json, &flaw);
    flaw.allowed = json_flag(json, "allowed") || is_commented(reader, &flaw);
    return flaw;
}

void read_flaws(InspectionReader *reader, const json_t *stored) {
    Inspection *inspection = reader->inspection;
    inspection->flaw_count = (int)json_array_size(stored);
    inspection->flaws = g_new(Flaw, json_array_size(stored));
    for (int i = 0; i < inspection->flaw_count; i++)
        inspection->flaws[i] = read_flaw(reader, json_array_get(stored, (size_t)i));
}
