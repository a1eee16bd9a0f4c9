/* The one way in which rules hold a table's rows to other tables: its own keys are gathered first,
 * and then each other table is read for the rows that may have them. */
#ifndef KP_RULES_TWO_INPUTS_H
#define KP_RULES_TWO_INPUTS_H

#include "engine/pushdown_sql.h"
#include "kernel/matches.h"

/* The start of such a rule's `state`. */
typedef struct kp_two_inputs {
    kp_matches *matches;
    size_t first_file;       /* of the input being read, among those of all the others */
    const bool *is_in_batch; /* for each file of that input; or NULL */
} kp_two_inputs;

/* What the task's check and options ask of the kernel, within `bytes` for each thread. */
kp_matches_setup kp_matches_setup_of(const kp_task *task, size_t bytes);

/* Makes the task's `state`, of `size` bytes that start with a kp_two_inputs. */
KP_MUST_CHECK kp_status kp_two_inputs_begin(kp_task *task, size_t size,
                                            const kp_matches_setup *setup, kp_error *error);

/* Calls `take` for each portion of the keys, once they are loaded. It counts the own rows, and
 * leaves out the files of history that are in the batch. `take` is false on failure: see
 * kp_spill_fail. */
typedef bool (*kp_keys_fn)(kp_task *task, size_t worker, kp_keys *keys, const kp_batch *batch);
KP_MUST_CHECK kp_status kp_two_inputs_load(kp_task *task, size_t worker, const kp_batch *batch,
                                           const kp_mask *rows, kp_keys_fn take, kp_error *error);

/* A kp_keys_fn that gives the keys to `matches`, as those of the input being read. */
KP_MUST_CHECK bool kp_two_inputs_add(kp_task *task, size_t worker, kp_keys *keys,
                                     const kp_batch *batch);

/* Follows a read: asks for the next other input that has rows to read, or sets `is_done`. */
KP_MUST_CHECK kp_status kp_two_inputs_next(kp_task *task, kp_error *error);

/* The set in which to mark failed rows, or NULL if none are wanted. */
KP_MUST_CHECK kp_status kp_two_inputs_marks(kp_task *task, kp_row_set **marked, kp_error *error);

/* Fills in the result from the task's `counted`. */
void kp_two_inputs_count(kp_task *task);

/* The last two with kp_matches_finish between them. */
KP_MUST_CHECK kp_status kp_two_inputs_finish(kp_task *task, kp_error *error);

/* Goes on to the next input, and finishes after the last. */
KP_MUST_CHECK kp_status kp_two_inputs_advance(kp_task *task, kp_error *error);

void kp_two_inputs_end(kp_task *task);

/* A query of the own rows, and of the rows of history that have one of their keys: `is_own`, as 1
 * or 0, and what kp_pushdown_add_parts names. */
void kp_two_inputs_add_sides(const kp_task *task, kp_buffer *sql);

extern const kp_rule_sql kp_unique_against_sql;
extern const kp_rule_sql kp_exists_in_sql;

#endif
