// A wasteful line's pattern and its cure, in the user's own terms. The caller frees the sentences.
#pragma once

#include "model/inspection/inspection.h"

typedef char *AccessWords(const InspectedKernel *kernel, const KernelLine *line,
                          const Access *access);

AccessWords tell_uncoalesced, tell_bank_conflicts, tell_atomic_contention, tell_local_memory;
char *tell_divergence(const InspectedKernel *kernel, const KernelLine *line);
