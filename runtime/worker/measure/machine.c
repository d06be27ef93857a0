#include "worker/measure/machine.h"

const char *machine_start_of(const Data *data, int buffer, int start, int *poison) {
    bool stale = start == START_AS_PLANNED && data->plan->buffers[buffer].stale;
    *poison = start == START_AS_PLANNED ? POISON : start;
    return stale && data_expected(data, buffer) ? data_expected(data, buffer)
                                                : data->initial[buffer];
}

void machine_restore_host(const Data *data, int index, int start, char *host) {
    const Buffer *buffer = &data->plan->buffers[index];
    int poison = 0;
    const char *contents = machine_start_of(data, index, start, &poison);
    // An output's fill is for the device. On the host, poison shows whatever no copy brought back.
    bool own = buffer_comes_in(buffer) || contents != data->initial[index] ||
               ops_use(data->plan->program, OP_COPY_IN, index);
    data_restore(host, own ? contents : NULL, poison, buffer);
}

void machine_note_refusal(Measurement *measurement, const Plan *plan, const Op *op,
                          const char *text) {
    if (!measurement || measurement->check.fault.kind != FAULT_NONE) return;
    check_set_fault(&measurement->check, FAULT_REFUSED, (int)(op - plan->program.ops), text);
}
