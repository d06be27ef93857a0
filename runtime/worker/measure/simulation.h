// One run of a plan in the simulator's memory: its buffers, constants and copies. What a launch
// means is left to the check and to the inspection.
#pragma once

#include "model/inspection/source_lines.h"
#include "sim/sim.h"
#include "worker/measure/data.h"

typedef struct {
    uint64_t address;
    char *device; // The bytes behind that address.
    char *host;   // NULL where the first contents stand for the host's side.
    gsize bytes;
} SimulatedBuffer;

typedef struct {
    const Data *data;
    SimMemory *memory;
    SimModule *module;
    SourceLines *source; // The user's own, on whose lines everything lands.
    SimulatedBuffer *buffers;
    char **addresses; // The same, as arguments_pack takes them.
    int buffer_count;
} Simulation;

// What the outputs hold at the start: a `start` of machine.h, or else zeros, which cost nothing.
enum { START_UNTOUCHED = -2 };

// An ERROR_UNAVAILABLE says that the simulator cannot read the PTX.
Simulation *simulation_new(Data *data, const char *ptx, int start, GError **error);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)
// Another build of the same source, which shares the first one's variables. Free it first.
SimModule *simulation_add_module(const Simulation *simulation, const char *ptx, GError **error);

// The plan's ops that give the GPU work, in order, as `const Op *`.
GPtrArray *simulation_ops(const Plan *plan);
// Does any of those but a launch.
void simulation_perform(Simulation *simulation, const Op *op);
// A launch's shape and arguments; free its `arguments` with g_free. Indices in the report are in
// elements of the parameters' types.
SimLaunch simulation_launch(Simulation *simulation, const Op *op);
// The buffer that starts at an address, or -1.
int simulation_buffer_at(const Simulation *simulation, uint64_t address);
