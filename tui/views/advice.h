// A finding's advice as the key that acts on it.
#pragma once

#include "explain/findings/finding.h"
#include "views/view.h"

// The finding's text, then the key, if one would do it from this scene. Free with g_free.
char *advice_sentence(const Scene *scene, const Finding *finding);
