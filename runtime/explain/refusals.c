#include "explain/refusals.h"

#include "base/units.h"

#include <math.h>

enum { USUAL_BLOCK = 256 };

static char *block_problem(const Device *device, LaunchNeeds needs, Refusal refusal,
                           const char *cards) {
    Figure asked = units_count(refusal.asked), most = units_count(refusal.most);
    if (refusal.kind == REFUSAL_THREADS)
        return g_strdup_printf("a block of %s threads is over the limit of %s on %s", asked.text,
                               most.text, cards);
    if (refusal.kind == REFUSAL_LAUNCH_BOUNDS)
        return g_strdup_printf(
            "a block of %s threads is over the kernel's own __launch_bounds__ of %s", asked.text,
            most.text);
    return g_strdup_printf(
        "%s threads with %d registers each are over the limit of %s registers a block on %s",
        asked.text, needs.registers, units_count(device_card(device)->registers_per_block).text,
        cards);
}

static char *block_words(const Device *device, LaunchNeeds needs, Refusal refusal,
                         const char *cards) {
    g_autofree char *problem = block_problem(device, needs, refusal, cards);
    double block = CLAMP(device_most_threads(device, needs), 1, USUAL_BLOCK);
    double threads = (double)refusal.asked;
    for (int axis = 0; axis < 3; axis++) threads *= (double)needs.grid[axis];
    return g_strdup_printf("%s. %s blocks of %.0f threads would work.", problem,
                           units_count((gint64)MIN(ceil(threads / block), 1e18)).text, block);
}

static char *axis_words(Refusal refusal, const char *cards) {
    const char *cure = refusal.axis ? "Put the long dimension in x."
                                    : "Use larger blocks, or a loop in each thread.";
    return g_strdup_printf("%s.%c is %s, over the limit of %s on %s. %s",
                           refusal.kind == REFUSAL_BLOCK_AXIS ? "block" : "grid",
                           'x' + refusal.axis, units_count(refusal.asked).text,
                           units_count(refusal.most).text, cards, cure);
}

char *refusal_words(const Device *device, LaunchNeeds needs) {
    Refusal refusal = device_check(device, needs);
    Figure asked = units_count(refusal.asked), most = units_count(refusal.most);
    bool is_real = device_card(device) == device;
    const char *cards = is_real ? "this GPU" : "every GPU";
    const char *card = is_real ? "this GPU" : "an H100";
    if (!is_real && !strstr(device_card(device)->name, "H100")) card = "the chosen card";
    switch (refusal.kind) {
    case REFUSAL_NONE: break;
    case REFUSAL_EMPTY:
        return g_strdup("a grid or block of 0 launches nothing, and the least is 1. Round up: add "
                        "the block's size less 1 before dividing by it.");
    case REFUSAL_THREADS:
    case REFUSAL_LAUNCH_BOUNDS:
    case REFUSAL_REGISTERS: return block_words(device, needs, refusal, cards);
    case REFUSAL_BLOCK_AXIS:
    case REFUSAL_GRID_AXIS: return axis_words(refusal, cards);
    case REFUSAL_SHARED:
        return g_strdup_printf("%s bytes of shared memory a block are over the limit of %s on %s. "
                               "The launch may ask for at most %s.",
                               asked.text, most.text, card,
                               units_count(refusal.most - needs.static_shared).text);
    case REFUSAL_SHARED_UNASKED:
        return g_strdup_printf("more than 48 KB of shared memory must first be asked for. Call "
                               "cudaFuncSetAttribute on the kernel, with "
                               "cudaFuncAttributeMaxDynamicSharedMemorySize and %" G_GINT64_FORMAT
                               ".",
                               refusal.asked);
    case REFUSAL_COOPERATIVE:
        return g_strdup_printf(
            "a cooperative launch must fit on the GPU at once, and the limit is "
            "%s of these blocks on %s. Use that many, with a loop in each thread.",
            most.text, card);
    }
    return NULL;
}
