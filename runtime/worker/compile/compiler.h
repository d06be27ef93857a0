// Calls NVRTC, and can give the next call a head start.
//
// Much of a small compile goes on NVRTC's own declarations, before it reads a line of the source.
// So an idle compiler begins one that includes a file not yet written, and is held just short of
// it. Only a success is taken from that, so it never changes a message.
#pragma once

#include "base/json.h"

#include <nvrtc.h>

// A compile that waits for its source. NVRTC runs one compile at a time, so a process that has one
// must resume or cancel it before it calls compiler_run.
typedef struct HeadStart HeadStart;

// `kernels` are the names to be lowered. The source may include "<probe>". Destroy
// *program, unless it is NULL.
nvrtcResult compiler_run(nvrtcProgram *program, const char *source, char *const *options,
                         char *const *kernels);
// Begins a compile whose source is yet to come, unless *waiting is the same one. That is NULL
// afterwards if none could be begun.
void compiler_get_ready(HeadStart **waiting, char *const *options, char *const *kernels);
// Gives it its source, and leaves *waiting NULL. Returns NULL if none was waiting with these
// options and kernels, or if it failed.
nvrtcProgram compiler_resume(HeadStart **waiting, const char *source, char *const *options,
                             char *const *kernels);
void compiler_cancel(HeadStart **waiting);
