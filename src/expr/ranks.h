/* The operands of a comparison as ranks: integers of 64 bits that stand to each other as the values
 * of one type do. A column, a literal and the usual casts of a column have them, 64 rows at once.
 */
#ifndef KP_EXPR_RANKS_H
#define KP_EXPR_RANKS_H

#include "expr/evaluate.h"

#include <stdalign.h>

enum { KP_WORD_ROWS = 64 };

typedef struct kp_ranked kp_ranked;

struct kp_ranked {
    const kp_column *column; /* NULL for a literal */
    const int64_t *ranks;    /* of the word in hand */

    uint64_t (*fill)(kp_ranked *operand, size_t first, uint64_t rows);
    const kp_expr *expr;
    int64_t factor;
    int64_t bound; /* of the numbers whose product with it has a rank */
    alignas(64) int64_t space[KP_WORD_ROWS];
};

/* The column, when that is all the node is, but for a cast that changes no bit; else NULL. */
const kp_column *kp_plain_column(const kp_evaluation *run, const kp_expr *expr);

/* False when the node has no ranks. */
bool kp_ranked_open(kp_ranked *operand, const kp_evaluation *run, const kp_expr *expr);

/* Sets `ranks` for these rows of a word, of which there is one at least, and none is NULL. Returns
 * those that have a rank. The rest are too large or oddly spelt, and their cast may fail. */
static inline uint64_t kp_ranked_fill(kp_ranked *operand, size_t word, uint64_t rows) {
    return operand->fill != NULL ? operand->fill(operand, word * KP_WORD_ROWS, rows) : rows;
}

/* Of a literal. All that are too large have the same, which no row's value has. */
int64_t kp_rank_of(const kp_type *type, const kp_value *value);

#endif
