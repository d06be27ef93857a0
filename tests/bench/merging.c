// Prints the shared accesses that the simulator expects in the machine code of a PTX file, one on a
// line, named as nvdisasm names them. merging.sh compares the two.
#include "ptx/source.h"
#include "sim/values/proofs.h"
#include "sim/values/values.h"

static void print_access(const char *kernel, const PtxInstruction *access) {
    bool is_store = ptx_is_one_of(access, "st");
    if (!is_store && !ptx_is_one_of(access, "ld")) return;
    if (!ptx_has_one_of(access, "shared shared::cta") || access->merged_away) return;
    SimType type = sim_type_named(access->modifiers[access->modifier_count - 1]);
    unsigned bytes = sim_type_bytes(type) * MAX(access->operands[is_store].count, 1);
    g_print("%s %s.%u\n", kernel, is_store ? "STS" : "LDS", 8 * MAX(bytes, access->merged_bytes));
}

static bool print_kernel(PtxSource *source, const PtxFunction *function, GError **error) {
    PtxBody body = {0};
    bool is_read = ptx_body_read(&body, source, function, error);
    if (is_read) {
        PtxInstruction *instructions = &g_array_index(body.instructions, PtxInstruction, 0);
        sim_merge_shared(instructions, body.instructions->len, body.registers->len);
        for (unsigned i = 0; i < body.instructions->len; i++)
            print_access(function->symbol.name, &instructions[i]);
    }
    ptx_body_clear(&body);
    return is_read;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        g_printerr("usage: %s FILE.ptx\n", argv[0]);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    PtxSource source = {0};
    if (g_file_get_contents(argv[1], &text, NULL, &error)) {
        bool is_read = ptx_source_read(&source, text, &(PtxOptions){0}, &error);
        for (unsigned i = 0; is_read && i < source.functions->len; i++) {
            const PtxFunction *function = source.functions->pdata[i];
            if (function->is_kernel && function->body.start)
                is_read = print_kernel(&source, function, &error);
        }
        ptx_source_clear(&source);
    }
    if (error) g_printerr("%s: %s\n", argv[1], error->message);
    return error != NULL;
}
