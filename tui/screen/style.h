// How a cell looks: an ink, which the theme turns into a colour, and any of the flags.
#pragma once

typedef enum {
    INK_PLAIN,
    INK_DIM,
    INK_ACCENT,
    INK_GOOD,
    INK_WARN,
    INK_BAD,
    INK_HOST,
    INK_COPY_IN,
    INK_KERNEL,
    INK_COPY_OUT,
    INK_COUNT,
} Ink;

enum { STYLE_INK = 0xFF, STYLE_BOLD = 1 << 8, STYLE_REVERSE = 1 << 9 };

typedef int Style;
