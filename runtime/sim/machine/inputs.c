#include "sim/machine/inputs.h"

#include "sim/bits.h"

enum { RECENT_LINES = 8 };

typedef struct {
    uint32_t place;
    uint32_t lanes;  // Those that have loaded on this line,
    uint32_t stored; // and those of them that have stored it since, and so start afresh.
    uint64_t hashes[SIM_LANES];
} LineInputs;

struct WarpInputs {
    uint64_t all[SIM_LANES];
    LineInputs lines[RECENT_LINES];
};

static WarpInputs *inputs_of(Warp *warp) {
    if (!warp->inputs) warp->inputs = g_new0(WarpInputs, 1);
    return warp->inputs;
}

// Hashes are added, so that the order of the inputs does not matter.
void inputs_note_load(Machine *machine, uint32_t lanes) {
    WarpInputs *inputs = inputs_of(machine->warp);
    uint32_t place = machine_place(machine);
    LineInputs *line = &inputs->lines[place % RECENT_LINES];
    if (line->place != place) *line = (LineInputs){place};
    FOR_EACH_ACTIVE (i, lanes) {
        uint64_t hash = bits_hash(machine_word(machine, machine->request.at[i]));
        inputs->all[i] += hash;
        line->hashes[i] = line->stored >> i & 1 ? hash : line->hashes[i] + hash;
    }
    line->lanes |= lanes;
    line->stored &= ~lanes;
}

void inputs_note_meeting(Machine *machine, const Meeting *meeting, bool shuffles) {
    uint64_t *all = inputs_of(machine->warp)->all, before[SIM_LANES];
    memcpy(before, all, sizeof before);
    FOR_EACH_ACTIVE (lane, meeting->lanes) {
        uint32_t sources = meeting->members[lane];
        if (shuffles) {
            // A broadcast's value replaces the lane's own. Any other is most often added to it.
            unsigned source = meeting->source[lane];
            bool broadcast =
                source == meeting->source[lane ^ 1] && source == meeting->source[lane ^ 3];
            sources = 1u << source | (broadcast ? 0 : 1u << lane);
        }
        all[lane] = 0;
        FOR_EACH_ACTIVE (i, sources & meeting->lanes) all[lane] += before[i];
    }
}

uint64_t inputs_of_store(Machine *machine, unsigned lane) {
    WarpInputs *inputs = inputs_of(machine->warp);
    uint32_t source = machine_note(machine)->source;
    if (source == SOURCE_NO_DATA) return 0;
    LineInputs *line = &inputs->lines[source % RECENT_LINES];
    bool on_one_line = source != SOURCE_ANYWHERE && line->place == source;
    if (!on_one_line || !(line->lanes >> lane & 1)) return inputs->all[lane];
    line->stored |= 1u << lane;
    return line->hashes[lane];
}
