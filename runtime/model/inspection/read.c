// Reads an inspection's stored form. It may come from a damaged recording, so every index is
// checked.
#include "base/error.h"
#include "model/inspection/facts.h"
#include "model/inspection/reader.h"
#include "model/inspection/stored.h"

#include <string.h>

const char *read_text(InspectionReader *reader, const char *text) {
    return g_string_chunk_insert_const(reader->inspection->strings, text ? text : "");
}

int read_choice(InspectionReader *reader, const json_t *json, const char *key,
                const char *const *names) {
    int choice = stored_choice(names, json_text(json, key));
    reader->damaged |= choice < 0;
    return MAX(choice, 0);
}

static int read_below(InspectionReader *reader, gint64 value, gint64 limit) {
    bool fits = value >= 0 && value < limit;
    reader->damaged |= !fits;
    return fits ? (int)value : 0;
}

static gint64 read_signed(const json_t *json, const char *key) {
    return CLAMP(json_whole(json, key), -STORED_LARGEST, STORED_LARGEST);
}

gint64 read_count(const json_t *json, const char *key) {
    return MAX(read_signed(json, key), 0);
}

// A place is a line's number in the source, or else a file and a line.
static int read_line_number(const InspectionReader *reader, const json_t *json) {
    if (json_is_integer(json)) {
        bool known = source_lines_get(reader->names.lines, json_integer_value(json));
        return known ? (int)json_integer_value(json) : 0;
    }
    Place place = {json_string_value(json_array_get(json, 0)), (int)stored_number(json, 1)};
    return source_lines_number(reader->names.lines, place);
}

Place read_place(InspectionReader *reader, const json_t *json) {
    const SourceLine *line = source_lines_get(reader->names.lines, read_line_number(reader, json));
    if (line) return (Place){read_text(reader, line->place.file), line->place.line};
    return (Place){read_text(reader, json_string_value(json_array_get(json, 0))),
                   (int)CLAMP(stored_number(json, 1), 0, G_MAXINT)};
}

// `owner` names the array by its index, and touches it on line `number` of `kernel`.
static InspectedArray read_array(InspectionReader *reader, const json_t *owner, const char *kernel,
                                 int number) {
    const json_t *json = json_array_get(reader->arrays, (size_t)json_whole(owner, "array"));
    if (!json_object_get(owner, "array")) return (InspectedArray){.name = "", .element_bytes = 1};
    InspectedArray array = {
        .space = (MemorySpace)read_choice(reader, json, "space", space_names),
        .bytes = read_count(json, "bytes"),
        .element_bytes = CLAMP(json_int(json, "element"), 1, 1 << 20),
        .aliased = json_flag(json, "aliased"),
        .columns = MAX(json_int(json, "columns"), 0),
    };
    for (size_t i = 0; array.columns && i < G_N_ELEMENTS(array.outer_extents); i++) {
        gint64 extent = stored_number(json_object_get(json, "outer_extents"), i);
        array.outer_extents[i] = (int)CLAMP(extent, 0, G_MAXINT);
    }
    g_autofree char *own_name = NULL;
    bool is_argument = json_object_get(json, "parameter");
    if (is_argument)
        own_name = names_parameter(&reader->names, kernel, json_int(json, "parameter"));
    if (array.space == MEMORY_LOCAL && !json_text(json, "name"))
        own_name = names_local_array(&reader->names, number);
    array.name = read_text(reader, own_name ? own_name : json_text(json, "name"));
    if (!is_argument && *array.name && !array.columns)
        names_measure_array(&reader->names, number, &array);
    return array;
}

static Access read_access(InspectionReader *reader, const json_t *json, const char *kernel,
                          int number) {
    const json_t *traffic = json_object_get(json, "traffic");
    return (Access){
        .array = read_array(reader, json, kernel, number),
        .kind = (AccessKind)read_choice(reader, json, "kind", access_names),
        .bytes = CLAMP(json_int(json, "bytes"), 1, 1024),
        .traffic = {MAX(stored_number(traffic, 0), 0), MAX(stored_number(traffic, 1), 0),
                    MAX(stored_number(traffic, 2), 0)},
        .operations = read_count(json, "operations"),
        .addresses = read_count(json, "addresses"),
        .most_on_one_address = read_count(json, "most"),
        .floating = json_flag(json, "floating"),
        .combined = json_flag(json, "combined"),
        .indexed = json_flag(json, "indexed"),
        .pattern = (Pattern)read_choice(reader, json, "pattern", pattern_names),
        .stride_bytes = read_signed(json, "stride"),
        .y_is_adjacent = json_flag(json, "y_is_adjacent"),
    };
}

