#include "sim/bits.h"
#include "sim/launch/gather.h"
#include "sim/machine/spill.h"

// Takes out of the set the bytes that were stored over afterwards.
static void keep_unwritten(SimBytes *bytes, const Allocation *allocation) {
    g_autoptr(SimBytes) written = sim_bytes_new();
    for (SimRange run = {0}; sim_bytes_next_run(bytes, run.end, &run);) {
        FOR_EACH_WORD (at, run.start, run.end) {
            uint64_t bits = bits_span(at, run.end) & allocation->written[at / 64];
            for (; bits; bits &= bits - 1)
                sim_bytes_add_range(written, at / 64 * 64 + (unsigned)__builtin_ctzll(bits), 1);
        }
    }
    sim_bytes_remove(bytes, written);
}

void gather_spills(SimReport *report, const Attempt *attempt) {
    GArray *all = g_array_new(false, false, sizeof(SimSpill));
    for (unsigned m = 0; m < attempt->machine_count; m++) {
        GArray *spills = attempt->machines[m]->spills;
        for (unsigned i = 0; i < spills->len; i++) {
            Spill *own = &g_array_index(spills, Spill, i);
            keep_unwritten(own->bytes, own->allocation);
            SimSpill spill = {own->allocation->array.is.address, g_steal_pointer(&own->bytes),
                              job_place(attempt->job, own->origin.place),
                              own->origin.array->is.address};
            spill.read.file = gather_text(report, spill.read.file);
            g_array_append_val(all, spill);
        }
    }
    report->spill_count = all->len;
    report->spills = (SimSpill *)(void *)g_array_free(all, false);
}
