#include "survey/flow/gaps.h"

typedef struct {
    Flaw flaw;
    uint64_t identity;
    SimBytes *evidence, *reached;
    unsigned element_bytes;
    bool stands; // Nothing has replaced the launch's work since.
} GapSuspect;

static void suspect_free(void *data) {
    GapSuspect *suspect = data;
    sim_bytes_free(suspect->evidence);
    sim_bytes_free(suspect->reached);
    g_free(suspect);
}

void gap_log_clear(GapLog *log) {
    g_queue_clear_full(&log->suspects, suspect_free);
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) sim_bytes_free(log->patched[kind]);
}

static void add_touch(GapLog *log, const Use *use, AccessKind access, const SimBytes *bytes,
                      uint64_t allocation_bytes) {
    if (!bytes) return;
    if (sim_bytes_count(bytes) <= allocation_bytes / 2) {
        if (!log->patched[access]) log->patched[access] = sim_bytes_new();
        sim_bytes_add(log->patched[access], bytes);
    }
    for (const GList *link = log->suspects.head; link; link = link->next) {
        GapSuspect *suspect = link->data;
        if (suspect->flaw.first.access != access) continue;
        if (suspect->identity == use->identity) suspect->stands = true;
        if (bytes_meet(bytes, suspect->evidence)) suspect->stands = false;
    }
}

void gap_log_add(GapLog *log, const Use *use, uint64_t allocation_bytes) {
    for (AccessKind access = ACCESS_LOAD; access <= ACCESS_STORE; access++) {
        add_touch(log, use, access, use->bytes[access], allocation_bytes);
        add_touch(log, use, access, use->bytes[ACCESS_ATOMIC], allocation_bytes);
    }
    if (use->party.work != WORK_LAUNCH || !use->bytes[ACCESS_STORE]) return;
    log->writer = use_party(use, ACCESS_STORE);
    log->element_bytes = use->element_bytes;
}

void gap_log_suspect(GapLog *log, const Use *use, const SimLaunch *launch,
                     const ExplainedGap *gap) {
    GapSuspect suspect = {
        .flaw = {.kind = gap->access == ACCESS_STORE ? FLAW_UNWRITTEN : FLAW_UNREAD,
                 .first = use_party(use, gap->access),
                 .cause = gap->cause,
                 .axis = gap->axis,
                 .grid = index3_from(launch->grid),
                 .block = index3_from(launch->block)},
        .identity = use->identity,
        .evidence = sim_bytes_copy(gap->evidence),
        .reached = sim_bytes_copy(use->bytes[gap->access]),
        .element_bytes = use->element_bytes,
        .stands = true,
    };
    g_queue_push_tail(&log->suspects, g_memdup2(&suspect, sizeof suspect));
}

bool gap_log_explains(const GapLog *log, AccessKind access, const SimBytes *bytes, Flaw *flaw) {
    for (const GList *link = log->suspects.head; link; link = link->next) {
        const GapSuspect *suspect = link->data;
        if (!suspect->stands || suspect->flaw.first.access != access ||
            !bytes_meet(suspect->evidence, bytes) ||
            bytes_meet(suspect->evidence, log->patched[access]))
            continue;
        g_autoptr(SimBytes) missing = sim_bytes_copy(bytes);
        sim_bytes_remove(missing, suspect->reached);
        sim_bytes_remove(missing, log->patched[access]);
        uint64_t first = 0, count = sim_bytes_overlap(missing, missing, &first);
        *flaw = suspect->flaw;
        flaw_set_bytes(flaw, first, count, sim_bytes_count(bytes), suspect->element_bytes);
        return true;
    }
    return false;
}

bool gap_log_lacks(const GapLog *log, const SimMemory *memory, uint64_t address,
                   const SimBytes *bytes, Flaw *flaw) {
    uint64_t first = 0, count = 0;
    for (SimRange run = {0}; sim_bytes_next_run(bytes, run.end, &run);) {
        uint64_t offset = 0;
        uint64_t more =
            sim_memory_unwritten(memory, address + run.start, run.end - run.start, &offset);
        if (more && !count) first = run.start + offset;
        count += more;
    }
    if (!count) return false;
    *flaw = (Flaw){.kind = FLAW_UNWRITTEN, .first = log->writer};
    flaw_set_bytes(flaw, first, count, sim_bytes_count(bytes), log->element_bytes);
    return true;
}
