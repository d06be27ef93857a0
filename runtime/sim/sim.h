// The warp simulator: PTX, arguments and memory in; memory, counts, hazards and one warp's trace
// out. It gives no time. docs/simulator.md says what it can and cannot tell.
//
// Look for hazards in debug (-G) PTX, since the optimiser deletes the evidence, and count in
// optimised PTX built with -lineinfo. A SimMemory and its modules serve one thread at a time.
#pragma once

#include "sim/report.h"

#define SIM_ERROR g_quark_from_static_string("warpwatch-sim")

// ---- Device memory ----

typedef struct SimMemory SimMemory;

typedef struct {
    uint64_t address, bytes;
    const char *name;
    unsigned element_bytes; // 0 if unknown.
    void *data;             // NULL once freed. Follow a change to it with sim_memory_mark.
    bool freed, mapped;
} SimAllocation;

SimMemory *sim_memory_new(void);
// Free its modules first.
void sim_memory_free(SimMemory *memory);
// Returns the device address, or 0 if the host has no room. The bytes are zero and count as
// unwritten. Addresses are the same in every run, far apart, and never valid on the host. With an
// `element_bytes` of 0, indices are in units of the access.
uint64_t sim_memory_allocate(SimMemory *memory, uint64_t bytes, const char *name,
                             unsigned element_bytes);
// The same over the caller's own bytes, which must outlive it.
uint64_t sim_memory_adopt(SimMemory *memory, void *data, uint64_t bytes, const char *name,
                          unsigned element_bytes);
// Says that newly adopted bytes are all zero, so that undoing a launch needs no copy of them. The
// caller must mark whatever it writes there afterwards.
void sim_memory_promise_zeros(SimMemory *memory, uint64_t address);
// Lets kernels use the caller's memory at its own address, as pinned and managed memory are used.
// It counts as written. False if it overlaps a live allocation.
bool sim_memory_map(SimMemory *memory, void *host, uint64_t bytes, const char *name,
                    unsigned element_bytes);
// Frees or unmaps. False unless `address` starts a live allocation. A later use is named as such.
bool sim_memory_release(SimMemory *memory, uint64_t address);
// The allocation that holds `address`, which may have been freed.
bool sim_memory_find(const SimMemory *memory, uint64_t address, SimAllocation *found);
void sim_memory_rename(SimMemory *memory, uint64_t address, const char *name,
                       unsigned element_bytes);

// False while there is a texture or a surface, or a kernel's malloc has memory out, since a
// footprint does not say what a launch reached through those.
bool sim_memory_is_all_in_footprints(const SimMemory *memory);

// Each is false, and does nothing, unless the range lies within one live allocation.
bool sim_memory_write(SimMemory *memory, uint64_t address, const void *from, uint64_t bytes);
bool sim_memory_read(const SimMemory *memory, uint64_t address, void *to, uint64_t bytes);
bool sim_memory_set(SimMemory *memory, uint64_t address, int byte, uint64_t bytes);
// Unwritten bytes stay unwritten in the copy.
bool sim_memory_copy(SimMemory *memory, uint64_t to, uint64_t from, uint64_t bytes);
bool sim_memory_mark(SimMemory *memory, uint64_t address, uint64_t bytes, bool written);
// How many bytes of the range nothing has written, and the offset of the first (`first` may be
// NULL).
uint64_t sim_memory_unwritten(const SimMemory *memory, uint64_t address, uint64_t bytes,
                              uint64_t *first);

// ---- Textures and surfaces ----

// These three follow the order of CUDA's own enums.
typedef enum { SIM_CHANNEL_SIGNED, SIM_CHANNEL_UNSIGNED, SIM_CHANNEL_FLOAT } SimChannel;
typedef enum { SIM_EDGE_WRAP, SIM_EDGE_CLAMP, SIM_EDGE_MIRROR, SIM_EDGE_BORDER } SimEdge;
typedef enum { SIM_FILTER_POINT, SIM_FILTER_LINEAR } SimFilter;

typedef struct {
    uint64_t address;              // Of the texels, in an allocation. A CUDA array is one too.
    uint32_t width, height, depth; // In texels; 0 for a dimension that it lacks. Depth, or layers.
    uint64_t pitch_bytes;          // From row to row.
    unsigned channels, channel_bits;
    SimChannel channel;
    SimEdge edge[3];
    SimFilter filter;
    bool normalised_coordinates, read_as_normalised_float, layered;
    bool linear_memory; // Fetched by index; zero outside.
    float border[4];
} SimTexture;

// Returns the handle that a kernel takes as a texture or surface object, never 0.
uint64_t sim_texture_create(SimMemory *memory, const SimTexture *texture);
bool sim_texture_destroy(SimMemory *memory, uint64_t handle);
const SimTexture *sim_texture_find(const SimMemory *memory, uint64_t handle);

// ---- Modules ----

typedef struct SimModule SimModule;

typedef struct {
    uint32_t offset, bytes; // In the packed block of arguments.
} SimParameter;

