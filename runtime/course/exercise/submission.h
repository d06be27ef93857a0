// A student's source, read without trusting it. Its own headers are written in place, and no other
// file is opened. source/confine.h then keeps the compiler from opening any.
#pragma once

#include "course/exercise/exercise.h"

// Which files beside a submission count as its own.
typedef enum {
    OWNS_FOLDER,         // The folder is one student's: all that is in it.
    OWNS_HEADERS_BELOW,  // It was named on its own: the headers in its folder and below.
    OWNS_HEADERS_BESIDE, // It lies among the class's, whose folders are not its own.
} Owns;

// Where a submission is.
typedef struct {
    char *student; // The name of its folder, or of its file.
    char *folder;
    char *file; // From the folder. NULL when there is none to grade, and `problem` says why.
    char *problem;
    Owns owns;
} Handin;

// The file is taken to stand on its own.
Handin *handin_of_file(const char *path);
void handin_free(Handin *handin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handin, handin_free)
// Its file's path, or else its folder's. Free with g_free.
char *handin_path(const Handin *handin);

typedef struct {
    // Its source, with files named from its folder, so that a message is the same wherever that is.
    // NULL when it cannot be read, and `problem` says why.
    Origin *origin;
    char *problem;
    char *left_out;   // A sentence on the first #include that it may not have, or NULL.
    GPtrArray *files; // The paths that were read.
} Submission;

// Never fails. No link is followed, and none of the `private` paths is included under any name.
Submission *submission_read(const Handin *handin, const Exercise *exercise,
                            const GPtrArray *private);
// The same for the exercise's own starter or solution, which may include what it likes.
Submission *submission_read_trusted(const char *path);
void submission_free(Submission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_free)

// What no submission may include: the script, the solution and the inputs.
GPtrArray *submission_private_files(const Exercise *exercise);
