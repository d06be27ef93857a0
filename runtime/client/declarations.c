#include "client/declarations.h"

#include "base/bounds.h"
#include "client/client.h"
#include "model/plan/build.h"
#include "model/plan/report.h"

#include <string.h>

typedef struct {
    json_t *reply;
    GError *error;
} CompileAnswer;

static void on_message(const json_t *message, const GError *loss, void *data) {
    CompileAnswer *answer = data;
    if (answer->reply || answer->error) return;
    if (loss) {
        answer->error = g_error_copy(loss);
    } else if (json_flag(message, "done") && !wire_failed(message, &answer->error)) {
        answer->reply = json_incref((json_t *)message);
    }
}

static Report *compile_every_kernel(const char *source, const char *path, GError **error) {
    CompileAnswer answer = {0};
    Client *client = client_new(NULL, NULL, LIMIT_COMPILE_SECONDS, on_message, &answer, error);
    if (!client) return NULL;
    g_autoptr(Build) build = build_new(path, source);
    build->from_file = true;
    build->every_kernel = true;
    client_send(client, json_pack("{s:i, s:s, s:s, s:o}", "id", 1, "op", "compile", "source", "cpu",
                                  "build", build_to_json(build)));
    while (!answer.reply && !answer.error) g_main_context_iteration(NULL, true);
    client_free(client);
    g_autoptr(json_t) reply = answer.reply;
    if (reply) return report_parse(json_object_get(reply, "report"), error);
    g_propagate_error(error, answer.error);
    return NULL;
}

static void append_definition(GString *text, const Kernel *kernel) {
    const char *name = kernel->name;
    const char *last = g_strrstr(name, "::");
    if (last) g_string_append_printf(text, "namespace %.*s { ", (int)(last - name), name);
    g_string_append_printf(text, "__global__ void %s(", last ? last + strlen("::") : name);
    for (int i = 0; i < kernel->signature.count; i++) {
        const Param *param = &kernel->signature.params[i];
        g_string_append_printf(text, "%s%s%s%s", i ? ", " : "", param->written,
                               param->pointer ? "" : " ", param->name);
    }
    g_string_append(text, last ? ") {} }\n" : ") {}\n");
}

char *declarations_of_hidden_kernels(const Outline *outline, const char *path, GError **error) {
    if (!outline->has_macro_kernels) return g_strdup("");
    g_autoptr(Report) report = compile_every_kernel(outline->text, path, error);
    if (!report) return NULL;
    GString *text = g_string_new("\n");
    for (int i = 0; i < report->kernel_count; i++) {
        const Kernel *kernel = &report->kernels[i];
        if (!outline_function(outline, kernel->name)) append_definition(text, kernel);
    }
    return g_string_free(text, false);
}
