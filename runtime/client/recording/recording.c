#include "client/recording/recording.h"

#include "base/text.h"
#include "client/recording/line.h"
#include "client/recording/places.h"
#include "model/products.h"

#include <string.h>

// A line after the first. It stays text until a run asks for it.
typedef struct {
    Slice text, settings;
    char *own; // The text of a line that has been added since the file was read.
    int number;
} Entry;

// The builds' lines, or the plans'.
typedef struct {
    GPtrArray *entries; // In the file's order, so that saving leaves old lines in place.
    GHashTable *by_key;
} Shelf;

// A work's line passes for a build's, with an empty report, since that is what the first release of
// format 1 accepts.
enum { SHELF_COUNT = KEYED_BY_WORK };

static Keying shelf_of(Keying keying) {
    return keying == KEYED_BY_WORK ? KEYED_BY_BUILD : keying;
}

struct Recording {
    char *path;
    GBytes *contents;
    bool has_device;
    Device device;
    json_t *header;
    Shelf shelves[SHELF_COUNT];
};

static const char *const key_members[SHELF_COUNT] = {
    [KEYED_BY_PLAN] = "plan", [KEYED_BY_BUILD] = "build"};

char *recording_path(const char *script) {
    g_autofree char *folder = g_path_get_dirname(script), *file = g_path_get_basename(script);
    if (g_str_has_suffix(file, ".lua")) file[strlen(file) - strlen(".lua")] = '\0';
    return g_strdup_printf("%s/recordings/%s.jsonl", folder, file);
}

static void entry_free(void *entry) {
    g_free(((Entry *)entry)->own);
    g_free(entry);
}

