// Estimates with no GPU: against measured times, their limits and cures, and the cards' profiles.
#include "client/ladder.h"
#include "estimate/cubin.h"
#include "model/products.h"
#include "support/support.h"

#include <math.h>

// The body of k is on line 3 and after.
static const char *const script =
    "return { host = false, kernel = [=[__global__ void k(const float *in, float *out, int n) {\n"
    "  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n"
    "  %s\n"
    "}]=], program = function(gpu)\n"
    "  local n = %d\n"
    "  gpu.launch('k', { grid = n // 256, block = 256 }, gpu.input('in', 'float', n, { fill = 1 "
    "}),\n"
    "    gpu.inout('out', 'float', n, { fill = 0, unchecked = 'only its time matters' }), n)\n"
    "end }\n";

enum { SMALL = 1 << 10, MIDDLE = 1 << 20, LARGE = 1 << 24, FIRST_LINE = 3 };

static Dispatcher *new_dispatcher(bool only_estimates) {
    return dispatcher_new((DispatcherOptions){.worker = in_build("warpwatch-worker"),
                                              .device = -1,
                                              .timeout_s = 10,
                                              .only_estimates = only_estimates});
}

static Run *run_body(Dispatcher *dispatcher, const char *body, int size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment =
        experiment_open_text("k.lua", text_of(script, body, size), &error);
    g_assert_no_error(error);
    Run *run = dispatcher_run(dispatcher, experiment, experiment->defaults, SOURCE_CPU,
                              1U << PRODUCT_INSPECTION);
    g_assert_no_error(run->error);
    g_assert_nonnull(run->inspection);
    return run;
}

static double busy_ms(const Run *run) {
    g_assert_nonnull(ladder_estimate(run));
    return ladder_estimate(run)->busy_ms;
}

// Each was measured on an H100, and blur's tiled variant, with the fewest loads, is the slower.
TEST("estimates", ranges_hold_measured_times) {
    static const char *const names[] = {"blur", "lookup"};
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = new_dispatcher(true);
    const char *times = read_file(in_source("tests/bench/estimates/classic/times.csv"));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = in_source(text_of("tests/bench/estimates/classic/%s.lua", names[i]));
        g_autoptr(Experiment) ladder = experiment_open(path, NULL, NULL);
        g_autoptr(GPtrArray) rungs = ladder_rungs(ladder, NULL);
        for (guint rung = 0; rung < rungs->len; rung++) {
            g_autoptr(Run) run = dispatcher_run(dispatcher, ladder, rungs->pdata[rung], SOURCE_CPU,
                                                1U << PRODUCT_INSPECTION);
            g_autoptr(json_t) knobs = settings_to_json(rungs->pdata[rung], NULL);
            const char *row = text_of("%s,%s,%.0f,H100,([0-9.]+)", names[i],
                                      json_text(knobs, "variant"), json_number(knobs, "size"));
            double measured_ms = g_ascii_strtod(capture(times, row), NULL) / 1e3;
            g_test_message("%s: %g ms", row, busy_ms(run));
            g_assert_cmpfloat(ladder_estimate(run)->low_ms, <, measured_ms);
            g_assert_cmpfloat(ladder_estimate(run)->high_ms, >, measured_ms);
        }
    }
}

#define ROUNDS(first, step) first " for (int k = 0; k < 256; k++) " step "; out[i] = x;"

TEST("estimates", each_limit_is_named) {
    static const struct {
        const char *limit, *body;
        int size;
    } kernels[] = {
        {"launch", "out[i] = in[i];", SMALL},
        {"dram", "out[i] += in[i];", LARGE},
        {"l2", "out[i * 4099u % n] = in[i];", MIDDLE},
        {"l1", ROUNDS("float x = 0;", "x += in[t % 32 * 32 + k % 32]"), MIDDLE},
        {"shared",
         ROUNDS("__shared__ float s[1280]; s[t] = in[i]; __syncthreads(); float x = 0;",
                "x += s[t % 32 * 32 + k]"),
         MIDDLE},
        {"issue", ROUNDS("unsigned x = in[i];", "x = (x ^ x >> 7) + k"), MIDDLE},
        {"float", ROUNDS("float x = in[i];", "x = x * x + 0.1f"), MIDDLE},
        {"double", ROUNDS("double x = in[i];", "x = x * x + 0.1"), MIDDLE},
        {"special", ROUNDS("float x = in[i];", "x = __sinf(x)"), MIDDLE},
        {"atomics", "atomicAdd(out, in[i]);", MIDDLE},
        {"latency", ROUNDS("int x = i;", "x = (x + 64 * (int)__ldcg(&in[x])) % n"), SMALL},
    };
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = new_dispatcher(true);
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        g_autoptr(Run) run = run_body(dispatcher, kernels[i].body, kernels[i].size);
        g_assert_cmpfloat(busy_ms(run), >, 0);
        g_assert_cmpstr(limit_name(ladder_estimate(run)->limit), ==, kernels[i].limit);
    }
}

