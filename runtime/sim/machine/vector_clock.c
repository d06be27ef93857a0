#include "sim/machine/vector_clock.h"

#include <stdbool.h>

// A Patricia tree. The keys of a branch agree with `key` above `bit`, and that bit picks the side.
struct VectorClock {
    uint32_t references, key;
    uint32_t bit;   // 0 in a leaf,
    uint32_t value; // which has this in place of sides.
    VectorClock *sides[2];
    // A branch that this was last found to contain. At a grid's barrier every block joins the same
    // two clocks, which would otherwise take a time that is quadratic in the blocks.
    VectorClock *covers;
};

static VectorClock *ref(VectorClock *clock) {
    if (clock) clock->references++;
    return clock;
}

void vector_clock_unref(VectorClock *clock) {
    if (!clock || --clock->references) return;
    vector_clock_unref(clock->sides[0]);
    vector_clock_unref(clock->sides[1]);
    vector_clock_unref(clock->covers);
    g_free(clock);
}

uint32_t vector_clock_get(const VectorClock *clock, uint32_t key) {
    while (clock && clock->bit) clock = clock->sides[(key & clock->bit) != 0];
    return clock && clock->key == key ? clock->value : 0;
}

static VectorClock *node_new(VectorClock node) {
    node.references = 1;
    return g_memdup2(&node, sizeof node);
}

static bool has_sides(const VectorClock *branch, VectorClock *const sides[2]) {
    return branch->sides[0] == sides[0] && branch->sides[1] == sides[1];
}

static void note_cover(VectorClock *whole, VectorClock *part) {
    vector_clock_assign(&whole->covers, part);
    // Or else each clock would keep all its forebears alive.
    vector_clock_assign(&part->covers, NULL);
}

static VectorClock *joined(VectorClock *a, VectorClock *b);

// `b` lies within the keys of the branch `a`.
static VectorClock *joined_within(VectorClock *a, VectorClock *b) {
    bool level = a->bit == b->bit;
    VectorClock *sides[2];
    for (int side = 0; side < 2; side++) {
        VectorClock *more = ((b->key & a->bit) != 0) == side ? b : NULL;
        sides[side] = joined(a->sides[side], level ? b->sides[side] : more);
    }
    VectorClock *same = level && has_sides(b, sides) ? b : a;
    if (!has_sides(same, sides))
        return node_new((VectorClock){.key = a->key, a->bit, .sides = {sides[0], sides[1]}});
    vector_clock_unref(sides[0]);
    vector_clock_unref(sides[1]);
    if (level) note_cover(same, same == a ? b : a);
    return ref(same);
}

// It is one of the two themselves wherever it can be, so that later joins stop at equal pointers.
static VectorClock *joined(VectorClock *a, VectorClock *b) {
    if (!a || a == b || (b && b->covers == a)) return ref(b);
    if (!b || a->covers == b) return ref(a);
    uint32_t differs = a->key ^ b->key;
    uint32_t bit = differs ? 1u << (31 - __builtin_clz(differs)) : 0;
    if (bit > MAX(a->bit, b->bit)) {
        VectorClock *low = a->key & bit ? b : a, *high = a->key & bit ? a : b;
        return node_new((VectorClock){.key = a->key, bit, .sides = {ref(low), ref(high)}});
    }
    if (!a->bit && !b->bit) return ref(a->value > b->value ? a : b);
    return a->bit >= b->bit ? joined_within(a, b) : joined_within(b, a);
}

void vector_clock_assign(VectorClock **to, VectorClock *from) {
    VectorClock *old = *to;
    if (old == from) return;
    *to = ref(from);
    vector_clock_unref(old);
}

void vector_clock_join(VectorClock **to, VectorClock *more) {
    VectorClock *old = *to;
    if (!more || more == old) return;
    *to = joined(old, more);
    vector_clock_unref(old);
}

void vector_clock_raise(VectorClock **to, uint32_t key, uint32_t value) {
    if (vector_clock_get(*to, key) >= value) return;
    g_autoptr(VectorClock) leaf = node_new((VectorClock){.key = key, .value = value});
    vector_clock_join(to, leaf);
}
