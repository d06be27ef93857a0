#include "script/numbers.h"

#include "base/bounds.h"
#include "base/units.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { NUMBER_BYTES = 402, MOST_SIDE = 1 << 24 };

bool numbers_are_text(GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize i = 0; i < size; i++) {
        if (g_ascii_iscntrl(data[i]) && !g_ascii_isspace(data[i])) return false;
    }
    // A byte beyond ASCII is common among binary numbers, so such bytes must be few, or else UTF-8.
    gsize high = 0;
    for (gsize i = 0; i < size; i++) high += (guint8)data[i] >= 0x80;
    return size > 0 && (high < size / 16 || g_utf8_validate_len(data, size, NULL));
}

bool numbers_in_text(const char *name, GBytes *bytes, const TableOptions *options, Numbers *numbers,
                     GError **error) {
    *numbers = (Numbers){.channels = 1};
    return table_open(name, bytes, options, &numbers->table, error);
}

static bool read_size(TableReader *reader, TableCell *cell, gint64 *value, gint64 most) {
    char number[NUMBER_BYTES];
    if (!table_next_cell(reader, cell)) return false;
    table_spell(&reader->format, *cell, number, sizeof number);
    return g_ascii_string_to_signed(number, 10, 1, most, value, NULL);
}

static gint64 count_cells(TableReader reader) {
    gint64 count = 0;
    for (TableCell cell; table_next_cell(&reader, &cell);) count++;
    return count;
}

// Moves from the header's end to the first of the binary samples, and returns how many there are.
static gint64 find_samples(Numbers *numbers, const char *header_end, const char *end) {
    // One blank ends the header. A program on Windows may have written it as two, which shows only
    // in the file's being a byte too long.
    gint64 spare = end - header_end - numbers->table.count * numbers->sample_bytes;
    bool two = spare == 2 && memcmp(header_end, "\r\n", 2) == 0;
    numbers->table.start.at = header_end + MIN(1 + two, end - header_end);
    return (end - numbers->table.start.at) / numbers->sample_bytes;
}

bool numbers_in_image(const char *name, GBytes *bytes, Numbers *numbers, GError **error) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size <= 3 || data[0] != 'P' || !data[1] || !strchr("2356", data[1]) ||
        !g_ascii_isspace(data[2]))
        return error_at(error, name, 0, "this is no PGM or PPM image, which starts with P5 or P6");
    char kind = data[1];
    *numbers = (Numbers){
        .table = {.name = name, .start = table_reader(data + 2, (TableFormat){.decimal = '.'})},
        .channels = kind == '3' || kind == '6' ? 3 : 1,
    };
    DataTable *table = &numbers->table;
    TableCell last;
    gint64 brightest = 0;
    if (!read_size(&table->start, &last, &table->width, MOST_SIDE) ||
        !read_size(&table->start, &last, &table->height, MOST_SIDE) ||
        !read_size(&table->start, &last, &brightest, G_MAXUINT16)) {
        return error_at(error, name, table->start.line,
                        "an image starts with its width, height and brightest value");
    }
    table->count = table->width * table->height * numbers->channels;
    if (kind >= '5') numbers->sample_bytes = brightest > G_MAXUINT8 ? 2 : 1;
    gint64 present = numbers->sample_bytes ? find_samples(numbers, last.end, data + size)
                                           : count_cells(table->start);
    return present >= table->count ||
           error_at(error, name, 0, "the image is cut short: it has %s of its %s values",
                    units_count(present).text, units_count(table->count).text);
}

// Both return NULL, or else what is wrong with the number.
static const char *store_whole(Field field, char *element, gint64 value) {
    field_set_whole(field, element, value);
    bool negative = field.kind != SCALAR_SIGNED && value < 0;
    bool kept = field_is_real(field) || field_whole(field, element) == value;
    return kept && !(negative && !field_is_real(field)) ? NULL : "is outside the range of";
}

static const char *store_word(Field field, char *element, const char *word) {
    char *end = NULL;
    if (!*word) return "is not a number of type";
    errno = 0;
    if (!field_is_real(field)) {
        bool huge = field.kind == SCALAR_UNSIGNED && field.size == 8 && *word != '-';
        gint64 whole =
            huge ? (gint64)g_ascii_strtoull(word, &end, 10) : g_ascii_strtoll(word, &end, 10);
        if (!*end && errno) return "is outside the range of";
        if (!*end && huge) field_set_whole(field, element, whole);
        if (!*end) return huge ? NULL : store_whole(field, element, whole);
    }
    double real = g_ascii_strtod(word, &end);
    if (*end) return "is not a number of type";
    if (field_is_real(field)) {
        field_set_real(field, element, real);
        bool overflows = isfinite(real) && !isfinite(field_real(field, element));
        return overflows ? "is outside the range of" : NULL;
    }
    // Programs write whole numbers as 3.0 and 1e6 too.
    if (real != floor(real)) return "is not a whole number, as it must be for";
    return fabs(real) < 0x1p63 ? store_whole(field, element, (gint64)real)
                               : "is outside the range of";
}

static bool refuse_number(const char *name, int line, TableCell cell, const char *problem,
                          Field field, GError **error) {
    g_autofree char *shown = table_cell_shown(cell);
    TypeName type = type_name(&(Type){field.size, 1, {{field.kind, field.size, 0}}});
    bool heading = line == 1 && strstr(problem, "not a number");
    return error_at(error, name, line, "\"%s\" %s %s%s", shown, problem, type.text,
                    heading ? "; if this line is a heading, add header = 1" : "");
}

static bool store_sample(const Numbers *numbers, TableReader *reader, Field field, char *element,
                         GError **error) {
    guint sample = 0;
    for (int i = 0; i < numbers->sample_bytes; i++) sample = sample << 8 | (guint8)*reader->at++;
    const char *problem = store_whole(field, element, sample);
    if (!problem) return true;
    g_autofree char *number = g_strdup_printf("%u", sample);
    TableCell cell = {number, number + strlen(number)};
    return refuse_number(numbers->table.name, 0, cell, problem, field, error);
}

static bool store_cell(const Numbers *numbers, TableReader *reader, Field field, char *element,
                       GError **error) {
    char number[NUMBER_BYTES];
    TableCell cell;
    bool counted = table_next_cell(reader, &cell);
    g_assert(counted);
    table_spell(&reader->format, cell, number, sizeof number);
    const char *problem = store_word(field, element, number);
    if (!problem) return true;
    if (table_lacks_number(cell)) cell = (TableCell){number, number + strlen(number)};
    return refuse_number(numbers->table.name, reader->line, cell, problem, field, error);
}

GBytes *numbers_convert(const Numbers *numbers, const Type *type, GError **error) {
    const DataTable *table = &numbers->table;
    double size = ceil((double)table->count / type->field_count) * type->size;
    if (size > (double)LIMIT_INPUT_FILE_BYTES) {
        error_at(error, table->name, 0, "its values would take %s, and the limit is %s",
                 units_bytes(size).text, units_bytes((double)LIMIT_INPUT_FILE_BYTES).text);
        return NULL;
    }
    g_autofree char *data = g_malloc0((gsize)size);
    TableReader reader = table->start;
    char *element = data;
    guint place = 0;
    for (gint64 i = 0; i < table->count; i++) {
        Field field = type->fields[place];
        bool stored = numbers->sample_bytes ? store_sample(numbers, &reader, field, element, error)
                                            : store_cell(numbers, &reader, field, element, error);
        if (!stored) return NULL;
        if (++place < type->field_count) continue;
        place = 0;
        element += type->size;
    }
    return g_bytes_new_take(g_steal_pointer(&data), (gsize)size);
}
