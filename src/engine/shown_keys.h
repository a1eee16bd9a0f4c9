/* The keys of the rows that a task shows, as text: a cell for each part, and one for each of the
 * check's fields as they were written. */
#ifndef KP_ENGINE_SHOWN_KEYS_H
#define KP_ENGINE_SHOWN_KEYS_H

#include "engine/fetch.h"

/* Set the first two members of a zeroed one. */
typedef struct kp_shown_keys {
    kp_task *task;
    const kp_fetch *rows; /* that has read those rows, with the fields of kp_shown_keys_select */
    kp_fetch computed;
} kp_shown_keys;

/* Adds the parts that are not computed. False when out of memory. */
KP_MUST_CHECK bool kp_shown_keys_select(const kp_task *task, kp_fetch *rows);

/* Reads the rest, of rows that have passed the task's filter. */
KP_MUST_CHECK kp_status kp_shown_keys_read(kp_shown_keys *keys, const kp_row_set *rows,
                                           kp_error *error);

/* These are in the report's arena, and NULL when out of memory. */
const kp_text *kp_shown_parts(const kp_shown_keys *keys, kp_row_id row);
const kp_text *kp_shown_key(const kp_shown_keys *keys, const kp_text *parts);

void kp_shown_keys_free(kp_shown_keys *keys);

#endif
