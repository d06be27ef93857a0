// Placeholders in a step's text: {kernel.stopwatch_ms} quotes a measurement, {a / b} a ratio, and
// {{ is a brace.
#pragma once

#include "model/plan/settings.h"

// What is wrong with a placeholder, as far as can be told before measuring; or NULL. Free with
// g_free.
char *placeholder_problem(const char *text, const Settings *settings, bool may_have_labels);
// The text with its figures from `values`. `pending`, if given, stands for those that it lacks.
// *problem, if given, gets a description of the first path that leads nowhere. Free both with
// g_free.
char *placeholder_fill(const char *text, const json_t *values, const char *pending, char **problem);
// What stands between the braces of each, without spaces. Free with g_strfreev.
GStrv placeholder_list(const char *text);
// The figure or the ratio that one of those names, or NaN.
double placeholder_number(const char *inside, const json_t *values);
