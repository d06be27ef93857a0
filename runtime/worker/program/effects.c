#include "worker/program/effects.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 1000 };

bool effects_are_due(const Effects *effects, gint64 id) {
    return id && id != effects->id;
}

const Container *effects_committed(const Effects *effects, const char *program) {
    return g_strcmp0(program, effects->program) == 0 ? effects->committed : NULL;
}

void effects_expect(Effects *effects, gint64 id, const char *program) {
    container_free(effects->committed);
    g_free(effects->program);
    *effects = (Effects){id, g_strdup(program)};
}

static void list_files(Capture *capture, const GPtrArray *paths, bool removed,
                       const Sources *sources) {
    g_autofree char *here = sources_locate_data(sources, sources->recipe->base);
    g_autofree char *real = realpath(here, NULL);
    g_autofree char *base = g_strconcat(real ? real : here, "/", NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *name = paths->pdata[i];
        if (g_str_has_prefix(name, base) && name[strlen(base)]) {
            name += strlen(base);
        } else if (sources->recipe->travelled && g_str_has_prefix(name, sources->root)) {
            name += strlen(sources->root);
        }
        if (capture->files->len == MOST_LISTED) {
            capture->files_cut++;
            continue;
        }
        g_array_append_val(capture->files, ((CapturedFile){g_utf8_make_valid(name, -1), removed}));
    }
}

// A clause, or NULL. A program that crashed has still come to its own end, as it would in a shell.
static const char *reason_to_discard(const Process *process, const Capture *capture) {
    if (process->options.repeat) return "warpwatch made this run for itself";
    if (process->state == PROCESS_TIMED_OUT) return "it was stopped before its end";
    if (process->state == PROCESS_SIGNALLED && process->code == SIGKILL)
        return "it was killed before its end";
    if (process->left_writer) return "a process that it started was stopped before its end";
    if (capture->untrusted) return "the simulator did not compute all of its data";
    return NULL;
}

static void note_containment(Capture *capture, const Process *process) {
    const char *text = NULL;
    if (process->left_processes)
        text = "A process that it started was still running at the time limit, and was stopped.";
    switch (container_containment(process->container)) {
    case CONTAINED_FULLY: break;
    case CONTAINED_READ_ONLY:
        text = "It was not allowed to write any file. This system forbids ptrace, without which "
               "its writes cannot be held back. Set " CONTAINER_OFF_VARIABLE "=1 to let each of "
               "warpwatch's runs of it write.";
        break;
    case CONTAINED_NOT_AT_ALL:
        text =
            CONTAINER_OFF_VARIABLE " is set, so each of warpwatch's runs of it writes its files, "
                                   "even one that is repeated, sampled or cut short.";
        break;
    }
    if (text) capture_add_mistake(capture, MISTAKE_CONTAINED, NULL, 0, 0, g_strdup(text));
}

void effects_settle(Effects *effects, Process *process, const Sources *sources, Capture *capture) {
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(g_free);
    note_containment(capture, process);
    container_list_changes(process->container, written, removed);
    if (!written->len && !removed->len) return;
    list_files(capture, written, false, sources);
    list_files(capture, removed, true, sources);
    capture->files_elsewhere = sources->recipe->travelled;
    capture->unkept = g_strdup(reason_to_discard(process, capture));
    if (capture->unkept) return;
    g_autoptr(GError) failure = NULL;
    if (!container_commit(process->container, &failure)) {
        g_autofree char *cause = g_utf8_make_valid(failure->message, -1);
        capture->unkept =
            g_strdup_printf("only what came before this failure reached the disk: %s", cause);
    }
    g_assert(!effects->committed);
    effects->committed = g_steal_pointer(&process->container);
}
