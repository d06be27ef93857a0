// A function's body: its registers, labels, lines and instructions.
#include "ptx/source.h"

#include <string.h>

enum { MOST_REGISTERS = 1 << 22, MOST_ITEMS = 256, DEEPEST_OPERAND = 4, DEEPEST_SCOPE = 256 };

// A register, a range of them such as %r<9>, or a symbol.
typedef struct {
    const char *name;
    size_t length;
    const PtxSymbol *symbol;
    SimType type;
    uint32_t range; // 0 for a single register.
    uint32_t first; // Of the keys that its registers have in `numbers`.
} Declared;

typedef struct {
    uint32_t parent;
    unsigned declared; // How many names there were outside it.
} BodyScope;

typedef struct {
    Lexer lexer;
    PtxSource *source;
    PtxBody *body;
    GArray *declared, *scopes;
    uint32_t scope, next_key, place;
    GHashTable *numbers; // Registers are numbered, from 1, as they are first used.
    GHashTable *labels;  // By "scope name": the instruction's index + 1.
    GHashTable *inlined; // The user's place for each position that a later .loc may name.
    GPtrArray *jumps;    // Operands that name a label, with their scope in `value`.
} BodyReader;

static void declare(BodyReader *reader, const PtxSymbol *symbol) {
    Declared declared = {symbol->name, strlen(symbol->name), symbol};
    g_array_append_val(reader->declared, declared);
}

static void read_registers(BodyReader *reader) {
    Lexer *lexer = &reader->lexer;
    SimType type = lexer_type(lexer);
    if (!type) lexer_unexpected(lexer, "a register's type");
    do {
        lexer_next(lexer);
        if (lexer->kind != PTX_TOKEN_WORD) lexer_unexpected(lexer, "a register's name");
        Declared declared = {lexer->text, lexer->length, .type = type, .first = reader->next_key};
        lexer_next(lexer);
        if (lexer_accept(lexer, "<")) {
            declared.range = (uint32_t)lexer_count(lexer, MOST_REGISTERS);
            lexer_expect(lexer, ">");
        }
        reader->next_key += MAX(declared.range, 1);
        if (reader->next_key > 4 * MOST_REGISTERS)
            lexer_fail(lexer, "there are too many registers");
        g_array_append_val(reader->declared, declared);
    } while (lexer_is(lexer, ","));
    lexer_expect(lexer, ";");
}

static void read_symbol(BodyReader *reader, SimSpace space) {
    bool shared = space == SIM_SPACE_SHARED;
    Arena *arena = shared ? &reader->source->arena : &reader->body->arena;
    GPtrArray *list = shared ? reader->source->shared : reader->body->locals;
    PtxSymbol *symbol = ARENA_NEW(arena, PtxSymbol, 1);
    *symbol = (PtxSymbol){.space = space, .index = list->len};
    ptx_symbol_read(&reader->lexer, arena, symbol, NULL);
    g_ptr_array_add(list, symbol);
    declare(reader, symbol);
    lexer_expect(&reader->lexer, ";");
}

static bool names(const Declared *declared, const char *text, size_t length, uint32_t *number) {
    *number = 0;
    if (length < declared->length || memcmp(text, declared->name, declared->length) != 0)
        return false;
    if (!declared->range || length == declared->length)
        return !declared->range && length == declared->length;
    for (size_t i = declared->length; i < length; i++) {
        if (!g_ascii_isdigit(text[i]) || *number >= declared->range) return false;
        *number = *number * 10 + (uint32_t)(text[i] - '0');
    }
    return *number < declared->range;
}

static PtxOperand use_register(BodyReader *reader, const Declared *declared, uint32_t number) {
    void *key = GUINT_TO_POINTER(declared->first + number);
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(reader->numbers, key));
    if (!index) {
        const char *name =
            arena_text(&reader->body->arena, reader->lexer.text, reader->lexer.length);
        PtxRegister added = {declared->type, name};
        index = g_array_append_val(reader->body->registers, added)->len;
        g_hash_table_insert(reader->numbers, key, GUINT_TO_POINTER(index));
    }
    return (PtxOperand){PTX_REGISTER, declared->type, .index = index - 1};
}

