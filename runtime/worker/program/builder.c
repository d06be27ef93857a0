#include "worker/program/builder.h"

#include "estimate/profile.h"
#include "worker/program/preview.h"

static char *key_of(const ProgramLoad *load) {
    g_autoptr(json_t) parts = json_pack("[ObO?]", load->recipe, load->on_gpu, load->card);
    return json_digest(parts);
}

bool builder_holds(const ProgramBuilder *builder, const ProgramLoad *load) {
    g_autofree char *key = key_of(load);
    return g_strcmp0(key, builder->key) == 0;
}

bool builder_load(ProgramBuilder *builder, const ProgramLoad *load, GError **error) {
    g_clear_pointer(&builder->key, g_free);
    g_clear_pointer(&builder->wanted_key, g_free);
    g_clear_pointer(&builder->sources, sources_free);
    Recipe *recipe = recipe_from_json(load->recipe, error);
    builder->sources = recipe ? sources_new(recipe, load->contents, error) : NULL;
    if (!builder->sources) return false;
    builder->key = key_of(load);
    g_autoptr(CardProfile) card = card_profile_from_message(load->card);
    builder->arch = card ? card->arch : DEVICE_DEFAULT_ARCH;
    if (load->on_gpu) builder->arch = load->device.arch;
    builder->wanted_key = binary_key(builder->sources, builder->arch);
    return true;
}

bool builder_is_built(const ProgramBuilder *builder) {
    return builder->binary && g_strcmp0(builder->wanted_key, builder->binary_key) == 0;
}

bool builder_can_preview(const ProgramBuilder *builder) {
    g_autofree char *key = builder->binary ? preview_key(builder->sources) : NULL;
    return key && g_str_equal(key, builder->host_key) &&
           !binary_is_cached(builder->sources, builder->arch);
}

bool builder_build(ProgramBuilder *builder, GError **error) {
    Binary *binary = binary_new(builder->sources, builder->arch, error);
    if (!binary) return false;
    binary_free(builder->binary);
    g_free(builder->binary_key);
    g_free(builder->host_key);
    builder->binary = binary;
    builder->binary_key = g_strdup(builder->wanted_key);
    builder->host_key = preview_key(builder->sources);
    return true;
}
