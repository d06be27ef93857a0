#include "client/client.h"

#include "base/bounds.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "base/units.h"
#include "client/worker_command.h"
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { KEPT_WORDS_BYTES = 2048, FAREWELL_MS = 2000 };
// With the usual 64 KB, a large file would wake each side thousands of times.
enum { PIPE_BYTES = MIB };
// Files of earlier plans are kept up to these, so that going back to one sends nothing.
enum { SPARE_FILES = 32, SPARE_FILE_BYTES = 64 * MIB };
// Silence is counted in ticks and not by the clock, so that a suspended explorer does not wake to
// find its worker overdue.
enum { TICK_MS = PROTOCOL_BEAT_MS, NOTICE_TICKS = 3, SPARE_TICKS = 3, MOST_TICKS = 30 };

typedef struct {
    gsize bytes;
    bool in_use;
} SentFile;

struct Client {
    char *command;
    Subprocess process; // Its output is what it prints on standard error.
    int to_fd, from_fd;
    guint writer, reader, words_reader, ticker;
    Wire wire;
    GQueue unsent;     // Of GBytes.
    gsize sent;        // Of the first of those.
    GString *words;    // The latest that it printed on standard error.
    GHashTable *files; // The SentFile of each digest that the worker holds.
    bool remote, ready, echo, stalled;
    json_int_t awaited; // The id of the request whose last reply is still to come, or 0.
    double timeout_s;
    int silent_ticks;
    ClientListener *listener;
    void *data;
};

static void drop_unsent(Client *client) {
    g_queue_clear_full(&client->unsent, (GDestroyNotify)g_bytes_unref);
    client->sent = 0;
}

// One write at a time, so that the screen stays alive while a large file goes out.
static gboolean on_writable(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition,
                            void *data) {
    Client *client = data;
    gsize size = 0;
    const char *bytes = g_bytes_get_data(g_queue_peek_head(&client->unsent), &size);
    ssize_t count = write(client->to_fd, bytes + client->sent, size - client->sent);
    if (count > 0) client->sent += (gsize)count;
    if (client->sent == size) {
        g_bytes_unref(g_queue_pop_head(&client->unsent));
        client->sent = 0;
    }
    // A worker that has gone shows as the end of its replies.
    if (count < 0 && errno != EAGAIN && errno != EINTR) drop_unsent(client);
    if (client->unsent.length) return G_SOURCE_CONTINUE;
    client->writer = 0;
    return G_SOURCE_REMOVE;
}

static void send_bytes(Client *client, GBytes *bytes) {
    g_queue_push_tail(&client->unsent, bytes);
    if (!client->writer && on_writable(client->to_fd, G_IO_OUT, client))
        client->writer = g_unix_fd_add(client->to_fd, G_IO_OUT, on_writable, client);
}

// The listener may free the client.
static void report_loss(Client *client, GError *loss) {
    g_autoptr(GError) owned = loss;
    g_clear_handle_id(&client->reader, g_source_remove);
    g_clear_handle_id(&client->ticker, g_source_remove);
    client->listener(NULL, owned, client->data);
}

static bool has_terminal(void) {
    int fd = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) close(fd);
    return fd >= 0;
}

// How long a silence may last; 0 for no limit.
static int patience_ticks(const Client *client) {
    if (!client->remote) return MOST_TICKS;
    if (client->ready) return (int)MIN(client->timeout_s + 1 + SPARE_TICKS, MOST_TICKS);
    // A command that has spoken may be in a queue, and one with a terminal at a password prompt.
    bool may_be_waiting = client->words->len || has_terminal();
    return may_be_waiting ? 0 : (int)(3 * client->timeout_s) + 1 + SPARE_TICKS;
}

