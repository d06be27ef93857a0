#include "commands/gradebook.h"

#include "base/text.h"
#include "commands/print.h"
#include "screen/glyphs.h"

#include <math.h>
#include <string.h>

enum { GRADES_FORMAT = 1, MOST_NAME_COLUMNS = 40 };

static const Marks *marks_at(const Gradebook *book, guint row) {
    return book->marks->pdata[row];
}

static json_t *points_json(double points) {
    return points == floor(points) ? json_integer((json_int_t)points) : json_real(points);
}

static double points_of(const Mark *mark) {
    return mark->cause ? 0 : mark->test->points;
}

// NULL for nothing, and for a hidden test, whose kernel may have printed its inputs.
static const char *output_of(const Gradebook *book, const Mark *mark) {
    return book->reveal || !mark->test->hidden ? mark->output : NULL;
}

// The one thing to tell of a submission: empty for full marks. Free with g_free.
static char *summary_of(const Gradebook *book, const Marks *marks) {
    const Mark *failure = marks_first_failure(marks);
    if (marks->error) return g_strdup_printf("Not graded: %s", marks->error->message);
    if (marks->problem || !failure) return g_strdup(marks->problem ? marks->problem : "");
    return g_strdup_printf("%s: %s", failure->test->name, mark_message(failure, book->reveal));
}

static json_t *test_json(const Gradebook *book, const Mark *mark) {
    json_t *json =
        json_pack("{s:s, s:b, s:o, s:o, s:s}", "name", mark->test->name, "passed", !mark->cause,
                  "points", points_json(points_of(mark)), "max_points",
                  points_json(mark->test->points), "message", mark_message(mark, book->reveal));
    json_put_text(json, "cause", cause_name(mark->cause));
    json_put_flag(json, "hidden", mark->test->hidden);
    json_put_text(json, "output", output_of(book, mark));
    if (mark->test->hidden && !book->reveal) return json;
    json_put_text(json, "file", mark->file);
    json_put_whole(json, "line", mark->line);
    return json;
}

// The members that JSON and CSV share, in the order of the columns.
static json_t *heading_json(const Gradebook *book, guint row) {
    const Handin *handin = book->handins->pdata[row];
    const Marks *marks = marks_at(book, row);
    g_autofree char *path = handin_path(handin);
    return json_pack("{s:o, s:o, s:o, s:o}", "student", json_from_bytes(handin->student, -1),
                     "file", json_from_bytes(path, -1), "score",
                     marks->error ? json_null() : points_json(marks->score), "max_score",
                     points_json(book->exercise->points));
}

static void print_as_json(const Gradebook *book) {
    json_t *submissions = json_array();
    for (guint row = 0; row < book->marks->len; row++) {
        const Marks *marks = marks_at(book, row);
        json_t *json = heading_json(book, row), *tests = json_member(json, "tests", json_array);
        for (int i = 0; i < marks->count; i++)
            json_array_append_new(tests, test_json(book, &marks->marks[i]));
        json_put_text(json, "problem", marks->problem);
        json_put_text(json, "error", marks->error ? marks->error->message : NULL);
        json_array_append_new(submissions, json);
    }
    g_autoptr(json_t) all =
        json_pack("{s:i, s:o}", "format", GRADES_FORMAT, "submissions", submissions);
    print_json(all);
}

static json_t *column_names(const Gradebook *book) {
    json_t *names = json_pack("[ssss]", "student", "file", "score", "max_score");
    for (int i = 0; i < book->exercise->test_count; i++)
        json_array_append_new(names, json_string(book->exercise->tests[i].name));
    json_array_append_new(names, json_string("message"));
    return names;
}

static json_t *row_fields(const Gradebook *book, guint row) {
    const Marks *marks = marks_at(book, row);
    g_autoptr(json_t) heading = heading_json(book, row);
    json_t *fields = json_array(), *value;
    const char *key;
    json_object_foreach (heading, key, value) json_array_append(fields, value);
    for (int i = 0; i < book->exercise->test_count; i++) {
        json_array_append_new(fields, marks->error ? json_null()
                                                   : points_json(points_of(&marks->marks[i])));
    }
    g_autofree char *summary = summary_of(book, marks);
    json_array_append_new(fields, json_from_bytes(summary, -1));
    return fields;
}

