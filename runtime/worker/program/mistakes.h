// The errors that a program made in its CUDA calls, whether or not it looked at what they returned.
#pragma once

#include "model/plan/device.h"
#include "worker/program/history.h"

// Adds them to a capture, in the order in which they happened.
void mistakes_find(Capture *capture, const History *history, const Sources *sources,
                   const Device *device);
// The first call that returned an error of the program's, or NULL.
const Call *mistakes_first_failure(const History *history);
// "cudaErrorInvalidValue", or a library's status. Free with g_free.
char *mistakes_error_name(const Site *site, int error);
// The same with its meaning. Free with g_free.
char *mistakes_error_text(const Site *site, int error);
// Whether a kernel's fault lies behind an error, so that every later call returns it too.
bool mistakes_is_kernel_fault(const Site *site, int error);
