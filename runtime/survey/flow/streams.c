#include "survey/flow/streams.h"

enum { MOST_USES = 256 };

static void use_free(void *data) {
    Use *use = data;
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        sim_bytes_free((SimBytes *)use->bytes[kind]);
    g_free(use);
}

void stream_log_clear(StreamLog *log) {
    g_queue_clear_full(&log->uses, use_free);
}

static bool precedes(const Use *earlier, const Use *later) {
    return stream_order_precedes(later->queued.order, earlier->queued.serial, later->queued.serial);
}

static StreamId stream_of(const Use *use) {
    return stream_order_stream(use->queued.order, use->queued.serial);
}

static bool only_overwrites(const Use *use) {
    return !use->bytes[ACCESS_ATOMIC] &&
           !bytes_meet(use->bytes[ACCESS_LOAD], use->bytes[ACCESS_STORE]);
}

// `a` was queued before `b`.
static bool find_clash(const Use *a, const Use *b, Flaw *race) {
    static const AccessKind pairs[][2] = {
        {ACCESS_STORE, ACCESS_LOAD},  {ACCESS_ATOMIC, ACCESS_LOAD},  {ACCESS_LOAD, ACCESS_STORE},
        {ACCESS_LOAD, ACCESS_ATOMIC}, {ACCESS_STORE, ACCESS_ATOMIC}, {ACCESS_ATOMIC, ACCESS_STORE},
        {ACCESS_STORE, ACCESS_STORE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        uint64_t first = 0;
        uint64_t count = sim_bytes_overlap(a->bytes[pairs[i][0]], b->bytes[pairs[i][1]], &first);
        if (!count) continue;
        *race = (Flaw){
            .kind = FLAW_STREAM_RACE,
            .first = use_party(a, pairs[i][0]),
            .second = use_party(b, pairs[i][1]),
            .in_graph = stream_of(a) == stream_of(b),
            .same_values = a->identity && a->identity == b->identity && only_overwrites(a),
            .allowed = a->allows_races || b->allows_races,
        };
        flaw_set_bytes(race, first, count, count, MAX(a->element_bytes, b->element_bytes));
        return true;
    }
    return false;
}

// Work runs when it is waited for, so what ran first may have been queued second.
static bool find_race(const StreamLog *log, const Use *use, Flaw *race) {
    bool found = false;
    for (const GList *link = log->uses.head; link; link = link->next) {
        const Use *a = link->data, *b = use;
        if (a->queued.serial == b->queued.serial) continue;
        if (a->queued.serial > b->queued.serial) {
            b = a;
            a = use;
        }
        if (precedes(a, b) || !find_clash(a, b, race)) continue;
        found = true;
        if (!race->same_values && !race->allowed) break;
    }
    return found;
}

// Whatever would race with the old use then races with the new one, or follows them both.
static bool replaces(const Use *use, const Use *old) {
    if (old->queued.call != use->queued.call || !precedes(old, use)) return false;
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        if (!bytes_cover(use->bytes[kind], old->bytes[kind])) return false;
    }
    return true;
}

static void remember(StreamLog *log, const Use *use) {
    Use *last = g_queue_peek_head(&log->uses);
    if (use->repeats && last && last->identity == use->identity && precedes(last, use)) {
        last->queued = use->queued;
        last->party = use->party;
        return;
    }
    if (last && replaces(use, last)) use_free(g_queue_pop_head(&log->uses));
    if (log->uses.length == MOST_USES) use_free(g_queue_pop_tail(&log->uses));
    Use *kept = g_memdup2(use, sizeof *use);
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        if (use->bytes[kind]) kept->bytes[kind] = sim_bytes_copy(use->bytes[kind]);
    }
    g_queue_push_head(&log->uses, kept);
}

bool stream_log_add(StreamLog *log, const Use *use, Flaw *race) {
    if (!use->queued.order) return false;
    bool found = find_race(log, use, race);
    remember(log, use);
    return found;
}
