#include "worker/compile/kernels.h"

#include "base/bounds.h"
#include "base/cache.h"
#include "base/text.h"
#include "base/units.h"
#include "estimate/cubin.h"
#include "model/plan/device.h"
#include "source/confine.h"
#include "source/diagnose.h"
#include "source/extract.h"
#include "source/probe.h"
#include "worker/compile/entries.h"
#include "worker/compile/listing.h"
#include "worker/compile/options.h"
#include "worker/compile/toolchain.h"

#include <malloc.h>
#include <string.h>

// Code alone needs no probe, which saves a sixth of a small compile.
typedef enum { FOR_REPORT, FOR_CODE, FOR_LISTING, FOR_COUNTS, FOR_HAZARDS, FOR_GRADING } Purpose;

static bool is_for_simulator(Purpose purpose) {
    return purpose == FOR_COUNTS || purpose == FOR_HAZARDS;
}

// The assembler cannot read the name of a file that holds a quote, so such a file's kernels get
// their counts with no machine code, and so no estimate.
static bool stops_at_ptx(const Build *build, Purpose purpose) {
    if (purpose != FOR_COUNTS) return purpose == FOR_HAZARDS;
    return g_regex_match_simple("^#line \\d+ \".*\".*\"$", build->source,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

// Adds the flag that ties code to its lines, unless the script's own flags do that.
static void add_line_flag(GStrvBuilder *options, const Build *build, Purpose purpose) {
    if (purpose == FOR_REPORT || purpose == FOR_CODE || build_has_flag(build, "-G")) return;
    if (purpose == FOR_HAZARDS) {
        g_strv_builder_add(options, "-G");
    } else if (!build_has_flag(build, "-lineinfo")) {
        g_strv_builder_add(options, "-lineinfo");
    }
}

typedef struct {
    char *source, *ptx, *log;
    GBytes *cubin;
    GPtrArray *symbols;
    bool by_nvcc;
    HeadStart **head_start; // Given by the caller: the compile to resume if it fits; or NULL.
    GError *no_scratch;     // Why nvcc could not be tried.
} Compiled;

static void compiled_clear(Compiled *compiled) {
    g_free(compiled->source);
    g_free(compiled->ptx);
    g_free(compiled->log);
    g_clear_error(&compiled->no_scratch);
    g_clear_pointer(&compiled->cubin, g_bytes_unref);
    g_clear_pointer(&compiled->symbols, g_ptr_array_unref);
    *compiled = (Compiled){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compiled, compiled_clear)

void kernels_arch_range(int *oldest, int *newest) {
    int count = 0, archs[256] = {0};
    bool listed = nvrtcGetNumSupportedArchs(&count) == NVRTC_SUCCESS && count > 0 &&
                  count <= (int)G_N_ELEMENTS(archs) &&
                  nvrtcGetSupportedArchs(archs) == NVRTC_SUCCESS;
    *oldest = listed ? archs[0] : 0;
    *newest = listed ? archs[count - 1] : 0;
}

static char *fetch_text(nvrtcProgram program, nvrtcResult (*size_of)(nvrtcProgram, size_t *),
                        nvrtcResult (*fetch)(nvrtcProgram, char *), size_t *size) {
    if (size_of(program, size) != NVRTC_SUCCESS) *size = 0;
    char *text = g_malloc0(*size + 1);
    if (*size && fetch(program, text) != NVRTC_SUCCESS) *size = 0;
    return text;
}

// For a listing, the source's lines count from its start, and not from where they were written.
static char *for_listing(char *source) {
    for (char *at = source; (at = strstr(at, "#line ")); at++) memset(at, ' ', strcspn(at, "\n"));
    return source;
}

static char *device_code(const Build *build) {
    g_autofree char *device = extract_device_code(build, false);
    return build->confined ? confine_source(device) : g_steal_pointer(&device);
}

static bool run_nvrtc(const Build *build, int arch, Purpose purpose, Compiled *out) {
    bool listing = purpose == FOR_LISTING, probed = purpose == FOR_REPORT || purpose == FOR_GRADING;
    g_autofree char *device = device_code(build),
                    *probe = probed ? probe_text(build, false) : g_strdup("");
    g_autoptr(GStrvBuilder) builder =
        options_for_nvrtc(build, arch, stops_at_ptx(build, purpose), device);
    add_line_flag(builder, build, purpose);
    g_auto(GStrv) options = g_strv_builder_end(builder);
    char *const *kernels = build->kernels;
    g_autofree char *prelude = options_prelude(build, device);
    const char *include = "#include \"<probe>\"\n";
    g_autofree char *needed = g_strconcat(probed ? include : "", prelude, device, probe, NULL);
    out->source = g_strconcat(!probed && options_precompile(build) ? include : "", needed, NULL);
    out->symbols = g_ptr_array_new_with_free_func(g_free);
    nvrtcProgram program = NULL;
    if (out->head_start) program = compiler_resume(out->head_start, needed, options, kernels);
    const char *source = listing ? for_listing(out->source) : out->source;
    nvrtcResult result = program ? NVRTC_SUCCESS : compiler_run(&program, source, options, kernels);
    for (size_t i = 0; kernels[i] && result == NVRTC_SUCCESS; i++) {
        const char *symbol = NULL;
        result = nvrtcGetLoweredName(program, kernels[i], &symbol);
        g_ptr_array_add(out->symbols, g_strdup(symbol));
    }
    size_t size = 0;
    out->log = fetch_text(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, &size);
    if (result == NVRTC_SUCCESS) {
        out->ptx = fetch_text(program, nvrtcGetPTXSize, nvrtcGetPTX, &size);
        char *cubin = fetch_text(program, nvrtcGetCUBINSize, nvrtcGetCUBIN, &size);
        out->cubin = g_bytes_new_take(cubin, size);
    } else if (!*out->log) {
        g_free(out->log);
        out->log = g_strdup(nvrtcGetErrorString(result));
    }
    if (program && nvrtcDestroyProgram(&program) != NVRTC_SUCCESS) return false;
    return result == NVRTC_SUCCESS;
}

// Runs one of nvcc's two steps on a file in the scratch folder.
static bool run_nvcc_step(const Scratch *scratch, GStrv nvcc, const char *const *start,
                          const Build *build, Purpose purpose, char **log) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)nvcc);
    g_strv_builder_addv(builder, (const char **)start);
    options_add_flags(builder, build);
    add_line_flag(builder, build, purpose);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return scratch_run(scratch, (const char *const *)argv, log);
}

