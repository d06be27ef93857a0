#include "survey/records.h"

#include "model/inspection/stored.h"

static void access_free(void *data) {
    AccessRecord *access = data;
    g_array_unref(access->steps);
    g_free(access);
}

static void line_free(void *data) {
    LineRecord *line = data;
    g_ptr_array_unref(line->accesses);
    g_array_unref(line->branches);
    g_array_unref(line->runs);
    g_free(line);
}

static void kernel_free(void *data) {
    KernelRecord *kernel = data;
    g_ptr_array_unref(kernel->lines);
    g_array_unref(kernel->warps);
    g_free(kernel);
}

Ledger *ledger_new(const char *source) {
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){
        .source = source ? source_lines_new(source) : NULL,
        .strings = g_string_chunk_new(256),
        .kernels = g_ptr_array_new_with_free_func(kernel_free),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .arrays = json_array(),
        .hazards = json_array(),
        .flaws = json_array(),
        .hazards_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return ledger;
}

void ledger_free(Ledger *ledger) {
    if (!ledger) return;
    source_lines_free(ledger->source);
    g_hash_table_unref(ledger->by_name);
    g_hash_table_unref(ledger->hazards_seen);
    g_ptr_array_unref(ledger->kernels);
    g_string_chunk_free(ledger->strings);
    json_decref(ledger->arrays);
    json_decref(ledger->hazards);
    json_decref(ledger->flaws);
    json_decref(ledger->trouble);
    g_free(ledger);
}

Place ledger_place(Ledger *ledger, SimPlace place) {
    if (!place.file || place.line <= 0) return (Place){"", 0};
    return (Place){g_string_chunk_insert_const(ledger->strings, place.file), place.line};
}

json_t *records_place_json(const Ledger *ledger, Place place) {
    if (ledger->source || place.line == 0)
        return json_integer(place.line ? source_lines_number(ledger->source, place) : 0);
    g_autofree char *file = g_utf8_make_valid(place.file, -1);
    return json_pack("[si]", file, place.line);
}

static MemorySpace space_of(SimSpace space) {
    switch (space) {
    case SIM_SPACE_GENERIC:
    case SIM_SPACE_GLOBAL: return MEMORY_GLOBAL;
    case SIM_SPACE_SHARED: return MEMORY_SHARED;
    case SIM_SPACE_CONSTANT: return MEMORY_CONSTANT;
    case SIM_SPACE_LOCAL:
    case SIM_SPACE_PARAMETER:
    case SIM_SPACE_REGISTER: break;
    }
    return MEMORY_LOCAL;
}

// An array is called by the parameter that points to it, which is the name in the line at fault.
// Indices count from the array's start, so a parameter that points further in gives way to the
// buffer's own name, as do two that share one buffer.
static void name_array(json_t *json, const Entry *entry, const SimArray *array) {
    int first = -1, pointing = 0;
    for (unsigned i = 0; array->space == SIM_SPACE_GLOBAL && i < entry->parameter_count; i++) {
        if (!entry->pointers[i] || entry->pointers[i] - array->address >= array->bytes) continue;
        if (pointing++ == 0) first = (int)i;
    }
    bool named = array->name && *array->name;
    bool plain = pointing == 1 && entry->pointers[first] == array->address;
    if (plain || (pointing > 0 && !named))
        json_object_set_new(json, "parameter", json_integer(first));
    if (pointing > 1) json_object_set_new(json, "aliased", json_true());
    if (named) json_object_set_new(json, "name", json_string(array->name));
}

static bool share_a_name(const json_t *a, const json_t *b) {
    const char *name = json_object_get(a, "parameter") ? "parameter" : "name";
    const char *const keys[] = {"space", "kernel", name};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        json_t *first = json_object_get(a, keys[i]), *second = json_object_get(b, keys[i]);
        if (first != second && !json_equal(first, second)) return false;
    }
    return true;
}

int records_array(Ledger *ledger, const Entry *entry, const SimArray *array, bool exact) {
    g_autoptr(json_t) json =
        json_pack("{s:s, s:i, s:I, s:i}", "space", space_names[space_of(array->space)], "kernel",
                  records_kernel(ledger, entry->name)->rank, "bytes", (json_int_t)array->bytes,
                  "element", (int)MAX(array->element_bytes, 1));
    if (array->extents[0]) json_object_set_new(json, "columns", json_integer(array->extents[0]));
    if (array->extents[1]) {
        json_object_set_new(
            json, "outer_extents",
            json_pack("[II]", (json_int_t)array->extents[1], (json_int_t)array->extents[2]));
    }
    name_array(json, entry, array);
    size_t count = json_array_size(ledger->arrays);
    for (size_t i = 0; i < count; i++) {
        json_t *known = json_array_get(ledger->arrays, i);
        if (exact ? json_equal(json, known) : share_a_name(json, known)) return (int)i;
    }
    json_array_append(ledger->arrays, json);
    return (int)count;
}

static GArray *steps_new(void) {
    return g_array_new(false, false, sizeof(WarpStep));
}

KernelRecord *records_kernel(Ledger *ledger, const char *name) {
    KernelRecord *kernel = g_hash_table_lookup(ledger->by_name, name);
    if (kernel) return kernel;
    char *kept = g_string_chunk_insert_const(ledger->strings, name);
    kernel = g_new(KernelRecord, 1);
    *kernel = (KernelRecord){
        .kernel = {.name = kept},
        .lines = g_ptr_array_new_with_free_func(line_free),
        .warps = g_array_new(false, false, sizeof(TracedWarp)),
        .rank = (int)ledger->kernels->len,
    };
    g_ptr_array_add(ledger->kernels, kernel);
    g_hash_table_insert(ledger->by_name, kept, kernel);
    return kernel;
}

LineRecord *records_line(KernelRecord *kernel, Place place) {
    for (guint i = 0; i < kernel->lines->len; i++) {
        LineRecord *line = g_ptr_array_index(kernel->lines, i);
        if (place_equal(line->place, place)) return line;
    }
    LineRecord *line = g_new(LineRecord, 1);
    *line = (LineRecord){.place = place,
                         .accesses = g_ptr_array_new_with_free_func(access_free),
                         .branches = steps_new(),
                         .runs = steps_new()};
    g_ptr_array_add(kernel->lines, line);
    return line;
}

AccessRecord *records_access(LineRecord *line, int array, SimAccess kind, unsigned bytes) {
    for (guint i = 0; i < line->accesses->len; i++) {
        AccessRecord *record = g_ptr_array_index(line->accesses, i);
        bool alike = record->access.kind == (AccessKind)kind && record->access.bytes == (int)bytes;
        if (alike && record->array == array) return record;
    }
    AccessRecord *record = g_new(AccessRecord, 1);
    *record = (AccessRecord){{.kind = (AccessKind)kind, .bytes = (int)bytes}, array, steps_new()};
    g_ptr_array_add(line->accesses, record);
    return record;
}
