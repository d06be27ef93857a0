// Building graphs node by node, and launching them. A graph runs one node at a time.
#include "preload/standin/core/array.h"
#include "preload/standin/core/event.h"
#include "preload/standin/core/launch.h"
#include "preload/standin/core/submit.h"

// ---- What a node may hold ----

static cudaError_t make_kernel(const struct cudaKernelNodeParams *how, Work **work) {
    return launch_work(
        (Launch){how->func, how->gridDim, how->blockDim, how->sharedMemBytes, how->kernelParams},
        work);
}

static cudaError_t make_copy(const struct cudaMemcpy3DParms *box, Work **work) {
    return copy_work(copy_of_box(box), work);
}

static cudaError_t make_fill(const struct cudaMemsetParams *how, Work **work) {
    unsigned bytes = how->elementSize;
    Fill fill = {{address_of(how->dst), how->pitch},
                 {how->width * bytes, how->height, 1},
                 how->value,
                 bytes};
    return VALID(bytes == 1 || bytes == 2 || bytes == 4) ?: fill_work(fill, work);
}

static cudaError_t make_function(const struct cudaHostNodeParams *how, Work **work) {
    return VALID(how->fn) ?: ANSWER(work, work_of_function(how->fn, how->userData));
}

// Where a new node goes.
typedef struct {
    cudaGraphNode_t *node;
    Graph *graph;
    const cudaGraphNode_t *after;
    size_t after_count;
} NodePlace;

#define SPOT_PARAMETERS                                                                            \
    cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t after_count
#define SPOT ((NodePlace){node, graph, after, after_count})

static bool belongs(const Node *node, const Graph *graph) {
    return node_is_live(node) && node->graph == graph;
}

static cudaError_t check_spot(NodePlace spot) {
    bool sound = spot.node && graph_is_live(spot.graph) && (spot.after || !spot.after_count);
    for (size_t i = 0; sound && i < spot.after_count; i++)
        sound = belongs(spot.after[i], spot.graph);
    return VALID(sound);
}

static cudaError_t add(NodePlace spot, Work *work, Graph *child) {
    *spot.node = graph_add(spot.graph, work, child, spot.after, spot.after_count);
    return cudaSuccess;
}

static cudaError_t add_bytes(NodePlace spot, Copy copy) {
    Work *work = NULL;
    return check_spot(spot) ?: copy_work(copy, &work) ?: add(spot, work, NULL);
}

// Takes the reference to the new work, which must be of the old one's kind.
static cudaError_t replace(Work **place, Work *work) {
    g_autoptr(Work) loser = work;
    if (!place || !*place || (*place)->kind != work->kind) return cudaErrorInvalidValue;
    loser = *place;
    *place = work;
    return cudaSuccess;
}

static GraphStep *step_of(const Runnable *runnable, const Node *node) {
    return runnable_is_live(runnable) ? runnable_step(runnable, node) : NULL;
}

static Work **work_of_node(Node *node) {
    return node_is_live(node) ? &node->work : NULL;
}

static Work **work_of_step(GraphStep *step) {
    return step ? &step->work : NULL;
}

// Each kind of node can be added, changed in its graph, and changed in a runnable copy.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define NODE_CALLS(Kind, Parameters, make)                                                           \
    CALL(cudaGraphAdd##Kind##Node, (SPOT_PARAMETERS, const struct Parameters *how), ({               \
             Work *work = NULL;                                                                      \
             check_spot(SPOT) ?: VALID(how) ?: make(how, &work) ?: add(SPOT, work, NULL);            \
         }))                                                                                         \
    CALL(cudaGraph##Kind##NodeSetParams, (cudaGraphNode_t node, const struct Parameters *how), ({    \
             Work *work = NULL;                                                                      \
             VALID(how) ?: make(how, &work) ?: replace(work_of_node(node), work);                    \
         }))                                                                                         \
    CALL(cudaGraphExec##Kind##NodeSetParams,                                                         \
         (cudaGraphExec_t runnable, cudaGraphNode_t node, const struct Parameters *how), ({          \
             Work *work = NULL;                                                                      \
             VALID(how) ?: make(how, &work) ?: replace(work_of_step(step_of(runnable, node)), work); \
         }))
