#include "worker/measure/host.h"

#include "base/units.h"
#include "worker/measure/call.h"
#include "worker/measure/pace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    OpKind kind;
    ModuleCall *function;
    void **arguments;
} HostInvocation;

struct Host {
    const Data *data;
    double limit_s;
    int count;
    char **buffers;
    bool *written; // Buffers that it only reads are the data's own.
    HostInvocation *calls;
    int call_count;
    bool proved_quick; // The gpu.host calls ended well within the limit.
};

static bool find_written(Host *host, GError **error) {
    const Plan *plan = host->data->plan;
    FOR_EACH_OP (op, plan->native) {
        // The arguments are packed for real once the buffers exist; until then any address will do.
        g_autofree char **anywhere = g_new(char *, (gsize)host->count + 1);
        for (int i = 0; i < host->count; i++) anywhere[i] = (char *)host;
        g_autofree void **checked =
            call_arguments(&host->data->host, plan, op, anywhere, host->written, error);
        if (!checked) return false;
    }
    for (int i = 0; i < host->count; i++) {
        bool used = ops_use(plan->native, OP_HOST, i) || ops_use(plan->native, OP_REFERENCE, i);
        host->written[i] |= used && (!host->data->initial[i] || plan->buffers[i].has_links);
    }
    return true;
}

Host *host_new(const Data *data, double limit_s, GError **error) {
    const Plan *plan = data->plan;
    Host *host = g_new(Host, 1);
    *host = (Host){
        .data = data,
        .limit_s = limit_s,
        .count = plan->buffer_count,
        .buffers = g_new0(char *, (gsize)plan->buffer_count + 1),
        .written = g_new0(bool, (gsize)plan->buffer_count + 1),
        .calls = g_new0(HostInvocation, (gsize)plan->native.count + 1),
    };
    bool ready = find_written(host, error);
    for (int i = 0; i < host->count && ready; i++) {
        host->buffers[i] = host->written[i] ? data_allocate(plan, i, error) : data->initial[i];
        ready = host->buffers[i] || !host->written[i];
    }
    for (const Op *op = plan->native.ops; ready && host->call_count < plan->native.count; op++) {
        host->calls[host->call_count++] = (HostInvocation){
            op->kind,
            call_function(&data->host, plan, op),
            call_arguments(&data->host, plan, op, host->buffers, NULL, NULL),
        };
    }
    if (!ready) g_clear_pointer(&host, host_free);
    return host;
}

void host_free(Host *host) {
    if (!host) return;
    for (int i = 0; i < host->count; i++) {
        if (host->written[i]) g_free(host->buffers[i]);
    }
    for (int i = 0; i < host->call_count; i++) g_free(host->calls[i].arguments);
    g_free(host->calls);
    g_free(host->written);
    g_free(host->buffers);
    g_free(host);
}

void host_restore(Host *host) {
    for (int i = 0; i < host->count; i++) {
        const Buffer *buffer = &host->data->plan->buffers[i];
        if (!host->written[i]) continue;
        data_restore(host->buffers[i], host->data->initial[i], HOST_POISON, buffer);
        buffer_link(host->data->plan, i, host->buffers[i], host->buffers);
    }
}

void host_call(Host *host, int nth) {
    for (const HostInvocation *call = host->calls; call < host->calls + host->call_count; call++) {
        if (call->kind == OP_HOST && nth-- == 0) call->function(call->arguments);
    }
}

static Pace *watch_buffers(const Host *host, OpKind kind) {
    const Plan *plan = host->data->plan;
    GArray *regions = g_array_new(false, false, sizeof(HostRegion));
    for (int i = 0; i < host->count; i++) {
        HostRegion region = {host->buffers[i], (gsize)buffer_bytes(&plan->buffers[i])};
        if (host->written[i] && ops_use(plan->native, kind, i)) g_array_append_val(regions, region);
    }
    return pace_new(regions, host->limit_s, kind == OP_HOST ? "the host code" : "the reference");
}

static gint64 run_calls(Host *host, OpKind kind) {
    // Starting a thread stirs the caches, so code that has proved quick is timed without one.
    bool quick = kind == OP_HOST && host->proved_quick;
    Pace *pace = quick ? NULL : watch_buffers(host, kind);
    host_restore(host);
    gint64 start = clock_ns();
    for (const HostInvocation *call = host->calls; call < host->calls + host->call_count; call++) {
        if (call->kind == kind) call->function(call->arguments);
    }
    gint64 ns = clock_ns() - start;
    pace_free(pace);
    if (kind == OP_HOST) host->proved_quick = (double)ns / 1e9 < host->limit_s / 10;
    return ns;
}

gint64 host_sample(Host *host) {
    return run_calls(host, OP_HOST);
}

static void evaluate_want(const Host *host, int index, char *out) {
    GArray *regions = g_array_new(false, false, sizeof(HostRegion));
    HostRegion region = {out, (gsize)buffer_bytes(&host->data->plan->buffers[index])};
    g_array_append_val(regions, region);
    Pace *pace = pace_new(regions, host->limit_s, "the want expression");
    data_evaluate(host->data, "want", index, out);
    pace_free(pace);
}

static char *map_for_writing(const char *path, gsize size, GError **error) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    bool sized = fd >= 0 && ftruncate(fd, (off_t)size) == 0;
    char *file = sized ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (file == MAP_FAILED)
        error_set(error, ERROR_LOST, "cannot keep the reference's results: %s", g_strerror(errno));
    if (fd >= 0) close(fd);
    return file == MAP_FAILED ? NULL : file;
}

bool host_write_expected(Host *host, const char *path, gint64 *host_ns, GError **error) {
    const Plan *plan = host->data->plan;
    gsize size = data_expected_offset(plan, plan->buffer_count) + 1;
    char *file = map_for_writing(path, size, error);
    if (!file) return false;
    bool judged = false;
    for (int i = 0; i < host->count; i++) {
        if (!plan_expects(plan, i)) continue;
        char *out = file + data_expected_offset(plan, i);
        if (plan->buffers[i].want) {
            evaluate_want(host, i, out);
            continue;
        }
        if (!judged) {
            gint64 ns = run_calls(host, plan_judge(plan));
            if (plan_judge(plan) == OP_HOST) *host_ns = ns;
            judged = true;
        }
        memcpy(out, host->buffers[i], (size_t)buffer_bytes(&plan->buffers[i]));
    }
    munmap(file, size);
    return true;
}
