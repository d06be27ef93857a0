#include "model/plan/choice.h"

Choice choice_flag(bool flag) {
    return (Choice){CHOICE_FLAG, .flag = flag};
}

Choice choice_whole(gint64 whole) {
    return (Choice){CHOICE_WHOLE, .whole = whole};
}

Choice choice_word(const char *word) {
    return (Choice){CHOICE_WORD, .word = g_intern_string(word)};
}

bool choice_equal(Choice a, Choice b) {
    if (a.kind != b.kind) return false;
    switch (a.kind) {
    case CHOICE_FLAG: return a.flag == b.flag;
    case CHOICE_WHOLE: return a.whole == b.whole;
    case CHOICE_REAL: return a.real == b.real;
    case CHOICE_WORD: return a.word == b.word;
    case CHOICE_NONE: break;
    }
    return true;
}

double choice_number(Choice choice) {
    if (choice.kind == CHOICE_WHOLE) return (double)choice.whole;
    return choice.kind == CHOICE_REAL ? choice.real : 0;
}

Figure choice_show(Choice choice) {
    Figure shown = {{0}};
    switch (choice.kind) {
    case CHOICE_FLAG: return units_word(choice.flag ? "on" : "off");
    case CHOICE_WHOLE: return units_count(choice.whole);
    case CHOICE_WORD: return units_word(choice.word);
    case CHOICE_REAL: g_snprintf(shown.text, sizeof shown.text, "%g", choice.real); break;
    case CHOICE_NONE: break;
    }
    return shown;
}

Choice choice_from_json(const json_t *json) {
    if (json_is_boolean(json)) return choice_flag(json_is_true(json));
    if (json_is_integer(json)) return choice_whole(json_integer_value(json));
    if (json_is_real(json)) return (Choice){CHOICE_REAL, .real = json_real_value(json)};
    if (json_is_string(json)) return choice_word(json_string_value(json));
    return (Choice){CHOICE_NONE};
}

json_t *choice_to_json(Choice choice) {
    switch (choice.kind) {
    case CHOICE_FLAG: return json_boolean(choice.flag);
    case CHOICE_WHOLE: return json_integer(choice.whole);
    case CHOICE_REAL: return json_real(choice.real);
    case CHOICE_WORD: return json_string(choice.word);
    case CHOICE_NONE: break;
    }
    return json_null();
}
