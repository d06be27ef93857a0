// The declarations at the top level of a module.
#include "ptx/source.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t LARGEST_VARIABLE = 1ull << 32;

enum { MOST_PARAMETERS = 8192, DEEPEST_INITIALISER = 16 };

static const char *read_name(Lexer *lexer, Arena *arena) {
    if (lexer->kind != PTX_TOKEN_WORD) lexer_unexpected(lexer, "a name");
    const char *name = arena_text(arena, lexer->text, lexer->length);
    lexer_next(lexer);
    return name;
}

void ptx_symbol_read(Lexer *lexer, Arena *arena, PtxSymbol *symbol, bool *managed) {
    uint64_t elements = 1;
    bool points = false; // An .align after .ptr is that of what the parameter points to.
    while (lexer->kind == PTX_TOKEN_DIRECTIVE) {
        if (lexer_accept(lexer, ".align")) {
            uint32_t align = (uint32_t)lexer_count(lexer, 1 << 16);
            if (align & (align - 1)) lexer_fail(lexer, "an alignment must be a power of two");
            if (!points) symbol->align = align;
        } else if (lexer_accept(lexer, ".attribute")) {
            lexer_expect(lexer, "(");
            if (lexer_accept(lexer, ".managed") && managed) *managed = true;
            lexer_expect(lexer, ")");
        } else {
            if (lexer_type(lexer)) symbol->type = lexer_type(lexer);
            if (lexer_is(lexer, ".texref") || lexer_is(lexer, ".surfref")) symbol->type = SIM_U64;
            if (lexer_is(lexer, ".v2")) elements = 2;
            if (lexer_is(lexer, ".v4")) elements = 4;
            points |= lexer_is(lexer, ".ptr");
            lexer_next(lexer);
        }
    }
    if (!symbol->type) lexer_unexpected(lexer, "a type");
    symbol->name = read_name(lexer, arena);
    symbol->bytes = elements * sim_type_bytes(symbol->type);
    symbol->is_array = elements > 1 || symbol->type == SIM_B128;
    if (!symbol->align) symbol->align = (uint32_t)MAX(symbol->bytes, 1);
    while (lexer_accept(lexer, "[")) {
        uint64_t most = LARGEST_VARIABLE / MAX(symbol->bytes, 1);
        symbol->bytes *= lexer_is(lexer, "]") ? 0 : lexer_count(lexer, most);
        symbol->is_array = true;
        lexer_expect(lexer, "]");
    }
}

// generic(name)+4, or just a name.
static PtxPointer *read_pointer(Lexer *lexer, PtxSource *source) {
    PtxPointer *pointer = ARENA_NEW(&source->arena, PtxPointer, 1);
    bool generic = lexer_accept(lexer, "generic");
    if (generic) lexer_expect(lexer, "(");
    const char *name = read_name(lexer, &source->arena);
    pointer->target = g_hash_table_lookup(source->symbols, name);
    if (!pointer->target) lexer_fail(lexer, "'%.80s' is not declared", name);
    if (generic) lexer_expect(lexer, ")");
    if (lexer_accept(lexer, "+")) pointer->addend = lexer_number(lexer).value;
    return pointer;
}

static void read_value(Lexer *lexer, PtxSource *source, PtxVariable *variable, GByteArray *bytes) {
    unsigned size = MIN(sim_type_bytes(variable->symbol.type), 8);
    uint64_t bits = 0;
    PtxPointer *pointer = NULL;
    if (lexer->kind == PTX_TOKEN_WORD) {
        pointer = read_pointer(lexer, source);
    } else {
        PtxOperand number = lexer_number(lexer);
        if (lexer_accept(lexer, "(")) {
            pointer = read_pointer(lexer, source);
            pointer->first_byte = number.value ? (unsigned)__builtin_ctzll(number.value) / 8 : 0;
            lexer_expect(lexer, ")");
        } else if (!ptx_constant_bits(&number, variable->symbol.type, &bits)) {
            lexer_fail(lexer, "this value is not of the variable's type");
        }
    }
    if (pointer) {
        pointer->offset = bytes->len;
        pointer->bytes = size;
        pointer->next = variable->pointers;
        variable->pointers = pointer;
    }
    g_byte_array_append(bytes, (const uint8_t *)&bits, size);
}

