#include "course/exercise/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool paths_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool paths_hold(const GPtrArray *paths, const char *path) {
    for (guint i = 0; i < paths->len; i++) {
        if (paths_same_file(paths->pdata[i], path)) return true;
    }
    return false;
}

char *paths_below(const char *folder, const char *path) {
    g_autofree char *top = g_canonicalize_filename(folder, NULL);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    size_t length = g_str_equal(top, "/") ? 0 : strlen(top);
    bool inside = strncmp(whole, top, length) == 0 && whole[length] == '/';
    return inside ? g_strdup(whole + length + 1) : NULL;
}

bool paths_is_plain_file(const char *folder, const char *relative) {
    g_autofree char *top = realpath(folder, NULL);
    g_autofree char *spelt = top ? g_build_filename(top, relative, NULL) : NULL;
    g_autofree char *real = spelt ? realpath(spelt, NULL) : NULL;
    return real && g_str_equal(real, spelt) && g_file_test(real, G_FILE_TEST_IS_REGULAR);
}
