#include "ptx/debug.h"

#include <string.h>

// From the DWARF 2 standard.
// clang-format off
enum { TAG_ARRAY = 0x01, TAG_CLASS = 0x02, TAG_PARAMETER = 0x05, TAG_MEMBER = 0x0d,
       TAG_POINTER = 0x0f, TAG_REFERENCE = 0x10, TAG_STRUCT = 0x13, TAG_UNION = 0x17,
       TAG_INHERITANCE = 0x1c, TAG_SUBRANGE = 0x21, TAG_CONST = 0x26, TAG_FUNCTION = 0x2e,
       TAG_VARIABLE = 0x34, TAG_RVALUE_REFERENCE = 0x42 };
enum { AT_LOCATION = 0x02, AT_NAME = 0x03, AT_BYTE_SIZE = 0x0b, AT_BIT_SIZE = 0x0d,
       AT_UPPER_BOUND = 0x2f, AT_ORIGIN = 0x31, AT_COUNT = 0x37, AT_MEMBER_LOCATION = 0x38,
       AT_TYPE = 0x49, AT_LINKAGE_NAME = 0x2007 };
enum { FORM_ADDRESS = 0x01, FORM_BLOCK2 = 0x03, FORM_BLOCK4 = 0x04, FORM_DATA2 = 0x05,
       FORM_DATA4 = 0x06, FORM_DATA8 = 0x07, FORM_STRING = 0x08, FORM_BLOCK = 0x09,
       FORM_BLOCK1 = 0x0a, FORM_DATA1 = 0x0b, FORM_FLAG = 0x0c, FORM_SIGNED = 0x0d,
       FORM_STRING_AT = 0x0e, FORM_UNSIGNED = 0x0f, FORM_REF_ADDRESS = 0x10, FORM_REF4 = 0x13,
       FORM_PRESENT = 0x19 };
enum { OP_ADDRESS = 0x03, OP_PLUS = 0x23, OP_REGISTER = 0x90 };
// clang-format on

enum { UNIT_HEADER_BYTES = 11, DEEPEST = 64, MOST_VISITS = 4096, MOST_ABBREVIATIONS = 1 << 16 };
enum { MOST_DIMENSIONS = 32 };

// A section as bytes. Where it holds a symbol's address, that is the symbol's offset in the text.
typedef struct {
    const uint8_t *at, *end;
} DwarfCursor;

typedef struct {
    uint32_t offset, depth, tag, type, origin;
    uint64_t bytes, count, list;
    const char *name, *linkage_name;
    DwarfCursor location;
    bool has_list, is_stored, is_bit_field;
} DwarfEntry;

typedef struct {
    PtxSource *source;
    DebugInfo *info;
    GByteArray *entries_bytes, *abbreviation_bytes, *list_bytes;
    GArray *entries;
    unsigned visits;
} DwarfReader;

static GByteArray *read_section(const PtxSource *source, PtxSpan span) {
    GByteArray *bytes = g_byte_array_new();
    if (!span.start) return bytes;
    Lexer lexer;
    lexer_start(&lexer, span);
    lexer_expect(&lexer, "{");
    while (lexer.kind == PTX_TOKEN_DIRECTIVE) {
        unsigned size = sim_type_bytes(lexer_type(&lexer));
        do {
            lexer_next(&lexer);
            uint64_t value =
                lexer.kind == PTX_TOKEN_WORD ? (uint64_t)(lexer.text - source->text) : 0;
            if (lexer.kind == PTX_TOKEN_WORD || lexer.kind == PTX_TOKEN_DIRECTIVE) {
                lexer_next(&lexer);
                if (lexer_accept(&lexer, "+")) value += lexer_number(&lexer).value;
            } else {
                value = lexer_number(&lexer).value;
            }
            g_byte_array_append(bytes, (const uint8_t *)&value, MIN(size, 8));
        } while (lexer_is(&lexer, ","));
    }
    lexer_finish(&lexer, NULL);
    return bytes;
}

static DwarfCursor cursor_at(const GByteArray *bytes, uint64_t offset) {
    if (offset >= bytes->len) return (DwarfCursor){0};
    return (DwarfCursor){bytes->data + offset, bytes->data + bytes->len};
}

static uint64_t take(DwarfCursor *cursor, unsigned bytes) {
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes && cursor->at != cursor->end; i++)
        value |= (uint64_t)*cursor->at++ << 8 * i;
    return value;
}

