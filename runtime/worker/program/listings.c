#include "worker/program/listings.h"

#include "worker/compile/listing.h"

static void add_listings(json_t *listings, const Binary *binary, const Sources *sources,
                         const char *ptx_path) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(ptx_path, &text, NULL, NULL)) return;
    g_autoptr(PtxSource) ptx = ptx_source_new(text);
    g_autoptr(GBytes) cubin = nvcc_assemble(sources, binary->arch, ptx_path);
    g_autofree char *sass = cubin ? listing_disassemble(cubin) : NULL;
    for (int i = 0; i < binary->report->kernel_count; i++) {
        const Kernel *kernel = &binary->report->kernels[i];
        const PtxFunction *function = ptx_function_named(ptx, kernel->symbol);
        if (!function || !function->body.start) continue;
        const char *home = ptx_function_place(ptx, function).file;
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