static PtxOperand look_up(BodyReader *reader) {
    const Lexer *lexer = &reader->lexer;
    if (lexer_is(lexer, "_")) return (PtxOperand){PTX_SINK};
    if (lexer_is(lexer, "WARP_SZ")) return (PtxOperand){PTX_INTEGER, .value = SIM_LANES};
    for (unsigned i = reader->declared->len; i-- > 0;) {
        const Declared *declared = &g_array_index(reader->declared, Declared, i);
        uint32_t number;
        if (!names(declared, lexer->text, lexer->length, &number)) continue;
        if (declared->symbol) return (PtxOperand){PTX_SYMBOL, .symbol = declared->symbol};
        return use_register(reader, declared, number);
    }
    const char *name = arena_text(&reader->body->arena, lexer->text, lexer->length);
    const PtxSymbol *symbol = g_hash_table_lookup(reader->source->symbols, name);
    if (symbol) return (PtxOperand){PTX_SYMBOL, .symbol = symbol};
    if (name[0] == '%') return (PtxOperand){PTX_SPECIAL, .name = name};
    return (PtxOperand){PTX_LABEL, .name = name, .index = PTX_NOWHERE, .value = reader->scope};
}

static uint64_t read_offset(Lexer *lexer) {
    uint64_t offset = 0;
    while (lexer_accept(lexer, "+") || lexer_is(lexer, "-")) offset += lexer_number(lexer).value;
    return offset;
}

static PtxOperand read_scalar(BodyReader *reader) {
    Lexer *lexer = &reader->lexer;
    bool negated = lexer_accept(lexer, "!");
    if (lexer->kind != PTX_TOKEN_WORD) return lexer_number(lexer);
    PtxOperand operand = look_up(reader);
    operand.negated = negated;
    lexer_next(lexer);
    return operand;
}

static PtxOperand read_operand(BodyReader *reader, unsigned depth);

// Operands up to and past `closer`.
static PtxOperand read_items(BodyReader *reader, PtxOperandKind kind, const char *closer,
                             unsigned depth) {
    Lexer *lexer = &reader->lexer;
    PtxOperand items[MOST_ITEMS], list = {kind};
    if (depth > DEEPEST_OPERAND) lexer_fail(lexer, "this operand is nested too deeply");
    while (lexer->kind != PTX_TOKEN_END && !lexer_is(lexer, closer) && list.count < MOST_ITEMS) {
        if (list.count) lexer_expect(lexer, ",");
        PtxOperand *item = &items[list.count++];
        *item = read_operand(reader, depth + 1);
        if (kind == PTX_ADDRESS) list.value += read_offset(lexer);
        if (kind != PTX_ADDRESS && item->kind == PTX_SYMBOL) item->value = read_offset(lexer);
    }
    lexer_expect(lexer, closer);
    list.items = arena_copy(&reader->body->arena, items, list.count * sizeof *items);
    for (unsigned i = 0; i < list.count; i++)
        if (items[i].kind == PTX_LABEL) g_ptr_array_add(reader->jumps, (void *)&list.items[i]);
    return list;
}

static PtxOperand read_operand(BodyReader *reader, unsigned depth) {
    Lexer *lexer = &reader->lexer;
    if (lexer_accept(lexer, "(")) return read_items(reader, PTX_LIST, ")", depth);
    if (lexer_accept(lexer, "[")) return read_items(reader, PTX_ADDRESS, "]", depth);
    PtxOperand pair[2];
    pair[0] =
        lexer_accept(lexer, "{") ? read_items(reader, PTX_VECTOR, "}", depth) : read_scalar(reader);
    if (!lexer_accept(lexer, "|")) return pair[0];
    pair[1] = read_scalar(reader);
    return (PtxOperand){PTX_PAIR, .items = arena_copy(&reader->body->arena, pair, sizeof pair),
                        .count = 2};
}

