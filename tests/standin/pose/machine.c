// Contexts, the driver's version, and calls that fail.
#include "model/calls/standin.h"
#include "pose.h"
#include "preload/standin/core/observer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_PID = 1 << 22 };

int pose_number(const char *variable, int usual) {
    const char *text = g_getenv(variable);
    return text ? (int)strtol(text, NULL, 0) : usual;
}

static int open_shared(const char *name) {
    g_autofree char *path = g_build_filename(g_getenv("POSE_FOLDER"), name, NULL);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

// A process with a context holds a lock on the byte at its pid, which ends when the process does.
static void find_contexts(int fd, off_t first, off_t end, GArray *pids) {
    struct flock lock = {.l_type = F_WRLCK, .l_start = first, .l_len = end - first};
    if (first >= end || fcntl(fd, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return;
    g_array_append_val(pids, (pid_t){(pid_t)lock.l_start});
    find_contexts(fd, first, lock.l_start, pids);
    find_contexts(fd, lock.l_start + 1, end, pids);
}

GArray *pose_contexts(void) {
    GArray *pids = g_array_new(false, false, sizeof(pid_t));
    int fd = open_shared("contexts");
    find_contexts(fd, 1, MOST_PID, pids);
    close(fd);
    return pids;
}

// A runner announces itself with a lock just before it makes its context. Closing the file drops
// it.
static void drop_locks_on_null(void) {
    for (int fd = STDERR_FILENO + 1; fd < 64; fd++) {
        g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
        g_autofree char *target = g_file_read_link(link, NULL);
        if (g_strcmp0(target, "/dev/null") == 0) close(fd);
    }
}

static cudaError_t take_context(void) {
    static bool has_context;
    if (has_context) return cudaSuccess;
    g_autoptr(GArray) others = pose_contexts();
    if (g_getenv("POSE_EXCLUSIVE") && others->len + (guint)pose_number("POSE_NEIGHBOURS", 0) > 0)
        return cudaErrorDevicesUnavailable;
    if (g_getenv("POSE_NO_LOCKS")) drop_locks_on_null();
    struct flock lock = {.l_type = F_WRLCK, .l_start = getpid(), .l_len = 1};
    has_context = fcntl(open_shared("contexts"), F_OFD_SETLK, &lock) == 0;
    return cudaSuccess;
}

// The file `calls` holds the count as an int, so that a test can tell when it has tried them all.
static int count_call(void) {
    static int *count;
    if (!count) {
        int fd = open_shared("calls");
        if (ftruncate(fd, sizeof *count) != 0) abort();
        count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        close(fd);
    }
    return g_atomic_int_add(count, 1) + 1;
}

static cudaError_t inject(const char *name) {
    static bool has_failed;
    const char *chosen = g_getenv("POSE_FAIL_CALL"), *stays = g_getenv("POSE_FAIL_STAYS");
    int at = pose_number("POSE_FAIL_AT", 0);
    int count = !chosen || g_str_equal(chosen, name) ? count_call() : 0;
    bool fails = at && (count == at || (count > at && g_strcmp0(stays, "always") == 0));
    has_failed = fails || (has_failed && stays);
    return has_failed ? (cudaError_t)pose_number("POSE_FAIL_WITH", cudaErrorUnknown) : cudaSuccess;
}

static cudaError_t before_call(const char *name, bool needs_context) {
    static int64_t calls;
    warpwatch_standin_call(++calls);
    pose_trace_call(calls);
    if (pose_number("POSE_DRIVER", CUDART_VERSION) / 1000 < CUDART_VERSION / 1000)
        return cudaErrorInsufficientDriver;
    return inject(name) ?: needs_context ? take_context() : cudaSuccess;
}

__attribute__((constructor)) static void begin(void) {
    static Observer observer = {before_call, pose_trace_work};
    observer.devices = pose_number("POSE_DEVICES", 1);
    warpwatch_standin_observe(&observer);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    cudaError_t status = REAL(cudaDeviceGetAttribute)(value, attr, device);
    if (attr == cudaDevAttrComputeMode && g_getenv("POSE_EXCLUSIVE"))
        *value = cudaComputeModeExclusiveProcess;
    return status;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    cudaError_t status = REAL(cudaMemGetInfo)(free, total);
    if (g_getenv("POSE_FREE_MIB")) *free = (size_t)pose_number("POSE_FREE_MIB", 0) << 20;
    return status;
}

guint g_get_num_processors(void) {
    return (guint)pose_number("POSE_CORES", (int)REAL(g_get_num_processors)());
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
    *driverVersion = pose_number("POSE_DRIVER", CUDART_VERSION);
    return cudaSuccess;
}

// This call asks for the toolkit's own version of a function, which an older driver refuses.
cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **funcPtr, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *driverStatus) {

    if (pose_number("POSE_DRIVER", CUDART_VERSION) < CUDART_VERSION) return cudaErrorInvalidValue;
    return REAL(cudaGetDriverEntryPoint)(symbol, funcPtr, flags, driverStatus);
}
