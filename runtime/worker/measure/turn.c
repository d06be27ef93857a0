#include "worker/measure/turn.h"

#include "base/units.h"

#include <fcntl.h>
#include <unistd.h>

// An offset's bits, from the top: 13 for the GPU, 1 for queue or runners, 24 for the place, 24 for
// the heartbeat.
#define BEATS (1LL << 24)
#define PLACES (1LL << 24)

static gint64 base_of(const char *gpu, bool runners) {
    return ((gint64)(g_str_hash(gpu) % 8191 + 1) * 2 + runners) * PLACES * BEATS;
}

static gint64 beat_now(void) {
    return clock_ns() / 1000000 / TURN_BEAT_MS % (BEATS - 1);
}

static int open_board(void) {
    return open("/dev/null", O_RDWR | O_CLOEXEC);
}

static bool set_lock(int fd, short type, gint64 start, gint64 length) {
    return fcntl(fd, F_OFD_SETLK,
                 &(struct flock){
                     .l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length}) == 0;
}

typedef struct {
    int count, living;
    gint64 last;
} Census;

// The system names any one lock in a range, so the two sides of it are searched in turn.
static void survey(int fd, gint64 base, gint64 first, gint64 end, Census *census) {
    while (first < end) {
        struct flock lock = {.l_type = F_WRLCK,
                             .l_whence = SEEK_SET,
                             .l_start = base + first * BEATS,
                             .l_len = (end - first) * BEATS};
        if (fcntl(fd, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return;
        gint64 place = (lock.l_start - base) / BEATS,
               age = (beat_now() - (lock.l_len - 1) + BEATS - 1) % (BEATS - 1);
        if (lock.l_start < base + first * BEATS || place >= end)
            return; // Some other program's lock.
        census->count++;
        census->living += age * TURN_BEAT_MS <= TURN_PATIENCE_MS;
        census->last = MAX(census->last, place);
        survey(fd, base, first, place, census);
        first = place + 1;
    }
}

static Census census_of(int fd, gint64 base, gint64 first, gint64 end) {
    Census census = {.last = -1};
    survey(fd, base, first, end, &census);
    return census;
}

void turn_join(Turn *turn, const char *gpu) {
    *turn = (Turn){.fd = open_board(), .base = base_of(gpu, false)};
    for (int tries = 0; tries < 100 && turn->fd >= 0 && !turn->queued; tries++) {
        turn->ticket = (census_of(turn->fd, turn->base, 0, PLACES).last + 1) % PLACES;
        gint64 start = turn->base + turn->ticket * BEATS;
        if (!set_lock(turn->fd, F_WRLCK, start, beat_now() + 1)) continue;
        // Someone who took a later place meanwhile may already have found nobody ahead.
        turn->queued = census_of(turn->fd, turn->base, turn->ticket + 1, PLACES).count == 0;
        if (!turn->queued) set_lock(turn->fd, F_UNLCK, start, BEATS);
    }
    if (!turn->queued && turn->fd >= 0) close(turn->fd);
}

int turn_ahead(const Turn *turn) {
    return turn->queued ? census_of(turn->fd, turn->base, 0, turn->ticket).living : 0;
}

void turn_beat(const Turn *turn) {
    gint64 start = turn->base + turn->ticket * BEATS, length = beat_now() + 1;
    if (turn->queued && set_lock(turn->fd, F_WRLCK, start, length))
        set_lock(turn->fd, F_UNLCK, start + length, BEATS - length);
}

void turn_leave(Turn *turn) {
    if (turn->queued) close(turn->fd);
    turn->queued = false;
}

int turn_announce_runner(const char *gpu) {
    int fd = open_board(); // It stays open until the process ends.
    // Its place is its pid, unless a runner in another container has the same.
    for (gint64 place = getpid(); fd >= 0 && place < getpid() + 4096; place++) {
        if (set_lock(fd, F_WRLCK, base_of(gpu, true) + place * BEATS, 1)) break;
    }
    return fd;
}

static int count_runners(const char *gpu, gint64 first, gint64 end) {
    int fd = open_board(), count = census_of(fd, base_of(gpu, true), first, end).count;
    if (fd >= 0) close(fd);
    return count;
}

int turn_count_runners(const char *gpu) {
    return count_runners(gpu, 0, PLACES);
}

bool turn_is_runner(const char *gpu, gint64 pid) {
    return pid < PLACES && count_runners(gpu, pid, pid + 1) > 0;
}
