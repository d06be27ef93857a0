// The Warp view on real kernels, through the simulator and a terminal.
#include "explain/lanes/shapes.h"
#include "support/screen.h"

#define BACK_TAB "\033[Z"

// A script that launches one kernel of this body over `blocks` blocks of 64 threads, with n = 100.
static const char *kernel(const char *body, int blocks, const char *more) {
    return write_file(
        "k.lua",
        text_of("return {\n"
                "  host = false, %s\n"
                "  kernel = [=[\n"
                "    __global__ void k(const float *x, float *y, int n) {\n"
                "      int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                "      %s\n"
                "    }\n"
                "  ]=],\n"
                "  program = function(gpu)\n"
                "    local x, y = gpu.input('x', 'float', 4096), gpu.inout('y', 'float', 4096)\n"
                "    gpu.launch('k', { grid = %d, block = 64 }, x, y, 100)\n"
                "  end,\n"
                "}\n",
                more, body, blocks));
}

#define OPENS_WARP "steps = { { view = 'warp' } },"
#define STRIDED "if (i < n) y[i] = x[8 * i];"
#define COLUMN                                                                                     \
    "__shared__ float tile[64][32];\n"                                                             \
    "      tile[threadIdx.x][0] = i;\n"                                                            \
    "      __syncthreads();\n"                                                                     \
    "      y[i] = tile[63 - threadIdx.x][0];"
#define RACY                                                                                       \
    "__shared__ float tile[64];\n"                                                                 \
    "      tile[threadIdx.x] = x[i];\n"                                                            \
    "      y[i] = tile[63 - threadIdx.x];"

TEST("warp", a_stride_is_drawn_over_its_sectors_and_an_edit_shows_what_it_was) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(kernel("y[i] = x[8 * i];", 2, ""));
    screen_wait(screen, "Counted, not timed: a warp pays 36 sectors on line 6, and the least is 8");
    screen_press(screen, BACK_TAB,
                 "counted, not timed(?s:.*)▸ 6 ! .* 36 sectors +8 +32 +\\d+%\\n(?s:.*)"
                 "Block 0, warp 0 loads x: 32 sectors of 32 bytes, where 4 would do.\\n"
                 " lane +0 +1 +2 .*\\n x +│▉·······│▉·······│.*\\n index 0 +8 +16 (?s:.*)! Line 6");
    screen_press(screen, "a", "stores y: 4 sectors.*\\n lane +0-7 +8-15");
    screen_press(screen, "W", "warp 1 stores y.*\\n.*\\n.*\\n index 32 +40");
    kernel("y[i] = x[i];", 2, "");
    screen_wait(screen, "least +was lanes(?s:.*) 8 sectors +8 +36 +32 +\\d+%\\n");
}

TEST("warp", a_bank_conflict_is_a_tower) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(kernel(COLUMN, 1, OPENS_WARP));
    screen_wait(screen, "32 wavefronts(?s:.*)^ +32 ┤ █ +← 32 words, one at a time\\n(?s:.*)"
                        "^ lane +█ · · · (?s:.*)^ bank +0 +4 ");
    kernel(replace(COLUMN, "[64][32]", "[64][33]"), 1, "steps = { { view = 'warp', line = 7 } },");
    screen_wait(screen, "1 wavefront +1 +32 (?s:.*)the least possible.\\n lane +(█ ){31}█\\n");
}

TEST("warp", a_branch_is_a_row_of_lanes_for_each_path) {
    if (!need_worker()) return;
    const char *body = "float v = x[i];\n"
                       "      if (i % 4 == 0)\n"
                       "        for (int k = 0; k < n; k++) v = v * v + 1;\n"
                       "      else\n"
                       "        for (int k = 0; k < n; k++) v = v / 3 - k;\n"
                       "      y[i] = v;";
    g_autoptr(Screen) screen = EXPLORE(kernel(body, 1, OPENS_WARP));
    screen_wait(screen, "▸ 7 ! .* 2 paths(?s:.*)runs 2 paths in turn(?s:.*)"
                        "→ line 8 +(▇ · · · ){8} +8\\n → line 10 +(· ▇ ▇ ▇ ){8} 24\\n");
}

TEST("warp", atomics_queue_over_their_addresses) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(kernel("atomicAdd(&y[i % 8], 1);", 1, OPENS_WARP));
    screen_wait(screen, "4 queued(?s:.*)at 8 addresses. The longest queue has 4 lanes(?s:.*)"
                        "^ +8 +9 +10 .*\\n lane +0 +1 +2 ");
}