// nvcc reads the host's headers, so it gets the program whole. Should its host code be at fault, as
// when it needs a library that is not here, the device code alone gets a second try.
static bool run_nvcc(const Build *build, int arch, Purpose purpose, bool whole, Compiled *out) {
    bool listing = purpose == FOR_LISTING;
    g_autofree char *target = g_strdup_printf("-arch=sm_%d", arch);
    g_autoptr(Scratch) scratch = scratch_new(&out->no_scratch);
    g_auto(GStrv) nvcc = scratch ? toolchain_nvcc(NULL, scratch) : NULL;
    if (!nvcc) return false;
    g_autofree char *probe =
        is_for_simulator(purpose) ? probe_symbols(build) : probe_text(build, true);
    g_autofree char *program = whole ? extract_with_defines(build->source, build->defines)
                                     : extract_device_code(build, true);
    compiled_clear(out);
    *out =
        (Compiled){.source = g_strconcat(text_asset("source/text/probe.cuh"), program, probe, NULL),
                   .symbols = g_ptr_array_new_with_free_func(g_free),
                   .by_nvcc = true};
    const char *const to_ptx[] = {
        "-ptx", target, "-w", "--extended-lambda", "--expt-relaxed-constexpr", "kernels.cu", NULL};
    const char *const to_cubin[] = {"-cubin", target, "-w", "-Xptxas=-v", "code.ptx", NULL};
    if (!scratch_write(scratch, "kernels.cu", listing ? for_listing(out->source) : out->source, -1,
                       NULL))
        return false;
    g_autoptr(GBytes) ptx = run_nvcc_step(scratch, nvcc, to_ptx, build, purpose, &out->log)
                                ? scratch_read(scratch, "kernels.ptx")
                                : NULL;
    if (!ptx) return false;
    out->ptx = g_strdup(g_bytes_get_data(ptx, NULL));
    g_autoptr(PtxSource) read = ptx_source_new(out->ptx);
    g_autofree char *code = probe_without_symbols(read);
    if (is_for_simulator(purpose)) text_replace(&out->ptx, code);
    if (stops_at_ptx(build, purpose)) return true;
    g_clear_pointer(&out->log, g_free);
    if (!scratch_write(scratch, "code.ptx", code, -1, NULL) ||
        !run_nvcc_step(scratch, nvcc, to_cubin, build, purpose, &out->log))
        return false;
    out->cubin = scratch_read(scratch, "code.cubin");
    if (!out->cubin || is_for_simulator(purpose)) return out->cubin != NULL;
    for (size_t i = 0; build->kernels[i]; i++) {
        g_ptr_array_add(out->symbols, g_strdup(probe_read_symbol(read, i)));
    }
    return true;
}

