#include "worker/program/preview.h"

#include "base/text.h"
#include "model/code/outline.h"
#include "source/extract.h"
#include "source/gather.h"
#include "worker/compile/kernels.h"
#include "worker/program/standin_run.h"

#include <string.h>

// nvcc starts only afterwards.
static const double MOST_SECONDS = 0.5;

static void add_host_side(GChecksum *sum, const char *text) {
    g_autoptr(Outline) outline = outline_new(text);
    g_autofree bool *skipped = g_new0(bool, (gsize)outline->tokens->len + 1);
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (item->kind != ITEM_FUNCTION || !item->device || item->host || item->body < 0) continue;
        // The host knows a kernel by its signature, and nothing of a helper.
        for (int at = item->kernel ? item->body : item->first; at <= item->last; at++)
            skipped[at] = true;
    }
    for (guint i = 0; i < outline->tokens->len; i++) {
        const Token *token = outline_token(outline, (int)i);
        // A macro that is defined inside a kernel lasts beyond it.
        if (skipped[i] && !g_str_has_prefix(token->at, "#define")) continue;
        g_checksum_update(sum, (const guchar *)token->at, token->length);
        g_checksum_update(sum, (const guchar *)" ", 1);
    }
}

char *preview_key(const Sources *sources) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *flags = g_strjoinv("\n", sources->recipe->flags);
    g_checksum_update(sum, (const guchar *)flags, -1);
    for (guint i = 0; i < sources->count; i++) {
        const RecipeFile *file = &g_array_index(sources->recipe->files, RecipeFile, i);
        g_checksum_update(sum, (const guchar *)file->path, -1);
        if (!recipe_is_text(file->name)) g_checksum_update(sum, (const guchar *)file->digest, -1);
        add_host_side(sum, sources->files[i].text);
    }
    return g_strdup(g_checksum_get_string(sum));
}

// NULL if the program has an option that may change its kernels in a way that NVRTC's would not.
static Build *begin_build(const Recipe *recipe) {
    static const char *const same[] = {
        "-G", "-use_fast_math", "-fmad=", "-ftz=", "-prec-", "-restrict"};
    g_autoptr(Build) build = build_new("script", "");
    build->from_file = true;
    for (char **flag = recipe->flags; *flag; flag++) {
        g_auto(GStrv) parts = g_strsplit(*flag + 2, "=", 2);
        if (g_str_has_prefix(*flag, "-U") || g_str_has_prefix(*flag, "-rdc")) return NULL;
        if (g_str_has_prefix(*flag, "-D"))
            json_put_text(build->defines, parts[0], parts[1] ? parts[1] : "1");
        for (size_t i = 0; i < G_N_ELEMENTS(same); i++) {
            if (g_str_has_prefix(*flag, same[i])) build_add_name(build, &build->flags, *flag, 0);
        }
    }
    return g_steal_pointer(&build);
}

// One file's device code as a script's build, or NULL. `symbols` gains those of its kernels.
static Build *build_of(const Binary *binary, const Sources *sources, const char *name,
                       GPtrArray *symbols) {
    g_autofree char *whole = g_canonicalize_filename(name, sources->recipe->base);
    g_autofree char *path = sources_locate(sources, whole);
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Build) build = begin_build(sources->recipe);
    if (!build || !gather_file(source, path, taken, NULL)) return NULL;
    g_autoptr(Outline) outline = outline_new(source->str);
    for (int i = 0; i < binary->report->kernel_count; i++) {
        const Kernel *kernel = &binary->report->kernels[i];
        g_autofree char *bare = g_strndup(kernel->name, strcspn(kernel->name, "<# "));
        if (!outline_function(outline, bare)) continue;
        g_ptr_array_add(symbols, (char *)kernel->symbol);
        if (strchr(kernel->name, '<')) build_add_name(build, &build->kernels, kernel->name, 0);
    }
    // Given the whole file, a failure would fall back on nvcc, which is about to run anyway.
    text_replace(&build->source, source->str);
    g_autofree char *device = extract_device_code(build, false);
    text_replace(&build->source, device);
    build->from_file = false;
    json_object_clear(build->defines);
    return g_steal_pointer(&build);
}

static bool add_ptx(GStrvBuilder *paths, const Build *build, int arch, bool debug,
                    const GPtrArray *symbols, const Scratch *scratch) {
    g_autoptr(json_t) result = kernels_ptx(build, arch, debug, NULL);
    gsize size = 0;
    g_autofree char *ptx = result ? (char *)g_base64_decode(json_text(result, "ptx"), &size) : NULL;
    // The stand-in would run the old code of a kernel whose symbol came out otherwise.
    for (guint i = 0; ptx && i < symbols->len; i++) {
        if (!strstr(ptx, symbols->pdata[i])) return false;
    }
    g_autofree char *name = ptx ? g_compute_checksum_for_string(G_CHECKSUM_MD5, ptx, -1) : NULL;
    g_autofree char *path = g_build_filename(scratch->path, name, NULL);
    g_strv_builder_add(paths, path);
    return ptx && scratch_write(scratch, name, ptx, (gssize)size, NULL);
}

json_t *preview_inspect(const Binary *binary, const Sources *sources, ProcessOptions options) {
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(GStrvBuilder) optimised = g_strv_builder_new(), debug = g_strv_builder_new();
    for (char **name = sources->recipe->sources; *name; name++) {
        if (!recipe_is_cuda(*name)) continue;
        g_autoptr(GPtrArray) symbols = g_ptr_array_new();
        g_autoptr(Build) build = scratch ? build_of(binary, sources, *name, symbols) : NULL;
        if (build && !symbols->len) continue;
        if (!build || !add_ptx(optimised, build, binary->arch, false, symbols, scratch) ||
            !add_ptx(debug, build, binary->arch, true, symbols, scratch))
            return NULL;
    }
    g_auto(GStrv) ptx = g_strv_builder_end(optimised), debug_ptx = g_strv_builder_end(debug);
    g_autoptr(json_t) report = NULL;
    options.timeout_s = options.standin_s = MOST_SECONDS;
    process_free(standin_run(binary, sources, options,
                             &(StandinOptions){ptx, debug_ptx, POLICY_PROGRAM_FIRST_LOOK}, &report,
                             NULL));
    json_t *inspection = json_object_get(report, "inspection");
    json_put_flag(inspection, "preliminary", true);
    return json_incref(inspection);
}
