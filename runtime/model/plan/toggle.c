#include "model/plan/toggle.h"

const Toggle toggles[TOGGLE_COUNT] = {
    [TOGGLE_TRANSFERS] = {"transfers", "transfers", 't', true, true, NULL, NULL,
                          "off: the data is already on the GPU"},
    [TOGGLE_WARMUP] = {"warmup", "warm-up", 'w', true, true, NULL, NULL,
                       "off: every sample is a new process"},
    [TOGGLE_SYNC] = {"sync", "sync", 's', true, true, NULL, NULL,
                     "off: no wait before a stopwatch stops"},
    [TOGGLE_LAUNCH] = {"launch", "launch", 'k', true, false, NULL, NULL, "off: the copies alone"},
    [TOGGLE_PINNED] = {"pinned", "pinned", 'p', false, false, NULL, NULL,
                       "on: page-locked host buffers"},
    [TOGGLE_TIMER] = {"timer", "timer", 'c', false, false, "clock", "events",
                      "the CPU's clock, or CUDA events"},
    [TOGGLE_CACHE] = {"cache", "cache", 'f', false, false, "kept", "flushed",
                      "clear L2 before each sample"},
};

const Toggle *toggle_find(const char *name) {
    for (int i = 0; i < TOGGLE_COUNT; i++) {
        if (g_str_equal(toggles[i].name, name)) return &toggles[i];
    }
    return NULL;
}

Choice toggle_value(const Toggle *toggle, bool on) {
    if (!toggle->on) return choice_flag(on);
    return choice_word(on ? toggle->on : toggle->off);
}
