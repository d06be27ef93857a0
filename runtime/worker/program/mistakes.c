#include "worker/program/mistakes.h"

#include "base/units.h"
#include "explain/refusals.h"
#include "worker/program/memory.h"
#include "worker/program/memsets.h"
#include "worker/program/overruns.h"

#include <cuda_runtime_api.h>
#include <string.h>

typedef struct {
    Capture *capture;
    const History *history;
    const Sources *sources;
    const Device *device;
    const Call *fault; // The first call to report a kernel's fault, or NULL.
    bool blamed;       // A mistake has been found that explains that fault.
} Inquiry;

static bool is_runtime(const Site *site) {
    return strstr(site->function->symbol, "cuda") != NULL;
}

char *mistakes_error_name(const Site *site, int error) {
    return is_runtime(site) ? g_strdup(cudaGetErrorName((cudaError_t)error))
                            : g_strdup_printf("status %d", error);
}

char *mistakes_error_text(const Site *site, int error) {
    if (!is_runtime(site)) return mistakes_error_name(site, error);
    return g_strdup_printf("%s (%s)", cudaGetErrorName((cudaError_t)error),
                           cudaGetErrorString((cudaError_t)error));
}

bool mistakes_is_kernel_fault(const Site *site, int error) {
    bool sticks = error == cudaErrorIllegalAddress || error == cudaErrorLaunchTimeout ||
                  error == cudaErrorAssert ||
                  (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
    return sticks && is_runtime(site);
}

static bool failed(const Call *call) {
    return site_error_counts(call->site, call->log.error);
}

const Call *mistakes_first_failure(const History *history) {
    FOR_EACH_CALL(call, history) {
        if (failed(call)) return call;
    }
    return NULL;
}

static int line_of(const Inquiry *inquiry, int call) {
    return inquiry->history->calls[call].site->place.line;
}

static void report(const Inquiry *inquiry, MistakeKind kind, const Call *call, int other_line,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);
static void report(const Inquiry *inquiry, MistakeKind kind, const Call *call, int other_line,
                   const char *format, ...) {
    va_list values;
    va_start(values, format);
    capture_add_mistake(inquiry->capture, kind, call->site->place.file, call->site->place.line,
                        other_line, g_strdup_vprintf(format, values));
    va_end(values);
}

static const char *outcome_of(const Call *call) {
    return call->log.error ? " The call failed, and did nothing." : "";
}

static bool check_freed(const Inquiry *inquiry, const Call *call, int allocation) {
    if (!memory_is_freed(inquiry->history, allocation, call)) return false;
    g_autofree char *name = memory_name(inquiry->history, inquiry->sources, allocation);
    int freed = line_of(inquiry, history_allocation(inquiry->history, allocation)->freed_by);
    report(inquiry, MISTAKE_USE_AFTER_FREE, call, freed,
           "Line %d gives %s to %s, but line %d has already freed it.%s", call->site->place.line,
           name, call->site->name, freed, outcome_of(call));
    return true;
}

// An address that no allocation holds is taken for the host's only if the call failed.
static bool check_direction(const Inquiry *inquiry, const Call *call) {
    static const char *const names[] = {"HostToHost", "HostToDevice", "DeviceToHost",
                                        "DeviceToDevice"};
    enum { TO_DEVICE = 1, FROM_DEVICE = 2 }; // The bits of a cudaMemcpyKind.
    const History *history = inquiry->history;
    int told = call->log.direction, real = told;
    if (!call_takes(call, 'k') || told >= cudaMemcpyDefault) return false;
    if (call->log.error && call->target == NOWHERE && call->log.target) real &= ~TO_DEVICE;
    if (call->log.error && call->source == NOWHERE && call->log.source) real &= ~FROM_DEVICE;
    if (memory_is_device(history, call->target) || call_takes(call, 'y')) real |= TO_DEVICE;
    if (memory_is_device(history, call->source) || call_takes(call, 'Y')) real |= FROM_DEVICE;
    if (real == told) return false;
    g_autofree char *cure =
        real == cudaMemcpyHostToHost ? g_strdup("Neither address came from cudaMalloc.")
        : (real ^ told) == (TO_DEVICE | FROM_DEVICE) && real != cudaMemcpyDeviceToDevice
            ? g_strdup_printf("Swap the two addresses (the target comes first), or write "
                              "cudaMemcpy%s.",
                              names[real])
            : g_strdup_printf("Write cudaMemcpy%s.", names[real]);
    report(inquiry, MISTAKE_WRONG_DIRECTION, call, 0,
           "Line %d says cudaMemcpy%s, but copies from the %s to the %s.%s %s",
           call->site->place.line, names[told], real & FROM_DEVICE ? "device" : "host",
           real & TO_DEVICE ? "device" : "host", outcome_of(call), cure);
    return true;
}

static bool check_overrun(const Inquiry *inquiry, const Call *call, int index, guint64 address) {
    const ProgramAllocation *allocation = history_allocation(inquiry->history, index);
    if (!allocation || !allocation->bytes || call_takes(call, 'h')) return false;
    guint64 room = allocation->bytes - (address - allocation->address);
    if (call->log.bytes <= room) return false;
    g_autofree char *name = memory_name(inquiry->history, inquiry->sources, index);
    int made = line_of(inquiry, allocation->made_by);
    report(inquiry, MISTAKE_WRONG_SIZE, call, made,
           "Line %d %s %s bytes, but %s has only %s%s (line %d).%s", call->site->place.line,
           call->kind == CALL_MEMSET ? "sets" : "copies", units_count((gint64)call->log.bytes).text,
           name, units_count((gint64)room).text, room < allocation->bytes ? " from there on" : "",
           made, outcome_of(call));
    return true;
}

// The sizes alone could be a part that is meant. So the source must also have the same count in
// both places, with a sizeof in the allocation alone.
static bool check_count(const Inquiry *inquiry, const Call *call, int index, guint64 address) {
    const ProgramAllocation *allocation = history_allocation(inquiry->history, index);
    guint64 bytes = call->log.bytes;
    bool is_a_part = allocation && address == allocation->address && bytes > 1 &&
                     allocation->bytes > bytes && allocation->bytes % bytes == 0;
    if (!is_a_part || call->site->first_call != call - inquiry->history->calls) return false;
    Place made = inquiry->history->calls[allocation->made_by].site->place;
    Phrase count =
        phrase_argument(sources_statement(inquiry->sources, call->site->place), "cudaMem", 2);
    Phrase size = phrase_argument(sources_statement(inquiry->sources, made), "cudaMalloc", 1);
    const Token *size_of = phrase_find(size, "sizeof");
    const Token *close = size_of ? phrase_find((Phrase){size_of, size.end}, ")") : NULL;
    if (!close || count.first == count.end || phrase_find(count, "sizeof")) return false;
    Phrase rest = size_of > size.first ? (Phrase){size.first, size_of - 1}
                                       : (Phrase){MIN(close + 2, size.end), size.end};
    g_autofree char *copied = phrase_text(count), *allocated = phrase_text(rest);
    if (!g_str_equal(copied, allocated)) return false;
    g_autofree char *name = memory_name(inquiry->history, inquiry->sources, index);
    g_autofree char *whole = phrase_text(size);
    report(inquiry, MISTAKE_WRONG_SIZE, call, made.line,
           "Line %d %s only %s of the %s bytes of %s: %s counts elements, and %s wants bytes. "
           "Write %s.",
           call->site->place.line, call->kind == CALL_MEMSET ? "sets" : "copies",
           units_count((gint64)bytes).text, units_count((gint64)allocation->bytes).text, name,
           copied, call->site->name, whole);
    return true;
}

// `sizeof(p)` is 8 for any pointer. A part that is meant would name a type or an element instead.
static bool check_pointer_size(const Inquiry *inquiry, const Call *call, int index) {
    const ProgramAllocation *allocation = history_allocation(inquiry->history, index);
    if (!allocation || call->log.bytes != sizeof(void *) || allocation->bytes <= sizeof(void *) ||
        call->site->first_call != call - inquiry->history->calls)
        return false;
    Phrase statement = sources_statement(inquiry->sources, call->site->place);
    g_autofree char *count = phrase_text(phrase_argument(statement, "cudaMem", 2));
    for (int side = 0; side < 2; side++) {
        g_autofree char *pointer = phrase_text(phrase_argument(statement, "cudaMem", side));
        g_autofree char *slip = g_strdup_printf("sizeof(%s)", pointer);
        if (!g_str_equal(count, slip)) continue;
        g_autofree char *name = memory_name(inquiry->history, inquiry->sources, index);
        report(inquiry, MISTAKE_WRONG_SIZE, call, 0,
               "Line %d %s only 8 of the %s bytes of %s. If %s is a pointer, %s is the size of "
               "the pointer, and not of what it points to.",
               call->site->place.line, call->kind == CALL_MEMSET ? "sets" : "copies",
               units_count((gint64)allocation->bytes).text, name, pointer, slip);
        return true;
    }
    return false;
}

static bool check_copy(const Inquiry *inquiry, const Call *call) {
    const LogCall *log = &call->log;
    return check_freed(inquiry, call, call->target) || check_freed(inquiry, call, call->source) ||
           check_direction(inquiry, call) ||
           check_overrun(inquiry, call, call->target, log->target) ||
           check_overrun(inquiry, call, call->source, log->source) ||
           check_count(inquiry, call, call->target, log->target) ||
           check_count(inquiry, call, call->source, log->source) ||
           check_pointer_size(inquiry, call, call->target) ||
           check_pointer_size(inquiry, call, call->source);
}

static bool check_free(const Inquiry *inquiry, const Call *call) {
    if (check_freed(inquiry, call, call->target)) return true;
    if (call->log.error != cudaErrorInvalidValue || call->target != NOWHERE) return false;
    report(inquiry, MISTAKE_HOST_POINTER, call, 0,
           "Line %d gives %s an address that CUDA did not allocate. Memory from malloc or new goes "
           "back with free or delete.",
           call->site->place.line, call->site->name);
    return true;
}

// "x", from the launch's line, or else "argument 2". Free with g_free.
static char *argument_name(const Inquiry *inquiry, const Call *call, int position) {
    Phrase statement = sources_statement(inquiry->sources, call->site->place);
    const Token *close = statement.first;
    while (close && close + 3 < statement.end && !g_str_has_prefix(close->at, ">>>")) close++;
    bool found = close && close + 3 < statement.end;
    Phrase argument =
        found ? phrase_argument((Phrase){close + 2, statement.end}, "", position) : (Phrase){0};
    return argument.first < argument.end ? phrase_text(argument)
                                         : g_strdup_printf("argument %d", position + 1);
}

static bool was_running_at_fault(const Inquiry *inquiry, const Call *call) {
    if (call >= inquiry->fault) return false;
    return call->waited_by == NOWHERE ||
           call->waited_by >= inquiry->fault - inquiry->history->calls;
}

// Some machines let a kernel use the host's memory, so it is blamed only for a fault that followed.
static bool is_host_pointer(const Inquiry *inquiry, const Call *call, guint word) {
    const Site *site = call->site;
    int position = site->log.word_params[word];
    const Signature *signature = &site->kernel->signature;
    const Param *param = position < signature->count ? &signature->params[position] : NULL;
    bool is_number = param && !param->pointer && param->type.size > 0;
    return was_running_at_fault(inquiry, call) && !is_number &&
           site->word_allocations[word] == NOWHERE && site->log.host_words & 1U << word;
}

static void check_arguments(Inquiry *inquiry, const Call *call) {
    const Site *site = call->site;
    if (!site->kernel || site->first_call != call - inquiry->history->calls) return;
    for (guint i = 0; i < site->log.word_count; i++) {
        inquiry->blamed |= check_freed(inquiry, call, site->word_allocations[i]);
        if (!inquiry->fault || !is_host_pointer(inquiry, call, i)) continue;
        g_autofree char *name = argument_name(inquiry, call, site->log.word_params[i]);
        report(
            inquiry, MISTAKE_HOST_POINTER, call, inquiry->fault->site->place.line,
            "Line %d gives %s an address in the host's memory, as %s, and the kernel faulted. Pass "
            "memory from cudaMalloc, and copy the data there.",
            site->place.line, site->name, name);
        inquiry->blamed = true;
    }
}

static void report_refusal(const Inquiry *inquiry, const Call *call) {
    Op launch = {.kind = OP_LAUNCH,
                 .name = call->site->name,
                 .shared = (gint64)call->log.bytes,
                 .cooperative = strstr(call->site->function->symbol, "Cooperative")};
    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] = call->log.grid[axis];
        launch.block[axis] = call->log.block[axis];
    }
    const Kernel *kernel = call->site->kernel;
    LaunchNeeds needs = launch_needs(kernel ? kernel : &(Kernel){0}, &launch);
    if (call->log.error == cudaErrorInvalidValue)
        needs.dynamic_allowed = MAX(PLAIN_SHARED_BYTES - needs.static_shared, 0);
    g_autofree char *limit = refusal_words(inquiry->device, needs);
    g_autofree char *error = mistakes_error_text(call->site, call->log.error);
    report(inquiry, MISTAKE_LAUNCH_FAILED, call, 0, "%s, launched on line %d, never ran: %s%s",
           call->site->name, call->site->place.line, limit ? limit : error, limit ? "" : ".");
}

