#include "estimate/profile.h"

#include "base/bounds.h"
#include "base/text.h"
#include "estimate/constants.h"
#include "estimate/route_figures.h"

#include <math.h>

enum { MOST_PROFILE_BYTES = MIB, MOST_SMS = 4096 };
static const double LARGEST_FIGURE = 1e12;
// For a profile that has not tested itself, and the least that one may claim.
static const double UNTESTED_ERROR = 0.5, LEAST_ERROR = 0.15;

static const char *const shipped[] = {"h100", "h200"}; // The first is the default.

static bool is_figure(const json_t *json) {
    return json_is_number(json) && json_number_value(json) >= 0 &&
           json_number_value(json) <= LARGEST_FIGURE;
}

static double rung_part(const json_t *ladder, size_t rung, size_t part) {
    return json_number_value(json_array_get(json_array_get(ladder, rung), part));
}

static bool is_ladder(const json_t *json) {
    for (size_t i = 0; i < json_array_size(json); i++) {
        const json_t *rung = json_array_get(json, i);
        if (json_array_size(rung) != 2 || !is_figure(json_array_get(rung, 0)) ||
            !is_figure(json_array_get(rung, 1)))
            return false;
        if (i && rung_part(json, i, 0) <= rung_part(json, i - 1, 0)) return false;
    }
    return json_array_size(json) >= 2;
}

static double read_at(const json_t *json, double x) {
    if (!json_is_array(json)) return json ? json_number_value(json) : NAN;
    size_t last = json_array_size(json) - 1, next = 1;
    if (x <= rung_part(json, 0, 0)) return rung_part(json, 0, 1);
    if (x >= rung_part(json, last, 0))
        return rung_part(json, last, 1) * x / rung_part(json, last, 0);
    while (rung_part(json, next, 0) < x) next++;
    double along = (x - rung_part(json, next - 1, 0)) /
                   (rung_part(json, next, 0) - rung_part(json, next - 1, 0));
    return (1 - along) * rung_part(json, next - 1, 1) + along * rung_part(json, next, 1);
}

double card_route(const CardProfile *profile, const char *name, double x) {
    return read_at(json_object_get(json_object_get(profile->json, "route"), name), x);
}

double card_figure(const CardProfile *profile, const char *name, double x) {
    return read_at(json_object_get(json_object_get(profile->json, "kernels"), name), x);
}

double cache_miss_share(CacheReach cache, double bytes) {
    if (bytes <= cache.keeps_bytes) return 0;
    if (bytes >= cache.loses_bytes) return 1;
    return (bytes - cache.keeps_bytes) / (cache.loses_bytes - cache.keeps_bytes);
}

static bool check_section(json_t *json, const char *section, const char *path, GError **error) {
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(json, section), name, value) {
        bool wants_ladder = strstr(name, "_by_") && !strstr(name, "_by_all");
        if (wants_ladder ? is_ladder(value) : is_figure(value)) continue;
        return error_at(error, path, 0, "%s.%s must be %s", section, name,
                        wants_ladder
                            ? "two or more pairs [x, y] of numbers from 0 up, with x rising"
                            : "a number from 0 up");
    }
    return true;
}

static bool lacks(const char *path, const char *section, const char *name, GError **error) {
    return error_at(error, path, 0,
                    "the profile lacks %s.%s; `warpwatch calibrate` writes a whole one", section,
                    name);
}

static bool check_route(const json_t *route, const char *path, GError **error) {
    static const char *const ways[] = {ROUTE_TRANSFERS}, *const figures[] = {
                                                             ROUTE_TRANSFER_FIGURES};
    static const char *const others[] = {ROUTE_FIGURES};
    for (size_t i = 0; i < G_N_ELEMENTS(ways) * G_N_ELEMENTS(figures); i++) {
        g_autofree char *name =
            g_strconcat(ways[i / G_N_ELEMENTS(figures)], figures[i % G_N_ELEMENTS(figures)], NULL);
        if (!json_object_get(route, name)) return lacks(path, "route", name, error);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (!json_object_get(route, others[i])) return lacks(path, "route", others[i], error);
    }
    return true;
}

