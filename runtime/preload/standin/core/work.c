#include "preload/standin/core/work.h"

void *work_new(const WorkKind *kind, size_t bytes) {
    Work *work = g_rc_box_alloc0(bytes);
    *work = (Work){kind, call_number()};
    return work;
}

Work *work_ref(Work *work) {
    return g_rc_box_acquire(work);
}

static void clear(void *data) {
    Work *work = data;
    if (work->kind->clear) work->kind->clear(work);
}

void work_unref(Work *work) {
    if (work) g_rc_box_release_full(work, clear);
}

typedef struct {
    Work work;
    cudaHostFn_t function;
    void *data;
} HostFunctionWork;

static void run_function(const Work *work) {
    const HostFunctionWork *function = (const HostFunctionWork *)work;
    function->function(function->data);
}

static bool always(G_GNUC_UNUSED const Work *work) {
    return true;
}

Work *work_of_function(cudaHostFn_t function, void *data) {
    static const WorkKind kind = {cudaGraphNodeTypeHost, run_function, .reaches_host = always};
    HostFunctionWork *made = work_new(&kind, sizeof *made);
    made->function = function;
    made->data = data;
    return &made->work;
}

Work *work_of_nothing(void) {
    static const WorkKind kind = {cudaGraphNodeTypeEmpty};
    return work_new(&kind, sizeof(Work));
}
