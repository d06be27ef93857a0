// Each command returns its exit status, and sets `error` when that is EXIT_TROUBLE for a reason not
// yet printed.
#pragma once

#include "commands/print.h"
#include "options.h"

int command_explore(const Options *options, GError **error);
int command_list(const Options *options, GError **error);
int command_run(const Options *options, GError **error);
int command_inspect(const Options *options, GError **error);
int command_sweep(const Options *options, GError **error);
int command_compare(const Options *options, GError **error);
int command_check(const Options *options, GError **error);
int command_export(const Options *options, GError **error);
int command_publish(const Options *options, GError **error);
int command_record(const Options *options, GError **error);
int command_grade(const Options *options, GError **error);
int command_handout(const Options *options, GError **error);
int command_new(const Options *options, GError **error);
int command_report(const Options *options, GError **error);
int command_calibrate(const Options *options, GError **error);
int command_doctor(const Options *options, GError **error);

// What the commands about one experiment start from.
typedef struct {
    Dispatcher *dispatcher;
    Experiment *experiment;
    Settings *settings;
} Subject;

bool subject_open(Subject *subject, const Options *options, const char *operand, GError **error);
void subject_clear(Subject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)
// Fails with the run's error, if it has one; otherwise says on standard error why it is not live,
// if that was unasked.
bool subject_accept(const Subject *subject, const Options *options, const Run *run, GError **error);
// The exit status for a run's result.
int status_of(const Run *run);
