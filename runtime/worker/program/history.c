#include "worker/program/history.h"

#include "worker/program/places.h"

#include <driver_types.h>
#include <string.h>

static char *spelling_of(const ApiFunction *function) {
    if (g_str_has_prefix(function->symbol, "_ZNSt6chrono")) return g_strdup("std::chrono");
    if (function->kind == CALL_LAUNCH) return g_strdup("launch");
    const char *suffix = strstr(function->symbol, "_pt");
    if (!suffix) suffix = strstr(function->symbol, "_v2");
    return suffix ? g_strndup(function->symbol, (gsize)(suffix - function->symbol))
                  : g_strdup(function->symbol);
}

static Place last_place(const GArray *path) {
    return path->len ? g_array_index(path, Place, path->len - 1) : (Place){"", 0};
}

static void read_sites(History *history, const Log *log, Binary *binary, const Sources *sources) {
    history->site_count = (int)MIN(log->site_count, LOG_SITES);
    // The one after the last stands in for any that the log has lost.
    history->sites = g_new0(Site, (gsize)history->site_count + 1);
    g_autofree const LogStack **stacks = g_new(const LogStack *, (gsize)history->site_count + 1);
    for (int i = 0; i < history->site_count; i++) {
        history->sites[i].log = log->sites[i];
        stacks[i] = &history->sites[i].log.stack;
    }
    history->sites[history->site_count].log.function = FUNCTION_COUNT;
    stacks[history->site_count] = &log->stopped_at;
    places_look_up(binary, sources, stacks, (guint)history->site_count + 1);
    for (Site *site = history->sites; site <= history->sites + history->site_count; site++) {
        static const ApiFunction lost = {"a call", CALL_OTHER, ""};
        bool known = site->log.kernel >= 0 && site->log.kernel < binary->report->kernel_count;
        site->function =
            site->log.function < FUNCTION_COUNT ? &functions[site->log.function] : &lost;
        site->spelling = spelling_of(site->function);
        bool launches = site->function->kind == CALL_LAUNCH;
        site->kernel = launches && known ? &binary->report->kernels[site->log.kernel] : NULL;
        site->name = site->kernel ? site->kernel->name : site->spelling;
        site->path = places_along(binary, sources, &site->log.stack);
        site->place = last_place(site->path);
        site->first_call = NOWHERE;
        site->log.word_count = MIN(site->log.word_count, LOG_WORDS);
    }
    g_autoptr(GArray) path = places_along(binary, sources, &log->stopped_at);
    history->stopped_at = last_place(path);
}

// These are answered by the driver alone, so the call after them still has the context to make.
bool call_needs_context(const Call *call) {
    return call->kind != CALL_LAST_ERROR && !strstr(call->site->spelling, "cudaGetDevice") &&
           call->site->log.function != FUNCTION_cudaDeviceGetAttribute;
}

static void read_calls(History *history, const Log *log) {
    bool has_context = false, has_driver = false;
    history->call_count = (int)MIN(log->call_count, LOG_CALLS);
    history->calls = g_new0(Call, (gsize)history->call_count + 1);
    for (int i = 0; i < history->call_count; i++) {
        Call *call = &history->calls[i];
        call->log = log->calls[i];
        bool known = call->log.site >= 0 && call->log.site < history->site_count;
        Site *site = &history->sites[known ? call->log.site : history->site_count];
        if (site->first_call == NOWHERE) site->first_call = i;
        call->site = site;
        call->kind = site->function->kind;
        call->target = call->source = call->waited_by = NOWHERE;
        if (!call->log.whole) call->log.end_ns = history->end_ns;
        call->log.end_ns = MAX(call->log.end_ns, call->log.start_ns);
        if (call->kind == CALL_CLOCK || has_context) continue;
        has_context = call_needs_context(call);
        call->starts_up = has_context || !has_driver;
        has_driver = true;
    }
}

