// Graphs of work, and the runnable copies that are made of them.
#pragma once

#include "preload/standin/core/work.h"

typedef struct CUgraph_st {
    GPtrArray *nodes; // Of Node, in the order in which they were added.
} Graph;

typedef struct CUgraphNode_st {
    Graph *graph;
    Work *work;       // Or NULL, for a node that holds a graph.
    Graph *child;     // Its own copy.
    GPtrArray *after; // Of the Nodes that it waits for.
} Node;

typedef struct {
    const Node *node; // Only to compare with: its graph may have gone.
    Work *work;
    bool disabled;
} GraphStep;

typedef struct CUgraphExec_st {
    GArray *steps; // Of GraphStep, in an order that the edges allow, with child graphs spread out.
    StreamOrder *order; // The edges. A step's serial there is its place, from 1.
    Serial last_run;    // The end of its last launch, in the process's order.
} Runnable;

Graph *graph_new(void);
Graph *graph_copy(const Graph *graph);
void graph_free(Graph *graph);
// Takes the reference to `work`, or the child.
Node *graph_add(Graph *graph, Work *work, Graph *child, Node *const *after, size_t after_count);
void graph_remove(Node *node);

// NULL if the graph has a cycle.
Runnable *runnable_new(const Graph *graph);
void runnable_free(Runnable *runnable);
// NULL if the node is not in it.
GraphStep *runnable_step(const Runnable *runnable, const Node *node);

// Whether a handle that the program gave is a live one of its kind.
bool graph_is_live(const Graph *graph);
bool node_is_live(const Node *node);
bool runnable_is_live(const Runnable *runnable);
