#include "model/plan/settings.h"

static gsize size_for(int knob_count) {
    return sizeof(Settings) + (gsize)knob_count * sizeof(KnobSetting);
}

Settings *settings_new(const KnobSetting *knobs, int knob_count) {
    Settings *settings = g_rc_box_alloc0(size_for(knob_count));
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++) settings->on[id] = toggles[id].on_by_default;
    settings->knob_count = knob_count;
    for (int i = 0; i < knob_count; i++)
        settings->knobs[i] = (KnobSetting){g_intern_string(knobs[i].name), knobs[i].value};
    return settings;
}

static Settings *copy_of(const Settings *settings) {
    return g_rc_box_dup(size_for(settings->knob_count), (Settings *)settings);
}

Settings *settings_ref(const Settings *settings) {
    return settings ? g_rc_box_acquire((Settings *)settings) : NULL;
}

void settings_unref(Settings *settings) {
    if (settings) g_rc_box_release(settings);
}

void settings_replace(Settings **slot, Settings *settings) {
    settings_unref(*slot);
    *slot = settings;
}

bool settings_on(const Settings *settings, ToggleId id) {
    return settings->on[id];
}

// The knobs and then the toggles, as one list.
static int entry_count(const Settings *settings) {
    return settings->knob_count + TOGGLE_COUNT;
}

static KnobSetting entry_at(const Settings *settings, int index) {
    if (index < settings->knob_count) return settings->knobs[index];
    int id = index - settings->knob_count;
    return (KnobSetting){toggles[id].name, toggle_value(&toggles[id], settings->on[id])};
}

Choice settings_get(const Settings *settings, const char *name) {
    for (int i = 0; i < entry_count(settings); i++) {
        KnobSetting entry = entry_at(settings, i);
        if (g_str_equal(entry.name, name)) return entry.value;
    }
    return (Choice){CHOICE_NONE};
}

bool settings_equal(const Settings *a, const Settings *b) {
    bool equal = a->knob_count == b->knob_count;
    for (ToggleId id = 0; equal && id < TOGGLE_COUNT; id++) equal = a->on[id] == b->on[id];
    for (int i = 0; equal && i < a->knob_count; i++)
        equal = a->knobs[i].name == b->knobs[i].name &&
                choice_equal(a->knobs[i].value, b->knobs[i].value);
    return equal;
}

guint settings_hash(const Settings *settings) {
    guint hash = 0;
    for (int i = 0; i < entry_count(settings); i++)
        hash = 31 * hash + g_str_hash(choice_show(entry_at(settings, i).value).text);
    return hash;
}

static void set(Settings *settings, const char *name, Choice value) {
    const Toggle *toggle = toggle_find(name);
    if (toggle) settings->on[toggle - toggles] = choice_equal(value, toggle_value(toggle, true));
    for (int i = 0; i < settings->knob_count && value.kind != CHOICE_NONE; i++) {
        if (g_str_equal(settings->knobs[i].name, name)) settings->knobs[i].value = value;
    }
}

Settings *settings_with(const Settings *settings, const char *name, Choice value) {
    Settings *copy = copy_of(settings);
    set(copy, name, value);
    return copy;
}

Settings *settings_flipped(const Settings *settings, ToggleId id) {
    Settings *copy = copy_of(settings);
    copy->on[id] = !copy->on[id];
    return copy;
}

Settings *settings_with_toggles(const Settings *settings, const Settings *other) {
    Settings *copy = copy_of(settings);
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++) copy->on[id] = other->on[id];
    return copy;
}

static bool differs(KnobSetting entry, const Settings *base) {
    return !base || !choice_equal(entry.value, settings_get(base, entry.name));
}

char *settings_describe(const Settings *settings, const Settings *base) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < entry_count(settings); i++) {
        KnobSetting entry = entry_at(settings, i);
        if (!differs(entry, base)) continue;
        const Toggle *toggle = toggle_find(entry.name);
        g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
                               toggle ? toggle->title : entry.name, choice_show(entry.value).text);
    }
    return g_string_free(text, false);
}

json_t *settings_to_json(const Settings *settings, const Settings *base) {
    json_t *object = json_object();
    for (int i = 0; i < entry_count(settings); i++) {
        KnobSetting entry = entry_at(settings, i);
        if (differs(entry, base))
            json_object_set_new(object, entry.name, choice_to_json(entry.value));
    }
    return object;
}

Settings *settings_with_json(const Settings *settings, const json_t *object) {
    Settings *copy = copy_of(settings);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value) set(copy, name, choice_from_json(value));
    return copy;
}
