#include "model/calls/prices.h"

#include <math.h>

static double figure_ms(const CardProfile *card, const char *name, double x) {
    return card_route(card, name, x) / 1e3;
}

static double transfer_figure_ms(const CardProfile *card, const LoopCalls *calls, const char *name,
                                 double bytes) {
    const char *way = "memset";
    if (calls->kind == OP_COPY_DEVICE) way = "on_device";
    if (calls->kind == OP_COPY_IN) way = calls->pinned ? "in_pinned" : "in_pageable";
    if (calls->kind == OP_COPY_OUT) way = calls->pinned ? "out_pinned" : "out_pageable";
    g_autofree char *key = g_strconcat(way, name, NULL);
    return figure_ms(card, key, bytes);
}

// In a row, each costs what a tiny one does, and what its bytes add to one that is alone.
static double transfer_ms(const CardProfile *card, const LoopCalls *calls, double bytes) {
    const char *in_a_row = calls->async ? "_async_in_a_row_us" : "_in_a_row_us";
    double bytes_ms = transfer_figure_ms(card, calls, "_done_us_by_bytes", bytes) -
                      transfer_figure_ms(card, calls, "_done_us_by_bytes", 0);
    return transfer_figure_ms(card, calls, in_a_row, 0) + fmax(bytes_ms, 0);
}

static const char *figure_of(const LoopCalls *calls) {
    if (calls->kind == OP_ALLOCATE && calls->pinned) return "malloc_host_us_by_bytes";
    if (calls->kind == OP_ALLOCATE)
        return calls->has_neighbour ? "malloc_beside_another_us" : "malloc_us_by_bytes";
    if (calls->kind == OP_FREE && calls->pinned) return "free_host_us_by_bytes";
    if (calls->kind == OP_FREE)
        return calls->has_neighbour ? "free_beside_another_us" : "free_us_by_bytes";
    return "launch_call_in_a_row_us";
}

double price_calls_ms(const CardProfile *card, const LoopCalls *calls) {
    const OpTraits *traits = op_traits(calls->kind);
    double bytes = calls->bytes / calls->count;
    if (traits->works && !traits->launches) return calls->count * transfer_ms(card, calls, bytes);
    return calls->count * figure_ms(card, figure_of(calls), bytes);
}

double price_transfers_busy_ms(const CardProfile *card, const LoopCalls *calls) {
    return calls->count *
           transfer_figure_ms(card, calls, "_busy_us_by_bytes", calls->bytes / calls->count);
}

double price_one_transfer_ms(const CardProfile *card, const LoopCalls *calls) {
    return transfer_ms(card, calls, calls->bytes);
}

double price_wait_ms(const CardProfile *card) {
    return figure_ms(card, "launch_and_wait_beyond_busy_us", 0) -
           figure_ms(card, "launch_gap_us", 0);
}
