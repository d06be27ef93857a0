#include "course/exercise/submission.h"

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "course/exercise/paths.h"
#include "model/code/tokens.h"
#include "source/gather.h"

#include <string.h>

// Stands before the name of a header that comes with the starter. No student's file can have it,
// since a name with a folder of "." is never made.
#define GIVEN "./"

Handin *handin_of_file(const char *path) {
    Handin *handin = g_new(Handin, 1);
    *handin = (Handin){.student = g_path_get_basename(path),
                       .folder = g_path_get_dirname(path),
                       .file = g_path_get_basename(path),
                       .owns = OWNS_HEADERS_BELOW};
    char *dot = strrchr(handin->student, '.');
    if (dot && dot != handin->student) *dot = '\0';
    return handin;
}

void handin_free(Handin *handin) {
    if (!handin) return;
    g_free(handin->student);
    g_free(handin->folder);
    g_free(handin->file);
    g_free(handin->problem);
    g_free(handin);
}

char *handin_path(const Handin *handin) {
    if (handin->file && g_str_equal(handin->folder, ".")) return g_strdup(handin->file);
    return g_build_filename(handin->folder, handin->file, NULL);
}

typedef struct {
    const Handin *handin;
    const Exercise *exercise;
    const GPtrArray *private;
    Submission *submission;
    gsize bytes;
} SubmissionReader;

static bool is_own(const SubmissionReader *reading, const char *name) {
    const Handin *handin = reading->handin;
    g_autofree char *path = g_build_filename(handin->folder, name, NULL);
    if (handin->owns != OWNS_FOLDER && !text_has_extension(name, ".h .cuh .hpp .hh .hxx .inl"))
        return false;
    if (handin->owns == OWNS_HEADERS_BESIDE && strchr(name, '/')) return false;
    return paths_is_plain_file(handin->folder, name) && !paths_hold(reading->private, path);
}

// The starter's own headers are in every student's hands, so they need not be handed back in.
static const char *given_header(const SubmissionReader *reading, const char *name) {
    const GPtrArray *files = reading->exercise->experiment->files;
    g_autofree char *wanted = g_path_get_basename(name);
    for (guint i = 1; i < files->len; i++) {
        g_autofree char *base = g_path_get_basename(files->pdata[i]);
        if (g_str_equal(base, wanted) && !paths_hold(reading->private, files->pdata[i]))
            return files->pdata[i];
    }
    return NULL;
}

static char *find_header(const char *header, const char *from, void *data) {
    const SubmissionReader *reading = data;
    const char *top = reading->handin->folder;
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *path = g_build_filename(top, folder, header, NULL);
    g_autofree char *name = g_path_is_absolute(header) ? NULL : paths_below(top, path);
    // A path that leaves the folder and comes back would tell a student what the folder is called.
    g_autofree char *rooted = g_build_filename("/\n", folder, header, NULL);
    g_autofree char *stays = paths_below("/\n", rooted);
    if (name && stays && is_own(reading, name)) return g_steal_pointer(&name);
    g_autofree char *base = g_path_get_basename(header);
    return given_header(reading, header) ? g_strconcat(GIVEN, base, NULL) : NULL;
}

static int line_of(const char *text, const Token *token) {
    int line = 1;
    for (const char *at = text; at < token->at; at++) line += *at == '\n';
    return line;
}

// A header in angle brackets with a plain name is the toolkit's or the host's, and needs no word.
static bool is_left_out(SubmissionReader *reading, const Token *token, const char *from) {
    bool quoted = false;
    g_autofree char *header = token_included(token, &quoted);
    if (!header) return true;
    bool plain = !g_path_is_absolute(header) && !strstr(header, "..");
    if (plain && (!quoted || g_str_has_prefix(header, "cuda"))) return false;
    g_autofree char *found = find_header(header, from, reading);
    return !found;
}