static void print_as_csv(const Gradebook *book) {
    print_csv(column_names(book));
    for (guint row = 0; row < book->marks->len; row++) print_csv(row_fields(book, row));
}

// Takes the array's reference.
static void print_html_row(const char *tag, json_t *fields) {
    fputs("<tr>", stdout);
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        g_autofree char *text =
            json_is_number(field)
                ? g_strdup_printf("%g", json_number_value(field))
                : text_printable(json_is_null(field) ? "" : json_string_value(field), true);
        g_autofree char *escaped = g_markup_escape_text(text, -1);
        printf("<%s>%s</%s>", tag, escaped, tag);
    }
    puts("</tr>");
    json_decref(fields);
}

static void print_as_html(const Gradebook *book) {
    g_autofree char *title = text_printable(book->exercise->experiment->origin->title, false);
    g_autofree char *start =
        g_markup_printf_escaped(text_asset("course/exercise/text/grades.html.in"), title, title);
    fputs(start, stdout);
    print_html_row("th", column_names(book));
    for (guint row = 0; row < book->marks->len; row++) print_html_row("td", row_fields(book, row));
    puts("</table>");
}

static const char *sign_of(const Gradebook *book, const Mark *mark) {
    static const char *const signs[2][2] = {{"✗", "✓"}, {"x", "+"}};
    return signs[book->ascii][!mark->cause];
}

static void print_indented(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line) print_line(stdout, "    %s", *line);
    }
}

void gradebook_print_one(const Gradebook *book, const char *path, const Marks *marks) {
    g_autofree char *name = text_printable(path, false);
    if (marks->error) return;
    print_line(stdout, "%s: %g of %g points", name, marks->score, book->exercise->points);
    print_indented(marks->problem);
    for (const Mark *mark = marks->marks; mark < marks->marks + marks->count; mark++) {
        print_line(stdout, "%s %s (%g of %g)", sign_of(book, mark), mark->test->name,
                   points_of(mark), mark->test->points);
        if (mark->cause > CAUSE_COMPILE || !marks->problem)
            print_indented(mark_message(mark, book->reveal));
        if (mark->cause && output_of(book, mark)) print_indented("It printed:");
        if (mark->cause) print_indented(output_of(book, mark));
    }
}

// A student's name is one line, whatever their folder is called.
static char *name_at(const Gradebook *book, guint row) {
    return text_printable(((const Handin *)book->handins->pdata[row])->student, false);
}

static void print_table_row(const Gradebook *book, guint row, int name_columns) {
    const Marks *marks = marks_at(book, row);
    g_autofree char *name = name_at(book, row), *summary = summary_of(book, marks);
    g_autofree char *score = marks->error ? g_strdup("-") : g_strdup_printf("%g", marks->score);
    g_autoptr(GString) line = g_string_new(name);
    g_string_append_printf(line, "%*s %5s of %g  ", MAX(name_columns - glyphs_width(name), 0), "",
                           score, book->exercise->points);
    for (int i = 0; i < marks->count; i++) g_string_append(line, sign_of(book, &marks->marks[i]));
    g_string_append_printf(line, "  %.*s", (int)strcspn(summary, "\n"), summary);
    print_line(stdout, "%s", g_strchomp(line->str));
}

static void print_as_table(const Gradebook *book) {
    if (book->marks->len == 1) {
        g_autofree char *path = handin_path(book->handins->pdata[0]);
        gradebook_print_one(book, path, marks_at(book, 0));
        return;
    }
    int name_columns = 0, graded = 0, full = 0;
    double sum = 0;
    for (guint row = 0; row < book->marks->len; row++) {
        const Marks *marks = marks_at(book, row);
        g_autofree char *name = name_at(book, row);
        name_columns = CLAMP(glyphs_width(name), name_columns, MOST_NAME_COLUMNS);
        graded += !marks->error;
        full += !marks->error && !marks_first_failure(marks);
        sum += marks->error ? 0 : marks->score;
    }
    for (guint row = 0; row < book->marks->len; row++) print_table_row(book, row, name_columns);
    print_line(stdout, "\n%d graded: a mean of %.3g of %g points, and %d with every test passed.",
               graded, sum / MAX(graded, 1), book->exercise->points, full);
    for (int i = 0; i < book->exercise->test_count; i++) {
        int passed = 0;
        for (guint row = 0; row < book->marks->len; row++)
            passed += !marks_at(book, row)->error && !marks_at(book, row)->marks[i].cause;
        print_line(stdout, "%6d passed %s", passed, book->exercise->tests[i].name);
    }
}

