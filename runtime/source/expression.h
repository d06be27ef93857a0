// A buffer's fill and want expressions as C++, for the native module and for exported programs
// alike.
#pragma once

#include "model/plan/plan.h"

// Whether the expression mentions this buffer by name.
bool expression_uses(const Plan *plan, const char *expression, int buffer);
// The expression as a value of the buffer's type. Free with g_free.
char *expression_value(const Buffer *buffer, const char *expression);
// The header that a plan's 16-bit types need, as an #include line, or "". `text` is other source
// that may use them.
const char *expression_headers(const Plan *plan, const char *text);
// The top of the range of a field's default random contents, which start at 0.
int expression_random_top(Field field);
