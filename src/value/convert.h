/* Values of one type as those of another: a wider one, a table's, Spark's, or text. Unlike a cast
 * in a filter, this changes no value, and fails where it would have to. */
#ifndef KP_VALUE_CONVERT_H
#define KP_VALUE_CONVERT_H

#include "value/column.h"

/* Worked out once for two types, which must outlive it. */
typedef struct kp_conversion {
    const kp_type *from; /* NULL for a member that the source lacks */
    const kp_type *to;
    bool is_identity;
    size_t place;                        /* of a member, in the struct that it comes from */
    const struct kp_conversion *members; /* one for each of `to` */
} kp_conversion;

/* The place in a stored struct of a table's `member`; `member_count` when it has none. With
 * `matches_ids`, members are found by `field_id`, not by name. */
size_t kp_stored_member(const kp_type *stored, const kp_type *member, size_t likely,
                        bool matches_ids);

/* False when out of memory. Types that have nothing in common fail at their first value. */
KP_MUST_CHECK bool kp_conversion_plan(const kp_type *from, const kp_type *to, bool matches_ids,
                                      kp_arena *arena, kp_conversion *plan);

/* KP_ERROR_DATA, with no place in its message, for a value that doesn't fit. */
KP_MUST_CHECK kp_status kp_convert_value(const kp_conversion *plan, kp_value *value,
                                         kp_workspace *space, kp_error *error);

/* On failure, `row` is the one at fault. */
KP_MUST_CHECK kp_status kp_convert_column(const kp_conversion *plan, kp_column *column,
                                          size_t count, kp_workspace *space, size_t *row,
                                          kp_error *error);

#endif
