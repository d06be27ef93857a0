#include "estimate/cubin.h"

#include <elf.h>
#include <string.h>

// Bytes that are read in order. Past their end every read gives zero.
typedef struct {
    const uint8_t *start;
    uint64_t size, at;
} ByteReader;

typedef struct {
    ByteReader file;
    Elf64_Ehdr header;
    ByteReader symbols;
    unsigned text; // The number of the kernel's section.
} CubinFile;

static ByteReader part_of(ByteReader whole, uint64_t offset, uint64_t size) {
    if (offset > whole.size || size > whole.size - offset) return (ByteReader){0};
    return (ByteReader){whole.start + offset, size};
}

static bool has_more(const ByteReader *reader) {
    return reader->at < reader->size;
}

static void read_into(ByteReader *reader, void *to, size_t bytes) {
    ByteReader part = part_of(*reader, reader->at, bytes);
    memset(to, 0, bytes);
    if (part.start) memcpy(to, part.start, bytes);
    reader->at = part.start ? reader->at + bytes : reader->size;
}

static uint64_t read_whole(ByteReader *reader, size_t bytes) {
    uint64_t value = 0;
    read_into(reader, &value, bytes);
    return value;
}

// DWARF's numbers of seven bits to a byte.
static uint64_t read_packed(ByteReader *reader, bool is_signed) {
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 63; shift += 7) {
        byte = read_whole(reader, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static Elf64_Shdr section_at(const CubinFile *cubin, unsigned number) {
    Elf64_Shdr section;
    ByteReader table =
        part_of(cubin->file, cubin->header.e_shoff + number * sizeof section, sizeof section);
    read_into(&table, &section, sizeof section);
    return section;
}

static ByteReader contents_of(const CubinFile *cubin, unsigned number) {
    Elf64_Shdr section = section_at(cubin, number);
    return number ? part_of(cubin->file, section.sh_offset, section.sh_size) : (ByteReader){0};
}

// 0 if there is none.
static unsigned find_section(const CubinFile *cubin, const char *name) {
    ByteReader names = contents_of(cubin, cubin->header.e_shstrndx);
    size_t bytes = strlen(name) + 1;
    for (unsigned number = 1; number < cubin->header.e_shnum; number++) {
        ByteReader own = part_of(names, section_at(cubin, number).sh_name, bytes);
        if (own.start && memcmp(own.start, name, bytes) == 0) return number;
    }
    return 0;
}

static Elf64_Sym symbol_at(const CubinFile *cubin, uint64_t index) {
    Elf64_Sym symbol;
    ByteReader entry = part_of(cubin->symbols, index * sizeof symbol, sizeof symbol);
    read_into(&entry, &symbol, sizeof symbol);
    return symbol;
}

// Each attribute is a format, a number, and two bytes that hold a value or the size of one.
static void read_attributes(const CubinFile *cubin, MachineCode *code) {
    enum { SIZED = 4, STACK_SIZE = 0x12, REGISTER_COUNT = 0x2f, MOST_VALUE = 1 << 20 };
    ByteReader info = contents_of(cubin, find_section(cubin, ".nv.info"));
    while (has_more(&info)) {
        uint64_t format = read_whole(&info, 1), attribute = read_whole(&info, 1);
        uint64_t size = read_whole(&info, 2);
        if (format != SIZED) continue;
        ByteReader pair = part_of(info, info.at, size);
        info.at += size;
        if (symbol_at(cubin, read_whole(&pair, 4)).st_shndx != cubin->text) continue;
        uint64_t value = read_whole(&pair, 4);
        if (value > MOST_VALUE) continue; // As for a stack whose size recursion leaves open.
        if (attribute == STACK_SIZE) code->stack_bytes = MAX(code->stack_bytes, (int)value);
        if (attribute == REGISTER_COUNT) code->registers = MAX(code->registers, (int)value);
    }
}

// Whether the address at this offset in the line table is in the kernel's section. If so, it is
// made relative to that section's start.
static bool relocate(const CubinFile *cubin, ByteReader relocations, size_t entry_bytes,
                     uint64_t offset, uint64_t *address) {
    while (has_more(&relocations)) {
        Elf64_Rela entry = {0};
        read_into(&relocations, &entry, entry_bytes);
        if (entry.r_offset != offset) continue;
        Elf64_Sym symbol = symbol_at(cubin, ELF64_R_SYM(entry.r_info));
        *address += symbol.st_value + (uint64_t)entry.r_addend;
        return symbol.st_shndx == cubin->text;
    }
    return false;
}

// DWARF's line table, which here gives each instruction its line in the PTX.
typedef struct {
    ByteReader program, relocations, operand_counts;
    size_t relocation_bytes;
    uint64_t step, line_range, first_special;
    int8_t line_base;
    uint64_t address, line;
    bool in_kernel;
} LineTable;

static void mark_line(const LineTable *table, MachineCode *code) {
    uint64_t index = table->address / SASS_BYTES;
    if (table->in_kernel && index < (uint64_t)code->count && table->line <= INT32_MAX)
        code->code[index].ptx_line = (int)table->line;
}

static void run_extended(const CubinFile *cubin, LineTable *table) {
    enum { END_SEQUENCE = 1, SET_ADDRESS };
    ByteReader *program = &table->program;
    uint64_t length = read_packed(program, false), start = program->at;
    uint64_t opcode = read_whole(program, 1);
    if (opcode == END_SEQUENCE) table->line = 1;
    if (opcode == SET_ADDRESS) {
        table->address = read_whole(program, 8);
        table->in_kernel = relocate(cubin, table->relocations, table->relocation_bytes, start + 1,
                                    &table->address);
    }
    program->at = start + MIN(length, program->size - start);
}

static void run_opcode(const CubinFile *cubin, LineTable *table, MachineCode *code) {
    enum { EXTENDED, COPY, ADVANCE, ADVANCE_LINE, ADVANCE_FAR = 8, ADVANCE_FIXED };
    ByteReader *program = &table->program;
    uint64_t opcode = read_whole(program, 1);
    if (opcode >= table->first_special) {
        opcode -= table->first_special;
        table->address += opcode / table->line_range * table->step;
        table->line += opcode % table->line_range + (uint64_t)(int64_t)table->line_base;
        mark_line(table, code);
        return;
    }
    ByteReader count = part_of(table->operand_counts, opcode - 1, 1);
    switch (opcode) {
    case EXTENDED: run_extended(cubin, table); break;
    case COPY: mark_line(table, code); break;
    case ADVANCE: table->address += read_packed(program, false) * table->step; break;
    case ADVANCE_LINE: table->line += read_packed(program, true); break;
    case ADVANCE_FAR:
        table->address += (UINT8_MAX - table->first_special) / table->line_range * table->step;
        break;
    case ADVANCE_FIXED: table->address += read_whole(program, 2); break;
    default:
        for (uint64_t left = read_whole(&count, 1); left; left--) read_packed(program, false);
    }
}

static bool read_lines(const CubinFile *cubin, MachineCode *code) {
    unsigned with_addends = find_section(cubin, ".rela.nv_debug_line_sass");
    unsigned without = find_section(cubin, ".rel.nv_debug_line_sass");
    LineTable table = {.program = contents_of(cubin, find_section(cubin, ".nv_debug_line_sass")),
                       .relocations = contents_of(cubin, with_addends ? with_addends : without),
                       .relocation_bytes = with_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel),
                       .line = 1};
    ByteReader *program = &table.program;
    while (has_more(program)) {
        uint64_t end = read_whole(program, 4) + program->at;
        read_whole(program, 2); // The version.
        uint64_t start = read_whole(program, 4) + program->at;
        table.step = read_whole(program, 1);
        read_whole(program, 1);
        table.line_base = (int8_t)read_whole(program, 1);
        table.line_range = read_whole(program, 1);
        table.first_special = read_whole(program, 1);
        if (!table.line_range || !table.first_special || start < program->at) return false;
        table.operand_counts = part_of(*program, program->at, table.first_special - 1);
        program->at = start;
        while (has_more(program) && program->at < end) run_opcode(cubin, &table, code);
    }
    for (int32_t i = 1; i < code->count; i++) {
        if (!code->code[i].ptx_line) code->code[i].ptx_line = code->code[i - 1].ptx_line;
    }
    return code->code[code->count - 1].ptx_line != 0;
}

// It ends with a branch to itself, and padding.
static void read_code(ByteReader text, MachineCode *code) {
    int32_t all = (int32_t)MIN(text.size / SASS_BYTES, INT32_MAX);
    code->code = g_new(Sass, (gsize)all);
    code->count = all;
    for (int32_t i = 0; i < all; i++) {
        code->code[i] = sass_decode(text.start, code->arch, i);
        if (i && code->code[i].target == i) code->count = i;
    }
    for (int32_t i = 0; i < code->count; i++) {
        if (code->code[i].target >= code->count) code->code[i].target = -1;
    }
}

static int arch_of(const Elf64_Ehdr *header) {
    enum { ABI_OF_CUDA_13 = 8 };
    bool moved = header->e_ident[EI_ABIVERSION] >= ABI_OF_CUDA_13;
    return (int)(header->e_flags >> (moved ? 8 : 0) & 0xff);
}

MachineCode *machine_code_read(GBytes *bytes, const char *symbol, GError **error) {
    gsize size = 0;
    CubinFile cubin = {.file.start = bytes ? g_bytes_get_data(bytes, &size) : NULL};
    cubin.file.size = size;
    read_into(&cubin.file, &cubin.header, sizeof cubin.header);
    g_autofree char *name = g_strconcat(".text.", symbol, NULL);
    if (memcmp(cubin.header.e_ident, ELFMAG, SELFMAG) == 0) cubin.text = find_section(&cubin, name);
    ByteReader text = contents_of(&cubin, cubin.text);
    if (text.size < SASS_BYTES) {
        error_set(error, ERROR_UNAVAILABLE, "its machine code is not at hand");
        return NULL;
    }
    g_autoptr(MachineCode) code = g_new0(MachineCode, 1);
    code->arch = arch_of(&cubin.header);
    if (code->arch < SASS_OLDEST_ARCH) {
        error_set(error, ERROR_UNAVAILABLE, "the model reads machine code from sm_%d on",
                  SASS_OLDEST_ARCH);
        return NULL;
    }
    cubin.symbols = contents_of(&cubin, find_section(&cubin, ".symtab"));
    read_attributes(&cubin, code);
    read_code(text, code);
    if (read_lines(&cubin, code)) return g_steal_pointer(&code);
    error_set(error, ERROR_UNAVAILABLE, "its machine code has no line information");
    return NULL;
}

void machine_code_free(MachineCode *code) {
    if (!code) return;
    g_free(code->code);
    g_free(code);
}

bool cubin_has_kernel(GBytes *cubin, const char *symbol) {
    g_autofree char *section = g_strconcat(".text.", symbol, NULL);
    return memmem(g_bytes_get_data(cubin, NULL), g_bytes_get_size(cubin), section,
                  strlen(section) + 1) != NULL;
}

GBytes *cubin_after_ptx(const char *ptx, GBytes *cubin) {
    GString *both = g_string_new_len(ptx, (gssize)strlen(ptx) + 1);
    if (cubin)
        g_string_append_len(both, g_bytes_get_data(cubin, NULL), (gssize)g_bytes_get_size(cubin));
    return g_string_free_to_bytes(both);
}

GBytes *cubin_behind(GBytes *file) {
    gsize size = 0;
    const char *text = file ? g_bytes_get_data(file, &size) : NULL;
    gsize start = size ? strnlen(text, size) + 1 : 0;
    return start < size ? g_bytes_new_from_bytes(file, start, size - start) : NULL;
}