// What a cure is said to save is near what the cured kernel's own estimate shows.
TEST("estimates", cures_are_priced) {
    static const struct {
        CureKind cure;
        const char *flawed, *cured;
    } kernels[] = {
        {CURE_UNCOALESCED, "out[i % 1024 * 1024 + i / 1024] = in[i];", "out[i] = in[i];"},
        {CURE_BANK_CONFLICTS,
         ROUNDS("__shared__ volatile float s[1280]; float x = 0;", "x += s[t % 32 * 32 + k]"),
         ROUNDS("__shared__ volatile float s[1280]; float x = 0;", "x += s[t % 32 + k]")},
        {CURE_CONTENTION, "atomicAdd(out, in[i]);", "atomicAdd(out + i, in[i]);"},
        {CURE_DOUBLES, ROUNDS("float x = in[i];", "x = x * 0.3 + 0.1"),
         ROUNDS("float x = in[i];", "x = x * 0.3f + 0.1f")},
        {CURE_DIVERGENCE,
         "float x = in[i]; if (t % 8 == 0) for (int k = 0; k < n / 2048; k++) x = x * x + k; "
         "out[i] = x;",
         "float x = in[i]; if (t < 32) for (int k = 0; k < n / 2048; k++) x = x * x + k; out[i] = "
         "x;"},
    };
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = new_dispatcher(true);
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        g_autoptr(Run) flawed = run_body(dispatcher, kernels[i].flawed, MIDDLE);
        g_autoptr(Run) cured = run_body(dispatcher, kernels[i].cured, MIDDLE);
        Place place = {"k.lua", FIRST_LINE};
        double saved_ms = busy_ms(flawed) - busy_ms(cured);
        g_test_message("%s saves %g ms", cure_name(kernels[i].cure), saved_ms);
        g_assert_cmpfloat(saved_ms, >, busy_ms(flawed) / 3);
        g_assert_cmpfloat_with_epsilon(
            inspection_saves_ms(flawed->inspection->kernels, kernels[i].cure, place), saved_ms,
            saved_ms / 3);
        g_assert_cmpfloat(inspection_saves_ms(cured->inspection->kernels, kernels[i].cure, place),
                          ==, 0);
    }
}

// The assembler keeps the variable in a register, and then drops the loop.
TEST("estimates", the_machine_code_is_followed) {
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = new_dispatcher(true);
    g_autoptr(Run) run = run_body(
        dispatcher,
        "volatile int idle = 0; for (int k = 0; k < 2000; k++) idle = k;\n out[i] = in[i];",
        MIDDLE);
    g_autoptr(Run) plain = run_body(dispatcher, "out[i] = in[i];", MIDDLE);
    g_assert_cmpfloat(busy_ms(run), <, 2 * busy_ms(plain));
}

// An H100 takes 51.9 µs for it, as the program's recording has it.
TEST("estimates", a_remainder_is_not_taken_for_an_unrolled_loop) {
    if (!need_worker()) return;
    Outcome outcome = WARPWATCH("inspect", in_source("experiments/programs/smooth.cu"), "--source",
                                "cpu", "--json");
    const json_t *kernel = json_object_get(json_object_get(outcome.json, "kernels"), "smooth");
    const json_t *estimate = json_object_get(kernel, "estimate");
    g_assert_cmpfloat(json_number(estimate, "low_ms"), <, 0.0519);
    g_assert_cmpfloat(json_number(estimate, "high_ms"), >, 0.0519);
}

TEST("estimates", an_endless_kernel_is_declined) {
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = new_dispatcher(true);
    g_autoptr(Run) run =
        run_body(dispatcher, "for (int k = in[i]; k > 0; k = k / 2 + 1) out[i] += k;", SMALL);
    g_assert_null(ladder_estimate(run));
    assert_says(run->inspection->kernels->estimate.declined, "block");
}

TEST("estimates", recordings_hold_none) {
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = new_dispatcher(false);
    g_autoptr(Run) run = run_body(dispatcher, "out[i] = in[i];", SMALL);
    g_autoptr(json_t) stored = json_object();
    products_write(run, KEYED_BY_WORK, stored);
    g_assert_cmpfloat(busy_ms(run), >, 0);
    assert_says(keep(json_line(stored)), "blocks_run");
    assert_lacks(keep(json_line(stored)), "estimate|busy");
}

static const json_t *kernel_of(Outcome outcome) {
    g_assert_cmpint(outcome.status, ==, 0);
    return json_object_get(json_object_get(outcome.json, "kernels"), "k");
}

static double kernel_ms(Outcome outcome) {
    return json_number(json_object_get(kernel_of(outcome), "estimate"), "busy_ms");
}

static double share_of_line(Outcome outcome, int number) {
    size_t index;
    const json_t *line;
    json_array_foreach (json_object_get(kernel_of(outcome), "lines"), index, line) {
        if (json_int(line, "line") == number) return json_number(line, "share");
    }
    return 0;
}

#define EXPONENTIAL "float x = in[i];\n x = exp(exp((double)x));\n out[i] = x + 1;"

