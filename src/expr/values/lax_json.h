/* JSON as Spark's functions read it, where strings may have single quotes and raw control
 * characters, integers have any length, and a name may repeat. Strict libraries allow none of it.
 */
#ifndef KP_EXPR_VALUES_LAX_JSON_H
#define KP_EXPR_VALUES_LAX_JSON_H

#include "base/buffer.h"

/* Each function takes from the front of `rest`, and is false when the text is malformed. */
typedef struct kp_lax_reader {
    kp_text rest;
    size_t depth;
    kp_buffer string; /* the last string or name, decoded; the owner frees it */
} kp_lax_reader;

/* The next byte that is not white space, which it leaves; 0 at the end. */
char kp_lax_peek(kp_lax_reader *reader);

bool kp_lax_take_string(kp_lax_reader *reader);

/* Writes the value to `out`, unless that is NULL, as Spark would. */
bool kp_lax_take_value(kp_lax_reader *reader, kp_buffer *out);

typedef enum kp_lax_step { KP_LAX_ITEM, KP_LAX_END, KP_LAX_MALFORMED } kp_lax_step;

/* Moves to item `index` of the array or object that ends with `closer`. For the first, `rest` is at
 * the opening bracket. A member's name is left in `string`. */
kp_lax_step kp_lax_next(kp_lax_reader *reader, char closer, size_t index);

#endif
