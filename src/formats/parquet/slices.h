/* The tasks of one read, in the order of their rows: row groups, of which the last, if large, are
 * cut into slices, so that the workers end together however few groups there are.
 *
 * Call order: list; then take, is_wanted and fail, from any thread; finish. After a fault in the
 * data, the slices before it are still read, so the first fault is the one reported whichever
 * thread was faster. */
#ifndef KP_FORMATS_PARQUET_SLICES_H
#define KP_FORMATS_PARQUET_SLICES_H

#include "formats/parquet/footer.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct kp_group_slice {
    size_t group;
    uint32_t number; /* among the `count` of that group */
    uint32_t count;
} kp_group_slice;

typedef struct kp_group_slices {
    KP_VECTOR(kp_group_slice) all;
    atomic_size_t next;
    atomic_size_t end;    /* those from here on are not wanted */
    pthread_mutex_t lock; /* for the rest, and to lower `end` */
    const kp_group_slice *failed;
    kp_status status;
    kp_error error;
} kp_group_slices;

/* For `threads` to share; with 1, no group is cut. False when out of memory. */
KP_MUST_CHECK bool kp_group_slices_list(kp_group_slices *slices, const kp_row_groups *groups,
                                        const bool *only_files, size_t threads);

/* NULL when none is left. */
const kp_group_slice *kp_group_slices_take(kp_group_slices *slices);

static inline bool kp_group_slice_is_wanted(const kp_group_slices *slices,
                                            const kp_group_slice *slice) {
    return (size_t)(slice - slices->all.items) < slices->end;
}

void kp_group_slices_fail(kp_group_slices *slices, const kp_group_slice *slice, kp_status status,
                          const kp_error *error);

/* Frees them, and gives the failure of the first that had one. */
KP_MUST_CHECK kp_status kp_group_slices_finish(kp_group_slices *slices, kp_error *error);

#endif
