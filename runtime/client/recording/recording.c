#include "client/recording/recording.h"

#include "base/text.h"
#include "client/recording/places.h"
#include "model/products.h"

#include <string.h>

// A line after the first. It stays text until a run asks for it, since a run needs three lines, and
// Jansson would take 7 s and ten times the room for a file of the largest size.
typedef struct {
    const char *text;
    gsize length;
    char *own; // The text of a line that has been added since the file was read.
    int number;
} RecordedLine;

// The measurements' lines, or all the others.
typedef struct {
    GPtrArray *lines; // In the file's order, so that saving leaves old lines in place.
    GHashTable *by_key;
} LineIndex;

struct Recording {
    char *path;
    GBytes *contents;
    Device device;
    json_t *header; // NULL while it is empty.
    // Format 1 calls a work's key "build", so the two kinds share an index.
    LineIndex plans, builds_and_work;
};

static const char *const key_members[KEYING_COUNT] = {
    [KEYED_BY_PLAN] = "plan", [KEYED_BY_BUILD] = "build", [KEYED_BY_WORK] = "work"};

char *recording_path(const char *script) {
    g_autofree char *folder = g_path_get_dirname(script), *file = g_path_get_basename(script);
    if (g_str_has_suffix(file, ".lua")) file[strlen(file) - strlen(".lua")] = '\0';
    return g_strdup_printf("%s/recordings/%s.jsonl", folder, file);
}

static void line_free(void *line) {
    g_free(((RecordedLine *)line)->own);
    g_free(line);
}

