// The fingerprints of a run's outputs: one for each of a script's buffers that go out, or one for
// all that a program copied back to the host.
#pragma once

#include "base/json.h"
#include "model/plan/plan.h"
#include "model/product/fingerprint.h"

typedef struct {
    int buffer; // Its place in a script's plan, which readers check; 0 for a program.
    Fingerprint print;
} OutputPrint;

// How far two numbers may differ, as buffer_tolerance gives it.
typedef struct {
    double rel, abs;
    bool scales; // `abs` is to be multiplied by the size of the values.
} Tolerance;

// Adds to an array of OutputPrint, which it makes if need be, and returns the empty fingerprint.
Fingerprint *outputs_add(GArray **outputs, int buffer);
// Padding and pointers are left out, since they differ by nature.
void fingerprint_add_buffer(Fingerprint *print, const Buffer *buffer, const char *contents);
// The tightest among the fields that have one.
Tolerance tolerance_of_buffer(const Buffer *buffer);
// The default for floats or doubles.
Tolerance tolerance_of_sketch(SketchKind kind);
// Whether both could lie within the tolerance of one right answer. Never for empty sketches.
bool sketches_agree(const Sketch *a, const Sketch *b, Tolerance tolerance);

// The JSON is the member "outputs" of `holder`. Reading replaces the array if the member is there.
void outputs_read(GArray **outputs, const json_t *holder);
void outputs_write(const GArray *outputs, json_t *holder);
