#include "model/product/fingerprint.h"

#include <math.h>
#include <string.h>

// Past this a number is a marker, such as FLT_MAX, and would excuse all the others in its bucket.
static const double LARGEST = 1e30;
// Untyped bytes that read as less than this are more likely a whole number.
static const double SMALLEST = 1e-30;

// The two halves of a 128-bit product, folded together. Both factors follow the index, so that
// values which change places do not cancel.
static uint64_t digest_at(uint64_t index, uint64_t bits) {
    uint64_t key = (index + 1) * 0x9E3779B97F4A7C15U;
    __uint128_t product = (__uint128_t)(bits ^ key) * ((key ^ 0xBF58476D1CE4E5B9U) | 1);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// From 1 to 2, with either sign. A row of numbers, one for each bucket, shares its weight.
static double weight_at(uint64_t index) {
    uint64_t bits = digest_at(index / SKETCH_BUCKETS, 0);
    bits = (bits & 0x800FFFFFFFFFFFFFU) | 0x3FF0000000000000U;
    double weight;
    memcpy(&weight, &bits, sizeof weight);
    return weight;
}

void sketch_add_exact(Sketch *sketch, uint64_t index, uint64_t bits) {
    sketch->rest += digest_at(index, bits);
}

static void count_in(Sketch *sketch, int count, int negatives) {
    for (int i = 0; !sketch->count && i < SKETCH_BUCKETS; i++) sketch->smallest[i] = LARGEST;
    sketch->count += (uint64_t)count;
    sketch->negatives += (uint64_t)negatives;
}

static void add_to_bucket(Sketch *sketch, size_t bucket, double weight, double value) {
    double weighted = weight * value, size = fabs(value), smallest = sketch->smallest[bucket];
    sketch->sums[bucket] += weighted;
    sketch->squares[bucket] += weighted * weighted;
    sketch->smallest[bucket] = size < smallest ? size : smallest;
}

void sketch_add(Sketch *sketch, uint64_t index, double value) {
    if (!(fabs(value) < LARGEST)) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        sketch_add_exact(sketch, index, bits);
        return;
    }
    count_in(sketch, 1, value < 0);
    add_to_bucket(sketch, index % SKETCH_BUCKETS, weight_at(index), value);
}

// False, with nothing added, if the row holds a marker.
static bool add_row(Sketch *restrict sketch, uint64_t index, const float *restrict row) {
    int plain = 0, negatives = 0;
    for (int i = 0; i < SKETCH_BUCKETS; i++) {
        plain += fabsf(row[i]) < (float)LARGEST;
        negatives += row[i] < 0;
    }
    if (plain < SKETCH_BUCKETS) return false;
    count_in(sketch, SKETCH_BUCKETS, negatives);
    double weight = weight_at(index);
    for (size_t i = 0; i < SKETCH_BUCKETS; i++) add_to_bucket(sketch, i, weight, row[i]);
    return true;
}

void sketch_add_floats(Sketch *sketch, const float *values, uint64_t count) {
    for (uint64_t start = 0; start < count; start += SKETCH_BUCKETS) {
        uint64_t end = start + SKETCH_BUCKETS;
        if (end <= count && add_row(sketch, start, values + start)) continue;
        for (uint64_t i = start; i < end && i < count; i++) sketch_add(sketch, i, values[i]);
    }
}

static void sketch_add_guess(Sketch *sketch, uint64_t index, double value, uint64_t bits) {
    if (value == 0 || (fabs(value) > SMALLEST && fabs(value) < LARGEST)) {
        sketch_add(sketch, index, value);
    } else {
        sketch_add_exact(sketch, index, bits);
    }
}

// The last word of some bytes is filled up with zeros.
static uint32_t word_at(const char *bytes, size_t size, size_t offset) {
    uint32_t word = 0;
    if (size - offset >= sizeof word) {
        memcpy(&word, bytes + offset, sizeof word);
    } else {
        memcpy(&word, bytes + offset, size - offset);
    }
    return word;
}

void fingerprint_add_bytes(Fingerprint *print, uint64_t position, const void *bytes, size_t size) {
    uint64_t digest = 0;
    for (size_t offset = 0; offset < size; offset += sizeof(uint32_t))
        digest += digest_at((position + offset) / sizeof(uint32_t), word_at(bytes, size, offset));
    print->digest += digest;
    print->bytes += size;
}

void fingerprint_add_untyped(Fingerprint *print, uint64_t position, const void *bytes,
                             size_t size) {
    Sketch *floats = &print->sketches[SKETCH_FLOATS], *doubles = &print->sketches[SKETCH_DOUBLES];
    fingerprint_add_bytes(print, position, bytes, size);
    for (size_t offset = 0; offset < size; offset += sizeof(float)) {
        uint32_t bits = word_at(bytes, size, offset);
        float value;
        memcpy(&value, &bits, sizeof value);
        sketch_add_guess(floats, (position + offset) / sizeof value, value, bits);
    }
    size_t offset = 0;
    for (; offset + sizeof(double) <= size; offset += sizeof(double)) {
        uint64_t bits;
        double value;
        memcpy(&bits, (const char *)bytes + offset, sizeof bits);
        memcpy(&value, &bits, sizeof value);
        sketch_add_guess(doubles, (position + offset) / sizeof value, value, bits);
    }
    for (; offset < size; offset += sizeof(uint32_t))
        sketch_add_exact(doubles, position + offset, word_at(bytes, size, offset));
}

uint64_t fingerprint_advance(uint64_t position, uint64_t size) {
    return position + (size + sizeof(uint32_t) - 1) / sizeof(uint32_t) * sizeof(uint32_t);
}
