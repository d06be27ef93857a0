// A plan's buffers and constants in the simulator's memory, for one run.
#pragma once

#include "model/inspection/source_lines.h"
#include "survey/survey.h"
#include "worker/measure/data.h"

typedef struct {
    uint64_t address;
    char *device; // The bytes behind that address.
    char *host;   // NULL where the first contents stand for the host's side.
    gsize bytes;
} PlacedBuffer;

typedef struct {
    const Data *data;
    SimMemory *memory;
    SimModule *module;
    SourceLines *source; // The user's own, on whose lines everything lands.
    PlacedBuffer *buffers;
    char **addresses; // The same, as arguments_pack takes them.
    int buffer_count;
} PlanMemory;

// What the outputs hold at the start: a `start` of machine.h, or else zeros, which cost nothing.
enum { START_UNTOUCHED = -2 };

// An ERROR_UNAVAILABLE says that the simulator cannot read the PTX.
PlanMemory *plan_memory_new(Data *data, const char *ptx, int start, GError **error);
void plan_memory_free(PlanMemory *placed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PlanMemory, plan_memory_free)
// Another build of the same source, which shares the first one's variables. Free it first.
SimModule *plan_memory_add_module(const PlanMemory *placed, const char *ptx, GError **error);

// Makes a copy or a memset, and returns what the survey is to be told of it.
SurveyCopy plan_memory_copy(PlanMemory *placed, const Op *op);
// A launch's shape and arguments; free its `arguments` with g_free. Indices in the report are in
// elements of the parameters' types.
SimLaunch plan_memory_launch(PlanMemory *placed, const Op *op);
// The buffer that starts at an address, or -1.
int plan_memory_buffer_at(const PlanMemory *placed, uint64_t address);
