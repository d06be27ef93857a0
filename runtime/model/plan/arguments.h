// A call's arguments against the function's real signature.
#pragma once

#include "model/plan/plan.h"
#include "model/plan/report.h"
#include "model/plan/settings.h"

// `knobs` lets an error say which knob a number came from, and may be NULL.
bool arguments_check(const Plan *plan, const Op *op, Signature signature, const Settings *knobs,
                     GError **error);
bool arguments_check_constant(const Plan *plan, const Op *op, const Report *report, GError **error);
// The list that fills a buffer.
bool arguments_check_list(const Plan *plan, const Buffer *buffer, GError **error);

// Checked arguments as the bytes that the function takes, with each buffer at `addresses[buffer]`:
// an array of pointers, one to each argument, as cuLaunchKernel wants it. One g_free releases it
// all.
void **arguments_pack(const Plan *plan, const Op *op, Signature signature, char *const *addresses);
// The bytes of a checked __constant__; a buffer's come from `contents[buffer]`.
GBytes *arguments_pack_constant(const Plan *plan, const Op *op, const Report *report,
                                char *const *contents);
// Writes the numbers of a checked list into the buffer's memory. buffer_link does its pointers.
void arguments_pack_list(const Buffer *buffer, char *memory);
