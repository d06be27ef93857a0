#include "sim/machine/stack.h"

#include "sim/bits.h"
#include "sim/machine/bounds.h"
#include "sim/machine/count.h"
#include "sim/machine/taint.h"

enum { WHOLE_WORD = 0xf };

static size_t word_index(uint64_t at, unsigned lane) {
    return at / 4 * SIM_LANES + lane;
}

// Stands for a word of the running warp's stack, which moves as it grows.
static const void *word_key(const Machine *machine, size_t word) {
    return address_key(window_start(WINDOW_LOCAL) | (uint64_t)machine->warp->index << 32 | word);
}

static void grow(Machine *machine, Warp *warp, uint32_t bytes) {
    size_t old_words = word_index(warp->stack_bytes, 0), words = word_index(bytes, 0);
    machine_hold(machine, (words - old_words) * 5);
    warp->stack = g_renew(uint32_t, warp->stack, words);
    warp->stack_unwritten = g_realloc(warp->stack_unwritten, words);
    memset(warp->stack + old_words, 0, (words - old_words) * 4);
    memset(warp->stack_unwritten + old_words, 0, words - old_words);
    warp->stack_bytes = bytes;
}

void stack_open(Machine *machine, const Frame *frame) {
    Warp *warp = machine->warp;
    uint32_t start = frame->stack_start, end = start + frame->code->stack_bytes;
    if (end > warp->stack_bytes)
        grow(machine, warp, MIN(MAX(end, 2 * warp->stack_bytes), STACK_BYTES));
    if (!(warp->live & ~frame->lanes)) {
        size_t first = word_index(start, 0), count = word_index(end, 0) - first;
        memset(warp->stack + first, 0, count * 4);
        if (machine->hazards) memset(warp->stack_unwritten + first, WHOLE_WORD, count);
        return;
    }
    for (uint32_t at = start; at < end; at += 4) {
        FOR_EACH_ACTIVE (lane, frame->lanes) {
            warp->stack[word_index(at, lane)] = 0;
            warp->stack_unwritten[word_index(at, lane)] = WHOLE_WORD;
        }
    }
}

void stack_copy(Machine *machine, uint32_t to, uint32_t from, uint32_t bytes) {
    Warp *warp = machine->warp;
    for (uint32_t at = 0; at < bytes; at += 4) {
        FOR_EACH_ACTIVE (lane, machine->lanes.mask) {
            size_t target = word_index(to + at, lane), source = word_index(from + at, lane);
            warp->stack[target] = warp->stack[source];
            warp->stack_unwritten[target] = warp->stack_unwritten[source];
            if (!warp->stack_unwritten[source]) continue;
            const UnwrittenOrigin *origin = taint_stored_at(machine, word_key(machine, source));
            if (origin)
                taint_note_stored(machine, word_key(machine, target), origin, SIM_SPACE_LOCAL);
        }
    }
}

// One lane's access, a word or less at a time.
static void serve_lane(Machine *machine, unsigned lane, uint64_t start, const Array *array) {
    MemoryRequest *request = &machine->request;
    Warp *warp = machine->warp;
    uint64_t at = start + request->offsets[lane];
    unsigned piece = MIN(request->bytes, 4), shift = at % 4, missing = 0;
    unsigned stored = request->unwritten_lanes >> lane & 1 ? request->unwritten[lane] : 0;
    char *first = (char *)&warp->stack[word_index(at, lane)] + shift;
    for (unsigned done = 0; done < request->bytes; done += piece) {
        char *memory = first + done * SIM_LANES,
             *value = request->values + lane * request->bytes + done;
        uint8_t *unwritten = &warp->stack_unwritten[word_index(at + done, lane)];
        unsigned all = (unsigned)bits_low(piece);
        if (request->access == SIM_LOAD) {
            memcpy(value, memory, piece);
            missing |= ((unsigned)*unwritten >> shift & all) << done;
        } else {
            memcpy(memory, value, piece);
            *unwritten =
                (uint8_t)((*unwritten & ~(all << shift)) | (stored >> done & all) << shift);
            if (stored >> done & all)
                taint_note_stored(machine, word_key(machine, word_index(at + done, lane)),
                                  &request->origins[lane], SIM_SPACE_LOCAL);
        }
    }
    if (!machine->hazards || !missing) return;
    const void *word = word_key(machine, word_index(at + (unsigned)__builtin_ctz(missing), lane));
    taint_loaded(machine, lane, missing, taint_stored_at(machine, word), array,
                 request->offsets[lane]);
}