static void split_opcode(BodyReader *reader, PtxInstruction *instruction, char *word) {
    const char *modifiers[PTX_MAX_MODIFIERS];
    instruction->opcode = word;
    for (char *dot; (dot = strchr(word, '.')); word = dot + 1) {
        if (instruction->modifier_count == PTX_MAX_MODIFIERS) {
            lexer_fail(&reader->lexer, "this instruction has too many modifiers");
            break;
        }
        *dot = '\0';
        modifiers[instruction->modifier_count++] = dot + 1;
    }
    instruction->modifiers = arena_copy(&reader->body->arena, modifiers,
                                        instruction->modifier_count * sizeof *modifiers);
}

static char *label_key(uint64_t scope, const char *name) {
    return g_strdup_printf("%u %s", (unsigned)scope, name);
}

static void read_instruction(BodyReader *reader) {
    Lexer *lexer = &reader->lexer;
    PtxInstruction instruction = {.ptx_line = lexer->line, .place = reader->place};
    if (lexer_accept(lexer, "@")) {
        PtxOperand guard = read_scalar(reader);
        instruction.guard = arena_copy(&reader->body->arena, &guard, sizeof guard);
    }
    if (lexer->kind != PTX_TOKEN_WORD) lexer_unexpected(lexer, "an instruction");
    char *word = arena_text(&reader->body->arena, lexer->text, lexer->length);
    lexer_next(lexer);
    if (lexer_accept(lexer, ":")) {

        g_hash_table_insert(reader->labels, label_key(reader->scope, word),
                            GUINT_TO_POINTER(reader->body->instructions->len + 1));
        // A table of targets is kept as an instruction that does nothing, for brx to look up.
        if (!lexer_accept(lexer, ".branchtargets")) return;
        word = arena_text(&reader->body->arena, "branchtargets", strlen("branchtargets"));
    }
    split_opcode(reader, &instruction, word);
    PtxOperand operands = read_items(reader, PTX_LIST, ";", 0);
    instruction.operands = operands.items;
    instruction.operand_count = operands.count;
    g_array_append_val(reader->body->instructions, instruction);
}

typedef struct {
    uint64_t file;
    int line;
    void *key;
} PtxPosition;

static PtxPosition read_position(Lexer *lexer) {
    PtxPosition position = {lexer_count(lexer, UINT32_MAX)};
    position.line = (int)lexer_count(lexer, INT32_MAX);
    uint64_t column = lexer_count(lexer, UINT32_MAX);
    position.key = GSIZE_TO_POINTER(position.file << 48 ^ (uint64_t)position.line << 20 ^ column);
    return position;
}

// The compiler gives a chain of inlined calls from the outside in, so the caller's is known.
static void read_location(BodyReader *reader) {
    Lexer *lexer = &reader->lexer;
    PtxPosition own = read_position(lexer);
    uint32_t place = ptx_place(reader->source, own.file, own.line);
    while (lexer_accept(lexer, ",")) {
        if (lexer_accept(lexer, "inlined_at")) {
            PtxPosition caller = read_position(lexer);
            if (!place) place = ptx_place(reader->source, caller.file, caller.line);
            if (!place) place = GPOINTER_TO_UINT(g_hash_table_lookup(reader->inlined, caller.key));
        } else {
            lexer_expect(lexer, "function_name");
            lexer_next(lexer);
            read_offset(lexer);
        }
    }
    g_hash_table_insert(reader->inlined, own.key, GUINT_TO_POINTER(place));
    // Line 0 marks code that belongs to no one line. It stays with the line before.
    if (own.line) reader->place = place;
}

