#include "formats/parquet/slices.h"

enum { LEAST_SLICE_ROWS = 250000 };

bool kp_group_slices_list(kp_group_slices *slices, const kp_row_groups *groups,
                          const bool *only_files, size_t threads) {
    *slices = (kp_group_slices){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t group = 0; group < groups->count; group++) {
        if (only_files != NULL && !only_files[groups->items[group].file]) {
            continue;
        }
        const uint64_t most =
            groups->count - group <= threads ? groups->items[group].rows / LEAST_SLICE_ROWS : 1;
        const uint32_t count = (uint32_t)KP_MAX(KP_MIN(most, threads), 1);
        for (uint32_t number = 0; number < count; number++) {
            if (!KP_PUSH(slices->all, (kp_group_slice){group, number, count})) {
                free(slices->all.items);
                return false;
            }
        }
    }
    slices->end = slices->all.count;
    return true;
}

const kp_group_slice *kp_group_slices_take(kp_group_slices *slices) {
    const size_t next = slices->next++;
    return next < slices->end ? &slices->all.items[next] : NULL;
}

void kp_group_slices_fail(kp_group_slices *slices, const kp_group_slice *slice, kp_status status,
                          const kp_error *error) {
    pthread_mutex_lock(&slices->lock);
    const size_t end = status == KP_ERROR_DATA ? (size_t)(slice - slices->all.items) : 0;
    if (end < slices->end) {
        slices->end = end;
    }
    if (slices->failed == NULL || slice < slices->failed) {
        slices->failed = slice;
        slices->status = status;
        slices->error = *error;
    }
    pthread_mutex_unlock(&slices->lock);
}

kp_status kp_group_slices_finish(kp_group_slices *slices, kp_error *error) {
    free(slices->all.items);
    if (slices->status != KP_OK) {
        *error = slices->error;
    }
    return slices->status;
}
