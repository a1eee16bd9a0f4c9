/* Bringing an index up to date with its source's files. Afterwards each of those is served by
 * exactly one open segment. */
#ifndef KP_ENGINE_INDEX_UPDATE_H
#define KP_ENGINE_INDEX_UPDATE_H

#include "engine/index/segment.h"
#include "engine/task.h"

/* Set the members above the gap in a zeroed one. */
typedef struct kp_index {
    kp_task *task;
    kp_task_input *input;
    const char *folder;
    bool seeks_repeats; /* so the segments' `repeats` must cover every pair of them */

    kp_stamp definition;
    kp_indexed_file *files; /* one for each of the source's */
    kp_segments segments;
    bool is_data_at_fault; /* a failure was the data's, and not the index's */
    kp_arena arena;
} kp_index;

/* It also sets the source's `file_rows`, and the input's `untidy`. */
KP_MUST_CHECK kp_status kp_index_update(kp_index *index, kp_error *error);

/* Removes the segments that were found damaged, and says whether there were any. */
bool kp_index_close(kp_index *index);

#endif