static void read_directive(BodyReader *reader) {
    Lexer *lexer = &reader->lexer;
    if (lexer_accept(lexer, ".loc"))
        read_location(reader);
    else if (lexer_accept(lexer, ".reg"))
        read_registers(reader);
    else if (lexer_accept(lexer, ".param"))
        read_symbol(reader, SIM_SPACE_PARAMETER);
    else if (lexer_accept(lexer, ".local"))
        read_symbol(reader, SIM_SPACE_LOCAL);
    else if (lexer_accept(lexer, ".shared"))
        read_symbol(reader, SIM_SPACE_SHARED);
    else if (lexer_is(lexer, ".pragma") || lexer_is(lexer, ".callprototype") ||
             lexer_is(lexer, ".calltargets"))
        lexer_skip_statement(lexer);
    else
        lexer_unexpected(lexer, "an instruction");
}

static void read_statements(BodyReader *reader) {
    Lexer *lexer = &reader->lexer;
    unsigned depth = 0;
    do {
        if (lexer_accept(lexer, "{")) {
            BodyScope scope = {reader->scope, reader->declared->len};
            reader->scope = g_array_append_val(reader->scopes, scope)->len - 1;
            if (++depth > DEEPEST_SCOPE) lexer_fail(lexer, "the braces are nested too deeply");
        } else if (lexer_accept(lexer, "}")) {
            const BodyScope *scope = &g_array_index(reader->scopes, BodyScope, reader->scope);
            g_array_set_size(reader->declared, scope->declared);
            reader->scope = scope->parent;
            depth--;
        } else if (lexer->kind == PTX_TOKEN_DIRECTIVE) {
            read_directive(reader);
        } else if (!lexer_accept(lexer, ";")) {
            read_instruction(reader);
        }
    } while (depth && !lexer->error);
}

// Inline PTX may use one label in many scopes.
static void resolve_jump(BodyReader *reader, PtxOperand *jump) {
    for (uint64_t scope = jump->value;;
         scope = g_array_index(reader->scopes, BodyScope, scope).parent) {
        g_autofree char *key = label_key(scope, jump->name);
        uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(reader->labels, key));
        if (found) {
            jump->index = found - 1;
            g_array_index(reader->body->instructions, PtxInstruction, jump->index).labelled = true;
        }
        if (found || !scope) return;
    }
}

bool ptx_body_read(PtxBody *body, PtxSource *source, const PtxFunction *function, GError **error) {
    *body = (PtxBody){
        .instructions = g_array_new(false, false, sizeof(PtxInstruction)),
        .registers = g_array_new(false, false, sizeof(PtxRegister)),
        .locals = g_ptr_array_new(),
    };
    g_autoptr(GArray) declared = g_array_new(false, false, sizeof(Declared));
    g_autoptr(GArray) scopes = g_array_new(false, false, sizeof(BodyScope));
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) jumps = g_ptr_array_new();
    BodyReader reader = {.source = source,
                         .body = body,
                         .declared = declared,
                         .scopes = scopes,
                         .numbers = numbers,
                         .labels = labels,
                         .inlined = inlined,
                         .jumps = jumps};
    for (unsigned i = 0; i < function->result_count + function->parameter_count; i++) {
        g_ptr_array_add(body->locals, &function->parameters[i]);
        declare(&reader, &function->parameters[i]);
    }
    lexer_start(&reader.lexer, function->body);
    read_statements(&reader);
    // Control may run off the end, and a label may stand there.
    PtxInstruction last = {"ret", .ptx_line = reader.lexer.line, .place = reader.place};
    g_array_append_val(body->instructions, last);
    if (!lexer_finish(&reader.lexer, error)) return false;
    for (unsigned i = 0; i < jumps->len; i++) resolve_jump(&reader, jumps->pdata[i]);
    return true;
}

void ptx_body_clear(PtxBody *body) {
    g_array_unref(body->instructions);
    g_array_unref(body->registers);
    g_ptr_array_unref(body->locals);
    arena_clear(&body->arena);
}
