#include "model/plan/op.h"

#include <glib.h>

static const OpTraits traits[OP_KIND_COUNT] = {
    [OP_START] = {"start", NULL, WATCH_NONE, .marks = true},
    [OP_STOP] = {"stop", NULL, WATCH_NONE, .marks = true},
    [OP_WAIT] = {"wait", "wait", WATCH_NONE, BLOCKS_ALWAYS},
    // A copy in may return once its bytes are in the driver's own buffer, so it proves nothing.
    [OP_COPY_IN] = {"copy_in", "copy in", WATCH_COPY_IN, BLOCKS_NEVER, SPACE_HOST, SPACE_DEVICE,
                    .buffers = 1, .works = true, .transfers = true},
    [OP_COPY_OUT] = {"copy_out", "copy out", WATCH_COPY_OUT, BLOCKS_ON_DEFAULT_STREAM, SPACE_DEVICE,
                     SPACE_HOST, .buffers = 1, .works = true, .transfers = true},
    [OP_LAUNCH] = {"launch", "launch", WATCH_KERNEL, BLOCKS_NEVER, SPACE_DEVICE, SPACE_DEVICE,
                   .works = true, .launches = true, .returns_early = true},
    // The launches of its body do the work.
    [OP_GRAPH] = {"graph", "graph", WATCH_KERNEL, .launches = true, .returns_early = true},
    [OP_HOST] = {"host", NULL, WATCH_HOST, BLOCKS_NEVER, SPACE_HOST, SPACE_HOST},
    [OP_REFERENCE] = {"reference", NULL, WATCH_NONE, BLOCKS_NEVER, SPACE_HOST, SPACE_HOST},
    [OP_SETUP] = {"setup", NULL, WATCH_NONE, BLOCKS_NEVER, SPACE_HOST, SPACE_HOST},
    [OP_CONSTANT] = {"constant", NULL, WATCH_NONE, BLOCKS_NEVER, SPACE_HOST},
    [OP_MEMSET] = {"memset", "memset", WATCH_KERNEL, BLOCKS_NEVER, SPACE_NONE, SPACE_DEVICE,
                   .buffers = 1, .works = true, .returns_early = true},
    [OP_COPY_DEVICE] = {"copy_device", "device copy", WATCH_KERNEL, BLOCKS_NEVER, SPACE_DEVICE,
                        SPACE_DEVICE, .buffers = 2, .works = true, .returns_early = true},
    [OP_ALLOCATE] = {"allocate", "allocate", WATCH_NONE, .buffers = 1},
    // cudaFree waits for the device, since queued work may still use the memory.
    [OP_FREE] = {"free", "free", WATCH_NONE, BLOCKS_ALWAYS, .buffers = 1},
    [OP_EVENT] = {"event", "event", WATCH_NONE},
    [OP_CLOCK] = {"clock", "clock", WATCH_NONE},
    [OP_LIBRARY] = {"library", NULL, WATCH_KERNEL, BLOCKS_NEVER, SPACE_DEVICE, SPACE_DEVICE,
                    .works = true, .launches = true, .returns_early = true},
    [OP_CALL] = {"call", NULL, WATCH_NONE},
};

const OpTraits *op_traits(OpKind kind) {
    return &traits[kind];
}

bool op_kind_named(const char *key, OpKind *kind) {
    for (int row = 0; row < OP_KIND_COUNT; row++) {
        if (g_strcmp0(traits[row].key, key) != 0) continue;
        *kind = (OpKind)row;
        return true;
    }
    return false;
}

bool watch_is_label(int watch) {
    return watch >= WATCH_LABEL && watch < WATCH_ALLOCATION;
}

bool watch_is_kernel(int watch) {
    return watch == WATCH_KERNEL || watch_is_label(watch);
}
