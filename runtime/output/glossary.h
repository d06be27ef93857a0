// The course's terms, from text/glossary.txt. A line there is "term|other,spellings|meaning".
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name, *meaning;
    bool used; // The text that was given has it.
} Term;

typedef struct {
    GArray *terms; // Of Term, in the order of the alphabet.
    GStringChunk *strings;
} Glossary;

Glossary glossary_for(const char *text);
void glossary_clear(Glossary *glossary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Glossary, glossary_clear)
