// Reads the numbers of a text file, or the samples of a PGM or PPM image.
#pragma once

#include "model/plan/type.h"
#include "script/table.h"

typedef struct {
    DataTable table;  // An image's width and height are in pixels.
    int channels;     // 3 for a colour image.
    int sample_bytes; // Of a binary image, whose samples are at `table.start.at`; or else 0.
} Numbers;

// Whether it has no byte that text never has.
bool numbers_are_text(GBytes *bytes);

// Both borrow the file's name and bytes, which a zero byte must follow.
bool numbers_in_text(const char *name, GBytes *bytes, const TableOptions *options, Numbers *numbers,
                     GError **error);
bool numbers_in_image(const char *name, GBytes *bytes, Numbers *numbers, GError **error);
// Checks that each is a number and suits its field, and gives them to the fields of `type` in turn.
// The last element may be left incomplete.
GBytes *numbers_convert(const Numbers *numbers, const Type *type, GError **error);