// Whole words that are all written, which is nearly everything. False if they are not.
SIM_INLINE bool serve_words(Machine *machine, uint32_t lanes, uint64_t start, unsigned words) {
    MemoryRequest *request = &machine->request;
    uint32_t *restrict stack = machine->warp->stack + word_index(start, 0);
    uint8_t *restrict unwritten = machine->warp->stack_unwritten + word_index(start, 0);
    uint32_t *restrict values = (uint32_t *)request->values;
    const uint64_t *offsets = request->offsets;
    bool load = request->access == SIM_LOAD,
         together = lanes == SIM_ALL_LANES && request->shape->uniform;
    uint8_t missing = 0;
    if (!load && request->unwritten_lanes) return false;
    for (unsigned word = 0; word < words; word++) {
        size_t row = word_index(offsets[0] + 4 * word, 0);
        if (together && load) {
            FOR_EACH_LANE (i) values[i * words + word] = stack[row + i];
            FOR_EACH_LANE (i) missing |= unwritten[row + i];
        } else if (together) {
            FOR_EACH_LANE (i) stack[row + i] = values[i * words + word];
            memset(unwritten + row, 0, SIM_LANES);
        } else if (load) {
            FOR_EACH_ACTIVE (i, lanes) {
                values[i * words + word] = stack[word_index(offsets[i] + 4 * word, i)];
                missing |= unwritten[word_index(offsets[i] + 4 * word, i)];
            }
        } else {
            FOR_EACH_ACTIVE (i, lanes) {
                stack[word_index(offsets[i] + 4 * word, i)] = values[i * words + word];
                unwritten[word_index(offsets[i] + 4 * word, i)] = 0;
            }
        }
    }
    return !missing || !machine->hazards;
}

// Leaves in `served` the lanes that point into the variable at `base`, and gives those in bounds.
static uint32_t sort_out(Machine *machine, uint32_t *served, const Array *array, uint64_t base,
                         uint64_t limit) {
    const MemoryRequest *request = &machine->request;
    uint64_t start = (base >> LOCAL_START_SHIFT) % STACK_BYTES;
    uint32_t inside = 0;
    FOR_EACH_ACTIVE (lane, *served) {
        uint64_t offset = request->at[lane] - base;
        if ((request->at[lane] ^ base) >> LOCAL_START_SHIFT)
            *served &= ~(1u << lane);
        else if (offset >= limit)
            bounds_refuse(machine, lane, array, (int64_t)offset, false);
        else if ((start + offset) & (request->bytes - 1))
            machine_misaligned(machine, lane);
        else
            inside |= 1u << lane;
    }
    return inside;
}

SIM_WIDE(serve, (Machine * machine, uint32_t *served), (machine, served)) {
    MemoryRequest *request = &machine->request;
    const GPtrArray *arrays = machine->job->program->local;
    unsigned first = first_lane(*served);
    uint64_t variable = request->at[first] >> LOCAL_START_SHIFT, start = variable % STACK_BYTES;
    uint64_t number = (request->at[first] >> LOCAL_NUMBER_SHIFT) % MOST_LOCAL_ARRAYS;
    const Array *array = arrays->pdata[number < arrays->len ? number : 0];
    if (request->access == SIM_ATOMIC)
        machine_fault(machine, SIM_FAULT_ADDRESS, first, "an atomic cannot work on local memory");

    // The address may have been made up, so it is held to the stack as well as to its variable.
    uint64_t room = machine->warp->stack_bytes > start ? machine->warp->stack_bytes - start : 0;
    uint64_t bytes = MIN(array->is.bytes, room), base = variable << LOCAL_START_SHIFT | LOCAL_BIAS;
    uint64_t limit = bytes >= request->bytes ? bytes - request->bytes + 1 : 0;
    OpSite *site = machine_site(machine);
    uint64_t own = request->at[first] - base;
    uint32_t lanes = *served;
    if (!shape_fits(shape_find(machine, site, lanes, base), start + own, own, limit)) {
        lanes = sort_out(machine, served, array, base, limit);
        if (!lanes) return;
        shape_find(machine, site, lanes, base);
    }
    uint64_t low_bits = start | request->offsets[0] | request->shape->low_bits;
    if (request->counted_bytes) count_request(machine, site, array, lanes);
    if (!(low_bits % 4) && request->bytes == 4 && serve_words(machine, lanes, start, 1)) return;
    if (!(low_bits % 4) && request->bytes == 8 && serve_words(machine, lanes, start, 2)) return;
    if (!(low_bits % 4) && request->bytes == 16 && serve_words(machine, lanes, start, 4)) return;
    FOR_EACH_ACTIVE (lane, lanes) serve_lane(machine, lane, start, array);
}

uint32_t stack_serve(Machine *machine, uint32_t lanes) {
    serve[machine->width](machine, &lanes);
    return lanes;
}
