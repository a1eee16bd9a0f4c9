/* Values as keys, whose bits are equal exactly when the values are.
 *
 *     a type of up to 64 bits     its number; a float as a double, with one zero and one NaN
 *     a scalar of 128 bits        its 16 bytes, the lowest first
 *     text, binary, big decimal   its bytes
 *     array, map, struct          as value/nested.h says, with each number in its type's own width
 *
 * Keys of different types can't be compared: widen the values first. */
#ifndef KP_VALUE_KEY_H
#define KP_VALUE_KEY_H

#include "base/arena.h"
#include "value/value.h"

/* Whatever stores keys or their hashes stores this too. Raise it with any change to the above,
 * which tests/unit/test_values.c holds to known bytes. The entries of a map are in the order of
 * these bytes in a baseline as well. */
enum { KP_KEY_ENCODING_VERSION = 1 };

kp_kind kp_key_kind(const kp_type *type);

/* Turns a column of values into one of keys, without a copy where the two agree. False when out of
 * memory. */
KP_MUST_CHECK bool kp_keys_of_values(kp_column *column, const kp_type *type, size_t count,
                                     kp_arena *arena, kp_buffer *scratch);

/* The scalar that has this key, alone or as the body of an item. */
kp_value kp_value_of_key(const kp_type *type, kp_text key);

#endif
