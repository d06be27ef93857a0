// The member "program" of a result, as docs/formats.md describes it.
#pragma once

#include "model/product/capture.h"

json_t *program_json(const Capture *capture);
