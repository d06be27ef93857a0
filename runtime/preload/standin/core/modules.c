#include "preload/standin/core/modules.h"

#include "preload/standin/core/fatbin.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/core/options.h"
#include "preload/standin/core/symbols.h"

#include <stdlib.h>
#include <string.h>

// Only ptxas knows how many registers a kernel takes. This many never limit a launch.
enum { ASSUMED_REGISTERS = 32 };

struct CUmod_st {
    const void *image;
    GPtrArray *parts; // Of SimModule: one for each source file. NULL until the image is read.
    cudaError_t status;
    int arch;
    GHashTable *others;  // From the path of another build's PTX to its SimModule, or to NULL.
    GHashTable *managed; // From a variable's symbol to its address.
};

typedef struct {
    Module *module;
    const char *symbol;
} RegisteredVariable;

static struct {
    GSList *modules;
    GHashTable *functions, *variables; // By the program's keys.
} state;

Module *module_new(const void *image) {
    if (!state.modules) {
        state.functions = g_hash_table_new(NULL, NULL);
        state.variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    }
    Module *module = g_new(Module, 1);
    *module = (Module){image, .others = g_hash_table_new(g_str_hash, g_str_equal),
                       .managed = g_hash_table_new(g_str_hash, g_str_equal)};
    state.modules = g_slist_prepend(state.modules, module);
    return module;
}

static bool is_user_file(const char *path, G_GNUC_UNUSED void *data) {
    return g_strv_contains((const char *const *)options_get()->files, path);
}

static SimModule *read_ptx(const char *ptx, const SimModule *variables_of) {
    g_autoptr(GError) error = NULL;
    SimModuleOptions how = {*options_get()->files ? is_user_file : NULL, NULL, variables_of};
    SimModule *module = sim_module_new(memory_simulated(), ptx, &how, &error);
    if (!module)
        notes_add((StandinNote){"unsupported", call_number()},
                  "The simulator cannot read this program's device code: %s", error->message);
    return module;
}

cudaError_t module_load(Module *module) {
    if (module->parts) return module->status;
    module->parts = g_ptr_array_new();
    g_auto(GStrv) texts = fatbin_ptx(module->image);
    if (!*texts) {
        module->status = cudaErrorNoKernelImageForDevice;
        notes_add((StandinNote){"unsupported", call_number()},
                  "Some of this program's device code holds no readable PTX, as a library built "
                  "elsewhere may not. It needs a real GPU.");
    }
    for (char **text = texts; *text; text++) {
        SimModule *part = read_ptx(*text, NULL);
        if (part) module->arch = sim_module_arch(part);
        if (part) g_ptr_array_add(module->parts, part);
        if (!part) module->status = cudaErrorInvalidPtx;
    }
    if (module->status) notes_distrust("some of its kernels could not be run");
    return module->status;
}

Function *module_add_function(Module *module, const char *symbol, const void *key) {
    Function *function = g_new(Function, 1);
    *function = (Function){module, g_strdup(symbol), .carveout = cudaSharedmemCarveoutDefault};
    g_hash_table_insert(state.functions, function, function);
    if (key) g_hash_table_insert(state.functions, (void *)key, function);
    return function;
}

void module_add_variable(Module *module, const char *symbol, const void *key) {
    g_hash_table_insert(
        state.variables, (void *)key,
        g_memdup2(&(RegisteredVariable){module, symbol}, sizeof(RegisteredVariable)));
}

static const SimVariable *find_variable(Module *module, const char *symbol, SimModule **part) {
    for (guint i = 0; module_load(module) == cudaSuccess && i < module->parts->len; i++) {
        *part = module->parts->pdata[i];
        const SimVariable *variable = sim_module_variable(*part, symbol);
        if (variable) return variable;
    }
    return NULL;
}

cudaError_t module_variable(Module *module, const char *symbol, Region *variable) {
    SimModule *part = NULL;
    const SimVariable *found = find_variable(module, symbol, &part);
    if (!found) return module->status ?: cudaErrorInvalidSymbol;
    *variable = (Region){REGION_VARIABLE, found->address, found->bytes};
    return cudaSuccess;
}

