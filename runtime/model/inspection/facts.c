#include "model/inspection/facts.h"

#include "model/inspection/stored.h"

#include <math.h>

static const char *const index_causes[] = {"unknown",  "overflowed", "wrapped",
                                           "left-row", "matrix",     NULL};
static const char *const sum_causes[] = {"unknown", "halved-odd", "stalled",
                                         "drifted", "unordered",  NULL};

static json_t *name_json(const char *name) {
    return json_string(name ? name : "") ?: json_string("");
}

json_t *facts_store_index(const IndexFacts *facts) {
    if (!facts->cause) return NULL;
    json_t *json = json_pack("{s:s}", "cause", index_causes[facts->cause]);
    stored_whole(json, "offset", facts->offset);
    stored_whole(json, "row_length", facts->row_length);
    if (facts->cause != INDEX_OF_MATRIX) return json;
    stored_whole(json, "rows", facts->rows);
    json_object_set_new(json, "reach",
                        json_pack("[IIII]", (json_int_t)facts->lowest_row,
                                  (json_int_t)facts->highest_row, (json_int_t)facts->lowest_column,
                                  (json_int_t)facts->highest_column));
    json_object_set_new(json, "names",
                        json_pack("[ooo]", name_json(facts->row_name),
                                  name_json(facts->column_name), name_json(facts->length_name)));
    return json;
}

static gint64 read_whole(const json_t *json, const char *key) {
    return CLAMP(json_whole(json, key), -STORED_LARGEST, STORED_LARGEST);
}

static const char *read_name(const json_t *json, size_t nth) {
    return json_string_value(json_array_get(json_object_get(json, "names"), nth)) ?: "";
}

IndexFacts facts_read_index(const json_t *json) {
    const json_t *reach = json_object_get(json, "reach");
    return (IndexFacts){
        .cause = (IndexCause)MAX(stored_choice(index_causes, json_text(json, "cause")), 0),
        .offset = read_whole(json, "offset"),
        .row_length = MAX(read_whole(json, "row_length"), 1),
        .rows = read_whole(json, "rows"),
        .lowest_row = stored_number(reach, 0),
        .highest_row = stored_number(reach, 1),
        .lowest_column = stored_number(reach, 2),
        .highest_column = stored_number(reach, 3),
        .row_name = read_name(json, 0),
        .column_name = read_name(json, 1),
        .length_name = read_name(json, 2),
    };
}

json_t *facts_store_sum(const SumFacts *facts) {
    if (!facts->terms) return NULL;
    json_t *json = json_pack("{s:s}", "cause", sum_causes[facts->cause]);
    stored_whole(json, "terms", facts->terms);
    stored_whole(json, "lost", facts->lost);
    if (facts->cause < SUM_STALLED || !isfinite(facts->value) || !isfinite(facts->exact))
        return json;
    json_object_set_new(json, "value", json_real(facts->value));
    json_object_set_new(json, "exact", json_real(facts->exact));
    return json;
}

SumFacts facts_read_sum(const json_t *json) {
    return (SumFacts){
        .cause = (SumCause)MAX(stored_choice(sum_causes, json_text(json, "cause")), 0),
        .terms = read_whole(json, "terms"),
        .lost = read_whole(json, "lost"),
        .value = json_number_value(json_object_get(json, "value")),
        .exact = json_number_value(json_object_get(json, "exact")),
    };
}
