#include "worker/program/overruns.h"

#include "base/units.h"
#include "worker/program/host_variables.h"
#include "worker/program/places.h"

// The memory at one end of a copy.
typedef struct {
    char *name;
    guint64 bytes, offset;
    Place made;
    bool is_pointer, is_vector;
} HostBuffer;

static HostBuffer heap_buffer(const History *history, const Sources *sources,
                              const LogHostMemory *end) {
    places_look_up(history->binary, sources, &(const LogStack *){&end->stack}, 1);
    g_autoptr(GArray) path = places_along(history->binary, sources, &end->stack);
    HostBuffer buffer = {.bytes = end->block_bytes, .offset = (guint64)end->offset};
    if (path->len) buffer.made = g_array_index(path, Place, path->len - 1);
    buffer.name = path->len ? g_strdup_printf("the host memory made on line %d", buffer.made.line)
                            : g_strdup("the host's memory");
    return buffer;
}

// It has no bytes if no variable is known to lie there.
static HostBuffer variable_buffer(const HostVariables *variables, const LogHostMemory *end) {
    HostVariable found;
    // A return address may already belong to the next function.
    bool is_known =
        end->kind == HOST_STATIC
            ? host_variables_find_static(variables, end->offset, &found)
            : host_variables_find_local(variables, end->stack.frames[0] - 1, end->offset, &found);
    if (!is_known) return (HostBuffer){0};
    return (HostBuffer){g_utf8_make_valid(found.name, -1), found.bytes, found.offset,
                        .is_pointer = found.is_pointer, .is_vector = found.is_vector};
}

// The call's argument for the size of the memory, if that counts elements. Free with g_free.
static char *count_given_to_malloc(const Sources *sources, const HostBuffer *buffer) {
    Phrase size = phrase_argument(sources_statement(sources, buffer->made), "malloc", 0);
    if (size.first == size.end || phrase_find(size, "sizeof")) return NULL;
    return phrase_text(size);
}

static char *cure_for(const Sources *sources, const HostBuffer *buffer, guint64 span) {
    if (buffer->is_pointer)
        return g_strdup_printf("It is a pointer: give %s, and not its address.", buffer->name);
    if (buffer->is_vector)
        return g_strdup_printf("Its elements lie elsewhere: give %s.data().", buffer->name);
    guint64 times = span / buffer->bytes;
    bool by_an_element = !buffer->offset && span % buffer->bytes == 0 &&
                         (times == 2 || times == 4 || times == 8 || times == 16);
    if (!by_an_element) return g_strdup("Copy no more than that, or make it larger.");
    g_autofree char *count = count_given_to_malloc(sources, buffer);
    if (count)
        return g_strdup_printf("If %s counts elements, multiply it by their sizeof: malloc wants "
                               "bytes.",
                               count);
    return g_strdup_printf("That is %d times its size: look for a wrong count or type, or for a "
                           "size in bytes that is multiplied by a sizeof again.",
                           (int)times);
}

static void report(Capture *capture, const Sources *sources, const Call *call,
                   const LogHostMemory *end, const HostBuffer *buffer) {
    Place place = call->site->place;
    g_autofree char *cure = cure_for(sources, buffer, end->span);
    char *text =
        g_strdup_printf("Line %d %s %s bytes %s %s, which has only %s%s. %s", place.line,
                        end->is_target ? "writes" : "reads", units_count((gint64)end->span).text,
                        end->is_target ? "to" : "from", buffer->name,
                        units_count((gint64)(buffer->bytes - buffer->offset)).text,
                        buffer->offset ? " from there on" : "", cure);
    capture_add_mistake(capture, MISTAKE_HOST_OVERRUN, place.file, place.line, buffer->made.line,
                        text);
}

void overruns_find(Capture *capture, const History *history, const Sources *sources) {
    g_autoptr(HostVariables) variables = NULL;
    for (guint i = 0; i < history->host_memory->len; i++) {
        const LogHostMemory *end = &g_array_index(history->host_memory, LogHostMemory, i);
        const Call *call = &history->calls[end->call];
        if (call->log.error) continue; // It copied nothing.
        if (end->kind != HOST_HEAP && !variables) variables = host_variables_new(history->binary);
        HostBuffer buffer = end->kind == HOST_HEAP ? heap_buffer(history, sources, end)
                                                   : variable_buffer(variables, end);
        if (buffer.offset < buffer.bytes && end->span > buffer.bytes - buffer.offset)
            report(capture, sources, call, end, &buffer);
        g_free(buffer.name);
    }
}
