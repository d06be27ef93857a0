#include "worker/program/standin_run.h"

#include "worker/compile/entries.h"
#include "worker/program/places.h"

// From the path that the PTX gives for each of the user's files, to the user's name for it.
static json_t *find_files(const char *root, const Sources *sources, GStrv ptx_files) {
    json_t *names = json_object();
    for (char **path = ptx_files; *path; path++) {
        g_autofree char *ptx = NULL;
        g_auto(GStrv) files =
            g_file_get_contents(*path, &ptx, NULL, NULL) ? entries_files(ptx) : NULL;
        for (char **each = files; each && *each; each++) {
            const SourceFile *file = sources_find(sources, root, *each);
            if (file) json_object_set_new(names, *each, json_from_bytes(file->name, -1));
        }
    }
    return names;
}

static void rename_files(json_t *value, const json_t *names) {
    const char *key;
    size_t index;
    json_t *member;
    const char *name = json_is_string(value) ? json_text(names, json_string_value(value)) : NULL;
    if (name) json_string_set(value, name);
    json_array_foreach (value, index, member) rename_files(member, names);
    json_object_foreach (value, key, member) rename_files(member, names);
}

static json_t *options_json(const Binary *binary, const StandinOptions *standin, json_t *files,
                            const char *report_path) {
    g_auto(GStrv) debug = binary_files(binary, ".debug.ptx");
    json_t *options = json_pack("{s:s, s:o}", "report", report_path, "debug_ptx",
                                json_from_strv(standin->debug_ptx ? standin->debug_ptx : debug));
    const char *path;
    json_t *name;
    json_object_foreach (files, path, name)
        json_array_append_new(json_member(options, "files", json_array), json_string(path));
    for (int i = 0; i < binary->report->kernel_count; i++) {
        const Kernel *kernel = &binary->report->kernels[i];
        json_put_text(json_member(options, "names", json_object), kernel->symbol, kernel->name);
        // The count is of the last build, so it says nothing of an edited kernel.
        if (!standin->ptx)
            json_put_whole(json_member(options, "registers", json_object), kernel->symbol,
                           kernel->registers);
    }
    if (standin->ptx) json_object_set_new(options, "ptx", json_from_strv(standin->ptx));
    json_put_text(options, "policy", policy_name(standin->policy));
    json_put_flag(options, "watch_unwritten", standin->watches_unwritten);
    return options;
}

// The stand-in never sees those calls, so it cannot say this itself.
static void note_own_runtime(json_t *report, const char *file) {
    json_t *text =
        json_sprintf("%s holds its own copy of the CUDA runtime, whose calls need a real "
                     "GPU. Build it with -cudart shared.",
                     file);
    json_array_append_new(json_member(report, "notes", json_array),
                          json_pack("{s:s, s:o}", "id", "unsupported", "text", text));
}

Process *standin_run(const Binary *binary, const Sources *sources, ProcessOptions options,
                     const StandinOptions *standin, json_t **report, GError **error) {
    g_autoptr(Scratch) scratch = scratch_new(error);
    if (!scratch) return NULL;
    g_autofree char *options_path = g_build_filename(scratch->path, "options.json", NULL);
    g_autofree char *report_path = g_build_filename(scratch->path, "report.json", NULL);
    g_auto(GStrv) own = binary_files(binary, ".ptx");
    g_autoptr(json_t) files = standin->ptx ? find_files(sources->root, sources, standin->ptx)
                                           : find_files(binary->root, sources, own);
    g_autoptr(json_t) json = options_json(binary, standin, files, report_path);
    json_object_set_new(json, "timeout_s", json_real(options.timeout_s));
    json_object_set(json, "profile", (json_t *)options.card);
    if (options.card && !standin->watches_unwritten) {
        g_auto(GStrv) cubins =
            standin->ptx ? g_strdupv(standin->ptx) : binary_cubin_files(binary, sources);
        json_object_set_new(json, "cubins", json_from_strv(cubins));
    }
    g_autofree char *text = json_line(json);
    if (!scratch_write(scratch, "options.json", text, -1, error)) return NULL;
    options.standin = options_path;
    Process *process = process_run(binary, sources, options, error);
    if (!process) return NULL;
    *report = json_load_file(report_path, 0, NULL);
    if (!*report) *report = json_object();
    rename_files(*report, files);
    if (binary->own_runtime) note_own_runtime(*report, binary->own_runtime);
    return process;
}