static void read_initialiser(Lexer *lexer, PtxSource *source, PtxVariable *variable) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    unsigned depth = 0;
    do {
        while (depth < DEEPEST_INITIALISER && lexer_accept(lexer, "{")) depth++;
        if (!lexer_is(lexer, "}")) read_value(lexer, source, variable, bytes);
        while (depth && lexer_accept(lexer, "}")) depth--;
    } while (depth && lexer_accept(lexer, ","));
    if (!variable->symbol.bytes) variable->symbol.bytes = bytes->len;
    if (bytes->len > variable->symbol.bytes) lexer_fail(lexer, "there are too many values");
    variable->initial = arena_copy(&source->arena, bytes->data, bytes->len);
    variable->initial_bytes = bytes->len;
}

static void read_variable(Lexer *lexer, PtxSource *source, SimSpace space, bool is_extern,
                          const char *start) {
    PtxVariable *variable = ARENA_NEW(&source->arena, PtxVariable, 1);
    PtxSymbol *symbol = &variable->symbol;
    *symbol = (PtxSymbol){.space = space, .is_extern = is_extern};
    ptx_symbol_read(lexer, &source->arena, symbol, &variable->managed);
    // A declaration may come first, so that two variables can point to each other.
    PtxSymbol *earlier = g_hash_table_lookup(source->symbols, symbol->name);
    if (earlier && (earlier->is_function || earlier->space != space || !earlier->is_extern)) {
        lexer_fail(lexer, "'%.80s' is declared twice", symbol->name);
    } else if (earlier) {
        symbol->index = earlier->index;
        variable = memcpy(earlier, variable, sizeof *variable);
    } else {
        GPtrArray *list = space == SIM_SPACE_SHARED ? source->shared : source->variables;
        symbol->index = list->len;
        g_ptr_array_add(list, variable);
        g_hash_table_insert(source->symbols, (char *)symbol->name, symbol);
    }
    if (lexer_accept(lexer, "=")) read_initialiser(lexer, source, variable);
    variable->start = (size_t)(start - source->text);
    variable->end = (size_t)(lexer->next - source->text);
    lexer_expect(lexer, ";");
}

static void read_parameters(Lexer *lexer, PtxSource *source, GArray *parameters) {
    if (!lexer_accept(lexer, "(") || lexer_accept(lexer, ")")) return;
    do {
        PtxSymbol symbol = {.space = SIM_SPACE_PARAMETER, .index = parameters->len};
        lexer_expect(lexer, ".param");
        ptx_symbol_read(lexer, &source->arena, &symbol, NULL);
        if (symbol.bytes > 1 << 16 || parameters->len == MOST_PARAMETERS)
            lexer_fail(lexer, "the parameters are too large");
        g_array_append_val(parameters, symbol);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ")");
}

// .maxntid 256, 1, 1 and its kin.
static void read_tuning(Lexer *lexer, PtxFunction *function) {
    while (lexer->kind == PTX_TOKEN_DIRECTIVE) {
        bool bounds = lexer_is(lexer, ".maxntid") || lexer_is(lexer, ".reqntid");
        if (lexer_is(lexer, ".pragma")) {
            lexer_skip_statement(lexer);
            continue;
        }
        uint64_t product = 1;
        lexer_next(lexer);
        while (lexer->kind == PTX_TOKEN_NUMBER) {
            product *= lexer_count(lexer, UINT32_MAX);
            product = MIN(product, UINT32_MAX);
            lexer_accept(lexer, ",");
        }
        if (bounds) function->max_threads = (uint32_t)product;
    }
}

