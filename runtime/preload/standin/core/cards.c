#include "preload/standin/core/cards.h"

#include <glib.h>

// The H100's row was read from a real one. The others follow the makers' data sheets.
static const Card cards[] = {
    {"h100", "NVIDIA H100 80GB HBM3", 90, 132, 2048, 32, 228, 227, 51200, 81079, 1980, 2619, 5120},
    {"t4", "Tesla T4", 75, 40, 1024, 16, 64, 64, 4096, 15102, 1590, 5001, 256},
    {"rtx3050", "NVIDIA GeForce RTX 3050 Ti Laptop GPU", 86, 20, 1536, 16, 100, 99, 2048, 3902,
     1485, 6001, 128},
    {"rtx4090", "NVIDIA GeForce RTX 4090", 89, 128, 1536, 24, 100, 99, 73728, 24210, 2520, 10501,
     384},
    {"l4", "NVIDIA L4", 89, 58, 1536, 24, 100, 99, 49152, 22491, 2040, 6251, 192},
    {"a100-mig", "NVIDIA A100-SXM4-40GB MIG 1g.5gb", 80, 14, 2048, 32, 164, 163, 5120, 4864, 1410,
     1215, 640},
    {"jetson", "Orin", 87, 8, 1536, 16, 164, 163, 2048, 7620, 624, 624, 128, true},
};

const Card *card_find(const char *key) {
    for (size_t i = 0; i < G_N_ELEMENTS(cards); i++) {
        if (g_str_equal(cards[i].key, key)) return &cards[i];
    }
    return NULL;
}

int card_reserved_shared_bytes(const Card *card) {
    return card->arch >= 80 ? 1024 : 0;
}

int card_resident_blocks(const Card *card, long threads, long shared_bytes) {
    long grain = card->arch >= 80 ? 128 : 256;
    long granted = (shared_bytes + card_reserved_shared_bytes(card) + grain - 1) / grain * grain;
    long by_warps = card->threads_per_sm / 32 / ((threads + 31) / 32);
    long by_shared = card->shared_kib_per_sm * 1024L / MAX(granted, 1);
    return (int)MIN(MIN(by_warps, by_shared), card->blocks_per_sm);
}
