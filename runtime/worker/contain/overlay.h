// The files as a contained run sees them: the disk, with the run's own changes laid over it.
//
// It is a table from paths, as the run spells them, to where their contents lie:
//
//     /lab/out.txt   FOLDER/1    a file that the run made, or its copy of one that it writes to
//     /lab/old.txt   ""          removed
//     /lab/new       /lab/data   renamed, with all that is in it
//
// A path that is not there lies where its nearest ancestor in the table does, or else where it
// says.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    char *folder;       // Holds the copies.
    GStrv shared;       // As in ContainerOptions.
    GHashTable *places; // The table.
    GHashTable *paths;  // The same, backwards.
    guint copy_count;
} FileOverlay;

// Where a path leads.
typedef struct {
    char *path;         // Absolute, and through no link.
    char *place;        // Where it lies; NULL for one that was removed.
    struct stat status; // All zeros if nothing is there.
    bool is_diverted;   // The kernel, given the same path, would come to something else.
    bool is_shared;     // It is used as it is, and changes to it are not held back.
} FoundFile;

void found_clear(FoundFile *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FoundFile, found_clear)

// Takes the folder's path.
void overlay_init(FileOverlay *overlay, char *folder, const char *const *shared);
void overlay_clear(FileOverlay *overlay);
bool overlay_is_empty(const FileOverlay *overlay);
bool overlay_shares(const FileOverlay *overlay, const char *path);
// Whether a place is one of the run's own copies.
bool overlay_owns(const FileOverlay *overlay, const char *place);

// These return a string to g_free. The first gives NULL for a path that was removed.
char *overlay_place_of(const FileOverlay *overlay, const char *path);
char *overlay_path_of(const FileOverlay *overlay, const char *place);
char *overlay_new_place(FileOverlay *overlay);

// Follows a path for a thread, as the kernel would. `start` is the place of the folder that a
// relative path starts from. Returns 0 even if the last name is missing, or else an errno.
int overlay_find(const FileOverlay *overlay, pid_t thread, const char *start, const char *path,
                 bool follows_link, FoundFile *found);
// The names in a folder, in no order. Unless `always`, NULL if they are just those on the disk.
GPtrArray *overlay_list(const FileOverlay *overlay, const char *path, bool always);

// A place of NULL removes it.
void overlay_put(FileOverlay *overlay, const char *path, const char *place);
void overlay_move(FileOverlay *overlay, const char *from, const char *to);

// What follows `folder` in a path at or under it, which is "" or starts with a slash; or NULL.
const char *path_under(const char *path, const char *folder);
