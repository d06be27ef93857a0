#include "survey/survey.h"

#include <stdlib.h>
#include <string.h>

// One block may take this many times the budget before it is cut short, since a part of a block
// says little.
enum { BLOCK_OVERDRAFT = 2 };

struct Survey {
    SimMemory *memory;
    Ledger *ledger;
    Budget budget, spent;
    GHashTable *excused, *doubted; // Of allocations' addresses.
    bool ended;
};

static gpointer key_of(uint64_t address) {
    return GSIZE_TO_POINTER(address); // NOLINT(performance-no-int-to-ptr)
}

Survey *survey_new(SimMemory *memory, Ledger *ledger, Budget budget) {
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){.memory = memory,
                       .ledger = ledger,
                       .budget = budget,
                       .excused = g_hash_table_new(NULL, NULL),
                       .doubted = g_hash_table_new(NULL, NULL)};
    return survey;
}

void survey_free(Survey *survey) {
    if (!survey) return;
    g_hash_table_unref(survey->excused);
    g_hash_table_unref(survey->doubted);
    g_free(survey);
}

bool survey_has_ended(const Survey *survey) {
    return survey->ended;
}

void survey_excuse(Survey *survey, uint64_t address) {
    g_hash_table_add(survey->excused, key_of(address));
}

bool survey_doubts(const Survey *survey, uint64_t address) {
    return g_hash_table_contains(survey->doubted, key_of(address));
}

void survey_set_doubt(Survey *survey, uint64_t address, bool doubtful) {
    if (doubtful) {
        g_hash_table_add(survey->doubted, key_of(address));
    } else {
        g_hash_table_remove(survey->doubted, key_of(address));
    }
}

// A namespace with no name is mangled as its length and a text that each compile makes up anew.
static char *without_made_up_names(const char *symbol) {
    GString *text = g_string_new(symbol);
    for (char *name; (name = strstr(text->str, "_GLOBAL__N_"));) {
        char *start = name;
        while (start > text->str && name - start < 3 && g_ascii_isdigit(start[-1])) start--;
        size_t length = MIN(strtoul(start, NULL, 10), strlen(name));
        g_string_erase(text, start - text->str, name - start + (gssize)MAX(length, 1));
    }
    return g_string_free(text, false);
}

const SimKernel *survey_find_kernel(const SimModule *module, const char *symbol) {
    const SimKernel *kernel = sim_module_kernel(module, symbol);
    if (kernel) return kernel;
    g_autofree char *wanted = without_made_up_names(symbol);
    for (unsigned i = 0; (kernel = sim_module_kernel_at(module, i)); i++) {
        g_autofree char *own = without_made_up_names(kernel->name);
        if (g_str_equal(own, wanted)) break;
    }
    return kernel;
}

static const char *argument_of(const SimLaunch *launch, const SimKernel *kernel, unsigned index) {
    if (launch->arguments) return launch->arguments[index];
    return (const char *)launch->packed_arguments + kernel->parameters[index].offset;
}

static uint64_t *pointers_of(const SimLaunch *launch, const SimKernel *kernel) {
    uint64_t *pointers = g_new0(uint64_t, kernel->parameter_count + 1);
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        if (kernel->parameters[i].bytes == sizeof *pointers)
            memcpy(&pointers[i], argument_of(launch, kernel, i), sizeof *pointers);
    }
    return pointers;
}

typedef bool PatternTest(const SimPattern *pattern, const void *data);

static bool any_pattern(const SimReport *report, PatternTest *test, const void *data) {
    for (unsigned i = 0; report && i < report->line_count; i++) {
        for (unsigned k = 0; k < report->lines[i].pattern_count; k++) {
            const SimPattern *pattern = &report->lines[i].patterns[k];
            if (pattern->array.space == SIM_SPACE_GLOBAL && test(pattern, data)) return true;
        }
    }
    return false;
}

static bool loads_from(const SimPattern *pattern, const void *address) {
    return pattern->access == SIM_LOAD && pattern->array.address == *(const uint64_t *)address;
}

static bool reads_doubted(const SimPattern *pattern, const void *survey) {
    return pattern->access != SIM_STORE && survey_doubts(survey, pattern->array.address);
}

static bool doubt_if_written(const SimPattern *pattern, const void *survey) {
    if (pattern->access != SIM_LOAD)
        survey_set_doubt((Survey *)survey, pattern->array.address, true);
    return false;
}

static void doubt_unless_read(Survey *survey, uint64_t address, const SimReport *counted) {
    SimAllocation found;
    if (!sim_memory_find(survey->memory, address, &found) || found.freed) return;
    if (!any_pattern(counted, loads_from, &found.address))
        survey_set_doubt(survey, found.address, true);
}

