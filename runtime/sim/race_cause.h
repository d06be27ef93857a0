// What is known of why threads race or miss each other, and of why a race did no harm.
#pragma once

typedef enum {
    RACE_CAUSE_UNKNOWN,

    // Of a race.
    RACE_BLOCK_ATOMIC,   // An atomic of one block's scope meets another block's.
    RACE_READ_ONLY_LOAD, // __ldg of what the kernel has written.
    RACE_AT_LOCK,        // The later thread uses a lock, which did not order the two.
    RACE_AFTER_SIGNAL,   // It had read a flag or an atomic, which did not order them.

    // Of a divergent barrier among lanes.
    RACE_ABSENT_LANE,  // A shuffle's value came from a lane that took no part.
    RACE_OUTSIDE_MASK, // A lane is not in its own mask.

    // Of a race that was benign with this data, the gravest first.
    RACE_SAME_RESULT,  // The read was given the other value, and the launch ended the same.
    RACE_EQUAL_VALUES, // The stores came from different inputs, and were equal.
    RACE_UNCHANGED,    // The store left the value as it was.
    RACE_LOADED_FIRST, // __ldg of what the kernel writes only afterwards.

    // Of a race that is benign with any data.
    RACE_GUARDS_STORE,  // As RACE_SAME_RESULT, where the read is a test and the store a constant.
    RACE_GUARDS_ATOMIC, // The read leads to an atomic on the same word.
    RACE_SAME_VALUE,    // The stores are of one constant, or come from the same inputs.
} RaceCause;

static const RaceCause RACE_FIRST_BENIGN = RACE_SAME_RESULT,
                       RACE_FIRST_HARMLESS = RACE_GUARDS_STORE;
