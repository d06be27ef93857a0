#include "model/product/outputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const sketch_keys[SKETCH_KINDS] = {"floats", "doubles"};

Fingerprint *outputs_add(GArray **outputs, int buffer) {
    if (!*outputs) *outputs = g_array_new(false, true, sizeof(OutputPrint));
    g_array_set_size(*outputs, (*outputs)->len + 1);
    OutputPrint *output = &g_array_index(*outputs, OutputPrint, (*outputs)->len - 1);
    output->buffer = buffer;
    return &output->print;
}

static Tolerance tolerance_of_field(const Buffer *buffer, Field field) {
    Tolerance tolerance = {0};
    if (field.kind != SCALAR_POINTER)
        tolerance.scales = buffer_tolerance(buffer, field, &tolerance.rel, &tolerance.abs);
    return tolerance;
}

static bool is_exact(Tolerance tolerance) {
    return tolerance.rel == 0 && tolerance.abs == 0;
}

Tolerance tolerance_of_buffer(const Buffer *buffer) {
    Tolerance tightest = {0};
    for (guint i = 0; i < buffer->type.field_count; i++) {
        Tolerance own = tolerance_of_field(buffer, buffer->type.fields[i]);
        if (!is_exact(own) && (is_exact(tightest) || own.rel < tightest.rel)) tightest = own;
    }
    return tightest;
}

Tolerance tolerance_of_sketch(SketchKind kind) {
    Field field = {SCALAR_REAL, kind == SKETCH_FLOATS ? sizeof(float) : sizeof(double)};
    return tolerance_of_field(&(Buffer){.rel = -1, .abs = -1}, field);
}

static bool is_dense(const Type *type) {
    guint size = 0;
    for (guint i = 0; i < type->field_count; i++) {
        if (type->fields[i].kind != SCALAR_POINTER) size += type->fields[i].size;
    }
    return !type->field_count || size == type->size;
}

static bool is_float(const Type *type) {
    return type->size == sizeof(float) && type->fields[0].kind == SCALAR_REAL &&
           type->fields[0].size == sizeof(float);
}

static void digest_fields(Fingerprint *print, const Buffer *buffer, const char *element) {
    uint64_t position = 0;
    for (gint64 i = 0; i < buffer->count; i++, element += buffer->type.size) {
        for (guint k = 0; k < buffer->type.field_count; k++) {
            Field field = buffer->type.fields[k];
            if (field.kind == SCALAR_POINTER) continue;
            fingerprint_add_bytes(print, position, element + field.offset, field.size);
            position = fingerprint_advance(position, field.size);
        }
    }
}

static void sketch_field(Sketch *sketch, const Buffer *buffer, guint nth, const char *element) {
    Field field = buffer->type.fields[nth];
    bool exact = is_exact(tolerance_of_field(buffer, field));
    for (gint64 i = 0; i < buffer->count; i++, element += buffer->type.size) {
        uint64_t index = (uint64_t)i * buffer->type.field_count + nth;
        if (exact) {
            uint64_t bits = 0;
            memcpy(&bits, element + field.offset, MIN(field.size, sizeof bits));
            sketch_add_exact(sketch, index, bits);
        } else {
            sketch_add(sketch, index, field_real(field, element));
        }
    }
}

