// What the stand-in has to tell beside counts and hazards. standin.h lists the ids.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *id;
    int64_t call;
    const char *name; // Of a function or a kernel.
    const char *file;
    int line;
    const void *pc; // A host instruction.
} StandinNote;

// A note like an earlier one, but for its call and its text, only counts another time.
void notes_add(StandinNote note, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Gives the reason why the program's output cannot be trusted, as a clause. The first one stays.
void notes_distrust(const char *format, ...) G_GNUC_PRINTF(1, 2);
bool notes_distrusts(void);
// Names a function, or a use of one, that the stand-in lacks.
void notes_missing(const char *name);

// Adds `notes` and `untrusted` to a report.
void notes_describe(json_t *report);
// Has `listener` called after each new note.
void notes_listen(void (*listener)(void));
