// How an exported program gets the contents that a script gives by file or by list.
#pragma once

#include "output/writer.h"

// Fills first_x from the buffer's file.
void write_file_contents(Writer *writer, int index);
// Fills first_x with the numbers of the buffer's list.
void write_listed_contents(Writer *writer, int index);
// Points the pointers in the buffer's copy that starts with `holder` at the copies that start with
// `target`. Does nothing for a buffer that holds none.
void write_links(Writer *writer, int index, const char *holder, const char *target);