// NOLINTEND(bugprone-macro-parentheses)

NODE_CALLS(Kernel, cudaKernelNodeParams, make_kernel)
NODE_CALLS(Memcpy, cudaMemcpy3DParms, make_copy)
NODE_CALLS(Memset, cudaMemsetParams, make_fill)
NODE_CALLS(Host, cudaHostNodeParams, make_function)
CALL(cudaGraphAddMemcpyNode1D,
     (SPOT_PARAMETERS, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind),
     add_bytes(SPOT, copy_of_bytes(to, from, bytes, kind)))
CALL(cudaGraphAddEmptyNode, (SPOT_PARAMETERS),
     check_spot(SPOT) ?: add(SPOT, work_of_nothing(), NULL))
CALL(cudaGraphAddEventRecordNode, (SPOT_PARAMETERS, cudaEvent_t event),
     check_spot(SPOT) ?: VALID(event_is_live(event)) ?: add(SPOT, event_recording(event), NULL))
CALL(cudaGraphAddEventWaitNode, (SPOT_PARAMETERS, cudaEvent_t event),
     check_spot(SPOT) ?: VALID(event_is_live(event)) ?: add(SPOT, event_waiting(event), NULL))
CALL(cudaGraphAddChildGraphNode, (SPOT_PARAMETERS, cudaGraph_t child),
     check_spot(SPOT) ?: VALID(graph_is_live(child)) ?: add(SPOT, NULL, graph_copy(child)))

// ---- Graphs and their edges ----

static cudaError_t link_nodes(const Graph *graph, const cudaGraphNode_t *from,
                              const cudaGraphNode_t *to, size_t count, bool linked) {
    for (size_t i = 0; i < count; i++) {
        if (!from || !to || !belongs(from[i], graph) || !belongs(to[i], graph) ||
            g_ptr_array_find(to[i]->after, from[i], NULL) == linked)
            return cudaErrorInvalidValue;
        if (linked) g_ptr_array_add(to[i]->after, from[i]);
        if (!linked) g_ptr_array_remove(to[i]->after, from[i]);
    }
    return cudaSuccess;
}

