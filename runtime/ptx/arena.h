// Memory that is handed out in small pieces and freed all at once.
#pragma once

#include <glib.h>

typedef struct {
    GSList *chunks;
    char *next;
    size_t left;
} Arena;

// Zeroed, and aligned to 8 bytes.
void *arena_take(Arena *arena, size_t bytes);
void *arena_copy(Arena *arena, const void *data, size_t bytes);
char *arena_text(Arena *arena, const char *text, size_t length);
void arena_clear(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_take(arena, sizeof(Type) * (count)))