typedef struct {
    const char *name; // As in the PTX, so mangled.
    const SimParameter *parameters;
    unsigned parameter_count;
    uint32_t parameter_bytes;
    uint32_t max_threads; // From __launch_bounds__, or 0.
    SimPlace place;
} SimKernel;

typedef struct {
    const char *name;        // As in the PTX.
    const char *source_name; // As the user wrote it.
    uint64_t address, bytes;
    bool constant, managed;
} SimVariable;

typedef struct {
    // Costs and hazards inside other files land on the user's line that called them. By default,
    // every file is the user's but the toolkit's and the system's headers.
    bool (*is_user_file)(const char *path, void *data);
    void *data;
    // Another build of the same source in the same memory, whose __device__ and __constant__
    // variables this one uses in place of its own. It must outlive this one.
    const SimModule *variables_of;
} SimModuleOptions;

// Reads PTX and allocates its variables in `memory`. `options` may be NULL. An error reads "PTX
// line N: ...". Functions are decoded when first launched, and an instruction that the simulator
// lacks is a fault only once a thread reaches it.
SimModule *sim_module_new(SimMemory *memory, const char *ptx, const SimModuleOptions *options,
                          GError **error);
void sim_module_free(SimModule *module);
// Decodes every function now, and fails at the first instruction that could not be run.
bool sim_module_check(SimModule *module, GError **error);
// 90 for PTX whose target is sm_90.
int sim_module_arch(const SimModule *module);
bool sim_module_is_debug(const SimModule *module);
// NULL past the last, or for an unknown name. The module owns them.
const SimKernel *sim_module_kernel_at(const SimModule *module, unsigned index);
const SimKernel *sim_module_kernel(const SimModule *module, const char *name);
const SimVariable *sim_module_variable_at(const SimModule *module, unsigned index);
const SimVariable *sim_module_variable(const SimModule *module, const char *either_name);
// Gives each variable its initial value again.
void sim_module_reset(SimModule *module);
// Moves a variable to memory that the caller has mapped and filled, as a __managed__ one needs.
// Call it before the first launch.
bool sim_module_bind(SimModule *module, const char *name, uint64_t address);
// The static shared memory of a kernel and of what it calls, and its own local memory a thread.
uint32_t sim_kernel_shared_bytes(SimModule *module, const SimKernel *kernel);
uint32_t sim_kernel_local_bytes(SimModule *module, const SimKernel *kernel);

// ---- Launches ----

enum { SIM_TRACED_WARPS = 4 };

typedef struct {
    SimDim block;
    unsigned warp;
} SimWarp;

typedef struct SimObserver SimObserver; // In observer.h.

// Zero is a good default for everything but the shape and the arguments.
typedef struct {
    SimDim grid, block;
    uint32_t shared_bytes;        // Dynamic.
    const void *const *arguments; // One pointer for each parameter, as cudaLaunchKernel takes,
    const void *packed_arguments; // or else all of them, at their offsets.
    bool cooperative;             // Allows grid-wide barriers. Never sampled.

    bool hazards; // Bounds and barriers that would hang are checked even without it.
    // With `hazards`. An unwritten value that is stored in global memory is not used yet, and the
    // report says where it is. Partial results in shared memory are followed too.
    bool follows_values;
    bool rounding; // Judges the sums that atomics make of real numbers.
    bool counts;
    bool footprints;
    bool dry; // Leaves memory, and what counts as written, as they were.

    // Sampling. Blocks that are left out write nothing, so what the launch could have written
    // then counts as written. The first, the last and the edges come first, then a seeded few.
    uint64_t max_blocks;          // 0 for all.
    uint64_t sample_instructions; // Run only as many blocks as fit in about this many; 0 for all.
    uint64_t seed;

    // Limits, in warp instructions, so that a busy machine changes nothing.
    uint64_t max_instructions;       // For the launch; 0 for none.
    uint64_t max_block_instructions; // For one block; 0 for SIM_BLOCK_INSTRUCTIONS.
    uint64_t max_output_bytes;       // Of printf; 0 for 1 MiB.
    bool (*cancelled)(void *data);   // Asked every millisecond or so, on the calling thread.
    void *data;
    unsigned threads;       // 0 for one a core. The answer does not depend on it.
    unsigned sm_count;      // For %nsmid and %smid; 0 for 132.
    unsigned blocks_per_sm; // How many can run at once on each; 0 to go by their threads alone.

    struct {
        SimWarp warps[SIM_TRACED_WARPS]; // Their blocks are always among the sample.
        unsigned count;
        unsigned rounds; // The most steps kept for one instruction; 0 for 32.
    } trace;
    const SimObserver *observer; // Or NULL. Nothing else may be asked of a launch that has one.
} SimLaunch;

enum { SIM_BLOCK_INSTRUCTIONS = 400 * 1000 * 1000 };

// Runs a kernel to its end or its first fault. Never NULL. The report owns all that it points to.
// After a fault it holds what was found until then, and the unfinished block counts as run.
SimReport *sim_launch(SimModule *module, const SimKernel *kernel, const SimLaunch *launch);
