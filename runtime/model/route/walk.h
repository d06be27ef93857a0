// When each of a row of CUDA calls would return on a card, and when its work would run there.
//
// The host makes the calls one after another. Work starts once its call has reached the card, all
// that the stream order puts before it has ended, and its engine is free. A script's plan and a
// program's log are both told to this one walk.
#pragma once

#include "estimate/profile.h"
#include "model/stream_order.h"

// A route is walked once for each of these.
typedef enum {
    SIDE_LIKELY,
    SIDE_LOW,
    SIDE_HIGH,
    // As the first, but work that has no estimate is long. Whatever this changes is not known.
    SIDE_PROBE,
    SIDE_COUNT,
} RouteSide;

typedef struct {
    bool is_known;
    double busy_ms, low_ms, high_ms;
    double card_share; // How much of the card it keeps from other streams' kernels, up to 1.
} KernelTime;

typedef enum {
    ROUTE_HOST, // It gives the card no work, though it may take a place in a stream.
    ROUTE_WAIT,
    ROUTE_EVENT,
    ROUTE_TRANSFER,
    ROUTE_LAUNCH,
    ROUTE_GRAPH, // Its kernels are either its own `kernel`, or the nodes that follow it.
    ROUTE_NODE,
} RouteCallKind;

typedef struct {
    RouteCallKind kind;
    double host_code_us; // Measured, between the call before and this one.
    double call_us;      // For ROUTE_HOST and ROUTE_WAIT, what the call takes on an idle card.
    double once_us;      // What it adds in a new process, where the walk cannot tell that itself.
    gint64 repeats;      // More calls like it, which are not in the row.

    Transfer transfer;
    bool is_memset;
    bool may_fault; // It copies out to pageable memory that nothing may have touched yet.

    KernelTime kernel;
    const char *kernel_name;
    bool prints;
    int nodes; // Of a graph.
} RouteCall;

// In microseconds from the first call. An event is stamped at `work_end_us`.
typedef struct {
    double call_start_us, call_end_us, work_start_us, work_end_us;
    double load_us; // The part of the call that loaded the kernels' code.
} RouteTiming;

typedef struct {
    const CardProfile *card;
    const StreamOrder *order; // The call at index i has the serial i + 1.
    const RouteCall *calls;
    int count;
    bool is_new_process;
} Route;

// One timing for each call. Free with g_free.
RouteTiming *route_walk(Route route, RouteSide side);
// What a cost that is paid once is multiplied by on this side.
double route_once_factor(RouteSide side);
