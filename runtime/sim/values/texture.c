// tex and tld4. The fixed-point steps of filtering were measured on an H100.
#include "sim/values/floats.h"
#include "sim/values/image.h"

enum { CHANNELS = 4, MOST_TAPS = 8, WEIGHT_ONE = 256, OUTSIDE = -1 };

typedef struct {
    Geometry geometry;
    bool by_index;
    int gathered; // The channel that tld4 takes from four texels, or -1.
} Fetch;

// The two texels that a coordinate lies between, and the second one's weight.
typedef struct {
    int64_t texels[2];
    int64_t weight;
} TexelSpan;

static SimEdge edge_of(const SimTexture *texture, unsigned dimension) {
    SimEdge edge = texture->edge[dimension];
    if (texture->linear_memory) return dimension ? SIM_EDGE_CLAMP : SIM_EDGE_BORDER;
    // Wrapping and mirroring need normalised coordinates.
    return texture->normalised_coordinates || edge == SIM_EDGE_BORDER ? edge : SIM_EDGE_CLAMP;
}

static int64_t place_texel(SimEdge edge, int64_t index, int64_t extent) {
    int64_t turn = (index % (2 * extent) + 2 * extent) % (2 * extent);
    switch (edge) {
    case SIM_EDGE_WRAP: return turn % extent;
    case SIM_EDGE_MIRROR: return MIN(turn, 2 * extent - 1 - turn);
    case SIM_EDGE_BORDER: return index >= 0 && index < extent ? index : OUTSIDE;
    case SIM_EDGE_CLAMP: break;
    }
    return CLAMP(index, 0, extent - 1);
}

static TexelSpan span_of(const SimTexture *texture, unsigned dimension, uint32_t bits,
                         bool filters) {
    int64_t extent = image_extent(texture, dimension);
    SimEdge edge = edge_of(texture, dimension);
    double x = float_of(single_flush(MODE_FTZ, bits));
    x = isnan(x) ? 0 : CLAMP(x, -0x1p30, 0x1p30);
    // A normalised coordinate keeps 21 bits after the point, and a weight 8.
    if (texture->normalised_coordinates)
        x = floor(CLAMP(x, -0x1p24, 0x1p24) * 0x1p21) * 0x1p-21 * (double)extent;
    x = CLAMP(x, -0x1p52, 0x1p52);
    int64_t fixed =
        (int64_t)(filters ? floor((x - 0.5) * WEIGHT_ONE + 0.5) : floor(x) * WEIGHT_ONE);
    TexelSpan span = {
        {place_texel(edge, fixed >> 8, extent), place_texel(edge, (fixed >> 8) + 1, extent)},
        fixed & (WEIGHT_ONE - 1)};
    if (edge == SIM_EDGE_CLAMP && span.texels[0] == span.texels[1]) span.weight = 0;
    return span;
}

static void find_spans(const SimOp *op, const SimLanes *lanes, const SimTexture *texture,
                       unsigned lane, bool filters, TexelSpan spans[3]) {
    const Fetch *fetch = op->data;
    Geometry geometry = fetch->geometry;
    // A single line of texels is sampled as a picture at y = 0, so a border there shows through.
    for (unsigned i = 0; i < MAX(geometry.dimensions, geometry.is_layered ? 1 : 2); i++) {
        const uint32_t *coordinates =
            i < geometry.dimensions ? sim_in(op, lanes, 1 + geometry.is_layered + i) : NULL;
        uint32_t bits = coordinates ? coordinates[lane] : 0;
        if (fetch->by_index)
            spans[i].texels[0] =
                place_texel(edge_of(texture, i), (int32_t)bits, image_extent(texture, i));
        else
            spans[i] = span_of(texture, i, bits, filters);
    }
    if (!geometry.is_layered) return;
    uint32_t layer = ((const uint32_t *)sim_in(op, lanes, 1))[lane];
    spans[2].texels[0] = MIN(layer, image_extent(texture, 2) - 1);
}

// The whole weight is split along z, then x, then y, with a rounding each time. Bit 0 of `tap`
// picks the second texel in x, bit 1 in y and bit 2 in z.
static int64_t weight_of(const TexelSpan spans[3], unsigned tap) {
    int64_t weight = tap & 4 ? spans[2].weight : WEIGHT_ONE - spans[2].weight;
    int64_t part = (weight * spans[0].weight + WEIGHT_ONE / 2) / WEIGHT_ONE;
    weight = tap & 1 ? part : weight - part;
    part = (weight * spans[1].weight + WEIGHT_ONE / 2 - !(tap & 1)) / WEIGHT_ONE;
    return tap & 2 ? part : weight - part;
}

