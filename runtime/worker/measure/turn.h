// Fair turns at a GPU among all the warpwatch users of one machine.
//
// The queue is made of byte-range locks on /dev/null. Every account may lock it, it holds nothing
// that could be harmed, and the system drops a dead process's locks. A lock's offset is its place
// in the queue, and its length tells when its owner last showed signs of life, so that a stopped
// process is passed over.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int fd;
    gint64 base, ticket;
    bool queued;
} Turn;

// How often an owner must call turn_beat, and how long it may fail to.
enum { TURN_BEAT_MS = 100, TURN_PATIENCE_MS = 1000 };

// `gpu` is any name that all users give the same GPU, such as its PCI address.
void turn_join(Turn *turn, const char *gpu);
// How many living processes are ahead. It is 0 where locks do not work, so that nobody waits for
// ever.
int turn_ahead(const Turn *turn);
void turn_beat(const Turn *turn);
void turn_leave(Turn *turn);

// Marks the calling process, for as long as it lives, as a runner with a context on this GPU; and
// counts those.
// Closing the descriptor that it returns takes the mark away.
int turn_announce_runner(const char *gpu);
int turn_count_runners(const char *gpu);
bool turn_is_runner(const char *gpu, gint64 pid);
