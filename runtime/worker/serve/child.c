#include "worker/serve/child.h"

#include "base/bounds.h"
#include "base/units.h"

#include <gio/gio.h>
#include <glib-unix.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct {
    const char *role; // As tasks_serve knows it.
    int patience_ms;  // How long an interrupted task may take before a new child is quicker.
    bool is_runner;   // It holds a plan from one task to the next.
    bool gives_way;   // Where cores are few, the compile that everything waits for goes first.
} kinds[CHILD_COUNT] = {
    [CHILD_NVRTC] = {"nvrtc", 1500, false},
    [CHILD_COUNTS_NVRTC] = {"nvrtc", 1500, .gives_way = true},
    [CHILD_HAZARDS_NVRTC] = {"nvrtc", 1500, .gives_way = true},
    [CHILD_HOST_BUILDER] = {"tools", 1000, false},
    [CHILD_CPU_BUILDER] = {"tools", 0, false},
    [CHILD_MONITOR] = {"tools", 2000, false},
    [CHILD_GPU] = {"gpu", 600, true},
    [CHILD_COLD] = {"gpu", 0, true},
    [CHILD_SUBMISSION_NVRTC] = {"nvrtc", 300, false},
    [CHILD_MARKER] = {"simulator", 20, true},
    [CHILD_HOST] = {"host", 20, true},
    [CHILD_CPU] = {"cpu", 20, true},
    [CHILD_PROGRAM] = {"program", 300, true},
    [CHILD_SIMULATOR] = {"simulator", 100, true},
};

enum {
    REAP_MS = 50,      // How often a wait looks for children that have finished dying.
    LAST_WORD_MS = 500 // What a reply that has begun to come is allowed beyond its limit.
};

typedef struct {
    GPid pid;
    char *folder;
} Dying;

void children_init(Children *children, Link *link) {
    *children = (Children){.link = link, .dying = g_array_new(false, false, sizeof(Dying))};
    for (ChildId id = 0; id < CHILD_COUNT; id++) children->each[id].output = g_string_new(NULL);
    folder_init(&children->folder);
}

static void reap(Children *children, int options) {
    for (guint i = children->dying->len; i-- > 0;) {
        Dying dying = g_array_index(children->dying, Dying, i);
        if (waitpid(dying.pid, NULL, options) == 0) continue;
        folder_remove(dying.folder);
        g_free(dying.folder);
        g_array_remove_index_fast(children->dying, i);
    }
}

void children_clear(Children *children) {
    for (ChildId id = 0; id < CHILD_COUNT; id++) {
        child_stop(children, id);
        g_string_free(children->each[id].output, true);
    }
    reap(children, 0);
    g_array_unref(children->dying);
    folder_clear(&children->folder);
}

static bool spawn(Child *child, const char *role, int socket_fd, int output_fd) {
    const char *const argv[] = {"/proc/self/exe", "warpwatch-worker", "--child", role, NULL};
    g_auto(GStrv) environment = g_get_environ();
    if (child->folder) environment = g_environ_setenv(environment, "TMPDIR", child->folder, true);
    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDIN_FROM_DEV_NULL;
    return g_spawn_async_with_pipes_and_fds(
        NULL, argv, (const char *const *)environment, flags, NULL, NULL, -1, output_fd, output_fd,
        &socket_fd, &(int){RUNNER_FD}, 1, &child->pid, NULL, NULL, NULL, NULL);
}

