// A run is a plan plus its products: all that has been learnt so far of one program under one set
// of settings. lab/ fills it in, and everything else only reads it.
#pragma once

#include "estimate/profile.h"
#include "model/code/origin.h"
#include "model/expected_output.h"
#include "model/inspection/inspection.h"
#include "model/plan/device.h"
#include "model/plan/settings.h"
#include "model/product/assembly.h"
#include "model/product/capture.h"
#include "model/product/check.h"
#include "model/product/times.h"
#include "model/route_estimate.h"

typedef enum { SOURCE_AUTO, SOURCE_GPU, SOURCE_RECORDING, SOURCE_CPU } Source;

// The rows of the table in products.h. They are asked for in this order, so the bars never wait.
typedef enum {
    PRODUCT_TIMES,
    PRODUCT_CHECK,
    PRODUCT_CAPTURE,
    PRODUCT_ASSEMBLY,
    PRODUCT_INSPECTION,
    PRODUCT_COUNT
} ProductId;

// A set of products, with a bit for each.
typedef unsigned Goal;
enum {
    GOAL_PLAN = 0,
    GOAL_MEASURE = 1U << PRODUCT_TIMES | 1U << PRODUCT_CHECK | 1U << PRODUCT_CAPTURE |
                   1U << PRODUCT_INSPECTION,
    GOAL_INSPECT = GOAL_MEASURE & ~(1U << PRODUCT_TIMES),
    GOAL_ASSEMBLY = 1U << PRODUCT_ASSEMBLY,
};

struct Run {
    Origin *origin;
    Settings *settings;
    Source source; // SOURCE_AUTO until it has been chosen.
    Device device;
    char date[16];     // Of a recording.
    CardProfile *card; // That its estimates are for; NULL until its source is known.
    Device card_device;

    Report *report; // Both are NULL until the kernels have compiled.
    Plan *plan;

    Times times; // Each product is empty until it arrives.
    Check check;
    Capture capture; // It stays empty for a script's own kernels.
    OutputMatch output_match;
    Assembly assembly;
    Inspection *inspection;          // A preliminary one may come first.
    RouteEstimate *estimate;         // It follows from the plan and the inspection; or NULL.
    Goal goal;                       // The products that were asked for,
    Goal received;                   // those that have arrived, in part at least,
    Goal pending;                    // and those of which more may come.
    GError *problems[PRODUCT_COUNT]; // Why an optional product did not arrive.

    char *progress; // What it is waiting for, or NULL.
    gint64 started_ns;
    bool done, cancelled;
    Goal cut_off;  // What was still pending when it was cancelled.
    GError *error; // What ended it early. A fault of the program's own is in `check` instead.
};

Run *run_new(const Origin *origin, const Settings *settings, Source source, Goal goal);
Run *run_ref(Run *run);
void run_unref(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_unref)

// Call it once the run has its device. With no GPU, this is also the card that its program sees.
void run_set_card(Run *run, CardProfile *card);

// These five take NULL, which has nothing.
bool run_has(const Run *run, ProductId product);
bool run_awaits(const Run *run, ProductId product);
// Whether it has a plan and at least the start of a measurement.
bool run_has_data(const Run *run);
// Whether it ran to its end and has a measurement.
bool run_is_complete(const Run *run);
// Whether its times and check are final, whatever has become of its inspection.
bool run_is_measured(const Run *run);
// Whether the two may be compared: their times came from one source and one device.
bool run_comparable(const Run *a, const Run *b);
Stats run_stats(const Run *run, Column column, int watch);
double run_ms(const Run *run, Column column, int watch);

const char *source_name(Source source);
// "H100 80GB · live", and the like. Free with g_free.
char *run_source_label(const Run *run);