cudaError_t module_manage_variable(Module *module, const char *symbol, void **pointer) {
    SimModule *part = NULL;
    const SimVariable *found = find_variable(module, symbol, &part);
    if (!found) return module->status ?: cudaErrorInvalidSymbol;
    cudaError_t status = memory_allocate(pointer, found->bytes, REGION_MANAGED, REGION_LASTING);
    if (status) return status;
    memory_transfer(address_of(*pointer), found->address, found->bytes);
    sim_memory_rename(memory_simulated(), address_of(*pointer), found->source_name, 0);
    sim_module_bind(part, symbol, address_of(*pointer));
    g_hash_table_insert(module->managed, (void *)symbol, *pointer);
    module_add_variable(module, symbol, *pointer);
    return cudaSuccess;
}

cudaError_t variable_find(const void *key, Region *variable) {
    const RegisteredVariable *known =
        state.modules ? g_hash_table_lookup(state.variables, key) : NULL;
    return known ? module_variable(known->module, known->symbol, variable) : cudaErrorInvalidSymbol;
}

void function_watch_variables(const Function *function, Serial serial, int64_t call) {
    GHashTableIter variables;
    void *pointer = NULL;
    g_hash_table_iter_init(&variables, function->module->managed);
    while (g_hash_table_iter_next(&variables, NULL, &pointer)) {
        Region region = memory_find(address_of(pointer));
        memory_watch(WATCH_KERNEL_MEMORY, region.start, region.bytes, serial, call);
    }
}

void modules_reset(void) {
    for (const GSList *item = state.modules; item; item = item->next) {
        const Module *module = item->data;
        for (guint i = 0; module->parts && i < module->parts->len; i++)
            sim_module_reset(module->parts->pdata[i]);
    }
}

static const SimKernel *twin_in(const SimModule *other, const SimKernel *kernel) {
    const SimKernel *twin = NULL;
    for (unsigned i = 0; (twin = sim_module_kernel_at(other, i)); i++) {
        if (twin->parameter_bytes == kernel->parameter_bytes &&
            symbol_equal(twin->name, kernel->name))
            break;
    }
    return twin;
}

// The same kernel in one of these files of PTX, using the variables of the program's own build.
static KernelBuild other_build(Module *module, KernelBuild own, char *const *paths) {
    for (; *paths; paths++) {
        g_autofree char *key = g_strdup_printf("%p %s", (void *)own.module, *paths);
        SimModule *other = g_hash_table_lookup(module->others, key);
        if (!g_hash_table_contains(module->others, key)) {
            g_autofree char *ptx = NULL;
            if (g_file_get_contents(*paths, &ptx, NULL, NULL)) other = read_ptx(ptx, own.module);
            g_hash_table_insert(module->others, g_steal_pointer(&key), other);
        }
        const SimKernel *twin = other ? twin_in(other, own.kernel) : NULL;
        if (twin) return (KernelBuild){other, twin};
    }
    return (KernelBuild){0};
}

static KernelBuild own_build(const Function *function) {
    KernelBuild build = {0};
    for (guint i = 0; i < function->module->parts->len && !build.kernel; i++) {
        build.module = function->module->parts->pdata[i];
        build.kernel = sim_module_kernel(build.module, function->symbol);
    }
    return build;
}

KernelBuild function_debug_build(const Function *function) {
    return other_build(function->module, own_build(function), options_get()->debug_ptx);
}

static cudaError_t resolve(Function *function) {
    KernelBuild own = own_build(function);
    if (!own.kernel) return cudaErrorSymbolNotFound;
    KernelBuild edited = other_build(function->module, own, options_get()->ptx);
    KernelBuild build = function->optimised = edited.kernel ? edited : own;
    function->arch = function->module->arch;
    gint64 shared = sim_kernel_shared_bytes(build.module, build.kernel);
    function->needs = (LaunchNeeds){
        .static_shared = shared,
        .dynamic_allowed = MAX(PLAIN_SHARED_BYTES - shared, 0),
        .registers = options_registers(function->symbol) ?: ASSUMED_REGISTERS,
        .launch_bounds = (int)build.kernel->max_threads,
    };
    return cudaSuccess;
}

cudaError_t function_find(const void *key, Function **function) {
    *function = state.modules ? g_hash_table_lookup(state.functions, key) : NULL;
    if (!*function) return key ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;
    if ((*function)->optimised.kernel) return cudaSuccess;
    return module_load((*function)->module) ?: resolve(*function);
}
