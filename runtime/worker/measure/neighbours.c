#include "worker/measure/neighbours.h"

#include "worker/measure/turn.h"

#include <dlfcn.h>

// NVML's header is not in every toolkit, and these few things are all that is needed of it.
typedef struct {
    unsigned pid;
    unsigned long long used_bytes;
    unsigned gpu_instance, compute_instance;
} NvmlProcess;

typedef struct {
    unsigned pid;
    unsigned long long time_us;
    unsigned busy_percent, memory_percent, encoder_percent, decoder_percent;
} NvmlUse;

typedef struct {
    int (*init)(void);
    int (*device_at)(const char *gpu, void **device);
    int (*processes)(void *device, unsigned *count, NvmlProcess *list);
    int (*uses)(void *device, NvmlUse *list, unsigned *count, unsigned long long since_us);
    int (*throttles)(void *device, unsigned long long *reasons);
} Nvml;

enum { NVML_OK = 0, NVML_NOT_FOUND = 6, MOST_ENTRIES = 4096 };
// NVML samples each process's use up to a second apart.
enum { RECENT_US = 3 * G_USEC_PER_SEC };
// On an H100, a program that holds a context and does nothing reads 1%.
enum { MOST_IDLE_PERCENT = 2 };

// The GPU's handle, or NULL.
static void *open_device(Nvml *nvml, const char *gpu) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW), *device = NULL;
    if (!library) return NULL;
    const char *finder = g_str_has_prefix(gpu, "MIG-") ? "nvmlDeviceGetHandleByUUID"
                                                       : "nvmlDeviceGetHandleByPciBusId_v2";
    *(void **)&nvml->init = dlsym(library, "nvmlInit_v2");
    *(void **)&nvml->device_at = dlsym(library, finder);
    *(void **)&nvml->processes = dlsym(library, "nvmlDeviceGetComputeRunningProcesses_v3");
    *(void **)&nvml->uses = dlsym(library, "nvmlDeviceGetProcessUtilization");
    *(void **)&nvml->throttles = dlsym(library, "nvmlDeviceGetCurrentClocksThrottleReasons");
    // Starting NVML again only counts a reference.
    if (!nvml->init || !nvml->device_at || nvml->init() != NVML_OK) return NULL;
    return nvml->device_at(gpu, &device) == NVML_OK ? device : NULL;
}

static GArray *list_processes(const Nvml *nvml, void *device) {
    GArray *list = g_array_sized_new(false, false, sizeof(NvmlProcess), MOST_ENTRIES);
    unsigned count = MOST_ENTRIES;
    if (device && nvml->processes &&
        nvml->processes(device, &count, (NvmlProcess *)list->data) == NVML_OK)
        g_array_set_size(list, count);
    return list;
}

int neighbours_count(const char *gpu) {
    Nvml nvml;
    g_autoptr(GArray) processes = list_processes(&nvml, open_device(&nvml, gpu));
    return (int)processes->len;
}

// False where NVML cannot tell, as under MIG.
static bool is_idle(const Nvml *nvml, void *device, unsigned pid) {
    if (!nvml->uses) return false;
    g_autofree NvmlUse *uses = g_new(NvmlUse, MOST_ENTRIES);
    unsigned count = MOST_ENTRIES;
    int status = nvml->uses(device, uses, &count, (guint64)(g_get_real_time() - RECENT_US));
    for (unsigned i = 0; status == NVML_OK && i < count; i++) {
        unsigned percent = MAX(uses[i].busy_percent, uses[i].memory_percent);
        if (uses[i].pid == pid && percent > MOST_IDLE_PERCENT) return false;
    }
    return status == NVML_OK || status == NVML_NOT_FOUND;
}

// In a container NVML's pids are the host's, so runners can be counted but not told apart. And in
// some sandboxes their locks cannot be seen at all, which leaves only the caller's own count.
int neighbours_foreign(const char *gpu, int own) {
    Nvml nvml;
    void *device = open_device(&nvml, gpu);
    int before = turn_count_runners(gpu);
    g_autoptr(GArray) processes = list_processes(&nvml, device);
    int runners = MAX(MAX(before, own), turn_count_runners(gpu));
    int others = MAX((int)processes->len - runners, 0), recognised = 0, idle = 0;
    for (guint i = 0; others && i < processes->len; i++) {
        unsigned pid = g_array_index(processes, NvmlProcess, i).pid;
        bool is_runner = turn_is_runner(gpu, pid);
        recognised += is_runner;
        idle += !is_runner && is_idle(&nvml, device, pid);
    }
    return recognised == runners ? others - idle : others;
}

const char *neighbours_throttle(const char *gpu) {
    // NVML's bits. Heat and the power brake also set that of the slowdown, so it comes last.
    static const struct {
        unsigned long long bits;
        const char *cause;
    } causes[] = {
        {0x20 | 0x40, "heat"}, {0x4 | 0x80, "its power limit"}, {0x8, "a hardware slowdown"}};
    Nvml nvml;
    unsigned long long reasons = 0;
    void *device = open_device(&nvml, gpu);
    if (!device || !nvml.throttles || nvml.throttles(device, &reasons) != NVML_OK) return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (reasons & causes[i].bits) return causes[i].cause;
    }
    return NULL;
}
