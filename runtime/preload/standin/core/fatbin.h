// Finds the PTX in what nvcc embeds in a program. NVIDIA does not document this format, but it has
// not changed from CUDA 12.1 to 13.0.
#pragma once

#include <glib.h>

// Takes what __cudaRegisterFatBinary is given, a bare fat binary, or PTX. Returns the PTX of each
// source file in it, which is none if it was left out or compressed.
GStrv fatbin_ptx(const void *image);
