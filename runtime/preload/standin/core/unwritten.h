// Sees whether the host reads what a copy gave it though nothing had written it.
//
// A few of the pages that hold such bytes are protected, and each instruction that touches one is
// let through alone. A system call that is given a protected page fails, so this is done only in a
// run of its own, whose output and files nobody sees.
#pragma once

#include <stdint.h>

// Follows a copy from device memory to the host's.
void unwritten_watch(uint64_t to, uint64_t from, uint64_t bytes);
// The stand-in uses such pages freely, so this is called as each call returns.
void unwritten_arm(void);
// Notes what became of each copy's bytes.
void unwritten_finish(void);
