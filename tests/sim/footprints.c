// Sets of bytes, and the footprints of launches.
#include "tests.h"

enum { SET_BYTES = 100 * 1000, BLOCKS = 2000, THREADS = 256 * BLOCKS };

static SimBytes *random_set(GRand *random, bool *plain) {
    SimBytes *set = sim_bytes_new();
    memset(plain, 0, SET_BYTES);
    for (int i = g_rand_int_range(random, 0, 9); i > 0; i--) {
        int start = g_rand_int_range(random, 0, SET_BYTES);
        int bytes = g_rand_int_range(random, 0, i % 3 ? 200 : SET_BYTES);
        bytes = MIN(bytes, SET_BYTES - start);
        sim_bytes_add_range(set, (uint64_t)start, (uint64_t)bytes);
        memset(plain + start, true, (size_t)bytes);
    }
    return set;
}

static void assert_holds(const SimBytes *set, const bool *plain) {
    g_autofree bool *found = g_new0(bool, SET_BYTES);
    uint64_t count = 0;
    for (SimRange run = {0}; sim_bytes_next_run(set, run.end, &run);) {
        g_assert_true(run.end == SET_BYTES || !plain[run.end]);
        memset(found + run.start, true, run.end - run.start);
        count += run.end - run.start;
    }
    g_assert_true(memcmp(found, plain, SET_BYTES) == 0);
    g_assert_cmpuint(sim_bytes_count(set), ==, count);
}

static void test_sets(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree bool *in_a = g_new(bool, SET_BYTES), *in_b = g_new(bool, SET_BYTES);
    for (int round = 0; round < 100; round++) {
        g_autoptr(SimBytes) a = random_set(random, in_a), b = random_set(random, in_b);
        g_autoptr(SimBytes) sum = sim_bytes_copy(a);
        uint64_t count = 0, wanted = 0, first = 0;
        for (uint64_t i = 0; i < SET_BYTES; i++)
            if (in_a[i] && in_b[i] && !count++) wanted = i;
        g_assert_cmpuint(sim_bytes_overlap(a, b, &first), ==, count);
        g_assert_cmpuint(first, ==, wanted);
        g_assert_cmpuint(sim_bytes_overlap(a, NULL, NULL), ==, 0);
        sim_bytes_add(sum, b);
        sim_bytes_remove(a, b);
        for (int i = 0; i < SET_BYTES; i++) in_a[i] &= !in_b[i];
        assert_holds(a, in_a);
        for (int i = 0; i < SET_BYTES; i++) in_a[i] |= in_b[i];
        assert_holds(sum, in_a);
    }
}

// How many bytes, their first run, and the first access.
static void assert_touch(const SimTouch *touch, const char *wanted) {
    SimRange run;
    sim_bytes_next_run(touch->bytes, 0, &run);
    g_autofree char *found =
        g_strdup_printf("%lu from %lu-%lu, line %d by %u", sim_bytes_count(touch->bytes), run.start,
                        run.end, touch->place.line, touch->access_bytes);
    g_assert_cmpstr(found, ==, wanted);
}

static void test_launch(void) {
    g_autofree char *source = rig_read("sim/kernels/footprints.cu");
    for (int debug = 0; debug < 2; debug++) {
        g_autofree char *ptx = rig_compile(source, "footprints.cu", debug);
        g_autoptr(Rig) rig = rig_new(ptx, 2 * THREADS, NULL);
        for (unsigned way = 0; way < 4; way++) {
            SimLaunch launch = {{BLOCKS, 1, 1}, {16, 16, 1}, .footprints = true};
            launch.hazards = way & 1;
            launch.dry = way & 2;
            launch.threads = (way + (unsigned)debug) % 2 ? 1 : 4;
            g_autoptr(SimReport) report = rig_launch(rig, "scattered", launch);
            g_assert_cmpuint(report->footprint_count, ==, 3);
            const SimFootprint *x = report->footprints, *y = x + 1, *z = x + 2;
            g_assert_cmpuint(y->array.address, ==, rig->buffers[1]);
            assert_touch(&x->read, "2048000 from 0-64, line 4 by 4");
            assert_touch(&y->written, "1024000 from 2-4, line 5 by 2");
            assert_touch(&z->updated, "8 from 20-28, line 6 by 4");
            g_assert_true(!x->written.bytes && !y->read.bytes && !z->written.bytes);
            g_assert_cmpuint(report->axes.block, ==, SIM_AXIS_X);
            g_assert_cmpuint(report->axes.thread, ==, SIM_AXIS_X | SIM_AXIS_Y);
        }
    }
}

void add_footprint_tests(void) {
    g_test_add_func("/sim/footprints/sets", test_sets);
    g_test_add_func("/sim/footprints/launch", test_launch);
}
