#include "views/advice.h"

static char *open_view(const char *name) {
    return g_strdup_printf("Tab to the %s view", views[view_named(name)].title);
}

static char *how_to(const Scene *scene, const Advice *advice) {
    switch (advice->kind) {
    case ACTION_FLIP: return g_strdup_printf("Press %c", toggles[advice->toggle].key);
    case ACTION_MEASURE_AGAIN: return g_strdup("Press m");
    case ACTION_GROW_SIZE:
        if (!scene->size_can_grow) return NULL;
        return g_strdup(scene->size_is_chosen ? "Press +" : "Choose size and press +");
    case ACTION_SHOW_TIMELINE:
        return run_shown_trace(scene->run)->calls ? open_view("timeline") : NULL;
    case ACTION_SHOW_ASSEMBLY: return open_view("assembly");
    case ACTION_SHOW_WARP: return scene->paired ? NULL : open_view("warp");
    case ACTION_NONE: break;
    }
    return NULL;
}

char *advice_sentence(const Scene *scene, const Finding *finding) {
    if (scene->still) return finding_sentence(scene->run, finding);
    g_autofree char *how = how_to(scene, &finding->advice);
    if (!how) return g_strdup(finding->text);
    return g_strdup_printf("%s %s to %s.", finding->text, how, finding->advice.purpose);
}
