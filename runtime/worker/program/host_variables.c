// Reads what readelf prints of DWARF 4: a line for each entry, and then one for each attribute.
#include "worker/program/host_variables.h"

#include <string.h>

enum { LONGEST_CHAIN = 64 }; // Of typedefs, qualifiers and arrays.

typedef enum { LIES_NOWHERE, LIES_IN_FILE, LIES_IN_FRAME } DwarfStorage;

typedef struct ListedEntry {
    const char *tag, *name;
    guint64 type, origin;   // Other entries, by offset.
    guint64 bytes, count;   // The count is of all an array's elements.
    guint64 low_pc, length; // A function's code, unless it has `ranges`.
    gint64 ranges;          // Or -1.
    DwarfStorage storage;
    gint64 location;
    const struct ListedEntry *function;
} ListedEntry;

typedef struct {
    guint64 list, start, end;
} CodeRange;

struct HostVariables {
    char *text;
    GHashTable *entries; // By offset.
    GPtrArray *placed;   // The variables that lie at a fixed place.
    GArray *ranges;      // Of CodeRange.
};

typedef struct {
    ListedEntry *entry, *function, *array;
    guint64 function_depth;
} ListingCursor;

static void *key_of(guint64 offset) {
    return GSIZE_TO_POINTER(offset); // NOLINT(performance-no-int-to-ptr)
}

static bool has_tag(const ListedEntry *entry, const char *tag) {
    return g_str_has_prefix(entry->tag, tag);
}

// " <2><6739>: Abbrev Number: 52 (DW_TAG_variable)"
static void read_entry(HostVariables *variables, ListingCursor *cursor, char *line) {
    const char *tag = strstr(line, "(DW_TAG_");
    char *next = NULL;
    guint64 depth = g_ascii_strtoull(line + strlen(" <"), &next, 10);
    cursor->entry = NULL;
    if (!tag || !g_str_has_prefix(next, "><")) return;
    if (depth <= cursor->function_depth) cursor->function = NULL;
    ListedEntry *entry = cursor->entry = g_new(ListedEntry, 1);
    *entry = (ListedEntry){tag + strlen("(DW_TAG_"), .ranges = -1, .function = cursor->function};
    g_hash_table_insert(variables->entries, key_of(g_ascii_strtoull(next + 2, NULL, 16)), entry);
    if (has_tag(entry, "array_type")) cursor->array = entry;
    if (has_tag(entry, "subprogram") && !cursor->function) {
        cursor->function = entry;
        cursor->function_depth = depth;
    }
}

// Only a location that is one operation is a fixed place.
static void read_location(HostVariables *variables, ListedEntry *entry, const char *value) {
    const char *in_frame = strstr(value, "(DW_OP_fbreg: "),
               *in_file = strstr(value, "(DW_OP_addr: ");
    bool is_variable = has_tag(entry, "variable") || has_tag(entry, "formal_parameter");
    if (!is_variable || strchr(value, ';') || (!in_frame && !in_file)) return;
    entry->storage = in_frame ? LIES_IN_FRAME : LIES_IN_FILE;
    entry->location = in_frame ? g_ascii_strtoll(strchr(in_frame, ' '), NULL, 10)
                               : g_ascii_strtoll(strchr(in_file, ' '), NULL, 16);
    g_ptr_array_add(variables->placed, entry);
}

// "    <673f>   DW_AT_type        : <0x70ce>"
static void read_attribute(HostVariables *variables, ListingCursor *cursor, const char *key) {
    ListedEntry *entry = cursor->entry;
    const char *value = strstr(key, ": ");
    if (!entry || !value) return;
    value += strlen(": ");
    guint64 number = g_ascii_strtoull(value + (*value == '<'), NULL, 0);
    if (g_str_has_prefix(key, "name ")) {
        const char *indirect = *value == '(' ? strstr(value, "): ") : NULL;
        entry->name = indirect ? indirect + strlen("): ") : value;
    } else if (g_str_has_prefix(key, "type ")) {
        entry->type = number;
    } else if (g_str_has_prefix(key, "abstract_origin") || g_str_has_prefix(key, "specification")) {
        entry->origin = number;
    } else if (g_str_has_prefix(key, "byte_size")) {
        entry->bytes = number;
    } else if (g_str_has_prefix(key, "low_pc")) {
        entry->low_pc = number;
    } else if (g_str_has_prefix(key, "high_pc")) {
        entry->length = number;
    } else if (g_str_has_prefix(key, "ranges")) {
        entry->ranges = (gint64)number;
    } else if (g_str_has_prefix(key, "location")) {
        read_location(variables, entry, value);
    } else if (g_str_has_prefix(key, "upper_bound") && cursor->array) {
        cursor->array->count = MAX(cursor->array->count, 1) * (number + 1);
    }
}

