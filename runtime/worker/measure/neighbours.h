// What disturbs a GPU, by NVML: other programs, and limits on its clocks. NVML comes with the
// driver, and is loaded only if it is there.
//
// A GPU is named by its PCI address, and a slice of one by "MIG-" and its UUID.
#pragma once

// The compute processes on the GPU; 0 when NVML cannot tell.
int neighbours_count(const char *gpu);
// Those of them that are not warpwatch runners, which take turns, and that are not known to be
// idle. `own` is how many runners the caller has there.
int neighbours_foreign(const char *gpu, int own);
// What is holding its clocks down, such as "heat"; NULL for nothing, or when NVML cannot tell.
const char *neighbours_throttle(const char *gpu);
