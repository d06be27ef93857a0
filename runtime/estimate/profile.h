// A card's profile: what `warpwatch calibrate` measured on it. docs/estimates.md gives the format.
//
// The file holds the microbenchmarks' own figures. The model's constants are worked out from those
// here, so that the model can change without the card being measured again.
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "estimate/sass.h"

enum { PROFILE_FORMAT = 1 };

typedef struct {
    double issue_cycles; // That it holds its scheduler's pipe.
    double latency_cycles;
} PipeTiming;

// A cache keeps all of a working set up to the first size, and none from the second on.
typedef struct {
    double keeps_bytes, loses_bytes;
} CacheReach;

// Cycles are a multiprocessor's. Nanoseconds are for what the whole card shares.
typedef struct {
    json_t *json;
    const char *key; // Of one that is shipped; otherwise NULL.
    const char *name;
    const json_t *device; // As device_from_json reads it.
    int arch, sms;
    double cycles_per_ns;
    double error; // Most estimates of its self-test were within this share of the measurement.

    double launch_us;      // The busy time of a kernel that does nothing.
    double block_start_ns; // Between blocks.
    double block_turnaround_cycles, warp_start_cycles;
    PipeTiming ops[SASS_KIND_COUNT];
    double wide_multiply_slots; // That it takes from its scheduler.
    double branch_cycles;       // Of one that is taken.
    double barrier_cycles, barrier_warp_cycles;

    CacheReach l1;
    double l1_latency_cycles, l1_line_cycles, shared_latency_cycles, shared_swap_cycles;
    double port_load_cycles;               // For a line that L1 asks of L2.
    double port_flit_cycles, card_flit_ns; // For a sector that is stored, or a partial line's mask.

    CacheReach l2;
    double l2_random_read_bytes, l2_random_write_bytes; // What it holds of data that all may want.
    double l2_latency_cycles, l2_line_ns, l2_sector_ns, l2_flit_ns, l2_atomic_ns;
    double atomic_latency_cycles, atomic_turn_ns, float_atomic_turn_ns;
    double atomic_line_ns; // For the four sectors of a line together.

    double dram_latency_cycles, dram_spread_cycles;
    double dram_byte_ns, dram_copy_byte_ns; // In one direction, and in both at once.
    // Times load / (1 - load), these are the wait in its queues.
    double dram_queue_cycles, dram_copy_queue_cycles;
    double dram_random_read_ns, dram_random_write_ns;
} CardProfile;

// `card` is "h100", "h200" or a file's path.
CardProfile *card_profile_open(const char *card, GError **error);
// Takes a reference to `json`. Errors name it as `path`.
CardProfile *card_profile_from_json(json_t *json, const char *path, GError **error);
// The shipped profile of the card with this name, as the driver gives it, or else the default one.
CardProfile *card_profile_for(const char *device_name);
// What one process tells another: a shipped profile's key, or else all of it. NULL stands for none,
// both ways.
json_t *card_profile_to_message(const CardProfile *profile);
CardProfile *card_profile_from_message(const json_t *message);
// Both take NULL. A profile never changes.
CardProfile *card_profile_ref(CardProfile *profile);
void card_profile_unref(CardProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CardProfile, card_profile_unref)

// The share of a working set that a cache does not keep from one pass to the next.
double cache_miss_share(CacheReach cache, double bytes);

// A figure of the profile's "route", such as "launch_call_us". A ladder, such as
// "in_pinned_busy_us_by_bytes", is read at `x`: along straight lines between its rungs, and beyond
// the last at that rung's rate. A profile that has opened has all that route_figures.h lists; any
// other name gives NaN.
double card_route(const CardProfile *profile, const char *name, double x);
// The same for its "kernels".
double card_figure(const CardProfile *profile, const char *name, double x);
