// Whether two runs gave the same output. docs/comparing.md says what counts as evidence.
#pragma once

#include "model/run.h"

typedef enum {
    AGREEMENT_EXACT,
    AGREEMENT_CLOSE,   // Within their tolerance.
    AGREEMENT_PRINTED, // Programs print the same, times apart, and there is no better evidence.
    AGREEMENT_UNKNOWN,
    AGREEMENT_DIFFERENT,
} AgreementKind;

typedef struct {
    AgreementKind kind;
    const char *why;    // Why it is unknown, as a clause. Static.
    const char *buffer; // A script's first output that differs, or NULL. It is `b`'s string.
} Agreement;

// Both runs must have data.
Agreement agreement_of(const Run *a, const Run *b);
bool agreement_is_same(Agreement agreement);
// "exact" and the like, for JSON.
const char *agreement_name(Agreement agreement);
