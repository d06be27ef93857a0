#include "base/text.h"

#include "assets.h"
#include "base/units.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/mman.h>

// Faulting in ordinary pages would take longer than the reading does.
static char *allocate_large(gsize size) {
    enum { HUGE_PAGE_BYTES = 2 * 1024 * 1024 };
    void *memory = NULL;
    if (size < 4 * (gsize)HUGE_PAGE_BYTES) return g_malloc(size);
    if (posix_memalign(&memory, HUGE_PAGE_BYTES, size) != 0) return NULL;
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

// As g_file_get_contents does, it ends the bytes with a zero.
static GBytes *read_whole(const char *path, gsize size, GError **error) {
    g_autofree char *data = allocate_large(size + 1);
    FILE *file = data ? fopen(path, "rbe") : NULL;
    gsize length = file ? fread(data, 1, size, file) : 0;
    bool failed = !file || ferror(file);
    if (failed) error_at(error, path, 0, "%s", g_strerror(errno));
    if (file) fclose(file);
    if (failed) return NULL;
    data[length] = '\0';
    return g_bytes_new_take(g_steal_pointer(&data), length);
}

GBytes *text_read_bytes(const char *path, gint64 limit_bytes, GError **error) {
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        error_at(error, path, 0, "%s", g_strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        error_at(error, path, 0, "this is not a regular file");
    } else if (status.st_size > limit_bytes) {
        error_at(error, path, 0, "the file holds %s, and the limit is %s",
                 units_bytes((double)status.st_size).text, units_bytes((double)limit_bytes).text);
    } else {
        return read_whole(path, (gsize)status.st_size, error);
    }
    return NULL;
}

char *text_read(const char *path, gint64 limit_bytes, GError **error) {
    g_autoptr(GBytes) bytes = text_read_bytes(path, limit_bytes, error);
    if (!bytes) return NULL;
    gsize length = 0;
    const char *data = g_bytes_get_data(bytes, &length);
    if (length == 0) return g_strdup("");
    if (memchr(data, '\0', length)) {
        error_at(error, path, 1,
                 "the file holds zero bytes, as UTF-16 and binary files do; save it as UTF-8");
        return NULL;
    }
    g_autofree char *valid = g_utf8_make_valid(data, (gssize)length);
    g_autoptr(GRegex) windows_marks =
        g_regex_new("^\\xEF\\xBB\\xBF|\\r(?=\\r?\\n)", G_REGEX_RAW, 0, NULL);
    char *text = g_regex_replace_literal(windows_marks, valid, -1, 0, "", 0, error);
    // A carriage return that is left stands alone, and compilers and Lua take it for a line's end.
    return text ? g_strdelimit(text, "\r", '\n') : NULL;
}

bool text_write(const char *path, const char *text, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_at(error, folder, 0, "%s", g_strerror(errno));
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

// Before GLib 2.78, g_file_set_contents_full leaves the end of a longer file in place.
bool text_overwrite(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    bool written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && written;
}

static bool reorders_text(gunichar c) {
    return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

// The joiners are left alone, since some scripts are spelt with them.
static bool is_invisible(gunichar c) {
    return c == 0x200B || c == 0x2060 || c == 0xFEFF;
}

char *text_printable(const char *text, bool multiline) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '\n' || c == '\t') {
            g_string_append_unichar(safe, multiline ? c : ' ');
        } else if (g_unichar_iscntrl(c) || reorders_text(c) || is_invisible(c)) {
            g_string_append_printf(safe, "\\x%02x", c);
        } else {
            g_string_append_unichar(safe, c);
        }
    }
    return g_string_free(safe, false);
}

enum { LONGEST_WORD = 64, MOST_CHOICES = 12 };

// Edits from one word to the other, ignoring case, with a swap of neighbours counted as one.
static int edit_distance(const char *a, const char *b) {
    int rows = (int)strnlen(a, LONGEST_WORD), columns = (int)strnlen(b, LONGEST_WORD);
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best =
                cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

char *text_suggest(const char *word, const char *const *choices) {
    const char *nearest = NULL;
    int least = (int)strnlen(word, LONGEST_WORD) / 3 + 2;
    for (const char *const *choice = choices; *choice; choice++) {
        int distance = edit_distance(word, *choice);
        if (strlen(word) > 2 && g_str_has_prefix(*choice, word)) distance = MIN(distance, 2);
        if (distance < least && (size_t)distance < MAX(strlen(word), strlen(*choice))) {
            least = distance;
            nearest = *choice;
        }
    }
    if (nearest) return g_strdup_printf("; did you mean %s?", nearest);
    GString *list = g_string_new(NULL);
    for (int i = 0; choices[i] && i <= MOST_CHOICES; i++) {
        g_string_append_printf(list, "%s%s", i ? ", " : "; choose from ",
                               i < MOST_CHOICES ? choices[i] : "...");
    }
    return g_string_free(list, false);
}

// A full stop inside a number or a name has no space after it, and one that ends an abbreviation
// has no capital after it.
const char *text_next_sentence(const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '\n') return at + strspn(at, "\n ");
        if (!strchr(".?!", *at)) continue;
        const char *end = at + 1 + strspn(at + 1, "\")");
        const char *next = end + strspn(end, " ");
        if (next > end && !g_ascii_islower(*next)) return next;
    }
    return text + strlen(text);
}

bool text_is_word_char(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

bool text_has_word(const char *text, const char *word) {
    size_t length = strlen(word);
    if (length == 0) return false;
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        if ((at == text || !text_is_word_char(at[-1])) && !text_is_word_char(at[length]))
            return true;
    }
    return false;
}

void text_replace(char **slot, const char *text) {
    char *copy = g_strdup(text);
    g_free(*slot);
    *slot = copy;
}

static void *register_assets(G_GNUC_UNUSED void *unused) {
    assets_register_resource();
    return assets_get_resource();
}

const char *text_asset(const char *path) {
    // GLib gives NULL to a second thread that asks while the first is still registering them.
    static GOnce once = G_ONCE_INIT;
    GResource *assets = g_once(&once, register_assets, NULL);
    g_autofree char *name = g_strconcat("/warpwatch/", path, NULL);
    // The data of an uncompressed resource is static and ends with a zero byte.
    g_autoptr(GBytes) bytes = g_resource_lookup_data(assets, name, 0, NULL);
    g_assert(bytes);
    return g_bytes_get_data(bytes, NULL);
}

bool text_has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);
    g_auto(GStrv) choices = g_strsplit(extensions, " ", -1);
    return g_strv_contains((const char *const *)choices, extension);
}
