#include "explain/findings/method.h"

#include "explain/bars.h"

// A recording would only give the same samples.
static Advice measure_again(const Run *run) {
    if (run->source == SOURCE_RECORDING) return (Advice){ACTION_NONE};
    return (Advice){ACTION_MEASURE_AGAIN, .purpose = "measure again"};
}

void find_gpu_shared(const Run *run, Findings *findings) {
    int others = run->times.others;
    if (others <= 0) return;
    char *text = g_strdup_printf("%d other %s using this GPU, so these times may be too long.",
                                 others, others == 1 ? "program is" : "programs are");
    findings_add(findings, (Finding){.text = text, .advice = measure_again(run)});
}

static bool is_noisy(Stats stats) {
    // A launch and a wait vary by some microseconds on the quietest machine.
    const double usual_ms = 0.004;
    return stats.count >= 5 && stats_spread(stats) > 0.15 &&
           stats.high_ms - stats.low_ms >= usual_ms;
}

void find_noisy(const Run *run, Findings *findings) {
    g_autoptr(GArray) bars = bars_of(run);
    for (guint i = 0; i < bars->len; i++) {
        const Bar *bar = &g_array_index(bars, Bar, i);
        if (!is_noisy(bar->stopwatch)) continue;
        char *text = g_strdup_printf(
            "The samples of %s are noisy: the middle half lie between %s and %s.", bar->title,
            units_time(bar->stopwatch.low_ms).text, units_time(bar->stopwatch.high_ms).text);
        findings_add(findings, (Finding){.text = text, .advice = measure_again(run)});
        return;
    }
}

void find_untraced(const Run *run, Findings *findings) {
    if (run->times.untraced && run->plan->captured) {
        char *text = g_strdup_printf("There is no busy column: %s.", run->times.untraced);
        findings_add(findings, (Finding){.text = text});
        return;
    }
    if (!run->times.untraced) return;
    char *text =
        g_strdup_printf("The busy column comes from gated events, and reads a few µs long: %s.",
                        run->times.untraced);
    findings_add(findings, (Finding){.text = text});
}

void find_no_host_bar(const Run *run, Findings *findings) {
    if (!run->times.no_host) return;
    char *text = g_strdup_printf("There is no host bar: %s.", run->times.no_host);
    findings_add(findings, (Finding){.text = text});
}

void find_kernel_as_host(const Run *run, Findings *findings) {
    if (!run->times.host_by_kernel) return;
    char *text = g_strdup("The CPU bar is only this kernel's source built for one core, so no "
                          "speed-up is claimed over it. Give the script a host function for that.");
    // With no GPU, most scripts that have no host code are only being tried out.
    findings_add(findings, (Finding){.text = text, .minor = run->source == SOURCE_CPU});
}

void find_compiled_by_nvcc(const Run *run, Findings *findings) {
    if (!run->report->by_nvcc || run->plan->captured) return;
    char *text = g_strdup(
        "NVRTC could not take this source, so nvcc compiled it. Edits take a second longer.");
    findings_add(findings, (Finding){.text = text, .minor = true});
}
