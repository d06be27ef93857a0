#include "course/review/reviews.h"

#include "course/review/claims.h"
#include "course/review/figures.h"
#include "course/review/keys.h"

static void (*const reviews[])(Review *) = {
    review_idle_claim, review_never,     review_best,      review_columns,   review_longest,
    review_dips,       review_twin_bars, review_idle_keys, review_dead_ends,
};

GPtrArray *reviews_of(const Evidence *evidence, RunFinder *find, void *data) {
    Review review = {evidence, find, data, g_ptr_array_new_with_free_func(g_free)};
    // Every one of them weighs times, and a step with no text says nothing.
    if (evidence->run->source == SOURCE_CPU || !*evidence->step->text) return review.remarks;
    for (size_t i = 0; i < G_N_ELEMENTS(reviews); i++) reviews[i](&review);
    return review.remarks;
}
