/* One worker's means of taking the steps of an input's derivations. */
#ifndef KP_ENGINE_DERIVE_H
#define KP_ENGINE_DERIVE_H

#include "engine/task_input.h"

typedef struct kp_deriver kp_deriver;

typedef struct kp_derive_failure {
    kp_failure_place place; /* KP_NO_ROW while there is none */
    const char *text;       /* of the expression that `place` is in */
    kp_error cause;
} kp_derive_failure;

/* People see a field as its own table has it, so only what is computed is derived for them. */
static inline bool kp_is_derived_in(const kp_task_input *input, size_t part, kp_form form) {
    return form == KP_FORM_KEY ? input->derivations[part] != NULL : kp_is_computed(input, part);
}

/* `places` are those in a batch of each part, and then of the expressions' columns. NULL when out
 * of memory. */
kp_deriver *kp_deriver_new(const kp_task_input *input, kp_form form, const size_t *places,
                           kp_arena *arena);

/* Moves the first of the `rest` to `portion`, and replaces the derived parts among `columns` until
 * the next call. False when no row is left, or one has failed. */
bool kp_derive(kp_deriver *deriver, const kp_batch *batch, kp_mask *rest, kp_mask *portion,
               kp_column *columns);

/* Only the earliest row's failure is kept. */
void kp_deriver_fail(kp_deriver *deriver, kp_row_id row, const kp_error *cause);
const kp_derive_failure *kp_deriver_failure(const kp_deriver *deriver);

/* Accepts NULL. */
void kp_deriver_free(kp_deriver *deriver);

#endif
