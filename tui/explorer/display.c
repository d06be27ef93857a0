#include "explorer/display.h"

#include "screen/glyphs.h"

void display_dismiss(Display *display) {
    g_clear_pointer(&display->notice, g_free);
}

void display_show(Display *display, ViewId view) {
    display->view = view;
    display->zoom = display->turn = display->version = 0;
    display->scroll = SCROLL_UNSET;
}

void display_arrive(Display *display, ViewId view) {
    display_show(display, view);
    display->aim = (Aim){0};
    display->page = display->pages = display->vote = 0;
    display->blank = false;
}

char *display_spell(const Display *display, const char *text) {
    return display->ascii ? glyphs_spell_keys(text) : g_strdup(text);
}

void display_notify(Display *display, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(display->notice);
    display->notice = text;
}
