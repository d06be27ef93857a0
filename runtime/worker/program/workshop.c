#include "worker/program/workshop.h"

#include "worker/program/preview.h"

static char *key_of(const ProgramLoad *load) {
    g_autoptr(json_t) parts = json_pack("[Ob]", load->recipe, load->on_gpu);
    return json_digest(parts);
}

bool workshop_holds(const Workshop *workshop, const ProgramLoad *load) {
    g_autofree char *key = key_of(load);
    return g_strcmp0(key, workshop->key) == 0;
}

bool workshop_take(Workshop *workshop, const ProgramLoad *load, GError **error) {
    g_clear_pointer(&workshop->key, g_free);
    g_clear_pointer(&workshop->wanted_key, g_free);
    g_clear_pointer(&workshop->sources, sources_free);
    Recipe *recipe = recipe_from_json(load->recipe, error);
    workshop->sources = recipe ? sources_new(recipe, load->contents, error) : NULL;
    if (!workshop->sources) return false;
    workshop->key = key_of(load);
    workshop->arch = load->on_gpu ? load->device.arch : DEVICE_DEFAULT_ARCH;
    workshop->wanted_key = binary_key(workshop->sources, workshop->arch);
    return true;
}

bool workshop_is_built(const Workshop *workshop) {
    return workshop->binary && g_strcmp0(workshop->wanted_key, workshop->binary_key) == 0;
}

bool workshop_can_preview(const Workshop *workshop) {
    g_autofree char *key = workshop->binary ? preview_key(workshop->sources) : NULL;
    return key && g_str_equal(key, workshop->host_key) &&
           !binary_is_cached(workshop->sources, workshop->arch);
}

bool workshop_build(Workshop *workshop, GError **error) {
    Binary *binary = binary_new(workshop->sources, workshop->arch, error);
    if (!binary) return false;
    binary_free(workshop->binary);
    g_free(workshop->binary_key);
    g_free(workshop->host_key);
    workshop->binary = binary;
    workshop->binary_key = g_strdup(workshop->wanted_key);
    workshop->host_key = preview_key(workshop->sources);
    return true;
}