static uint64_t take_leb(DwarfCursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint64_t byte = take(cursor, 1);
        if (shift < 64) value |= (byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
}

static DwarfCursor take_block(DwarfCursor *cursor, uint64_t bytes) {
    if (!cursor->at) return *cursor;
    DwarfCursor block = {cursor->at, cursor->at + MIN(bytes, (uint64_t)(cursor->end - cursor->at))};
    cursor->at = block.end;
    return block;
}

static const char *take_string(DwarfCursor *cursor) {
    const char *start = (const char *)cursor->at;
    while (cursor->at != cursor->end)
        if (!*cursor->at++) return start;
    return NULL;
}

// False for a form that is unknown, and so of unknown length.
static bool read_attribute(DwarfEntry *entry, DwarfCursor *cursor, uint64_t attribute,
                           uint64_t form) {
    uint64_t value = 0;
    const char *text = NULL;
    DwarfCursor block = {0};
    switch (form) {
    case FORM_PRESENT: break;
    case FORM_DATA1:
    case FORM_FLAG: value = take(cursor, 1); break;
    case FORM_DATA2: value = take(cursor, 2); break;
    case FORM_DATA4:
    case FORM_STRING_AT:
    case FORM_REF4: value = take(cursor, 4); break;
    case FORM_ADDRESS:
    case FORM_REF_ADDRESS:
    case FORM_DATA8: value = take(cursor, 8); break;
    case FORM_SIGNED:
    case FORM_UNSIGNED: value = take_leb(cursor); break;
    case FORM_STRING: text = take_string(cursor); break;
    case FORM_BLOCK: block = take_block(cursor, take_leb(cursor)); break;
    case FORM_BLOCK1: block = take_block(cursor, take(cursor, 1)); break;
    case FORM_BLOCK2: block = take_block(cursor, take(cursor, 2)); break;
    case FORM_BLOCK4: block = take_block(cursor, take(cursor, 4)); break;
    default: return false;
    }
    switch (attribute) {
    case AT_NAME: entry->name = text; break;
    case AT_LINKAGE_NAME: entry->linkage_name = text; break;
    case AT_TYPE: entry->type = (uint32_t)value; break;
    case AT_ORIGIN: entry->origin = (uint32_t)value; break;
    case AT_BYTE_SIZE: entry->bytes = value; break;
    case AT_BIT_SIZE: entry->is_bit_field = true; break;
    case AT_COUNT: entry->count = value; break;
    case AT_UPPER_BOUND: entry->count = value + 1; break;
    case AT_MEMBER_LOCATION: entry->is_stored = true; break;
    case AT_LOCATION:
        entry->location = block;
        entry->list = value;
        entry->has_list = form == FORM_DATA4;
        break;
    default: break;
    }
    return true;
}

static GArray *index_abbreviations(const GByteArray *bytes) {
    GArray *starts = g_array_new(false, true, sizeof(DwarfCursor));
    DwarfCursor cursor = cursor_at(bytes, 0);
    for (uint64_t code; (code = take_leb(&cursor)) && code < MOST_ABBREVIATIONS;) {
        if (code >= starts->len) g_array_set_size(starts, (unsigned)code + 1);
        g_array_index(starts, DwarfCursor, code) = cursor;
        take_leb(&cursor);
        take(&cursor, 1);
        for (uint64_t attribute = 1; attribute; take_leb(&cursor)) attribute = take_leb(&cursor);
    }
    return starts;
}

static void read_entries(DwarfReader *reader) {
    g_autoptr(GArray) abbreviations = index_abbreviations(reader->abbreviation_bytes);
    DwarfCursor cursor = cursor_at(reader->entries_bytes, UNIT_HEADER_BYTES);
    for (uint32_t depth = 0; cursor.at != cursor.end;) {
        DwarfEntry entry = {(uint32_t)(cursor.at - reader->entries_bytes->data), depth};
        uint64_t code = take_leb(&cursor);
        if (code >= abbreviations->len || (!code && !depth--)) return;
        if (!code) continue;
        DwarfCursor layout = g_array_index(abbreviations, DwarfCursor, code);
        entry.tag = (uint32_t)take_leb(&layout);
        depth += take(&layout, 1) != 0;
        for (uint64_t attribute; (attribute = take_leb(&layout));)
            if (!read_attribute(&entry, &cursor, attribute, take_leb(&layout))) return;
        g_array_append_val(reader->entries, entry);
    }
}

static int compare_offsets(const void *a, const void *b) {
    uint32_t first = ((const DwarfEntry *)a)->offset, second = ((const DwarfEntry *)b)->offset;
    return (first > second) - (first < second);
}

static const DwarfEntry *entry_at(const DwarfReader *reader, uint32_t offset) {
    DwarfEntry key = {offset};
    return bsearch(&key, reader->entries->data, reader->entries->len, sizeof key, compare_offsets);
}

// The child of `parent` that follows `child`, or the first if that is the parent itself.
static const DwarfEntry *next_child(const DwarfReader *reader, const DwarfEntry *parent,
                                    const DwarfEntry *child) {
    const DwarfEntry *end = (const DwarfEntry *)reader->entries->data + reader->entries->len;
    for (child++; child != end && child->depth > parent->depth; child++)
        if (child->depth == parent->depth + 1) return child;
    return NULL;
}

// Makes the shape that of an array of what it was.
static void add_extent(DebugVariable *shape, uint64_t count) {
    unsigned known = 0;
    while (known < SIM_INNER_EXTENTS && shape->extents[known]) known++;
    if (known < SIM_INNER_EXTENTS) shape->extents[known] = shape->first_extent;
    shape->first_extent = (uint32_t)count;
    shape->bytes *= count;
}

// A type's size and shape. The size is 0 if it is not known.
static DebugVariable measure(DwarfReader *reader, uint32_t offset, unsigned depth) {
    const DwarfEntry *type = entry_at(reader, offset);
    if (!type || depth > DEEPEST || reader->visits++ > MOST_VISITS) return (DebugVariable){0};
    DebugVariable shape = {.bytes = type->bytes, .solid = type->tag != TAG_UNION};
    if (type->tag == TAG_POINTER || type->tag == TAG_REFERENCE || type->tag == TAG_RVALUE_REFERENCE)
        shape.bytes = 8;
    if (!shape.bytes) shape = measure(reader, type->type, depth + 1);
    if (!shape.element_bytes) shape.element_bytes = (unsigned)shape.bytes;
    uint64_t filled = 0, counts[MOST_DIMENSIONS];
    unsigned dimensions = 0;
    for (const DwarfEntry *child = type; (child = next_child(reader, type, child));) {
        if (child->tag == TAG_SUBRANGE) {
            if (dimensions < G_N_ELEMENTS(counts)) counts[dimensions++] = child->count;
        } else if ((child->tag == TAG_MEMBER || child->tag == TAG_INHERITANCE) &&
                   child->is_stored) {
            DebugVariable member = measure(reader, child->type, depth + 1);
            shape.solid &= member.solid && !child->is_bit_field;
            filled += member.bytes;
        }
    }
    while (dimensions > 0) add_extent(&shape, counts[--dimensions]);
    if (type->tag == TAG_STRUCT || type->tag == TAG_CLASS) shape.solid &= filled == shape.bytes;
    return shape;
}

static void add_variable(DwarfReader *reader, const DwarfEntry *described, DwarfCursor location,
                         uint64_t text_length) {
    Arena *arena = &reader->source->arena;
    uint64_t at = take(&location, 8);
    if (at >= text_length) return;
    Lexer lexer;
    lexer_start(&lexer, (PtxSpan){reader->source->text + at});
    char *symbol = arena_text(arena, lexer.text, lexer.length);
    reader->visits = 0;
    DebugVariable variable = measure(reader, described->type, 0);
    variable.name = arena_text(arena, described->name, strlen(described->name));
    variable.offset = take(&location, 1) == OP_PLUS ? take_leb(&location) : 0;
    variable.next = g_hash_table_lookup(reader->info->variables, symbol);
    g_hash_table_insert(reader->info->variables, symbol,
                        arena_copy(arena, &variable, sizeof variable));
}

// Goes through typedefs and qualifiers, which have no size of their own.
static DebugVariable measure_pointee(DwarfReader *reader, uint32_t offset) {
    const DwarfEntry *type = entry_at(reader, offset);
    for (int depth = 0; type && type->tag != TAG_POINTER; depth++)
        type = type->bytes || depth > DEEPEST ? NULL : entry_at(reader, type->type);
    if (!type) return (DebugVariable){0};
    reader->visits = 0;
    DebugVariable shape = measure(reader, type->type, 0);
    add_extent(&shape, 1);
    return shape;
}

// A register's number is its name, in ASCII.
static void add_register(DwarfReader *reader, const char *function, const char *name,
                         DwarfCursor location) {
    if (!function || take(&location, 1) != OP_REGISTER) return;
    uint64_t number = take_leb(&location);
    char letters[9] = "";
    size_t first = 8;
    for (; number; number >>= 8) letters[--first] = (char)number;
    g_hash_table_insert(reader->info->registers, g_strjoin(" ", function, letters + first, NULL),
                        arena_text(&reader->source->arena, name, strlen(name)));
}

// The two addresses that start an entry of a location list. False at the list's end.
static bool take_range(DwarfCursor *list) {
    uint64_t start = take(list, 8), end = take(list, 8);
    return start && end;
}

static void spell_type(const DwarfReader *reader, uint32_t offset, unsigned depth, GString *text) {
    const DwarfEntry *type = entry_at(reader, offset);
    if (!type || depth > DEEPEST) return;
    if (type->name && type->tag != TAG_POINTER) {
        g_string_append(text, type->name);
        return;
    }
    spell_type(reader, type->type, depth + 1, text);
    bool points = g_str_has_suffix(text->str, "*");
    if (type->tag == TAG_POINTER) g_string_append(text, points ? "*" : " *");
    if (type->tag == TAG_CONST && !points) g_string_prepend(text, "const ");
}

static void add_parameters(DwarfReader *reader, const DwarfEntry *entry, const char *symbol) {
    const PtxFunction *function = symbol ? ptx_function_named(reader->source, symbol) : NULL;
    if (!function || !function->is_kernel) return;
    Arena *arena = &reader->source->arena;
    GArray *parameters = g_array_new(false, false, sizeof(DebugParameter));
    for (const DwarfEntry *child = entry; (child = next_child(reader, entry, child));) {
        if (child->tag != TAG_PARAMETER) continue;
        g_autoptr(GString) type = g_string_new(NULL);
        spell_type(reader, child->type, 0, type);
        const char *name = child->name ? child->name : "";
        DebugParameter parameter = {arena_text(arena, name, strlen(name)),
                                    arena_text(arena, type->str, type->len),
                                    measure_pointee(reader, child->type)};
        g_array_append_val(parameters, parameter);
    }
    g_hash_table_insert(reader->info->parameters, (char *)function->symbol.name, parameters);
}

static void add_all(DwarfReader *reader) {
    const char *function = NULL;
    uint64_t text_length = strlen(reader->source->text);
    for (unsigned i = 0; i < reader->entries->len; i++) {
        const DwarfEntry *entry = &g_array_index(reader->entries, DwarfEntry, i);
        const DwarfEntry *described = entry->origin ? entry_at(reader, entry->origin) : entry;
        if (!described) continue;
        if (entry->tag == TAG_FUNCTION) {
            function = described->linkage_name ? described->linkage_name : described->name;
            add_parameters(reader, described, function);
        }
        if ((entry->tag != TAG_VARIABLE && entry->tag != TAG_PARAMETER) || !described->name)
            continue;
        DwarfCursor location = entry->location;
        if (take(&location, 1) == OP_ADDRESS)
            add_variable(reader, described, location, text_length);
        add_register(reader, function, described->name, entry->location);
        DwarfCursor list =
            entry->has_list ? cursor_at(reader->list_bytes, entry->list) : (DwarfCursor){0};
        while (take_range(&list))
            add_register(reader, function, described->name, take_block(&list, take(&list, 2)));
    }
}

void debug_info_read(DebugInfo *info, PtxSource *source) {
    info->parameters =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    info->variables = g_hash_table_new(g_str_hash, g_str_equal);
    info->registers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GByteArray) entries_bytes = read_section(source, source->debug_info);
    g_autoptr(GByteArray) abbreviation_bytes = read_section(source, source->debug_abbrev);
    g_autoptr(GByteArray) list_bytes = read_section(source, source->debug_loc);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(DwarfEntry));
    DwarfReader reader = {source, info, entries_bytes, abbreviation_bytes, list_bytes, entries};
    read_entries(&reader);
    add_all(&reader);
}

void debug_info_clear(DebugInfo *info) {
    g_clear_pointer(&info->parameters, g_hash_table_unref);
    g_clear_pointer(&info->variables, g_hash_table_unref);
    g_clear_pointer(&info->registers, g_hash_table_unref);
}

const DebugVariable *debug_variables_at(const DebugInfo *info, const char *symbol) {
    return g_hash_table_lookup(info->variables, symbol);
}

const char *debug_register_name(const DebugInfo *info, const char *function, const char *name) {
    g_autofree char *key = g_strjoin(" ", function, name, NULL);
    return g_hash_table_lookup(info->registers, key);
}

const GArray *debug_parameters_of(const DebugInfo *info, const char *kernel) {
    return g_hash_table_lookup(info->parameters, kernel);
}
