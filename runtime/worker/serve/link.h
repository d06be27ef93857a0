// The worker's end of its connection to the front end, on standard input and output.
#pragma once

#include "base/wire.h"
#include "worker/serve/blob.h"

typedef struct {
    Wire input;
    json_t *request; // The one in hand, or NULL.
    json_t *next;    // A newer one, which ends the wait in progress.
    gint64 wrote_ns; // When the front end last heard from this worker.

    GHashTable *files;   // The Blob of each input file, by its digest.
    GPtrArray *unwanted; // The digests of those that the front end has given up.
    Blob *arriving;      // NULL while `bytes_due` are being dropped for want of memory.
    gint64 bytes_due;
} Link;

// Also introduces the worker.
void link_init(Link *link);
void link_clear(Link *link);
// One read of standard input, for when poll has reported it.
void link_read(Link *link);
// Whether a newer request has come or input has ended. If so, sets G_IO_ERROR_CANCELLED.
bool link_is_interrupted(const Link *link, GError **error);
// Whether this is that error.
bool link_interrupted_by(const GError *error);

// Answers the request in hand, and takes the reply's reference.
void link_reply(Link *link, json_t *reply, bool last);
// Tells the user what they are waiting for.
void link_progress(Link *link, const char *text);
// Gives a sign of life if one is due, by which the front end tells long work from a dead link.
void link_beat(Link *link);

// Drops the unwanted files. No child may be about to open one, since its path will be used again.
void link_drop_unwanted(Link *link);
