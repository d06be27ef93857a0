// Runs a row's kernel on the simulator and on a GPU, and compares what they give.
//
// With WARPWATCH_TEST_ANSWERS set to a folder, a GPU's answers are saved there, and a machine
// without a GPU compares against those. WARPWATCH_TEST_CASES and WARPWATCH_TEST_SEED ask for more
// or other operands.
#pragma once

#include "driver.h"
#include "spellings.h"

// One thing as the simulator and as the GPU know it.
typedef struct {
    uint64_t simulated, real;
} Twin;

typedef struct {
    unsigned cases;
    uint64_t *operand_values;
    SimMemory *memory;
    TestDriver *driver; // NULL without a GPU.
    const char *answers;
    Twin operands, ramp;
    SimCounts counts; // Of the last launch on the simulator.
    unsigned spellings;
    uint64_t compared;
} SpellingTrial;

// The operands are drawn at random unless `cases` is given, when they start as zeros.
SpellingTrial *trial_new(unsigned cases);
void trial_free(SpellingTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpellingTrial, trial_free)

// Opens the GPU. False, with the test skipped, if there is nothing to compare with.
bool trial_open_gpu(SpellingTrial *trial);
// Gives the address of a texture's or a surface's handle.
Twin trial_texture(SpellingTrial *trial, const SimTexture *shape, const void *texels,
                   bool is_surface);

// The row's results, which the caller frees. NULL, with the test failed, after a fault.
uint64_t *trial_simulate(SpellingTrial *trial, const SpellingRow *row, uint64_t third_argument);
// The same from the GPU. NULL if this card, or the saved answers, lack the row.
uint64_t *trial_ask_gpu(SpellingTrial *trial, const SpellingRow *row, uint64_t third_argument,
                        const char *setting);
// Fails the test, and says where, if the two differ. `setting` tells runs of one row apart.
void trial_compare(SpellingTrial *trial, const SpellingRow *row, Twin third_argument,
                   const char *setting);
