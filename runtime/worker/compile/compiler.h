// Calls NVRTC, and can give the next call a head start.
//
// A third of a small compile goes on NVRTC's own declarations, before it reads a line of the
// source. So an idle compiler begins one that includes a file not yet written, and is held just
// short of it. Only a success is taken from that, so it never changes a message.
#pragma once

#include "base/json.h"

#include <nvrtc.h>

// `kernels` is an array of the names to be lowered. The source may include "<probe>". Destroy
// *program, unless it is NULL.
nvrtcResult compiler_run(nvrtcProgram *program, const char *source, char **options,
                         const json_t *kernels);
// Begins a compile whose source is yet to come, unless the same is already waiting.
void compiler_get_ready(char **options, const json_t *kernels);
// Gives it its source. NULL if none was waiting with these options and kernels, or if it failed.
nvrtcProgram compiler_resume(const char *source, char **options, const json_t *kernels);
