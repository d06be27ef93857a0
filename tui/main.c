#include "commands/commands.h"

#include "base/text.h"
#include "course.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>

#define MEASURES (TAKES_SOURCE | TAKES_WORKER)

static const struct {
    const char *name, *operands, *summary;
    int fewest, most;
    OptionGroups takes;
    int (*run)(const Options *options, GError **error);
} commands[] = {
    {"list", "[FOLDER]", "Name each experiment", 0, 1, TAKES_FORMAT, command_list},
    {"run", "EXP", "Take one measurement", 1, 1,
     TAKES_SETTINGS | MEASURES | TAKES_FORMAT | TAKES_HTML, command_run},
    {"inspect", "EXP", "Count each line's costs and look for hazards", 1, 1,
     TAKES_SETTINGS | MEASURES | TAKES_INSPECT, command_inspect},
    {"sweep", "EXP KNOB", "Measure every value of a knob", 2, 2,
     TAKES_SETTINGS | MEASURES | TAKES_FORMAT, command_sweep},
    {"compare", "A B", "Set two files, variants or settings side by side", 2, 4,
     TAKES_SETTINGS | MEASURES | TAKES_PAIR, command_compare},
    {"check", "[EXP or FOLDER]...", "Test each step's result and claim", 0, G_MAXINT,
     TAKES_SETTINGS | MEASURES | TAKES_STRICT, command_check},
    {"export", "EXP -o FILE.cu", "Write a stand-alone CUDA program", 1, 1,
     TAKES_SETTINGS | MEASURES | TAKES_OUTPUT, command_export},
    {"record", "EXP or FOLDER...", "Record on a GPU what is not yet recorded", 1, G_MAXINT,
     TAKES_WORKER | TAKES_RECORD, command_record},
    {"grade", "EXP FILE or FOLDER...", "Score submissions to an exercise", 2, G_MAXINT,
     TAKES_WORKER | TAKES_FORMAT | TAKES_OUTPUT | TAKES_GRADING, command_grade},
    {"handout", "EXP... -o FOLDER", "Write the students' copy of an exercise", 1, G_MAXINT,
     TAKES_OUTPUT, command_handout},
    {"new", "FILE.lua", "Write a starter that runs", 1, 1, TAKES_FROM, command_new},
    {"report", "[EXP]... -o FILE.html", "Write a lab report", 0, G_MAXINT,
     TAKES_SETTINGS | MEASURES | TAKES_OUTPUT, command_report},
    {"publish", "[EXP or FOLDER]... -o FOLDER", "Write recorded lessons as web pages", 0, G_MAXINT,
     TAKES_OUTPUT, command_publish},
    {"calibrate", "-o FILE.json", "Measure this GPU's profile for estimates", 0, 0,
     TAKES_WORKER | TAKES_OUTPUT, command_calibrate},
    {"doctor", "", "Say what this machine has and lacks", 0, 0, TAKES_WORKER, command_doctor},
    {NULL, "[EXP or FOLDER]", NULL, 0, 1, TAKES_SETTINGS | MEASURES | TAKES_SCREEN,
     command_explore},
};

static char *overview(void) {
    GString *text =
        g_string_new("Explore CUDA performance experiments. EXP is a .lua script, a lesson's "
                     "name,\nor a .cu program with its other files, nvcc's options and -- "
                     "ARGUMENTS.\n\nCommands:");
    for (size_t i = 0; commands[i].name; i++) {
        g_string_append_printf(text, "\n  %-7s %-22s %s", commands[i].name, commands[i].operands,
                               commands[i].summary);
    }
    return g_string_free(text, false);
}

// A word that is no file and lies near a command's name is a slip of the fingers.
static bool check_spelling(const char *word, GError **error) {
    const char *names[G_N_ELEMENTS(commands)];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) names[i] = commands[i].name;
    if (!word || *word == '-' || g_file_test(word, G_FILE_TEST_EXISTS)) return true;
    g_autofree char *suggestion = text_suggest(word, names);
    g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func(g_free);
    if (!strstr(suggestion, "did you mean") || course_find(word, lessons, NULL)) return true;
    return error_set(error, ERROR_INPUT, "there is no command or experiment \"%s\"%s", word,
                     suggestion);
}

static int dispatch(char **argv, GError **error) {
    size_t row = 0;
    while (commands[row].name && g_strcmp0(commands[row].name, argv[1]) != 0) row++;
    const char *name = commands[row].name;
    if (!name && !check_spelling(argv[1], error)) return EXIT_TROUBLE;
    g_autofree char *program = g_strjoin(" ", "warpwatch", name, NULL),
                    *summary = name ? g_strconcat(commands[row].summary, ".", NULL) : overview();
    g_set_prgname(program);
    g_auto(Options) options = {0};
    if (!options_parse(&options, name ? argv + 1 : argv, commands[row].takes,
                       commands[row].operands, summary, error))
        return EXIT_TROUBLE;
    int count = (int)g_strv_length(options.operands);
    if (count >= commands[row].fewest && count <= commands[row].most)
        return commands[row].run(&options, error);
    error_set(error, ERROR_INPUT, "usage: %s %s; --help lists the options", program,
              commands[row].operands);
    return EXIT_TROUBLE;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    setlocale(LC_CTYPE,
              ""); // Numbers keep the C locale's point, in JSON, CSV and generated code alike.
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(GError) error = NULL;
    int status = dispatch(argv, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error_set(&error, ERROR_INPUT, "cannot write to standard output");
    if (error) print_error(error);
    return error ? EXIT_TROUBLE : status;
}