void child_start(Children *children, ChildId id) {
    Child *child = &children->each[id];
    int sockets[2] = {-1, -1}, output[2] = {-1, -1};
    if (child->pid) return;
    child->folder = folder_add(&children->folder);
    bool started = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                   g_unix_open_pipe(output, FD_CLOEXEC, NULL) &&
                   spawn(child, kinds[id].role, sockets[1], output[1]);
    close(sockets[1]);
    close(output[1]);
    if (!started) {
        close(sockets[0]);
        close(output[0]);
        folder_remove(child->folder);
        g_clear_pointer(&child->folder, g_free);
        child->pid = 0;
        return;
    }
    if (kinds[id].gives_way)
        setpriority(PRIO_PROCESS, (id_t)child->pid, getpriority(PRIO_PROCESS, 0) + 6);
    child->fd = sockets[0];
    child->output_fd = output[0];
    g_unix_set_fd_nonblocking(child->output_fd, true, NULL);
    wire_init(&child->wire);
}

static void capture_output(Child *child) {
    char block[65536];
    // Bounded, so that a child that prints without end still meets its limit.
    for (int round = 0; round < 16; round++) {
        ssize_t count = read(child->output_fd, block, sizeof block);
        if (count <= 0) return;
        gssize room = LIMIT_OUTPUT_BYTES + 1 - (gssize)child->output->len;
        g_string_append_len(child->output, block, CLAMP(room, 0, count));
    }
}

// The group holds a compiler's own children. A child that has only just started has no group yet.
static void kill_with_group(GPid pid) {
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
}

void child_stop(Children *children, ChildId id) {
    Child *child = &children->each[id];
    if (!child->pid) return;
    kill_with_group(child->pid);
    g_array_append_val(children->dying, ((Dying){child->pid, child->folder}));
    capture_output(child);
    close(child->fd);
    close(child->output_fd);
    wire_clear(&child->wire);
    g_free(child->awaited);
    g_free(child->warmed);
    g_free(child->warmed_code);
    *child = (Child){.output = child->output};
}

void children_stop_runners(Children *children) {
    for (ChildId id = 0; id < CHILD_COUNT; id++) {
        if (kinds[id].is_runner) child_stop(children, id);
    }
}

// Waits for the front end, or for `child`, which may be NULL.
static bool wait_for(Children *children, Child *child, int ms, GError **error) {
    Link *link = children->link;
    struct pollfd watched[] = {{STDIN_FILENO, POLLIN, 0},
                               {child ? child->fd : -1, POLLIN, 0},
                               {child ? child->output_fd : -1, POLLIN, 0}};
    reap(children, WNOHANG);
    turn_beat(&children->turn);
    link_beat(link);
    if (link_is_interrupted(link, error)) return false;
    if (children->dying->len && (ms < 0 || ms > REAP_MS)) ms = REAP_MS;
    if (poll(watched, G_N_ELEMENTS(watched), ms) <= 0) return true;
    if (watched[0].revents) link_read(link);
    if (child && watched[1].revents) wire_read(&child->wire, child->fd);
    if (child && (watched[1].revents || watched[2].revents)) capture_output(child);
    return !link_is_interrupted(link, error);
}

bool children_pause(Children *children, int ms, GError **error) {
    return wait_for(children, NULL, ms, error);
}

bool children_reap(Children *children, GError **error) {
    for (gint64 start = clock_ns(); children->dying->len && clock_ms_since(start) < 5000;) {
        if (!children_pause(children, 1, error)) return false;
    }
    return true;
}

void child_send(Children *children, ChildId id, json_t *task) {
    Child *child = &children->each[id];
    child_start(children, id);
    child->owes = child->pid != 0;
    child->asked_ns = clock_ns();
    // A child that has gone shows as the end of its replies.
    if (child->pid) wire_write(child->fd, task);
    json_decref(task);
}

static const char *meaning_of(int signal_number) {
    switch (signal_number) {
    case SIGSEGV:
    case SIGBUS: return "a bad pointer, or an index far out of bounds";
    case SIGFPE: return "a division by zero";
    case SIGABRT: return "a failed assert, or a damaged heap";
    case SIGKILL: return "by the system or another program";
    default: return "an unexpected signal";
    }
}

