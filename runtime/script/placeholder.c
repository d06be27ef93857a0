#include "script/placeholder.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

static const char *const phases[] = {"host",        "copy_in", "kernel",  "copy_out", "allocation",
                                     "other_calls", "total",   "startup", NULL};
static const char *const phase_fields[] = {
    "stopwatch_ms", "busy_ms",  "low_ms",      "high_ms",   "spread",     "samples", "busy_samples",
    "waited",       "gb_per_s", "gflop_per_s", "driver_ms", "context_ms", "load_ms", NULL};
static const char *const others[] = {"settings", "device", "result",   "reason", "mismatches",
                                     "labels",   "phases", "kernels",  "sweep",  "before",
                                     "program",  "counts", "estimate", NULL};

// The next placeholder's inside, with `*at` moved past it and the text before it appended to
// `plain`; or NULL.
static char *next_placeholder(const char **at, GString *plain) {
    while (**at) {
        const char *here = *at;
        size_t length = *here == '{' && (g_ascii_isalpha(here[1]) || here[1] == '_')
                            ? strcspn(here + 1, "{}();=,\n")
                            : 0;
        if (length && here[1 + length] == '}') {
            *at += length + 2;
            return g_strndup(here + 1, length);
        }
        g_string_append_c(plain, *here);
        *at += here[0] == '{' && here[1] == '{' ? 2 : 1;
    }
    return NULL;
}

static char *unknown(const char *path, const char *part, const char *const *choices) {
    g_autofree char *suggestion = text_suggest(part, choices);
    return g_strdup_printf("the placeholder {%s} has no \"%s\"%s", path, part, suggestion);
}

static const char **keys_of(const json_t *object, const char *const *first,
                            const char *const *second) {
    GPtrArray *keys = g_ptr_array_new();
    const char *key;
    json_t *value;
    for (; first && *first; first++) g_ptr_array_add(keys, (gpointer)*first);
    json_object_foreach ((json_t *)object, key, value) g_ptr_array_add(keys, (gpointer)key);
    for (; second && *second; second++) g_ptr_array_add(keys, (gpointer)*second);
    g_ptr_array_add(keys, NULL);
    return (const char **)g_ptr_array_free(keys, false);
}

static char *path_problem(const char *path, const Settings *settings, bool may_have_labels) {
    g_auto(GStrv) all = g_strsplit(path, ".", -1);
    char **parts = all[0] && g_str_equal(all[0], "before") && all[1] ? all + 1 : all;
    if (!parts[0]) return g_strdup("a placeholder has an empty side");
    if (g_strv_contains(others, parts[0]) || settings_get(settings, parts[0]).kind != CHOICE_NONE)
        return NULL;
    if (!g_strv_contains(phases, parts[0]) && !(may_have_labels && parts[1])) {
        g_autoptr(json_t) named = settings_to_json(settings, NULL);
        g_autofree const char **known = keys_of(named, phases, others);
        return unknown(path, parts[0], known);
    }
    if (!parts[1])
        return g_strdup_printf("the placeholder {%s} needs a field, as in {%s.stopwatch_ms}", path,
                               path);
    return g_strv_contains(phase_fields, parts[1]) ? NULL : unknown(path, parts[1], phase_fields);
}

char *placeholder_problem(const char *text, const Settings *settings, bool may_have_labels) {
    g_autoptr(GString) plain = g_string_new(NULL);
    for (char *next; (next = next_placeholder(&text, plain));) {
        g_autofree char *inside = next;
        g_auto(GStrv) paths = g_strsplit(inside, "/", 2);
        for (char **path = paths; *path; path++) {
            char *problem = path_problem(g_strstrip(*path), settings, may_have_labels);
            if (problem) return problem;
        }
    }
    return NULL;
}

static const json_t *look_up(const char *path, const json_t *values, char **problem) {
    g_auto(GStrv) parts = g_strsplit(path, ".", -1);
    const json_t *value = values;
    for (char **part = parts; *part && !json_is_null(value); part++) {
        const json_t *member = json_object_get(value, *part);
        // A list counts from 1, as it does in Lua.
        if (!member) member = json_array_get(value, (size_t)g_ascii_strtoull(*part, NULL, 10) - 1);
        if (!member) member = json_object_get(json_object_get(value, "settings"), *part);
        if (!member) {
            g_autofree const char **known = keys_of(value, NULL, NULL);
            if (problem && !*problem) *problem = unknown(path, *part, known);
            return NULL;
        }
        value = member;
    }
    return value;
}

