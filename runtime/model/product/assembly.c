#include "model/product/assembly.h"

void assembly_clear(Assembly *assembly) {
    for (int i = 0; i < assembly->kernel_count; i++) {
        g_free(assembly->kernels[i].kernel);
        g_strfreev(assembly->kernels[i].ptx);
        g_strfreev(assembly->kernels[i].sass);
    }
    g_free(assembly->kernels);
    *assembly = (Assembly){0};
}

const KernelCode *assembly_kernel(const Assembly *assembly, const char *name) {
    for (int i = 0; i < assembly->kernel_count; i++) {
        if (g_str_equal(assembly->kernels[i].kernel, name)) return &assembly->kernels[i];
    }
    return NULL;
}

void assembly_read(Assembly *assembly, const json_t *json) {
    const char *name;
    json_t *listing;
    assembly->kernels = g_new0(KernelCode, json_object_size(json));
    json_object_foreach ((json_t *)json, name, listing) {
        const json_t *sass = json_object_get(listing, "sass");
        assembly->kernels[assembly->kernel_count++] = (KernelCode){
            .kernel = g_strdup(name),
            .arch = json_int(listing, "arch"),
            .ptx = json_to_strv(json_object_get(listing, "ptx")),
            .sass = sass ? json_to_strv(sass) : NULL,
        };
    }
}

void assembly_write(const Assembly *assembly, json_t *json) {
    for (int i = 0; i < assembly->kernel_count; i++) {
        const KernelCode *code = &assembly->kernels[i];
        json_object_set_new(json, code->kernel,
                            json_pack("{s:i, s:o, s:o*}", "arch", code->arch, "ptx",
                                      json_from_strv(code->ptx), "sass",
                                      code->sass ? json_from_strv(code->sass) : NULL));
    }
}
