
// Splits a table into cells. warpwatch and the programs that it exports both read with this text.
typedef struct {
    int header_lines;
    char separators[4];      // Each ends a cell. So does a run of blanks, unless they group digits.
    char decimal, thousands; // The marks within a number; `thousands` may be 0.
    char missing[32];        // The number for a cell that holds none, or empty.
    long long padded_width;  // Shorter rows are made up to this with empty cells.
    bool pads_empty_rows;
} TableFormat;

// `text` is without its quotes.
typedef struct {
    const char *text, *end;
} TableCell;

typedef struct {
    TableFormat format;
    const char *at, *row_end, *next_line;
    int line;
    long long column; // How many of the row's cells have been read.
    bool has_comment;
} TableReader;

static inline bool table_is_separator(const TableReader *reader, char c) {
    for (const char *separator = reader->format.separators; *separator; separator++)
        if (c == *separator) return true;
    return false;
}

static inline bool table_is_blank(const TableReader *reader, char c) {
    return (c == ' ' || c == '\t' || c == '\f' || c == '\v') && !table_is_separator(reader, c);
}

// Tells what a spreadsheet writes for a failed formula, such as #DIV/0! or #N/A, from a comment.
static inline bool table_is_error(const char *at) {
    if (*at != '#') return false;
    size_t length = strcspn(at, " \t\r\n,;\"abcdefghijklmnopqrstuvwxyz");
    char after = at[length + strspn(at + length, " ")];
    if ((after >= 'a' && after <= 'z') || (after >= 'A' && after <= 'Z') || length < 3) return false;
    if (strspn(at, "#") == length) return after == ',' || after == ';' || after == '"';
    if (at[1] == 'N' && (at[2] == '/' || (at[2] == 'V' && length == 3))) return true;
    return at[length - 1] == '!' || at[length - 1] == '?';
}

// Moves to the next line, whose row ends with its last cell that is not empty. False at the end.
static inline bool table_next_row(TableReader *reader) {
    const char *start = reader->next_line, *end = start + strcspn(start, "#\r\n");
    if (!*start) return false;
    while (*end == '#') {
        bool in_number = end > start && end[-1] == '.' && end[1] >= 'A' && end[1] <= 'Z'; // 1.#INF
        if (!in_number && !table_is_error(end)) break;
        end += strspn(end, "#");
        end += strcspn(end, "#\r\n");
    }
    reader->has_comment = *end == '#';
    const char *next = end + strcspn(end, "\r\n");
    next += *next == '\r';
    reader->next_line = next + (*next == '\n');
    while (end > start) {
        if (end - start >= 2 && end[-1] == '"' && end[-2] == '"') end -= 2;
        else if (table_is_blank(reader, end[-1]) || table_is_separator(reader, end[-1])) end--;
        else break;
    }
    reader->at = start;
    reader->row_end = end;
    reader->line++;
    reader->column = 0;
    return true;
}

// A reader that stands before the first row after the header. A zero byte ends `text`.
static inline TableReader table_reader(const char *text, TableFormat format) {
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
    TableReader reader = {format, text, text, text, 0, 0, true};
    while (reader.line < format.header_lines && table_next_row(&reader)) reader.at = reader.row_end;
    reader.has_comment = true; // So that nothing is added to the header's last row.
    return reader;
}

// False at the row's end.
static inline bool table_next_in_row(TableReader *reader, TableCell *cell) {
    const char *at = reader->at, *end = reader->row_end;
    while (at < end && table_is_blank(reader, *at)) at++;
    if (at == end) return false;
    const char *start = at;
    for (bool quoted = false; at < end; at++) {
        quoted ^= *at == '"';
        bool groups = *at == ' ' && reader->format.thousands == ' ';
        if (!quoted && (table_is_separator(reader, *at) || (table_is_blank(reader, *at) && !groups))) break;
    }
    const char *stop = at;
    while (stop > start && stop[-1] == ' ') stop--;
    if (stop - start >= 2 && *start == '"' && stop[-1] == '"') start++, stop--;
    while (start < stop && *start == ' ') start++;
    while (start < stop && stop[-1] == ' ') stop--;
    cell->text = start;
    cell->end = stop;
    while (at < end && table_is_blank(reader, *at)) at++;
    reader->at = at + (at < end && table_is_separator(reader, *at));
    reader->column++;
    return true;
}

// Goes on from row to row. False at the table's end.
static inline bool table_next_cell(TableReader *reader, TableCell *cell) {
    while (!table_next_in_row(reader, cell)) {
        bool is_row = reader->column > 0 || (reader->format.pads_empty_rows && !reader->has_comment);
        if (is_row && reader->column < reader->format.padded_width) {
            cell->text = cell->end = reader->row_end;
            reader->column++;
            return true;
        }
        if (!table_next_row(reader)) return false;
    }
    return true;
}

static inline bool table_lacks_number(TableCell cell) {
    size_t length = (size_t)(cell.end - cell.text);
    if (length == 0 || *cell.text == '#') return true;
    if (length == 2) return strncasecmp(cell.text, "NA", 2) == 0;
    return length == 3 && strncasecmp(cell.text, "N/A", 3) == 0;
}

// Writes a cell's number as C spells it. One that is too long ends with a mark that no number has.
static inline void table_spell(const TableFormat *format, TableCell cell, char *number, size_t size) {
    if (*format->missing && table_lacks_number(cell)) {
        snprintf(number, size, "%s", format->missing);
        return;
    }
    char *last = number + size - 2;
    const char *at = cell.text;
    if (strncmp(at, "\xE2\x88\x92", 3) == 0) *number++ = '-', at += 3; // The typographic minus.
    for (; at < cell.end && number < last; at++) {
        bool unbreakable = format->thousands == ' ' && (*at & 0x80);
        if (unbreakable || *at == format->thousands) continue;
        *number++ = *at == format->decimal ? '.' : *at;
    }
    if (at < cell.end) *number++ = '?';
    *number = '\0';
}
