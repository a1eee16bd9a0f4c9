/* From the fields of a check, as written, to the parts that an input reads. */
#ifndef KP_ENGINE_KEY_PARTS_H
#define KP_ENGINE_KEY_PARTS_H

#include "engine/task.h"

/* Sets the parts of the task's input at `place`, whose `shape` is left to the caller. The task's
 * own goes first, since a `*` means its columns on every side. */
KP_MUST_CHECK kp_status kp_key_parts_find(kp_task *task, size_t place, kp_error *error);

typedef KP_VECTOR(const char *) kp_clues;

/* Adds the names by which a field, as written, tells a header or a sheet before any source is open:
 * its own, or those within what looks like an expression. False when out of memory. */
KP_MUST_CHECK bool kp_key_part_add_clues(const kp_engine *engine, const char *written,
                                         kp_clues *clues);

#endif
