// A call of one of a script's host functions, or of its library's.
#pragma once

#include "source/modules.h"
#include "worker/measure/module.h"

// Its arguments, as arguments_pack gives them, once they are checked against the function's real
// signature. `written`, if given, marks each buffer that it may change.
void **call_arguments(const HostModule *module, const Plan *plan, const Op *op,
                      char *const *buffers, bool *written, GError **error);
ModuleCall *call_function(const HostModule *module, const Plan *plan, const Op *op);
