// What the user has chosen to look at. Keys change it, and drawing brings its scrolling within
// range.
#pragma once

#include "views/view.h"

typedef enum {
    OVERLAY_NONE,
    OVERLAY_LESSONS,
    OVERLAY_HELP,
    OVERLAY_WHY,
    OVERLAY_GLOSSARY,
} Overlay;

typedef struct {
    bool large; // For a projector.
    bool ascii;
    ViewId view;
    int zoom, turn, scroll;
    Aim aim;
    int knob;
    int version; // The number of the one that History has chosen; 0 for the latest.
    int page;    // Of the step's text.
    bool blank;  // The lecturer is holding the figures back.
    int vote;    // The choice that a class favours, from 1, until it is revealed.
    Overlay overlay;
    int overlay_scroll;
    int listed;   // The cursor in the list of lessons.
    char *notice; // Stands until the next key.

    // As last drawn.
    int pages;
    int page_rows; // How far a page scrolls.
    bool shows_warp;
} Display;

// Takes the notice away, which is all that a display owns.
void display_dismiss(Display *display);
// Opens a view afresh.
void display_show(Display *display, ViewId view);
// The same on arriving at a step.
void display_arrive(Display *display, ViewId view);
// The text, with the arrow keys named in words if the screen has no arrows. Free with g_free.
char *display_spell(const Display *display, const char *text);
void display_notify(Display *display, const char *format, ...) G_GNUC_PRINTF(2, 3);
