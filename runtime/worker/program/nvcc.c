#include "worker/program/nvcc.h"

#include "base/text.h"
#include "config.h"
#include "source/diagnose.h"
#include "worker/compile/toolchain.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <string.h>

// A program that mentions one of these is built with its option, which the user need not know of.
static const struct {
    const char *text, *flag;
} needs[] = {
    {"cublas", "-lcublas"},           {"cublasLt", "-lcublasLt"},
    {"curand.h", "-lcurand"},         {"cufft", "-lcufft"},
    {"cusparse", "-lcusparse"},       {"cusolver", "-lcusolver"},
    {"cudnn.h", "-lcudnn"},           {"nvrtc.h", "-lnvrtc"},
    {"omp.h", "-Xcompiler=-fopenmp"}, {"pragma omp", "-Xcompiler=-fopenmp"},
};

// These are tried only once nvcc has complained, so that a program which builds is left alone.
static const struct {
    const char *complaint, *flag;
    const char *words; // The old names to look for in the source, or NULL if no note is due.
    const char *note;  // Follows the name.
} remedies[] = {
    {"\\bcudaThread[A-Z]\\w+", "-DWARPWATCH_OLD_THREAD",
     "cudaThreadSynchronize cudaThreadExit cudaThreadSetLimit cudaThreadGetLimit "
     "cudaThreadSetCacheConfig cudaThreadGetCacheConfig",
     "is gone from CUDA 13, so plain nvcc refuses this file. Write cudaDevice in place of "
     "cudaThread, and cudaDeviceReset for cudaThreadExit, as warpwatch did."},
    {"\"__(shfl(_up|_down|_xor)?|any|all|ballot)\"|'(shfl|vote)' without '.sync'",
     "-DWARPWATCH_OLD_WARP", "__shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot",
     "is gone from current GPUs, so plain nvcc refuses this file. Use its _sync form, with a mask "
     "of the lanes that take part. warpwatch gave it __activemask()."},
    {"\"cudaDeviceProp\" has no member|cudaDeviceProp.? has no member",
     "-DWARPWATCH_OLD_PROPERTIES",
     "clockRate memoryClockRate deviceOverlap kernelExecTimeoutEnabled computeMode "
     "singleToDoublePrecisionPerfRatio maxTexture1DLinear cooperativeMultiDeviceLaunch",
     "is gone from CUDA 13's cudaDeviceProp, so plain nvcc refuses this file. Ask "
     "cudaDeviceGetAttribute for it, as warpwatch did."},
    {"cudaMemLocation|\"cudaMem(PrefetchAsync|Advise)\"", "-DWARPWATCH_OLD_MANAGED",
     "cudaMemPrefetchAsync cudaMemAdvise",
     "takes a cudaMemLocation in CUDA 13, and no longer a device's number, so plain nvcc refuses "
     "this file. warpwatch made one from the number."},
    {"separate compilation mode|Unresolved extern function", "-rdc=true"},
    {"--extended-lambda", "--extended-lambda"},
    {"--expt-relaxed-constexpr", "--expt-relaxed-constexpr"},
    {"undefined reference to `cu[A-Z]", "-lcuda"},
    {"undefined reference to `nvml", "-lnvidia-ml"},
};

typedef struct {
    const Sources *sources;
    const Scratch *scratch;
    GStrv nvcc;
    GPtrArray *flags; // For every run of nvcc.
    bool used[G_N_ELEMENTS(remedies)];
} NvccJob;

char *nvcc_stem(const char *source) {
    g_autofree char *name = g_path_get_basename(source);
    return g_strndup(name, strlen(name) - strlen(".cu"));
}

static void add(GPtrArray *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add(GPtrArray *words, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, values));
    va_end(values);
}

static void add_flags(NvccJob *job, int arch) {
    add(job->flags, "-arch=sm_%d", arch);
    add(job->flags, "-w");
    for (char **flag = job->sources->recipe->flags; *flag; flag++) {
        bool names_folder = g_str_has_prefix(*flag, "-I") || g_str_has_prefix(*flag, "-L");
        g_autofree char *value = names_folder ? sources_locate(job->sources, *flag + 2) : NULL;
        bool has_moved = names_folder && g_file_test(value, G_FILE_TEST_IS_DIR);
        add(job->flags, "%.2s%s", *flag, has_moved ? value : *flag + 2);
        if (!g_str_has_prefix(*flag, "-L")) continue;
        g_autofree char *whole = g_canonicalize_filename(*flag + 2, job->sources->recipe->base);
        // nvcc hands what follows -Xlinker to a shell as it is.
        add(job->flags, "-Xlinker=-rpath=\"%s%s\"", job->sources->root, whole);
    }
}

