// Bitmaps with one bit for each byte of a buffer.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t bits_words(uint64_t count) {
    return count / 64 + 1;
}

static inline uint64_t bits_low(uint64_t count) {
    return count >= 64 ? UINT64_MAX : (1ull << count) - 1;
}

// The part of [first, end) that lies in the word which holds `first`.
static inline uint64_t bits_span(uint64_t first, uint64_t end) {
    return bits_low(end - first) << first % 64;
}

#define FOR_EACH_WORD(at, first, end) for (uint64_t at = (first); at < (end); at = (at | 63) + 1)

static inline bool bits_get(const uint64_t *bits, uint64_t at) {
    return bits[at / 64] >> at % 64 & 1;
}

static inline bool bits_all(const uint64_t *bits, uint64_t first, uint64_t end) {
    FOR_EACH_WORD (at, first, end) {
        if (~bits[at / 64] & bits_span(at, end)) return false;
    }
    return true;
}

// Says whether any was set before.
static inline bool bits_set(uint64_t *bits, uint64_t first, uint64_t end) {
    uint64_t before = 0;
    FOR_EACH_WORD (at, first, end) {
        before |= bits[at / 64] & bits_span(at, end);
        bits[at / 64] |= bits_span(at, end);
    }
    return before;
}

static inline void bits_clear(uint64_t *bits, uint64_t first, uint64_t end) {
    FOR_EACH_WORD (at, first, end) bits[at / 64] &= ~bits_span(at, end);
}

// Every bit of the word bears on every bit of its hash.
static inline uint64_t bits_hash(uint64_t word) {
    word *= 0x9e3779b97f4a7c15u;
    word = (word ^ word >> 29) * 0xbf58476d1ce4e5b9u;
    return word ^ word >> 32;
}
