#include "sim/bytes.h"

#include "sim/bits.h"

#include <string.h>

enum { CHUNK_BYTES = 1 << 14, CHUNK_WORDS = CHUNK_BYTES / 64 };

// A stretch of the buffer. It has bits only while some of its bytes are in the set and some not.
typedef struct {
    uint64_t *bits;
    uint32_t count;
} Chunk;

struct SimBytes {
    Chunk *chunks;
    uint64_t chunk_count;
};

SimBytes *sim_bytes_new(void) {
    return g_new0(SimBytes, 1);
}

SimBytes *sim_bytes_copy(const SimBytes *set) {
    SimBytes *copy = sim_bytes_new();
    sim_bytes_add(copy, set);
    return copy;
}

void sim_bytes_free(SimBytes *set) {
    if (!set) return;
    for (uint64_t i = 0; i < set->chunk_count; i++) g_free(set->chunks[i].bits);
    g_free(set->chunks);
    g_free(set);
}

static uint64_t chunk_count(const SimBytes *set) {
    return set ? set->chunk_count : 0;
}

static uint64_t word_of(const Chunk *chunk, unsigned word) {
    if (chunk->bits) return chunk->bits[word];
    return chunk->count ? UINT64_MAX : 0;
}

static void grow(SimBytes *set, uint64_t count) {
    if (count <= set->chunk_count) return;
    count = MAX(count, set->chunk_count + set->chunk_count / 2);
    set->chunks = g_renew(Chunk, set->chunks, count);
    memset(set->chunks + set->chunk_count, 0, (count - set->chunk_count) * sizeof(Chunk));
    set->chunk_count = count;
}

static void make_bits(Chunk *chunk) {
    if (chunk->bits) return;
    chunk->bits = g_new(uint64_t, CHUNK_WORDS);
    memset(chunk->bits, chunk->count ? 0xff : 0, CHUNK_WORDS * sizeof *chunk->bits);
}

static void set_count(Chunk *chunk, uint32_t count) {
    chunk->count = count;
    if (!count || count == CHUNK_BYTES) g_clear_pointer(&chunk->bits, g_free);
}

static void add_to_chunk(Chunk *chunk, uint64_t start, uint64_t end) {
    if (end - start == CHUNK_BYTES) set_count(chunk, CHUNK_BYTES);
    if (chunk->count == CHUNK_BYTES) return;
    make_bits(chunk);
    uint32_t count = chunk->count;
    FOR_EACH_WORD (at, start, end) {
        uint64_t added = bits_span(at, end) & ~chunk->bits[at / 64];
        if (!added) continue;
        chunk->bits[at / 64] |= added;
        count += (uint32_t)__builtin_popcountll(added);
    }
    set_count(chunk, count);
}

void sim_bytes_add_range(SimBytes *set, uint64_t offset, uint64_t bytes) {
    uint64_t end = offset + bytes;
    grow(set, (end + CHUNK_BYTES - 1) / CHUNK_BYTES);
    while (offset < end) {
        uint64_t base = offset / CHUNK_BYTES * CHUNK_BYTES;
        add_to_chunk(&set->chunks[offset / CHUNK_BYTES], offset - base,
                     MIN(end - base, CHUNK_BYTES));
        offset = base + CHUNK_BYTES;
    }
}

// Puts the other chunk's bytes in this one, or takes them out.
static void change_chunk(Chunk *chunk, const Chunk *other, bool in) {
    uint32_t whole = in ? CHUNK_BYTES : 0, count = 0;
    if (other->count == CHUNK_BYTES) set_count(chunk, whole);
    if (!other->count || chunk->count == whole) return;
    make_bits(chunk);
    for (unsigned word = 0; word < CHUNK_WORDS; word++) {
        if (in)
            chunk->bits[word] |= other->bits[word];
        else
            chunk->bits[word] &= ~other->bits[word];
        count += (uint32_t)__builtin_popcountll(chunk->bits[word]);
    }
    set_count(chunk, count);
}

void sim_bytes_add(SimBytes *set, const SimBytes *more) {
    grow(set, chunk_count(more));
    for (uint64_t i = 0; i < chunk_count(more); i++)
        change_chunk(&set->chunks[i], &more->chunks[i], true);
}

void sim_bytes_remove(SimBytes *set, const SimBytes *less) {
    for (uint64_t i = 0; i < MIN(set->chunk_count, chunk_count(less)); i++)
        change_chunk(&set->chunks[i], &less->chunks[i], false);
}

bool sim_bytes_has(const SimBytes *set, uint64_t offset) {
    if (offset / CHUNK_BYTES >= chunk_count(set)) return false;
    return word_of(&set->chunks[offset / CHUNK_BYTES], offset % CHUNK_BYTES / 64) >> offset % 64 &
           1;
}

uint64_t sim_bytes_count(const SimBytes *set) {
    uint64_t count = 0;
    for (uint64_t i = 0; i < chunk_count(set); i++) count += set->chunks[i].count;
    return count;
}

uint64_t sim_bytes_overlap(const SimBytes *a, const SimBytes *b, uint64_t *first) {
    uint64_t count = 0;
    for (uint64_t i = 0; i < MIN(chunk_count(a), chunk_count(b)); i++) {
        const Chunk *ours = &a->chunks[i], *theirs = &b->chunks[i];
        if (!ours->count || !theirs->count) continue;
        if (count && (!ours->bits || !theirs->bits)) {
            count += MIN(ours->count, theirs->count);
            continue;
        }
        for (unsigned word = 0; word < CHUNK_WORDS; word++) {
            uint64_t both = word_of(ours, word) & word_of(theirs, word);
            if (both && !count && first)
                *first = i * CHUNK_BYTES + word * 64 + (unsigned)__builtin_ctzll(both);
            count += (unsigned)__builtin_popcountll(both);
        }
    }
    return count;
}

// The first offset at or after `at` that is in the set, or out of it; or else the chunks' end.
static uint64_t find(const SimBytes *set, uint64_t at, bool in) {
    uint64_t end = chunk_count(set) * CHUNK_BYTES;
    while (at < end) {
        const Chunk *chunk = &set->chunks[at / CHUNK_BYTES];
        uint64_t word = word_of(chunk, at % CHUNK_BYTES / 64);
        uint64_t found = (in ? word : ~word) >> at % 64;
        if (found) return at + (unsigned)__builtin_ctzll(found);
        at = (at | (chunk->bits ? 63 : CHUNK_BYTES - 1)) + 1;
    }
    return end;
}

bool sim_bytes_next_run(const SimBytes *set, uint64_t from, SimRange *run) {
    run->start = find(set, from, true);
    run->end = find(set, run->start, false);
    return run->start < run->end;
}
