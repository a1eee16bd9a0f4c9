/* Decodes the slots that a leaf has ready. What comes of them may point into the page, so it lasts
 * until kp_leaf_ready is next called with the page used up. A dictionary's values last until the
 * leaf is opened again. */
#ifndef KP_FORMATS_PARQUET_SLOTS_H
#define KP_FORMATS_PARQUET_SLOTS_H

#include "formats/parquet/leaf.h"

typedef struct kp_slots {
    const uint32_t *repetitions; /* NULL when all are 0 */
    const uint32_t *definitions; /* NULL when all values are there */
    kp_column values;            /* one for each slot */
} kp_slots;

KP_MUST_CHECK kp_status kp_leaf_take(kp_leaf *leaf, size_t count, kp_arena *arena, kp_slots *slots,
                                     kp_error *error);

/* Takes `count` slots of a leaf outside any array, and gives only the values at the `picked`
 * ascending `places` among them. `places` may be NULL if that is all of them, or none. */
KP_MUST_CHECK kp_status kp_leaf_pick(kp_leaf *leaf, size_t count, const uint32_t *places,
                                     size_t picked, kp_arena *arena, kp_column *column,
                                     kp_error *error);

#endif
