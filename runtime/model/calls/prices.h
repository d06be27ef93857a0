// What calls would cost on a card, by its profile. Each figure is for all of the calls.
#pragma once

#include "estimate/profile.h"
#include "model/calls/call_loop.h"

// Of work or allocations that follow one another: a copy until its end, the rest until they return.
double price_calls_ms(const CardProfile *card, const LoopCalls *calls);
// Of copies or memsets: the time that they keep the GPU busy, and what one would take that did all.
double price_transfers_busy_ms(const CardProfile *card, const LoopCalls *calls);
double price_one_transfer_ms(const CardProfile *card, const LoopCalls *calls);
// What one wait adds to the time from a launch to the next.
double price_wait_ms(const CardProfile *card);
