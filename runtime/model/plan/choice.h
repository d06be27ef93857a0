// One value of a knob or a toggle. It owns nothing, so it is passed and kept by value.
#pragma once

#include "base/json.h"
#include "base/units.h"

typedef enum { CHOICE_NONE, CHOICE_FLAG, CHOICE_WHOLE, CHOICE_REAL, CHOICE_WORD } ChoiceKind;

typedef struct {
    ChoiceKind kind;
    union {
        bool flag;
        gint64 whole;
        double real;
        const char *word; // Interned, so it lasts, and equal words are one pointer.
    };
} Choice;

Choice choice_flag(bool flag);
Choice choice_whole(gint64 whole);
Choice choice_word(const char *word);

// 2 and 2.0 differ, as they do to a script.
bool choice_equal(Choice a, Choice b);
// 0 for anything that is not a number.
double choice_number(Choice choice);
// As the screen shows it.
Figure choice_show(Choice choice);

// CHOICE_NONE for anything but a number, a string or a boolean.
Choice choice_from_json(const json_t *json);
json_t *choice_to_json(Choice choice);
