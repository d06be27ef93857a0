#include "course/review/review.h"

void review_remark(Review *review, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(review->remarks, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool review_says(const Review *review, const char *pattern) {
    const Step *step = review->evidence->step;
    return g_regex_match_simple(pattern, step->text, G_REGEX_CASELESS, 0) ||
           g_regex_match_simple(pattern, step->prompt, G_REGEX_CASELESS, 0);
}

const Run *review_run(const Review *review, const Settings *settings) {
    const Run *run = review->find(settings, review->data);
    return run_is_complete(run) && run_comparable(run, review->evidence->run) ? run : NULL;
}