static bool check_device(const json_t *device, const char *path, GError **error) {
    static const char *const facts[] = {"arch",
                                        "sms",
                                        "threads_per_sm",
                                        "blocks_per_sm",
                                        "registers_per_sm",
                                        "shared_per_sm",
                                        "threads_per_block",
                                        "registers_per_block",
                                        "shared_per_block",
                                        "block_x",
                                        "block_y",
                                        "block_z",
                                        "grid_x",
                                        "grid_y",
                                        "grid_z",
                                        "l2_bytes",
                                        "memory_mb"};
    if (!json_text(device, "name")) return lacks(path, "device", "name", error);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        if (json_int(device, facts[i]) < 1)
            return error_at(error, path, 0, "device.%s must be a whole number from 1 up", facts[i]);
    }
    if (json_int(device, "sms") > MOST_SMS || json_int(device, "blocks_per_sm") > MOST_SMS)
        return error_at(error, path, 0,
                        "no card has more than %d multiprocessors, or blocks on one", MOST_SMS);
    return true;
}

static bool check_format(const json_t *json, const char *path, GError **error) {
    int format = json_int(json, "format");
    if (format > PROFILE_FORMAT)
        return error_at(error, path, 0,
                        "the profile has format %d, and this warpwatch reads format %d; update it",
                        format, PROFILE_FORMAT);
    if (format == PROFILE_FORMAT && json_object_get(json, "route")) return true;
    return error_at(error, path, 0, "this is no card's profile; `warpwatch calibrate` writes one");
}

CardProfile *card_profile_from_json(json_t *json, const char *path, GError **error) {
    const json_t *device = json_object_get(json, "device");
    if (!check_format(json, path, error) || !check_device(device, path, error) ||
        !check_section(json, "kernels", path, error) ||
        !check_section(json, "route", path, error) ||
        !check_route(json_object_get(json, "route"), path, error))
        return NULL;
    const json_t *tested = json_object_get(json_object_get(json, "self_test"), "error");
    g_autoptr(CardProfile) profile = g_atomic_rc_box_new(CardProfile);
    *profile = (CardProfile){
        .json = json_incref(json),
        .name = json_text(device, "name"),
        .device = device,
        .arch = json_int(device, "arch"),
        .sms = json_int(device, "sms"),
        .error = is_figure(tested) ? MAX(json_number_value(tested), LEAST_ERROR) : UNTESTED_ERROR};
    const char *missing = constants_derive(profile);
    if (!missing) return g_steal_pointer(&profile);
    lacks(path, "kernels", missing, error);
    return NULL;
}

static CardProfile *parse(const char *text, const char *path, GError **error) {
    json_error_t problem;
    g_autoptr(json_t) json = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (json) return card_profile_from_json(json, path, error);
    error_at(error, path, problem.line, "a card's profile is JSON, and this is not: %s",
             problem.text);
    return NULL;
}

// NULL for a key that none has.
static CardProfile *open_shipped(const char *key) {
    for (size_t i = 0; i < G_N_ELEMENTS(shipped); i++) {
        if (!g_str_equal(shipped[i], key)) continue;
        g_autofree char *asset = g_strconcat("cards/", key, ".json", NULL);
        CardProfile *profile = parse(text_asset(asset), key, NULL);
        g_assert(profile);
        profile->key = shipped[i];
        return profile;
    }
    return NULL;
}

CardProfile *card_profile_open(const char *card, GError **error) {
    CardProfile *profile = open_shipped(card);
    if (profile) return profile;
    if (!strpbrk(card, "./") && !g_file_test(card, G_FILE_TEST_EXISTS)) {
        error_set(error, ERROR_INPUT,
                  "there is no profile of a card \"%s\"; choose h100 or h200, or name a file that "
                  "`warpwatch calibrate` wrote",
                  card);
        return NULL;
    }
    g_autofree char *text = text_read(card, MOST_PROFILE_BYTES, error);
    return text ? parse(text, card, error) : NULL;
}

CardProfile *card_profile_for(const char *device_name) {
    for (size_t i = 1; i < G_N_ELEMENTS(shipped); i++) {
        g_autoptr(CardProfile) profile = open_shipped(shipped[i]);
        if (g_str_equal(profile->name, device_name)) return g_steal_pointer(&profile);
    }
    return open_shipped(shipped[0]);
}

json_t *card_profile_to_message(const CardProfile *profile) {
    if (!profile) return NULL;
    return profile->key ? json_string(profile->key) : json_incref(profile->json);
}

CardProfile *card_profile_from_message(const json_t *message) {
    if (json_is_string(message)) return open_shipped(json_string_value(message));
    return message ? card_profile_from_json((json_t *)message, "--card", NULL) : NULL;
}

CardProfile *card_profile_ref(CardProfile *profile) {
    return profile ? g_atomic_rc_box_acquire(profile) : NULL;
}

static void profile_clear(void *profile) {
    json_decref(((CardProfile *)profile)->json);
}

void card_profile_unref(CardProfile *profile) {
    if (profile) g_atomic_rc_box_release_full(profile, profile_clear);
}
