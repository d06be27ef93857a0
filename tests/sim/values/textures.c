// Textures and surfaces of every shape, format and address mode, against a GPU. %wide is the
// handle.
#include "groups.h"

#include "sim/values/formats.h"
#include "trial.h"

enum {
    WIDTH = 7,
    HEIGHT = 5,
    DEPTH = 3,
    MOST_BYTES = WIDTH * HEIGHT * DEPTH * 16,
    ARCHITECTURE = 75
};

typedef struct {
    const char *spelling;
    SimTexture shape;
} TextureCase;

static const TextureCase geometries[] = {
    {"tex.1d.v4.f32.f32 {>f32*4}, [%wide, {<coordinate}]", {.width = WIDTH}},
    {"tex.2d.v4.f32.f32 {>f32*4}, [%wide, {<coordinate*2}]", {.width = WIDTH, HEIGHT}},
    {"tex.3d.v4.f32.f32 {>f32*4}, [%wide, {<coordinate*4}]", {.width = WIDTH, HEIGHT, DEPTH}},
    {"tex.a1d.v4.f32.f32 {>f32*4}, [%wide, {<index, <coordinate}]",
     {.width = WIDTH, 0, DEPTH, .layered = true}},
    {"tex.a2d.v4.f32.f32 {>f32*4}, [%wide, {<index, <coordinate*3}]",
     {.width = WIDTH, HEIGHT, DEPTH, .layered = true}},
    {"tld4.(r|g).2d.v4.f32.f32 {>f32*4}, [%wide, {<coordinate*2}]", {.width = WIDTH, HEIGHT}},
    {"tex.1d.v4.f32.s32 {>f32*4}, [%wide, {<index}]", {.width = WIDTH, .linear_memory = true}},
};

static const struct {
    SimChannel channel;
    unsigned channels, bits;
    bool normalised;
} formats[] = {
    {SIM_CHANNEL_FLOAT, 4, 32},          {SIM_CHANNEL_FLOAT, 2, 32},
    {SIM_CHANNEL_FLOAT, 4, 16},          {SIM_CHANNEL_UNSIGNED, 4, 8, true},
    {SIM_CHANNEL_UNSIGNED, 2, 16, true}, {SIM_CHANNEL_SIGNED, 4, 8, true},
    {SIM_CHANNEL_SIGNED, 2, 16, true},   {SIM_CHANNEL_SIGNED, 2, 8},
    {SIM_CHANNEL_UNSIGNED, 2, 32},
};

static SpellingRow *row_with_handle(const SpellingTrial *trial, const char *spelling) {
    g_autofree char *line = g_strconcat("ld.global.b64 %wide, [%ramp]; ", spelling, NULL);
    return row_new(line, ARCHITECTURE, trial->cases);
}

static void fill_texels(const SimTexture *shape, uint8_t texels[MOST_BYTES]) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t bytes = shape->channel_bits / 8;
    for (size_t at = 0; at < MOST_BYTES; at += bytes) {
        uint64_t bits = g_rand_int(random);
        if (shape->channel == SIM_CHANNEL_FLOAT)
            bits = format_round(bytes == 2 ? FORMAT_F16 : FORMAT_F32,
                                g_rand_double_range(random, -4, 4), ROUND_NEAREST);
        memcpy(texels + at, &bits, bytes);
    }
}

static SimTexture shape_of(const TextureCase *geometry, size_t format) {
    SimTexture shape = geometry->shape;
    shape.channel = formats[format].channel;
    shape.channels = formats[format].channels;
    shape.channel_bits = formats[format].bits;
    shape.read_as_normalised_float = formats[format].normalised;
    shape.pitch_bytes = (uint64_t)shape.width * shape.channels * shape.channel_bits / 8;
    return shape;
}

// `mode` counts through the filters, then the address modes, then the two kinds of coordinate.
static void compare_texture(SpellingTrial *trial, SpellingRow *row, SimTexture shape,
                            unsigned mode) {
    shape.filter = mode % 2;
    for (unsigned i = 0; i < 3; i++) shape.edge[i] = mode / 2 % 4;
    shape.normalised_coordinates = mode / 8;
    bool gives_floats = shape.channel == SIM_CHANNEL_FLOAT || shape.read_as_normalised_float;
    if ((shape.filter && !gives_floats) || (shape.linear_memory && mode)) return;
    if (gives_floats) memcpy(shape.border, (float[]){1, 0, 1, 0}, sizeof shape.border);
    // How signed bytes are widened for filtering is known only to one step of the 16-bit result.
    bool is_widened = shape.read_as_normalised_float && (shape.filter || strstr(row->ptx, "tld4"));
    bool is_close = is_widened && shape.channel == SIM_CHANNEL_SIGNED && shape.channel_bits == 8;
    row->bound_absolute = is_close ? 1.01 / INT16_MAX : 0;
    uint8_t texels[MOST_BYTES];
    fill_texels(&shape, texels);
    g_autofree char *setting = g_strdup_printf(
        "with %u %c%u, filter %u, edge %u, normalised %u", shape.channels, "suf"[shape.channel],
        shape.channel_bits, shape.filter, shape.edge[0], shape.normalised_coordinates);
    trial_compare(trial, row, trial_texture(trial, &shape, texels, false), setting);
}

static void test_textures_on_gpu(void) {
    g_autoptr(SpellingTrial) trial = trial_new(0);
    if (!trial_open_gpu(trial)) return;
    for (size_t i = 0; i < G_N_ELEMENTS(geometries); i++) {
        g_autoptr(SpellingRow) row = row_with_handle(trial, geometries[i].spelling);
        row->is_h100_only = true;
        for (size_t format = 0; format < G_N_ELEMENTS(formats); format++) {
            // Every mode for the first format, and clamping and a border for the rest.
            for (unsigned mode = 0; mode < 16; mode++)
                if (format == 0 || mode < 2 || mode / 2 == SIM_EDGE_BORDER)
                    compare_texture(trial, row, shape_of(&geometries[i], format), mode);
        }
    }
}

