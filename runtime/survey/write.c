// Writes a ledger in the stored form that read.c reads.
#include "model/inspection/stored.h"
#include "survey/records.h"

#include <math.h>
#include <string.h>

// Launches that were not simulated are taken to be like those that were.
static gint64 scaled(const KernelRecord *kernel, gint64 count) {
    if (kernel->blocks_counted == 0 || kernel->blocks_counted == kernel->kernel.blocks)
        return count;
    double whole = (double)count * (double)kernel->kernel.blocks / (double)kernel->blocks_counted;
    return llround(MIN(whole, (double)STORED_LARGEST));
}

static json_t *counts_json(const KernelRecord *kernel, const Counts *own) {
    gint64 fields[COUNTS_FIELDS];
    Counts counts;
    memcpy(fields, own, sizeof fields);
    for (size_t i = 0; i < COUNTS_FIELDS; i++) fields[i] = scaled(kernel, fields[i]);
    memcpy(&counts, fields, sizeof counts);
    counts.most_on_one_address = own->most_on_one_address;
    return stored_counts(&counts);
}

static json_t *access_json(const KernelRecord *kernel, const AccessRecord *record) {
    const Access *access = &record->access;
    json_t *json = json_pack("{s:i, s:s, s:i, s:s, s:[III]}", "array", record->array, "kind",
                             access_names[access->kind], "bytes", access->bytes, "pattern",
                             pattern_names[access->pattern], "traffic",
                             (json_int_t)scaled(kernel, access->traffic.requests),
                             (json_int_t)scaled(kernel, access->traffic.cost),
                             (json_int_t)scaled(kernel, access->traffic.least));
    stored_whole(json, "stride", access->stride_bytes);
    stored_whole(json, "operations", access->operations);
    stored_whole(json, "addresses", access->addresses);
    stored_whole(json, "most", access->most_on_one_address);
    stored_flag(json, "floating", access->floating);
    stored_flag(json, "combined", access->combined);
    stored_flag(json, "indexed", access->indexed);
    stored_flag(json, "y_is_adjacent", access->y_is_adjacent);
    return json;
}

static json_t *paths_json(const Ledger *ledger, const WarpStep *step) {
    json_t *paths = json_array();
    for (int i = 0; i < step->path_count; i++) {
        json_array_append_new(paths, json_pack("[Io]", (json_int_t)step->paths[i].lanes,
                                               records_place_json(ledger, step->paths[i].next)));
    }
    return paths;
}

// Appends one warp's steps. `access` is the place of theirs among the line's.
static void add_steps(const Ledger *ledger, json_t *all, const GArray *steps, int warp,
                      int access) {
    for (guint i = 0; i < steps->len; i++) {
        const WarpStep *step = &g_array_index(steps, WarpStep, i);
        if (step->warp != warp) continue;
        json_t *json = json_pack("[iiI]", warp, step->round, (json_int_t)step->lanes);
        if (step->kind == STEP_BRANCH) json_array_append_new(json, paths_json(ledger, step));
        if (step->kind == STEP_ACCESS) {
            g_autoptr(json_t) more = json_pack("[iiio]", access, step->cost, step->least,
                                               stored_offsets(step->offsets, step->lanes));
            json_array_extend(json, more);
        }
        json_array_append_new(all, json);
    }
}

static int by_waste(gconstpointer a, gconstpointer b) {
    Traffic first = (*(AccessRecord *const *)a)->access.traffic;
    Traffic second = (*(AccessRecord *const *)b)->access.traffic;
    gint64 lead = (first.cost - first.least) - (second.cost - second.least);
    return (lead < 0) - (lead > 0);
}

static json_t *line_json(const Ledger *ledger, const KernelRecord *kernel, const LineRecord *line) {
    g_autoptr(json_t) accesses = json_array();
    g_autoptr(json_t) steps = json_array();
    g_ptr_array_sort(line->accesses, by_waste);
    for (guint i = 0; i < line->accesses->len; i++)
        json_array_append_new(accesses, access_json(kernel, g_ptr_array_index(line->accesses, i)));
    for (int warp = 0; warp < (int)kernel->warps->len; warp++) {
        size_t before = json_array_size(steps);
        for (guint i = 0; i < line->accesses->len; i++) {
            const AccessRecord *record = g_ptr_array_index(line->accesses, i);
            add_steps(ledger, steps, record->steps, warp, (int)i);
        }
        add_steps(ledger, steps, line->branches, warp, 0);
        if (json_array_size(steps) == before) add_steps(ledger, steps, line->runs, warp, 0);
    }
    return json_pack("{s:o, s:o, s:O*, s:O*}", "at", records_place_json(ledger, line->place),
                     "counts", counts_json(kernel, &line->counts), "accesses",
                     json_array_size(accesses) ? accesses : NULL, "steps",
                     json_array_size(steps) ? steps : NULL);
}

static json_t *kernel_json(const Ledger *ledger, const KernelRecord *record) {
    const InspectedKernel *kernel = &record->kernel;
    json_t *warps = json_array(), *lines = json_array();
    for (guint i = 0; i < record->warps->len; i++) {
        TracedWarp warp = g_array_index(record->warps, TracedWarp, i);
        json_array_append_new(warps, json_pack("[oi]", stored_index(warp.block), warp.warp));
    }
    for (guint i = 0; i < record->lines->len; i++)
        json_array_append_new(lines,
                              line_json(ledger, record, g_ptr_array_index(record->lines, i)));
    g_autofree char *name = g_utf8_make_valid(kernel->name, -1);
    json_t *json =
        json_pack("{s:s, s:o, s:o, s:o, s:o}", "name", name, "grid", stored_index(kernel->grid),
                  "block", stored_index(kernel->block), "warps", warps, "lines", lines);
    stored_whole(json, "launches", kernel->launches);
    stored_whole(json, "blocks", kernel->blocks);
    stored_whole(json, "blocks_run", kernel->blocks_run);
    stored_whole(json, "blocks_searched", kernel->blocks_searched);
    stored_flag(json, "doubtful", kernel->doubtful);
    stored_flag(json, "cut_short", kernel->cut_short);
    if (kernel->cut_short)
        json_object_set_new(json, "stopped_at", records_place_json(ledger, kernel->stopped_at));
    return json;
}

json_t *ledger_to_json(const Ledger *ledger, bool preliminary) {
    json_t *kernels = json_array();
    for (guint i = 0; i < ledger->kernels->len; i++)
        json_array_append_new(kernels, kernel_json(ledger, g_ptr_array_index(ledger->kernels, i)));
    json_t *json = json_pack("{s:i, s:o, s:o, s:o, s:O*}", "format", INSPECTION_FORMAT, "kernels",
                             kernels, "arrays", json_copy(ledger->arrays), "hazards",
                             json_copy(ledger->hazards), "trouble", ledger->trouble);
    if (json_array_size(ledger->flaws))
        json_object_set_new(json, "flaws", json_copy(ledger->flaws));
    stored_flag(json, "preliminary", preliminary);
    return json;
}
