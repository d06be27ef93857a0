// Reading users' files, and making their text safe to show. Returned strings are the caller's to
// g_free.
#pragma once

#include "base/error.h"

// A regular file of at most `limit_bytes`. Errors name it as `path`.
GBytes *text_read_bytes(const char *path, gint64 limit_bytes, GError **error);
// The same as valid UTF-8, with Unix line ends and no byte-order mark.
char *text_read(const char *path, gint64 limit_bytes, GError **error);
// Writes a whole file or nothing, making its folder if need be.
bool text_write(const char *path, const char *text, GError **error);
// Writes in place, without waiting for the disk, for a file whose loss costs nothing.
bool text_overwrite(const char *path, const char *text);

// Shows control characters as visible escapes. Line feeds and tabs stay when `multiline`, and
// become spaces otherwise.
char *text_printable(const char *text, bool multiline);
// "; did you mean X?" for the choice nearest to `word`, otherwise a list of the choices. `choices`
// ends with NULL.
char *text_suggest(const char *word, const char *const *choices);
// The start of the sentence after the one that `text` is in, or the text's end.
const char *text_next_sentence(const char *text);
// Whether a file's name ends in one of these extensions, which spaces separate, in any case.
bool text_has_extension(const char *path, const char *extensions);
// Whether `word` stands in `text` as a whole identifier.
bool text_has_word(const char *text, const char *word);
bool text_is_word_char(char c);
// Frees *slot, and stores a copy of `text`, which may be NULL.
void text_replace(char **slot, const char *text);
// Text that the build embedded, by its path under runtime/. Static.
const char *text_asset(const char *path);
