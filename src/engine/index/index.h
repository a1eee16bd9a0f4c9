/* An index tells which rows of a source may matter, so that only those are read. It is a cache of
 * fingerprints, and never changes an answer: the rows that it names are still compared by their
 * real keys, and where it can't be used, all rows are read.
 *
 *     definition   what the fingerprints are of
 *     folder       the segments that are there
 *     update       which of them serve today's files, by their stamps, and which to merge
 *     learning     the read of all other files
 *     write        a new segment
 *     segment      its format, and searching it */
#ifndef KP_ENGINE_INDEX_INDEX_H
#define KP_ENGINE_INDEX_INDEX_H

#include "engine/task.h"
#include "kernel/matches.h"

/* That of every key that meets an index. */
#define KP_INDEX_SEED UINT64_C(0x696e646578)

/* Whether the input's container asks for one. */
bool kp_has_index(const kp_engine *engine, const kp_task_input *input);

/* For an input in a remote engine: warns if it does. */
KP_MUST_CHECK kp_status kp_index_pass_over(const kp_task *task, const kp_task_input *input,
                                           kp_error *error);

/* These make the task's `narrowed` the rows of the input that pass its filter and may matter. They
 * leave it zeroed when all must be read, and then warn if there is an index that didn't serve. */

/* Rows that may have a key of the own side of `matches`. */
KP_MUST_CHECK kp_status kp_index_find_matches(kp_task *task, kp_task_input *input,
                                              const kp_matches *matches, kp_error *error);

/* Rows of the task's own input that may share their key. `records` is the number of all that count.
 */
KP_MUST_CHECK kp_status kp_index_find_repeats(kp_task *task, uint64_t *records, kp_error *error);

#endif
