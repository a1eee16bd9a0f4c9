/* One partition of all threads' runs, from memory and from disk. It comes in portions, since a key
 * that has half of all rows puts them in one partition. */
#ifndef KP_KERNEL_SLICES_H
#define KP_KERNEL_SLICES_H

#include "kernel/runs.h"

/* A run's part of the partition. */
typedef struct kp_slice {
    const uint32_t *heads; /* the rest follows them: see runs.h */
    size_t count;
    kp_run *run;
} kp_slice;

/* That of a narrow slice is kp_narrowed. */
static inline uint64_t kp_slice_fingerprint(const kp_slice *slice, size_t partition, size_t index) {
    const uint32_t *rest = slice->heads + slice->count;
    const uint32_t fifth = ((uint32_t)slice->count + KP_NECKS_A_WORD - 1) / KP_NECKS_A_WORD;
    const uint64_t tail =
        slice->run->kind == KP_RUN_WIDE
            ? rest[index] & ((1 << KP_TAIL_BITS) - 1)
            : rest[(uint32_t)index % fifth] >> (uint32_t)index / fifth * KP_NECK_BITS &
                  ((1 << KP_NECK_BITS) - 1);
    return ((uint64_t)partition << KP_TAIL_BITS | tail) << 32 | slice->heads[index];
}

/* Only a wide slice has it. */
static inline size_t kp_slice_position(const kp_slice *slice, size_t index) {
    const uint8_t *rests = (const uint8_t *)(slice->heads + 2 * slice->count);
    return (size_t)rests[index] << KP_PARTITION_BITS |
           slice->heads[slice->count + index] >> KP_TAIL_BITS;
}

/* One for each thread. Set the first two members of a zeroed one. */
typedef struct kp_slices {
    kp_runs *const *stores;
    size_t store_count;

    KP_VECTOR(kp_slice) portion;
    uint64_t rows; /* in the whole partition */
    bool is_whole; /* the portion is the only one */

    size_t partition;
    size_t next_store;
    size_t next_segment;
    KP_VECTOR(uint32_t) loaded;
} kp_slices;

/* Each loads a portion, which is empty after the last. False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_slices_first(kp_slices *slices, size_t partition);
KP_MUST_CHECK bool kp_slices_next(kp_slices *slices);

void kp_slices_free(kp_slices *slices);

#endif
