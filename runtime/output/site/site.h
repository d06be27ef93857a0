// A folder of static pages: an index, a page for each lesson, and their script and style. They need
// no server and no network.
#pragma once

#include "client/dispatcher.h"

typedef struct Website Website;

Website *site_new(void);
void site_free(Website *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Website, site_free)
// Works out a lesson's page, as lesson.h says. Lessons follow one another in the order added.
bool site_add(Website *site, Dispatcher *dispatcher, Experiment *experiment, GError **error);
// Makes the folder if need be. It writes nothing if that would replace a file that is not from an
// earlier site.
bool site_write(const Website *site, const char *folder, GError **error);
// The lessons whose recordings lack a step, and which show estimates instead.
guint site_count_estimated(const Website *site);
