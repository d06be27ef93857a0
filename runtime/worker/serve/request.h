// A request from the front end, and the functions that answer each kind.
#pragma once

#include "worker/serve/worker.h"

// What is absent from the message is zero or NULL, unless noted. Pointers are into `json`.
typedef struct {
    const json_t *json; // For members that only one kind of request has.
    const char *op;
    bool on_gpu; // Its source is the GPU, and not the CPU.
    int device;  // -1 for the least busy.
    const Build *build;
    json_t *program; // The recipe of a whole program, or NULL for a script.
    bool to_run;     // A measurement will follow this compile.
    json_t *plan;
    bool checks;      // Its results are to be checked, as a measurement's always are.
    bool first_look;  // Somebody is watching, and wants a quick first inspection.
    bool every_block; // The inspection is to take no sample.
    double timeout_s; // For one run of the experiment's code.
    int most_samples; // G_MAXINT when there is no limit.
} Request;

// Returns the last reply, or NULL with an error. It may send earlier ones with link_reply.
// Each is a file in requests/ and a row of `handlers` in serve.c.
typedef json_t *RequestHandler(Worker *worker, const Request *request, GError **error);

RequestHandler request_open;
RequestHandler request_compile;
RequestHandler request_measure;
RequestHandler request_prepare;
RequestHandler request_inspect;
RequestHandler request_assembly;
RequestHandler request_grade;
RequestHandler request_doctor;
RequestHandler request_calibrate;