// Each thread stores at a place of its own, some of them outside, and a second kernel reads.
static void compare_surface(SpellingTrial *trial, const TextureCase *geometry, size_t format,
                            const char *store, const char *load) {
    SimTexture shape = shape_of(geometry, format);
    uint8_t texels[MOST_BYTES];
    fill_texels(&shape, texels);
    Twin surface = trial_texture(trial, &shape, texels, true);
    unsigned bytes = shape.channels * shape.channel_bits / 8;
    g_autofree char *storing =
        g_strdup_printf("mad.lo.s32 %%word, %%lane, %u, -%u; %s", 2 * bytes, 2 * bytes, store);
    g_autofree char *loading = g_strdup_printf("mul.lo.s32 %%word, <index, %u; %s", bytes, load);
    g_autoptr(SpellingRow) first = row_with_handle(trial, storing);
    g_autoptr(SpellingRow) second = row_with_handle(trial, loading);
    trial_compare(trial, first, surface, "");
    trial_compare(trial, second, surface, "");
}

static void test_surfaces_on_gpu(void) {
    g_autoptr(SpellingTrial) trial = trial_new(0);
    if (!trial_open_gpu(trial)) return;
    compare_surface(trial, &geometries[1], 0,
                    "sust.b.2d.v4.b32.zero [%wide, {%word, %block}], {<b32*4}",
                    "suld.b.2d.v4.b32.(zero|clamp) {>b32*4}, [%wide, {%word, <index}]");
    compare_surface(trial, &geometries[2], 3,
                    "sust.b.3d.v4.b8.zero [%wide, {%word, %block, 1, 0}], {<b16*4}",
                    "suld.b.3d.b32.(zero|clamp) {>b32}, [%wide, {%word, <index*3}]");
    compare_surface(trial, &geometries[4], 1,
                    "sust.b.a2d.b64.zero [%wide, {2, %word, %block, 0}], {<b64}",
                    "suld.b.a2d.v4.b16.zero {>b16*4}, [%wide, {2, %word, <index*2}]");
}

// Samples a 2 by 2 texture whose four texels each light one channel, which so shows its weight.
static void check_weights(SimTexture shape, const char *coordinates, const char *wanted) {
    const float texels[4][4] = {{256}, {0, 256}, {0, 0, 256}, {0, 0, 0, 256}};
    shape.width = shape.height = 2;
    shape.channel = SIM_CHANNEL_FLOAT;
    shape.channels = 4;
    shape.channel_bits = 32;
    shape.pitch_bytes = 2 * sizeof texels[0];
    g_autoptr(SpellingTrial) trial = trial_new(SIM_LANES);
    g_autofree char *spelling =
        g_strdup_printf("tex.2d.v4.f32.f32 {>f32*4}, [%%wide, {%s}]", coordinates);
    g_autoptr(SpellingRow) row = row_with_handle(trial, spelling);
    g_autofree uint64_t *results =
        trial_simulate(trial, row, trial_texture(trial, &shape, texels, false).simulated);
    g_assert_nonnull(results);
    g_autoptr(GString) weights = g_string_new(NULL);
    for (size_t i = 0; i < 4; i++)
        g_string_append_printf(weights, "%s%g", i ? " " : "",
                               float_of((uint32_t)results[i * trial->cases]));
    g_assert_cmpstr(weights->str, ==, wanted);
}

static void test_filtering(void) {
    SimTexture shape = {.filter = SIM_FILTER_LINEAR};
    check_weights(shape, "0.91796875, 0.5546875", "141 101 8 6");
    check_weights(shape, "-3.0, 9.0", "0 0 256 0");
    shape.normalised_coordinates = true;
    check_weights(shape, "0.0, 0.25", "128 128 0 0");
    shape.edge[0] = SIM_EDGE_BORDER;
    check_weights(shape, "0.0, 0.25", "128 0 0 0");
    shape.edge[0] = SIM_EDGE_MIRROR;
    shape.filter = SIM_FILTER_POINT;
    check_weights(shape, "1.25, 0.75", "0 0 0 256");
}

static void test_surface(void) {
    g_autoptr(SpellingTrial) trial = trial_new(SIM_LANES);
    SimTexture shape = shape_of(&geometries[1], 0);
    const uint8_t zeros[MOST_BYTES] = {0};
    g_autoptr(SpellingRow) row = row_with_handle(
        trial,
        "sust.b.2d.b32.trap [%wide, {108, 4}], {7}; sust.b.2d.b32.zero [%wide, {112, 4}], {9}; "
        "suld.b.2d.b32.(clamp|zero) {>b32}, [%wide, {400, 9}]");
    g_autofree uint64_t *results =
        trial_simulate(trial, row, trial_texture(trial, &shape, zeros, true).simulated);
    g_assert_nonnull(results);
    g_assert_cmpuint(results[0], ==, 7);
    g_assert_cmpuint(results[trial->cases], ==, 0);
}

void textures_add_tests(void) {
    g_test_add_func("/arithmetic/filtering", test_filtering);
    g_test_add_func("/arithmetic/surface", test_surface);
    g_test_add_func("/arithmetic/gpu-textures", test_textures_on_gpu);
    g_test_add_func("/arithmetic/gpu-surfaces", test_surfaces_on_gpu);
}
