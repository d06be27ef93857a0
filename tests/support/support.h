// What the tests share. Each test has a folder of its own, which is also its home and its working
// directory.
#pragma once

#include "base/text.h"
#include "client/dispatcher.h"

// Adds a test. Unless it calls need_gpu, the programs that it starts see no GPU.
void add_test(const char *path, void (*test)(void));
#define TEST(group, name)                                                                          \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        add_test("/" group "/" #name, name);                                                       \
    }                                                                                              \
    static void name(void)
int run_tests(int argc, char **argv);
void enter_new_home(void);
void leave_home(void);

// Each of these marks the test as skipped, and returns false, when what it needs is missing.
bool need_worker(void);
bool need_gpu(void);
bool need_program(const char *name);
bool has_gpu(void);

// Strings from these last until the test ends.
const char *text_of(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *keep(char *text);
const char *in_source(const char *path);
const char *in_build(const char *path);
const char *read_file(const char *path);
// Returns the path.
const char *write_file(const char *path, const char *text);
const char *replace(const char *text, const char *from, const char *to);
// The first group of a match, or NULL.
const char *capture(const char *text, const char *pattern);
// A count from the environment, so that a long run can be asked for.
int rounds(const char *variable, int usual);

bool says(const char *text, const char *pattern);
void check_says(const char *text, const char *pattern, bool wanted, const char *file, int line);
#define assert_says(text, pattern) check_says(text, pattern, true, __FILE__, __LINE__)
#define assert_lacks(text, pattern) check_says(text, pattern, false, __FILE__, __LINE__)

typedef struct {
    int status;
    const char *out, *err, *all;
    const json_t *json; // Of standard output, or NULL.
} Outcome;

Outcome run_program(const char *const *argv);
#define RUN(...) run_program((const char *const[]){__VA_ARGS__, NULL})
#define WARPWATCH(...) RUN(in_build("warpwatch"), __VA_ARGS__)
// For playing a whole course whose recordings lack inspections, which would take minutes to work
// out.
#define NO_WORKER "--worker", "/bin/false"
void check_outcome(Outcome outcome, int status, const char *pattern, const char *file, int line);
#define assert_outcome(outcome, status, pattern)                                                   \
    check_outcome(outcome, status, pattern, __FILE__, __LINE__)
// A number of a result, in microseconds if its name ends in _ms.
double phase_figure(Outcome outcome, const char *phase, const char *name);

// The processes that this test started, directly or not, and whose name matches.
GArray *own_processes(const char *name_pattern);
void assert_no_process_is_left(void);

// On the GPU source, with one setting changed, as by "sync=off".
Run *measure(Dispatcher *dispatcher, Experiment *experiment, const char *assignment);
// A lesson, by its name, as it was recorded with settings such as "sync=off,size=1000".
Run *recorded_run(const char *lesson, const char *assignments);
// A vector add of 1,000 ints, with a host baseline. Its kernel's body is on line 6.
extern const char *const small_script;
