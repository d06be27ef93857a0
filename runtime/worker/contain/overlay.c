#include "worker/contain/overlay.h"

#include <errno.h>
#include <string.h>

enum { MOST_LINKS = 40 }; // As in the kernel.

void found_clear(FoundFile *found) {
    g_free(found->path);
    g_free(found->place);
    *found = (FoundFile){0};
}

void overlay_init(FileOverlay *overlay, char *folder, const char *const *shared) {
    *overlay = (FileOverlay){
        .folder = folder,
        .shared = g_strdupv((char **)shared),
        .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
}

void overlay_clear(FileOverlay *overlay) {
    g_free(overlay->folder);
    g_strfreev(overlay->shared);
    g_hash_table_unref(overlay->places);
    g_hash_table_unref(overlay->paths);
}

bool overlay_is_empty(const FileOverlay *overlay) {
    return g_hash_table_size(overlay->places) == 0;
}

const char *path_under(const char *path, const char *folder) {
    if (g_str_equal(folder, "/")) return path;
    if (!g_str_has_prefix(path, folder)) return NULL;
    const char *rest = path + strlen(folder);
    return *rest == '\0' || *rest == '/' ? rest : NULL;
}

bool overlay_owns(const FileOverlay *overlay, const char *place) {
    return place && path_under(place, overlay->folder);
}

static bool is_of_a_process(const char *path) {
    return g_str_has_prefix(path, "/proc/") && g_ascii_isdigit(path[strlen("/proc/")]);
}

bool overlay_shares(const FileOverlay *overlay, const char *path) {
    for (char **each = overlay->shared; each && *each; each++) {
        size_t length = strcspn(*each, "*");
        if ((*each)[length] ? strncmp(path, *each, length) == 0 : path_under(path, *each) != NULL)
            return true;
    }
    return is_of_a_process(path) || overlay_owns(overlay, path);
}

static char *translate(GHashTable *table, const char *path) {
    g_autofree char *head = g_strdup(path);
    for (char *slash; (slash = strrchr(head, '/')); *slash = '\0') {
        const char *other = g_hash_table_lookup(table, head);
        if (other) return *other ? g_strconcat(other, path + strlen(head), NULL) : NULL;
    }
    return g_strdup(path);
}

char *overlay_place_of(const FileOverlay *overlay, const char *path) {
    return translate(overlay->places, path);
}

char *overlay_path_of(const FileOverlay *overlay, const char *place) {
    return translate(overlay->paths, place);
}

char *overlay_new_place(FileOverlay *overlay) {
    return g_strdup_printf("%s/%u", overlay->folder, ++overlay->copy_count);
}

// Following a path.

typedef struct {
    const FileOverlay *overlay;
    pid_t thread;
    GString *done; // The part that has been followed, which is empty at the root.
    GString *rest;
    int links;
    FoundFile *found;
} PathWalk;

static int look_at(PathWalk *walk) {
    FoundFile *found = walk->found;
    g_free(found->path);
    g_free(found->place);
    found->path = g_strdup(walk->done->len ? walk->done->str : "/");
    found->place = overlay_place_of(walk->overlay, found->path);
    found->is_diverted |= g_strcmp0(found->place, found->path) != 0;
    found->is_shared = overlay_shares(walk->overlay, found->path);
    if (found->place && lstat(found->place, &found->status) == 0) return 0;
    found->status = (struct stat){0};
    return found->place ? errno : ENOENT;
}

static void go_up(PathWalk *walk) {
    const char *slash = strrchr(walk->done->str, '/');
    if (slash) g_string_truncate(walk->done, (gsize)(slash - walk->done->str));
}

static void go_down(PathWalk *walk, const char *name) {
    bool is_self = g_str_equal(name, "self") || g_str_equal(name, "thread-self");
    if (is_self && g_str_equal(walk->done->str, "/proc")) {
        g_string_append_printf(walk->done, "/%d", walk->thread);
    } else {
        g_string_append_printf(walk->done, "/%s", name);
    }
}

// A process's links lead straight to what it has open. NULL for a pipe, or a file with no name.
static char *read_link(const PathWalk *walk) {
    const FoundFile *found = walk->found;
    g_autofree char *target = g_file_read_link(found->place, NULL);
    if (!target || !is_of_a_process(found->path)) return g_steal_pointer(&target);
    struct stat status;
    if (*target != '/' || lstat(target, &status) != 0) return NULL;
    return overlay_owns(walk->overlay, target) && !S_ISDIR(status.st_mode)
               ? g_steal_pointer(&target)
               : overlay_path_of(walk->overlay, target);
}

static int follow_link(PathWalk *walk) {
    g_autofree char *target = read_link(walk);
    if (!target) {
        g_string_truncate(walk->rest, 0);
        return 0;
    }
    if (++walk->links > MOST_LINKS) return ELOOP;
    go_up(walk);
    if (*target == '/') g_string_truncate(walk->done, 0);
    g_string_prepend(walk->rest, target);
    return 0;
}

static int take_step(PathWalk *walk, bool follows_link) {
    GString *rest = walk->rest;
    size_t slashes = strspn(rest->str, "/"), length = strcspn(rest->str + slashes, "/");
    g_autofree char *name = g_strndup(rest->str + slashes, length);
    g_string_erase(rest, 0, (gssize)(slashes + length));
    bool is_last = rest->str[strspn(rest->str, "/")] == '\0';
    if (g_str_equal(name, "..")) {
        go_up(walk);
    } else if (length && !g_str_equal(name, ".")) {
        go_down(walk, name);
    }
    int failure = look_at(walk);
    if (failure == ENOENT && is_last) {
        g_string_truncate(rest, 0);
        return 0;
    }
    if (failure) return failure;
    mode_t mode = walk->found->status.st_mode;
    if (S_ISLNK(mode) && (follows_link || rest->len)) return follow_link(walk);
    return rest->len && !S_ISDIR(mode) ? ENOTDIR : 0;
}

int overlay_find(const FileOverlay *overlay, pid_t thread, const char *start, const char *path,
                 bool follows_link, FoundFile *found) {
    g_autoptr(GString) done = g_string_new(NULL), rest = g_string_new(path);
    *found = (FoundFile){0};
    if (*path != '/') {
        if (!start || *start != '/') return start ? ENOTDIR : EBADF;
        g_autofree char *folder = overlay_path_of(overlay, start);
        found->is_diverted = !g_str_equal(folder, start);
        if (!g_str_equal(folder, "/")) g_string_assign(done, folder);
    }
    PathWalk walk = {overlay, thread, done, rest, .found = found};
    int failure = rest->len ? 0 : ENOENT;
    while (!failure && rest->len) failure = take_step(&walk, follows_link);
    return failure;
}

// Listing and changing the table.

// NULL unless the path is directly inside the folder.
static const char *name_in(const char *path, const char *folder) {
    const char *rest = path_under(path, folder);
    return rest && *rest && !strchr(rest + 1, '/') ? rest + 1 : NULL;
}

GPtrArray *overlay_list(const FileOverlay *overlay, const char *path, bool always) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    void *entry = NULL, *place = NULL;
    bool differs = false;
    struct stat status;
    g_hash_table_iter_init(&each, overlay->places);
    while (g_hash_table_iter_next(&each, &entry, &place)) {
        const char *name = name_in(entry, path);
        differs |= name != NULL;
        if (name && lstat(place, &status) == 0) g_ptr_array_add(names, g_strdup(name));
    }
    if (!differs && !always) return NULL;
    g_autofree char *folder = overlay_place_of(overlay, path);
    g_autoptr(GDir) disk = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; disk && (name = g_dir_read_name(disk));) {
        g_autofree char *whole = g_build_filename(path, name, NULL);
        if (!g_hash_table_contains(overlay->places, whole)) g_ptr_array_add(names, g_strdup(name));
    }
    return g_steal_pointer(&names);
}

