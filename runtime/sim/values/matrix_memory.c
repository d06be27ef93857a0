// Moving fragments: wmma.load and wmma.store, ldmatrix, stmatrix and movmatrix.
#include "sim/values/fragment.h"

typedef struct {
    const Fragment *fragment;
    SimSpace space;
    bool by_columns;
    unsigned piece_bytes;  // What one lane moves at a time.
    unsigned side_by_side; // How many neighbouring lanes share a line of the matrix.
} FragmentTransfer;

static unsigned line_count(const FragmentTransfer *transfer) {
    return transfer->by_columns ? transfer->fragment->columns : transfer->fragment->rows;
}

// Makes the requests that the machine code would. The address and the stride are the op's first
// two operands.
static void move_matrix(const SimOp *op, SimLanes *lanes, SimAccess access, uint64_t *matrix) {
    const FragmentTransfer *transfer = op->data;
    const Fragment *fragment = transfer->fragment;
    const uint64_t *starts = sim_in(op, lanes, 0);
    const uint32_t *strides = sim_in(op, lanes, 1);
    unsigned bytes = fragment->bits / 8, per_piece = transfer->piece_bytes / bytes;
    unsigned pieces = fragment->rows * fragment->columns / per_piece;
    unsigned width = transfer->side_by_side, per_strip = line_count(transfer) * width;
    unsigned line_step = transfer->by_columns ? 1 : fragment->columns;
    unsigned step = transfer->by_columns ? fragment->columns : 1;
    for (unsigned first = 0; first < pieces; first += SIM_LANES) {
        uint32_t mask = (uint32_t)low_bits(MIN(pieces - first, SIM_LANES));
        uint64_t addresses[SIM_LANES] = {0};
        unsigned elements[SIM_LANES * 16], count = 0;
        FOR_EACH_ACTIVE (lane, mask) {
            unsigned piece = first + lane, line = piece % per_strip / width;
            unsigned along = (piece / per_strip * width + piece % width) * per_piece;
            addresses[lane] = starts[lane] + ((uint64_t)line * strides[lane] + along) * bytes;
            for (unsigned i = 0; i < per_piece; i++)
                elements[count++] = line * line_step + (along + i) * step;
        }
        _Alignas(64) uint8_t values[SIM_LANES * 16 + 8] = {0};
        for (size_t i = 0; access == SIM_STORE && i < count; i++)
            memcpy(values + i * bytes, &matrix[elements[i]], 8);
        sim_lanes_access(lanes, transfer->space, access, mask, addresses, transfer->piece_bytes,
                         values);
        for (size_t i = 0; access == SIM_LOAD && i < count; i++) {
            memcpy(&matrix[elements[i]], values + i * bytes, 8);
            matrix[elements[i]] &= low_bits(fragment->bits);
        }
    }
}

SIM_PLAIN_MEANING(load_fragment) {
    if (!fragment_has_whole_warp(lanes)) return;
    uint64_t matrix[FRAGMENT_MOST_ELEMENTS];
    move_matrix(op, lanes, SIM_LOAD, matrix);
    fragment_scatter(((const FragmentTransfer *)op->data)->fragment, op, lanes, matrix);
}

SIM_PLAIN_MEANING(store_fragment) {
    if (!fragment_has_whole_warp(lanes)) return;
    uint64_t matrix[FRAGMENT_MOST_ELEMENTS];
    fragment_gather(((const FragmentTransfer *)op->data)->fragment, op, lanes, 2, matrix);
    move_matrix(op, lanes, SIM_STORE, matrix);
}

static SimSpace take_space(SimDecoder *decoder) {
    if (sim_take(decoder, "global")) return SIM_SPACE_GLOBAL;
    bool is_shared = sim_take(decoder, "shared") || sim_take(decoder, "shared::cta");
    return is_shared ? SIM_SPACE_SHARED : SIM_SPACE_GENERIC;
}

static bool decode_transfer(SimDecoder *decoder, const PtxInstruction *instruction,
                            const ValueRow *row, uint32_t mode) {
    bool is_store = row->meaning == &store_fragment;
    MatrixShape shape;
    if (instruction->operand_count < 2 || instruction->operand_count > 3 ||
        !fragment_take_shape(decoder, &shape))
        return false;
    sim_take(decoder, "aligned");
    FragmentTransfer transfer = {fragment_new(decoder, shape, row->variant, mode_type(mode), true),
                                 take_space(decoder)};
    transfer.by_columns = !sim_take(decoder, "row") && sim_take(decoder, "col");
    const Fragment *fragment = transfer.fragment;
    if (!fragment) return false;
    unsigned line_length = fragment->rows * fragment->columns / line_count(&transfer);
    // Halves in shared memory are read by ldmatrix, a line of 16 bytes to a lane.
    bool is_ldmatrix =
        transfer.space == SIM_SPACE_SHARED && fragment->bits == 16 && row->variant != ROLE_SUM;
    transfer.piece_bytes =
        is_ldmatrix ? 16 : MAX(fragment->bits / 8 * (row->variant == ROLE_SUM ? 2 : 1), 4);
    transfer.side_by_side =
        is_ldmatrix ? 1 : MIN(line_length * fragment->bits / 8 / transfer.piece_bytes, 4);

    const PtxOperand *operands = instruction->operands;
    const PtxOperand dense = {PTX_INTEGER, .value = line_length};
    if (!is_store && !fragment_decode(decoder, fragment, &operands[0], true)) return false;
    sim_decode_address(decoder, &operands[!is_store]);
    sim_decode_in(decoder, instruction->operand_count == 3 ? &operands[2] : &dense, SIM_U32);
    if (is_store && !fragment_decode(decoder, fragment, &operands[1], false)) return false;
    const void *kept = sim_decode_keep(decoder, &transfer, sizeof transfer);
    sim_decode_emit(decoder, row->meaning)->data = kept;
    return true;
}

