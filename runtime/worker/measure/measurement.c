#include "worker/measure/measurement.h"

void measurement_clear(Measurement *measurement) {
    times_clear(&measurement->times);
    check_clear(&measurement->check);
    capture_clear(&measurement->capture);
}

json_t *measurement_to_json(const Measurement *measurement) {
    json_t *json = json_object();
    times_write(&measurement->times, json);
    check_write(&measurement->check, json);
    capture_write(&measurement->capture, json);
    return json;
}

void measurement_read(Measurement *measurement, const json_t *part) {
    times_read(&measurement->times, part);
    check_read(&measurement->check, part);
    capture_read(&measurement->capture, part);
}