TEST("warp", a_race_is_its_two_threads) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(kernel(RACY, 1, OPENS_WARP));
    screen_wait(screen, "[78] ✗ (?s:.*)A race, in shared memory.\\n"
                        " thread \\d+ of block 0 +(writes ──▶|reads ◀──)┐ line [78] .*\\n"
                        " +tile\\[\\d+\\] █ nothing orders them\\n"
                        " thread \\d+ of block 0 +(writes ──▶|reads ◀──)┘ line [78] ");
}

TEST("warp", the_index_line_shows_which_thread_gets_which_element) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(kernel("if (i < n) y[i] = x[i];", 2,
                                              "steps = { { view = 'warp', line = 'int i =' }, "
                                              "{ view = 'warp', line = 5, warp = 'last' } },"));
    screen_wait(screen,
                "2 blocks of 64 threads(?s:.*)^ threadIdx.x +0 +1 +2 .*\\n.*\\n"
                " y\\[ \\] +0 +1 +2 (?s:.*)^ blockIdx.x +1 .*\\n.*\\n.*\\n y\\[ \\] +64 65 ");
    screen_press(screen, RIGHT, "^ in the grid +96 .* 127\\n y\\[ \\] +96 +97 +98 +99 +idle");
    screen_press(screen, DOWN, "▸ 6 (?s:.*)1 sector of 32 bytes");
    screen_click(screen, "int i =");
    screen_wait(screen, "▸ 5 ");
}

TEST("warp", a_sample_is_said_to_be_one) {
    if (!need_worker()) return;
    const char *body = "float v = 0; for (int k = 0; k < 99 * n; k++) v += x[k % 4096];\n"
                       "      if (i < n) y[i] = v;";
    g_autoptr(Screen) screen = EXPLORE(kernel(body, 2000000, OPENS_WARP));
    screen_wait(screen, "counted in [\\d,]+ of 2,000,000 blocks, not timed");
    screen_resize(screen, 60, 20);
    screen_wait(screen, "counted in [\\d,]+ of 2,000,000 blocks, not timed");
}

TEST("warp", the_pictures_need_neither_unicode_nor_colour) {
    if (!need_worker()) return;
    g_setenv("NO_COLOR", "1", true);
    g_autoptr(Screen) screen = EXPLORE(kernel(STRIDED, 1, OPENS_WARP), "--ascii");
    screen_wait(screen, "^ > 6 ! (?s:.*)^ x +\\|#\\.{7}\\|#\\.{7}\\|");
    kernel(RACY, 1, OPENS_WARP);
    screen_wait(screen, "[78] x (?s:.*)writes -->\\+");
    g_assert_true(g_str_is_ascii(screen->bytes->str));
}

TEST("warp", a_question_shows_no_counts_until_it_is_answered) {
    if (!need_worker()) return;
    const char *script = kernel(STRIDED, 1, "steps = { { ask = { 'How many?', '4', '32' } } },");
    g_autoptr(Screen) screen =
        screen_start(160, 44, 0, (const char *const[]){in_build("warpwatch"), script, NULL});
    assert_lacks(screen_wait(screen, "Predict: How many.*│.*__global__(?s:.*)Not recorded"),
                 "sector|lanes");
    screen_press(screen, "2", "stopwatch.*│ k +counted(?s:.*)36 sectors(?s:.*)│ lane +0 +1 ");
}

TEST("warp", a_report_has_the_source_and_the_lanes) {
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("report", kernel(STRIDED, 1, "")), 0,
                   "counted, not timed(?s:.*)if \\(i &lt; n\\)(?s:.*)36 sectors(?s:.*)"
                   "<figcaption[^<]*32 sectors of 32 bytes(?s:.*)>x\\[248\\]<");
    assert_outcome(WARPWATCH("report", kernel(COLUMN, 1, "")), 0,
                   "<figcaption[^<]*32 wavefronts(?s:.*)class=\"wasted\"");
    assert_outcome(
        WARPWATCH("report", kernel(RACY, 1, "")), 0,
        "<figcaption[^<]*A race(?s:.*)reads on(?s:.*)nothing orders them(?s:.*)writes on");
}

TEST("warp", local_memory_is_drawn_as_the_lanes_interleave_it) {
    Access access = {.array = {.space = MEMORY_LOCAL, .element_bytes = 4}, .bytes = 4};
    WarpStep step = {.lanes = G_MAXUINT32};
    g_autoptr(GArray) same = shapes_sectors(&access, &step);
    g_assert_cmpuint(same->len, ==, 4);
    for (int lane = 0; lane < WARP_LANES; lane++) step.offsets[lane] = lane % 8 * 4;
    g_autoptr(GArray) spread = shapes_sectors(&access, &step);
    g_assert_cmpuint(spread->len, ==, 32);
    g_assert_cmpint(shapes_byte_offset(&g_array_index(spread, Sector, 31), 28), ==, 7 * 4);
}
