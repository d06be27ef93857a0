#include "preload/standin/core/graph.h"

typedef enum { LIVE_GRAPH, LIVE_NODE, LIVE_RUNNABLE, LIVE_KINDS } LiveKind;

static GHashTable *live(LiveKind kind) {
    static GHashTable *tables[LIVE_KINDS];
    if (!tables[kind]) tables[kind] = g_hash_table_new(NULL, NULL);
    return tables[kind];
}

bool graph_is_live(const Graph *graph) {
    return g_hash_table_contains(live(LIVE_GRAPH), graph);
}

bool node_is_live(const Node *node) {
    return g_hash_table_contains(live(LIVE_NODE), node);
}

bool runnable_is_live(const Runnable *runnable) {
    return g_hash_table_contains(live(LIVE_RUNNABLE), runnable);
}

static void node_free(void *data) {
    Node *node = data;
    g_hash_table_remove(live(LIVE_NODE), node);
    work_unref(node->work);
    if (node->child) graph_free(node->child);
    g_ptr_array_unref(node->after);
    g_free(node);
}

Graph *graph_new(void) {
    Graph *graph = g_new(Graph, 1);
    graph->nodes = g_ptr_array_new_with_free_func(node_free);
    g_hash_table_add(live(LIVE_GRAPH), graph);
    return graph;
}

void graph_free(Graph *graph) {
    g_hash_table_remove(live(LIVE_GRAPH), graph);
    g_ptr_array_unref(graph->nodes);
    g_free(graph);
}

Node *graph_add(Graph *graph, Work *work, Graph *child, Node *const *after, size_t after_count) {
    Node *node = g_new(Node, 1);
    *node = (Node){graph, work, child, g_ptr_array_new()};
    for (size_t i = 0; i < after_count; i++) g_ptr_array_add(node->after, after[i]);
    g_ptr_array_add(graph->nodes, node);
    g_hash_table_add(live(LIVE_NODE), node);
    return node;
}

void graph_remove(Node *node) {
    GPtrArray *nodes = node->graph->nodes;
    for (guint i = 0; i < nodes->len; i++)
        g_ptr_array_remove(((Node *)nodes->pdata[i])->after, node);
    g_ptr_array_remove(nodes, node);
}

Graph *graph_copy(const Graph *graph) {
    Graph *copy = graph_new();
    g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < graph->nodes->len; i++) {
        Node *node = graph->nodes->pdata[i];
        Node *twin = graph_add(copy, node->work ? work_ref(node->work) : NULL,
                               node->child ? graph_copy(node->child) : NULL, NULL, 0);
        g_hash_table_insert(twins, node, twin);
    }
    for (guint i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i], *twin = copy->nodes->pdata[i];
        for (guint k = 0; k < node->after->len; k++)
            g_ptr_array_add(twin->after, g_hash_table_lookup(twins, node->after->pdata[k]));
    }
    return copy;
}

static bool is_ready(const Node *node, GHashTable *placed) {
    for (guint i = 0; i < node->after->len; i++) {
        if (!g_hash_table_contains(placed, node->after->pdata[i])) return false;
    }
    return !g_hash_table_contains(placed, node);
}

// Nodes are nearly always added after those that they wait for, so one pass is the usual number.
static bool add_steps(GArray *steps, const Graph *graph) {
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    while (g_hash_table_size(placed) < graph->nodes->len) {
        guint before = g_hash_table_size(placed);
        for (guint i = 0; i < graph->nodes->len; i++) {
            Node *node = graph->nodes->pdata[i];
            if (!is_ready(node, placed)) continue;
            g_hash_table_add(placed, node);
            if (node->child && !add_steps(steps, node->child)) return false;
            if (node->work) g_array_append_val(steps, ((Step){node, work_ref(node->work)}));
        }
        if (g_hash_table_size(placed) == before) return false;
    }
    return true;
}

static void step_clear(void *step) {
    work_unref(((Step *)step)->work);
}

Runnable *runnable_new(const Graph *graph) {
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    g_array_set_clear_func(steps, step_clear);
    if (!add_steps(steps, graph)) return NULL;
    Runnable *runnable = g_new(Runnable, 1);
    runnable->steps = g_steal_pointer(&steps);
    g_hash_table_add(live(LIVE_RUNNABLE), runnable);
    return runnable;
}

void runnable_free(Runnable *runnable) {
    g_hash_table_remove(live(LIVE_RUNNABLE), runnable);
    g_array_unref(runnable->steps);
    g_free(runnable);
}

Step *runnable_step(const Runnable *runnable, const Node *node) {
    for (guint i = 0; i < runnable->steps->len; i++) {
        Step *step = &g_array_index(runnable->steps, Step, i);
        if (step->node == node) return step;
    }
    return NULL;
}