Recording *recording_new(const char *path) {
    Recording *recording = g_new0(Recording, 1);
    recording->path = g_strdup(path);
    for (int keying = 0; keying < SHELF_COUNT; keying++)
        recording->shelves[keying] =
            (Shelf){g_ptr_array_new_with_free_func(entry_free),
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return recording;
}

void recording_free(Recording *recording) {
    if (!recording) return;
    for (int keying = 0; keying < SHELF_COUNT; keying++) {
        g_ptr_array_unref(recording->shelves[keying].entries);
        g_hash_table_unref(recording->shelves[keying].by_key);
    }
    g_clear_pointer(&recording->contents, g_bytes_unref);
    json_decref(recording->header);
    g_free(recording->path);
    g_free(recording);
}

// Takes the key, and the entry's own text. A later line replaces an earlier one of the same key.
static void shelve(Shelf *shelf, char *key, Entry entry) {
    Entry *slot = g_hash_table_lookup(shelf->by_key, key);
    if (!slot) {
        slot = g_new0(Entry, 1);
        g_ptr_array_add(shelf->entries, slot);
    }
    g_free(slot->own);
    *slot = entry;
    g_hash_table_replace(shelf->by_key, key, slot);
}

static bool refuse_damage(const Recording *recording, int number, const char *cause,
                          GError **error) {
    return error_at(error, recording->path, number,
                    "the recording is damaged (%s); restore it, or record again with --fresh",
                    cause);
}

static json_t *parse(const Recording *recording, Slice text, int number, GError **error) {
    json_error_t problem;
    g_autofree char *valid = g_utf8_make_valid(text.at, (gssize)text.length);
    json_t *json = json_loads(valid, 0, &problem);
    if (!json) refuse_damage(recording, number, problem.text, error);
    return json;
}

static void set_header(Recording *recording, json_t *header) {
    recording->header = header;
    recording->device = device_from_json(json_object_get(header, "device"));
    recording->has_device = true;
}

static bool take_header(Recording *recording, Slice line, int number, GError **error) {
    g_autoptr(json_t) header = parse(recording, line, number, error);
    if (!header) return false;
    int format = json_int(header, "warpwatch_recording");
    if (format > RECORDING_FORMAT)
        return error_at(
            error, recording->path, number,
            "the recording has format %d, and this warpwatch reads up to %d; upgrade it", format,
            RECORDING_FORMAT);
    if (format < 1 || !json_is_object(json_object_get(header, "device")))
        return error_at(error, recording->path, number, "this is not a warpwatch recording");
    set_header(recording, g_steal_pointer(&header));
    return true;
}

static bool starts_with(Slice value, char first) {
    return value.at && *value.at == first;
}

static bool take_entry(Recording *recording, Slice line, int number, GError **error) {
    LineIndex index;
    if (!line_index(line, &index)) {
        // Jansson says what is wrong.
        g_autoptr(json_t) parsed = parse(recording, line, number, error);
        return parsed && refuse_damage(recording, number, "it is nested too deeply", error);
    }
    bool is_build = starts_with(index.build, '"') && starts_with(index.report, '{');
    bool is_plan = starts_with(index.plan, '"') && starts_with(index.measurement, '{');
    if (!is_build && !is_plan)
        return error_at(error, recording->path, number,
                        "this line is neither a build nor a measurement");
    Slice quoted = is_build ? index.build : index.plan;
    shelve(&recording->shelves[is_build ? KEYED_BY_BUILD : KEYED_BY_PLAN],
           g_strndup(quoted.at + 1, quoted.length - 2),
           (Entry){.text = line, .settings = index.settings, .number = number});
    return true;
}

static bool take_lines(Recording *recording, const char *text, GError **error) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    for (int number = 1; *text; number++) {
        Slice line = {text, strcspn(text, "\r\n")};
        text += line.length;
        text += strspn(text, "\r");
        if (*text == '\n') text++;
        if (strspn(line.at, " \t") >= line.length) continue;
        if (!(recording->header ? take_entry : take_header)(recording, line, number, error))
            return false;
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

static void append_shelf(GString *text, const Shelf *shelf) {
    for (guint i = 0; i < shelf->entries->len; i++) {
        const Entry *entry = shelf->entries->pdata[i];
        g_string_append_len(text, entry->text.at, (gssize)entry->text.length);
        g_string_append_c(text, '\n');
    }
}

bool recording_save(const Recording *recording, GError **error) {
    g_autofree char *header = json_line(recording->header);
    g_autoptr(GString) text = g_string_append_c(g_string_new(header), '\n');
    append_shelf(text, &recording->shelves[KEYED_BY_BUILD]);
    append_shelf(text, &recording->shelves[KEYED_BY_PLAN]);
    return text_write(recording->path, text->str, error);
}

const Device *recording_device(const Recording *recording) {
    return recording->has_device ? &recording->device : NULL;
}

guint recording_plan_count(const Recording *recording) {
    return recording->shelves[KEYED_BY_PLAN].entries->len;
}

static json_t *keyed_part(const Plan *plan, Keying keying) {
    if (keying == KEYED_BY_WORK) return plan_work(plan);
    return json_incref(keying == KEYED_BY_PLAN ? plan->json : (json_t *)plan->build);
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
        const Entry *entry = g_hash_table_lookup(recording->shelves[shelf_of(keying)].by_key, key);
        if (entry) return parse(recording, entry->text, entry->number, error);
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
    if (!line) line = json_object();
    g_autofree char *digest = plan_key(part);
    char *key = key_of(RECORDING_METHOD, digest);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    json_put_text(line, key_members[shelf_of(keying)], key);
    if (keying != KEYED_BY_PLAN || measured) json_put_text(line, "date", date);
    if (keying == KEYED_BY_BUILD) {
        json_object_set(line, "report", run->report->json);
    } else if (keying == KEYED_BY_WORK) {
        json_object_set_new(line, "report", json_object());
    } else {
        json_object_set_new(line, "settings", settings_to_json(run->settings, NULL));
    }
    products_write(run, keying, line);
    Entry entry = {.own = json_line(line)};
    entry.text = (Slice){entry.own, strlen(entry.own)};
    LineIndex index;
    line_index(entry.text, &index);
    entry.settings = index.settings;
    shelve(&recording->shelves[shelf_of(keying)], key, entry);
}

void recording_add(Recording *recording, const Run *run) {
    if (!recording->header)
        set_header(recording, json_pack("{s:i, s:o}", "warpwatch_recording", RECORDING_FORMAT,
                                        "device", device_to_json(&run->device)));
    for (Keying keying = 0; keying < KEYING_COUNT; keying++) add_line(recording, run, keying);
}

static void take_date(Run *run, const json_t *line) {
    g_strlcpy(run->date, json_text_or(line, "date", ""), sizeof run->date);
}

bool recording_play_build(const Recording *recording, const json_t *build, Run *run,
                          GError **error) {
    const char *script = run->origin->path;
    if (!recording->has_device)
        return error_set(error, ERROR_UNRECORDED, "%s has no recording", script);
    run->device = recording->device;
    g_autoptr(GError) damage = NULL;
    g_autoptr(json_t) line = look_up(recording, KEYED_BY_BUILD, build, 1, &damage);
    const GPtrArray *builds = recording->shelves[KEYED_BY_BUILD].entries;
    if (damage) {
        g_propagate_error(error, g_steal_pointer(&damage));
        return false;
    }
    if (!line) {
        // The heading still names the recording that was tried.
        const Entry *first = builds->len ? builds->pdata[0] : NULL;
        g_autoptr(json_t) other = first ? parse(recording, first->text, first->number, NULL) : NULL;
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
    const GPtrArray *entries = recording->shelves[KEYED_BY_PLAN].entries;
    for (guint i = 0; i < entries->len; i++) {
        Slice text = ((const Entry *)entries->pdata[i])->settings;
        g_autoptr(json_t) json = text.at ? json_loadb(text.at, text.length, 0, NULL) : NULL;
        bool complete = json != NULL;
        for (int knob = 0; complete && knob < like->knob_count; knob++)
            complete = json_object_get(json, like->knobs[knob].name) != NULL;
        if (complete) g_ptr_array_add(list, settings_with_json(like, json));
    }
    return list;
}
