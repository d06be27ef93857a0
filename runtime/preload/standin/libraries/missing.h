#pragma once

// Notes that the program called a function that the stand-in lacks, and returns `status`.
int missing_call(const char *name, int status);
