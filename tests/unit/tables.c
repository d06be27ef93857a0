// Tables as people and spreadsheets save them.
#include "script/numbers.h"
#include "support/support.h"

typedef struct {
    const char *name, *text;
    TableOptions options;
    const char *outcome; // The width, the height and the numbers; or a pattern of the error.
} TableCase;

static const char *read_table(const TableCase *one) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(one->text, strlen(one->text));
    g_autoptr(GError) error = NULL;
    Numbers numbers;
    const Type doubles = {sizeof(double), 1, {{SCALAR_REAL, sizeof(double), 0}}};
    bool opened = numbers_in_text(one->name, bytes, &one->options, &numbers, &error);
    g_autoptr(GBytes) converted = opened ? numbers_convert(&numbers, &doubles, &error) : NULL;
    if (!converted) return text_of("%s", error->message);
    const char *outcome = text_of("%dx%d:", (int)numbers.table.width, (int)numbers.table.height);
    const double *values = g_bytes_get_data(converted, NULL);
    for (gint64 i = 0; i < numbers.table.count; i++)
        outcome = text_of("%s %.10g", outcome, values[i]);
    return outcome;
}

TEST("unit", tables_give_their_numbers) {
    static const TableCase cases[] = {
        {"a.csv", "\"1.5\",\"2\"\r\n\" 3\", \"4e0\"\r\n", {0}, "2x2: 1.5 2 3 4"},
        {"a.csv", "1,2,\n,,\n\n3,4,\"\"\n,,\n", {0}, "2x2: 1 2 3 4"},
        {"a.csv", "1,2\n3,4", {0}, "2x2: 1 2 3 4"},
        {"a.csv", "#X,Y\n#1,9\n1,2 # a note, with commas\n#####\n3,4#b\n", {0}, "2x2: 1 2 3 4"},
        {"a.csv", "1\n2\n# a note\n3\n\n\n", {0}, "1x3: 1 2 3"},
        {"a.csv",
         "\xE2\x88\x92"
         "1;nan\n-inf;.5\n",
         {0},
         "2x2: -1 nan -inf 0.5"},
        {"a.tsv", "1\t2\n3\t4\n", {0}, "2x2: 1 2 3 4"},
        {"a.csv", "2\n1,5\n2,5\n", {.header_lines = 1}, "2x2: 1 5 2 5"},
        {"a.txt", "1\n\n2\n", {0}, "1x2: 1 2"},
        {"a.txt", "1\t\t2\n300000000\t4\n", {0}, "2x2: 1 2 300000000 4"},
        {"a.txt", "\t1\t\t2\n\t3\t\t4\n", {0}, "2x2: 1 2 3 4"},
        {"a.txt", "1 2; 3 4", {0}, "4x1: 1 2 3 4"},
        {"a.txt", "1, 2; 3, 4", {0}, "4x1: 1 2 3 4"},
        {"a.txt", "1,2,3;4,5,6", {0}, "6x1: 1 2 3 4 5 6"},
        {"a.txt", "1.5,2.5 3.5,4.5", {0}, "4x1: 1.5 2.5 3.5 4.5"},
        {"a.txt", "1\n2 3 4\n5 6\n", {0}, "1x3: 1 2 3 4 5 6"},
        {"a.txt", "1 2 3\n4 5\n", {.gives_sizes = true}, "3x2: 1 2 3 4 5"},
        {"a.csv", "t\nx,y\n1,2\n", {.header_lines = 2}, "2x1: 1 2"},
        {"a.csv", "1,5;2,5\n", {.decimal = ","}, "2x1: 1.5 2.5"},
        {"a.csv", "1,5;2,5\n", {.decimal = "."}, "4x1: 1 5 2 5"},
        {"a.csv", "1,5\n2\n", {.decimal = ","}, "1x2: 1.5 2"},
        {"a.csv", "\"1,5\",2\n", {.decimal = ","}, "2x1: 1.5 2"},
        {"a.txt", "1,5 2,5\n", {.decimal = ","}, "2x1: 1.5 2.5"},
        {"a.csv", "\"1,234.5\",2\n", {.thousands = ","}, "2x1: 1234.5 2"},
        {"a.csv", "1.234,5;2\n", {.thousands = "."}, "2x1: 1234.5 2"},
        {"a.csv", "1'234.5;2\n", {.thousands = "'"}, "2x1: 1234.5 2"},
        {"a.csv",
         "1 234,5 ; 2\xC2\xA0"
         "000\n",
         {.decimal = ",", .thousands = " "},
         "2x1: 1234.5 2000"},
        {"a.csv", "1 234;5\n", {.thousands = ""}, "3x1: 1 234 5"},
        {"a.csv", ",2\n#DIV/0!,NA,6\n7\n", {.missing = "-1"}, "3x3: -1 2 -1 -1 -1 6 7 -1 -1"},
        {"a.csv", "1;\n;2,5\n", {.decimal = ",", .missing = "0.5"}, "2x2: 1 0.5 0.5 2.5"},
        {"a.csv", "x\n1\n\n\"\"\n# a note\n4\n\n", {1, .missing = "0"}, "1x4: 1 0 0 4"},
        {"a.csv", "1\n\n2\n", {.ragged = true}, "1x2: 1 2"},
        {"a.csv", "1,2,3,\n4,5\n", {.ragged = true}, "3x2: 1 2 3 4 5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(read_table(&cases[i]), ==, cases[i].outcome);
}

TEST("unit", doubtful_tables_are_refused_with_a_line_and_a_cure) {
    static const TableCase cases[] = {
        {"a.csv", "1,2,3\r4,,6\r", {0}, "a.csv:2: cell 2 is empty; add missing = 0"},
        {"a.csv", ",2\n3,4\n", {0}, ":1: cell 1 is empty"},
        {"a.csv", "1,2,\n4,5,6\n", {0}, ":1: cell 3 is empty"},
        {"a.csv", "1,2,3\n4,5,\"\"\n", {0}, ":2: cell 3 is empty"},
        {"a.txt", "1\t\t3\n4\t5\t\n", {0}, ":1: cell 2 is empty"},
        {"a.csv", "1\n2\n\n4\n", {0}, ":3: this row is empty; add missing = 0"},
        {"a.csv", "1,2\n#DIV/0!,4\n", {0}, ":2: cell 1 holds \"#DIV/0!\".*missing = 0"},
        {"a.txt", "1\n#N/A\n3\n", {0}, ":2: cell 1 holds \"#N/A\""},
        {"a.txt", "1 2\n3 #VALUE!\n", {0}, ":2: cell 2 holds \"#VALUE!\""},
        {"a.csv", "1;2\n#NV;4\n", {0}, ":2: cell 1 holds \"#NV\""},
        {"a.csv", "1,2\n####,4\n", {0}, ":2: cell 1 holds \"####\""},
        {"a.txt", "1\n1.#INF\n", {0}, ":2: \"1.#INF\" is not a number"},
        {"a.csv",
         "1,2\n3,4\n5\n",
         {0},
         ":3: this row has 1 number, and line 1 has 2.*ragged = true"},
        {"a.csv", "2,3\n1,2,3\n4,5,6\n", {0}, ":2: this row has 3 .*header = 1"},
        {"a.csv", "1,5\n2\n", {0}, ":2: .*decimal = \",\""},
        {"a.txt", "1 2 3\n4 6\n7 8 9\n", {.gives_sizes = true}, ":2: this row has 2 .*ragged"},
        {"a.csv", "1;2\n1,5;2,5\n", {0}, ":2: the comma in \"1,5\" is ambiguous; add decimal"},
        {"a.tsv", "1,5\t2,5\n", {0}, ":1: the comma in \"1,5\""},
        {"a.txt", "1,234.5 7\n", {0}, ":1: the comma in \"1,234.5\".*thousands = \",\""},
        {"a.csv", "\"1,5\",\"2,5\"\n", {0}, ":1: the comma in \"1,5\""},
        {"a.csv", "1,50\n2,05\n", {0}, ":2: the comma in \"2,05\""},
        {"a.csv", "height\n1,5\n2,5\n", {.header_lines = 1}, ":2: the comma in \"1,5\""},
        {"a.csv", "x,y\n", {.header_lines = 1}, "a.csv: the file holds no numbers"},
        {"a.csv", "-,m\n1,2\n", {0}, ":1: \"-\" is not a number.*header = 1"},
        {"a.csv", "1 234;5\n", {0}, ":1: the space in \"1 234\".*thousands = \" \""},
        {"a.csv", "1.234,5;2\n", {.decimal = ","}, ":1: .*add thousands = \"\\.\""},
        {"a.csv", "1.5;2\n", {.thousands = "."}, ":1: \"1.5\" is not a number with decimal"},
        {"a.csv", "Run 3\n\n,x\n1,2\n", {0}, ":1: \"Run\" is not a number.*header = 3"},
        {"a.csv", "1,2\n3,(4)\n", {0}, ":2: \"\\(4\\)\" is not a number$"},
        {"a.csv", "1,2\n3,\"4\n", {0}, ":2: \"\"4\" is not a number"},
        {"a.csv", "1,2\n3,4%\n", {.missing = "0"}, ":2: \"4%\" is not a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_says(read_table(&cases[i]), cases[i].outcome);
}