// Blanks the student's own line marks, which would send messages astray, and notes an #include that
// will come to nothing.
static void vet_directives(SubmissionReader *reading, char *text, const char *name) {
    g_autoptr(GArray) tokens = tokens_split(text, false);
    char **note = &reading->submission->left_out;
    for (guint i = 0; i < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        g_autofree char *word = token_directive_word(token, 0);
        if (!*note && g_str_has_prefix(word, "include") && is_left_out(reading, token, name)) {
            *note = g_strdup_printf("%s:%d: this #include was left out. A submission may include "
                                    "only the toolkit's headers and its own, each by its name.",
                                    name, line_of(text, token));
        }
        if (!g_str_equal(word, "line") && !g_ascii_isdigit(*word)) continue;
        for (char *at = text + (token->at - text); at < token->at + token->length; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

// Errors name the file as the student does, and not by its place on this machine.
static char *read_text(const char *name, void *data, GError **error) {
    SubmissionReader *reading = data;
    g_autofree char *path = g_str_has_prefix(name, GIVEN)
                                ? g_strdup(given_header(reading, name))
                                : g_build_filename(reading->handin->folder, name, NULL);
    g_ptr_array_add(reading->submission->files, g_strdup(path));
    g_autoptr(GError) failure = NULL;
    g_autofree char *text = text_read(path, LIMIT_SUBMISSION_BYTES, &failure);
    if (!text) {
        bool placed = g_str_has_prefix(failure->message, path);
        error_set(error, ERROR_INPUT, "%s%s", name,
                  placed ? failure->message + strlen(path) : ": the file cannot be read");
        return NULL;
    }
    reading->bytes += strlen(text);
    if (reading->bytes > LIMIT_SUBMISSION_BYTES) {
        error_at(error, name, 0, "the submission with its headers is over the limit of %s",
                 units_bytes(LIMIT_SUBMISSION_BYTES).text);
        return NULL;
    }
    vet_directives(reading, text, name);
    return g_steal_pointer(&text);
}

static Submission *submission_new(void) {
    Submission *submission = g_new0(Submission, 1);
    submission->files = g_ptr_array_new_with_free_func(g_free);
    return submission;
}

static void gather(Submission *submission, const char *name, const GatherReader *reader) {
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    if (gather_through(source, name, names, reader, &error)) {
        submission->origin = origin_new(name, name, source->str, NULL);
        submission->origin->is_exercise = true;
    } else {
        submission->problem = g_strdup(error->message);
    }
}

Submission *submission_read(const Handin *handin, const Exercise *exercise,
                            const GPtrArray *private) {
    Submission *submission = submission_new();
    SubmissionReader reading = {handin, exercise, private, submission, 0};
    g_autofree char *path = handin_path(handin);
    if (!handin->file) {
        submission->problem = g_strdup(handin->problem);
    } else if (g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
        submission->problem =
            g_strdup_printf("%s: this is a link, and links are not followed.", handin->file);
    } else {
        gather(submission, handin->file, &(GatherReader){find_header, read_text, &reading});
    }
    return submission;
}

// The compiler is given no name that leads out of its folder, so each file goes by its last part.
static char *find_trusted(const char *header, const char *from, void *paths) {
    char *path = origin_beside(g_hash_table_lookup(paths, from), header);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_free(path);
        return NULL;
    }
    g_hash_table_insert(paths, g_path_get_basename(path), path);
    return g_path_get_basename(path);
}

static char *read_trusted(const char *name, void *paths, GError **error) {
    return text_read(g_hash_table_lookup(paths, name), LIMIT_SUBMISSION_BYTES, error);
}

Submission *submission_read_trusted(const char *path) {
    Submission *submission = submission_new();
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *name = g_path_get_basename(path);
    g_hash_table_insert(paths, g_strdup(name), g_strdup(path));
    gather(submission, name, &(GatherReader){find_trusted, read_trusted, paths});
    return submission;
}

void submission_free(Submission *submission) {
    if (!submission) return;
    origin_unref(submission->origin);
    g_free(submission->problem);
    g_free(submission->left_out);
    g_ptr_array_unref(submission->files);
    g_free(submission);
}

GPtrArray *submission_private_files(const Exercise *exercise) {
    GPtrArray *files = exercise_solution_files(exercise);
    g_ptr_array_add(files, g_strdup(exercise->experiment->path));
    // A plan that cannot be drafted will stop the grading before any submission is read.
    GPtrArray *inputs = exercise_input_files(exercise, NULL);
    if (inputs) g_ptr_array_extend_and_steal(files, inputs);
    return files;
}