// A step is [warp, round, lanes], then for a branch its paths, and for an access
// [..., access, cost, least, offsets].
static WarpStep read_step(InspectionReader *reader, const json_t *json,
                          const InspectedKernel *kernel, const KernelLine *line) {
    WarpStep step = {
        .warp = read_below(reader, stored_number(json, 0), kernel->warp_count),
        .round = read_below(reader, stored_number(json, 1), G_MAXINT),
        .lanes = (guint32)stored_number(json, 2),
    };
    const json_t *more = json_array_get(json, 3);
    if (json_is_integer(more)) {
        step.kind = STEP_ACCESS;
        step.access = read_below(reader, stored_number(json, 3), line->access_count);
        step.cost = read_below(reader, stored_number(json, 4), 1 << 16);
        step.least = read_below(reader, stored_number(json, 5), 1 << 16);
        stored_read_offsets(json_array_get(json, 6), step.lanes, step.offsets);
    } else if (more) {
        step.kind = STEP_BRANCH;
        step.path_count = read_below(reader, (gint64)json_array_size(more), MOST_PATHS + 1);
        for (int i = 0; i < step.path_count; i++) {
            const json_t *path = json_array_get(more, (size_t)i);
            step.paths[i] = (Path){(guint32)stored_number(path, 0),
                                   read_place(reader, json_array_get(path, 1))};
        }
    }
    return step;
}

static void read_line(InspectionReader *reader, const json_t *json, const InspectedKernel *kernel,
                      KernelLine *line) {
    const json_t *accesses = json_object_get(json, "accesses");
    const json_t *steps = json_object_get(json, "steps");
    int number = read_line_number(reader, json_object_get(json, "at"));
    line->counts = stored_read_counts(json_object_get(json, "counts"));
    line->access_count = (int)json_array_size(accesses);
    line->accesses = g_new0(Access, (gsize)line->access_count);
    for (int i = 0; i < line->access_count; i++) {
        line->accesses[i] =
            read_access(reader, json_array_get(accesses, (size_t)i), kernel->name, number);
    }
    line->step_count = (int)json_array_size(steps);
    line->steps = g_new0(WarpStep, (gsize)line->step_count);
    for (int i = 0; i < line->step_count; i++)
        line->steps[i] = read_step(reader, json_array_get(steps, (size_t)i), kernel, line);
}

// For each line of the source: what is stored for it, a null if it is only shown, or NULL.
static const json_t **lines_to_show(InspectionReader *reader, const json_t *stored,
                                    const char *kernel) {
    const json_t **shown = g_new0(const json_t *, reader->names.lines->lines->len + 1);
    LineSpan span = names_span_of(&reader->names, kernel);
    for (int number = span.first; number <= span.last; number++) shown[number] = json_null();
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const json_t *line = json_array_get(stored, i);
        int own = read_line_number(reader, json_object_get(line, "at"));
        if (own == 0) continue;
        span = shown[own] ? (LineSpan){own, own} : names_span_around(&reader->names, own);
        for (int number = span.first; number <= span.last; number++) {
            if (!shown[number]) shown[number] = json_null();
        }
        shown[own] = line;
    }
    return shown;
}

static void read_lines(InspectionReader *reader, const json_t *stored, InspectedKernel *kernel) {
    g_autofree const json_t **shown = lines_to_show(reader, stored, kernel->name);
    GArray *lines = g_array_new(false, true, sizeof(KernelLine));
    for (guint number = 1; number <= reader->names.lines->lines->len; number++) {
        if (!shown[number]) continue;
        const SourceLine *source = source_lines_get(reader->names.lines, number);
        KernelLine line = {
            .place = {read_text(reader, source->place.file), source->place.line},
            .text =
                g_string_chunk_insert_len(reader->inspection->strings, source->at, source->length),
        };
        read_line(reader, shown[number], kernel, &line);
        g_array_append_val(lines, line);
    }
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const json_t *json = json_array_get(stored, i), *at = json_object_get(json, "at");
        Counts counts = stored_read_counts(json_object_get(json, "counts"));
        counts_add(&kernel->counts, &counts);
        // A line of a file that is not at hand is listed with no text.
        KernelLine line = {.place = read_place(reader, at), .text = ""};
        if (read_line_number(reader, at) > 0 || line.place.line == 0) continue;
        read_line(reader, json, kernel, &line);
        g_array_append_val(lines, line);
    }
    kernel->line_count = (int)lines->len;
    kernel->lines = (KernelLine *)(void *)g_array_free(lines, false);
}

