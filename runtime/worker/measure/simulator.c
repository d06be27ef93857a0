#include "worker/measure/simulator.h"

#include "base/text.h"
#include "base/units.h"
#include "model/plan/device.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>

enum {
    PROBE_INSTRUCTIONS = 200 * 1000, // Enough to tell how long a launch will take.
    PROBED_THREADS = 1 << 17,        // A smaller launch is simply tried.
    // A block that is this long for each second of the time limit is taken to be endless.
    BLOCK_INSTRUCTIONS_A_SECOND = 40 * 1000 * 1000,
    // The time limit is meant for a GPU, so a simulation that is getting on may take a few of them.
    LIMITS_FOR_LARGE = 3,
    LIMITS_BEYOND_ANY_CPU = 30,
    RETRY_ENDLESS_SECONDS = 2,
    SIGN_MS = 200,
};

static volatile sig_atomic_t interrupted;

static void note_interruption(G_GNUC_UNUSED int number) {
    interrupted = true;
}

bool simulator_is_interrupted(G_GNUC_UNUSED void *unused) {
    return interrupted;
}

typedef struct {
    Simulator *simulator;
    Check *check;
    GHashTable *pace_s; // For each kernel's name, the seconds that one thread takes.
    gint64 began_ns, launched_ns, signed_ns;
    double expected_s; // Of the launch in hand.
} Pass;

static double seconds_since(gint64 start_ns) {
    return clock_ms_since(start_ns) / 1000;
}

static bool is_stuck(const Pass *pass) {
    double allowed_s = MAX(pass->simulator->limit_s, LIMITS_FOR_LARGE * pass->expected_s);
    return seconds_since(pass->launched_ns) > allowed_s;
}

static bool must_stop(void *data) {
    Pass *pass = data;
    if (clock_ms_since(pass->signed_ns) > SIGN_MS) {
        sign_give(0);
        pass->signed_ns = clock_ns();
    }
    return interrupted || is_stuck(pass) ||
           seconds_since(pass->began_ns) > LIMITS_FOR_LARGE * pass->simulator->limit_s;
}

static double expect_s(Pass *pass, const Op *op, const SimKernel *kernel, SimLaunch launch) {
    if (op_threads(op) < PROBED_THREADS || op->cooperative) return 0;
    double *pace_s = g_hash_table_lookup(pass->pace_s, op->name);
    if (!pace_s) {
        launch.dry = true;
        launch.sample_instructions = PROBE_INSTRUCTIONS;
        gint64 start = clock_ns();
        g_autoptr(SimReport) probe = sim_launch(pass->simulator->last->module, kernel, &launch);
        double share = (double)probe->blocks_run / (double)probe->blocks;
        // A few blocks cannot keep every thread of the host busy, as the whole grid will.
        double threads = probe->blocks_run < 4ULL * launch.threads ? launch.threads : 1;
        pace_s = g_new0(double, 1);
        if (probe->fault.kind == SIM_FAULT_NONE)
            *pace_s = seconds_since(start) / share / threads / op_threads(op);
        g_hash_table_insert(pass->pace_s, (char *)op->name, pace_s);
    }
    return *pace_s * op_threads(op);
}

static void note_too_large(Pass *pass) {
    double limit_s = pass->simulator->limit_s;
    g_autofree char *text = g_strdup_printf("it is too large to simulate whole within the time "
                                            "limit of %g s; choose a smaller size, or "
                                            "raise --timeout",
                                            limit_s);
    text_replace(&pass->check->skipped, text);
    if (pass->expected_s < LIMITS_BEYOND_ANY_CPU * limit_s)
        pass->simulator->outcome.retry_s = limit_s;
}

static void note_endless(Pass *pass, const Op *op, const char *place) {
    double limit_s = pass->simulator->limit_s;
    g_autofree char *text = g_strdup_printf("the kernel %s would not end within the time limit of "
                                            "%g s%s; look for an endless loop, or raise --timeout",
                                            op->name, limit_s, place);
    check_set_fault(pass->check, FAULT_TIMEOUT, 0, text);
    // One thread's long loop costs the simulator a whole warp's work.
    pass->simulator->outcome.retry_s = MIN(limit_s, MAX(RETRY_ENDLESS_SECONDS, limit_s / 4));
}

