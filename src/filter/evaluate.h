/* Computing a resolved tree for one row, in Spark's order: what Spark would not evaluate can't
 * fail here either. Each thread has an evaluation of its own. */
#ifndef KP_FILTER_EVALUATE_H
#define KP_FILTER_EVALUATE_H

#include "base/vector.h"
#include "filter/tree.h"

/* State that one call keeps from row to row on one thread, such as a compiled pattern. */
typedef struct kp_memo {
    const kp_expr *call;
    void *state; /* NULL at first */
    void (*release)(void *state);
} kp_memo;

enum { KP_MOST_PARAMETERS = 64, KP_MOST_VALUE_BYTES = 1 << 28 };

/* A zeroed evaluation is ready once `error` is set. */
typedef struct kp_evaluation {
    const kp_column *columns; /* by `slot`, in KP_FORM_VALUE */
    size_t row;
    kp_arena arena;    /* for values; whoever moves on to another row resets it */
    kp_buffer scratch; /* for kp_text_begin */
    kp_value parameters[KP_MOST_PARAMETERS];
    KP_VECTOR(kp_memo) memos;
    kp_error *error;
    const kp_expr *failed; /* where the last failure arose */
} kp_evaluation;

KP_MUST_CHECK kp_status kp_evaluate(kp_evaluation *run, const kp_expr *expr, kp_value *result);

/* Evaluates a lambda's body. It takes as many of `values` as it has parameters. */
KP_MUST_CHECK kp_status kp_apply(kp_evaluation *run, const kp_expr *lambda, const kp_value *values,
                                 kp_value *result);

void kp_evaluation_free(kp_evaluation *run);

/* Fails where Spark does, so that a try_ function gives NULL instead. The message has the cause,
 * with the value, and a remedy; the row and the caret are added later. */
#define KP_RAISE(run, expr, ...) \
    ((run)->failed = (expr), KP_FAIL((run)->error, KP_ERROR_DATA, __VA_ARGS__))

/* Fails where Spark would go on but we can't promise its answer. Nothing turns this into NULL. */
#define KP_DECLINE(run, expr, ...) \
    ((run)->failed = (expr), KP_FAIL((run)->error, KP_ERROR_USAGE, __VA_ARGS__))

/* What a try_ function makes of a status: NULL in place of one of Spark's failures. */
static inline kp_status kp_or_null(kp_status status, kp_value *result) {
    if (status != KP_ERROR_DATA) {
        return status;
    }
    *result = KP_NULL_VALUE;
    return KP_OK;
}

/* A value as a message shows it: short, and in quotes if it is text. Never NULL. */
const char *kp_show(kp_evaluation *run, kp_type type, kp_value value);

/* Makes `result` a text, or a collection, for the caller to fill. Declines a huge one. */
KP_MUST_CHECK kp_status kp_new_text(kp_evaluation *run, const kp_expr *call, size_t size,
                                    kp_value *result, char **bytes);
KP_MUST_CHECK kp_status kp_new_items(kp_evaluation *run, const kp_expr *call, size_t count,
                                     kp_value *result, kp_value **items);

/* For a text of unknown size: add to the empty buffer, evaluating nothing meanwhile, then end. */
static inline kp_buffer *kp_text_begin(kp_evaluation *run) {
    run->scratch.size = 0;
    return &run->scratch;
}

KP_MUST_CHECK kp_status kp_text_end(kp_evaluation *run, const kp_expr *call, kp_value *result);

/* The call's memo, valid until the next evaluation; NULL when out of memory. */
kp_memo *kp_memo_of(kp_evaluation *run, const kp_expr *call);

#endif
