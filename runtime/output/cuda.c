#include "output/cuda.h"

#include "base/text.h"
#include "output/cuda_variables.h"
#include "source/expression.h"
#include "source/extract.h"
#include "source/modules.h"

#include <string.h>

enum { TIMED_RUNS = 51 };

static GPtrArray *identifiers(const Plan *plan) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < plan->buffer_count; i++) {
        GString *name = g_string_new(plan->buffers[i].name);
        g_strcanon(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
        while (g_ptr_array_find_with_equal_func(names, name->str, g_str_equal, NULL))
            g_string_append_printf(name, "%d", i);
        g_ptr_array_add(names, g_string_free(name, false));
    }
    return names;
}

// A backslash at the end of a comment would swallow the next line.
static void write_comment(Writer *writer, const char *text) {
    g_autofree char *printable = text_printable(text, false);
    writer_line(writer, "// %s.", printable);
}

char *export_kernel(const Run *run) {

    g_autoptr(GString) users = g_string_new(json_text(run->plan->json, "host"));
    g_string_append_printf(users, "\n%s", json_text_or(run->plan->json, "library", ""));
    for (const Buffer *buffer = run->plan->buffers;
         buffer < run->plan->buffers + run->plan->buffer_count; buffer++) {
        g_string_append_printf(users, "\n%s\n%s",
                               json_is_string(buffer->fill) ? json_string_value(buffer->fill) : "",
                               buffer->want ? buffer->want : "");
    }

    g_autofree char *device =
        extract_device_code_for(run->plan->build, users->str, run->report->by_nvcc);
    return extract_tidy(device);
}

static bool needs_scale(const Plan *plan, int index) {
    const Buffer *buffer = &plan->buffers[index];
    double rel = 0, abs = 0;
    for (guint i = 0; i < buffer->type.field_count && plan_expects(plan, index); i++) {
        if (buffer_tolerance(buffer, buffer->type.fields[i], &rel, &abs)) return true;
    }
    return false;
}

static void write_helpers(Writer *writer, const char *kernel) {
    const Plan *plan = writer->plan;
    bool cooperative = false, reads_file = false, reads_numbers = false, scales = false;
    FOR_EACH_OP (op, plan->program) cooperative |= op->cooperative;
    for (int i = 0; i < plan->buffer_count; i++) {
        reads_file |= plan->buffers[i].file != NULL;
        reads_numbers |= plan->buffers[i].file_format != FILE_RAW;
        scales |= needs_scale(plan, i);
    }
    g_auto(GStrv) variables = variables_to_restore(writer);
    if (!strstr(kernel, "cuda_fp16.h"))
        g_string_append(writer->text,
                        expression_headers(plan, json_text_or(plan->json, "host", "")));
    g_string_append(writer->text, text_asset("output/text/support.cuh"));
    if (plan->events) g_string_append(writer->text, text_asset("output/text/events.cuh"));
    if (cooperative) g_string_append(writer->text, text_asset("output/text/cooperative.cuh"));
    if (reads_file) g_string_append(writer->text, text_asset("output/text/file.cuh"));
    if (reads_numbers) {
        g_string_append(writer->text, text_asset("script/text/cells.h"));
        g_string_append(writer->text, text_asset("output/text/numbers.cuh"));
    }
    if (variables[0]) g_string_append(writer->text, text_asset("output/text/variable.cuh"));
    if (scales) {
        g_string_append_printf(writer->text, "\n%s%s", text_asset("source/text/scale.h"),
                               text_asset("output/text/scale.cuh"));
    }
    g_string_append_printf(writer->text, "} // namespace ww\n\n%s\n%s\n",
                           text_asset("source/text/random.h"), text_asset("source/text/fill.h"));
}

// The lines of the plan's "host" or "library". Free with g_strfreev.
static char **source_lines(const Writer *writer, const char *source) {
    g_autoptr(Outline) outline = outline_new(source);
    g_autoptr(json_t) own = json_object();
    const char *name;
    json_t *value;
    json_object_foreach (writer->plan->build->defines, name, value) {
        if (outline_declares(outline, name)) json_object_set(own, name, value);
    }
    g_autofree char *defined = extract_with_defines(source, own);
    g_autofree char *tidy = extract_tidy(defined);
    return g_strsplit(g_strchomp(tidy), "\n", -1);
}

