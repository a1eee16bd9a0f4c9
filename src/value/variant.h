/* A variant, as Parquet holds it: a struct of `metadata`, which lists its objects' names, `value`,
 * in the binary encoding, and `typed_value`, for the parts that were shredded into columns. */
#ifndef KP_VALUE_VARIANT_H
#define KP_VALUE_VARIANT_H

#include "value/value.h"

static inline bool kp_is_variant(const kp_type *type) {
    return type->kind == KP_TYPE_STRUCT && kp_string_equal(type->incomparable, KP_VARIANT);
}

/* Whether it holds the variant's own null, which counts as NULL, as JSON's does. */
bool kp_variant_is_null(const kp_type *type, kp_value value);

/* Adds what it holds, for people. False, with nothing added, when it is malformed. */
bool kp_variant_add_text(kp_buffer *out, const kp_type *type, kp_value value);

#endif