// The first call from each line whose kernels may still have been running when a fault was heard
// of.
static GPtrArray *suspects_of(const Inquiry *inquiry) {
    GPtrArray *suspects = g_ptr_array_new();
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    FOR_EACH_CALL(call, inquiry->history) {
        bool has_kernels =
            call->kind == CALL_LAUNCH || call->kind == CALL_GRAPH || call->kind == CALL_LIBRARY;
        if (has_kernels && call->works && !call->log.error && was_running_at_fault(inquiry, call) &&
            g_hash_table_add(sites, (void *)call->site))
            g_ptr_array_add(suspects, call);
    }
    return suspects;
}

// The runtime does not say which kernel faulted. A run on the stand-in may, and then replaces this.
static void report_fault(const Inquiry *inquiry, const Call *call) {
    enum { MOST_NAMED = 4 };
    if (inquiry->blamed) return;
    g_autoptr(GPtrArray) suspects = suspects_of(inquiry);
    g_autofree char *error = mistakes_error_text(call->site, call->log.error);
    int heard = call->site->place.line;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(suspects->len, MOST_NAMED); i++) {
        const Site *site = ((const Call *)suspects->pdata[i])->site;
        g_string_append_printf(names, "%s%s on line %d", i ? " or " : " It was ", site->name,
                               site->place.line);
    }
    if (suspects->len) g_string_append(names, suspects->len > MOST_NAMED ? " or another." : ".");
    if (suspects->len > 1)
        g_string_append(names, " To see which, call cudaDeviceSynchronize after each.");
    report(inquiry, MISTAKE_FAULT_HEARD, suspects->len == 1 ? suspects->pdata[0] : call, heard,
           "A kernel faulted with %s, and line %d was the first to hear of it.%s Every later call "
           "fails too.",
           error, heard, names->str);
}

