#include "worker/program/listings.h"

#include "worker/compile/listing.h"
#include "worker/compile/ptx.h"
#include "worker/program/entries.h"

#include <stdlib.h>
#include <string.h>

// The path, as the PTX has it, of the file where a kernel's first line stands. Free with g_free.
static char *find_home(const char *ptx, const char *symbol) {
    g_autofree char *function = ptx_function(ptx, symbol);
    const char *mark = function ? strstr(function, ".loc\t") : NULL;
    if (!mark) return NULL;
    g_autofree char *heading =
        g_strdup_printf("\t.file\t%ld ", strtol(mark + strlen(".loc"), NULL, 10));
    const char *directive = strstr(ptx, heading);
    g_auto(GStrv) files = entries_files(directive ? directive : "");
    return g_strdup(files[0]);
}

static void add_listings(json_t *listings, const Binary *binary, const Sources *sources,
                         const char *ptx_path) {
    g_autofree char *ptx = NULL;
    if (!g_file_get_contents(ptx_path, &ptx, NULL, NULL)) return;
    g_autoptr(GBytes) cubin = nvcc_assemble(sources, binary->arch, ptx_path);
    g_autofree char *sass = cubin ? listing_disassemble(cubin) : NULL;
    for (int i = 0; i < binary->report->kernel_count; i++) {
        const Kernel *kernel = &binary->report->kernels[i];
        g_autofree char *home = find_home(ptx, kernel->symbol);
        const SourceFile *file = home ? sources_find(sources, binary->root, home) : NULL;
        if (!file) continue;
        json_object_set_new(
            listings, kernel->name,
            json_pack("{s:i, s:o, s:o*}", "arch", binary->arch, "ptx",
                      listing_ptx(ptx, kernel->symbol, file->text, home), "sass",
                      sass ? listing_sass(sass, kernel->symbol, file->text, home) : NULL));
    }
}

json_t *listings_of(const Binary *binary, const Sources *sources) {
    json_t *listings = json_object();
    g_auto(GStrv) files = binary_ptx_files(binary);
    for (char **path = files; *path; path++) add_listings(listings, binary, sources, *path);
    return listings;
}