static bool compile(const Build *build, int arch, Purpose purpose, Compiled *out, GError **error) {
    if (run_nvrtc(build, arch, purpose, out)) return true;
    g_autofree char *log = g_steal_pointer(&out->log);
    const char *source = build->source;
    bool has_host_code = build->from_file || strstr(source, "#include");
    if (has_host_code && run_nvcc(build, arch, purpose, true, out)) return true;
    g_autofree char *lacks_header =
        out->log && strstr(out->log, "No such file") ? g_strdup(out->log) : NULL;
    if (lacks_header && run_nvcc(build, arch, purpose, false, out)) return true;
    // nvcc saw the host's headers, so where it names a line its word counts.
    bool nvcc_knows = out->log && strstr(out->log, "): error");
    const char *script = build->script;
    g_autoptr(GError) cause = NULL, missing = NULL;
    diagnose_log(nvcc_knows ? out->log : log, source, script, &cause);
    // A header that is not here often serves only the host, but it may be what the errors come
    // from.
    if (lacks_header) diagnose_log(lacks_header, source, script, &missing);
    if (!missing && out->no_scratch) missing = g_error_copy(out->no_scratch);
    bool news = missing && !strstr(cause->message, missing->message);
    return error_set(error, ERROR_INPUT, "%s%s%s", cause->message, news ? "\n" : "",
                     news ? missing->message : "");
}

// The probe's notes come out in order only when its templates are inlined, which -G forbids.
static json_t *probe_without_flags(const Build *build, int arch, GError **error) {
    char standard[] = "-std=c++20";
    char *flags[] = {build_has_flag(build, standard) ? standard : NULL, NULL};
    Build plain = *build;
    plain.flags = flags;
    g_auto(Compiled) compiled = {0};
    if (!compile(&plain, arch, FOR_REPORT, &compiled, error)) return NULL;
    g_autoptr(PtxSource) ptx = ptx_source_new(compiled.ptx);
    return probe_read_report(&plain, ptx);
}

// `known` is the report of a build with the same signatures, or NULL if this one was probed.
static json_t *report_of(const Build *build, const Compiled *compiled, const json_t *known) {
    g_autoptr(PtxSource) ptx = ptx_source_new(compiled->ptx);
    json_t *report = known ? json_deep_copy(known) : probe_read_report(build, ptx);
    json_object_set_new(report, "by_nvcc", json_boolean(compiled->by_nvcc));
    json_object_set_new(report, "variables", entries_variables(ptx));
    for (guint i = 0; i < compiled->symbols->len; i++) {
        json_t *kernel = json_array_get(json_object_get(report, "kernels"), i);
        json_object_set_new(kernel, "symbol", json_string(g_ptr_array_index(compiled->symbols, i)));
        entries_describe(kernel, ptx, compiled->log);
    }
    return report;
}

