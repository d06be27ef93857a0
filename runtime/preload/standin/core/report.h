// Writes the report that standin.h describes.
#pragma once

#include <stdbool.h>

// Counts a launch, and writes the report if that is `urgent` or the last was some time ago.
void report_launch(bool sampled, bool urgent);
