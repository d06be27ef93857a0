// What `warpwatch record` found on a real GPU for one script: compile reports and products, keyed
// by build and by plan. docs/formats.md describes the file.
#pragma once

#include "model/run.h"

#define RECORDING_FORMAT 2
// Goes up when a plan comes to be measured in another way. Samples from an earlier method still
// play, and `record` replaces them.
#define RECORDING_METHOD 1

typedef struct Recording Recording;

// Where a script's recording belongs. Free with g_free.
char *recording_path(const char *script);
Recording *recording_new(const char *path);
// A file that is not there gives an empty recording; one that is cut short, or of a later format,
// an error. Damage within a line is an error when that line is played.
Recording *recording_open(const char *path, GError **error);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)
// Replaces the file whole, or leaves it as it was.
bool recording_save(const Recording *recording, GError **error);

// The card, or NULL while the recording is empty.
const Device *recording_device(const Recording *recording);
guint recording_plan_count(const Recording *recording);
// The products that it holds for a plan, by today's method.
Goal recording_holds(const Recording *recording, const Plan *plan);
// Takes in a finished run's report and products.
void recording_add(Recording *recording, const Run *run);

// Gives a run the card, the date and the report of a build. Fails with ERROR_UNRECORDED when the
// recording lacks the build.
bool recording_play_build(const Recording *recording, const json_t *build, Run *run,
                          GError **error);
// Gives a run that has its plan each product that is recorded. Fails with ERROR_UNRECORDED when it
// lacks one that the run cannot do without.
bool recording_play_products(const Recording *recording, Run *run, GError **error);
// The Settings of every measurement that has a value for each of `like`'s knobs.
GPtrArray *recording_settings(const Recording *recording, const Settings *like);
