/* A key as one text, such as "id, to_date(at)", and the part that stands for whole rows. */
#ifndef KP_MODEL_KEY_LIST_H
#define KP_MODEL_KEY_LIST_H

#include "base/arena.h"

/* Where the first `sign` is that lies outside brackets and quotes; else the text's size. A text in
 * which those don't close is taken for names, whose every sign counts. */
size_t kp_find_outside_brackets(kp_text text, char sign);

/* Splits at such commas. A part that is all in backticks is the name within them. */
KP_MUST_CHECK kp_status kp_split_key(kp_text list, kp_arena *arena, kp_strings *parts,
                                     kp_error *error);

/* Whether the part is `*`, or `* except (...)`. Then `excepted` is what the brackets hold, or has
 * no `data`. */
bool kp_is_star(const char *part, kp_text *excepted);

#endif
