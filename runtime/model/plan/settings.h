// A value for each toggle and for each of an experiment's knobs. Settings never change once they
// are made, so they are shared by reference, and each call that changes one returns a new one.
#pragma once

#include "model/plan/toggle.h"

typedef struct {
    const char *name; // Interned.
    Choice value;
} KnobSetting;

typedef struct {
    bool on[TOGGLE_COUNT];
    int knob_count;
    KnobSetting knobs[]; // In the order of the screen.
} Settings;

// With the toggles at their defaults.
Settings *settings_new(const KnobSetting *knobs, int knob_count);
// Both take NULL.
Settings *settings_ref(const Settings *settings);
void settings_unref(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_unref)
// Releases *slot and stores `settings`, whose reference it takes over.
void settings_replace(Settings **slot, Settings *settings);

bool settings_on(const Settings *settings, ToggleId id);
// A knob's or a toggle's value; CHOICE_NONE for a name that is neither.
Choice settings_get(const Settings *settings, const char *name);
bool settings_equal(const Settings *a, const Settings *b);
// For tables keyed by settings.
guint settings_hash(const Settings *settings);

// A name that is neither a knob nor a toggle changes nothing.
Settings *settings_with(const Settings *settings, const char *name, Choice value);
Settings *settings_flipped(const Settings *settings, ToggleId id);
// With the toggles of another.
Settings *settings_with_toggles(const Settings *settings, const Settings *other);

// "sync off, size 1,024": where `settings` differs from `base`, or everything for a NULL base. Free
// with g_free.
char *settings_describe(const Settings *settings, const Settings *base);

// An object by name: where `settings` differs from `base`, or everything for a NULL base.
json_t *settings_to_json(const Settings *settings, const Settings *base);
// With each of an object's members that names a knob or toggle. The values are not checked.
Settings *settings_with_json(const Settings *settings, const json_t *object);
