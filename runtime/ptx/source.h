// A module of PTX as it was read. Only its declarations are read at once; a function's body and
// the debug sections are read when they are first needed.
#pragma once

#include "ptx/arena.h"
#include "ptx/lexer.h"

typedef struct {
    PtxSymbol symbol;
    PtxSpan body; // Its start is NULL for an outside function.
    bool is_kernel;
    PtxSymbol *parameters; // Its results come first.
    unsigned result_count, parameter_count;
    uint32_t max_threads;
} PtxFunction;

// An address among a variable's initial values.
typedef struct PtxPointer {
    struct PtxPointer *next;
    uint64_t offset, addend;
    const PtxSymbol *target;
    unsigned first_byte, bytes; // A packed struct holds its pointers a byte at a time.
} PtxPointer;

typedef struct {
    PtxSymbol symbol;
    const uint8_t *initial; // The rest is zero.
    uint64_t initial_bytes;
    PtxPointer *pointers;
    bool managed;
    size_t start, end; // Of its declaration in the text.
} PtxVariable;

typedef struct {
    const char *path;
    bool is_users;
} PtxFile;

typedef struct {
    Arena arena;
    char *text;
    int arch; // 90 for sm_90.
    bool is_debug;
    GHashTable *symbols;              // By name.
    GPtrArray *functions, *variables; // By their symbols' index.
    GPtrArray *shared;                // Of PtxSymbol. It grows as bodies are read.
    GHashTable *files;                // PtxFile by number.
    GArray *places;                   // Of SimPlace. The first is "unknown".
    GHashTable *place_numbers;
    PtxSpan debug_info, debug_abbrev, debug_loc;
} PtxSource;

typedef struct {
    SimType type;
    const char *name;
} PtxRegister;

// A label's operand has the `index` of the instruction after it, or PTX_NOWHERE.
static const uint32_t PTX_NOWHERE = UINT32_MAX;

typedef struct {
    Arena arena;
    GArray *instructions, *registers;
    GPtrArray *locals; // Of PtxSymbol: its results and parameters, then each .local and .param.
} PtxBody;

typedef struct {
    // By default, every file is the user's but the toolkit's and the system's headers.
    bool (*is_user_file)(const char *path, void *data);
    void *data;
    bool skips_unknown; // A declaration that cannot be read is passed over.
} PtxOptions;

// Clear either one even after a failure.
bool ptx_source_read(PtxSource *source, const char *text, const PtxOptions *options,
                     GError **error);
void ptx_source_clear(PtxSource *source);
bool ptx_body_read(PtxBody *body, PtxSource *source, const PtxFunction *function, GError **error);
void ptx_body_clear(PtxBody *body);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtxBody, ptx_body_clear)

// All that can be read of a compiler's output. It never fails, since a GPU may run what this reader
// does not know.
PtxSource *ptx_source_new(const char *text);
void ptx_source_free(PtxSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxSource, ptx_source_free)
// Each is NULL if the symbol is not one of its kind.
const PtxFunction *ptx_function_named(const PtxSource *source, const char *symbol);
const PtxVariable *ptx_variable_named(const PtxSource *source, const char *symbol);

// Reads a declaration from after its state space to after its extents.
void ptx_symbol_read(Lexer *lexer, Arena *arena, PtxSymbol *symbol, bool *managed);
// The number of a line of the user's; 0 for any other file's.
uint32_t ptx_place(PtxSource *source, uint64_t file, int line);
// Where a function starts, if that is in a file of the user's.
SimPlace ptx_function_place(PtxSource *source, const PtxFunction *function);
// The last part of a mangled variable's name: "tile" for _ZZ3sumPfE4tile.
const char *ptx_plain_name(Arena *arena, const char *name);
