#include "sim/module.h"

#include "sim/decode/function.h"
#include "sim/decode/symbols.h"

static const uint64_t MOST_VARIABLE_BYTES = 1ull << 33;

typedef struct {
    SimKernel is; // First, so that one leads to the other.
    const PtxFunction *function;
    Reachable reachable;
} ModuleKernel;

typedef struct {
    SimVariable is;
    bool owned; // As against another module's, or the caller's.
} ModuleVariable;

struct SimModule {
    Linker linker;
    GArray *kernels;
    ModuleVariable *variables;
    GHashTable *variable_names;
};

// WARPWATCH_SIM_WIDTH lets tests run the narrower code on a wide machine.
static SimWidth choose_width(void) {
    SimWidth width = SIM_PORTABLE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        width = SIM_AVX2;
    if (width && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd"))
        width = SIM_AVX512;
#endif
    const char *wanted = g_getenv("WARPWATCH_SIM_WIDTH");
    if (!g_strcmp0(wanted, "portable")) return SIM_PORTABLE;
    return g_strcmp0(wanted, "avx2") ? width : MIN(width, SIM_AVX2);
}

static void start_program(Linker *linker, SimMemory *memory) {
    static const Array dynamic = {{"", SIM_SPACE_SHARED}};
    static const Array reserved = {{"", SIM_SPACE_SHARED, .bytes = RESERVED_SHARED_BYTES},
                                   .starts_written = true};
    static const Array stack = {{"", SIM_SPACE_LOCAL, .bytes = STACK_BYTES}};
    PtxSource *source = &linker->source;
    unsigned count = source->functions->len;
    Program *program = &linker->program;
    *program = (Program){memory,
                         ARENA_NEW(&source->arena, Code *, count),
                         ARENA_NEW(&source->arena, const char *, count),
                         ARENA_NEW(&source->arena, bool, count),
                         count,
                         source->places,
                         g_ptr_array_new(),
                         g_ptr_array_new(),
                         source->is_debug,
                         false,
                         choose_width()};
    for (unsigned i = 0; i < count; i++)
        program->names[i] = ((PtxSymbol *)source->functions->pdata[i])->name;
    g_ptr_array_add(program->shared, (void *)&dynamic);
    g_ptr_array_add(program->shared, (void *)&reserved);
    g_ptr_array_add(program->local, (void *)&stack);
}

static void add_kernel(SimModule *module, const PtxFunction *function) {
    PtxSource *source = &module->linker.source;
    unsigned count = function->parameter_count;
    g_autofree uint32_t *offsets = kernel_offsets(function);
    SimParameter *parameters = ARENA_NEW(&source->arena, SimParameter, count);
    for (unsigned i = 0; i < count; i++)
        parameters[i] = (SimParameter){offsets[i], (uint32_t)function->parameters[i].bytes};
    ModuleKernel kernel = {{function->symbol.name, parameters, count, offsets[count],
                            function->max_threads, ptx_function_place(source, function)},
                           function};
    g_array_append_val(module->kernels, kernel);
}

// The compiler numbers its own variables afresh in each build, so those are never shared. Nor is a
// table of functions, which holds one module's addresses.
static const SimVariable *find_twin(const SimModule *other, const PtxVariable *variable) {
    const char *name = variable->symbol.name;
    if (!other || name[0] == '$' || g_str_has_prefix(name, "__unnamed_") ||
        g_str_has_prefix(name, "__T"))
        return NULL;
    for (const PtxPointer *pointer = variable->pointers; pointer; pointer = pointer->next)
        if (pointer->target->is_function) return NULL;
    const SimVariable *twin = sim_module_variable(other, name);
    if (!twin && g_str_has_prefix(name, "_ZN") && strstr(name, "_INTERNAL_")) {
        Arena arena = {0};
        twin = sim_module_variable(other, ptx_plain_name(&arena, name));
        arena_clear(&arena);
    }
    return twin && twin->bytes == variable->symbol.bytes ? twin : NULL;
}

static bool add_variables(SimModule *module, const SimModule *other, GError **error) {
    Linker *linker = &module->linker;
    PtxSource *source = &linker->source;
    uint64_t total = 0;
    for (unsigned i = 0; i < source->variables->len; i++) {
        const PtxVariable *read = source->variables->pdata[i];
        const PtxSymbol *symbol = &read->symbol;
        const SimVariable *twin = find_twin(other, read);
        ModuleVariable *variable = &module->variables[i];
        variable->is = (SimVariable){
            symbol->name,  ptx_plain_name(&source->arena, symbol->name), twin ? twin->address : 0,
            symbol->bytes, symbol->space == SIM_SPACE_CONSTANT,          read->managed};
        if (!twin) {
            total += symbol->bytes;
            Allocation *allocation =
                total > MOST_VARIABLE_BYTES
                    ? NULL
                    : memory_allocate_small(linker->program.memory, symbol->bytes,
                                            variable->is.source_name);
            if (!allocation) {
                g_set_error(error, SIM_ERROR, 0, "there is no room for the variable %.200s",
                            variable->is.source_name);
                return false;
            }
            allocation->array.is.space = symbol->space;
            variable->is.address = allocation->array.is.address;
            variable->owned = true;
        }
        linker->addresses[i] = variable->is.address;
        g_hash_table_insert(module->variable_names, (char *)variable->is.name, variable);
        if (!g_hash_table_contains(module->variable_names, variable->is.source_name))
            g_hash_table_insert(module->variable_names, (char *)variable->is.source_name, variable);
    }
    return true;
}

static void reset_variable(Linker *linker, const PtxVariable *variable) {
    SimMemory *memory = linker->program.memory;
    uint64_t address = linker->addresses[variable->symbol.index];
    sim_memory_set(memory, address, 0, variable->symbol.bytes);
    sim_memory_write(memory, address, variable->initial, variable->initial_bytes);
    for (const PtxPointer *pointer = variable->pointers; pointer; pointer = pointer->next) {
        uint64_t value =
            (linker_address(linker, pointer->target) + pointer->addend) >> 8 * pointer->first_byte;
        sim_memory_write(memory, address + pointer->offset, &value, pointer->bytes);
    }
}

static void reset(SimModule *module, bool only_owned) {
    const GPtrArray *variables = module->linker.source.variables;
    for (unsigned i = 0; i < variables->len; i++)
        if (module->variables[i].owned || !only_owned)
            reset_variable(&module->linker, variables->pdata[i]);
}

void sim_module_reset(SimModule *module) {
    reset(module, false);
}

SimModule *sim_module_new(SimMemory *memory, const char *ptx, const SimModuleOptions *options,
                          GError **error) {
    static const SimModuleOptions defaults = {0};
    if (!options) options = &defaults;
    SimModule *module = g_new0(SimModule, 1);
    PtxSource *source = &module->linker.source;
    bool read =
        ptx_source_read(source, ptx, &(PtxOptions){options->is_user_file, options->data}, error);
    start_program(&module->linker, memory);
    module->kernels = g_array_new(false, false, sizeof(ModuleKernel));
    module->variables = ARENA_NEW(&source->arena, ModuleVariable, source->variables->len);
    module->variable_names = g_hash_table_new(g_str_hash, g_str_equal);
    module->linker.addresses = ARENA_NEW(&source->arena, uint64_t, source->variables->len);
    if (!read || !add_variables(module, options->variables_of, error)) {
        sim_module_free(module);
        return NULL;
    }
    for (unsigned i = 0; i < source->functions->len; i++) {
        const PtxFunction *function = source->functions->pdata[i];
        if (function->is_kernel && function->body.start) add_kernel(module, function);
    }
    reset(module, true);
    return module;
}

static void give_up(SimModule *module, ModuleVariable *variable) {
    SimMemory *memory = module->linker.program.memory;
    Allocation *allocation = variable->owned ? memory_near(memory, variable->is.address) : NULL;
    if (allocation) memory_forget(memory, allocation);
    variable->owned = false;
}

void sim_module_free(SimModule *module) {
    if (!module) return;
    Linker *linker = &module->linker;
    for (unsigned i = 0; i < linker->source.variables->len; i++)
        give_up(module, &module->variables[i]);
    for (unsigned i = 0; i < linker->program.function_count; i++)
        function_free(linker->program.codes[i]);
    for (unsigned i = 0; i < module->kernels->len; i++)
        g_clear_pointer(&g_array_index(module->kernels, ModuleKernel, i).reachable.shared,
                        g_array_unref);
    g_array_unref(module->kernels);
    g_hash_table_unref(module->variable_names);
    g_ptr_array_unref(linker->program.shared);
    g_ptr_array_unref(linker->program.local);
    debug_info_clear(&linker->debug);
    ptx_source_clear(&linker->source);
    g_free(module);
}

// NULL for an outside function.
static const Code *code_of(SimModule *module, unsigned index) {
    Linker *linker = &module->linker;
    const PtxFunction *function = linker->source.functions->pdata[index];
    Code **code = &linker->program.codes[index];
    if (!*code && function->body.start) *code = function_decode(linker, function);
    return *code;
}

bool sim_module_check(SimModule *module, GError **error) {
    const Program *program = &module->linker.program;
    for (unsigned i = 0; i < program->function_count; i++) {
        const Code *code = code_of(module, i);
        if (!code || !code->problem) continue;
        g_set_error_literal(error, SIM_ERROR, 0, code->problem);
        return false;
    }
    return true;
}

static void add_shared(const Program *program, Reachable *reachable, const Code *code, bool *seen) {
    for (unsigned i = 0; i < code->shared->len; i++) {
        uint32_t array = g_array_index(code->shared, uint32_t, i);
        if (seen[array]) continue;
        seen[array] = true;
        g_array_append_val(reachable->shared, array);
        if (array != SHARED_RESERVED)
            reachable->shared_bytes += ((Array *)program->shared->pdata[array])->is.bytes;
    }
}

static void find_reachable(SimModule *module, Reachable *reachable, unsigned kernel) {
    const Program *program = &module->linker.program;
    g_autofree bool *seen = g_new0(bool, program->function_count);
    g_autofree bool *shared_seen = g_new0(bool, MOST_SHARED_ARRAYS);
    g_autoptr(GArray) left = g_array_new(false, false, sizeof(uint32_t));
    g_array_append_val(left, kernel);
    bool by_address = false;
    for (unsigned next = 0; next < left->len; next++) {
        uint32_t index = g_array_index(left, uint32_t, next);
        const Code *code = seen[index] ? NULL : code_of(module, index);
        seen[index] = true;
        if (code) {
            add_shared(program, reachable, code, shared_seen);
            g_array_append_vals(left, code->callees->data, code->callees->len);
            by_address |= code->calls_by_address;
            reachable->axes.block |= code->axes.block;
            reachable->axes.thread |= code->axes.thread;
            reachable->fences_system |= code->fences_system;
        }
        // A pointer may have been made by any kernel, so every function's address must be known.
        for (unsigned i = 0; by_address && next + 1 == left->len && i < program->function_count;
             i++) {
            if (((PtxFunction *)module->linker.source.functions->pdata[i])->is_kernel)
                code_of(module, i);
            if (program->addressed[i] && !seen[i]) g_array_append_val(left, i);
        }
    }
    reachable->code = program->codes[kernel];
    reachable->by_address = by_address;
}

const Reachable *module_prepare(SimModule *module, const SimKernel *kernel) {
    ModuleKernel *whole = (ModuleKernel *)kernel;
    Reachable *reachable = &whole->reachable;
    if (reachable->shared && !reachable->by_address) return reachable;
    // Kernels that have run since may have made pointers to more functions.
    g_clear_pointer(&reachable->shared, g_array_unref);
    *reachable = (Reachable){.shared = g_array_new(false, false, sizeof(uint32_t))};
    find_reachable(module, reachable, whole->function->symbol.index);
    return reachable;
}

const Program *module_program(const SimModule *module) {
    return &module->linker.program;
}

uint32_t sim_kernel_shared_bytes(SimModule *module, const SimKernel *kernel) {
    return (uint32_t)MIN(module_prepare(module, kernel)->shared_bytes, UINT32_MAX);
}

uint32_t sim_kernel_local_bytes(SimModule *module, const SimKernel *kernel) {
    return module_prepare(module, kernel)->code->stack_bytes;
}

int sim_module_arch(const SimModule *module) {
    return module->linker.source.arch;
}

bool sim_module_is_debug(const SimModule *module) {
    return module->linker.source.is_debug;
}

const SimKernel *sim_module_kernel_at(const SimModule *module, unsigned index) {
    return index < module->kernels->len ? &g_array_index(module->kernels, ModuleKernel, index).is
                                        : NULL;
}

const SimKernel *sim_module_kernel(const SimModule *module, const char *name) {
    const SimKernel *kernel;
    for (unsigned i = 0; (kernel = sim_module_kernel_at(module, i)); i++)
        if (g_str_equal(kernel->name, name)) break;
    return kernel;
}

const SimVariable *sim_module_variable_at(const SimModule *module, unsigned index) {
    return index < module->linker.source.variables->len ? &module->variables[index].is : NULL;
}

const SimVariable *sim_module_variable(const SimModule *module, const char *either_name) {
    return g_hash_table_lookup(module->variable_names, either_name);
}

bool sim_module_bind(SimModule *module, const char *name, uint64_t address) {
    ModuleVariable *variable = g_hash_table_lookup(module->variable_names, name);
    if (!variable) return false;
    give_up(module, variable);
    variable->is.address = module->linker.addresses[variable - module->variables] = address;
    return true;
}