// Blocks that did not run might have written anything that the kernel can reach, save what the
// others were seen only to read. `counted` may be NULL.
static void doubt_results(Survey *survey, const Visit *visit, const SimKernel *kernel,
                          const SimReport *counted) {
    any_pattern(counted, doubt_if_written, survey);
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        // A struct that is passed by value may hold pointers too.
        for (uint64_t at = 0, word; at + sizeof word <= kernel->parameters[i].bytes;
             at += sizeof word) {
            memcpy(&word, argument_of(&visit->launch, kernel, i) + at, sizeof word);
            doubt_unless_read(survey, word, counted);
        }
    }
    const SimVariable *variable;
    for (unsigned i = 0; (variable = sim_module_variable_at(visit->optimised, i)); i++) {
        // The text of a printf is a variable too, and has a name that no user could give.
        bool is_users = *variable->name != '$' && !g_str_has_prefix(variable->name, "__");
        if (!variable->constant && is_users) doubt_unless_read(survey, variable->address, counted);
    }
}

static void mark_doubted(Survey *survey, bool written) {
    GHashTableIter iterator;
    gpointer key;
    g_hash_table_iter_init(&iterator, survey->doubted);
    while (g_hash_table_iter_next(&iterator, &key, NULL)) {
        SimAllocation found;
        bool lives = sim_memory_find(survey->memory, GPOINTER_TO_SIZE(key), &found) && !found.freed;
        if (lives) sim_memory_mark(survey->memory, found.address, found.bytes, written);
        if (!lives) g_hash_table_iter_remove(&iterator);
    }
}

// A launch may take half of what is left, so that the first of many small launches all run whole,
// and the last of a few large ones still get a share.
static void ration(SimLaunch *launch, const Visit *visit, gint64 budget, gint64 spent) {
    if (budget == 0) return;
    gint64 left = MAX(budget - spent, 0);
    gint64 share = visit->launches_after > 0 ? left / 2 : left;
    launch->sample_instructions = (uint64_t)MAX(share, 1);
    launch->max_instructions = (uint64_t)(BLOCK_OVERDRAFT * budget);
}

static bool is_spent(const Survey *survey, const Visit *visit, gint64 budget, gint64 spent) {
    return budget > 0 && spent >= budget && ledger_knows(survey->ledger, visit->name);
}

// Doubted data counts as unwritten meanwhile, so the report tells whether it steered the kernel.
static SimReport *search(Survey *survey, const Visit *visit) {
    const SimKernel *kernel = visit->debug ? survey_find_kernel(visit->debug, visit->symbol) : NULL;
    if (!kernel || is_spent(survey, visit, survey->budget.searching, survey->spent.searching))
        return NULL;
    SimLaunch launch = visit->launch;
    launch.hazards = launch.dry = true;
    launch.max_blocks = (uint64_t)survey->budget.blocks;
    ration(&launch, visit, survey->budget.searching, survey->spent.searching);
    mark_doubted(survey, false);
    SimReport *report = sim_launch(visit->debug, kernel, &launch);
    mark_doubted(survey, true);
    survey->spent.searching += (gint64)report->instructions_run;
    return report;
}

// The thread that a guard such as `if (i < n)` would be the last to let through, or -1.
static gint64 last_wanted_thread(const SimLaunch *launch, const SimKernel *kernel) {
    gint64 threads = (gint64)launch->grid.x * launch->block.x;
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        guint32 n; // The low half will do for a size_t.
        if (kernel->parameters[i].bytes < sizeof n) continue;
        memcpy(&n, argument_of(launch, kernel, i), sizeof n);
        if (n < threads && n > threads - launch->block.x) return (gint64)n - 1;
    }
    return -1;
}

static SimLaunch counting_launch(const Survey *survey, const Visit *visit,
                                 const SimKernel *kernel) {
    SimLaunch launch = visit->launch;
    launch.counts = true;
    launch.max_blocks = (uint64_t)survey->budget.blocks;
    ledger_ask_for_trace(survey->ledger, visit->name, last_wanted_thread(&launch, kernel), &launch);
    if (visit->needed_instructions > 0) {
        launch.sample_instructions = (uint64_t)visit->needed_instructions;
    } else {
        ration(&launch, visit, survey->budget.counting, survey->spent.counting);
    }
    return launch;
}

static uint64_t blocks_finished(const SimReport *report) {
    bool stopped = report->fault.kind != SIM_FAULT_NONE && report->blocks_run > 0;
    return report->blocks_run - stopped;
}

static unsigned bit_of(const SimHazard *hazard) {
    HazardKind kind = 0;
    while (!g_str_equal(hazard_id(kind), sim_hazard_id(hazard->kind))) kind++;
    return 1U << kind;
}

static void add_hazard(Survey *survey, const Visit *visit, const Entry *entry,
                       const SimHazard *hazard) {
    bool excused = hazard->array.space == SIM_SPACE_GLOBAL &&
                   g_hash_table_contains(survey->excused, key_of(hazard->array.address));
    ledger_add_hazard(survey->ledger, entry, hazard, excused || visit->allowed & bit_of(hazard));
}

