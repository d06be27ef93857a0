// The two tasks that handle a submission. Each does its work in a cell, and whatever goes wrong
// there is a reply with a "stop", as worker/grade/marker.h gives, and no error.
#pragma once

#include "worker/measure/runner.h"

// Compiles the "build", with -G if "debug". The reply is that of kernels_confined.
Task task_confined;
// marker_run, with the "debug" path and the "limit".
Task task_mark;