static void read_kernel(InspectionReader *reader, const json_t *json, InspectedKernel *kernel) {
    const json_t *warps = json_object_get(json, "warps");
    *kernel = (InspectedKernel){
        .name = read_text(reader, json_text(json, "name")),
        .launches = read_count(json, "launches"),
        .blocks = read_count(json, "blocks"),
        .blocks_run = read_count(json, "blocks_run"),
        .blocks_searched = read_count(json, "blocks_searched"),
        .cut_short = json_flag(json, "cut_short"),
        .stopped_at = read_place(reader, json_object_get(json, "stopped_at")),
        .doubtful = json_flag(json, "doubtful"),
        .grid = stored_read_index(json_object_get(json, "grid"), 1),
        .block = stored_read_index(json_object_get(json, "block"), 1),
        .warps = g_new0(TracedWarp, json_array_size(warps)),
        .warp_count = (int)json_array_size(warps),
    };
    reader->damaged |= MAX(kernel->block.x, MAX(kernel->block.y, kernel->block.z)) > 1024;
    for (int i = 0; i < kernel->warp_count; i++) {
        const json_t *warp = json_array_get(warps, (size_t)i);
        kernel->warps[i] = (TracedWarp){stored_read_index(json_array_get(warp, 0), 0),
                                        read_below(reader, stored_number(warp, 1), WARP_LANES)};
    }
    read_lines(reader, json_object_get(json, "lines"), kernel);
}

static Party read_party(InspectionReader *reader, const json_t *json) {
    if (!json) return (Party){.place = {"", 0}};
    return (Party){
        .place = read_place(reader, json_object_get(json, "at")),
        .block = stored_read_index(json_object_get(json, "block"), 0),
        .thread = stored_read_index(json_object_get(json, "thread"), 0),
        .kind = (AccessKind)read_choice(reader, json, "kind", access_names),
    };
}

static Hazard read_hazard(InspectionReader *reader, const json_t *json) {
    const Inspection *inspection = reader->inspection;
    const json_t *first = json_object_get(json, "first");
    int kernel = read_below(reader, json_whole(json, "kernel"), inspection->kernel_count);
    if (reader->damaged) return (Hazard){0};
    return (Hazard){
        .kind = (HazardKind)read_choice(reader, json, "kind", hazard_names),
        .kernel = kernel,
        .extents = stored_read_index(json_object_get(json, "extents"), 1),
        .first = read_party(reader, first),
        .second = read_party(reader, json_object_get(json, "second")),
        .has_second = json_object_get(json, "second") != NULL,
        .array = read_array(reader, json, inspection->kernels[kernel].name,
                            read_line_number(reader, json_object_get(first, "at"))),
        .offset = read_signed(json, "offset"),
        .farthest = read_signed(json, "farthest"),
        .freed = json_flag(json, "freed"),
        .mask = (guint32)json_whole(json, "mask"),
        .hangs = json_flag(json, "hangs"),
        .allowed = json_flag(json, "allowed"),
        .race_cause =
            (RaceCause)MAX(stored_choice(race_cause_names, json_text(json, "race_cause")), 0),
        .also_across_blocks = json_flag(json, "also_across_blocks"),
        .among_files = reader->names.lines->files->len > 1,
        .fate = (ValueFate)MAX(stored_choice(fate_names, json_text(json, "fate")), 0),
        .used_at = read_place(reader, json_object_get(json, "used_at")),
        .facts = facts_read_index(json_object_get(json, "index")),
        .sum = facts_read_sum(json_object_get(json, "sum")),
    };
}

