// Works the model's constants out from the figures of the microbenchmarks.
#pragma once

#include "estimate/profile.h"

// Returns NULL, or the static name of a figure that the profile's "kernels" lack.
const char *constants_derive(CardProfile *profile);
