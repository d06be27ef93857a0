// A program's files as the worker sees them: where they lie, and what their lines say.
#pragma once

#include "model/code/tokens.h"
#include "model/inspection/inspection.h"
#include "source/recipe.h"

typedef struct {
    const char *name; // As the user spells it. A Place's file is this very pointer.
    const char *path; // On the user's machine.
    char *text;       // Empty for a library.
    GArray *tokens;   // Of Token.
    GArray *lines;    // Of int: the line of each token.
} SourceFile;

typedef struct {
    Recipe *recipe;
    char *root; // What stands before the user's paths here: empty unless the files are laid out
                // again.
    SourceFile *files;
    guint count;
} Sources;

// Some of a file's tokens.
typedef struct {
    const Token *first, *end;
} Phrase;

// Takes the recipe. One that travelled or was rewritten is first laid out in the temporary folder,
// from the paths that `contents` gives for its digests.
Sources *sources_new(Recipe *recipe, const json_t *contents, GError **error);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)
// Whether the files still hold what the recipe says.
bool sources_are_unchanged(const Sources *sources);

// Where a path of the user's machine lies here, for the build and for the running program. Free
// with g_free.
char *sources_locate(const Sources *sources, const char *path);
char *sources_locate_data(const Sources *sources, const char *path);
// The file that a compiler's path means, in a build that was made under `root`; NULL for one that
// is not the user's.
const SourceFile *sources_find(const Sources *sources, const char *root, const char *path);
// All the text, with #line marks. Free with g_free.
char *sources_gather(const Sources *sources);
bool sources_mention(const Sources *sources, const char *text);
// The first place that has one of these words, which spaces separate; line 0 if none has.
Place sources_find_word(const Sources *sources, const char *words, const Token **found);
// The line at a place, and the rest of its last statement. Empty for a place that is not known.
Phrase sources_statement(const Sources *sources, Place place);
// From that line to the end of its file.
Phrase sources_rest(const Sources *sources, Place place);
// The first token that is this word or mark, or NULL.
const Token *phrase_find(Phrase phrase, const char *text);
// The nth argument of the first call of a function whose name starts so. Empty if there is none.
Phrase phrase_argument(Phrase phrase, const char *function, int nth);
// Its tokens with nothing between them but the source's own blanks. Free with g_free.
char *phrase_text(Phrase phrase);
