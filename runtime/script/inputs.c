#include "script/inputs.h"

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "model/code/origin.h"
#include "script/numbers.h"

#include <openssl/sha.h>
#include <string.h>

// A few binary numbers may well look like text, and more hardly can.
enum { LEAST_PLAIN_TEXT_BYTES = 64 };

struct Inputs {
    char *script;
    GHashTable *files;    // The GBytes of each file, by its name in the script.
    GHashTable *contents; // The GBytes of each digest.
    GHashTable *digests;  // Of each path that inputs_add_file has read.
    json_t *bound;        // What inputs_bind has added to a buffer, by all that it depends on.
};

// A file, and the buffer that it is to fill.
typedef struct {
    const char *script, *name, *buffer, *type_name;
    char *path;
    int line;
    TableOptions options;
    GBytes *bytes;
    const Type *type;
    gint64 count;
} InputFile;

static GHashTable *bytes_table_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

Inputs *inputs_new(const char *script) {
    Inputs *inputs = g_new(Inputs, 1);
    *inputs =
        (Inputs){g_strdup(script), bytes_table_new(), bytes_table_new(),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), json_object()};
    return inputs;
}

void inputs_free(Inputs *inputs) {
    if (!inputs) return;
    g_free(inputs->script);
    g_hash_table_unref(inputs->files);
    g_hash_table_unref(inputs->contents);
    g_hash_table_unref(inputs->digests);
    json_decref(inputs->bound);
    g_free(inputs);
}

GBytes *inputs_bytes(const Inputs *inputs, const char *digest) {
    return g_hash_table_lookup(inputs->contents, digest);
}

const char **inputs_file_names(const Inputs *inputs) {
    return (const char **)g_hash_table_get_keys_as_array(inputs->files, NULL);
}

GHashTable *inputs_table(Inputs *inputs) {
    return inputs->contents;
}

// For the largest input file GLib's SHA-256 takes 1.0 s, and OpenSSL's 0.18 s.
static char *sha256_of(GBytes *bytes) {
    guchar sum[SHA256_DIGEST_LENGTH];
    SHA256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), sum);
    GString *digits = g_string_new(NULL);
    for (size_t i = 0; i < sizeof sum; i++) g_string_append_printf(digits, "%02x", sum[i]);
    return g_string_free(digits, false);
}

char *inputs_add(Inputs *inputs, GBytes *bytes) {
    char *digest = sha256_of(bytes);
    g_hash_table_replace(inputs->contents, g_strdup(digest), bytes);
    return digest;
}

char *inputs_add_file(Inputs *inputs, const char *path, GError **error) {
    const char *known = g_hash_table_lookup(inputs->digests, path);
    if (known) return g_strdup(known);
    GBytes *bytes = text_read_bytes(path, LIMIT_INPUT_FILE_BYTES, error);
    char *digest = bytes ? inputs_add(inputs, bytes) : NULL;
    if (digest) g_hash_table_insert(inputs->digests, g_strdup(path), g_strdup(digest));
    return digest;
}

