// What a contained run does to its files. Each change is checked as the kernel would check it, made
// in the overlay alone, and noted, so that commit.h can make it on the disk later.
//
// The functions return 0 or an errno. Those that take a FoundFile to change leave in its `place`
// the file on which the run's own system call is then to be made.
#pragma once

#include "worker/contain/overlay.h"

typedef enum {
    CHANGE_MAKE,       // Of any kind of file.
    CHANGE_EDIT,       // Of a regular file that was there.
    CHANGE_ATTRIBUTES, // Of any other that was.
    CHANGE_REMOVE,
    CHANGE_RENAME,
    CHANGE_LINK,
} ChangeKind;

typedef struct {
    ChangeKind kind;
    char *path;         // At that moment.
    char *from;         // Of a rename or a link.
    char *copy;         // For the first three: it has what the run has made of the file since.
    struct stat before; // The copy as the run got it.
    bool only_appends;
} FileChange;

typedef struct {
    FileOverlay overlay;
    GPtrArray *list;    // Of FileChange, in order.
    GHashTable *copies; // The same, by their copies.
} FileChanges;

// Takes the folder's path.
void changes_init(FileChanges *changes, char *folder, const char *const *shared);
void changes_clear(FileChanges *changes);

int changes_make(FileChanges *changes, FoundFile *file);
// For a regular file that is being opened for writing, with these flags of open(2).
int changes_edit(FileChanges *changes, FoundFile *file, int flags);
// For its mode, owner or times.
int changes_set_attributes(FileChanges *changes, FoundFile *file);
int changes_remove(FileChanges *changes, const FoundFile *file, bool as_folder);
int changes_rename(FileChanges *changes, const FoundFile *from, const FoundFile *to);
int changes_link(FileChanges *changes, const FoundFile *from, const FoundFile *to);

// Makes a file like another, with the same mode, owner and times. A folder's copy is empty.
int file_copy(const char *from, const struct stat *status, const char *to);
// Writes all of the bytes.
int file_write(int fd, const char *bytes, gsize size);
