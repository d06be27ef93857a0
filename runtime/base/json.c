#include "base/json.h"

#include <math.h>
#include <string.h>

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

void json_take_text(const json_t *object, const char *key, char **text) {
    if (!json_text(object, key)) return;
    g_free(*text);
    *text = g_strdup(json_text(object, key));
}

GStrv json_to_strv(const json_t *array) {
    GStrv texts = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        texts[i] = g_strdup(text ? text : "");
    }
    return texts;
}

void json_put_text(json_t *object, const char *key, const char *text) {
    if (text) json_object_set_new(object, key, json_from_bytes(text, -1));
}

void json_put_flag(json_t *object, const char *key, bool value) {
    if (value) json_object_set_new(object, key, json_true());
}

void json_put_whole(json_t *object, const char *key, gint64 value) {
    if (value) json_object_set_new(object, key, json_integer(value));
}

json_t *json_from_strv(char *const *texts) {
    json_t *array = json_array();
    for (; texts && *texts; texts++) json_array_append_new(array, json_from_bytes(*texts, -1));
    return array;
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

static void digest_text(GChecksum *sum, char kind, const char *text, size_t length) {
    char head[32];
    g_checksum_update(sum, (guchar *)head, g_snprintf(head, sizeof head, "%c%zu:", kind, length));
    if (text) g_checksum_update(sum, (const guchar *)text, (gssize)length);
}

static int in_key_order(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

// Walking the value is much faster than printing it, and a key press waits for several of these.
static void digest_value(GChecksum *sum, const json_t *value) {
    if (json_is_string(value)) {
        digest_text(sum, 's', json_string_value(value), json_string_length(value));
    } else if (json_is_array(value)) {
        digest_text(sum, 'a', NULL, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            digest_value(sum, json_array_get(value, i));
    } else if (json_is_object(value)) {
        g_autoptr(GPtrArray) keys = g_ptr_array_sized_new((guint)json_object_size(value));
        const char *key;
        json_t *member;
        json_object_foreach ((json_t *)value, key, member) g_ptr_array_add(keys, (char *)key);
        g_ptr_array_sort(keys, in_key_order);
        digest_text(sum, 'o', NULL, keys->len);
        for (guint i = 0; i < keys->len; i++) {
            digest_text(sum, 's', keys->pdata[i], strlen(keys->pdata[i]));
            digest_value(sum, json_object_get(value, keys->pdata[i]));
        }
    } else {
        char text[G_ASCII_DTOSTR_BUF_SIZE] = "null";
        if (json_is_boolean(value))
            g_strlcpy(text, json_is_true(value) ? "true" : "false", sizeof text);
        if (json_is_integer(value))
            g_snprintf(text, sizeof text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        if (json_is_real(value))
            g_ascii_formatd(text, sizeof text, "%.16e", json_real_value(value));
        digest_text(sum, 'v', text, strlen(text));
    }
}

char *json_digest(const json_t *value) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_value(sum, value);
    return g_strndup(g_checksum_get_string(sum), 32);
}

void json_replace(json_t **slot, json_t *value) {
    json_decref(*slot);
    *slot = value;
}

void json_release(void *value) {
    json_decref(value);
}
