#include "ptx/arena.h"

#include <string.h>

enum { CHUNK_BYTES = 16 * 1024 };

void *arena_take(Arena *arena, size_t bytes) {
    bytes = (bytes + 7) & ~(size_t)7;
    if (bytes > arena->left || !arena->next) {
        arena->left = MAX(bytes, CHUNK_BYTES);
        arena->next = g_malloc0(arena->left);
        arena->chunks = g_slist_prepend(arena->chunks, arena->next);
    }
    void *piece = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return piece;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_take(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_take(arena, length + 1), text, length);
}

void arena_clear(Arena *arena) {
    g_slist_free_full(arena->chunks, g_free);
    *arena = (Arena){0};
}