static gboolean on_tick(void *data) {
    Client *client = data;
    if (client->ready && !client->awaited) {
        client->ticker = 0;
        return G_SOURCE_REMOVE;
    }
    int ticks = ++client->silent_ticks, patience = patience_ticks(client);
    if (client->echo && ticks == NOTICE_TICKS && !client->words->len) {
        g_autofree char *command = text_printable(client->command, false);
        fprintf(stderr, "Waiting for %s to start. Ctrl-C gives up.\n", command);
    }
    if (!patience || ticks < patience) return G_SOURCE_CONTINUE;
    client->stalled = true;
    const char *what = client->ready ? "stopped answering" : "did not start";
    const char *advice = client->remote ? "; check the connection, or raise --timeout" : "";
    report_loss(client, g_error_new(WW_ERROR, ERROR_LOST, "%s %s: nothing came for %d s%s",
                                    client->command, what, ticks * TICK_MS / 1000, advice));
    return G_SOURCE_REMOVE;
}

static void start_ticking(Client *client) {
    if (client->ticker) return;
    client->silent_ticks = 0;
    client->ticker = g_timeout_add(TICK_MS, on_tick, client);
}

void client_send(Client *client, json_t *message) {
    if (json_whole(message, "id")) {
        client->awaited = json_whole(message, "id");
        start_ticking(client);
    }
    char *line = json_dumps(message, JSON_COMPACT);
    gsize length = strlen(line);
    line[length] = '\n';
    json_decref(message);
    send_bytes(client, g_bytes_new_take(line, length + 1));
}

void client_send_file(Client *client, const char *digest, GBytes *bytes) {
    SentFile file = {g_bytes_get_size(bytes), true};
    if (!g_hash_table_insert(client->files, g_strdup(digest), g_memdup2(&file, sizeof file)))
        return;
    // The bytes follow their line as they are. As JSON they would take ten times as long.
    client_send(client, json_pack("{s:s, s:s, s:I}", "op", "file", "digest", digest, "bytes",
                                  (json_int_t)file.bytes));
    send_bytes(client, g_bytes_ref(bytes));
}

void client_trim_files(Client *client) {
    GHashTableIter each;
    void *digest = NULL, *value = NULL;
    gsize spare_bytes = 0, spare_files = 0;
    g_hash_table_iter_init(&each, client->files);
    while (g_hash_table_iter_next(&each, &digest, &value)) {
        SentFile *file = value;
        if (file->in_use) {
            file->in_use = false;
        } else if (spare_files < SPARE_FILES && spare_bytes + file->bytes <= SPARE_FILE_BYTES) {
            spare_files++;
            spare_bytes += file->bytes;
        } else {
            client_send(client, json_pack("{s:s, s:s}", "op", "forget", "digest", digest));
            g_hash_table_iter_remove(&each);
        }
    }
}

static bool read_words(Client *client) {
    char block[4096];
    ssize_t count = read(client->process.output_fd, block, sizeof block - 1);
    if (count <= 0) return count < 0 && (errno == EAGAIN || errno == EINTR);
    block[count] = '\0';
    g_strdelimit(block, "\r", ' ');
    g_autofree char *printable = text_printable(block, true);
    if (client->echo) fputs(printable, stderr);
    g_string_append(client->words, printable);
    if (client->words->len > KEPT_WORDS_BYTES)
        g_string_erase(client->words, 0, (gssize)(client->words->len - KEPT_WORDS_BYTES));
    return true;
}

static gboolean on_words(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition, void *data) {
    Client *client = data;
    if (!read_words(client)) client->words_reader = 0;
    return client->words_reader != 0;
}

static GError *explain_loss(Client *client) {
    client->echo = false;
    read_words(client);
    g_autofree char *said =
        text_printable(client->words->len ? client->words->str : client->wire.stray->str, true);
    const char *last = strrchr(g_strstrip(said), '\n');
    return g_error_new(WW_ERROR, ERROR_LOST, "%s %s%s%s", client->command,
                       client->ready ? "ended" : "did not start", *said ? ": " : "",
                       last ? last + 1 : said);
}

static GError *check_greeting(Client *client, const json_t *message) {
    if (json_int(message, "warpwatch") == PROTOCOL_VERSION) {
        client->ready = true;
        g_string_truncate(client->words, 0);
        g_string_truncate(client->wire.stray, 0);
    }
    if (client->ready || !json_object_get(message, "warpwatch")) return NULL;
    return g_error_new(WW_ERROR, ERROR_LOST,
                       "%s is version %s with protocol %d, and this warpwatch is %s with protocol "
                       "%d; install the same at both ends",
                       client->command, json_text_or(message, "version", "unknown"),
                       json_int(message, "warpwatch"), WW_VERSION, PROTOCOL_VERSION);
}

