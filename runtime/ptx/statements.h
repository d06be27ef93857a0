// A function's instructions and labels as they are written, for people to read.
#pragma once

#include "ptx/source.h"

typedef struct {
    const char *text; // In the source's text, without its semicolon. It may span lines.
    size_t length;
    SimPlace place; // As the last .loc gives it, in whoever's file.
} PtxStatement;

// An array of PtxStatement.
GArray *ptx_statements(const PtxSource *source, const PtxFunction *function);
