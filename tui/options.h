// The command line.
#pragma once

#include "client/dispatcher.h"

enum { EXIT_FINE = 0, EXIT_NOT_SO = 1, EXIT_TROUBLE = 2 };

// The options that a command takes, in groups.
typedef enum {
    TAKES_SETTINGS = 1 << 0,
    TAKES_SOURCE = 1 << 1,
    TAKES_WORKER = 1 << 2,
    TAKES_FORMAT = 1 << 3,
    TAKES_OUTPUT = 1 << 4,
    TAKES_RECORD = 1 << 5,
    TAKES_FROM = 1 << 6,
    TAKES_SCREEN = 1 << 7,
    TAKES_STRICT = 1 << 8,
    TAKES_GRADING = 1 << 9,
    TAKES_INSPECT = 1 << 12,
    TAKES_PAIR = 1 << 14, // Its operands are two experiments, and never one program's files.
    TAKES_HTML = 1 << 15,
} OptionGroups;

typedef struct {
    GStrv operands, sets;
    char *source_name, *via, *worker, *output, *from, *theme, *input;
    int step, device; // The step counts from 1; 0 when none was given.
    double timeout_s, budget_s;
    gboolean every_block;
    gboolean json, csv, html, fresh, strict, present, ascii, version;
    Source source;
    char *card_name;
    CardProfile *card;     // NULL when none was named.
    Invocation invocation; // For a whole program.
    char *format;
    int jobs; // 0 for one a core.
    gboolean exercise, reveal;
} Options;

// `usage` is what follows the program's name in --help, which prints and exits.
bool options_parse(Options *options, char **arguments, OptionGroups takes, const char *usage,
                   const char *summary, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

// It borrows from the options.
DispatcherOptions options_for_dispatcher(const Options *options, int most_samples);
// A lab with its worker started. It borrows from the options.
Dispatcher *options_dispatcher(const Options *options, int most_samples, GError **error);
// The experiment's settings after --step and --set.
Settings *options_settings(const Options *options, Experiment *experiment, GError **error);
