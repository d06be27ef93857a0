// Findings about the data that a run was given.
#pragma once

#include "explain/findings/finding.h"

void find_file_unread(const Run *run, Findings *findings);
