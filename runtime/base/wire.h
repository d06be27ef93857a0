// JSON lines: the framing between the front end, the worker and its children.
#pragma once

#include "base/error.h"
#include "base/json.h"

#define PROTOCOL_VERSION 4
// A worker that owes a reply gives a sign of life this often.
enum { PROTOCOL_BEAT_MS = 1000 };

typedef struct {
    GString *pending;
    gsize searched;
    GString *stray; // The latest text that was no message, such as a login banner.
    bool ended;     // End of input, a read error or a line past the limit.
} Wire;

void wire_init(Wire *wire);
void wire_clear(Wire *wire);
void wire_feed(Wire *wire, const char *bytes, gsize length);
// One read(2), for a descriptor that poll reported.
void wire_read(Wire *wire, int fd);
// The next whole message, or NULL. The caller owns it.
json_t *wire_next(Wire *wire);
// Writes a message, blocking until it is out. False when the reader has gone.
bool wire_write(int fd, const json_t *message);

// An error as a reply, and back. `wire_failed` returns whether the reply was one.
json_t *wire_error(const GError *error);
bool wire_failed(const json_t *reply, GError **error);