static void read_function(Lexer *lexer, PtxSource *source, bool is_kernel) {
    g_autoptr(GArray) parameters = g_array_new(false, false, sizeof(PtxSymbol));
    PtxFunction read = {.symbol.is_function = true, .is_kernel = is_kernel};
    if (!is_kernel) read_parameters(lexer, source, parameters);
    read.result_count = parameters->len;
    read.symbol.name = read_name(lexer, &source->arena);
    read_parameters(lexer, source, parameters);
    read.parameter_count = parameters->len - read.result_count;
    read.parameters =
        arena_copy(&source->arena, parameters->data, parameters->len * sizeof(PtxSymbol));
    read_tuning(lexer, &read);
    if (!lexer_accept(lexer, ";")) read.body = lexer_skip_braces(lexer);

    PtxFunction *function = g_hash_table_lookup(source->symbols, read.symbol.name);
    if (!function) {
        read.symbol.index = source->functions->len;
        function = arena_copy(&source->arena, &read, sizeof read);
        g_ptr_array_add(source->functions, function);
        g_hash_table_insert(source->symbols, (char *)read.symbol.name, function);
    } else if (!function->symbol.is_function || (function->body.start && read.body.start)) {
        lexer_fail(lexer, "'%.80s' is defined twice", read.symbol.name);
    } else if (read.body.start) {
        read.symbol.index = function->symbol.index;
        *function = read;
    }
}

static bool is_user_file(const char *path, G_GNUC_UNUSED void *data) {
    static const char *const marks[] = {
        "__nv_nvrtc_builtin_header.h",
        "-linux/include/",
        "/include/cccl/",
        "/include/crt/",
        "/include/cub/",
        "/include/thrust/",
        "/include/cuda/",
        "/include/cuda_",
        "/include/sm_",
        "/include/cooperative_groups",
        "/include/c++/",
        "/include/device_",
        "/include/vector_",
        "/include/curand_",
        "/include/texture_",
        "/include/surface_",
        "/usr/include/",
        "/cuda/include/",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(path, marks[i])) return false;
    return true;
}

static void read_file(Lexer *lexer, PtxSource *source, const PtxOptions *options) {
    uint64_t number = lexer_count(lexer, UINT32_MAX);
    if (lexer->kind != PTX_TOKEN_STRING) lexer_unexpected(lexer, "a file's name");
    // The compiler writes bytes beyond ASCII as octal escapes.
    g_autofree char *escaped = g_strndup(lexer->text, lexer->length);
    if (g_str_has_suffix(escaped, "\\")) g_strdelimit(escaped, "\\", '/');
    g_autofree char *path = g_strcompress(escaped);
    PtxFile *file = ARENA_NEW(&source->arena, PtxFile, 1);
    file->path = arena_text(&source->arena, path, strlen(path));
    file->is_users =
        (options->is_user_file ? options->is_user_file : is_user_file)(path, options->data);
    g_hash_table_insert(source->files, GSIZE_TO_POINTER(number), file);
    lexer_next(lexer);
    while (lexer_accept(lexer, ",")) lexer_number(lexer);
}

static void read_section(Lexer *lexer, PtxSource *source) {
    PtxSpan unused, *span = &unused;
    if (lexer_is(lexer, ".debug_info")) span = &source->debug_info;
    if (lexer_is(lexer, ".debug_abbrev")) span = &source->debug_abbrev;
    if (lexer_is(lexer, ".debug_loc")) span = &source->debug_loc;
    lexer_next(lexer);
    *span = lexer_skip_braces(lexer);
}

static void read_alias(Lexer *lexer, PtxSource *source) {
    const char *name = read_name(lexer, &source->arena);
    lexer_expect(lexer, ",");
    PtxSymbol *symbol = g_hash_table_lookup(source->symbols, read_name(lexer, &source->arena));
    if (symbol) g_hash_table_insert(source->symbols, (char *)name, symbol);
    lexer_expect(lexer, ";");
}