typedef struct {
    const json_t *value;
    bool is_estimate;
} Quoted;

// A time that nothing measured is quoted from the estimate, if there is one.
static Quoted quote(const char *path, const json_t *values, char **problem) {
    static const char *const holders[] = {"before.", "sweep.", ""};
    const json_t *value = look_up(path, values, problem);
    g_auto(GStrv) parts = g_strsplit(path, ".", -1);
    Quoted quoted = {value, g_strv_contains((const char *const *)parts, "estimate")};
    bool is_figure = g_str_has_suffix(path, "_ms") || g_str_has_suffix(path, "_per_s") ||
                     g_str_has_suffix(path, "break_even");
    if (!json_is_null(value) || !is_figure || g_strcmp0(json_text(values, "source"), "cpu") != 0)
        return quoted;
    const char *const *holder = holders;
    while (!g_str_has_prefix(path, *holder)) holder++;
    g_autofree char *other = g_strconcat(*holder, "estimate.", path + strlen(*holder), NULL);
    const json_t *estimate = look_up(other, values, NULL);
    return json_is_number(estimate) ? (Quoted){estimate, true} : quoted;
}

static void append_value(GString *text, const char *path, Quoted quoted) {
    const json_t *value = quoted.value;
    double number = json_number_value(value);
    bool is_marked = quoted.is_estimate && json_is_number(value);
    if (is_marked && g_str_has_suffix(path, "_ms")) {
        g_string_append(text, units_estimate(number).text);
        return;
    }
    if (is_marked) g_string_append(text, "≈ ");
    if (json_is_string(value)) {
        g_string_append(text, json_string_value(value));
    } else if (!json_is_number(value) && !json_is_boolean(value)) {
        g_string_append(text, value && g_str_has_suffix(path, "break_even") ? "never" : "–");
    } else if (g_str_has_suffix(path, "_ms")) {
        g_string_append(text, units_time(number).text);
    } else if (g_str_has_suffix(path, "_per_s")) {
        g_string_append_printf(text, "%s %s", units_number(number).text,
                               g_str_has_suffix(path, "gb_per_s") ? "GB/s" : "GFLOP/s");
    } else if (g_str_has_suffix(path, "_bytes")) {
        g_string_append(text, units_bytes(number).text);
    } else if (g_str_has_suffix(path, "spread")) {
        g_string_append_printf(text, "%.0f%%", 100 * number);
    } else {
        g_string_append(text, choice_show(choice_from_json(value)).text);
    }
}

char *placeholder_fill(const char *text, const json_t *values, const char *pending,
                       char **problem) {
    GString *filled = g_string_new(NULL);
    for (char *next; (next = next_placeholder(&text, filled));) {
        g_autofree char *inside = next;
        g_auto(GStrv) paths = g_strsplit(inside, "/", 2);
        Quoted above = quote(g_strstrip(paths[0]), values, problem);
        Quoted below = paths[1] ? quote(g_strstrip(paths[1]), values, problem) : (Quoted){0};
        const json_t *value = above.value, *divisor = below.value;
        double ratio =
            json_is_number(value) ? json_number_value(value) / json_number_value(divisor) : NAN;
        if (pending && (!value || (paths[1] && !divisor))) {
            g_string_append(filled, pending);
        } else if (paths[1]) {
            if (isfinite(ratio) && (above.is_estimate || below.is_estimate))
                g_string_append(filled, "≈ ");
            g_string_append(filled, isfinite(ratio) ? units_ratio(ratio).text : "–");
        } else {
            append_value(filled, paths[0], above);
        }
    }
    return g_string_free(filled, false);
}

GStrv placeholder_list(const char *text) {
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    g_autoptr(GString) plain = g_string_new(NULL);
    for (char *next; (next = next_placeholder(&text, plain)); g_free(next)) {
        g_autoptr(GString) inside = g_string_new(next);
        g_string_replace(inside, " ", "", 0);
        g_strv_builder_add(list, inside->str);
    }
    return g_strv_builder_end(list);
}

double placeholder_number(const char *inside, const json_t *values) {
    g_auto(GStrv) paths = g_strsplit(inside, "/", 2);
    const json_t *value = paths[0] ? look_up(paths[0], values, NULL) : NULL;
    if (!json_is_number(value)) return NAN;
    return json_number_value(value) /
           (paths[1] ? json_number_value(look_up(paths[1], values, NULL)) : 1);
}