// ---- Tiles of 8 by 8 halves, each of which fills one register ----

enum { TILE_ELEMENTS = 64, MOST_TILES = 4, TRANSPOSES = 1, IS_SHARED = 2 };

static void copy_tile(uint16_t *to, const uint16_t *from, bool transposes) {
    for (unsigned i = 0; i < TILE_ELEMENTS; i++) to[i] = from[transposes ? i % 8 * 8 + i / 8 : i];
}

// Each of the first lanes gives the address of one row.
static void move_tiles(const SimOp *op, SimLanes *lanes, SimAccess access, unsigned count,
                       uint16_t *tiles) {
    SimSpace space = mode_variant(op->mode) & IS_SHARED ? SIM_SPACE_SHARED : SIM_SPACE_GENERIC;
    sim_lanes_access(lanes, space, access, (uint32_t)low_bits(8 * count), sim_in(op, lanes, 0), 16,
                     tiles);
}

SIM_PLAIN_MEANING(load_tiles) {
    if (!fragment_has_whole_warp(lanes)) return;
    _Alignas(64) uint16_t tiles[MOST_TILES][TILE_ELEMENTS], held[TILE_ELEMENTS];
    move_tiles(op, lanes, SIM_LOAD, op->outs, tiles[0]);
    for (unsigned i = 0; i < op->outs; i++) {
        copy_tile(held, tiles[i], mode_variant(op->mode) & TRANSPOSES);
        sim_out(op, lanes, i, held, 4);
    }
}

SIM_PLAIN_MEANING(store_tiles) {
    if (!fragment_has_whole_warp(lanes)) return;
    _Alignas(64) uint16_t tiles[MOST_TILES][TILE_ELEMENTS] = {0};
    for (unsigned i = 1; i < op->ins; i++)
        copy_tile(tiles[i - 1], sim_in(op, lanes, i), mode_variant(op->mode) & TRANSPOSES);
    move_tiles(op, lanes, SIM_STORE, op->ins - 1u, tiles[0]);
}

SIM_PLAIN_MEANING(transpose_tile) {
    if (!fragment_has_whole_warp(lanes)) return;
    _Alignas(64) uint16_t held[TILE_ELEMENTS];
    copy_tile(held, sim_in(op, lanes, 0), true);
    sim_out(op, lanes, 0, held, 4);
}

static bool decode_tiles(SimDecoder *decoder, const PtxInstruction *instruction,
                         const ValueRow *row, G_GNUC_UNUSED uint32_t mode) {
    static const char *const counts[] = {"x1", "x2", "x4", NULL};
    bool is_store = row->meaning == &store_tiles;
    int found = sim_take_one(decoder, counts);
    if (found < 0 || instruction->operand_count != 2) return false;
    const Fragment tiles = {SIM_F16, .bits = 16, .registers = 1u << found};
    unsigned variant = sim_take(decoder, "trans") ? TRANSPOSES : 0;
    if (take_space(decoder) == SIM_SPACE_SHARED) variant |= IS_SHARED;
    if (!is_store && !fragment_decode(decoder, &tiles, &instruction->operands[0], true))
        return false;
    sim_decode_address(decoder, &instruction->operands[!is_store]);
    if (is_store && !fragment_decode(decoder, &tiles, &instruction->operands[1], false))
        return false;
    value_emit(decoder, row->meaning, mode_make(SIM_B16, ROUND_NEAREST, variant), false);
    return true;
}

const ValueRow matrix_memory_rows[] = {
    {"wmma.load.a.sync", OF_ANY, NULL, &load_fragment, .variant = ROLE_A,
     .decode = decode_transfer},
    {"wmma.load.b.sync", OF_ANY, NULL, &load_fragment, .variant = ROLE_B,
     .decode = decode_transfer},
    {"wmma.load.c.sync", OF_ANY, NULL, &load_fragment, .variant = ROLE_SUM,
     .decode = decode_transfer},
    {"wmma.store.d.sync", OF_ANY, NULL, &store_fragment, .variant = ROLE_SUM,
     .decode = decode_transfer},
    {"ldmatrix.sync.aligned.m8n8", OF(B16), NULL, &load_tiles, .decode = decode_tiles},
    {"stmatrix.sync.aligned.m8n8", OF(B16), NULL, &store_tiles, .decode = decode_tiles},
    {"movmatrix.sync.aligned.m8n8.trans", OF(B16), "UU", &transpose_tile},
    {0},
};
