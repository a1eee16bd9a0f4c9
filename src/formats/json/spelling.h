/* The one spelling of a JSON value. Users' state holds hashes of it and their baselines hold keys
 * that are made from it, so it must never change.
 *
 * It has no white space and no trailing commas. A string has only the escapes that it needs. A
 * number with a point or an exponent has the fewest digits that stand for its double, as in 1.5,
 * 1000.0, 0.000001, 1e-7 and 1e21. -0 is 0. Other integers, NaN, infinities and numbers that are
 * too large for a double stay as they are written. */
#ifndef KP_FORMATS_JSON_SPELLING_H
#define KP_FORMATS_JSON_SPELLING_H

#include "base/json_in.h"
#include "value/real_text.h"

/* For a number or a word. The result is the word itself, a constant, or in `space`. */
kp_text kp_json_spell_word(kp_text word, char space[static KP_REAL_SIZE]);

/* For any valid value. With `keeps_digits`, a number that this would round stays as written. */
void kp_json_add_spelling(kp_buffer *out, kp_text value, bool keeps_digits);

#endif
