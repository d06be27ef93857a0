// The table of a run's products. A row says how one is asked for, keyed, stored and read, and the
// lab and recordings go by nothing else. To add one, give Run a member and write a row.
#pragma once

#include "model/run.h"

// What a product depends on, and so what its request carries and which line of a recording has it.
// Plans that differ only in how they are timed have the same work.
typedef enum { KEYED_BY_PLAN, KEYED_BY_BUILD, KEYED_BY_WORK, KEYING_COUNT } Keying;

typedef struct {
    const char *request;  // The worker's. Rows that share one arrive in the same replies.
    const char *member;   // Its JSON's name in a reply, and in a line of a recording.
    const char *progress; // What the screen says meanwhile.
    Keying keyed_by;
    // It needs no GPU, and the run stands without it. Where a recording lacks it, the worker is
    // asked.
    bool optional;
    size_t offset; // Of its struct in a Run.
    void (*read)(void *product, const json_t *json);
    void (*write)(const void *product, json_t *json);
    void (*clear)(void *product);
    bool (*is_sound)(const void *product); // NULL if reading cannot fail.
} ProductKind;

extern const ProductKind product_kinds[PRODUCT_COUNT];

// Replaces each product among `which` that a reply or a recording's line holds. Returns those.
Goal products_read(Run *run, Goal which, const json_t *holder);
// Adds to a recording's line the run's products that belong there.
void products_write(const Run *run, Keying keyed_by, json_t *holder);
// The products that a recording's line holds.
Goal products_in(const json_t *holder, Keying keyed_by);
Goal products_keyed_by(Keying keyed_by);
Goal products_optional(void);
// The products that answer the same request as this one, with itself.
Goal products_beside(ProductId product);
