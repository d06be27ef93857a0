#include "worker/serve/child.h"

#include "base/bounds.h"
#include "base/units.h"

#include <gio/gio.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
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
    Subprocess process;
    char *folder;
} Dying;

void children_init(Children *children, Link *link) {
    *children = (Children){.link = link, .dying = g_array_new(false, false, sizeof(Dying))};
    for (ChildId id = 0; id < CHILD_COUNT; id++) children->each[id].output = g_string_new(NULL);
    folder_init(&children->folder);
}

static void reap(Children *children, bool waits) {
    for (guint i = children->dying->len; i-- > 0;) {
        Dying *dying = &g_array_index(children->dying, Dying, i);
        if (!waits && !subprocess_has_ended(&dying->process)) continue;
        subprocess_clear(&dying->process);
        folder_remove(dying->folder);
        g_free(dying->folder);
        g_array_remove_index_fast(children->dying, i);
    }
}

void children_clear(Children *children) {
    for (ChildId id = 0; id < CHILD_COUNT; id++) {
        child_stop(children, id);
        g_string_free(children->each[id].output, true);
    }
    reap(children, true);
    g_array_unref(children->dying);
    folder_clear(&children->folder);
}

void child_start(Children *children, ChildId id) {
    Child *child = &children->each[id];
    if (child->process.pid) return;
    g_autofree char *folder = folder_add(&children->folder);
    g_auto(GStrv) environment = folder_environment(folder);
    const SubprocessOptions options = {
        .argv = (const char *const[]){"warpwatch-worker", "--child", kinds[id].role, NULL},
        .path = "/proc/self/exe",
        .environment = (const char *const *)environment,
        .channel_number = RUNNER_FD,
        .head_bytes = LIMIT_OUTPUT_BYTES + 1,
        .leads_group = true,
        // That one finishes writing a program's files first, if it has begun.
        .end_signal = id == CHILD_PROGRAM ? SIGTERM : SIGKILL,
    };
    if (!subprocess_start(&child->process, &options, NULL)) {
        folder_remove(folder);
        return;
    }
    child->folder = g_steal_pointer(&folder);
    if (kinds[id].gives_way)
        setpriority(PRIO_PROCESS, (id_t)child->process.pid, getpriority(PRIO_PROCESS, 0) + 6);
    wire_init(&child->wire);
}

static void capture_output(Child *child) {
    GString *printed = child->process.output;
    subprocess_read_output(&child->process);
    gssize room = LIMIT_OUTPUT_BYTES + 1 - (gssize)child->output->len;
    g_string_append_len(child->output, printed->str, CLAMP(room, 0, (gssize)printed->len));
    g_string_truncate(printed, 0);
}

void child_stop(Children *children, ChildId id) {
    Child *child = &children->each[id];
    if (!child->process.output) return;
    // At work, these may have started a compiler or a user's program.
    bool may_have_started = child->owes && (!kinds[id].is_runner || id == CHILD_PROGRAM);
    if (may_have_started) subprocess_kill_tree(&child->process);
    capture_output(child);
    subprocess_kill(&child->process);
    g_array_append_val(children->dying, ((Dying){child->process, child->folder}));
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
                               {child ? child->process.channel_fd : -1, POLLIN, 0},
                               {child ? child->process.output_fd : -1, POLLIN, 0}};
    reap(children, false);
    turn_beat(&children->turn);
    link_beat(link);
    if (link_is_interrupted(link, error)) return false;
    if (children->dying->len && (ms < 0 || ms > REAP_MS)) ms = REAP_MS;
    if (poll(watched, G_N_ELEMENTS(watched), ms) <= 0) return true;
    if (watched[0].revents) link_read(link);
    if (child && watched[1].revents) wire_read(&child->wire, child->process.channel_fd);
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
    child->owes = child->process.pid != 0;
    child->asked_ns = clock_ns();
    // A child that has gone shows as the end of its replies.
    if (child->process.pid) wire_write(child->process.channel_fd, task);
    json_decref(task);
}

static void explain_death(Children *children, ChildId id, GError **error) {
    Subprocess *process = &children->each[id].process;
    subprocess_kill(process); // In case it only closed its socket.
    subprocess_wait(process);
    int status = process->status;
    child_stop(children, id);
    if (WIFEXITED(status)) {
        g_set_error(error, CHILD_ERROR, CHILD_DIED, "it called exit(%d)", WEXITSTATUS(status));
    } else {
        g_set_error(error, CHILD_ERROR, CHILD_DIED, "%s: %s", strsignal(WTERMSIG(status)),
                    subprocess_signal_meaning(WTERMSIG(status)));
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
    while (child->process.pid) {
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
    if (child->process.pid && !child->owes &&
        poll(&(struct pollfd){child->process.channel_fd, POLLIN, 0}, 1, 0) > 0)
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
