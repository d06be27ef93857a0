#include "model/expected_output.h"

#include "base/bounds.h"

#include <string.h>

GRegex *expected_output_compile(const char *pattern, GError **error) {
    if (!*pattern) {
        error_set(error, ERROR_INPUT,
                  "is empty, so any output would match; give the words that "
                  "the program prints when it is right");
        return NULL;
    }
    if (!g_utf8_validate(pattern, -1, NULL)) {
        error_set(error, ERROR_INPUT, "is not UTF-8 text");
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    GRegex *regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0, &cause);
    if (regex) return regex;
    // GLib's message quotes the pattern, and ends with the cause.
    const char *colon = g_strrstr(cause->message, ": ");
    error_set(error, ERROR_INPUT,
              "takes a regular expression, and \"%s\" is not one (%s); put \\ before any of "
              "()[]{}*+?.|^$ that is meant as it stands",
              pattern, colon ? colon + 2 : cause->message);
    return NULL;
}

OutputMatch expected_output_match(const GRegex *pattern, const char *output) {
    g_autoptr(GError) error = NULL;
    if (g_regex_match_full(pattern, output, -1, 0, 0, NULL, &error)) return OUTPUT_MATCHES;
    if (error) return OUTPUT_SEARCH_FAILED;
    return strlen(output) > LIMIT_PROGRAM_OUTPUT_BYTES ? OUTPUT_TOO_LONG : OUTPUT_DIFFERS;
}
