#include "worker/program/memsets.h"

#include <string.h>

typedef struct {
    const Call *call;
    Phrase value;
    guint8 byte;
    Field element; // Its size is 0 if the type is not known.
} Memset;

// By the parameter of the first kernel that is given the allocation.
static bool type_in_kernels(const History *history, int allocation, Type *type) {
    for (const Site *site = history->sites; site < history->sites + history->site_count; site++) {
        for (guint i = 0; site->kernel && site->first_call != NOWHERE && i < site->log.word_count;
             i++) {
            const Signature *signature = &site->kernel->signature;
            int position = site->log.word_params[i];
            if (site->word_allocations[i] != allocation || position >= signature->count) continue;
            *type = signature->params[position].type;
            if (signature->params[position].pointer && type->field_count) return true;
        }
    }
    return false;
}

static bool type_in_sizeof(Phrase size, Type *type) {
    g_autofree char *name = phrase_text(phrase_argument(size, "sizeof", 0));
    return type_from_name(name, type);
}

static Field element_of(const History *history, const Sources *sources, const Call *call) {
    const ProgramAllocation *allocation = history_allocation(history, call->target);
    Place made = allocation ? history->calls[allocation->made_by].site->place : (Place){0};
    Phrase statement = sources_statement(sources, call->site->place);
    Type type;
    bool is_known =
        type_in_sizeof(phrase_argument(statement, "cudaMemset", 2), &type) ||
        (allocation && type_in_kernels(history, call->target, &type)) ||
        type_in_sizeof(phrase_argument(sources_statement(sources, made), "cudaMalloc", 1), &type);
    return is_known && type.field_count ? type.fields[0] : (Field){0};
}

// Such as -0.5f, which the call's int has already cut short.
static bool is_nonzero_real(const char *text) {
    return g_regex_match_simple("^-?(\\d+\\.\\d*|\\.\\d+|\\d+(?=e))(e[-+]?\\d+)?f?$", text,
                                G_REGEX_CASELESS, 0) &&
           g_ascii_strtod(text, NULL) != 0;
}

// The bytes with which programmers make all ones, or a very large or very small number.
static bool is_idiom(const Memset *set, int value) {
    if (value == -1) return !field_is_real(set->element);
    return value == 0 || value == 0xFF || value == 0x7F || value == 0x3F || set->byte == 0x80;
}

static bool is_meant_for_elements(const Memset *set, const char *text) {
    int value = set->call->log.value;
    guint32 repeated = set->byte * 0x01010101U;
    if (is_nonzero_real(text)) return set->element.size != 1;
    if (value < G_MININT8 || value > G_MAXUINT8)
        return (guint32)value != repeated &&
               (set->element.size != 2 || (guint32)value != (repeated & G_MAXUINT16));
    bool is_spelt_as_byte = g_regex_match_simple("0x|'|char|int8", text, G_REGEX_CASELESS, 0);
    bool sets_elements = set->element.size > 1 && set->call->log.bytes % set->element.size == 0;
    return sets_elements && !is_spelt_as_byte && !is_idiom(set, value);
}

// What each element then holds, as the end of a sentence. Free with g_free.
static char *describe_result(const Memset *set) {
    guint8 bytes[sizeof(double)];
    Field field = {set->element.kind, set->element.size};
    if (field.size <= 1 || field.size > sizeof bytes) return g_strdup("");
    memset(bytes, set->byte, sizeof bytes);
    if (field_is_real(field))
        return g_strdup_printf(", so each element becomes %g", field_real(field, bytes));
    return g_strdup_printf(field.kind == SCALAR_SIGNED
                               ? ", so each element becomes %" G_GINT64_FORMAT
                               : ", so each element becomes %" G_GUINT64_FORMAT,
                           field_whole(field, bytes));
}

// NULL for a sound one.
static char *describe(const History *history, const Sources *sources, const Call *call) {
    int line = call->site->place.line;
    Phrase statement = sources_statement(sources, call->site->place);
    int position = call_takes(call, 'T') ? 2 : 1;
    Memset set = {call, phrase_argument(statement, "cudaMemset", position),
                  (guint8)call->log.value};
    g_autofree char *text = set.value.first < set.value.end
                                ? phrase_text(set.value)
                                : g_strdup_printf("%d", call->log.value);
    if (!call->log.bytes) {
        g_autofree char *size = phrase_text(phrase_argument(statement, "cudaMemset", position + 1));
        if (!call->log.value || !g_str_equal(size, "0")) return NULL;
        return g_strdup_printf(
            "Line %d sets no bytes: %s takes the value before the size. Write 0, "
            "%s.",
            line, call->site->name, text);
    }
    set.element = element_of(history, sources, call);
    if (!is_meant_for_elements(&set, text)) return NULL;
    g_autofree char *result = describe_result(&set);
    return g_strdup_printf("Line %d gives %s %s, but that sets every byte to 0x%02X%s. Copy the "
                           "values from a host array, or set them in a kernel.",
                           line, call->site->name, text, set.byte, result);
}

void memsets_find(Capture *capture, const History *history, const Sources *sources) {
    for (const Site *site = history->sites; site < history->sites + history->site_count; site++) {
        if (site->function->kind != CALL_MEMSET || site->first_call == NOWHERE) continue;
        const Call *call = &history->calls[site->first_call];
        char *text = call->log.error ? NULL : describe(history, sources, call);
        if (text)
            capture_add_mistake(capture, MISTAKE_MEMSET_BYTES, site->place.file, site->place.line,
                                0, text);
    }
}