static void add_hazards(Survey *survey, const Visit *visit, const Entry *entry,
                        const SimReport *searched, const SimReport *counted, bool reads_doubt) {
    unsigned found = 0;
    for (unsigned i = 0; searched && i < searched->hazard_count; i++) {
        const SimHazard *hazard = &searched->hazards[i];
        if (reads_doubt && hazard->kind == SIM_UNINITIALISED) continue;
        add_hazard(survey, visit, entry, hazard);
        found |= bit_of(hazard);
    }
    // The optimised run checks bounds and barriers too, and may have run more blocks.
    for (unsigned i = 0; i < counted->hazard_count; i++) {
        const SimHazard *hazard = &counted->hazards[i];
        bool more_blocks = !searched || blocks_finished(searched) < searched->blocks;
        if (more_blocks && !(found & bit_of(hazard))) add_hazard(survey, visit, entry, hazard);
    }
    if (searched) ledger_add_search(survey->ledger, entry, blocks_finished(searched));
}

static TroubleKind trouble_of(const SimReport *report) {
    switch (report->fault.kind) {
    case SIM_FAULT_NONE:
    case SIM_FAULT_LIMIT:
    case SIM_FAULT_LAUNCH:
    case SIM_FAULT_CANCELLED: return TROUBLE_NONE;
    case SIM_FAULT_UNSUPPORTED:
    case SIM_FAULT_MEMORY: return TROUBLE_UNSUPPORTED;
    case SIM_FAULT_ENDLESS:
    case SIM_FAULT_DEADLOCK: return TROUBLE_ENDLESS;
    case SIM_FAULT_ADDRESS:
    case SIM_FAULT_MISALIGNED:
    case SIM_FAULT_ASSERT:
    case SIM_FAULT_TRAP:
    case SIM_FAULT_STACK: break;
    }
    return TROUBLE_FAULT;
}

static void add_trouble(Survey *survey, const Visit *visit, const SimReport *report,
                        TroubleKind kind) {
    g_autofree char *text = g_strdup_printf("%s: %s", visit->name, report->fault.message);
    ledger_add_trouble(survey->ledger, kind, report->fault.place, text);
}

static void add_troubles(Survey *survey, const Visit *visit, const SimReport *searched,
                         const SimReport *counted) {
    TroubleKind kind = trouble_of(counted);
    if (kind != TROUBLE_NONE) add_trouble(survey, visit, counted, kind);
    // Debug code needs more stack and more instructions, so its other faults prove nothing.
    if (searched && trouble_of(searched) == TROUBLE_UNSUPPORTED)
        add_trouble(survey, visit, searched, TROUBLE_UNSUPPORTED);
    survey->ended |= kind == TROUBLE_FAULT || kind == TROUBLE_ENDLESS;
}

// The two runs may have sampled different blocks, so each is asked.
static bool has_read_doubted(const Survey *survey, const SimReport *searched,
                             const SimReport *counted) {
    for (unsigned i = 0; searched && i < searched->hazard_count; i++) {
        const SimHazard *hazard = &searched->hazards[i];
        if (hazard->kind == SIM_UNINITIALISED && survey_doubts(survey, hazard->array.address))
            return true;
    }
    return any_pattern(counted, reads_doubted, survey);
}

SimReport *survey_launch(Survey *survey, const Visit *visit) {
    const SimKernel *kernel = survey_find_kernel(visit->optimised, visit->symbol);
    if (!kernel) {
        g_autofree char *text = g_strdup_printf("%s: its PTX is missing.", visit->name);
        ledger_add_trouble(survey->ledger, TROUBLE_UNSUPPORTED, (SimPlace){0}, text);
        return NULL;
    }
    g_autofree uint64_t *pointers = pointers_of(&visit->launch, kernel);
    SimLaunch launch = counting_launch(survey, visit, kernel);
    Entry entry = {visit->name, &launch, pointers, kernel->parameter_count};
    if (visit->needed_instructions == 0 &&
        is_spent(survey, visit, survey->budget.counting, survey->spent.counting)) {
        ledger_add_launch(survey->ledger, &entry, NULL, false);
        doubt_results(survey, visit, kernel, NULL);
        return NULL;
    }
    g_autoptr(SimReport) searched = search(survey, visit);
    SimReport *counted = sim_launch(visit->optimised, kernel, &launch);
    survey->spent.counting += (gint64)counted->instructions_run;

    bool reads_doubt = has_read_doubted(survey, searched, counted);
    bool doubtful = reads_doubt && (!searched || searched->steered);
    ledger_add_launch(survey->ledger, &entry, counted, doubtful);
    if (!doubtful) {
        add_hazards(survey, visit, &entry, searched, counted, reads_doubt);
        add_troubles(survey, visit, searched, counted);
    }
    if (reads_doubt || blocks_finished(counted) < counted->blocks)
        doubt_results(survey, visit, kernel, counted);
    return counted;
}