// A header cannot be included within a namespace, so the two kinds of line are written apart.
static void write_lines(Writer *writer, char **lines, bool includes) {
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "#include") == includes)
            g_string_append_printf(writer->text, "%s\n", *line);
    }
}

static void write_host_source(Writer *writer) {
    const char *source = json_text(writer->plan->json, "host");
    if (!source) return;
    g_auto(GStrv) lines = source_lines(writer, source);
    writer_line(writer, "// The host's code, optimised even when nvcc is given no -O3.");
    write_lines(writer, lines, true);
    if (text_has_word(source, "restrict")) writer_line(writer, "#define restrict __restrict__");
    g_string_append(
        writer->text,
        "#pragma GCC push_options\n#pragma GCC optimize(\"O3,inline\")\nnamespace host {\n");
    write_lines(writer, lines, false);
    g_string_append(writer->text, "} // namespace host\n#pragma GCC pop_options\n\n");
}

// Its headers come before the kernels, whose macros, such as N, would spoil them.
static void write_library_source(Writer *writer, bool headers) {
    const char *source = json_text(writer->plan->json, "library");
    if (!source) return;
    g_auto(GStrv) lines = source_lines(writer, source);
    g_string_append(writer->text,
                    headers ? modules_library_prelude(source) : "namespace library {\n");
    write_lines(writer, lines, headers);
    g_string_append(writer->text, headers ? "\n" : "} // namespace library\n\n");
}

static void write_build_line(Writer *writer) {
    g_autofree char *joined = g_strjoinv(" ", writer->plan->build->flags);
    const char *library = json_text_or(writer->plan->json, "library", "");
    bool lambdas = strstr(library, "__device__"), blas = strstr(library, "cublas");
    if (!*joined && !lambdas && !blas) return;
    writer_line(writer, "// It needs these flags:%s%s%s%s", *joined ? " " : "", joined,
                lambdas ? " --extended-lambda" : "", blas ? " -lcublas" : "");
}

static bool is_timed(const Plan *plan, int watch) {
    FOR_EACH_OP (op, plan->program) {
        if (op->kind == OP_START && op->watch == watch) return true;
    }
    return false;
}

// Writes a line for each stopwatch, in the order of the bars. The line is the text after the
// stopwatch's name.
static void write_for_stopwatches(Writer *writer, const char *rest, bool with_host) {
    int labels = plan_watch_count(writer->plan) - WATCH_LABEL;
    for (int row = with_host ? 0 : 1; row <= WATCH_TOTAL + labels; row++) {
        int watch = row <= WATCH_KERNEL            ? row
                    : row <= WATCH_KERNEL + labels ? WATCH_LABEL + row - WATCH_KERNEL - 1
                                                   : row - labels;
        if (!is_timed(writer->plan, watch)) continue;
        g_autofree char *name = writer_stopwatch(watch),
                        *title = writer_quoted(plan_watch_title(writer->plan, watch));
        if (rest) {
            writer_line(writer, "%s%s", name, rest);
        } else {
            writer_line(writer, "ww::%s %s{%s};", writer->plan->events ? "Events" : "Clock", name,
                        title);
        }
    }
}

static void write_host_runs(Writer *writer) {
    if (writer->plan->events || !ops_find(writer->plan->native, OP_HOST)) return;
    writer_line(writer, "for (int run = 0; run < 9; run++) {");
    write_host_restore(writer);
    writer_line(writer, "t_host.start();");
    FOR_EACH_OP (op, writer->plan->native) {
        g_autofree char *arguments = writer_arguments(writer, op, "cpu_");
        if (op->kind == OP_HOST) writer_line(writer, "host::%s(%s);", op->name, arguments);
    }
    writer_line(writer, "t_host.stop();");
    writer_line(writer, "t_host.end_run(true);");
    writer_line(writer, "}");
}

static void write_start_up(Writer *writer) {
    const Plan *plan = writer->plan;
    int streams =
        MAX((int)json_array_size(plan->streams), ops_find(plan->program, OP_GRAPH) != NULL);
    writer_line(writer, "ww::Clock t_startup{\"start-up\"};");
    writer_line(writer, "t_startup.start();");
    writer_line(writer,
                "ww::check(cudaFree(0)); // The first call starts the driver and makes a context.");
    writer_line(writer, "t_startup.stop();");
    writer_line(writer, "t_startup.end_run(true);");
    write_device_data(writer);
    if (streams) writer_line(writer, "cudaStream_t streams[%d];", streams);
    if (streams)
        writer_line(writer, "for (auto &stream : streams) ww::check(cudaStreamCreate(&stream));");
    if (!plan->cold) write_constants(writer);
    g_auto(GStrv) variables = variables_to_restore(writer);
    if (!variables[0]) return;
    g_autofree char *names = g_strjoinv(", ::", variables);
    writer_line(writer, "ww::Variable variables[] = {::%s};", names);
}

