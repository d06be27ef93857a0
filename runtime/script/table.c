#include "script/table.h"

#include "base/text.h"
#include "base/units.h"

// A number that is written with marks, in the patterns below.
#define SIGN "^(?:[-+]|\\xE2\\x88\\x92)?"
#define EXPONENT "(?:[eE][-+]?\\d+)?$"
#define GROUPING_SPACE "(?: |\\xC2?\\xA0|\\xE2\\x80[\\xAF\\x89])"

bool table_is_sheet(const char *name) {
    return text_has_extension(name, ".csv .tsv");
}

char *table_cell_shown(TableCell cell) {
    enum { LONGEST_SHOWN = 24 };
    return g_utf8_make_valid(cell.text, MIN(cell.end - cell.text, LONGEST_SHOWN));
}

static GRegex *pattern_new(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static bool cell_matches(TableCell cell, const GRegex *pattern) {
    return g_regex_match_full(pattern, cell.text, cell.end - cell.text, 0, 0, NULL, NULL);
}

static bool cell_has(TableCell cell, char c) {
    return memchr(cell.text, c, (size_t)(cell.end - cell.text)) != NULL;
}

static TableReader split_at(TableReader reader, const char *separators) {
    g_strlcpy(reader.format.separators, separators, sizeof reader.format.separators);
    return reader;
}

// The characters that the rows have outside quotes.
typedef struct {
    bool comma, semicolon, tab, quote;
    bool spaced_digits; // Two digits with only blanks between them.
} Punctuation;

static Punctuation find_punctuation(TableReader reader) {
    Punctuation found = {0};
    while (table_next_row(&reader)) {
        bool quoted = false;
        char last = '\0'; // That is no blank.
        for (const char *at = reader.at; at < reader.row_end; at++) {
            quoted ^= *at == '"';
            found.quote |= quoted;
            if (quoted) continue;
            found.comma |= *at == ',';
            found.semicolon |= *at == ';';
            found.tab |= *at == '\t';
            if (table_is_blank(&reader, *at)) continue;
            found.spaced_digits |= g_ascii_isdigit(last) && at[-1] != last && !strchr(",;", *at);
            last = *at;
        }
    }
    return found;
}

// Tabs that line a text up may come several at a time. A spreadsheet writes as many in every row,
// so they mark its gaps if the rows are alike in that, and differ in which cells are empty.
static bool tabs_mark_gaps(TableReader reader) {
    reader = split_at(reader, "\t");
    gint64 first_tabs = -1;
    guint64 first_filled = 0;
    bool differ = false;
    while (table_next_row(&reader)) {
        gint64 tabs = 0;
        guint64 filled = 0; // A hash of the columns that are not empty.
        for (const char *at = reader.at; at < reader.next_line; at++) tabs += *at == '\t';
        for (TableCell cell; table_next_in_row(&reader, &cell);) {
            if (cell.end > cell.text) filled = 31 * filled + (guint64)reader.column;
        }
        if (!filled) continue;
        if (first_tabs < 0) {
            first_tabs = tabs;
            first_filled = filled;
        }
        if (tabs != first_tabs) return false;
        differ |= filled != first_filled;
    }
    return differ;
}

static const char *choose_separators(const DataTable *table, Punctuation found) {
    const TableFormat *format = &table->start.format;
    bool in_numbers = format->decimal == ',' || format->thousands == ',';
    // Where commas do both jobs, the numbers that have one are in quotes.
    bool between_quoted = found.quote && !found.semicolon && !found.tab;
    if (found.comma && (!in_numbers || between_quoted)) return ",;";
    if (found.semicolon) return ";";
    if (!found.tab) return "";
    bool is_sheet = table_is_sheet(table->name) || format->thousands == ' ';
    return is_sheet || tabs_mark_gaps(table->start) ? "\t" : "";
}

// Finds the first cell that has `mark` and matches, and leaves the reader on its line.
static bool find_cell(TableReader *reader, char mark, const char *pattern, TableCell *cell) {
    g_autoptr(GRegex) regex = pattern_new(pattern);
    while (table_next_cell(reader, cell)) {
        if (cell_has(*cell, mark) && cell_matches(*cell, regex)) return true;
    }
    return false;
}

static bool refuse_comma(const DataTable *table, int line, TableCell cell, GError **error) {
    g_autofree char *shown = table_cell_shown(cell);
    return error_at(error, table->name, line,
                    "the comma in \"%s\" is ambiguous; add decimal = \",\" if it is a decimal "
                    "comma, thousands = \",\" if it groups digits, or decimal = \".\" if it parts "
                    "two numbers",
                    shown);
}

// Whether the header's last line is a heading with no comma.
static bool heads_one_column(const char *text, TableFormat format) {
    if (format.header_lines-- == 0) return false;
    TableReader reader = split_at(table_reader(text, format), "");
    TableCell cell;
    return table_next_row(&reader) && !cell_has((TableCell){reader.at, reader.row_end}, ',') &&
           table_next_in_row(&reader, &cell) && g_ascii_isalpha(*cell.text);
}

// Commas part numbers without doubt only where nothing else does. Even there, a second and last
// cell such as 05 is more likely the end of the first.
static bool check_commas(const DataTable *table, bool doubtful, GError **error) {
    static const char *const one_number =
        SIGN "(?:(?:\\d+|\\d{1,3}(?:\\.\\d{3})+),\\d+|\\d{1,3}(?:,\\d{3})+(?:\\.\\d*)?)" EXPONENT;
    TableReader reader = split_at(table->start, ";");
    TableCell cell;
    if (!find_cell(&reader, ',', doubtful ? one_number : SIGN "\\d+,0\\d+" EXPONENT, &cell))
        return true;
    return refuse_comma(table, reader.line, cell, error);
}

static bool check_spaces(const DataTable *table, GError **error) {
    TableReader reader = table->start;
    reader.format.thousands = ' ';
    TableCell cell;
    if (!find_cell(&reader, ' ', SIGN "\\d{1,3}(?: \\d{3})+(?:[.,]\\d*)?$", &cell)) return true;
    g_autofree char *shown = table_cell_shown(cell);
    return error_at(error, table->name, reader.line,
                    "the space in \"%s\" is ambiguous; add thousands = \" \" if it groups digits, "
                    "or thousands = \"\" if it parts two numbers",
                    shown);
}

static bool starts_as_number(TableCell cell) {
    if (cell.text == cell.end) return false;
    if (g_ascii_isdigit(*cell.text)) return true;
    if (strchr("+-.,", *cell.text)) return cell.end - cell.text > 1;
    return g_str_has_prefix(cell.text, "\xE2\x88\x92") ||
           g_ascii_strncasecmp(cell.text, "nan", 3) == 0 ||
           g_ascii_strncasecmp(cell.text, "inf", 3) == 0;
}

// The line of the next row that has only numbers, or 0.
static int next_numeric_line(TableReader reader) {
    while (table_next_row(&reader)) {
        bool numeric = true;
        for (TableCell cell; table_next_in_row(&reader, &cell);)
            numeric &= starts_as_number(cell) || table_lacks_number(cell);
        if (numeric && reader.column) return reader.line;
    }
    return 0;
}

static bool refuse_word(const DataTable *table, const TableReader *reader, TableCell cell,
                        GError **error) {
    g_autofree char *shown = table_cell_shown(cell);
    int data_line = table->height ? 0 : next_numeric_line(*reader);
    if (!data_line)
        return error_at(error, table->name, reader->line, "\"%s\" is not a number", shown);
    return error_at(error, table->name, reader->line,
                    "\"%s\" is not a number; if the numbers start on line %d, add header = %d",
                    shown, data_line, data_line - 1);
}

static bool refuse_gap(const DataTable *table, int line, gint64 column, TableCell cell,
                       GError **error) {
    g_autofree char *shown = table_cell_shown(cell);
    g_autofree char *state =
        *shown ? g_strdup_printf("holds \"%s\" and no number", shown) : g_strdup("is empty");
    return error_at(error, table->name, line,
                    "cell %s %s; add missing = 0, or another number, to stand for such cells",
                    units_count(column).text, state);
}

// A number may have only the marks that the options name, and its groups must be of three.
static GRegex *marked_number_new(const TableFormat *format) {
    g_autofree char *mark = g_strdup_printf("[%c]", format->thousands ? format->thousands : '\n');
    g_autofree char *pattern =
        g_strdup_printf(SIGN "(?:\\d*|\\d{1,3}(?:%s\\d{3})+)(?:[%c]\\d*)?" EXPONENT,
                        format->thousands == ' ' ? GROUPING_SPACE : mark, format->decimal);
    return pattern_new(pattern);
}

// The mark in a cell, if it has any but the decimal one; or else 0.
static char other_mark(TableCell cell, char decimal) {
    for (const char *at = cell.text + 1; at < cell.end; at++) {
        if (*at == ' ' || (*at & 0x80 && g_ascii_isdigit(at[-1]))) return ' ';
        if (*at != decimal && (*at == ',' || *at == '.' || *at == '\'')) return *at;
    }
    return *cell.text != decimal && strchr(",.", *cell.text) ? *cell.text : '\0';
}

static bool refuse_mark(const DataTable *table, int line, TableCell cell, char mark,
                        GError **error) {
    const TableFormat *format = &table->start.format;
    g_autofree char *shown = table_cell_shown(cell);
    if (format->thousands) {
        return error_at(error, table->name, line,
                        "\"%s\" is not a number with decimal = \"%c\" and thousands = \"%c\"",
                        shown, format->decimal, format->thousands);
    }
    if (mark == ',') {
        return error_at(error, table->name, line,
                        "the comma in \"%s\" is ambiguous; add decimal = \",\" if it is a decimal "
                        "comma, or thousands = \",\" if it groups digits",
                        shown);
    }
    return error_at(error, table->name, line,
                    "\"%s\" is not a number; if its \"%c\" groups digits, add thousands = \"%c\"",
                    shown, mark, mark);
}

// Reads the reader's row to its end. A word comes first, since a heading may well have gaps.
static bool check_cells(const DataTable *table, TableReader *reader, const GRegex *marked_number,
                        GError **error) {
    TableCell gap = {0};
    gint64 gap_column = 0;
    for (TableCell cell; table_next_in_row(reader, &cell);) {
        if (table_lacks_number(cell)) {
            if (gap_column || *reader->format.missing) continue;
            gap = cell;
            gap_column = reader->column;
            continue;
        }
        if (!starts_as_number(cell)) return refuse_word(table, reader, cell, error);
        char mark = other_mark(cell, reader->format.decimal);
        if (mark && !cell_matches(cell, marked_number))
            return refuse_mark(table, reader->line, cell, mark, error);
    }
    return !gap_column || refuse_gap(table, reader->line, gap_column, gap, error);
}

// `first` and `other` have each read a whole row, and the rows differ in length.
static bool refuse_ragged(const DataTable *table, const TableReader *first,
                          const TableReader *other, GError **error) {
    const TableReader *shorter = first->column < other->column ? first : other;
    const char *after = shorter->row_end + strspn(shorter->row_end, " \"");
    if (table_is_separator(shorter, *after))
        return refuse_gap(table, shorter->line, shorter->column + 1, (TableCell){"", ""}, error);
    g_autoptr(GString) cures = g_string_new(NULL);
    // Course data often starts with a line that gives its size.
    if (table->height == 1)
        g_string_append_printf(cures, "header = %d if line %d is not data, ", first->line,
                               first->line);
    if (MAX(first->column, other->column) == 2 && table_is_separator(first, ','))
        g_string_append(cures, "decimal = \",\" if the commas are decimal commas, ");
    return error_at(error, table->name, other->line,
                    "this row has %s number%s, and line %d has %s; add %smissing = 0 to fill up "
                    "short rows, or ragged = true to take the numbers as they come",
                    units_count(other->column).text, other->column == 1 ? "" : "s", first->line,
                    units_count(first->column).text, cures->str);
}

// A list that blanks part may be wrapped anywhere. Only where the script trusts the file for its
// size must it be regular, up to a last row that is shorter.
static bool may_differ(const DataTable *table, const TableOptions *options, TableReader row) {
    if (options->ragged || options->missing) return true;
    if (*row.format.separators || table_is_sheet(table->name)) return false;
    TableCell later;
    return !options->gives_sizes || (row.column < table->width && !table_next_cell(&row, &later));
}

// A spreadsheet of one column saves an empty cell as an empty line.
static bool count_empty_rows(DataTable *table, const TableOptions *options, int first_line,
                             gint64 rows, GError **error) {
    if (!rows || table->width != 1 || !table_is_sheet(table->name) || options->ragged) return true;
    if (!options->missing) {
        return error_at(error, table->name, first_line,
                        "this row is empty; add missing = 0, or another number, to stand for its "
                        "cell, or ragged = true to pass over it");
    }
    table->start.format.pads_empty_rows = true;
    table->height += rows;
    table->count += rows;
    return true;
}

static bool measure(DataTable *table, const TableOptions *options, GError **error) {
    g_autoptr(GRegex) marked_number = marked_number_new(&table->start.format);
    TableReader reader = table->start, first = reader;
    gint64 widest = 0, empty_rows = 0, empty_before_data = 0;
    int empty_line = 0;
    while (table_next_row(&reader)) {
        if (!check_cells(table, &reader, marked_number, error)) return false;
        if (!reader.column) {
            if (!reader.has_comment && !empty_rows++) empty_line = reader.line;
            continue;
        }
        if (!table->height) {
            first = reader;
            table->width = reader.column;
        }
        if (reader.column != table->width && !may_differ(table, options, reader))
            return refuse_ragged(table, &first, &reader, error);
        widest = MAX(widest, reader.column);
        empty_before_data = empty_rows;
        table->height++;
        table->count += reader.column;
    }
    if (!table->count) return error_at(error, table->name, 0, "the file holds no numbers");
    if (options->missing && !options->ragged) {
        table->start.format.padded_width = table->width = widest;
        table->count = table->height * widest;
    }
    return count_empty_rows(table, options, empty_line, empty_before_data, error);
}

static TableFormat format_asked(const TableOptions *options) {
    TableFormat format = {.header_lines = options->header_lines, .decimal = '.'};
    if (options->thousands) format.thousands = *options->thousands;
    if (format.thousands == '.') format.decimal = ',';
    if (options->decimal) format.decimal = *options->decimal;
    if (options->missing) g_strlcpy(format.missing, options->missing, sizeof format.missing);
    return format;
}

bool table_open(const char *name, GBytes *bytes, const TableOptions *options, DataTable *table,
                GError **error) {
    gsize size = g_bytes_get_size(bytes);
    const char *text = size ? g_bytes_get_data(bytes, NULL) : "";
    if (strlen(text) < size) {
        return error_at(
            error, name, 0,
            "the file holds zero bytes, as UTF-16 and binary files do; save it as UTF-8");
    }
    *table = (DataTable){.name = name, .start = table_reader(text, format_asked(options))};
    Punctuation found = find_punctuation(table->start);
    table->start = split_at(table->start, choose_separators(table, found));
    bool commas_part = table_is_separator(&table->start, ',');
    // A heading has words and blanks of its own, so its message comes before these doubts.
    TableReader heading = table->start;
    TableCell cell;
    if (table_next_cell(&heading, &cell) && !starts_as_number(cell) && !table_lacks_number(cell))
        return refuse_word(table, &heading, cell, error);
    bool marks_known =
        options->decimal || (options->thousands && strpbrk(options->thousands, ",."));
    bool doubtful =
        found.semicolon || found.spaced_digits || heads_one_column(text, table->start.format);
    if (commas_part && !marks_known && !check_commas(table, doubtful, error)) return false;
    bool has_separators = *table->start.format.separators;
    if (has_separators && found.spaced_digits && !options->thousands && !check_spaces(table, error))
        return false;
    return measure(table, options, error);
}

json_t *table_format_to_json(const TableFormat *format) {
    return json_pack("{s:i, s:s, s:i, s:i, s:s, s:I, s:b}", "header", format->header_lines,
                     "separators", format->separators, "decimal", format->decimal, "thousands",
                     format->thousands, "missing", format->missing, "padded_width",
                     (json_int_t)format->padded_width, "pads_empty_rows", format->pads_empty_rows);
}

TableFormat table_format_from_json(const json_t *json) {
    TableFormat format = {
        .header_lines = json_int(json, "header"),
        .decimal = (char)json_int(json, "decimal"),
        .thousands = (char)json_int(json, "thousands"),
        .padded_width = json_whole(json, "padded_width"),
        .pads_empty_rows = json_flag(json, "pads_empty_rows"),
    };
    g_strlcpy(format.separators, json_text_or(json, "separators", ""), sizeof format.separators);
    g_strlcpy(format.missing, json_text_or(json, "missing", ""), sizeof format.missing);
    return format;
}