static void read_statement(Lexer *lexer, PtxSource *source, const PtxOptions *options) {
    const char *start = lexer->text;
    bool is_extern = lexer_accept(lexer, ".extern");
    if (!lexer_accept(lexer, ".visible") && !lexer_accept(lexer, ".weak"))
        lexer_accept(lexer, ".common");
    if (lexer_accept(lexer, ".global")) {
        read_variable(lexer, source, SIM_SPACE_GLOBAL, is_extern, start);
    } else if (lexer_accept(lexer, ".const")) {
        read_variable(lexer, source, SIM_SPACE_CONSTANT, is_extern, start);
    } else if (lexer_accept(lexer, ".shared")) {
        read_variable(lexer, source, SIM_SPACE_SHARED, is_extern, start);
    } else if (lexer_accept(lexer, ".entry")) {
        read_function(lexer, source, true);
    } else if (lexer_accept(lexer, ".func")) {
        read_function(lexer, source, false);
    } else if (lexer_accept(lexer, ".file")) {
        read_file(lexer, source, options);
    } else if (lexer_accept(lexer, ".section")) {
        read_section(lexer, source);
    } else if (lexer_accept(lexer, ".alias")) {
        read_alias(lexer, source);
    } else if (lexer_accept(lexer, ".pragma")) {
        lexer_skip_statement(lexer);
    } else if (lexer_accept(lexer, ".address_size")) {
        if (lexer_count(lexer, 64) != 64) lexer_fail(lexer, "only 64-bit addresses are simulated");
    } else if (lexer_accept(lexer, ".target")) {
        do {
            if (g_str_has_prefix(lexer->text, "sm_"))
                source->arch = (int)strtol(lexer->text + strlen("sm_"), NULL, 10);
            source->is_debug |= lexer_is(lexer, "debug");
            lexer_next(lexer);
        } while (lexer_accept(lexer, ","));
    } else {
        lexer_unexpected(lexer, "a declaration");
    }
}

static void skip_declaration(Lexer *lexer) {
    while (lexer->kind != PTX_TOKEN_END && !lexer_is(lexer, ";") && !lexer_is(lexer, "{"))
        lexer_next(lexer);
    if (!lexer_accept(lexer, ";")) lexer_skip_braces(lexer);
}

bool ptx_source_read(PtxSource *source, const char *text, const PtxOptions *options,
                     GError **error) {
    *source = (PtxSource){
        .text = g_strdup(text),
        .symbols = g_hash_table_new(g_str_hash, g_str_equal),
        .functions = g_ptr_array_new(),
        .variables = g_ptr_array_new(),
        .shared = g_ptr_array_new(),
        .files = g_hash_table_new(NULL, NULL),
        .places = g_array_new(false, true, sizeof(SimPlace)),
        .place_numbers = g_hash_table_new(NULL, NULL),
    };
    g_array_set_size(source->places, 1);
    Lexer lexer;
    lexer_start(&lexer, (PtxSpan){source->text, 1});
    lexer_expect(&lexer, ".version");
    lexer_number(&lexer);
    while (lexer.kind != PTX_TOKEN_END) {
        Lexer before = lexer;
        read_statement(&lexer, source, options);
        if (!options->skips_unknown || lexer_finish(&lexer, NULL)) continue;
        lexer = before;
        skip_declaration(&lexer);
    }
    return lexer_finish(&lexer, error);
}

void ptx_source_clear(PtxSource *source) {
    g_free(source->text);
    g_hash_table_unref(source->symbols);
    g_ptr_array_unref(source->functions);
    g_ptr_array_unref(source->variables);
    g_ptr_array_unref(source->shared);
    g_hash_table_unref(source->files);
    g_array_unref(source->places);
    g_hash_table_unref(source->place_numbers);
    arena_clear(&source->arena);
}

PtxSource *ptx_source_new(const char *text) {
    PtxSource *source = g_new(PtxSource, 1);
    ptx_source_read(source, text, &(PtxOptions){.skips_unknown = true}, NULL);
    return source;
}

void ptx_source_free(PtxSource *source) {
    if (!source) return;
    ptx_source_clear(source);
    g_free(source);
}

const PtxFunction *ptx_function_named(const PtxSource *source, const char *symbol) {
    const PtxSymbol *found = g_hash_table_lookup(source->symbols, symbol);
    return found && found->is_function ? (const PtxFunction *)found : NULL;
}

const PtxVariable *ptx_variable_named(const PtxSource *source, const char *symbol) {
    const PtxSymbol *found = g_hash_table_lookup(source->symbols, symbol);
    return found && !found->is_function ? (const PtxVariable *)found : NULL;
}