void fingerprint_add_buffer(Fingerprint *print, const Buffer *buffer, const char *contents) {
    if (is_dense(&buffer->type)) {
        fingerprint_add_bytes(print, 0, contents, (size_t)buffer_bytes(buffer));
    } else {
        digest_fields(print, buffer, contents);
    }
    if (is_exact(tolerance_of_buffer(buffer))) return;
    if (is_float(&buffer->type)) {
        sketch_add_floats(&print->sketches[SKETCH_FLOATS], (const void *)contents,
                          (uint64_t)buffer->count);
        return;
    }
    for (guint nth = 0; nth < buffer->type.field_count; nth++) {
        if (buffer->type.fields[nth].kind != SCALAR_POINTER)
            sketch_field(&print->sketches[SKETCH_FLOATS], buffer, nth, contents);
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The median length of the buckets that hold anything but zeros.
static double usual_length(const Sketch *sketch) {
    double squares[SKETCH_BUCKETS];
    size_t count = 0;
    for (int i = 0; i < SKETCH_BUCKETS; i++) {
        if (sketch->squares[i] > 0) squares[count++] = sketch->squares[i];
    }
    qsort(squares, count, sizeof *squares, by_size);
    return count ? sqrt(squares[(count - 1) / 2]) : 0;
}

// `usual` is the size of a usual value.
static bool smallest_agree(const Sketch *a, const Sketch *b, Tolerance tolerance, double usual) {
    // Where values cancel, the smallest are mostly the rounding of the others.
    const double cancelling_slack = 16;
    bool may_cancel = a->negatives > 0 && a->negatives < a->count;
    if (tolerance.scales) tolerance.abs *= cancelling_slack * (may_cancel ? usual : fmin(usual, 1));
    for (int i = 0; i < SKETCH_BUCKETS; i++) {
        double allowed = tolerance.rel * fmin(a->smallest[i], b->smallest[i]) + tolerance.abs;
        if (!(fabs(a->smallest[i] - b->smallest[i]) <= 2 * allowed)) return false;
    }
    return true;
}

bool sketches_agree(const Sketch *a, const Sketch *b, Tolerance tolerance) {
    if (!a->count || a->count != b->count || a->rest != b->rest) return false;
    double each = ceil((double)a->count / SKETCH_BUCKETS);
    // Each side may be off by the tolerance. A sum of many differences also strays by chance.
    double slack = each > 1 ? 4 : 2;
    const double largest_weight = 2;
    double unit = largest_weight * sqrt(each);
    if (tolerance.scales) unit = fmin(usual_length(a), usual_length(b));
    for (int i = 0; i < SKETCH_BUCKETS; i++) {
        double length = sqrt(fmin(a->squares[i], b->squares[i]));
        double allowed = slack * (tolerance.rel * length + tolerance.abs * unit);
        if (!(fabs(a->sums[i] - b->sums[i]) <= allowed)) return false;
    }
    return smallest_agree(a, b, tolerance, usual_length(a) / sqrt(each));
}

static void read_buckets(double *buckets, const json_t *list) {
    for (size_t i = 0; i < SKETCH_BUCKETS; i++)
        buckets[i] = json_number_value(json_array_get(list, i));
}

static void read_sketch(Sketch *sketch, const json_t *json) {
    sketch->count = (uint64_t)json_whole(json, "count");
    sketch->negatives = (uint64_t)json_whole(json, "negatives");
    sketch->rest = (uint64_t)json_whole(json, "rest");
    read_buckets(sketch->sums, json_object_get(json, "sums"));
    read_buckets(sketch->squares, json_object_get(json, "squares"));
    read_buckets(sketch->smallest, json_object_get(json, "smallest"));
}

void outputs_read(GArray **outputs, const json_t *holder) {
    const json_t *list = json_object_get(holder, "outputs");
    if (list) g_clear_pointer(outputs, g_array_unref);
    for (size_t i = 0; i < MIN(json_array_size(list), LIMIT_BUFFERS); i++) {
        const json_t *json = json_array_get(list, i);
        Fingerprint *print = outputs_add(outputs, json_int(json, "buffer"));
        print->bytes = (uint64_t)json_whole(json, "bytes");
        print->digest = (uint64_t)json_whole(json, "digest");
        for (SketchKind kind = 0; kind < SKETCH_KINDS; kind++)
            read_sketch(&print->sketches[kind], json_object_get(json, sketch_keys[kind]));
    }
}

static json_t *buckets_json(const double *buckets) {
    json_t *list = json_array();
    for (int i = 0; i < SKETCH_BUCKETS; i++) json_array_append_new(list, json_measured(buckets[i]));
    return list;
}

static json_t *sketch_json(const Sketch *sketch) {
    return json_pack("{s:I, s:I, s:I, s:o, s:o, s:o}", "count", (json_int_t)sketch->count,
                     "negatives", (json_int_t)sketch->negatives, "rest", (json_int_t)sketch->rest,
                     "sums", buckets_json(sketch->sums), "squares", buckets_json(sketch->squares),
                     "smallest", buckets_json(sketch->smallest));
}

void outputs_write(const GArray *outputs, json_t *holder) {
    if (!outputs) return;
    json_t *list = json_array();
    for (guint i = 0; i < outputs->len; i++) {
        const OutputPrint *output = &g_array_index(outputs, OutputPrint, i);
        const Fingerprint *print = &output->print;
        json_t *json = json_pack("{s:i, s:I, s:I}", "buffer", output->buffer, "bytes",
                                 (json_int_t)print->bytes, "digest", (json_int_t)print->digest);
        for (SketchKind kind = 0; kind < SKETCH_KINDS; kind++) {
            if (print->sketches[kind].count)
                json_object_set_new(json, sketch_keys[kind], sketch_json(&print->sketches[kind]));
        }
        json_array_append_new(list, json);
    }
    json_object_set_new(holder, "outputs", list);
}
