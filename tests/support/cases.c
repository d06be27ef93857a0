#include "support/cases.h"

static bool is_among(const char *value, const char *choices) {
    g_auto(GStrv) each = g_strsplit(choices, "|", -1);
    return g_strv_contains((const char *const *)each, value);
}

// `lines` may be NULL for any.
static bool has_finding(const json_t *result, const char *ids, const char *lines) {
    const json_t *findings = json_object_get(result, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        bool there = !lines || is_among(text_of("%d", json_int(finding, "line")), lines);
        if (there && is_among(json_text(finding, "id"), ids)) return true;
    }
    return false;
}

static bool mentions(Outcome outcome, const char *pattern) {
    const json_t *findings = json_object_get(outcome.json, "findings");
    const char *words = text_of("%s %s %s", outcome.err, json_text_or(outcome.json, "error", ""),
                                json_text_or(outcome.json, "reason", ""));
    for (size_t i = 0; i < json_array_size(findings); i++)
        words = text_of("%s %s", words, json_text(json_array_get(findings, i), "text"));
    return says(words, text_of("(?i)%s", pattern));
}

static bool holds(const char *key, const char *wanted, const char *heading, Outcome outcome) {
    const json_t *json = outcome.json;
    if (g_str_equal(key, "exit")) return g_str_equal(wanted, text_of("%d", outcome.status));
    if (g_str_equal(key, "result")) return g_strcmp0(json_text(json, key), wanted) == 0;
    if (g_str_equal(key, "mismatches"))
        return g_str_equal(wanted, text_of("%d", json_int(json, key)));
    if (g_str_equal(key, "says")) return mentions(outcome, wanted);
    if (g_str_equal(key, "never")) return !mentions(outcome, wanted);
    if (g_str_equal(key, "finding"))
        return has_finding(json, wanted, capture(heading, " line=(\\S+)"));
    if (g_str_equal(key, "none")) return json && !has_finding(json, wanted, NULL);
    if (g_str_equal(key, "prints")) return says(json_text_or(json, "output", ""), wanted);
    return g_str_equal(key, "line");
}

static const char *heading_of(const char *path) {
    return capture(read_file(path), "\\A(?:--|//) expect:([^\\n]*)");
}

void check_case(const char *path, Outcome outcome) {
    const char *heading = heading_of(path);
    g_auto(GStrv) claims = g_strsplit(heading, " ", -1);
    for (char **claim = claims; *claim; claim++) {
        g_auto(GStrv) parts = g_strsplit(*claim, "=", 2);
        if (!**claim || holds(parts[0], parts[1], heading, outcome)) continue;
        g_test_message("%s does not give %s:\n%s", path, *claim, outcome.all);
        g_test_fail_printf("%s does not give %s", path, *claim);
    }
}

void check_cases(const char *folder, const char *source, void (*more)(const char *name, Outcome)) {
    assert_outcome(RUN("cp", "-r", in_source(text_of("tests/cases/%s", folder)), "."), 0, "");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    int tried = 0;
    for (const char *file; (file = g_dir_read_name(listing));) {
        const char *path = text_of("%s/%s", folder, file);
        const char *name = capture(file, "^(.*)\\.(?:lua|cu)$");
        if (!name || !heading_of(path)) continue;
        // Managed memory is tested on the stand-in alone.
        if (g_str_equal(source, "gpu") && says(read_file(path), "(?i)managed")) continue;
        Outcome outcome = WARPWATCH("run", path, "--json", "--source", source);
        check_case(path, outcome);
        if (more) more(name, outcome);
        tried++;
    }
    g_assert_cmpint(tried, >, 2);
}