// nvcc does not know what LAB.CU is, so it gets a LAB.cu that includes that file.
static char *input_for(const NvccJob *job, const char *source) {
    g_autofree char *path = sources_locate(job->sources, source);
    if (!recipe_is_cuda(source) || g_str_has_suffix(source, ".cu")) return g_steal_pointer(&path);
    g_autofree char *stem = nvcc_stem(source), *name = g_strconcat(stem, ".cu", NULL);
    g_autofree char *base = sources_locate(job->sources, job->sources->recipe->base);
    g_autofree char *whole = g_canonicalize_filename(path, base);
    g_autofree char *text = g_strdup_printf("#include \"%s\"\n", whole);
    char *includer = g_build_filename(job->scratch->path, name, NULL);
    // Another nvcc may be reading it by now.
    if (!g_file_test(includer, G_FILE_TEST_EXISTS))
        scratch_write(job->scratch, name, text, -1, NULL);
    return includer;
}

// The path by which the linker can take one of the toolkit's libraries, or NULL if there is none.
static char *find_library(const NvccJob *job, const char *toolkit, const char *name) {
    const char *const folders[] = {toolkit, job->scratch->path};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_strdup_printf("%s/lib%s.so", folders[i], name);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) return g_steal_pointer(&path);
    }
    return NULL;
}

// The shim can stand in front of the runtime only if that is a shared library, and it finds each
// call's line by frame pointers. Two more keep its first launch as quick as a plain build's: the
// runtime's functions are bound before main(), and lines stay in the PTX and out of the cubin.
static GPtrArray *program_command(const NvccJob *job) {
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    Dl_info runtime = {0};
    dladdr(dlsym(RTLD_DEFAULT, "cudaGetErrorName"), &runtime);
    g_autofree char *libraries =
        runtime.dli_fname ? g_path_get_dirname(runtime.dli_fname) : g_strdup(WW_CUDA_LIBDIR);
    const char *const fixed[] = {"-cudart=shared", "-g", "-lineinfo",
                                 "-Xptxas=-v,--suppress-debug-info", "-keep",
                                 "-Xfatbin=-compress=false",
                                 "-Xcompiler=-fno-omit-frame-pointer,-fno-optimize-sibling-calls",
                                 // With DWARF 5, addr2line 2.40 puts a template in the wrong file.
                                 "-Xcompiler=-gdwarf-4", "-Xlinker=--as-needed,-z,now"};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++) add(words, "%s", fixed[i]);
    add(words, "-keep-dir=%s", job->scratch->path);
    add(words, "-o=%s/" NVCC_PROGRAM, job->scratch->path);
    scratch_link_libraries(job->scratch);
    // As the first input it defines every function of the runtime, so the linker takes nothing from
    // libcudart_static.a, by whatever option or name that reaches it.
    char *shared_runtime = find_library(job, libraries, "cudart");
    if (shared_runtime) g_ptr_array_add(words, shared_runtime);
    for (char **source = job->sources->recipe->sources; *source; source++)
        g_ptr_array_add(words, input_for(job, *source));
    add(words, "-L%s", libraries);
    add(words, "-L%s/stubs", libraries);
    add(words, "-L%s", job->scratch->path);
    add(words, "-Xlinker=-rpath=\"%s\"", libraries);
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        g_autofree char *library = find_library(job, libraries, needs[i].flag + strlen("-l"));
        bool exists = library || !g_str_has_prefix(needs[i].flag, "-l");
        if (exists && sources_mention(job->sources, needs[i].text)) add(words, "%s", needs[i].flag);
    }
    return words;
}

// The simulator looks for hazards in code that has not been optimised.
static GPtrArray *debug_command(const NvccJob *job, const char *source) {
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *stem = nvcc_stem(source);
    add(words, "-G");
    add(words, "-ptx");
    add(words, "-o=%s/%s.debug.ptx", job->scratch->path, stem);
    g_ptr_array_add(words, input_for(job, source));
    return words;
}

// Takes the words.
static bool start(Subprocess *nvcc, const NvccJob *job, GPtrArray *words, GError **error) {
    g_autoptr(GPtrArray) command = words;
    g_autofree char *base = sources_locate(job->sources, job->sources->recipe->base);
    for (int i = 0; job->nvcc[i]; i++) g_ptr_array_insert(command, i, g_strdup(job->nvcc[i]));
    for (guint i = 0; i < job->flags->len; i++) add(command, "%s", (char *)job->flags->pdata[i]);
    g_ptr_array_add(command, NULL);
    return tools_start(nvcc, base, (const char *const *)command->pdata, error);
}