// With no array, it only counts. Otherwise `*count` is the array's room, and then its use.
static cudaError_t list_nodes(const Graph *graph, cudaGraphNode_t *nodes, size_t *count,
                              bool only_roots) {
    if (!graph_is_live(graph) || !count) return cudaErrorInvalidValue;
    size_t found = 0;
    for (guint i = 0; i < graph->nodes->len && (!nodes || found < *count); i++) {
        Node *node = graph->nodes->pdata[i];
        if (only_roots && node->after->len) continue;
        if (nodes) nodes[found] = node;
        found++;
    }
    for (size_t i = found; nodes && i < *count; i++) nodes[i] = NULL;
    *count = found;
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
#define EDGE_PARAMETERS                                                                            \
    (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,                    \
     const cudaGraphEdgeData *data, size_t count)
#else
#define EDGE_PARAMETERS                                                                            \
    (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count)
#endif

CALL(cudaGraphCreate, (cudaGraph_t * graph, unsigned flags),
     VALID(!flags) ?: ANSWER(graph, graph_new()))
CALL(cudaGraphClone, (cudaGraph_t * copy, cudaGraph_t graph),
     VALID(graph_is_live(graph)) ?: ANSWER(copy, graph_copy(graph)))
CALL(cudaGraphDestroy, (cudaGraph_t graph), VALID(graph_is_live(graph)) ?: DONE(graph_free(graph)))
CALL(cudaGraphDestroyNode, (cudaGraphNode_t node),
     VALID(node_is_live(node)) ?: DONE(graph_remove(node)))
CALL(cudaGraphAddDependencies, EDGE_PARAMETERS, link_nodes(graph, from, to, count, true))
CALL(cudaGraphRemoveDependencies, EDGE_PARAMETERS, link_nodes(graph, from, to, count, false))
CALL(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
     list_nodes(graph, nodes, count, false))
CALL(cudaGraphGetRootNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
     list_nodes(graph, nodes, count, true))
CALL(cudaGraphNodeGetType, (cudaGraphNode_t node, enum cudaGraphNodeType *type),
     VALID(node_is_live(node))
         ?: ANSWER(type, node->work ? node->work->kind->node_type : cudaGraphNodeTypeGraph))

// ---- Running ----

static cudaError_t instantiate(cudaGraphExec_t *runnable, const Graph *graph) {
    return VALID(graph_is_live(graph)) ?: ANSWER(runnable, runnable_new(graph)) ?: VALID(*runnable);
}

static cudaError_t launch(Runnable *runnable, cudaStream_t handle) {
    Stream *stream = NULL;
    return VALID(runnable_is_live(runnable))
               ?: submit_stream(handle, &stream)
               ?: capture_refuse(stream) ?: DONE(queue_push_graph(stream, runnable));
}

static bool has_same_steps(const GArray *old, const GArray *new) {
    for (guint i = 0; i < MIN(old->len, new->len); i++) {
        if (g_array_index(old, GraphStep, i).work->kind !=
            g_array_index(new, GraphStep, i).work->kind)
            return false;
    }
    return old->len == new->len;
}

static cudaError_t update(Runnable *runnable, const Graph *graph,
                          cudaGraphExecUpdateResultInfo *outcome) {
    Runnable *fresh = NULL;
    cudaError_t status = VALID(runnable_is_live(runnable) && outcome) ?: instantiate(&fresh, graph);
    if (status) return status;
    bool same = has_same_steps(runnable->steps, fresh->steps);
    for (guint i = 0; same && i < fresh->steps->len; i++)
        replace(&g_array_index(runnable->steps, GraphStep, i).work,
                work_ref(g_array_index(fresh->steps, GraphStep, i).work));
    runnable_free(fresh);
    *outcome = (cudaGraphExecUpdateResultInfo){same ? cudaGraphExecUpdateSuccess
                                                    : cudaGraphExecUpdateErrorTopologyChanged};
    return REQUIRE(same, cudaErrorGraphExecUpdateFailure);
}

static cudaError_t enable(GraphStep *step, bool enabled) {
    if (step) step->disabled = !enabled;
    return VALID(step);
}

CALL(cudaGraphInstantiate,
     (cudaGraphExec_t * runnable, cudaGraph_t graph, unsigned long long flags),
     instantiate(runnable, graph))
CALL(cudaGraphInstantiateWithFlags,
     (cudaGraphExec_t * runnable, cudaGraph_t graph, unsigned long long flags),
     instantiate(runnable, graph))
STREAM_CALL(cudaGraphLaunch, (cudaGraphExec_t runnable, cudaStream_t stream),
            launch(runnable, stream))
STREAM_CALL(cudaGraphUpload, (cudaGraphExec_t runnable, cudaStream_t stream),
            VALID(runnable_is_live(runnable)))
CALL(cudaGraphExecUpdate,
     (cudaGraphExec_t runnable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *outcome),
     update(runnable, graph, outcome))
CALL(cudaGraphNodeSetEnabled, (cudaGraphExec_t runnable, cudaGraphNode_t node, unsigned enabled),
     enable(step_of(runnable, node), enabled))
CALL(cudaGraphExecDestroy, (cudaGraphExec_t runnable),
     VALID(runnable_is_live(runnable)) ?: DONE(runnable_free(runnable)))
