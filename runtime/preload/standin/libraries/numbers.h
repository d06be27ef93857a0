// Reads and writes the real number types that cuBLAS takes.
#pragma once

#include <library_types.h>
#include <stddef.h>
#include <stdint.h>

// 0 for any other type, which the two below must not be given.
size_t number_bytes(cudaDataType type);
double number_at(const void *numbers, int64_t index, cudaDataType type);
// Rounds to the nearest.
void number_set(void *numbers, int64_t index, cudaDataType type, double value);
