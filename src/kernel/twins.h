/* A dictionary lets a small file repeat a long text any number of times. Rows of a batch that have
 * the same code are twins, and the work on such a text is done for the first of them alone. */
#ifndef KP_KERNEL_TWINS_H
#define KP_KERNEL_TWINS_H

#include "value/batch.h"

enum { KP_LONG_TEXT = 256 };

/* For one pass over one column. A zeroed one is ready. */
typedef struct kp_twins {
    uint16_t rows[256]; /* by the low bits of a code, from 1 */
} kp_twins;

static inline bool kp_may_have_twins(const kp_column *column) {
    return column->codes != NULL && column->dictionary->longest >= KP_LONG_TEXT;
}

/* An earlier row that was asked about and has the same long text, or else `row`. The column has
 * texts, and those of NULL rows are empty. */
static inline size_t kp_twin_of(kp_twins *twins, const kp_column *column, size_t row) {
    if (column->codes == NULL || column->texts[row].size < KP_LONG_TEXT) {
        return row;
    }
    uint16_t *known = &twins->rows[column->codes[row] % 256];
    if (*known == 0 || column->codes[*known - 1] != column->codes[row]) {
        *known = (uint16_t)(row + 1);
    }
    return (size_t)*known - 1;
}

#endif
