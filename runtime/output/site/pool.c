#include "output/site/pool.h"

#include "base/text.h"

Pool pool_new(void) {
    return (Pool){json_array(),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, json_release)};
}

void pool_clear(Pool *pool) {
    json_decref(pool->values);
    g_hash_table_unref(pool->numbers);
}

json_t *pool_add(Pool *pool, json_t *value) {
    g_autoptr(json_t) wrapped = json_pack("[o]", value);
    g_autofree char *key = json_line(wrapped);
    json_t *number = g_hash_table_lookup(pool->numbers, key);
    if (number) return json_incref(number);
    number = json_integer((json_int_t)json_array_size(pool->values));
    json_array_append(pool->values, value);
    g_hash_table_insert(pool->numbers, g_steal_pointer(&key), number);
    return json_incref(number);
}

json_t *pool_markup(Pool *pool, GString *markup) {
    if (!markup->len) return json_null();
    json_t *numbers = json_array();
    g_auto(GStrv) lines = g_strsplit(g_strchomp(markup->str), "\n", -1);
    for (char **line = lines; *line; line++)
        json_array_append_new(numbers, pool_add(pool, json_string(*line)));
    g_string_truncate(markup, 0);
    return pool_add(pool, numbers);
}

json_t *pool_text(const char *text) {
    g_autofree char *printable = text_printable(text ? text : "", true);
    return json_string(printable);
}

json_t *pool_taken_text(char *text) {
    json_t *json = pool_text(text);
    g_free(text);
    return json;
}