static void note_fault(Pass *pass, const Op *op, const SimFault *fault) {
    g_autofree char *place =
        fault->place.line ? g_strdup_printf(", on line %d", fault->place.line) : g_strdup("");
    g_autofree char *cause = g_strdup(fault->message ? fault->message : "");
    if (g_str_has_suffix(cause, ".")) cause[strlen(cause) - 1] = '\0';
    if (*cause && !g_ascii_isupper(cause[1])) *cause = g_ascii_tolower(*cause);
    g_autofree char *text = NULL;
    if (fault->kind == SIM_FAULT_ENDLESS ||
        (fault->kind == SIM_FAULT_CANCELLED && is_stuck(pass))) {
        note_endless(pass, op, place);
    } else if (fault->kind == SIM_FAULT_CANCELLED) {
        note_too_large(pass);
    } else if (fault->kind == SIM_FAULT_UNSUPPORTED || fault->kind == SIM_FAULT_MEMORY) {
        text = g_strdup_printf("the simulator stopped in %s%s: %s", op->name, place, cause);
        text_replace(&pass->check->skipped, text);
        pass->simulator->outcome.retry_s = pass->simulator->limit_s;
    } else if (fault->kind == SIM_FAULT_DEADLOCK) {
        text = g_strdup_printf("the threads of %s wait for ever%s", op->name, place);
        text_replace(&pass->check->skipped, text);
    } else {
        const char *kind = fault->kind == SIM_FAULT_ADDRESS ? " with a bad pointer" : "";
        text = g_strdup_printf("the kernel %s crashed%s%s: %s", op->name, kind, place, cause);
        check_set_fault(pass->check, FAULT_CRASH, 0, text);
    }
}

// The simulator drops a store that misses its buffer. A GPU would have made it in a guard band.
static void note_hazards(Simulator *simulator, const SimReport *report) {
    for (unsigned i = 0; i < report->hazard_count; i++) {
        const SimHazard *hazard = &report->hazards[i];
        int buffer = simulation_buffer_at(simulator->last, hazard->array.address);
        simulator->outcome.saw_hazard = true;
        if (hazard->kind != SIM_OUT_OF_BOUNDS || hazard->at.access == SIM_LOAD || buffer < 0)
            continue;
        gint64 element = hazard->array.element_bytes, *reach = simulator->reach[buffer];
        reach[0] = MAX(reach[0], -hazard->lowest_index * element);
        reach[1] =
            MAX(reach[1], (hazard->highest_index + 1) * element - (gint64)hazard->array.bytes);
    }
}

// Returns whether the program goes on.
static bool launch(Pass *pass, const Op *op) {
    Simulator *simulator = pass->simulator;
    const Kernel *reported = report_kernel(simulator->machine.data->report, op->name);
    const SimKernel *kernel = survey_find_kernel(simulator->last->module, reported->symbol);
    if (!kernel) {
        note_fault(pass, op, &(SimFault){SIM_FAULT_UNSUPPORTED, "its PTX is missing"});
        return false;
    }
    SimLaunch launch = simulation_launch(simulator->last, op);
    G_GNUC_UNUSED g_autofree void *arguments = (void *)launch.arguments;
    launch.max_block_instructions = (uint64_t)(simulator->limit_s * BLOCK_INSTRUCTIONS_A_SECOND);
    launch.cancelled = must_stop;
    launch.data = pass;
    pass->launched_ns = clock_ns();
    pass->expected_s = 0;
    pass->expected_s = expect_s(pass, op, kernel, launch);
    if (seconds_since(pass->began_ns) + pass->expected_s > LIMITS_FOR_LARGE * simulator->limit_s) {
        note_too_large(pass);
        return false;
    }
    g_autoptr(SimReport) report = sim_launch(simulator->last->module, kernel, &launch);
    fputs(report->output, stdout);
    note_hazards(simulator, report);
    if (report->fault.kind != SIM_FAULT_NONE) note_fault(pass, op, &report->fault);
    return report->fault.kind == SIM_FAULT_NONE;
}

