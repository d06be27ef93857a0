// The calls of NVML that the product makes. A card's handle is its bus number.
#include "pose.h"

#include <stdlib.h>
#include <string.h>

enum {
    OK = 0,
    NOT_FOUND = 6,
    HOST_PID_OFFSET = 6000000,
    FIRST_BUS = 0x10,
    FIRST_NEIGHBOUR_PID = 5000000
};

typedef struct {
    unsigned pid;
    unsigned long long used_bytes;
    unsigned gpu_instance, compute_instance;
} PosedProcess;

typedef struct {
    unsigned pid;
    unsigned long long time_us;
    unsigned busy_percent, other_percents[3];
} PosedUse;

int nvmlInit_v2(void);
int nvmlDeviceGetHandleByUUID(const char *uuid, uintptr_t *device);
int nvmlDeviceGetProcessUtilization(uintptr_t device, PosedUse *list, unsigned *count,
                                    unsigned long long since_us);
int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, uintptr_t *device);
int nvmlDeviceGetComputeRunningProcesses_v3(uintptr_t device, unsigned *count, PosedProcess *list);
int nvmlDeviceGetCurrentClocksThrottleReasons(uintptr_t device, unsigned long long *reasons);

int nvmlInit_v2(void) {
    return OK;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, uintptr_t *device) {
    *device = strtoul(strchr(bus_id, ':') + 1, NULL, 16);
    return OK;
}

int nvmlDeviceGetComputeRunningProcesses_v3(uintptr_t device, unsigned *count, PosedProcess *list) {
    g_autoptr(GArray) pids = pose_contexts();
    for (guint i = 0; g_getenv("POSE_CONTAINER") && i < pids->len; i++)
        g_array_index(pids, pid_t, i) += HOST_PID_OFFSET;
    for (int i = 0; device == FIRST_BUS && i < pose_number("POSE_NEIGHBOURS", 0); i++)
        g_array_append_val(pids, (pid_t){FIRST_NEIGHBOUR_PID + i});
    g_assert(pids->len <= *count);
    for (*count = 0; *count < pids->len; ++*count)
        list[*count] = (PosedProcess){(unsigned)g_array_index(pids, pid_t, *count)};
    return OK;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(G_GNUC_UNUSED uintptr_t device,
                                              unsigned long long *reasons) {
    *reasons = (unsigned)pose_number("POSE_THROTTLE", 0);
    return OK;
}

// The last byte of a slice's UUID is its number.
int nvmlDeviceGetHandleByUUID(const char *uuid, uintptr_t *device) {
    if (!g_regex_match_simple("^MIG-\\w{8}(-\\w{4}){3}-\\w{12}$", uuid, 0, 0)) return NOT_FOUND;
    *device = FIRST_BUS + strtoul(uuid + strlen(uuid) - 2, NULL, 16);
    return OK;
}

int nvmlDeviceGetProcessUtilization(G_GNUC_UNUSED uintptr_t device, PosedUse *list, unsigned *count,
                                    unsigned long long since_us) {
    unsigned busy = (unsigned)pose_number("POSE_BUSY", 1); // What an idle one reads on an H100.
    unsigned users = (unsigned)pose_number("POSE_NEIGHBOURS", 0);
    for (*count = 0; *count < users; ++*count)
        list[*count] = (PosedUse){FIRST_NEIGHBOUR_PID + *count, since_us + 1, busy};
    return users ? OK : NOT_FOUND;
}
