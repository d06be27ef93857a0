#include "worker/measure/gpu_code.h"

#include "base/units.h"
#include "model/plan/arguments.h"

// Dynamic shared memory beyond this must be asked for.
typedef struct {
    void *address, *first_value; // Both on the device.
    size_t bytes;
} GpuVariable;

// What the slots hold of a module goes with it.
static bool forget_functions(Gpu *gpu, GError **error) {
    for (Slot *slot = gpu->slots; slot < gpu->slots + gpu->slot_count; slot++) {
        slot->function = NULL;
        if (slot->graph && !GPU(cudaGraphExecDestroy(g_steal_pointer(&slot->graph)))) return false;
    }
    return true;
}

static bool unload(Gpu *gpu, GError **error) {
    GpuCode *code = &gpu->code;
    g_autoptr(GArray) variables = g_steal_pointer(&code->variables);
    for (guint i = 0; variables && i < variables->len; i++) {
        if (!GPU(cudaFree(g_array_index(variables, GpuVariable, i).first_value))) return false;
    }
    code->constants_set = false;
    if (!code->module) return true;
    return forget_functions(gpu, error) &&
           GPU(gpu->driver.unload_module(g_steal_pointer(&code->module)));
}

static bool load(Gpu *gpu, GError **error) {
    GpuCode *code = &gpu->code;
    return code->module ||
           GPU(gpu->driver.load_module(&code->module, g_mapped_file_get_contents(code->cubin)));
}

bool gpu_code_take(Gpu *gpu, FileRef cubin, GError **error) {
    GpuCode *code = &gpu->code;
    code->constants_set = false;
    if (g_strcmp0(code->key, cubin.key) == 0) return true;
    if (!unload(gpu, error)) return false;
    g_clear_pointer(&code->cubin, g_mapped_file_unref);
    g_clear_pointer(&code->key, g_free);
    code->cubin = g_mapped_file_new(cubin.path, false, error);
    if (code->cubin) code->key = g_strdup(cubin.key);
    return code->cubin != NULL;
}

static CUresult find_variable(const Gpu *gpu, const char *symbol, GpuVariable *variable) {
    CUdeviceptr address = 0;
    CUresult result = gpu->driver.get_global(&address, &variable->bytes, gpu->code.module, symbol);
    variable->address = GSIZE_TO_POINTER(address); // NOLINT(performance-no-int-to-ptr)
    return result;
}

static bool set_constants(Gpu *gpu, GError **error) {
    const Data *data = gpu->machine.data;
    FOR_EACH_OP (op, data->plan->setup) {
        if (op->kind != OP_CONSTANT) continue;
        g_autoptr(GBytes) value =
            arguments_pack_constant(data->plan, op, data->report, data->initial);
        GpuVariable constant = {0};
        CUresult result = find_variable(gpu, op->name, &constant);
        size_t bytes = MIN(constant.bytes, g_bytes_get_size(value));
        if (!gpu_check((cudaError_t)result, "cuModuleGetGlobal", error) ||
            !GPU(cudaMemcpy(constant.address, g_bytes_get_data(value, NULL), bytes,
                            cudaMemcpyHostToDevice)))
            return false;
    }
    gpu->code.constants_set = true;
    return true;
}

static bool allow_shared(Gpu *gpu, const Op *launch, GError **error) {
    const Slot *slot = gpu_slot(gpu, launch);
    int most = gpu->facts.device.shared_per_block;
    gint64 needed = launch->shared + slot->kernel->shared_bytes;
    if (needed <= PLAIN_SHARED_BYTES || needed > most) return true;
    return GPU(gpu->driver.set_attribute(slot->function,
                                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                         most - slot->kernel->shared_bytes));
}

// This happens at a launch's first use, as in a program built by nvcc, so a cold stopwatch includes
// it.
bool gpu_code_resolve(Gpu *gpu, const Op *launch, GError **error) {
    Slot *slot = gpu_slot(gpu, launch);
    gint64 start = clock_ns();
    if (!load(gpu, error) ||
        !GPU(gpu->driver.get_function(&slot->function, gpu->code.module, slot->kernel->symbol)))
        return false;
    gpu->load_ns += clock_ns() - start;
    return allow_shared(gpu, launch, error) &&
           (gpu->code.constants_set || set_constants(gpu, error));
}

// A module that has run no longer holds its first values, so it is loaded afresh. They cannot come
// from a second copy of it, since one variable may hold another's address.
static bool keep_first_values(Gpu *gpu, GError **error) {
    const Report *report = gpu->machine.data->report;
    if (!unload(gpu, error) || !load(gpu, error)) return false;
    gpu->code.variables = g_array_new(false, false, sizeof(GpuVariable));
    for (const char *const *symbol = report->variables; *symbol; symbol++) {
        GpuVariable variable = {0};
        CUresult result = find_variable(gpu, *symbol, &variable);
        if (result == CUDA_ERROR_NOT_FOUND) continue; // The assembler found no use for it.
        if (!gpu_check((cudaError_t)result, "cuModuleGetGlobal", error) ||
            !GPU(cudaMalloc(&variable.first_value, variable.bytes)))
            return false;
        g_array_append_val(gpu->code.variables, variable);
        if (!GPU(cudaMemcpy(variable.first_value, variable.address, variable.bytes,
                            cudaMemcpyDeviceToDevice)))
            return false;
    }
    return true;
}

bool gpu_code_restore(Gpu *gpu, GError **error) {
    if (!gpu->machine.data->report->variables[0]) return true;
    if (!gpu->code.variables && !keep_first_values(gpu, error)) return false;
    for (guint i = 0; i < gpu->code.variables->len; i++) {
        const GpuVariable *variable = &g_array_index(gpu->code.variables, GpuVariable, i);
        if (!GPU(cudaMemcpy(variable->address, variable->first_value, variable->bytes,
                            cudaMemcpyDeviceToDevice)))
            return false;
    }
    // A script may set a __device__ variable as it does a constant.
    return set_constants(gpu, error);
}
