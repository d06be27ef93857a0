// Measures the profile of a GPU, and tests it on kernels that it was not made from.
#pragma once

#include "client/dispatcher.h"

// The profile's text, which card_profile_open reads. Free with g_free.
char *calibration_measure(DispatcherOptions options, GError **error);