// The source does not show the parameters of a kernel that a macro makes, and a debug build does.
static void name_params(json_t *report, const Build *build, int arch) {
    json_t *kernels = json_object_get(report, "kernels");
    if (!entries_lack_names(kernels)) return;
    g_auto(Compiled) debug = {0};
    if (compile(build, arch, FOR_HAZARDS, &debug, NULL)) entries_name_params(kernels, debug.ptx);
}

// The kernels that the compiler finds in a build's source: every one if it asks for that, and
// otherwise the only one.
static GStrv find_kernels(const Build *build, int arch, GError **error) {
    g_auto(Compiled) compiled = {0};
    if (!compile(build, arch, FOR_COUNTS, &compiled, error)) return NULL;
    g_autoptr(Scratch) scratch = scratch_new(error);
    if (!scratch) return NULL;
    g_auto(GStrv) names = entries_list(compiled.ptx, scratch);
    bool has_one = names[0] && !names[1];
    if (build->every_kernel || has_one) return g_steal_pointer(&names);
    const char *script = build->script;
    int line = build->entry_line;
    if (!names[0]) {
        error_at(error, script, line,
                 "the compiler made no kernel of the source; if it has a template, say which to "
                 "launch, as in entry = \"scale<float>\"");
        return NULL;
    }
    g_autofree char *all = g_strjoinv(", ", names);
    error_at(error, script, line, "the source has %s; say which to launch, as in entry = \"%s\"",
             all, names[0]);
    return NULL;
}

static json_t *compile_named(const Build *build, int arch, json_t *probed, HeadStart **head_start,
                             GError **error) {
    g_autoptr(json_t) ingredients =
        json_pack("[oii]", build_to_json(build), arch, options_nvrtc_version());
    g_autofree char *key = probe_key(build);
    g_autoptr(json_t) known = json_incref(json_object_get(probed, key));
    json_object_clear(probed);
    json_t *result = cache_find_json(ingredients);
    if (result || known)
        json_object_set(probed, key, result ? json_object_get(result, "report") : known);
    if (result) return result;
    gint64 start = clock_ns();
    if (!known && build_has_flag(build, "-G")) {
        compiler_cancel(head_start);
        known = probe_without_flags(build, arch, error);
        if (!known) return NULL;
    }
    g_auto(Compiled) compiled = {.head_start = head_start};
    if (!compile(build, arch, known ? FOR_CODE : FOR_REPORT, &compiled, error)) return NULL;
    json_t *report = report_of(build, &compiled, known);
    if (!known || build_has_flag(build, "-G")) name_params(report, build, arch);
    g_autofree char *cubin =
        g_base64_encode(g_bytes_get_data(compiled.cubin, NULL), g_bytes_get_size(compiled.cubin));
    result = json_pack("{s:o, s:s, s:f}", "report", report, "cubin", cubin, "compile_ms",
                       clock_ms_since(start));
    json_object_set(probed, key, report);
    cache_store_json(ingredients, result);
    return result;
}

json_t *kernels_compile(const Build *build, int arch, json_t *probed, HeadStart **head_start,
                        GError **error) {
    if (arch == 0) arch = DEVICE_DEFAULT_ARCH;
    bool lacks_entry = build->finds_entry && !build->kernels[0];
    if (!lacks_entry && !build->every_kernel)
        return compile_named(build, arch, probed, head_start, error);
    compiler_cancel(head_start);
    g_auto(GStrv) kernels = find_kernels(build, arch, error);
    if (!kernels) return NULL;
    Build named = *build;
    named.kernels = kernels;
    return compile_named(&named, arch, probed, head_start, error);
}