static void explain_death(Children *children, ChildId id, GError **error) {
    GPid pid = children->each[id].pid;
    siginfo_t end = {0};
    kill_with_group(pid); // In case it only closed its socket.
    waitid(P_PID, (id_t)pid, &end, WEXITED | WNOWAIT);
    child_stop(children, id);
    if (end.si_code == CLD_EXITED) {
        g_set_error(error, CHILD_ERROR, CHILD_DIED, "it called exit(%d)", end.si_status);
    } else {
        g_set_error(error, CHILD_ERROR, CHILD_DIED, "%s: %s", strsignal(end.si_status),
                    meaning_of(end.si_status));
    }
}

// Takes the reply's reference.
static json_t *accept_reply(Children *children, ChildId id, json_t *reply, GError **error) {
    Child *child = &children->each[id];
    child->owes = false;
    g_clear_pointer(&child->awaited, g_free);
    if (!wire_failed(reply, error)) return reply;
    if (kinds[id].is_runner && json_int(reply, "code") != ERROR_INPUT) child_stop(children, id);
    json_decref(reply);
    return NULL;
}

json_t *child_receive(Children *children, ChildId id, double limit_s, GError **error) {
    Child *child = &children->each[id];
    double allowed_s = limit_s;
    // Lateness is noted before a wait and acted on after it, so that a worker that was itself held
    // up still takes the reply that came meanwhile.
    double late_ms = -1;
    while (child->pid) {
        g_autoptr(json_t) reply = wire_next(&child->wire);
        double asked_s = 0;
        if (reply && !sign_read(reply, &asked_s))
            return accept_reply(children, id, g_steal_pointer(&reply), error);
        if (reply) {
            child->asked_ns = clock_ns();
            allowed_s = asked_s > 0 ? MIN(limit_s, asked_s) : limit_s;
            late_ms = -1;
            continue;
        }
        if (child->wire.ended) {
            explain_death(children, id, error);
            return NULL;
        }
        if (late_ms > (child->wire.pending->len ? LAST_WORD_MS : 0)) {
            child_stop(children, id);
            g_set_error(error, CHILD_ERROR, CHILD_TIMED_OUT, "%g s", allowed_s);
            return NULL;
        }
        late_ms = clock_ms_since(child->asked_ns) - 1000 * allowed_s;
        int least_ms = child->wire.pending->len ? 1 : 0;
        if (!wait_for(children, child, (int)CLAMP(1 - late_ms, least_ms, TURN_BEAT_MS), error))
            return NULL;
    }
    g_set_error_literal(error, CHILD_ERROR, CHILD_DIED, "no process could be started");
    return NULL;
}

bool child_settle(Children *children, ChildId id, GError **error) {
    Child *child = &children->each[id];
    // One that died while idle is simply replaced.
    if (child->pid && !child->owes && poll(&(struct pollfd){child->fd, POLLIN, 0}, 1, 0) > 0)
        child_stop(children, id);
    if (!child->owes) return true;
    g_autoptr(GError) failure = NULL;
    json_decref(child_receive(children, id, kinds[id].patience_ms / 1000.0, &failure));
    if (!link_interrupted_by(failure)) return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool children_settle_runners(Children *children, GError **error) {
    for (ChildId id = 0; id < CHILD_COUNT; id++) {
        // Whatever comes next will want the driver that this one is starting.
        bool opening = id == CHILD_GPU && !children->each[id].opened;
        if (kinds[id].is_runner && !opening && !child_settle(children, id, error)) return false;
    }
    return true;
}

json_t *child_ask(Children *children, ChildId id, json_t *task, double limit_s, GError **error) {
    g_autoptr(json_t) owned = task;
    // A runner that owes nothing holds the plan in hand. Replacing it now would hide its death.
    bool holds_plan = kinds[id].is_runner && !children->each[id].owes;
    if (!holds_plan && !child_settle(children, id, error)) return NULL;
    child_send(children, id, g_steal_pointer(&owned));
    return child_receive(children, id, limit_s, error);
}
