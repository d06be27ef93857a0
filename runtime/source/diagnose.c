#include "source/diagnose.h"

#include "base/units.h"
#include "model/code/outline.h"
#include "source/characters.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ERRORS = 5 };

// Host functions are kept from the GPU's compiler, which then knows nothing of them.
static const char *hint_for(const char *cause, const Outline *outline) {
    if (!g_str_has_prefix(cause, "identifier \"") || !g_str_has_suffix(cause, "is undefined"))
        return "";
    const char *start = strchr(cause, '"') + 1;
    g_autofree char *name = g_strndup(start, strcspn(start, "\""));
    const Item *function = outline_function(outline, name);
    return function && !function->device ? " on the GPU; mark the function __device__" : "";
}

// Asked to be verbose, NVRTC keeps ptxas's figures and loses its errors.
static bool blame_shared_memory(const char *log, const char *script, GError **error) {
    enum { MOST_STATIC_BYTES = 48 * 1024 };
    for (const char *end = log; (end = strstr(end + 1, " bytes smem"));) {
        const char *start = end;
        while (start > log && g_ascii_isdigit(start[-1])) start--;
        gint64 bytes = g_ascii_strtoll(start, NULL, 10);
        if (bytes <= MOST_STATIC_BYTES) continue;
        error_at(error, script, 0,
                 "a kernel's __shared__ arrays hold %s bytes, and the limit is %s",
                 units_count(bytes).text, units_count(MOST_STATIC_BYTES).text);
        return true;
    }
    return false;
}

// The fault is then the machine's, and no line of the user's is to blame.
static bool blame_host_compiler(const char *log, const char *script, GError **error) {
    static const char refusal[] = "unsupported GNU version! gcc versions later than ";
    const char *at = strstr(log, refusal);
    if (!at) return false;
    long newest = strtol(at + strlen(refusal), NULL, 10);
    error_at(error, script, 0,
             "this nvcc works with g++ %ld or older; install g++-%ld beside the system's own, and "
             "warpwatch will use it",
             newest, newest);
    return true;
}

bool diagnose_log(const char *log, const char *source, const char *script, GError **error) {
    if (!characters_check(source, error)) return false;
    if (blame_host_compiler(log, script, error)) return false;
    // NVIDIA writes "file(12): error: cause", and GCC and Clang write "file:12:5: error: cause".
    g_autoptr(GRegex) regex = g_regex_new(
        "^(.+?)(?|\\((\\d+)\\)|:(\\d+)(?::\\d+)?): (?:fatal |catastrophic )?error[^:\\n]*: (.*)$",
        G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(log, (gssize)strnlen(log, 1 << 18));
    g_autoptr(Outline) outline = outline_new(source);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) message = g_string_new(NULL);
    int count = 0;
    for (g_regex_match(regex, valid, 0, &match); g_match_info_matches(match) && count < MOST_ERRORS;
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        bool ours = *parts[1] == '<' || g_str_has_prefix(parts[1], "__nv_name_map");
        // A cause is given once, and without what it then does to warpwatch's own code.
        if (count > 0 &&
            (ours || strstr(parts[3], "warpwatch_probe") || strstr(message->str, parts[3])))
            continue;
        g_string_append_printf(message, "%s%s%s%s: %s%s", count++ ? "\n" : "",
                               ours ? script : parts[1], ours ? "" : ":", ours ? "" : parts[2],
                               parts[3], hint_for(parts[3], outline));
    }
    if (count) return error_set(error, ERROR_INPUT, "%s", message->str);
    if (*valid && blame_shared_memory(valid, script, error)) return false;
    // The assembler and the linker know no lines.
    const char *cause = strcasestr(valid, "error");
    if (!cause) cause = strstr(valid, "fatal");
    // The linker's last word, "error: ld returned 1", names no cause.
    static const char *const linker[] = {"undefined reference", "multiple definition",
                                         "cannot find "};
    for (size_t i = 0; i < G_N_ELEMENTS(linker); i++) {
        if (strstr(valid, linker[i])) cause = strstr(valid, linker[i]);
    }
    if (!cause) cause = *valid ? valid : "the compiler failed without a word";
    return error_at(error, script, 0, "%.*s", (int)strcspn(cause, "\n"), cause);
}