static void input_clear(InputFile *input) {
    g_free(input->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InputFile, input_clear)

// Puts the script's line before an error that names only the file. Returns false.
static bool place_error(const InputFile *input, GError **error) {
    g_prefix_error(error, "%s:%d: file ", input->script, input->line);
    return false;
}

static TableOptions table_options(const json_t *json) {
    const json_t *table = json_object_get(json, "table_options");
    return (TableOptions){
        .header_lines = json_int(json, "header"),
        .decimal = json_text(table, "decimal"),
        .thousands = json_text(table, "thousands"),
        .missing = json_text(table, "missing"),
        .ragged = json_flag(table, "ragged"),
    };
}

static bool input_open(Inputs *inputs, const json_t *json, InputFile *input, GError **error) {
    const char *name = json_text_or(json, "file_name", "");
    *input = (InputFile){
        .script = inputs->script,
        .name = name,
        .path = origin_beside(inputs->script, name),
        .buffer = json_text(json, "name"),
        .type_name = json_text(json, "type"),
        .line = json_int(json, "line"),
        .options = table_options(json),
        .bytes = g_hash_table_lookup(inputs->files, name),
        .count = json_whole(json, "count"),
    };
    if (input->bytes) return true;
    input->bytes = text_read_bytes(input->path, LIMIT_INPUT_FILE_BYTES, error);
    if (!input->bytes) return place_error(input, error);
    g_hash_table_insert(inputs->files, g_strdup(name), input->bytes);
    return true;
}

static bool is_image(const InputFile *input) {
    return g_regex_match_simple("\\.p[gpn]m$", input->name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool has_text_options(const InputFile *input) {
    const TableOptions *options = &input->options;
    return options->header_lines || options->decimal || options->thousands || options->missing ||
           options->ragged;
}

static bool open_numbers(const InputFile *input, bool image, Numbers *numbers, GError **error) {
    if (image) return numbers_in_image(input->path, input->bytes, numbers, error);
    return numbers_in_text(input->path, input->bytes, &input->options, numbers, error);
}

json_t *inputs_describe(Inputs *inputs, const json_t *wanted, GError **error) {
    g_auto(InputFile) input = {0};
    if (!input_open(inputs, wanted, &input, error)) return NULL;
    input.options.gives_sizes = true;
    json_t *facts = json_pack("{s:I}", "bytes", (json_int_t)g_bytes_get_size(input.bytes));
    bool is_table = has_text_options(&input) || table_is_sheet(input.name) ||
                    g_bytes_get_size(input.bytes) == 0;
    if (!is_image(&input) && !is_table && !numbers_are_text(input.bytes)) return facts;
    Numbers numbers;
    g_autoptr(GError) problem = NULL;
    if (!open_numbers(&input, is_image(&input), &numbers, &problem)) {
        json_put_text(facts, "problem", problem->message);
        return facts;
    }
    json_object_set_new(facts, "count", json_integer(numbers.table.count));
    json_object_set_new(facts, "width", json_integer(numbers.table.width));
    json_object_set_new(facts, "height", json_integer(numbers.table.height));
    json_object_set_new(facts, "channels", json_integer(numbers.channels));
    return facts;
}

// A file whose size alone would let it pass for raw numbers. NULL for any other.
static const char *foreign_kind(GBytes *bytes) {
    static const struct {
        const char *start;
        gsize length;
        const char *kind;
    } kinds[] = {
        {"\x93NUMPY", 6, "a NumPy .npy file; write the array with tofile() or savetxt()"},
        {"\x89PNG\r\n", 6, "a PNG image; convert it to PGM or PPM"},
        {"\xFF\xD8\xFF\xE0\x00\x10JFIF", 10, "a JPEG image; convert it to PGM or PPM"},
        {"PK\x03\x04", 4, "a zip archive, as .npz and .xlsx files are; save its numbers as text"},
    };
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (size >= kinds[i].length && memcmp(data, kinds[i].start, kinds[i].length) == 0)
            return kinds[i].kind;
    }
    bool wide = size >= 6 && memcmp(data, "\xFF\xFE", 2) == 0 && g_ascii_isprint(data[2]) &&
                !data[3] && data[4] && !data[5];
    return wide ? "text in UTF-16; save it as UTF-8" : NULL;
}

static bool is_bytewise(const Type *type) {
    return type->size == MAX(type->field_count, 1);
}

static bool numbers_fit(const InputFile *input) {
    Numbers numbers;
    if (!open_numbers(input, false, &numbers, NULL)) return false;
    if ((double)numbers.table.count != (double)input->count * input->type->field_count)
        return false;
    g_autoptr(GBytes) converted = numbers_convert(&numbers, input->type, NULL);
    return converted != NULL;
}

// For a script that names none. Bytes that fit exactly are taken as they are, unless they are
// plainly text and the buffer does not hold characters.
static const char *choose_format(const InputFile *input) {
    gsize size = g_bytes_get_size(input->bytes);
    bool fits = (double)size == (double)input->count * input->type->size;
    bool bytewise = is_bytewise(input->type);
    if (is_image(input) && !fits) return "image";
    if (has_text_options(input)) return "text";
    if (table_is_sheet(input->name) && !(bytewise && fits)) return "text";
    if ((fits && bytewise) || !numbers_are_text(input->bytes)) return "raw";
    bool may_be_raw = bytewise || (fits && size < LEAST_PLAIN_TEXT_BYTES);
    return may_be_raw && !numbers_fit(input) ? "raw" : "text";
}

static bool check_raw(const InputFile *input, GError **error) {
    gsize size = g_bytes_get_size(input->bytes);
    const char *kind = is_bytewise(input->type) && size == (gsize)input->count * input->type->size
                           ? NULL
                           : foreign_kind(input->bytes);
    if (kind) {
        return error_at(error, input->script, input->line,
                        "%s is %s, or add format = \"raw\" for its bytes", input->name, kind);
    }
    if (size % input->type->size == 0 || is_bytewise(input->type)) return true;
    return error_at(error, input->script, input->line,
                    "%s holds %s bytes, which is no whole number of %s; check the type of %s, or "
                    "add format = \"raw\" to take the bytes even so",
                    input->name, units_count((gint64)size).text, input->type_name, input->buffer);
}

static bool refuse_count(const InputFile *input, const Numbers *numbers, bool image,
                         GError **error) {
    double needed = (double)input->count * input->type->field_count;
    g_autofree char *shape =
        image ? g_strdup_printf(" (%s by %s pixels of %d)", units_count(numbers->table.width).text,
                                units_count(numbers->table.height).text, numbers->channels)
              : g_strdup("");
    // Course data often starts with a line that gives its size.
    bool has_header = !image && (double)(numbers->table.count - numbers->table.width) == needed;
    return error_at(error, input->script, input->line,
                    "%s holds %s numbers%s, but the buffer %s takes %s; %s", input->name,
                    units_count(numbers->table.count).text, shape, input->buffer,
                    units_count((gint64)MIN(needed, 1e18)).text,
                    has_header ? "if its first line is not data, add header = 1"
                               : "gpu.file gives a file's sizes, if it is given the same options");
}

// Says in `members` how a table was split, so that an exported program can do the same.
static GBytes *convert(const InputFile *input, bool image, json_t *members, GError **error) {
    const Type *type = input->type;
    bool has_numbers = type->field_count > 0;
    for (guint i = 0; i < type->field_count; i++)
        has_numbers &= type->fields[i].kind != SCALAR_POINTER;
    if (!has_numbers) {
        error_at(error, input->script, input->line, "the numbers in %s cannot fill a %s",
                 input->name, input->type_name);
        return NULL;
    }
    Numbers numbers;
    bool opened = open_numbers(input, image, &numbers, error);
    // Converting comes first, since a word that is no number says more than a wrong count does.
    g_autoptr(GBytes) bytes = opened ? numbers_convert(&numbers, type, error) : NULL;
    if (!bytes) {
        place_error(input, error);
        return NULL;
    }
    if (!image)
        json_object_set_new(members, "table", table_format_to_json(&numbers.table.start.format));
    if ((double)numbers.table.count == (double)input->count * type->field_count)
        return g_steal_pointer(&bytes);
    refuse_count(input, &numbers, image, error);
    return NULL;
}

// The members that the buffer gains.
static json_t *bind(Inputs *inputs, const InputFile *input, const char *asked, GError **error) {
    const char *format = asked ? asked : choose_format(input);
    bool raw = g_str_equal(format, "raw");
    if (raw && !asked && !check_raw(input, error)) return NULL;
    g_autoptr(json_t) members = json_pack("{s:s*}", "format", raw ? NULL : format);
    GBytes *bytes = raw ? g_bytes_ref(input->bytes)
                        : convert(input, g_str_equal(format, "image"), members, error);
    if (!bytes) return NULL;
    g_autofree char *digest = inputs_add(inputs, bytes);
    gint64 size = (gint64)g_bytes_get_size(bytes);
    json_put_text(members, "file", digest);
    json_put_whole(members, "file_bytes", size);
    // A script may mean to use only the start of a file, so that is a finding and no error. A last
    // line's end is not worth one.
    double unread = (double)size - (double)input->count * input->type->size;
    const char *data = g_bytes_get_data(bytes, NULL);
    bool line_end = unread > 0 && unread <= 2 && data[size - 1] == '\n';
    if (unread > 0 && !line_end && !asked) json_put_whole(members, "file_unread", (gint64)unread);
    return g_steal_pointer(&members);
}

bool inputs_bind(Inputs *inputs, json_t *buffer, const Type *type, GError **error) {
    g_auto(InputFile) input = {0};
    if (!input_open(inputs, buffer, &input, error)) return false;
    input.type = type;
    const char *asked = json_text(buffer, "format");
    g_autoptr(json_t) parts = json_pack("[ss?iO?Io]", input.name, asked, input.options.header_lines,
                                        json_object_get(buffer, "table_options"),
                                        (json_int_t)input.count, type_to_json(type));
    g_autofree char *key = json_digest(parts);
    if (!json_object_get(inputs->bound, key) &&
        json_object_set_new(inputs->bound, key, bind(inputs, &input, asked, error)) != 0)
        return false;
    json_object_del(buffer, "format");
    json_object_update(buffer, json_object_get(inputs->bound, key));
    return true;
}
