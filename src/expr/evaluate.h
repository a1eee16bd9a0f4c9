/* Computing a resolved tree for one row, in Spark's order: what Spark would not evaluate can't
 * fail here either. Each thread has an evaluation of its own. */
#ifndef KP_EXPR_EVALUATE_H
#define KP_EXPR_EVALUATE_H

#include "base/vector.h"
#include "expr/input.h"
#include "expr/tree.h"

/* State that one call keeps from row to row on one thread, such as a compiled pattern. */
typedef struct kp_memo {
    const kp_expr *call;
    void *state; /* NULL at first */
    void (*release)(void *state);
} kp_memo;

enum { KP_MOST_PARAMETERS = 64, KP_MOST_VALUE_BYTES = 1 << 28, KP_MOST_SECONDS_OF_A_ROW = 5 };

/* A step is about a nanosecond. */
enum { KP_STEPS_BETWEEN_CHECKS = 1 << 22 };

enum { KP_FEW_BYTES = 64 << 10 };

/* A zeroed evaluation is ready once `error` is set, but only kp_evaluation_start sets its limits.
 */
typedef struct kp_evaluation {
    const kp_column *columns; /* by `slot`, in KP_FORM_VALUE */
    size_t row;
    kp_arena arena;    /* for the values of one row */
    kp_buffer scratch; /* for kp_text_begin */
    kp_value parameters[KP_MOST_PARAMETERS];
    KP_VECTOR(kp_memo) memos;
    kp_error *error;
    const kp_expr *failed; /* where the last failure arose */

    const kp_expr_input *input;
    const kp_value *newest_items;
    uint64_t steps;     /* since the last check of the time */
    int64_t next_check; /* in milliseconds of the wall clock */
    int64_t deadline;   /* of the row, in those of the thread's; 0 until it has taken a while */
    bool is_late;       /* a row has passed it */
    bool holds_much;    /* see kp_evaluation_shrink */
} kp_evaluation;

void kp_evaluation_start(kp_evaluation *run, const kp_expr_input *input, kp_error *error);

/* Forgets the values of the row before, and the time that it took. */
static inline void kp_evaluation_move_to(kp_evaluation *run, size_t row) {
    if (kp_arena_size(&run->arena) > 0 || run->arena.is_over) {
        run->holds_much |= kp_arena_size(&run->arena) > KP_FEW_BYTES;
        kp_arena_reset(&run->arena);
    }
    run->row = row;
    run->deadline = 0;
}

/* Frees what long values have left behind, which many filters could not all keep. */
void kp_evaluation_shrink(kp_evaluation *run);

KP_MUST_CHECK kp_status kp_check_time(kp_evaluation *run, const kp_expr *at);

/* Any loop that may take longer than a pass over its arguments tells the most steps that each turn
 * can take. Fails when the run is cancelled, or the row has had its time. Steps only decide when to
 * look at the clock, so too many do no harm. */
KP_MUST_CHECK static inline kp_status kp_spend(kp_evaluation *run, const kp_expr *at,
                                               uint64_t steps) {
    run->steps += steps;
    return run->steps < KP_STEPS_BETWEEN_CHECKS ? KP_OK : kp_check_time(run, at);
}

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

/* The bytes of a value. Items may share theirs, but whatever walks or copies them pays for each in
 * full. It stops counting past KP_MOST_VALUE_BYTES. */
size_t kp_size_in_full(const kp_type *type, const kp_value *value);

/* Makes `result` a text, or a collection, for the caller to fill. Declines a huge one. */
KP_MUST_CHECK kp_status kp_new_text(kp_evaluation *run, const kp_expr *call, size_t size,
                                    kp_value *result, char **bytes);
KP_MUST_CHECK kp_status kp_new_items(kp_evaluation *run, const kp_expr *call, size_t count,
                                     kp_value *result, kp_value **items);

/* For a text of unknown size: add to the empty buffer, evaluating nothing meanwhile, then end. */
static inline kp_buffer *kp_text_begin(kp_evaluation *run) {
    run->scratch.size = 0;
    run->scratch.failed = run->scratch.is_over = false;
    return &run->scratch;
}

KP_MUST_CHECK kp_status kp_text_end(kp_evaluation *run, const kp_expr *call, kp_value *result);

/* The call's memo, valid until the next evaluation; NULL when out of memory. */
kp_memo *kp_memo_of(kp_evaluation *run, const kp_expr *call);

#endif
