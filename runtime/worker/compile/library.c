#include "worker/compile/library.h"

#include "base/cache.h"
#include "source/diagnose.h"
#include "worker/compile/toolchain.h"

#include <string.h>

static GStrv command_for(GStrv nvcc, const char *source, int arch) {
    g_autofree char *target = g_strdup_printf("-arch=sm_%d", arch);
    g_autofree char *folder = tools_cuda_libraries();
    g_autofree char *search = g_strconcat("-L", folder, NULL);
    g_autofree char *rpath = g_strdup_printf("-Xlinker=-rpath=\"%s\"", folder);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_addv(argv, (const char **)nvcc);
    // The shared runtime is the one that the runner has, and so knows its context.
    g_strv_builder_add_many(argv, target, "-O2", "-std=c++17", "-w", "-shared", "-cudart=shared",
                            "--extended-lambda", "--expt-relaxed-constexpr",
                            "-Xcompiler=-fPIC,-fvisibility=hidden", "-Xlinker=-s,--no-undefined",
                            search, "-L.", rpath, "library.cu", "-o", "library.so", NULL);
    if (strstr(source, "cublas")) g_strv_builder_add(argv, "-lcublas");
    return g_strv_builder_end(argv);
}

json_t *library_compile(const char *source, const char *script, int arch, GError **error) {
    g_autofree char *identity = toolchain_identity(), *log = NULL;
    g_autoptr(json_t) ingredients = json_pack("[soi]", source, json_from_bytes(identity, -1), arch);
    json_t *result = cache_find_json(ingredients);
    if (result) return result;
    g_autoptr(Scratch) scratch = scratch_new(error);
    if (!scratch || !scratch_write(scratch, "library.cu", source, -1, error)) return NULL;
    g_auto(GStrv) nvcc = toolchain_nvcc(NULL, scratch);
    if (!nvcc) {
        error_at(error, script, 0, "gpu.library needs nvcc, and none was found; install it");
        return NULL;
    }
    g_auto(GStrv) argv = command_for(nvcc, source, arch);
    scratch_link_libraries(scratch);
    bool built = scratch_run(scratch, (const char *const *)argv, &log);
    g_autofree char *module = built ? scratch_read_base64(scratch, "library.so") : NULL;
    if (!module) {
        diagnose_log(log, source, script, error);
        return NULL;
    }
    result = json_pack("{s:s}", "module", module);
    cache_store_json(ingredients, result);
    return result;
}
