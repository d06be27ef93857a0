// What the simulator saw inside a program's kernels: counts for each source line, the lanes of a
// few warps, and hazards. It holds no measured time, and knows of no plan.
//
// An Inspection never changes once it is made, and owns everything that it points to. No string in
// it is NULL; one that is not known is empty.
#pragma once

#include "base/json.h"
#include "model/inspection/estimates.h"
#include "model/plan/report.h"
#include "sim/race_cause.h"
#include "sim/value_facts.h"

enum {
    WARP_LANES = 32,
    SECTOR_BYTES = 32, // Global and local memory come in aligned pieces of this size.
    BANK_COUNT = 32,   // Shared memory's word k lives in bank k % BANK_COUNT.
    BANK_BYTES = 4,
    MOST_PATHS = 9, // Of one branch. Any further paths are joined to the last.
};

// A line of the file that the user edits. `line` is 0 for code that has none.
typedef struct {
    const char *file;
    int line;
} Place;

typedef struct {
    int x, y, z;
} Index3;

typedef enum { MEMORY_GLOBAL, MEMORY_SHARED, MEMORY_LOCAL, MEMORY_CONSTANT } MemorySpace;
typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC, ACCESS_KIND_COUNT } AccessKind;

// A request is one warp's instruction. Its cost is in sectors, or for shared memory in wavefronts.
typedef struct {
    gint64 requests, cost;
    gint64 least; // The cost of the same bytes, were they side by side.
} Traffic;

// Sums over launches, scaled up to all blocks where only a sample ran.
typedef struct {
    gint64 instructions;      // A warp's, however many lanes took part.
    gint64 lane_instructions; // The same, counted once for each active lane.
    Traffic global_load, global_store, shared_load, shared_store, local_load, local_store;
    gint64 atomics;             // Requests.
    gint64 most_on_one_address; // Atomic operations of one launch. A maximum, and not a sum.
    gint64 branches, divergent_branches;
    gint64 idle_lanes; // Lane instructions that lanes sat out because a branch here parted them.
    gint64 barriers, flops;
} Counts;

typedef struct {
    const char *name; // As the source has it.
    MemorySpace space;
    gint64 bytes;         // 0 when unknown.
    int element_bytes;    // At least 1.
    int columns;          // The last extent of an array declared with two or more; otherwise 0.
    int outer_extents[2]; // Those before the last, going back, but for the first; otherwise 0.
    bool aliased;         // Several of the kernel's parameters point into it.
} InspectedArray;

typedef enum {
    PATTERN_UNKNOWN,   // No traced warp ran it with two lanes.
    PATTERN_SAME,      // All lanes at one address.
    PATTERN_STRIDE,    // Neighbouring lanes are `stride_bytes` apart; side by side is one case.
    PATTERN_SCATTERED, // None of those.
} Pattern;

// One way in which a line touches one array. An unrolled loop's copies count as one.
typedef struct {
    InspectedArray array;
    AccessKind kind;
    int bytes; // For each lane.
    Traffic traffic;
    // For an atomic: operations by lanes, how many addresses they went to, and the most at one.
    gint64 operations, addresses, most_on_one_address;
    bool floating; // An atomic on a real number.
    bool combined; // The compiler makes one atomic of a warp's.
    bool indexed;  // Local memory, at an index that only the run decides.
    Pattern pattern;
    gint64 stride_bytes;
    bool y_is_adjacent; // Neighbours in threadIdx.y touch one element, or neighbouring ones.
} Access;

typedef struct {
    guint32 lanes;
    Place next; // The first other line that these lanes reach.
} Path;

typedef enum { STEP_PLAIN, STEP_ACCESS, STEP_BRANCH } StepKind;

// One traced warp doing one thing on one line. A line has STEP_PLAIN only if it has no other kind.
typedef struct {
    StepKind kind;
    int warp;      // An index into the kernel's `warps`.
    int round;     // How often this warp had done this thing before. Some rounds are left out.
    guint32 lanes; // Bit k is set when lane k takes part.

    // STEP_ACCESS. Offsets are in bytes from the array's start, and may lie outside it. Lane k's
    // sector is offsets[k] / SECTOR_BYTES, and its bank offsets[k] / BANK_BYTES % BANK_COUNT.
    int access; // An index into the line's `accesses`.
    gint64 offsets[WARP_LANES];
    int cost, least;

    // STEP_BRANCH: the ways that the lanes went, in the order of their lowest lanes.
    Path paths[MOST_PATHS];
    int path_count;
} WarpStep;

typedef struct {
    Place place;
    const char *text; // Without its line feed.
    Counts counts;    // All zero for a line that made no instruction, or never ran.
    Access *accesses; // The most wasteful first.
    int access_count;
    WarpStep *steps; // By warp, then by access with branches last, then by round.
    int step_count;
    double share; // Of the kernel's estimated time, from 0 to 1.
} KernelLine;

typedef struct {
    CureKind cure;
    Place place;     // With no line, for a cure of the whole launch.
    double saves_ms; // Over all the kernel's launches.
} TimeSaving;

// A warp of the kernel's traced launch. Its lane k is thread WARP_LANES * warp + k of the block.
typedef struct {
    Index3 block;
    int warp;
} TracedWarp;

typedef struct {
    const char *name;
    gint64 launches;
    gint64 blocks;          // Of all its launches.
    gint64 blocks_run;      // For the counts. With fewer than `blocks`, they come from a sample.
    gint64 blocks_searched; // For hazards.
    bool cut_short;         // A block was stopped before its end, so the counts are too low.
    Place stopped_at;       // Where it was when it was cut short.
    bool doubtful;          // It was steered by data that a sampled kernel left unfinished.
    Index3 grid, block;     // Of the traced launch.
    Counts counts;
    // Its whole source, and that of the functions that it ran, in the order of the files.
    KernelLine *lines;
    int line_count;
    TracedWarp *warps; // The grid's first warp comes first.
    int warp_count;
    TimeEstimate estimate; // Of all its launches.
    TimeSaving *savings;   // The greatest first.
    int saving_count;
} InspectedKernel;