json_t *kernels_ptx(const Build *build, int arch, bool debug, GError **error) {
    if (arch == 0) arch = DEVICE_DEFAULT_ARCH;
    g_autoptr(json_t) ingredients =
        json_pack("[oiis]", build_to_json(build), arch, options_nvrtc_version(),
                  debug ? "hazards" : "counts");
    json_t *result = cache_find_json(ingredients);
    if (result) return result;
    g_auto(Compiled) compiled = {0};
    if (!compile(build, arch, debug ? FOR_HAZARDS : FOR_COUNTS, &compiled, error)) return NULL;
    g_autoptr(GBytes) both = cubin_after_ptx(compiled.ptx, debug ? NULL : compiled.cubin);
    g_autofree char *ptx = g_base64_encode(g_bytes_get_data(both, NULL), g_bytes_get_size(both));
    result = json_pack("{s:s}", "ptx", ptx);
    cache_store_json(ingredients, result);
    return result;
}

json_t *kernels_confined(const Build *build, bool debug, GError **error) {
    const char *name = build->script;
    // The probe's line marks quote the name after the confined text, where a slash could end a
    // comment that the submission had left open.
    g_autofree char *base = g_path_get_basename(name);
    // The probe does not survive -G, and the debug build adds that for itself.
    g_auto(GStrv) flags = build_optimised_flags(build);
    Build own = *build;
    own.confined = true;
    own.script = base;
    own.flags = flags;
    g_auto(Compiled) compiled = {0};
    if (!run_nvrtc(&own, DEVICE_DEFAULT_ARCH, debug ? FOR_HAZARDS : FOR_GRADING, &compiled)) {
        diagnose_log(compiled.log, build->source, name, error);
        return NULL;
    }
    size_t bytes = strlen(compiled.ptx) + 1;
    if (bytes > LIMIT_SUBMISSION_PTX_BYTES) {
        error_at(error, name, 0, "it compiles to %s of PTX, and the limit is %s",
                 units_bytes((double)bytes).text, units_bytes(LIMIT_SUBMISSION_PTX_BYTES).text);
        return NULL;
    }
    json_t *report = debug ? NULL : report_of(&own, &compiled, NULL);
    g_autofree char *ptx = g_base64_encode((const guchar *)compiled.ptx, bytes);
    return json_pack("{s:s, s:o*}", "ptx", ptx, "report", report);
}

json_t *kernels_assembly(const Build *build, int arch, GError **error) {
    if (arch == 0) arch = DEVICE_DEFAULT_ARCH;
    g_auto(Compiled) compiled = {0};
    if (!compile(build, arch, FOR_LISTING, &compiled, error)) return NULL;
    g_autofree char *sass = listing_disassemble(compiled.cubin);
    g_autoptr(PtxSource) ptx = ptx_source_new(compiled.ptx);
    json_t *listings = json_object();
    for (guint i = 0; i < compiled.symbols->len; i++) {
        const char *symbol = g_ptr_array_index(compiled.symbols, i);
        json_object_set_new(
            listings, build->kernels[i],
            json_pack("{s:i, s:o, s:o*}", "arch", arch, "ptx",
                      listing_ptx(ptx, symbol, compiled.source, NULL), "sass",
                      sass ? listing_sass(sass, symbol, compiled.source, NULL) : NULL));
    }
    return listings;
}

void kernels_get_ready(const Build *build, int arch, HeadStart **head_start) {
    g_autofree char *device = device_code(build);
    // A source with headers gains more by having them precompiled.
    if (strstr(device, "#include")) return;
    g_autoptr(GStrvBuilder) builder =
        options_for_nvrtc(build, arch ? arch : DEVICE_DEFAULT_ARCH, false, device);
    g_auto(GStrv) options = g_strv_builder_end(builder);
    compiler_get_ready(head_start, options, build->kernels);
}

void kernels_warm_up(void) {
#ifdef __GLIBC__
    // Each compile would otherwise give its memory back to the system, and the next would fault it
    // all in again.
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TOP_PAD, 16 << 20);
    mallopt(M_ARENA_MAX, 1); // The same goes for a compile on another thread.
#endif
    g_autoptr(Build) nothing = build_new("", "");
    g_auto(Compiled) compiled = {0};
    run_nvrtc(nothing, DEVICE_DEFAULT_ARCH, FOR_CODE, &compiled);
}