TEST("estimates", a_program_gets_what_a_script_does) {
    if (!need_worker() || !need_program("nvcc")) return;
    write_file("k.lua", text_of(script, EXPONENTIAL, MIDDLE));
    write_file("k.cu",
               "__global__ void k(const float *in, float *out, int n) {\n"
               "  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n" EXPONENTIAL "\n}\n"
               "#include <cstdio>\n"
               "int main() {\n"
               "  int n = 1 << 20; float *in, *out; cudaDeviceProp card;\n"
               "  cudaMalloc(&in, 4 * n); cudaMalloc(&out, 4 * n); cudaMemset(in, 0, 4 * n);\n"
               "  for (int r = 0; r < 3; r++) k<<<n / 256, 256>>>(in, out, n);\n"
               "  cudaDeviceSynchronize(); cudaGetDeviceProperties(&card, 0); puts(card.name);\n"
               "}\n");
    Outcome scripted = WARPWATCH("inspect", "k.lua", "--json", "--card", "h200");
    Outcome program = WARPWATCH("run", "k.cu", "--json", "--card", "h200");
    assert_says(json_text(program.json, "output"), "H200");
    g_assert_cmpstr(json_text(json_object_get(program.json, "estimate"), "card"), ==,
                    "NVIDIA H200");
    g_assert_true(isnan(phase_figure(program, "kernel", "busy_ms")));
    g_assert_cmpfloat_with_epsilon(kernel_ms(program), 3 * kernel_ms(scripted),
                                   kernel_ms(program) / 10);
    g_assert_cmpfloat(share_of_line(scripted, FIRST_LINE + 1), >, 0.7);
    g_assert_cmpfloat(share_of_line(program, FIRST_LINE + 1), >, 0.7);
}

TEST("estimates", a_file_is_a_card) {
    if (!need_worker()) return;
    write_file("k.lua", text_of(script, "out[i] += in[i];", LARGE));
    write_file("lab.json", read_file(in_source("experiments/cards/h200.json")));
    double usual_ms = kernel_ms(WARPWATCH("inspect", "k.lua", "--json"));
    double named_ms = kernel_ms(WARPWATCH("inspect", "k.lua", "--json", "--card", "h200"));
    g_assert_cmpfloat(kernel_ms(WARPWATCH("inspect", "k.lua", "--json", "--card", "lab.json")), ==,
                      named_ms);
    g_assert_cmpfloat(named_ms, <, 0.85 * usual_ms); // Its memory is the quicker.
}

TEST("estimates", bad_profiles_are_refused) {
    static const char *const damage[][3] = {
        {"\"format\": 1", "\"format\": 2", "lab.json: the profile has format 2"},
        {"\"format\": 1,", "\"format\": 1", "lab.json:3: .*JSON"},
        {"\"format\": 1,", "", "lab.json: this is no card's profile"},
        {"\"sms\": 132", "\"sms\": 0", "lab.json: device.sms must be"},
        {"\"clock_mhz\": ", "\"clock_mhz\": -", "lab.json: kernels.clock_mhz must be a number"},
        {"\"l1_latency_cycles\"", "\"other\"", "lab.json: .* lacks kernels.l1_latency_cycles"},
        {"\"launch_gap_us\"", "\"other\"", "lab.json: .* lacks route.launch_gap_us"},
        {"\"read_us_by_set\": [", "\"read_us_by_set\": [[1e11, 1], ", "read_us_by_set .* x rising"},
    };
    const char *sound = read_file(in_source("experiments/cards/h100.json"));
    write_file("k.lua", small_script);
    for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
        write_file("lab.json", replace(sound, damage[i][0], damage[i][1]));
        assert_outcome(WARPWATCH("run", "k.lua", "--card", "lab.json"), 2, damage[i][2]);
    }
    assert_outcome(WARPWATCH("run", "k.lua", "--card", "t4"), 2, "choose h100 or h200");
    assert_outcome(WARPWATCH("run", "k.lua", "--card", "none.json"), 2, "none.json");
}

TEST("estimates", a_damaged_cubin_is_declined) {
    static const char header[64] = "\177ELF\2\1\1";
    for (gsize size = 0; size <= sizeof header; size += 16) {
        g_autoptr(GBytes) cubin = g_bytes_new_static(header, size);
        g_autoptr(GError) error = NULL;
        g_assert_null(machine_code_read(cubin, "k", &error));
        g_assert_nonnull(error);
    }
}

TEST("estimates", calibrate_needs_a_file_and_a_gpu) {
    assert_outcome(WARPWATCH("calibrate"), 2, "-o FILE.json");
    assert_outcome(WARPWATCH("calibrate", "-o", "no/such.json"), 2, "cannot be written");
    assert_outcome(WARPWATCH("calibrate", "-o", "lab.json"), 2, "GPU");
    g_assert_false(g_file_test("lab.json", G_FILE_TEST_EXISTS));
}

TEST("gpu", a_new_profile_passes_its_own_test) {
    if (!need_gpu()) return;
    assert_outcome(WARPWATCH("calibrate", "-o", "lab.json"), 0, "85% within");
    g_autoptr(CardProfile) card = card_profile_open("lab.json", NULL);
    g_assert_nonnull(card);
    g_assert_cmpfloat(card->error, <, 0.5);
}
