// Puts an experiment's source together as one text with #line marks, so that it can travel and
// errors point home.
#pragma once

#include "base/error.h"

// Appends a file with its local includes written in place. `files` lists the paths already taken,
// and gains the new.
bool gather_file(GString *source, const char *path, GPtrArray *files, GError **error);
// Stands between the gathering and the disk. The names are the reader's own, and go into the marks.
typedef struct {
    // The name of the header that the file `from` includes, or NULL to leave the #include as it is.
    char *(*find)(const char *header, const char *from, void *data);
    char *(*read)(const char *name, void *data, GError **error);
    void *data;
} GatherReader;

bool gather_through(GString *source, const char *name, GPtrArray *names, const GatherReader *reader,
                    GError **error);

// As gather_file, for `text`, a string of the script at `path`, whose own contents are `script`.
bool gather_string(GString *source, const char *text, const char *path, const char *script,
                   GPtrArray *files, GError **error);
