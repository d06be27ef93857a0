#include "worker/measure/gpu.h"

#include <string.h>

bool gpu_check(cudaError_t status, const char *call, GError **error) {
    static const struct {
        cudaError_t status;
        const char *meaning;
    } faults[] = {
        {cudaErrorIllegalAddress, "a kernel used a bad pointer or an index far out of bounds"},
        {cudaErrorMisalignedAddress, "a kernel used a misaligned address"},
        {cudaErrorAssert, "an assert failed in a kernel"},
        {cudaErrorLaunchFailure, "a kernel trapped or used a bad pointer"},
        {cudaErrorIllegalInstruction, "a kernel ran an illegal instruction"},
        {cudaErrorHardwareStackError, "a kernel overflowed its stack"},
        {cudaErrorLaunchTimeout,
         "the display's watchdog stopped a kernel that ran past its time limit"},
        {cudaErrorMemoryAllocation, "the GPU ran out of memory"},
        {cudaErrorDevicesUnavailable, "the GPU takes one program at a time, and another holds it"},
    };
    if (status == cudaSuccess) return true;
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        if (faults[i].status == status)
            return error_set(error, ERROR_LOST, "%s (%s)", faults[i].meaning,
                             cudaGetErrorName(status));
    }
    return error_set(error, ERROR_LOST, "%.*s failed: %s (%s)", (int)strcspn(call, "("), call,
                     cudaGetErrorString(status), cudaGetErrorName(status));
}

Slot *gpu_slot(const Gpu *gpu, const Op *op) {
    return &gpu->slots[op - gpu->machine.data->plan->program.ops];
}
