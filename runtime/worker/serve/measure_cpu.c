#include "worker/serve/measure_cpu.h"

#include "base/text.h"
#include "source/modules.h"
#include "worker/serve/inspecting.h"
#include "worker/serve/measure_host.h"

#include <string.h>

enum { KERNEL_AS_HOST_SECONDS = 2 };

// Builds the kernels for the CPU. Where that cannot be done, *why says so and the job goes on.
static const Blob *build_for_cpu(Job *job, char **why) {
    g_autofree char *source = modules_cpu_source(job->plan->build);
    const Blob *module = builds_native(&job->worker->builds, CHILD_CPU_BUILDER, source,
                                       job->plan->script, &job->error);
    if (module || !g_error_matches(job->error, WW_ERROR, ERROR_INPUT)) return module;
    const char *message = job->error->message, *cause = strstr(message, ": ");
    if (text_has_word(source, "asm") || text_has_word(source, "__asm__"))
        cause = ": it holds inline PTX";
    if (strstr(message, "this_grid") || strstr(message, "grid_group"))
        cause = ": it needs all its blocks to run at once";
    cause = cause ? cause + 2 : message;
    *why =
        g_strdup_printf("the CPU cannot run this kernel (%.*s)", (int)strcspn(cause, "\n"), cause);
    g_clear_error(&job->error);
    return NULL;
}

static bool any_cooperates(const Job *job) {
    FOR_EACH_OP (op, job->plan->program) {
        if (op->kind == OP_LAUNCH && report_kernel(job->report, op->name)->cooperates) return true;
    }
    return false;
}

static bool has_timed_launch(const Plan *plan) {
    FOR_EACH_OP (op, plan->program) {
        if (op_is_timed_launch(op)) return true;
    }
    return false;
}

static char *kernel_as_host_key(const Job *job) {
    json_t *work = json_array();
    FOR_EACH_OP (op, job->plan->program) {
        const OpTraits *traits = op_traits(op->kind);
        if (traits->works && !traits->transfers) json_array_append(work, op->json);
    }
    return job_key(json_pack("[soo]", job->data_key, build_to_json(job->plan->build), work));
}

// A kernel that crashes or crawls on the CPU may be sound on the GPU, so that is a note here and no
// fault. The check is set aside meanwhile, to keep it clear of what these runs print and suffer.
static void sample_kernel_as_host(Job *job, HostSamples *kept) {
    Check *check = &job->measurement.check;
    Check real = *check;
    *check = (Check){0};
    char **why = &kept->times.no_host;
    const Blob *module = build_for_cpu(job, why);
    double limit_s = MIN(job->request->timeout_s, KERNEL_AS_HOST_SECONDS);
    bool going = module && job_load(job, CHILD_CPU, module);
    while (going && !measure_host_is_settled(job, kept)) {
        int before = times_count(&kept->times, COLUMN_STOPWATCH, WATCH_HOST);
        // A launch that is refused gives no sample.
        going = measure_host_batch(job, CHILD_CPU, module, limit_s, kept) &&
                times_count(&kept->times, COLUMN_STOPWATCH, WATCH_HOST) > before;
    }
    if (check->fault.kind == FAULT_TIMEOUT)
        text_replace(why, "the kernel takes too long on the CPU");
    if (check->fault.kind == FAULT_CRASH) text_replace(why, "the kernel crashes on the CPU");
    if (job->error && job->error->domain == WW_ERROR) {
        text_replace(why, job->error->message);
        g_clear_error(&job->error);
    }
    check_clear(check);
    *check = real;
}

bool measure_kernel_as_host(Job *job) {
    const Check *check = &job->measurement.check;
    if (any_cooperates(job)) {
        char **why = &job->measurement.times.no_host;
        if (!*why)
            *why = g_strdup("its threads wait for one another, which a CPU can only act out");
        return true;
    }
    if (!has_timed_launch(job->plan) || check->fault.kind != FAULT_NONE || check->skipped)
        return true;
    g_autofree char *key = kernel_as_host_key(job);
    HostSamples *kept = worker_host_samples(job->worker, key);
    if (!measure_host_is_settled(job, kept)) {
        job_publish(job);
        job_progress(job, "timing the kernel on the CPU");
        sample_kernel_as_host(job, kept);
    }
    measure_host_show(job, kept);
    return !job->error;
}

bool measure_on_cpu(Job *job) {
    const Check *check = &job->measurement.check;
    if (!inspecting_first_look(job) || !measure_host_start(job)) return false;
    job_publish(job);
    job_progress(job, "checking the kernel in the simulator");
    if (!inspecting_run_for_check(job)) return false;
    if (check->fault.kind != FAULT_NONE && check->fault.kind != FAULT_REFUSED) return false;
    return check->skipped || job_verify(job, CHILD_SIMULATOR);
}