bool read_allows(const InspectionReader *reader, Place place, const char *id) {
    const SourceLines *lines = reader->names.lines;
    const SourceLine *line = source_lines_get(lines, source_lines_number(lines, place));
    if (!line || !g_strstr_len(line->at, line->length, "warpwatch:")) return false;
    g_autofree char *text = g_strndup(line->at, (gsize)line->length);
    g_autofree char *pattern =
        g_strdup_printf("/[/*].*warpwatch: *allow +([a-z-]+, *)*%s(?![a-z-])", id);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

// What allows a race allows a benign one too.
static void heed_comments(const InspectionReader *reader, Hazard *hazard) {
    const char *id =
        hazard->kind == HAZARD_BENIGN_RACE ? "(benign-)?race" : hazard_id(hazard->kind);
    if (hazard->allowed) return;
    hazard->commented = read_allows(reader, hazard->first.place, id) ||
                        read_allows(reader, hazard->second.place, id);
    hazard->allowed = hazard->commented;
}

static bool is_harmless(const Hazard *hazard) {
    if (hazard->kind == HAZARD_ROUNDING) return hazard->sum.cause == SUM_UNORDERED;
    return hazard->kind == HAZARD_BENIGN_RACE && hazard->race_cause >= RACE_FIRST_HARMLESS;
}

// A loop that races with itself also races with the lines after it, and one barrier mends both.
static bool races_with_itself(const Hazard *hazard) {
    return hazard->kind == HAZARD_RACE && place_equal(hazard->first.place, hazard->second.place) &&
           hazard->first.kind != hazard->second.kind;
}

static int by_gravity(gconstpointer a, gconstpointer b) {
    const Hazard *first = a, *second = b;
    if (is_harmless(first) != is_harmless(second)) return is_harmless(first) - is_harmless(second);
    if (first->allowed != second->allowed) return first->allowed - second->allowed;
    if (hazard_spoils(first) != hazard_spoils(second))
        return hazard_spoils(second) - hazard_spoils(first);
    if (first->kind != second->kind) return (int)first->kind - (int)second->kind;
    return races_with_itself(second) - races_with_itself(first);
}

static void read_hazards(InspectionReader *reader, const json_t *stored) {
    Inspection *inspection = reader->inspection;
    GArray *hazards = g_array_sized_new(false, false, sizeof(Hazard), 1);
    for (size_t i = 0; i < json_array_size(stored); i++) {
        Hazard hazard = read_hazard(reader, json_array_get(stored, i));
        if (!reader->damaged) heed_comments(reader, &hazard);
        inspection->harmless_count += is_harmless(&hazard);
        g_array_append_val(hazards, hazard);
    }
    g_array_sort(hazards, by_gravity);
    inspection->hazard_count = (int)hazards->len - inspection->harmless_count;
    inspection->hazards = (Hazard *)(void *)g_array_free(hazards, false);
    inspection->harmless = inspection->hazards + inspection->hazard_count;
}

static Trouble read_trouble(InspectionReader *reader, const json_t *json) {
    return (Trouble){
        .kind = json ? (TroubleKind)read_choice(reader, json, "kind", trouble_names) : TROUBLE_NONE,
        .place = read_place(reader, json_object_get(json, "at")),
        .text = read_text(reader, json_text(json, "text")),
    };
}

Inspection *inspection_from_json(json_t *json, const char *source, const Report *report,
                                 GError **error) {
    if (json_int(json, "format") != INSPECTION_FORMAT) {
        error_set(error, ERROR_INPUT, "the inspection is damaged, or from a later warpwatch");
        return NULL;
    }
    const json_t *kernels = json_object_get(json, "kernels");
    g_autoptr(Inspection) inspection = g_rc_box_new0(Inspection);
    *inspection = (Inspection){
        .kernels = g_new0(InspectedKernel, json_array_size(kernels)),
        .kernel_count = (int)json_array_size(kernels),
        .preliminary = json_flag(json, "preliminary"),
        .json = json_incref(json),
        .strings = g_string_chunk_new(1024),
    };
    g_auto(Names) names = names_of(source, report);
    InspectionReader reader = {inspection, names, json_object_get(json, "arrays")};
    for (int i = 0; i < inspection->kernel_count; i++)
        read_kernel(&reader, json_array_get(kernels, (size_t)i), &inspection->kernels[i]);
    read_hazards(&reader, json_object_get(json, "hazards"));
    read_flaws(&reader, json_object_get(json, "flaws"));
    read_estimate(&reader, json_object_get(json, "estimate"));
    inspection->trouble = read_trouble(&reader, json_object_get(json, "trouble"));
    if (!reader.damaged) return g_steal_pointer(&inspection);
    error_set(error, ERROR_INPUT, "the inspection is damaged");
    return NULL;
}
