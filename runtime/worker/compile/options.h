// What NVRTC is told besides the source, so that it compiles as nvcc would.
#pragma once

#include "model/plan/build.h"

// 1208 for NVRTC 12.8.
int options_nvrtc_version(void);
// Whether NVRTC is asked to precompile the first header that a source includes.
bool options_precompile(const Build *build);
// NVRTC's options for `device`, the build's device code. The builder is left open for more.
GStrvBuilder *options_for_nvrtc(const Build *build, int arch, bool ptx_only, const char *device);
// Adds the build's own flags, which nvcc and NVRTC spell alike.
void options_add_flags(GStrvBuilder *options, const Build *build);
// What the device code takes for granted from the host's headers and from nvcc, less the types and
// macros that it declares for itself. Free with g_free.
char *options_prelude(const Build *build, const char *device);