static bool is_refused(const Data *data, const Op *op) {
    return device_refuses(NULL, report_kernel(data->report, op->name), op);
}

static bool perform_all(Simulator *simulator, Measurement *measurement) {
    const Data *data = simulator->machine.data;
    g_autoptr(GPtrArray) ops = simulation_ops(data->plan);
    g_autoptr(GHashTable) pace_s = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Pass pass = {simulator, &measurement->check, pace_s, clock_ns(), clock_ns(), clock_ns()};
    for (guint i = 0; i < ops->len; i++) {
        const Op *op = g_ptr_array_index(ops, i);
        if (op->kind != OP_LAUNCH) {
            simulation_perform(simulator->last, op);
        } else if (is_refused(data, op)) {
            machine_note_refusal(measurement, data->plan, op, "");
        } else if (!launch(&pass, op)) {
            return false;
        }
    }
    return true;
}

static bool simulator_run(Machine *machine, int start, Measurement *measurement, GError **error) {
    Simulator *simulator = (Simulator *)machine;
    g_auto(Measurement) unwanted = {0};
    g_autoptr(GError) failure = NULL;
    simulation_free(simulator->last);
    g_free(simulator->reach);
    simulator->reach = g_malloc0_n((gsize)machine->data->count + 1, sizeof *simulator->reach);
    simulator->outcome = (Simulated){0};
    simulator->last =
        simulation_new(machine->data, g_mapped_file_get_contents(simulator->ptx), start, &failure);
    if (measurement && g_error_matches(failure, WW_ERROR, ERROR_UNAVAILABLE)) {
        text_replace(&measurement->check.skipped, failure->message);
        simulator->outcome.retry_s = simulator->limit_s;
        return true;
    }
    if (failure) g_propagate_error(error, g_steal_pointer(&failure));
    if (!simulator->last) return false;
    // With no measurement, this repeats a run that ended well.
    return perform_all(simulator, measurement ? measurement : &unwanted) || measurement ||
           error_set(error, interrupted ? ERROR_INPUT : ERROR_LOST,
                     "the kernel ends only for some contents of its unwritten memory");
}

static bool simulator_load(Machine *machine, const Load *load, GError **error) {
    Simulator *simulator = (Simulator *)machine;
    interrupted = false;
    g_clear_pointer(&simulator->last, simulation_free);
    g_clear_pointer(&simulator->ptx, g_mapped_file_unref);
    simulator->limit_s = load->host_limit_s;
    simulator->ptx = g_mapped_file_new(load->kernels.path, false, error);
    return simulator->ptx != NULL;
}

static const char *simulator_output(Machine *machine, int buffer, G_GNUC_UNUSED GError **error) {
    return ((Simulator *)machine)->last->buffers[buffer].host;
}

static bool simulator_guards(Machine *machine, int buffer, guint8 *bands,
                             G_GNUC_UNUSED GError **error) {
    const gint64 *reach = ((Simulator *)machine)->reach[buffer];
    gsize before = (gsize)MIN(reach[0], GUARD_BYTES), after = (gsize)MIN(reach[1], GUARD_BYTES);
    memset(bands, GUARD_BYTE, 2 * (gsize)GUARD_BYTES);
    memset(bands + GUARD_BYTES - before, 0, before + after);
    return true;
}

Simulator *simulator_new(Data *data) {
    Simulator *simulator = g_new0(Simulator, 1);
    data->makes_images = true;
#ifdef __GLIBC__
    // A large buffer's records must be fresh pages, which cost nothing until they are touched.
    // Left to itself, malloc learns to reuse blocks of up to 32 MB, and then clears them whole.
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
    simulator->machine =
        (Machine){data, simulator_load, simulator_run, simulator_output, simulator_guards};
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_interruption, .sa_flags = SA_RESTART},
              NULL);
    return simulator;
}
