// The Assembly view: SASS or PTX against the source lines, for two kernels side by side where there
// are two.
#include "views/view.h"

#include <string.h>

typedef struct {
    const Run *run;
    const Kernel *kernel;
    const KernelCode *code;
} AssemblySide;

enum { HEADING_ROWS = 2 };

static void add_sides(GArray *sides, const Run *run) {
    for (int i = 0; run_has(run, PRODUCT_ASSEMBLY) && i < run->report->kernel_count; i++) {
        AssemblySide side = {run, &run->report->kernels[i],
                             assembly_kernel(&run->assembly, run->report->kernels[i].name)};
        if (!side.code) continue;
        bool known = false;
        for (guint s = 0; s < sides->len; s++) {
            const AssemblySide *other = &g_array_index(sides, AssemblySide, s);
            known |= g_str_equal(other->kernel->name, side.kernel->name) &&
                     g_strv_equal((const char *const *)other->code->ptx,
                                  (const char *const *)side.code->ptx);
        }
        if (!known) g_array_append_val(sides, side);
    }
}

static bool is_instruction(const char *line) {
    return !g_str_has_prefix(line, "//") && !g_str_has_suffix(line, ":");
}

static void draw_side(const Scene *scene, const AssemblySide *side, GStrv lines, Pane pane) {
    int count = 0, x = pane_text(pane, 0, 0, INK_KERNEL | STYLE_BOLD, side->kernel->name);
    g_autofree char *variant = side->run == scene->assembly
                                   ? g_strdup("")
                                   : settings_describe(side->run->settings, scene->run->settings);
    int length = (int)g_strv_length(lines);
    for (int i = 0; i < length; i++) count += is_instruction(lines[i]);
    x = pane_print(pane, x, 0, INK_PLAIN, "  %d instruction%s  ", count, count == 1 ? "" : "s");
    if (pane.width - x > (int)strlen(variant)) pane_text(pane, x, 0, INK_DIM, variant);
    pane_print(pane, 0, 1, side->kernel->spill_bytes ? INK_BAD : INK_DIM,
               "%d registers, %d B shared, %d B spilt", side->kernel->registers,
               side->kernel->shared_bytes, side->kernel->spill_bytes);
    for (int y = HEADING_ROWS; y < pane.height; y++) {
        int index = scene->scroll + y - HEADING_ROWS;
        const char *line = index >= 0 && index < length ? lines[index] : "";
        bool source = g_str_has_prefix(line, "// ");
        pane_text(pane, is_instruction(line) ? 2 : 0, y, source ? INK_ACCENT : INK_PLAIN,
                  source ? line + 3 : line);
    }
}

void view_assembly(Scene *scene, Pane pane) {
    g_autoptr(GArray) sides = g_array_new(false, false, sizeof(AssemblySide));
    add_sides(sides, scene->assembly);
    if (sides->len) add_sides(sides, scene->other_assembly);
    if (!sides->len) {
        if (scene->assembly && scene->assembly->done)
            view_say(pane, scene->assembly->error ? scene->assembly->error->message
                                                  : "This program launches no kernel.");
        return;
    }
    const KernelCode *first = g_array_index(sides, AssemblySide, 0).code;
    bool has_sass = first->sass != NULL, sass = has_sass && scene->zoom % 2 == 0;
    g_autofree char *heading = g_strdup_printf("%s for sm_%d%s", sass ? "SASS" : "PTX", first->arch,
                                               has_sass ? "" : "; no nvdisasm");
    pane_right(pane_take_top(&pane, 1), pane.width, 0, INK_DIM, heading);
    int count = MIN((int)sides->len, pane.width >= 60 ? 2 : 1), rows = 0,
        width = (pane.width - 1) / count;
    const AssemblySide *shown[2];
    GStrv lines[2];
    for (int i = 0; i < count; i++) {
        shown[i] = &g_array_index(sides, AssemblySide, (guint)(scene->turn + i) % sides->len);
        lines[i] = sass && shown[i]->code->sass ? shown[i]->code->sass : shown[i]->code->ptx;
        rows = MAX(rows, (int)g_strv_length(lines[i]));
    }
    pane_scroll_bar(pane_part(pane, 0, HEADING_ROWS, pane.width, pane.height), rows,
                    &scene->scroll);
    for (int i = 0; i < count; i++)
        draw_side(scene, shown[i], lines[i],
                  pane_part(pane, i * (width + 1), 0, width - 1, pane.height));
    if (count > 1) pane_fill(pane_part(pane, width - 1, 0, 1, pane.height), INK_DIM, U'│');
}