static LineIndex index_new(void) {
    return (LineIndex){g_ptr_array_new_with_free_func(line_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void index_clear(LineIndex *index) {
    g_ptr_array_unref(index->lines);
    g_hash_table_unref(index->by_key);
}

static const LineIndex *index_for(const Recording *recording, Keying keying) {
    return keying == KEYED_BY_PLAN ? &recording->plans : &recording->builds_and_work;
}

// Takes the key, and the line's own text. A later line replaces an earlier one of the same key.
static void index_add(const LineIndex *index, char *key, RecordedLine line) {
    RecordedLine *slot = g_hash_table_lookup(index->by_key, key);
    if (!slot) {
        slot = g_new0(RecordedLine, 1);
        g_ptr_array_add(index->lines, slot);
    }
    g_free(slot->own);
    *slot = line;
    g_hash_table_replace(index->by_key, key, slot);
}

Recording *recording_new(const char *path) {
    Recording *recording = g_new(Recording, 1);
    *recording = (Recording){g_strdup(path), .plans = index_new(), .builds_and_work = index_new()};
    return recording;
}

void recording_free(Recording *recording) {
    if (!recording) return;
    index_clear(&recording->plans);
    index_clear(&recording->builds_and_work);
    g_clear_pointer(&recording->contents, g_bytes_unref);
    json_decref(recording->header);
    g_free(recording->path);
    g_free(recording);
}

static json_t *parse(const Recording *recording, const RecordedLine *line, GError **error) {
    json_error_t problem;
    g_autofree char *valid = g_utf8_make_valid(line->text, (gssize)line->length);
    json_t *json = json_loads(valid, 0, &problem);
    if (json) return json;
    error_at(error, recording->path, line->number,
             "the recording is damaged (%s); restore it, or record again with --fresh",
             problem.text);
    return NULL;
}

static void set_header(Recording *recording, json_t *header) {
    recording->header = header;
    recording->device = device_from_json(json_object_get(header, "device"));
}

static bool take_header(Recording *recording, const RecordedLine *line, GError **error) {
    g_autoptr(json_t) header = parse(recording, line, error);
    if (!header) return false;
    int format = json_int(header, "warpwatch_recording");
    if (format > RECORDING_FORMAT)
        return error_at(
            error, recording->path, line->number,
            "the recording has format %d, and this warpwatch reads up to %d; upgrade it", format,
            RECORDING_FORMAT);
    if (format < 1 || !json_is_object(json_object_get(header, "device")))
        return error_at(error, recording->path, line->number, "this is not a warpwatch recording");
    set_header(recording, g_steal_pointer(&header));
    return true;
}

// A line that has its key and both its braces is taken on trust until it is used.
static bool take_line(Recording *recording, const RecordedLine *line, const GRegex *key_pattern,
                      GError **error) {
    g_autoptr(GMatchInfo) match = NULL;
    bool keyed =
        g_regex_match_full(key_pattern, line->text, (gssize)line->length, 0, 0, &match, NULL);
    if (!keyed || line->text[0] != '{' || line->text[line->length - 1] != '}') {
        g_autoptr(json_t) json = parse(recording, line, error);
        if (!json) return false;
    }
    if (!keyed)
        return error_at(error, recording->path, line->number,
                        "this line is neither a build nor a measurement");
    g_autofree char *member = g_match_info_fetch(match, 1);
    bool is_plan = g_str_equal(member, key_members[KEYED_BY_PLAN]);
    index_add(is_plan ? &recording->plans : &recording->builds_and_work,
              g_match_info_fetch(match, 2), *line);
    return true;
}

static bool take_lines(Recording *recording, const char *text, GError **error) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    g_autoptr(GRegex) key_pattern =
        g_regex_new("\"(plan|build|work)\"\\s*:\\s*\"(\\d+-[0-9a-f]{32})\"",
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    for (int number = 1; *text; number++) {
        RecordedLine line = {text, strcspn(text, "\r\n"), .number = number};
        text += line.length;
        text += strspn(text, "\r");
        if (*text == '\n') text++;
        if (strspn(line.text, " \t") >= line.length) continue;
        bool taken = recording->header ? take_line(recording, &line, key_pattern, error)
                                       : take_header(recording, &line, error);
        if (!taken) return false;
    }
    return true;
}

Recording *recording_open(const char *path, GError **error) {
    g_autoptr(Recording) recording = recording_new(path);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) return g_steal_pointer(&recording);
    recording->contents = text_read_bytes(path, LIMIT_RECORDING_BYTES, error);
    if (!recording->contents) return NULL;
    gsize length = 0;
    const char *text = g_bytes_get_data(recording->contents, &length);
    if (length && strlen(text) < length) {
        error_at(error, path, 1,
                 "the file holds zero bytes, as UTF-16 and binary files do; save it as UTF-8");
        return NULL;
    }
    return !length || take_lines(recording, text, error) ? g_steal_pointer(&recording) : NULL;
}

static void append_lines(GString *text, const LineIndex *index) {
    for (guint i = 0; i < index->lines->len; i++) {
        const RecordedLine *line = index->lines->pdata[i];
        g_string_append_len(text, line->text, (gssize)line->length);
        g_string_append_c(text, '\n');
    }
}

bool recording_save(const Recording *recording, GError **error) {
    g_autofree char *header = json_line(recording->header);
    g_autoptr(GString) text = g_string_append_c(g_string_new(header), '\n');
    append_lines(text, &recording->builds_and_work);
    append_lines(text, &recording->plans);
    return text_write(recording->path, text->str, error);
}

const Device *recording_device(const Recording *recording) {
    return recording->header ? &recording->device : NULL;
}

guint recording_plan_count(const Recording *recording) {
    return recording->plans.lines->len;
}

static json_t *keyed_part(const Plan *plan, Keying keying) {
    if (keying == KEYED_BY_WORK) return plan_work(plan);
    return keying == KEYED_BY_PLAN ? json_incref(plan->json) : build_as_drafted(plan->build);
}

static char *key_of(int method, const char *digest) {
    return g_strdup_printf("%d-%s", method, digest);
}

// The newest line for a plan or a build. NULL if there is none, or with an error if it is damaged.
static json_t *look_up(const Recording *recording, Keying keying, const json_t *part,
                       int oldest_method, GError **error) {
    g_autofree char *digest = plan_key(part);
    for (int method = RECORDING_METHOD; method >= oldest_method; method--) {
        g_autofree char *key = key_of(method, digest);
        const RecordedLine *line = g_hash_table_lookup(index_for(recording, keying)->by_key, key);
        if (line) return parse(recording, line, error);
    }
    return NULL;
}

Goal recording_holds(const Recording *recording, const Plan *plan) {
    Goal held = 0;
    for (Keying keying = 0; keying < KEYING_COUNT; keying++) {
        g_autoptr(json_t) part = keyed_part(plan, keying);
        g_autoptr(json_t) line = look_up(recording, keying, part, RECORDING_METHOD, NULL);
        held |= products_in(line, keying);
    }
    return held;
}

static void add_line(Recording *recording, const Run *run, Keying keying) {
    if (keying == KEYED_BY_WORK && !run_has(run, PRODUCT_INSPECTION)) return;
    g_autoptr(json_t) part = keyed_part(run->plan, keying);
    g_autoptr(json_t) line = look_up(recording, keying, part, RECORDING_METHOD, NULL);
    // A plan's line is dated by its times, and a later product leaves the date alone.
    bool measured = run_has(run, PRODUCT_TIMES);
    if (keying == KEYED_BY_PLAN && !line && !measured) return;
    if (!line || keying == KEYED_BY_WORK) json_replace(&line, json_object());
    g_autofree char *digest = plan_key(part);
    char *key = key_of(RECORDING_METHOD, digest);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    json_put_text(line, key_members[keying], key);
    if (keying != KEYED_BY_PLAN || measured) json_put_text(line, "date", date);
    if (keying == KEYED_BY_BUILD) json_object_set(line, "report", run->report->json);
    if (keying == KEYED_BY_PLAN)
        json_object_set_new(line, "settings", settings_to_json(run->settings, NULL));
    products_write(run, keying, line);
    // Fingerprints would be most of the file, and only an edit needs them.
    json_object_del(json_object_get(line, "measurement"), "outputs");
    char *text = json_line(line);
    index_add(index_for(recording, keying), key, (RecordedLine){text, strlen(text), .own = text});
}

void recording_add(Recording *recording, const Run *run) {
    if (!recording->header)
        set_header(recording, json_pack("{s:o}", "device", device_to_json(&run->device)));
    json_put_whole(recording->header, "warpwatch_recording", RECORDING_FORMAT);
    for (Keying keying = 0; keying < KEYING_COUNT; keying++) add_line(recording, run, keying);
}

static void take_date(Run *run, const json_t *line) {
    g_strlcpy(run->date, json_text_or(line, "date", ""), sizeof run->date);
}

bool recording_play_build(const Recording *recording, const json_t *build, Run *run,
                          GError **error) {
    const char *script = run->origin->path;
    if (!recording->header)
        return error_set(error, ERROR_UNRECORDED, "%s has no recording", script);
    run->device = recording->device;
    g_autoptr(GError) damage = NULL;
    g_autoptr(json_t) line = look_up(recording, KEYED_BY_BUILD, build, 1, &damage);
    const GPtrArray *builds = recording->builds_and_work.lines;
    if (damage) {
        g_propagate_error(error, g_steal_pointer(&damage));
        return false;
    }
    if (!line) {
        // The heading still names the recording that was tried.
        g_autoptr(json_t) other = builds->len ? parse(recording, builds->pdata[0], NULL) : NULL;
        take_date(run, other);
        return error_set(error, ERROR_UNRECORDED, "%s is not recorded with this kernel", script);
    }
    take_date(run, line);
    run->report = report_parse(json_object_get(line, "report"), error);
    if (!run->report) g_prefix_error(error, "%s: ", recording->path);
    return run->report != NULL;
}

bool recording_play_products(const Recording *recording, Run *run, GError **error) {
    for (Keying keying = 0; keying < KEYING_COUNT; keying++) {
        Goal wanted = run->goal & products_keyed_by(keying);
        if (!wanted) continue;
        g_autoptr(GError) damage = NULL;
        g_autoptr(json_t) part = keyed_part(run->plan, keying);
        g_autoptr(json_t) line = look_up(recording, keying, part, 1, &damage);
        if (damage) {
            g_propagate_error(error, g_steal_pointer(&damage));
            return false;
        }
        if (run->plan->captured) places_rename(line, run->origin);
        run->pending &= ~products_read(run, wanted, line);
        if (line && keying == KEYED_BY_PLAN) take_date(run, line);
    }
    return !(run->pending & ~products_optional()) ||
           error_set(error, ERROR_UNRECORDED, "%s is not recorded with these settings",
                     run->origin->path);
}

GPtrArray *recording_settings(const Recording *recording, const Settings *like) {
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)settings_unref);
    const GPtrArray *lines = recording->plans.lines;
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(json_t) line = parse(recording, lines->pdata[i], NULL);
        const json_t *json = json_object_get(line, "settings");
        bool complete = json != NULL;
        for (int knob = 0; complete && knob < like->knob_count; knob++)
            complete = json_object_get(json, like->knobs[knob].name) != NULL;
        if (complete) g_ptr_array_add(list, settings_with_json(like, json));
    }
    return list;
}