typedef struct {
    uint32_t channels[MOST_TAPS][SIM_LANES][CHANNELS]; // Integers extended, and halves widened.
    TexelSpan spans[SIM_LANES][3];
} Taps;

static double most_of(const SimTexture *texture) {
    return (double)low_bits(texture->channel_bits - (texture->channel == SIM_CHANNEL_SIGNED));
}

static bool is_normalised(const SimTexture *texture) {
    return texture->read_as_normalised_float && texture->channel != SIM_CHANNEL_FLOAT &&
           texture->channel_bits < 32;
}

static uint32_t widen_channel(const SimTexture *texture, const uint8_t *bytes) {
    uint32_t bits;
    memcpy(&bits, bytes, sizeof bits);
    if (texture->channel == SIM_CHANNEL_FLOAT && texture->channel_bits == 16)
        return bits_of_float((float)format_value(FORMAT_F16, bits));
    return (uint32_t)extend(bits, texture->channel_bits, texture->channel == SIM_CHANNEL_SIGNED);
}

static uint32_t border_channel(const SimTexture *texture, unsigned channel) {
    if (texture->linear_memory) return 0;
    float border = texture->border[channel];
    if (!is_normalised(texture)) return bits_of_float(border);
    double least = texture->channel == SIM_CHANNEL_SIGNED ? -1 : 0;
    return (uint32_t)(int32_t)rint((border > least ? MIN(border, 1) : least) * most_of(texture));
}

static void read_tap(SimLanes *lanes, const SimTexture *texture, uint32_t mask, unsigned tap,
                     bool gathers, Taps *taps) {
    size_t bytes = image_texel_bytes(texture);
    uint64_t addresses[SIM_LANES] = {0};
    uint32_t inside = 0;
    FOR_EACH_ACTIVE (lane, mask) {
        const TexelSpan *spans = taps->spans[lane];
        int64_t x = spans[0].texels[tap & 1], y = spans[1].texels[tap >> 1 & 1],
                z = spans[2].texels[tap >> 2];
        if (MIN(x, MIN(y, z)) == OUTSIDE || !(gathers || weight_of(spans, tap))) continue;
        addresses[lane] = image_row_address(texture, y, z) + (uint64_t)x * bytes;
        inside |= 1u << lane;
    }
    _Alignas(64) uint8_t texels[SIM_LANES * 16 + sizeof(uint32_t)] = {0};
    if (inside) sim_lanes_fetch(lanes, SIM_LOAD, inside, addresses, (unsigned)bytes, texels);
    FOR_EACH_ACTIVE (lane, mask) {
        for (unsigned i = 0; i < CHANNELS; i++) {
            uint32_t *channel = &taps->channels[tap][lane][i];
            if (i >= texture->channels)
                *channel = 0;
            else if (inside >> lane & 1)
                *channel =
                    widen_channel(texture, texels + lane * bytes + i * texture->channel_bits / 8);
            else
                *channel = border_channel(texture, i);
        }
    }
}

static uint32_t unfiltered(const SimTexture *texture, uint32_t channel) {
    if (!is_normalised(texture)) return channel;
    return bits_of_float((float)MAX((int32_t)channel / most_of(texture), -1));
}

// Normalised integers are widened to 16 bits to be filtered or gathered.
static double most_filtered(const SimTexture *texture) {
    return texture->channel == SIM_CHANNEL_SIGNED ? INT16_MAX : UINT16_MAX;
}

static double widened(const SimTexture *texture, uint32_t channel) {
    return round((int32_t)channel * most_filtered(texture) / most_of(texture));
}

static uint32_t from_widened(const SimTexture *texture, double steps) {
    return bits_of_float((float)MAX(steps / most_filtered(texture), -1));
}

static uint32_t gathered(const SimTexture *texture, uint32_t channel) {
    return is_normalised(texture) ? from_widened(texture, widened(texture, channel)) : channel;
}

static uint32_t blend_integers(const SimTexture *texture, const Taps *taps, unsigned count,
                               unsigned lane, unsigned channel) {
    double sum = 0;
    for (unsigned tap = 0; tap < count; tap++)
        sum += (double)weight_of(taps->spans[lane], tap) *
               widened(texture, taps->channels[tap][lane][channel]);
    return from_widened(texture, floor(sum / WEIGHT_ONE + 0.5));
}