static void forget(FileOverlay *overlay, const char *path) {
    const char *place = g_hash_table_lookup(overlay->places, path);
    if (place && g_strcmp0(g_hash_table_lookup(overlay->paths, place), path) == 0)
        g_hash_table_remove(overlay->paths, place);
    g_hash_table_remove(overlay->places, path);
}

void overlay_put(FileOverlay *overlay, const char *path, const char *place) {
    forget(overlay, path);
    g_hash_table_insert(overlay->places, g_strdup(path), g_strdup(place ? place : ""));
    if (place && *place) g_hash_table_insert(overlay->paths, g_strdup(place), g_strdup(path));
}

static GStrv entries_inside(const FileOverlay *overlay, const char *folder) {
    g_autoptr(GStrvBuilder) inside = g_strv_builder_new();
    GHashTableIter each;
    void *path = NULL;
    g_hash_table_iter_init(&each, overlay->places);
    while (g_hash_table_iter_next(&each, &path, NULL)) {
        const char *rest = path_under(path, folder);
        if (rest && *rest) g_strv_builder_add(inside, path);
    }
    return g_strv_builder_end(inside);
}

static void move_contents(FileOverlay *overlay, const char *from, const char *to) {
    g_auto(GStrv) replaced = entries_inside(overlay, to), moved = entries_inside(overlay, from);
    for (char **path = replaced; *path; path++) forget(overlay, *path);
    for (char **path = moved; *path; path++) {
        g_autofree char *renamed = g_strconcat(to, path_under(*path, from), NULL);
        overlay_put(overlay, renamed, g_hash_table_lookup(overlay->places, *path));
        forget(overlay, *path);
    }
}

void overlay_move(FileOverlay *overlay, const char *from, const char *to) {
    g_autofree char *place = overlay_place_of(overlay, from);
    if (place && g_file_test(place, G_FILE_TEST_IS_DIR)) move_contents(overlay, from, to);
    overlay_put(overlay, from, NULL);
    overlay_put(overlay, to, place);
}