Place standin_host_place(const json_t *note, Binary *binary, const Sources *sources) {
    if (!g_str_has_suffix(json_text_or(note, "object", ""), NVCC_PROGRAM)) return (Place){0};
    const LogStack stack = {1, {(guint32)json_whole(note, "pc") + 1}};
    places_look_up(binary, sources, &(const LogStack *){&stack}, 1);
    g_autoptr(GArray) path = places_along(binary, sources, &stack);
    return path->len ? g_array_index(path, Place, path->len - 1) : (Place){0};
}

static char *as_sentence(const char *text) {
    char *sentence = g_strconcat(text, g_str_has_suffix(text, ".") ? "" : ".", NULL);
    // A function's or a kernel's name keeps its case.
    if (g_regex_match_simple("^(the|a|an|it|this) ", text, 0, 0))
        *sentence = g_ascii_toupper(*text);
    return sentence;
}

static Place place_of(const json_t *note, const History *history) {
    int site = json_object_get(note, "call") ? json_int(note, "call") : NOWHERE;
    if (json_int(note, "line")) return (Place){json_text(note, "file"), json_int(note, "line")};
    return site >= 0 && site < history->site_count ? history->sites[site].place : (Place){0};
}

static void add_fault(Capture *capture, const json_t *note, const History *history) {
    bool names_pointer = g_strcmp0(json_text(note, "id"), "host-pointer") == 0;
    if (!names_pointer && g_strcmp0(json_text(note, "id"), "kernel-fault") != 0) return;
    int index = json_int(note, "call");
    if (index < 0 || index >= history->site_count) return;
    const Site *site = &history->sites[index];
    g_autofree char *sentence = as_sentence(json_text_or(note, "text", ""));
    const char *work = site->function->kind == CALL_COPY ? "copy" : "launch";
    char *text = g_strdup_printf("%s The %s is on line %d.", sentence, work, site->place.line);
    capture_add_mistake(capture,
                        names_pointer ? MISTAKE_HOST_POINTER_READ : MISTAKE_FAULT_SIMULATED,
                        site->place.file, site->place.line, json_int(note, "line"), text);
}

void standin_add_hazards(Capture *capture, const json_t *report, const History *history,
                         Binary *binary, const Sources *sources) {
    size_t index;
    json_t *note;
    json_array_foreach (json_object_get(report, "notes"), index, note) {
        add_fault(capture, note, history);
        bool too_soon = g_strcmp0(json_text(note, "id"), "missing-wait") == 0;
        if (!too_soon && g_strcmp0(json_text(note, "id"), "lost-printf") != 0) continue;
        Place place = place_of(note, history);
        int user = standin_host_place(note, binary, sources).line;
        g_autofree char *sentence = as_sentence(json_text_or(note, "text", ""));
        GString *text = g_string_new(sentence);
        if (place.line) g_string_append_printf(text, " The work is queued on line %d.", place.line);
        if (user) g_string_append_printf(text, " Line %d uses the memory.", user);
        capture_add_mistake(capture, too_soon ? MISTAKE_MISSING_WAIT : MISTAKE_LOST_PRINTF,
                            place.file, place.line, user, g_string_free(text, false));
    }
}

void standin_add_limits(Capture *capture, const json_t *report, const History *history) {
    size_t index;
    json_t *note;
    json_take_text(report, "untrusted", &capture->untrusted);
    json_array_foreach (json_object_get(report, "notes"), index, note) {
        const char *id = json_text_or(note, "id", "");
        if (!g_str_equal(id, "missing-function") && !g_str_equal(id, "unsupported")) continue;
        Place place = place_of(note, history);
        char *text = as_sentence(json_text_or(note, "text", id));
        if (!capture->untrusted) capture->untrusted = g_strdup(text);
        capture_add_mistake(capture, MISTAKE_NOT_SIMULATED, place.file, place.line, 0, text);
    }
}
