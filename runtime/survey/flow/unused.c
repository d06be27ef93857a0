#include "survey/flow/unused.h"

// A scan has no use for the sum of its last block.
enum { PARTIALS_TO_SPARE = 1 };

void result_log_clear(ResultLog *log) {
    g_clear_pointer(&log->untaken, sim_bytes_free);
}

static void note_writer(ResultLog *log, const Use *use, double blocks) {
    AccessKind access = use->bytes[ACCESS_STORE] ? ACCESS_STORE : ACCESS_ATOMIC;
    const SimBytes *written = use->bytes[access];
    if (!written || use->party.work != WORK_LAUNCH) return;
    log->writer = use_party(use, access);
    log->bytes = sim_bytes_count(written);
    log->element_bytes = use->element_bytes;
    result_log_clear(log);
    if (access == ACCESS_STORE && (double)log->bytes == blocks * use->element_bytes)
        log->untaken = sim_bytes_copy(written);
}

void result_log_add(ResultLog *log, const Use *use, double blocks, bool passes_on) {
    note_writer(log, use, blocks);
    AccessKind access = use->bytes[ACCESS_LOAD] ? ACCESS_LOAD : ACCESS_ATOMIC;
    if (!use->bytes[access] || log->writer.work == WORK_NONE) return;
    if (log->untaken) sim_bytes_remove(log->untaken, use->bytes[access]);
    if (passes_on) log->taker = use_party(use, access);
}

void result_log_assume_taken(ResultLog *log) {
    result_log_clear(log);
    if (log->writer.work != WORK_NONE) log->taker = log->writer;
}

bool result_log_finds(const ResultLog *log, Flaw *flaw) {
    if (log->writer.work == WORK_NONE) return false;
    *flaw = (Flaw){.kind = FLAW_UNUSED, .first = log->writer, .second = log->taker};
    if (log->taker.work == WORK_NONE) {
        flaw_set_bytes(flaw, 0, log->bytes, log->bytes, log->element_bytes);
        return true;
    }
    uint64_t first = 0, count = sim_bytes_overlap(log->untaken, log->untaken, &first);
    flaw_set_bytes(flaw, first, count, log->bytes, log->element_bytes);
    // With none of them taken, they are of a repeat that came after the results were fetched.
    return flaw->count > PARTIALS_TO_SPARE && flaw->count < flaw->total;
}