// Launches that have one estimate.
typedef struct {
    const char *kernel;
    Index3 grid, block;
    gint64 launches;
    TimeEstimate time; // Of each.
} LaunchEstimate;

typedef struct {
    const char *card; // Its name; empty if nothing was estimated.
    LaunchEstimate *launches;
    int launch_count;
    LaunchRun *order; // The launches as they ran, a library's too. A long run's end is left out.
    int order_count;
} RunEstimate;

// The gravest first. Those from HAZARD_WARP_IN_STEP on leave the verdict alone.
typedef enum {
    HAZARD_OUT_OF_BOUNDS,
    HAZARD_DIVERGENT_BARRIER,
    HAZARD_RACE,
    HAZARD_UNINITIALISED,
    HAZARD_WARP_IN_STEP,
    HAZARD_BENIGN_RACE,
    HAZARD_UNUSED_RESULT, // Partial results that a block's reduction leaves out.
    HAZARD_ROUNDING,
    HAZARD_KIND_COUNT,
} HazardKind;

// One thread's part in a hazard.
typedef struct {
    Place place;
    Index3 block, thread;
    AccessKind kind;
} Party;

typedef struct {
    HazardKind kind;
    int kernel;     // An index into the inspection's `kernels`.
    Index3 extents; // Of the launch's blocks.
    // A race or warp-in-step: the two accesses, in the order in which they ran. A divergent
    // barrier: a thread at each of two places. Uninitialised: the load, then where its value was
    // used.
    Party first, second;
    bool has_second;
    InspectedArray
        array;       // Its name is empty for a barrier, and for an address that is near no array.
    gint64 offset;   // In bytes from the array's start.
    gint64 farthest; // Out of bounds: the offset that lay farthest out on the same side.
    bool freed;      // The array had been freed.
    guint32 mask;    // A divergent barrier among lanes: the mask that they named. 0 for a block's.
    bool hangs;      // A divergent barrier that the threads would never leave.
    bool allowed;    // The program says that it means this, so the verdict stands.
    bool commented;  // It is allowed only by a comment on one of its lines.
    RaceCause race_cause;
    bool also_across_blocks; // Threads of different blocks race on the same two lines.
    bool among_files;        // The source has several files, so a line's number is not enough.
    ValueFate fate;          // Of what was read unwritten.
    Place used_at;           // With FATE_USED_LATER.
    IndexFacts facts;
    SumFacts sum;
} Hazard;

typedef enum {
    TROUBLE_NONE,
    TROUBLE_UNSUPPORTED, // The simulator cannot run this, though a GPU may.
    TROUBLE_FAULT,   // A trap, a failed assert or a wild address, which a GPU would stop at too.
    TROUBLE_ENDLESS, // A block had not ended when its time ran out.
} TroubleKind;

// Why the simulator stopped before the program's end. What it saw until then stands.
typedef struct {
    TroubleKind kind;
    Place place;
    const char *text; // A clause that names the kernel.
} Trouble;

typedef struct {
    InspectedKernel *kernels; // In the order of their first launches.
    int kernel_count;
    Hazard *hazards; // Those not allowed first, then by kind.
    int hazard_count;
    const Hazard *harmless; // Races that are benign with any data, and sums whose last digits vary.
    int harmless_count;
    struct Flaw *flaws; // As flaw.h has them, in the order in which they were found.
    int flaw_count;
    Trouble trouble;
    RunEstimate estimate;
    bool preliminary; // A quick first answer, which a fuller one will replace.
    json_t *json;     // The stored form.
    GStringChunk *strings;
} Inspection;

// Both take NULL.
Inspection *inspection_ref(Inspection *inspection);
void inspection_unref(Inspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_unref)

// The stored form, which docs/formats.md describes, read with any damage refused. `source` is the
// text that was compiled, with its #line marks; it gives the lines their text and their places.
// Takes a reference to `json`.
Inspection *inspection_from_json(json_t *json, const char *source, const Report *report,
                                 GError **error);

// NULL when it was never launched, or for a NULL inspection.
const InspectedKernel *inspection_kernel(const Inspection *inspection, const char *name);
// NULL when the kernel has no such line.
const KernelLine *inspection_line(const InspectedKernel *kernel, Place place);
// What a cure at this line would save: 0 if nothing to speak of, and NaN with no estimate.
double inspection_saves_ms(const InspectedKernel *kernel, CureKind cure, Place place);
Counts inspection_counts(const Inspection *inspection);
// Whether some counts are scaled up from a sample, and whether some blocks went unsearched.
bool inspection_counts_sampled(const Inspection *inspection);
bool inspection_search_sampled(const Inspection *inspection);

bool place_equal(Place a, Place b);
// The threadIdx of the nth thread of a block with these extents, and the reverse.
Index3 index3_of(gint64 nth, Index3 extents);
gint64 index3_rank(Index3 index, Index3 extents);

void counts_add(Counts *sum, const Counts *part);
// Of the 32; NaN when nothing ran.
double counts_active_lanes(const Counts *counts);
// As `warpwatch inspect --json` gives them.
json_t *counts_to_json(const Counts *counts);

// "race" and the like: the id of its finding.
const char *hazard_id(HazardKind kind);
// Whether the result cannot be believed, however well the numbers matched.
bool hazard_spoils(const Hazard *hazard);
