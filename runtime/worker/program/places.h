// From addresses in a program to the lines of the user's files.
#pragma once

#include "model/calls/log.h"
#include "worker/program/binary.h"

// Looks up all the frames of these stacks that are new, with one run of addr2line.
void places_look_up(Binary *binary, const Sources *sources, const LogStack *const *stacks,
                    guint count);
// The user's lines along a stack that has been looked up, as an array of Place from main() inwards.
// It is empty when the stack never passes through them.
GArray *places_along(const Binary *binary, const Sources *sources, const LogStack *stack);