static void write_runs(Writer *writer) {
    const Plan *plan = writer->plan;
    writer_line(writer, "int warm_up_runs = 0, timed_runs = 1;");
    writer_line(writer, "%swarm_up_runs = 3, timed_runs = %d;", plan->cold ? "// " : "",
                TIMED_RUNS);
    writer_line(writer, "for (int run = -warm_up_runs; run < timed_runs; run++) {");
    write_restore(writer);
    g_auto(GStrv) variables = variables_to_restore(writer);
    if (variables[0]) writer_line(writer, "for (auto &variable : variables) variable.restore();");
    if (plan->events) write_host_restore(writer);
    FOR_EACH_OP (op, plan->before) {
        if (!plan->buffers[op->values[0].buffer].written)
            writer_line(writer, "if (run == -warm_up_runs) // The data stays on the GPU.");
        writer->depth += !plan->buffers[op->values[0].buffer].written;
        write_ops(writer, (OpList){(Op *)op, 1}, false);
        writer->depth -= !plan->buffers[op->values[0].buffer].written;
    }
    if (plan->flush)
        writer_line(writer, "ww::check(cudaMemset(flush, 0, 2 * (size_t)cache_bytes)); // Pushes "
                            "the data out of L2.");
    writer_line(writer, "ww::check(cudaDeviceSynchronize());");
    writer_line(writer, "%s", "");
    writer_line(writer, EXPORT_TIMED_MARK);
    write_ops(writer, plan->program, true);
    writer_line(writer, "%s", "");
    writer_line(writer, "ww::check(cudaDeviceSynchronize());");
    writer_line(writer, "ww::check(cudaGetLastError()); // A refused launch shows only here.");
    write_for_stopwatches(writer, ".end_run(run >= 0);", plan->events);
    writer_line(writer, "}");
    write_ops(writer, plan->after, false);
}

static void write_section(Writer *writer, const char *comment) {
    writer_line(writer, "%s", "");
    writer_line(writer, "// %s", comment);
}

static void write_main(Writer *writer) {
    writer_line(writer, "int main() {");
    write_for_stopwatches(writer, NULL, true);
    write_section(writer, "The data.");
    write_host_data(writer);
    write_section(writer, "The right answer, and the host's time.");
    write_reference(writer);
    write_host_runs(writer);
    write_section(writer, "The GPU and its memory.");
    write_start_up(writer);
    write_section(writer, "Every run starts from the same state.");
    write_runs(writer);
    write_section(writer, "Median times, and the check.");
    write_for_stopwatches(writer, ".print();", true);
    writer_line(writer, "%st_startup.print();", writer->plan->cold ? "" : "// ");
    write_check(writer);
    writer_line(writer, "}");
}

char *export_cuda(const Run *run) {
    if (run->plan->captured) return extract_tidy(run->origin->kernel_source);
    g_autoptr(GPtrArray) names = identifiers(run->plan);
    g_autoptr(Outline) host_outline = outline_new(json_text_or(run->plan->json, "host", ""));
    Writer writer = {run, run->plan, g_string_new(NULL), 0, host_outline, names};
    g_autofree char *kernel = export_kernel(run),
                    *settings = settings_describe(run->settings, NULL);
    write_comment(&writer, run->origin->title);
    write_comment(&writer, settings);
    writer_line(&writer, "// Written by warpwatch. Build it with nvcc; -arch=native gives the "
                         "machine code that warpwatch ran.");
    writer_line(&writer, "// Without that, the driver may have to translate the code, and a cold "
                         "launch reads longer.");
    writer_line(&writer,
                "// If nvcc rejects your system's <math.h>, call it as `warpwatch doctor` shows.");
    write_build_line(&writer);
    write_helpers(&writer, kernel);
    write_library_source(&writer, true);
    g_string_append_printf(writer.text, EXPORT_KERNEL_MARK "\n%s\n", kernel);
    write_host_source(&writer);
    write_library_source(&writer, false);
    write_main(&writer);
    return g_string_free(writer.text, false);
}
