/* The commonest conditions, decided a column at a time: comparisons, IN with a list of literals,
 * tests for NULL, and columns of booleans. */
#ifndef KP_EXPR_COLUMN_TESTS_H
#define KP_EXPR_COLUMN_TESTS_H

#include "expr/evaluate.h"

/* A condition is NULL for the rows that it has decided and that are in neither. */
typedef struct kp_truths {
    kp_mask is_true;
    kp_mask is_false;
} kp_truths;

/* Of these rows of a word, those that are not NULL; all for no column. */
static inline uint64_t kp_present_among(const kp_column *column, size_t word, uint64_t rows) {
    return rows != 0 && column != NULL && column->valid != NULL ? rows & column->valid[word] : rows;
}

/* Each moves the rows that it can decide from `rows` to `truths`. They are rows that can't fail. */
void kp_test_numbers(const kp_evaluation *run, const kp_expr *condition, kp_mask *rows,
                     kp_truths *truths);
void kp_test_texts(const kp_evaluation *run, const kp_expr *condition, kp_mask *rows,
                   kp_truths *truths);
void kp_test_presence(const kp_evaluation *run, const kp_expr *condition, kp_mask *rows,
                      kp_truths *truths);

#endif
