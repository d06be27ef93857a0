// Every example in the manual runs, and the reference leaves nothing out.
#include "support/support.h"

// A block whose first line is a comment with a file's name is written to that file. Any other Lua
// block is checked.
static int check_examples(const char *page) {
    g_auto(GStrv) parts = g_strsplit(read_file(in_source(page)), "```", -1);
    int count = 0;
    for (guint i = 1; i < g_strv_length(parts); i += 2) {
        const char *body = strchr(parts[i], '\n') + 1,
                   *name = capture(body, "\\A// (\\S+\\.\\w+)$");
        if (name) write_file(name, body);
        if (!g_str_has_prefix(parts[i], "lua\n")) continue;
        g_test_message("%s, block %u", page, i / 2 + 1);
        assert_outcome(WARPWATCH("check", write_file("example.lua", body)), 0, " 0 failed");
        count++;
    }
    return count;
}

static void check_manual(void) {
    g_assert_cmpint(check_examples("docs/authoring.md"), >=, 6);
    g_assert_cmpint(check_examples("docs/labs.md"), >=, 6);
    g_assert_cmpint(check_examples("docs/reference.md"), >=, 2);
}

TEST("docs", examples_run_on_the_cpu) {
    if (need_worker()) check_manual();
}

TEST("gpu", examples_run_on_a_gpu) {
    if (need_gpu()) check_manual();
}

static void check_mentions(const char *source, const char *pattern, const char *page,
                           const char *form) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = read_file(in_source(page));
    g_assert_true(g_regex_match(regex, source, 0, &match));
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        const char *name = keep(g_match_info_fetch(match, 1));
        if (!says(text, replace(form, "NAME", name))) g_error("%s does not mention %s", page, name);
    }
}

TEST("docs", every_key_finding_and_option_is_documented) {
    const char *declare = read_file(in_source("runtime/script/lua/declare.lua")),
               *program = read_file(in_source("runtime/script/lua/program.lua"));
    const char *keys = text_of("%s %s %s", capture(declare, "local KEYS = ([^}]*)"),
                               capture(declare, "local STEP_KEYS = ([^}]*)"),
                               capture(program, "SHAPE_KEYS = ([^}]*)"));
    const char *options = read_file(in_source("tui/options.c"));
    check_mentions(keys, "\"(\\w+)\"", "docs/reference.md", "`NAME[` ]");
    check_mentions(keys, "\"(\\w+)\"", "docs/warpwatch.d.lua", "@field NAME\\b");
    check_mentions(program, "function gpu\\.(\\w+)", "docs/reference.md", "gpu\\.NAME\\b");
    check_mentions(program, "function gpu\\.(\\w+)", "docs/warpwatch.d.lua", "@field NAME\\b");
    check_mentions(read_file(in_source("runtime/explain/findings/findings.c")),
                   "^    {\"([a-z-]+)\"", "docs/reference.md", "`NAME`");
    for (const char *const *page = (const char *const[]){"docs/reference.md", "docs/warpwatch.1",
                                                         "docs/completion.bash", NULL};
         *page; page++) {
        check_mentions(options, "{\"(\\w+)\", (0|'o'), 0", *page, "-NAME\\b");
        check_mentions(read_file(in_source("tui/main.c")), "^    {\"(\\w+)\",", *page,
                       "\\bNAME\\b");
    }
}
