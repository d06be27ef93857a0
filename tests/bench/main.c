#include "bench/bench.h"

#include <math.h>
#include <stdio.h>

void series_add(Series *series, double value) {
    series->values[series->count++] = value;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double series_median(Series series) {
    qsort(series.values, (size_t)series.count, sizeof(double), compare);
    return series.count
               ? (series.values[series.count / 2] + series.values[(series.count - 1) / 2]) / 2
               : NAN;
}

void report(const char *what, double figure, double limit, const char *unit, const char *basis) {
    printf("| %s | %s %s | %s %s%s%s | %s |\n", what, units_number(figure).text, unit,
           units_number(limit).text, unit, *basis ? ": " : "", basis,
           isnan(limit + figure) ? "skipped"
           : figure <= limit     ? "met"
                                 : "MISSED");
    fflush(stdout);
}

void report_peer(const char *what, double figure, const char *unit) {
    printf("| %s | %s %s | | %s |\n", what, units_number(figure).text, unit,
           isnan(figure) ? "skipped" : "");
    fflush(stdout);
}

const char *build_with_nvcc(const char *source, const char *name, const char *flag) {
    if (!keep(g_find_program_in_path("nvcc"))) return NULL;
    assert_outcome(RUN("nvcc", source, "-o", name, flag), 0, "");
    return text_of("./%s", name);
}

const char *peers_run(const char *part) {
    if (!keep(g_find_program_in_path("python3"))) return "";
    return RUN("python3", in_source("tests/bench/peers.py"), part).out;
}

double peers_read(const char *output, const char *name) {
    const char *figure = capture(output, text_of("^%s (\\S+)", name));
    return figure ? g_ascii_strtod(figure, NULL) : NAN;
}

double peer_figure(const char *name) {
    static char output[4096];
    if (!*output) g_strlcpy(output, peers_run("timers"), sizeof output);
    return peers_read(output, name);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
        bool needs_gpu;
    } sections[] = {{"keys", bench_keys, false},
                    {"latency", bench_latency, true},
                    {"edit-wait", bench_edit_wait, true},
                    {"accuracy", bench_accuracy, true},
                    {"export", bench_export, true},
                    {"class", bench_class, true},
                    {"idle", bench_idle, false},
                    {"grading", bench_grading, false},
                    {"grading-scale", bench_grading_scale, false},
                    {"scale", bench_scale, true},
                    {"input", bench_input, false},
                    {"recording", bench_recording, false},
                    {"edits", bench_edits_to_counts, false},
                    {"inspection", bench_inspection, false},
                    {"simulator", bench_simulator, false},
                    {"capture", bench_capture, true},
                    {"program-edits", bench_program_edits, false}};
    enter_new_home();
    const char *card =
        has_gpu() ? capture(WARPWATCH("doctor").out, "device +0: ([^,]*)") : "no GPU";
    printf("%s, %u CPU cores\n\n| What | Measured | At most | |\n|---|---|---|---|\n", card,
           g_get_num_processors());
    leave_home();
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (argc > 1 && !g_strv_contains((const char *const *)argv, sections[i].name)) continue;
        enter_new_home();
        if (has_gpu() || !sections[i].needs_gpu) {
            sections[i].run();
        } else {
            printf("| %s | | | skipped: needs a GPU |\n", sections[i].name);
        }
        leave_home();
    }
    return 0;
}
