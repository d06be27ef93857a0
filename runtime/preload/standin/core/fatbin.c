#include "preload/standin/core/fatbin.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define WRAPPER_MAGIC 0x466243B1U
#define HEADER_MAGIC 0xBA55ED50U
enum { WRAPPER_LINKED = 2, ENTRY_PTX = 1 };

typedef struct {
    uint32_t magic, version;
    const void *fatbin;
    const void *const *parts; // After a device link: the fat binary of each object, then NULL.
} Wrapper;

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
} Header;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;
    uint32_t unused[3];
    uint32_t arch;
} FatbinEntry;

// Compression leaves the first words whole, but not the bytes before them.
static bool is_ptx(const char *text) {
    const char *version = strstr(text, ".version");
    return version && g_utf8_validate(text, version - text, NULL);
}

// The oldest target is taken, since it uses the fewest instructions that the simulator may lack.
static void add_fatbin(GStrvBuilder *texts, const char *fatbin) {
    Header header;
    memcpy(&header, fatbin, sizeof header);
    if (header.magic != HEADER_MAGIC) return;
    g_autofree char *oldest = NULL;
    uint32_t oldest_arch = UINT32_MAX;
    const char *at = fatbin + header.header_bytes, *end = at + header.bytes;
    for (FatbinEntry entry; at + sizeof entry <= end; at += entry.header_bytes + entry.bytes) {
        memcpy(&entry, at, sizeof entry);
        if (entry.header_bytes < sizeof entry) break;
        if (entry.kind != ENTRY_PTX || entry.arch >= oldest_arch) continue;
        g_autofree char *text = g_strndup(at + entry.header_bytes, entry.bytes);
        if (!is_ptx(text)) continue;
        g_free(oldest);
        oldest = g_steal_pointer(&text);
        oldest_arch = entry.arch;
    }
    if (oldest) g_strv_builder_add(texts, oldest);
}

GStrv fatbin_ptx(const void *image) {
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    const Wrapper *wrapper = image;
    uint32_t magic = 0;
    memcpy(&magic, image, sizeof magic);
    if (magic == WRAPPER_MAGIC && wrapper->version == WRAPPER_LINKED) {
        for (const void *const *part = wrapper->parts; part && *part; part++)
            add_fatbin(texts, *part);
    } else if (magic == WRAPPER_MAGIC || magic == HEADER_MAGIC) {
        add_fatbin(texts, magic == WRAPPER_MAGIC ? wrapper->fatbin : image);
    } else if (is_ptx(image)) {
        g_strv_builder_add(texts, image);
    }
    return g_strv_builder_end(texts);
}
