// What a kernel's symbol says of it.
#pragma once

#include <stdbool.h>

// Such as "reduce<float, 256>", with no return type or parameters. Free with g_free.
char *symbol_source_name(const char *symbol);
// Whether it is one of Thrust's or CUB's own kernels.
bool symbol_is_toolkits(const char *symbol);
// Whether two builds of a source mean the same kernel by these.
bool symbol_equal(const char *one, const char *other);
