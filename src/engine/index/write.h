/* Writing a segment, from the fingerprints of files that were just read and from other segments. */
#ifndef KP_ENGINE_INDEX_WRITE_H
#define KP_ENGINE_INDEX_WRITE_H

#include "engine/index/segment.h"

typedef struct kp_segment_plan {
    kp_stamp definition;
    const kp_source *source;
    const kp_indexed_file *files; /* one for each of the source's */
    const bool *is_taken;         /* likewise: whether the segment is to hold it */

    /* Where the entries of those files are: in finished runs, or in the segments that serve them.
     */
    kp_runs *const *runs;
    size_t run_count;
    kp_segments merged;

    const kp_segments *checked; /* in which to seek repeats, as in itself; NULL to seek none */
    kp_budget budget;           /* `bytes` is for each thread */
} kp_segment_plan;

/* Fills in a zeroed segment that has a descriptor for reading, and writes it through `descriptor`.
 */
KP_MUST_CHECK kp_status kp_segment_write(const kp_segment_plan *plan, kp_segment *segment,
                                         int descriptor, kp_arena *arena, kp_error *error);

#endif
