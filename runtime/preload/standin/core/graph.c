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

static void append_serial(GArray *serials, Serial serial) {
    g_array_append_val(serials, serial);
}

// What a node follows: `start` if it waits for no other. NULL while one of those is not placed.
static GArray *followed_by(const Node *node, GHashTable *placed, Serial start) {
    g_autoptr(GArray) serials = g_array_new(false, false, sizeof(Serial));
    for (guint i = 0; i < node->after->len; i++) {
        Serial serial = GPOINTER_TO_UINT(g_hash_table_lookup(placed, node->after->pdata[i]));
        if (!serial) return NULL;
        append_serial(serials, serial);
    }
    if (start && !serials->len) append_serial(serials, start);
    return g_steal_pointer(&serials);
}

static Serial add_step(Runnable *runnable, GraphStep step, const GArray *after) {
    g_array_append_val(runnable->steps, step);
    return stream_order_add_node(runnable->order, (const Serial *)after->data, after->len);
}

static bool add_steps(Runnable *runnable, const Graph *graph, Serial start);

// A child graph is spread out between two empty steps. 0 if it has a cycle.
static Serial add_node(Runnable *runnable, const Node *node, const GArray *after) {
    if (node->work) return add_step(runnable, (GraphStep){node, work_ref(node->work)}, after);
    Serial start = add_step(runnable, (GraphStep){.work = work_of_nothing()}, after);
    if (!add_steps(runnable, node->child, start)) return 0;
    g_autoptr(GArray) inside = g_array_new(false, false, sizeof(Serial));
    for (Serial serial = runnable->steps->len; serial >= start; serial--)
        append_serial(inside, serial);
    return add_step(runnable, (GraphStep){.work = work_of_nothing()}, inside);
}

// Nodes are nearly always added after those that they wait for, so one pass is the usual number.
static bool add_steps(Runnable *runnable, const Graph *graph, Serial start) {
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    while (g_hash_table_size(placed) < graph->nodes->len) {
        guint before = g_hash_table_size(placed);
        for (guint i = 0; i < graph->nodes->len; i++) {
            Node *node = graph->nodes->pdata[i];
            if (g_hash_table_contains(placed, node)) continue;
            g_autoptr(GArray) after = followed_by(node, placed, start);
            if (!after) continue;
            Serial serial = add_node(runnable, node, after);
            if (!serial) return false;
            g_hash_table_insert(placed, node, host_pointer(serial));
        }
        if (g_hash_table_size(placed) == before) return false;
    }
    return true;
}

static void step_clear(void *step) {
    work_unref(((GraphStep *)step)->work);
}

Runnable *runnable_new(const Graph *graph) {
    Runnable *runnable = g_new(Runnable, 1);
    *runnable = (Runnable){g_array_new(false, false, sizeof(GraphStep)), stream_order_new()};
    g_array_set_clear_func(runnable->steps, step_clear);
    g_hash_table_add(live(LIVE_RUNNABLE), runnable);
    if (!add_steps(runnable, graph, 0)) g_clear_pointer(&runnable, runnable_free);
    return runnable;
}

void runnable_free(Runnable *runnable) {
    g_hash_table_remove(live(LIVE_RUNNABLE), runnable);
    g_array_unref(runnable->steps);
    stream_order_unref(runnable->order);
    g_free(runnable);
}

GraphStep *runnable_step(const Runnable *runnable, const Node *node) {
    for (guint i = 0; i < runnable->steps->len; i++) {
        GraphStep *step = &g_array_index(runnable->steps, GraphStep, i);
        if (node && step->node == node) return step;
    }
    return NULL;
}
