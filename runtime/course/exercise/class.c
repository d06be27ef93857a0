#include "course/exercise/class.h"

#include "base/bounds.h"
#include "base/text.h"
#include "course/exercise/paths.h"

#include <string.h>

// A student's folder is searched this deep, and through this many names.
enum { MOST_DEPTH = 8, MOST_NAMES = 20000 };

// What lies beside the submissions in an export, and is nobody's answer.
static const char *const NOT_SUBMISSIONS =
    ".h .cuh .hpp .hh .hxx .inl .html .htm .csv .json .yml .yaml .lua .md";
static const char *const ARCHIVES = ".zip .tar .gz .tgz .bz2 .xz .7z .rar";

static int by_name(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

// Sorted, since the order of a listing differs from one disk to the next.
static GPtrArray *list_names(const char *folder, GError **error) {
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    if (!dir) return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));) {
        if (*name != '.' && !g_str_equal(name, "__MACOSX")) g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, by_name);
    return names;
}

static bool is_folder(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static int depth_of(const char *relative) {
    int depth = 0;
    for (; *relative; relative++) depth += *relative == '/';
    return depth;
}

// The files in a folder and below it, from that folder, the shallowest first.
static GPtrArray *list_files(const char *folder) {
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(""));
    for (guint next = 0; next < folders->len && files->len + folders->len < MOST_NAMES; next++) {
        g_autofree char *here = g_build_filename(folder, folders->pdata[next], NULL);
        g_autoptr(GPtrArray) names = list_names(here, NULL);
        for (guint i = 0; names && i < names->len; i++) {
            char *relative = g_build_filename(folders->pdata[next], names->pdata[i], NULL);
            g_autofree char *path = g_build_filename(folder, relative, NULL);
            bool enters = is_folder(path) && depth_of(relative) < MOST_DEPTH;
            g_ptr_array_add(enters ? folders : files, relative);
        }
    }
    return files;
}

typedef bool FileTest(const Exercise *exercise, const char *folder, const char *file);

static bool has_starters_name(const Exercise *exercise, G_GNUC_UNUSED const char *folder,
                              const char *file) {
    g_autofree char *base = g_path_get_basename(file);
    return g_ascii_strcasecmp(base, exercise->file_name) == 0;
}

static bool is_cuda(G_GNUC_UNUSED const Exercise *exercise, G_GNUC_UNUSED const char *folder,
                    const char *file) {
    return text_has_extension(file, ".cu");
}

// Also finds what an editor or a browser has saved as scale.cu.txt or scale.cpp.
static bool defines_the_kernel(const Exercise *exercise, const char *folder, const char *file) {
    g_auto(GStrv) wanted = outline_names(exercise->experiment->origin->kernel_outline, true);
    if (!text_has_extension(file, ".cu .c .cc .cpp .txt") || !paths_is_plain_file(folder, file))
        return false;
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *text = text_read(path, LIMIT_SUBMISSION_BYTES, NULL);
    g_autoptr(Outline) outline = outline_new(text ? text : "");
    const Item *function = wanted[0] ? outline_function(outline, wanted[0]) : NULL;
    return outline->has_macro_kernels || (function && function->kernel);
}

// The strings are those of `files`.
static GPtrArray *select_files(const GPtrArray *files, FileTest *test, const Exercise *exercise,
                               const char *folder) {
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        if (test(exercise, folder, files->pdata[i])) g_ptr_array_add(chosen, files->pdata[i]);
    }
    return chosen;
}

static char *why_none(const Exercise *exercise, const GPtrArray *files, const GPtrArray *cuda) {
    if (cuda->len > 1) {
        return g_strdup_printf("There are several CUDA files, such as %s and %s. Call the one to "
                               "be graded %s.",
                               (char *)cuda->pdata[0], (char *)cuda->pdata[1], exercise->file_name);
    }
    for (guint i = 0; i < files->len; i++) {
        if (text_has_extension(files->pdata[i], ARCHIVES)) {
            return g_strdup_printf("%s is an archive, and archives are not unpacked. Hand in %s.",
                                   (char *)files->pdata[i], exercise->file_name);
        }
    }
    return g_strdup_printf("There is no CUDA file. Hand in %s.", exercise->file_name);
}

static Handin *handin_of_folder(const char *folder) {
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    Handin *handin = g_new(Handin, 1);
    *handin = (Handin){
        .student = g_path_get_basename(whole), .folder = g_strdup(folder), .owns = OWNS_FOLDER};
    return handin;
}

Handin *class_student(const Exercise *exercise, const char *folder) {
    Handin *handin = handin_of_folder(folder);
    g_autoptr(GPtrArray) files = list_files(folder);
    g_autoptr(GPtrArray) named = select_files(files, has_starters_name, exercise, folder);
    g_autoptr(GPtrArray) cuda = select_files(files, is_cuda, exercise, folder);
    if (named->len || cuda->len == 1) {
        handin->file = g_strdup((named->len ? named : cuda)->pdata[0]);
        return handin;
    }
    g_autoptr(GPtrArray) defining = select_files(files, defines_the_kernel, exercise, folder);
    if (defining->len == 1) {
        handin->file = g_strdup(defining->pdata[0]);
    } else {
        handin->problem = why_none(exercise, files, defining->len ? defining : cuda);
    }
    return handin;
}

static bool is_one_students(const Exercise *exercise, const char *folder) {
    g_autofree char *path = g_build_filename(folder, exercise->file_name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) return false;
    g_autoptr(GPtrArray) files = list_files(folder);
    g_autoptr(GPtrArray) cuda = select_files(files, is_cuda, exercise, folder);
    return cuda->len == 1;
}

static void add_entry(const Exercise *exercise, const char *path, GPtrArray *handins) {
    if (is_folder(path)) {
        g_ptr_array_add(handins, class_student(exercise, path));
    } else if (!text_has_extension(path, NOT_SUBMISSIONS)) {
        Handin *handin = handin_of_file(path);
        handin->owns = OWNS_HEADERS_BESIDE;
        g_ptr_array_add(handins, handin);
    }
}

bool class_find(const Exercise *exercise, const char *path, GPtrArray *handins, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return error_at(error, path, 0, "there is no such file or folder");
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(handins, handin_of_file(path));
        return true;
    }
    if (is_one_students(exercise, path)) {
        g_ptr_array_add(handins, class_student(exercise, path));
        return true;
    }
    g_autoptr(GPtrArray) names = list_names(path, error);
    guint before = handins->len;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *entry = g_build_filename(path, names->pdata[i], NULL);
        add_entry(exercise, entry, handins);
    }
    return names &&
           (handins->len > before || error_at(error, path, 0, "this folder holds no submission"));
}
