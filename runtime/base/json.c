#include "base/json.h"

#include <math.h>

const char *json_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

const char *json_text_or(const json_t *object, const char *key, const char *otherwise) {
    const char *text = json_text(object, key);
    return text ? text : otherwise;
}

gint64 json_whole(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

int json_int(const json_t *object, const char *key) {
    gint64 value = json_whole(object, key);
    return (int)CLAMP(value, G_MININT, G_MAXINT);
}

double json_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

bool json_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

json_t *json_from_bytes(const char *bytes, gssize length) {
    g_autofree char *valid = g_utf8_make_valid(bytes, length);
    return json_string(valid);
}

json_t *json_measured(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_member(json_t *object, const char *key, json_t *(*make)(void)) {
    if (!json_object_get(object, key)) json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

char *json_line(const json_t *value) {
    return json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
}

char *json_digest(const json_t *value) {
    g_autofree char *line = json_line(value);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, line ? line : "", -1);
    digest[32] = '\0';
    return digest;
}

void json_replace(json_t **slot, json_t *value) {
    json_decref(*slot);
    *slot = value;
}

void json_release(void *value) {
    json_decref(value);
}
