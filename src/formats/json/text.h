/* Walking JSON text that DuckDB has found valid, so nothing here looks for faults or for the end of
 * the text. DuckDB also allows NaN, Infinity, and a comma before a closing bracket. */
#ifndef KP_FORMATS_JSON_TEXT_H
#define KP_FORMATS_JSON_TEXT_H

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

/* The names that lead from a record to a value within it. */
typedef struct kp_json_path {
    const struct kp_json_path *parent; /* NULL for a member of the record */
    kp_text name;
} kp_json_path;

/* For an object that has the name twice: readers disagree on which value counts. */
KP_MUST_CHECK kp_status kp_json_refuse_repeat(kp_text name, kp_error *error);

/* The value as it is written, or no `data` when it is missing. Fails where it is in doubt: when the
 * name is repeated, or is there only in another case. */
KP_MUST_CHECK kp_status kp_json_follow(kp_text record, const kp_json_path *path, kp_arena *arena,
                                       kp_text *value, kp_error *error);

#endif
