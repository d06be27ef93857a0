#include "worker/serve/link.h"

#include "base/bounds.h"
#include "base/units.h"
#include "config.h"

#include <gio/gio.h>
#include <unistd.h>

static void send_message(Link *link, const json_t *message) {
    if (!wire_write(STDOUT_FILENO, message)) link->input.ended = true;
    link->wrote_ns = clock_ns();
}

void link_init(Link *link) {
    *link = (Link){.files = blob_table_new(), .unwanted = g_ptr_array_new_with_free_func(g_free)};
    wire_init(&link->input);
    // The empty line ends any login banner that lacks a line feed of its own.
    link->input.ended = write(STDOUT_FILENO, "\n", 1) != 1;
    g_autoptr(json_t) hello =
        json_pack("{s:i, s:s}", "warpwatch", PROTOCOL_VERSION, "version", WW_VERSION);
    send_message(link, hello);
}

void link_clear(Link *link) {
    wire_clear(&link->input);
    json_decref(link->request);
    json_decref(link->next);
    g_hash_table_unref(link->files);
    g_ptr_array_unref(link->unwanted);
    blob_free(link->arriving);
}

static void start_file(Link *link, const char *digest, gint64 bytes) {
    guint place = 0;
    if (g_ptr_array_find_with_equal_func(link->unwanted, digest, g_str_equal, &place))
        g_ptr_array_remove_index_fast(link->unwanted, place);
    link->bytes_due = MAX(bytes, 0);
    if (bytes <= LIMIT_INPUT_FILE_BYTES && !g_hash_table_contains(link->files, digest))
        link->arriving = blob_new(digest, NULL, 0, NULL);
}

// Moves what has come of a file into its blob. A file that cannot be kept is dropped, and the plan
// that needs it then says so.
static void continue_file(Link *link) {
    GString *pending = link->input.pending;
    gsize count = MIN(pending->len, (gsize)link->bytes_due);
    if (link->arriving && !blob_append(link->arriving, pending->str, count))
        g_clear_pointer(&link->arriving, blob_free);
    g_string_erase(pending, 0, (gssize)count);
    link->bytes_due -= (gint64)count;
    if (link->bytes_due > 0 || !link->arriving) return;
    g_hash_table_insert(link->files, link->arriving->key, link->arriving);
    link->arriving = NULL;
}

void link_read(Link *link) {
    wire_read(&link->input, STDIN_FILENO);
    for (continue_file(link); link->bytes_due == 0; continue_file(link)) {
        g_autoptr(json_t) message = wire_next(&link->input);
        if (!message) return;
        const char *op = json_text_or(message, "op", "");
        const char *digest = json_text_or(message, "digest", "");
        if (g_str_equal(op, "file")) {
            start_file(link, digest, json_whole(message, "bytes"));
        } else if (g_str_equal(op, "forget")) {
            g_ptr_array_add(link->unwanted, g_strdup(digest));
        } else {
            json_replace(&link->next, g_steal_pointer(&message));
        }
    }
}

void link_drop_unwanted(Link *link) {
    for (guint i = 0; i < link->unwanted->len; i++)
        g_hash_table_remove(link->files, g_ptr_array_index(link->unwanted, i));
    g_ptr_array_set_size(link->unwanted, 0);
}

bool link_is_interrupted(const Link *link, GError **error) {
    if (!link->next && !link->input.ended) return false;
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "a newer request came");
    return true;
}

bool link_interrupted_by(const GError *error) {
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

void link_reply(Link *link, json_t *reply, bool last) {
    g_autoptr(json_t) message = reply;
    json_object_set(message, "id", json_object_get(link->request, "id"));
    if (last) json_object_set_new(message, "done", json_true());
    send_message(link, message);
}

void link_progress(Link *link, const char *text) {
    link_reply(link, json_pack("{s:s}", "progress", text), false);
}

void link_beat(Link *link) {
    bool awaited = link->request || link->bytes_due > 0;
    if (!awaited || clock_ms_since(link->wrote_ns) < PROTOCOL_BEAT_MS) return;
    g_autoptr(json_t) beat = json_pack("{s:b}", "alive", true);
    send_message(link, beat);
}