static void read_works(History *history, const Log *log) {
    history->works = g_array_new(false, false, sizeof(LogWork));
    for (guint i = 0; history->traced && i < MIN(log->work_count, LOG_WORKS); i++) {
        LogWork work = log->works[i];
        if (work.call < 0 || work.call >= history->call_count) continue;
        Call *call = &history->calls[work.call];
        if (!call->work_end_ns || work.start_ns < call->work_start_ns)
            call->work_start_ns = work.start_ns;
        call->work_end_ns = MAX(call->work_end_ns, work.end_ns);
        call->busy_ns += work.end_ns - work.start_ns;
        g_array_append_val(history->works, work);
    }
}

static void read_host_memory(History *history, const Log *log) {
    history->host_memory = g_array_new(false, false, sizeof(LogHostMemory));
    for (guint i = 0; i < MIN(log->host_memory_count, LOG_HOST_MEMORY); i++) {
        LogHostMemory end = log->host_memory[i];
        if (end.kind != HOST_UNKNOWN && end.call >= 0 && end.call < history->call_count)
            g_array_append_val(history->host_memory, end);
    }
}

History *history_new(const Process *process, Binary *binary, const Sources *sources) {
    const Log *log = process->log;
    History *history = g_new(History, 1);
    *history = (History){.end_ns = log->main_end_ns ? log->main_end_ns : process->ended_ns,
                         .whole = !log->calls_dropped && !log->works_dropped,
                         .traced = log->traced,
                         .binary = binary};
    history->start_ns = log->main_start_ns ? log->main_start_ns : history->end_ns;
    read_sites(history, log, binary, sources);
    read_calls(history, log);
    read_works(history, log);
    read_host_memory(history, log);
    return history;
}

void history_free(History *history) {
    if (!history) return;
    for (int i = 0; i <= history->site_count; i++) {
        g_free(history->sites[i].spelling);
        g_array_unref(history->sites[i].path);
    }
    g_free(history->sites);
    g_free(history->calls);
    g_clear_pointer(&history->allocations, g_array_unref);
    g_array_unref(history->works);
    g_array_unref(history->host_memory);
    g_clear_pointer(&history->order, stream_order_unref);
    g_free(history);
}

bool history_has_plain_graph(const History *history) {
    const Call *first = NULL;
    FOR_EACH_CALL(call, history) {
        bool is_other_work =
            call->kind == CALL_COPY || call->kind == CALL_LIBRARY || call->kind == CALL_OPAQUE;
        if (call->log.capturing && is_other_work) return false;
        if (call->kind != CALL_GRAPH) continue;
        if (!first) first = call;
        if (call->log.handle != first->log.handle) return false;
    }
    return first != NULL;
}

const ProgramAllocation *history_allocation(const History *history, int index) {
    return index == NOWHERE ? NULL : &g_array_index(history->allocations, ProgramAllocation, index);
}

bool site_equals(const Site *a, const Site *b) {
    return a->function == b->function && a->log.stack.depth == b->log.stack.depth &&
           memcmp(a->log.stack.frames, b->log.stack.frames,
                  MIN(a->log.stack.depth, LOG_FRAMES) * sizeof(guint32)) == 0;
}

bool site_error_counts(const Site *site, int error) {
    if (site->function->kind == CALL_QUERY && error == cudaErrorNotReady) return false;
    bool from_runtime = strstr(site->function->symbol, "cuda") != NULL;
    return error && !(from_runtime && error == cudaErrorCudartUnloading);
}

bool call_takes(const Call *call, char meaning) {
    return strchr(call->site->function->words, meaning) != NULL;
}

bool call_is_wait(const Call *call) {
    bool waits = call->kind == CALL_WAIT || (call->kind == CALL_QUERY && !call->log.error);
    return waits && !call->log.capturing;
}

gint64 call_ns(const Call *call) {
    return call->log.end_ns - call->log.start_ns;
}

CallPlace call_place(const Call *call) {
    if (!call) return (CallPlace){0};
    return call_place_new(call->site->name, call->site->place.file, call->site->place.line);
}
