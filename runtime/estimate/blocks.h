// Matches the machine code's basic blocks with the PTX's segments.
//
// The simulator runs PTX, but the assembler unrolls it, predicates it, hoists from it and deletes
// from it. Each machine instruction names the PTX line that it came from, and from those each basic
// block gets a home: the segment whose visits make it run. Blocks that are copies of the same
// lines, such as a loop unrolled by 16 and its remainders, are versions of one family.
#pragma once

#include "estimate/trace.h"

typedef struct {
    Sass sass;
    int32_t site; // Or NO_INDEX.
    uint32_t place;
} MachineOp;

typedef struct {
    int32_t start, end; // Among the kernel's instructions.
    MachineOp *ops;     // With those of the assembler's own subroutines that it calls.
    uint32_t op_count;
    int32_t home;
    // The outermost loop of the PTX that holds its home but is no loop around it; or NO_INDEX.
    int32_t flattened;
    uint32_t copies; // How many visits to its home one run of it stands for.
    bool retries;    // It goes round a compare-and-swap until each lane has had its turn.
} BasicBlock;

typedef struct {
    int32_t home,
        flattened;    // As for its first version. If that is flattened, all its versions are.
    GArray *versions; // Of indices into `blocks`.
} BlockFamily;

typedef struct {
    GArray *blocks;      // Of BasicBlock: those that can run, in the code's order.
    GArray *families;    // Of BlockFamily, by home and then in the code's order.
    guint *first_family; // For each segment, and one past the last.
} BlockMap;

BlockMap *block_map_new(const KernelTrace *trace);
void block_map_free(BlockMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlockMap, block_map_free)

static inline BasicBlock *block_at(const BlockMap *map, guint index) {
    return &g_array_index(map->blocks, BasicBlock, index);
}
