// Code as it is shown on a page.
#pragma once

#include "explain/lanes/focus.h"
#include "model/run.h"

// The focus's kernel, with the costs in the margin. The focus's line is `marked` or not. What a
// step may hide has the class `counts`.
void web_kernel_source(GString *page, const Focus *focus, bool marked);
// A script's plan as a CUDA program, or a whole program with what each line's calls took.
void web_program(GString *page, const Run *run);
// Each kernel's machine code. Appends nothing for a run that lacks it.
void web_assembly(GString *page, const Run *run);
