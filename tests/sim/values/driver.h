// As much of CUDA's driver interface as the comparisons need. It is loaded at run time, so these
// tests build without a toolkit. A call that fails aborts the test.
#pragma once

#include "sim/sim.h"

typedef struct TestDriver TestDriver;

// NULL without a GPU.
TestDriver *driver_new(void);
void driver_free(TestDriver *driver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestDriver, driver_free)

// 90 for sm_90.
unsigned driver_architecture(const TestDriver *driver);
// What these two make lives as long as the driver. `from` may be NULL, for zeros.
uint64_t driver_upload(TestDriver *driver, const void *from, size_t bytes);
// A texture or surface object over a copy of `texels`; `shape->address` is not used.
uint64_t driver_texture(TestDriver *driver, const SimTexture *shape, const void *texels,
                        bool is_surface);
void driver_download(TestDriver *driver, void *to, uint64_t from, size_t bytes);
// Compiles `ptx`, and runs one of its kernels to the end.
void driver_run(TestDriver *driver, const char *ptx, const char *name, const SimLaunch *launch);
