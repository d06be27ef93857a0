// What is kept of an output, to tell later whether another run gave the same. A digest says whether
// the bytes are equal. A sketch says whether the numbers are close: it deals them into buckets, and
// sums each bucket with pseudo-random weights of both signs, so the distance between two sums
// estimates the root of the squared differences within that bucket. Large numbers would hide a slip
// among small ones, as in a ramp that is off by one, so each bucket also keeps its smallest.
//
// Parts may be added in any order. All zeros is an empty one. The shim has a copy of this file's
// code, so it uses the C library alone.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SKETCH_BUCKETS = 128 };

typedef struct {
    uint64_t count, negatives; // Of the numbers in the sums.
    uint64_t rest; // A digest of what must be equal: whole numbers, infinities and the like.
    double sums[SKETCH_BUCKETS], squares[SKETCH_BUCKETS];
    double smallest[SKETCH_BUCKETS]; // In magnitude.
} Sketch;

// A buffer's type is known, and it has the first sketch alone. Bytes that a program copied have no
// type, so they have one for each way to read them.
typedef enum { SKETCH_FLOATS, SKETCH_DOUBLES, SKETCH_KINDS } SketchKind;

typedef struct {
    uint64_t bytes, digest;
    Sketch sketches[SKETCH_KINDS];
} Fingerprint;

// Adds to the digest the bytes that lie at `position`, which is a multiple of four.
void fingerprint_add_bytes(Fingerprint *print, uint64_t position, const void *bytes, size_t size);
// The same, and to both sketches.
void fingerprint_add_untyped(Fingerprint *print, uint64_t position, const void *bytes, size_t size);
// The position after `size` bytes at `position`.
uint64_t fingerprint_advance(uint64_t position, uint64_t size);

void sketch_add(Sketch *sketch, uint64_t index, double value);
// The same from index 0 on. Whole rows are vectorised, which is several times as fast.
void sketch_add_floats(Sketch *sketch, const float *values, uint64_t count);
void sketch_add_exact(Sketch *sketch, uint64_t index, uint64_t bits);