static gboolean on_readable(int fd, G_GNUC_UNUSED GIOCondition condition, void *data) {
    Client *client = data;
    g_autoptr(GError) loss = NULL;
    wire_read(&client->wire, fd);
    client->silent_ticks = 0;
    for (json_t *message; !loss && (message = wire_next(&client->wire)); json_decref(message)) {
        if (!client->ready) loss = check_greeting(client, message);
        if (json_flag(message, "done") && json_whole(message, "id") == client->awaited)
            client->awaited = 0;
        if (client->ready && !json_flag(message, "alive"))
            client->listener(message, NULL, client->data);
    }
    if (!loss && client->wire.ended) loss = explain_loss(client);
    if (!loss) return G_SOURCE_CONTINUE;
    report_loss(client, g_steal_pointer(&loss));
    return G_SOURCE_REMOVE;
}

static bool start_worker(Client *client, GStrv argv, GError **error) {
    int requests[2] = {-1, -1}, replies[2] = {-1, -1};
    bool started = g_unix_open_pipe(requests, FD_CLOEXEC, error) &&
                   g_unix_open_pipe(replies, FD_CLOEXEC, error);
    const PassedFd fds[] = {{requests[0], STDIN_FILENO}, {replies[1], STDOUT_FILENO}};
    const SubprocessOptions options = {.argv = (const char *const *)argv,
                                       .fds = fds,
                                       .fd_count = G_N_ELEMENTS(fds),
                                       .outlives_us = true};
    if (started) started = subprocess_start(&client->process, &options, error);
    close(requests[0]);
    close(replies[1]);
    client->to_fd = requests[1];
    client->from_fd = replies[0];
    if (started) return true;
    close(client->to_fd);
    close(client->from_fd);
    return false;
}

Client *client_new(const char *via, const char *worker, double timeout_s, ClientListener *listener,
                   void *data, GError **error) {
    g_auto(GStrv) argv = worker_command(via, worker, error);
    Client started = {
        .remote = via != NULL, .timeout_s = timeout_s, .listener = listener, .data = data};
    if (!argv || !start_worker(&started, argv, error)) return NULL;
    Client *client = g_memdup2(&started, sizeof started);
    client->command = via ? g_strdup_printf("`%s %s`", via, argv[g_strv_length(argv) - 1])
                          : g_strdup("the worker");
    client->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    client->words = g_string_new(NULL);
    wire_init(&client->wire);
    fcntl(client->to_fd, F_SETPIPE_SZ, PIPE_BYTES);
    g_unix_set_fd_nonblocking(client->to_fd, true, NULL);
    client->words_reader =
        g_unix_fd_add(client->process.output_fd, G_IO_IN | G_IO_HUP, on_words, client);
    client->reader = g_unix_fd_add(client->from_fd, G_IO_IN | G_IO_HUP, on_readable, client);
    start_ticking(client);
    return client;
}

void client_free(Client *client) {
    if (!client) return;
    g_clear_handle_id(&client->writer, g_source_remove);
    g_clear_handle_id(&client->reader, g_source_remove);
    g_clear_handle_id(&client->words_reader, g_source_remove);
    g_clear_handle_id(&client->ticker, g_source_remove);
    close(client->to_fd);
    close(client->from_fd);
    // A command that is still waiting, for a password, in a queue or on a dead link, would not
    // notice the end of its input.
    if (!client->ready || client->stalled) kill(client->process.pid, SIGTERM);
    for (gint64 start = clock_ns(); !subprocess_has_ended(&client->process); g_usleep(500)) {
        if (clock_ms_since(start) > FAREWELL_MS) break;
    }
    subprocess_clear(&client->process);
    wire_clear(&client->wire);
    drop_unsent(client);
    g_hash_table_unref(client->files);
    g_string_free(client->words, true);
    g_free(client->command);
    g_free(client);
}

bool client_is_ready(const Client *client) {
    return client->ready;
}

void client_set_echo(Client *client, bool echo) {
    client->echo = echo;
}