// Each four texels are cut off four bits below the last bit of the largest.
static uint32_t blend_floats(const SimTexture *texture, const Taps *taps, unsigned count,
                             unsigned lane, unsigned channel) {
    FloatFormat format = texture->channel_bits == 16 ? FORMAT_F16 : FORMAT_F32;
    double sum = 0;
    for (unsigned first = 0; first < count; first += 4) {
        double weights[4], values[4], largest = 0;
        for (unsigned i = 0; i < 4; i++) {
            weights[i] = (double)weight_of(taps->spans[lane], first + i);
            values[i] = weights[i] > 0 ? float_of(taps->channels[first + i][lane][channel]) : 0;
            largest = fmax(largest, fabs(values[i]));
        }
        double unit = largest > 0 && isfinite(largest)
                          ? ldexp(1, ilogb(largest) - format.fraction_bits - 4)
                          : 1;
        for (unsigned i = 0; i < 4; i++) sum += weights[i] * trunc(values[i] / unit) * unit;
    }
    return bits_of_float(
        (float)format_value(format, format_round(format, sum / WEIGHT_ONE, ROUND_AWAY)));
}

static void sample(const SimOp *op, SimLanes *lanes, const SimTexture *texture, uint32_t mask,
                   uint32_t results[CHANNELS][SIM_LANES]) {
    static const unsigned gathering_order[] = {2, 3, 1, 0};
    const Fetch *fetch = op->data;
    bool gathers = fetch->gathered >= 0;
    bool gives_floats = texture->channel == SIM_CHANNEL_FLOAT || is_normalised(texture);
    bool filters = gathers || (texture->filter == SIM_FILTER_LINEAR && gives_floats &&
                               !fetch->by_index && !texture->linear_memory);
    unsigned count = !filters ? 1 : fetch->geometry.dimensions == 3 ? MOST_TAPS : 4;
    Taps taps;
    memset(taps.spans, 0, sizeof taps.spans);
    FOR_EACH_ACTIVE (lane, mask) find_spans(op, lanes, texture, lane, filters, taps.spans[lane]);
    for (unsigned tap = 0; tap < count; tap++) read_tap(lanes, texture, mask, tap, gathers, &taps);
    FOR_EACH_ACTIVE (lane, mask) {
        for (unsigned i = 0; i < (gathers ? CHANNELS : texture->channels); i++) {
            if (gathers)
                results[i][lane] =
                    gathered(texture, taps.channels[gathering_order[i]][lane][fetch->gathered]);
            else if (!filters)
                results[i][lane] = unfiltered(texture, taps.channels[0][lane][i]);
            else
                results[i][lane] = (is_normalised(texture) ? blend_integers : blend_floats)(
                    texture, &taps, count, lane, i);
        }
    }
}

SIM_PLAIN_MEANING(fetch_texture) {
    uint32_t results[CHANNELS][SIM_LANES] = {0};
    uint32_t left = lanes->mask, mask;
    for (const SimTexture *texture; (texture = image_next(op, lanes, &left, &mask));)
        sample(op, lanes, texture, mask, results);
    for (unsigned i = 0; i < CHANNELS; i++) sim_out(op, lanes, i, results[i], 4);
}

// The variant is how many operands pick a level of detail. There are no mipmaps to pick among.
static bool decode_texture(SimDecoder *decoder, const PtxInstruction *instruction,
                           const ValueRow *row, uint32_t mode) {
    static const char *const channels[] = {"r", "g", "b", "a", NULL};
    const PtxOperand *operands = instruction->operands;
    if (instruction->operand_count != 2u + row->variant || operands[0].count != CHANNELS)
        return false;
    SimType coordinate_type = sim_take_type(decoder);
    if (coordinate_type != SIM_F32 && coordinate_type != SIM_S32) return false;
    Fetch fetch = {.by_index = coordinate_type == SIM_S32,
                   .gathered = sim_take_one(decoder, channels)};
    for (unsigned i = 0; i < CHANNELS; i++)
        sim_decode_out(decoder, &operands[0].items[i], mode_type(mode));
    if (!image_decode(decoder, &operands[1], coordinate_type, &fetch.geometry)) return false;
    const void *kept = sim_decode_keep(decoder, &fetch, sizeof fetch);
    sim_decode_emit(decoder, &fetch_texture)->data = kept;
    return true;
}

const ValueRow texture_rows[] = {
    {"tex.level.v4", OF_32 | OF(F32), .variant = 1, .decode = decode_texture},
    {"tex.grad.v4", OF_32 | OF(F32), .variant = 2, .decode = decode_texture},
    {"tex.base.v4", OF_32 | OF(F32), .decode = decode_texture},
    {"tex.v4", OF_32 | OF(F32), .decode = decode_texture},
    {"tld4.v4", OF_32 | OF(F32), .decode = decode_texture},
    {0},
};