static void report_failure(const Inquiry *inquiry, const Call *call) {
    g_autofree char *error = mistakes_error_text(call->site, call->log.error);
    bool too_soon = call->kind == CALL_ELAPSED && call->log.error == cudaErrorNotReady;
    g_autofree char *amount =
        call->kind >= CALL_ALLOCATE && call->kind <= CALL_MANAGE
            ? g_strdup_printf(" It asked for %s.", units_bytes((double)call->log.bytes).text)
            : g_strdup("");
    report(inquiry, MISTAKE_CALL_FAILED, call, 0, "%s on line %d failed with %s.%s%s",
           call->site->name, call->site->place.line, error, amount,
           too_soon ? " Call cudaEventSynchronize on the second event first." : "");
}

// Past the log's limit, an allocation may be missing and an old one seem to be in its place.
static bool knows_all_memory(const History *history) {
    for (const Site *site = history->sites; site < history->sites + history->site_count; site++) {
        bool allocates =
            site->function->kind >= CALL_ALLOCATE && site->function->kind <= CALL_UNPIN;
        if (allocates && site->log.count > LOG_CALLS_A_SITE) return false;
    }
    return history->call_count < LOG_CALLS;
}

void mistakes_find(Capture *capture, const History *history, const Sources *sources,
                   const Device *device) {
    Inquiry inquiry = {capture, history, sources, device};
    bool knows_memory = knows_all_memory(history);
    int last_error = 0;
    overruns_find(capture, history, sources);
    memsets_find(capture, history, sources);
    FOR_EACH_CALL(call, history) {
        if (!inquiry.fault && mistakes_is_kernel_fault(call->site, call->log.error))
            inquiry.fault = call;
    }
    FOR_EACH_CALL(call, history) {
        if (call == inquiry.fault) {
            report_fault(&inquiry, call);
            return;
        }
        bool copies = call->kind == CALL_COPY || call->kind == CALL_MEMSET;
        bool explained = knows_memory && ((copies && check_copy(&inquiry, call)) ||
                                          (call->kind == CALL_FREE && check_free(&inquiry, call)));
        bool echoes = call->kind == CALL_LAST_ERROR && call->log.error == last_error;
        if (call->kind == CALL_LAUNCH && knows_memory) check_arguments(&inquiry, call);
        if (call->log.error) last_error = call->log.error;
        if (!failed(call) || explained || echoes) continue;
        (call->kind == CALL_LAUNCH ? report_refusal : report_failure)(&inquiry, call);
    }
}
