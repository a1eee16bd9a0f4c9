/* Walking JSON text that DuckDB has found valid, so nothing here looks for faults or for the end of
 * the text. DuckDB also allows NaN, Infinity, and a comma before a closing bracket. */
#ifndef KP_SOURCE_JSON_TEXT_H
#define KP_SOURCE_JSON_TEXT_H

#include "base/arena.h"

static inline bool kp_json_is_null(const char *at) {
    return at[0] == 'n' && at[1] == 'u';
}

/* Adds the string that starts at `at`, with its escapes undone, and returns its end. */
const char *kp_json_add_string(kp_buffer *out, const char *at);

/* What a string says, or the text of any other value. No `data` when out of memory. */
kp_text kp_json_content(kp_text value, kp_arena *arena);

/* Within an array or an object. It starts as {its first byte}. */
typedef struct kp_json_walk {
    const char *at;
    kp_text name; /* in an object; with its quotes */
    kp_text value;
} kp_json_walk;

/* Moves on to the next element or member, if there is one. */
bool kp_json_next(kp_json_walk *walk);

#endif
