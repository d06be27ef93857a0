// Reads the numbers of a text file, or the samples of a PGM or PPM image.
#pragma once

#include "base/error.h"
#include "model/plan/type.h"

// A place among them. It borrows the file's name and bytes, and may be copied to read twice.
typedef struct {
    const char *name; // For errors.
    const char *at, *end;
    int line;
    int sample_bytes; // Of a binary image; 0 where the numbers are written out.
    gint64 count, width, height, channels;
} Numbers;

// Whether it has no byte that text never has.
bool numbers_are_text(GBytes *bytes);
// Whether it starts as a PGM or PPM image does.
bool numbers_are_image(GBytes *bytes);

// Numbers are parted by blanks, commas or semicolons, and # starts a comment. The width is the
// count of the first row, and the height that of the rows. They are not yet checked.
Numbers numbers_in_text(const char *name, GBytes *bytes, int header_lines);
bool numbers_in_image(const char *name, GBytes *bytes, Numbers *numbers, GError **error);
// Checks that each is a number and suits its field, and gives them to the fields of `type` in turn.
// The last element may be left incomplete.
GBytes *numbers_convert(Numbers numbers, const Type *type, GError **error);