// Both services show text as it comes, so control characters are made visible here.
static json_t *shown(const char *text) {
    g_autofree char *printable = text ? text_printable(text, true) : NULL;
    return printable ? json_string(printable) : NULL;
}

// The "text" formats keep Gradescope from reading a name or a message as HTML or Markdown.
static void print_for_gradescope(const Gradebook *book) {
    const Marks *marks = marks_at(book, 0);
    g_autoptr(json_t) results =
        json_pack("{s:o, s:o*, s:s, s:s, s:s, s:s, s:[]}", "score", points_json(marks->score),
                  "output", shown(marks->problem), "output_format", "text", "test_output_format",
                  "text", "test_name_format", "text", "stdout_visibility", "hidden", "tests");
    for (const Mark *mark = marks->marks; mark < marks->marks + marks->count; mark++) {
        const char *printed = output_of(book, mark);
        g_autofree char *output = g_strconcat(mark_message(mark, book->reveal),
                                              printed ? "\nIt printed:\n" : NULL, printed, NULL);
        json_array_append_new(
            json_object_get(results, "tests"),
            json_pack("{s:o, s:o, s:o, s:s, s:o, s:s}", "name", shown(mark->test->name), "score",
                      points_json(points_of(mark)), "max_score", points_json(mark->test->points),
                      "status", mark->cause ? "failed" : "passed", "output", shown(output),
                      "visibility", mark->test->hidden ? "after_published" : "visible"));
    }
    print_json(results);
}

// What does not compile is not gradable there, and costs the student no attempt. That holds only if
// no test ran, or else it would be a free look at them.
static void print_for_prairielearn(const Gradebook *book) {
    const Marks *marks = marks_at(book, 0);
    double all = book->exercise->points;
    bool gradable = !marks->problem;
    g_autoptr(json_t) results = json_pack("{s:b, s:f, s:[]}", "gradable", true, "score",
                                          all > 0 ? MIN(marks->score / all, 1) : 0, "tests");
    for (const Mark *mark = marks->marks; mark < marks->marks + marks->count; mark++) {
        gradable |= mark->cause != CAUSE_UNREADABLE && mark->cause != CAUSE_COMPILE;
        json_array_append_new(
            json_object_get(results, "tests"),
            json_pack("{s:o, s:o, s:o, s:o, s:o*}", "name", shown(mark->test->name), "points",
                      points_json(points_of(mark)), "max_points", points_json(mark->test->points),
                      "message", shown(mark_message(mark, book->reveal)), "output",
                      shown(output_of(book, mark))));
    }
    if (!gradable) {
        json_replace(&results, json_pack("{s:b, s:[o]}", "gradable", false, "format_errors",
                                         shown(marks->problem)));
    }
    print_json(results);
}

static const GradeFormat formats[] = {
    {"table", false, print_as_table},
    {"json", false, print_as_json},
    {"csv", false, print_as_csv},
    {"html", false, print_as_html},
    {"gradescope", true, print_for_gradescope},
    {"prairielearn", true, print_for_prairielearn},
};

const GradeFormat *gradebook_format(const Options *options, GError **error) {
    const char *flagged = options->json ? "json" : options->csv ? "csv" : NULL;
    const char *wanted = options->format ? options->format : flagged ? flagged : "table";
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    if (flagged && !g_str_equal(flagged, wanted)) {
        error_set(error, ERROR_INPUT, "choose one of --%s and --format", flagged);
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(formats[i].name, wanted)) return &formats[i];
        names[i] = formats[i].name;
    }
    g_autofree char *suggestion = text_suggest(wanted, names);
    error_set(error, ERROR_INPUT, "--format cannot be \"%s\"%s", wanted, suggestion);
    return NULL;
}
