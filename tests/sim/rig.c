#include "rig.h"

#include "config.h"

#include <inttypes.h>
#include <nvrtc.h>

char *rig_compile(const char *source, const char *name, bool debug) {
    const char *options[] = {"-arch=compute_80", "-std=c++17", "-I" RIG_CUDA_INCLUDE,
                             "-I" RIG_CUDA_INCLUDE "/cccl", debug ? "-G" : "-lineinfo"};
    nvrtcProgram program;
    size_t size;
    nvrtcCreateProgram(&program, source, name, 0, NULL, NULL);
    bool compiled = nvrtcCompileProgram(program, G_N_ELEMENTS(options), options) == NVRTC_SUCCESS;
    (compiled ? nvrtcGetPTXSize : nvrtcGetProgramLogSize)(program, &size);
    char *text = g_malloc(size);
    (compiled ? nvrtcGetPTX : nvrtcGetProgramLog)(program, text);
    nvrtcDestroyProgram(&program);
    if (!compiled) g_error("%s", text);
    return text;
}

char *rig_read(const char *path) {
    g_autofree char *whole = g_build_filename(WW_SOURCE_DIR, "tests", path, NULL);
    g_autoptr(GError) error = NULL;
    char *text;
    if (!g_file_get_contents(whole, &text, NULL, &error)) g_error("%s", error->message);
    return text;
}

Rig *rig_new(const char *ptx, int count, GError **error) {
    g_autoptr(Rig) rig = g_new0(Rig, 1);
    rig->memory = sim_memory_new();
    rig->module = sim_module_new(rig->memory, ptx, NULL, error);
    rig->count = count;
    if (!rig->module) return NULL;
    rig_reset(rig);
    return g_steal_pointer(&rig);
}

void rig_free(Rig *rig) {
    sim_module_free(rig->module);
    sim_memory_free(rig->memory);
    g_free(rig);
}

void rig_reset(Rig *rig) {
    static const char *const names[RIG_BUFFERS] = {"x", "y", "z"};
    uint64_t bytes = (uint64_t)rig->count * sizeof(int);
    for (unsigned i = 0; i < RIG_BUFFERS; i++) {
        sim_memory_release(rig->memory, rig->buffers[i]);
        rig->buffers[i] = sim_memory_allocate(rig->memory, bytes, names[i], sizeof(int));
    }
    int *x = rig_data(rig, 0);
    for (int i = 0; i < rig->count; i++) x[i] = i;
    sim_memory_mark(rig->memory, rig->buffers[0], bytes, true);
    sim_memory_set(rig->memory, rig->buffers[2], 0, bytes);
    sim_module_reset(rig->module);
}

int *rig_data(const Rig *rig, unsigned buffer) {
    SimAllocation found;
    return sim_memory_find(rig->memory, rig->buffers[buffer], &found) ? found.data : NULL;
}

SimReport *rig_launch(Rig *rig, const char *name, SimLaunch launch) {
    g_autofree char *mangled = g_strdup_printf("_Z%zu%s", strlen(name), name);
    const SimKernel *kernel;
    for (unsigned i = 0; (kernel = sim_module_kernel_at(rig->module, i)); i++)
        if (g_str_has_prefix(kernel->name, mangled) || g_str_equal(kernel->name, name)) break;
    if (!kernel) g_error("there is no kernel %s", name);
    g_autofree uint64_t *packed = g_malloc0(kernel->parameter_bytes + 4 * sizeof *packed);
    memcpy(packed, rig->buffers, sizeof rig->buffers);
    packed[RIG_BUFFERS] = (uint64_t)rig->count;
    launch.packed_arguments = packed;
    return sim_launch(rig->module, kernel, &launch);
}

static void describe_party(GString *text, const SimParty *party) {
    const SimThread *who = &party->thread;
    g_string_append_printf(text, " [line %d, access %d, block %u,%u thread %u,%u]",
                           party->place.line, party->access, who->block.x, who->block.y,
                           who->thread.x, who->thread.y);
}

static void describe_line(GString *text, const SimLine *line) {
    g_string_append_printf(text, "line %d:", line->place.line);
    for (size_t i = 0; i < sizeof line->counts / sizeof(uint64_t); i++)
        g_string_append_printf(text, " %" PRIu64, ((const uint64_t *)&line->counts)[i]);
    for (const SimPattern *each = line->patterns;
         each != NULL && each < line->patterns + line->pattern_count; each++)
        g_string_append_printf(text, " %s(stride %" PRId64 ", %" PRIu64 " addresses)",
                               each->array.name, each->stride_bytes, each->addresses);
    g_string_append_c(text, '\n');
}

char *rig_describe(const SimReport *report) {
    GString *text = g_string_new(report->output);
    const SimFault *fault = &report->fault;
    if (fault->kind)
        g_string_append_printf(text, "fault at line %d, block %u: %s\n", fault->place.line,
                               fault->thread.block.x, fault->message);
    for (unsigned i = 0; i < report->hazard_count; i++) {
        const SimHazard *hazard = &report->hazards[i];
        g_string_append_printf(text, "%s in %s[%" PRId64 "], %" PRIu64 " times",
                               sim_hazard_id(hazard->kind), hazard->array.name, hazard->index,
                               hazard->times);
        describe_party(text, &hazard->at);
        if (hazard->has_other) describe_party(text, &hazard->other);
        g_string_append_c(text, '\n');
    }
    for (unsigned i = 0; i < report->line_count; i++) describe_line(text, &report->lines[i]);
    g_string_append_printf(text, "%" PRIu64 " blocks, %" PRIu64 " instructions, %u steps\n",
                           report->blocks_run, report->instructions_run, report->step_count);
    return g_string_free(text, false);
}