// "    00000080 0000000000001100 00000000000011c0"
static void read_range(HostVariables *variables, char *line) {
    CodeRange range;
    range.list = g_ascii_strtoull(line, &line, 16);
    range.start = g_ascii_strtoull(line, &line, 16);
    range.end = g_ascii_strtoull(line, &line, 16);
    if (range.start < range.end) g_array_append_val(variables->ranges, range);
}

static void read_lines(HostVariables *variables) {
    ListingCursor cursor = {0};
    bool in_ranges = false;
    char *rest = NULL;
    for (char *line = strtok_r(variables->text, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *attribute = strstr(line, "   DW_AT_");
        if (g_str_has_prefix(line, "Contents of")) {
            in_ranges = strstr(line, ".debug_ranges") != NULL;
        } else if (in_ranges) {
            read_range(variables, line);
        } else if (g_str_has_prefix(line, " <")) {
            read_entry(variables, &cursor, line);
        } else if (attribute) {
            read_attribute(variables, &cursor, attribute + strlen("   DW_AT_"));
        }
    }
}

HostVariables *host_variables_new(const Binary *binary) {
    HostVariables *variables = g_new(HostVariables, 1);
    *variables = (HostVariables){NULL, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 g_ptr_array_new(), g_array_new(false, false, sizeof(CodeRange))};
    g_autofree char *tool = g_find_program_in_path("readelf");
    const char *const argv[] = {tool, "--debug-dump=info,Ranges", NVCC_PROGRAM, NULL};
    if (tool && scratch_run(binary->scratch, argv, &variables->text)) read_lines(variables);
    return variables;
}

void host_variables_free(HostVariables *variables) {
    g_free(variables->text);
    g_hash_table_unref(variables->entries);
    g_ptr_array_unref(variables->placed);
    g_array_unref(variables->ranges);
    g_free(variables);
}

// Follows a variable to its declaration, and that to its type's size, which may stay 0.
static HostVariable describe(const HostVariables *variables, const ListedEntry *entry) {
    HostVariable variable = {0};
    guint64 count = 1;
    for (int step = 0; entry && !entry->bytes && step < LONGEST_CHAIN; step++) {
        if (!variable.name) variable.name = entry->name;
        if (has_tag(entry, "array_type")) count *= entry->count;
        entry = g_hash_table_lookup(variables->entries,
                                    key_of(entry->type ? entry->type : entry->origin));
    }
    if (!entry || !variable.name) return variable;
    variable.bytes = count * entry->bytes;
    variable.is_pointer = count == 1 && has_tag(entry, "pointer_type");
    variable.is_vector = count == 1 && entry->name && g_str_has_prefix(entry->name, "vector<");
    return variable;
}

static bool holds_pc(const HostVariables *variables, const ListedEntry *function, guint64 pc) {
    if (!function) return false;
    if (function->ranges < 0) return function->low_pc && pc - function->low_pc < function->length;
    for (guint i = 0; i < variables->ranges->len; i++) {
        const CodeRange *range = &g_array_index(variables->ranges, CodeRange, i);
        if (range->list == (guint64)function->ranges && pc >= range->start && pc < range->end)
            return true;
    }
    return false;
}

static bool find(const HostVariables *variables, DwarfStorage storage, guint64 pc, gint64 address,
                 HostVariable *found) {
    *found = (HostVariable){0};
    for (guint i = 0; i < variables->placed->len; i++) {
        const ListedEntry *entry = variables->placed->pdata[i];
        if (entry->storage != storage || entry->location > address) continue;
        HostVariable variable = describe(variables, entry);
        variable.offset = (guint64)(address - entry->location);
        if (variable.offset >= variable.bytes) continue;
        if (storage == LIES_IN_FRAME && !holds_pc(variables, entry->function, pc)) continue;
        if (variable.bytes - variable.offset > found->bytes - found->offset) *found = variable;
    }
    return found->bytes > 0;
}

bool host_variables_find_static(const HostVariables *variables, gint64 address,
                                HostVariable *found) {
    return find(variables, LIES_IN_FILE, 0, address, found);
}

bool host_variables_find_local(const HostVariables *variables, guint64 pc, gint64 offset,
                               HostVariable *found) {
    return find(variables, LIES_IN_FRAME, pc, offset, found);
}