static bool run(const NvccJob *job, char **log) {
    char **sources = job->sources->recipe->sources;
    g_autoptr(GError) error = NULL;
    g_auto(Subprocess) build = {0};
    g_free(*log);
    if (!start(&build, job, program_command(job), &error)) {
        *log = g_strdup(error->message);
        return false;
    }
    g_autofree Subprocess *debug_builds = g_new0(Subprocess, g_strv_length(sources));
    for (int i = 0; sources[i]; i++) {
        if (recipe_is_cuda(sources[i]))
            start(&debug_builds[i], job, debug_command(job, sources[i]), NULL);
    }
    bool is_built = subprocess_wait(&build);
    for (int i = 0; sources[i]; i++) {
        if (debug_builds[i].pid) subprocess_wait(&debug_builds[i]);
        subprocess_clear(&debug_builds[i]);
    }
    *log = g_utf8_make_valid(build.output->str, (gssize)build.output->len);
    return is_built;
}

static bool apply_remedies(NvccJob *job, const char *log) {
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (job->used[i] || !g_regex_match_simple(remedies[i].complaint, log, 0, 0)) continue;
        any = job->used[i] = true;
        add(job->flags, "%s", remedies[i].flag);
        g_autofree char *header = g_strdup_printf("-include=%s/old_calls.h", job->scratch->path);
        bool included = g_ptr_array_find_with_equal_func(job->flags, header, g_str_equal, NULL);
        if (remedies[i].words && !included) add(job->flags, "%s", header);
    }
    return any;
}

static json_t *note_for(const Sources *sources, const char *words, const char *note) {
    const Token *word = NULL;
    Place place = sources_find_word(sources, words, &word);
    if (!place.line) return NULL;
    return json_pack("{s:o, s:i, s:o}", "file", json_from_bytes(place.file, -1), "line", place.line,
                     "text", json_sprintf("%.*s %s", word->length, word->at, note));
}

static bool explain(const Sources *sources, const char *log, GError **error) {
    const char *first = sources->recipe->sources[0];
    g_autofree char *all = sources_gather(sources);
    g_autoptr(GString) plain = g_string_new(log);
    if (*sources->root) g_string_replace(plain, sources->root, "", 0);
    // A file that input_for() has had included is called by its whole path.
    for (char **source = sources->recipe->sources; *source; source++) {
        g_autofree char *whole = g_canonicalize_filename(*source, sources->recipe->base);
        g_string_replace(plain, whole, *source, 0);
    }
    if (strstr(log, "undefined reference to `main'"))
        return error_at(error, first, 0,
                        "there is no main(). Name the program's other files after this one, or let "
                        "`warpwatch new lab.lua --from %s` write a script around its kernels",
                        first);
    diagnose_log(plain->str, all, first, error);
    if (error && strstr((*error)->message, "undefined reference")) {
        g_autofree char *cause = (*error)->message;
        (*error)->message = g_strconcat(
            cause, "; name the file that defines it after this one, or its library with -l", NULL);
    }
    return false;
}

bool nvcc_build(const Sources *sources, int arch, const Scratch *scratch, char **log, json_t *notes,
                GError **error) {
    g_auto(GStrv) nvcc = toolchain_nvcc(sources->recipe->flags, scratch);
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    NvccJob job = {.sources = sources, .scratch = scratch, .nvcc = nvcc, .flags = flags};
    if (!nvcc)
        return error_at(error, sources->recipe->sources[0], 0,
                        "a whole program needs nvcc, and there is none; `warpwatch doctor` says "
                        "how to get it");
    if (!scratch_write(scratch, "old_calls.h", text_asset("worker/program/text/old_calls.h"), -1,
                       error))
        return false;
    add_flags(&job, arch);
    while (!run(&job, log)) {
        if (!apply_remedies(&job, *log)) return explain(sources, *log, error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (job.used[i] && remedies[i].words)
            json_array_append_new(notes, note_for(sources, remedies[i].words, remedies[i].note));
    }
    return true;
}

GBytes *nvcc_assemble(const Sources *sources, int arch, const char *ptx_path) {
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_auto(GStrv) nvcc = scratch ? toolchain_nvcc(sources->recipe->flags, scratch) : NULL;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    NvccJob job = {.sources = sources, .scratch = scratch, .nvcc = nvcc, .flags = flags};
    if (!nvcc) return NULL;
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    add_flags(&job, arch);
    add(words, "-cubin");
    add(words, "-lineinfo");
    add(words, "-o=%s/lines.cubin", scratch->path);
    add(words, "%s", ptx_path);
    g_auto(Subprocess) process = {0};
    if (!start(&process, &job, words, NULL) || !subprocess_wait(&process)) return NULL;
    return scratch_read(scratch, "lines.cubin");
}
