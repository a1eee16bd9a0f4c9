/* An exact set of 64 bits that are well mixed, such as fingerprints. Its size is known ahead. Any
 * threads may add at once; then any may look. */
#ifndef KP_KERNEL_NUMBER_SET_H
#define KP_KERNEL_NUMBER_SET_H

#include "base/arena.h"
#include "model/decimal.h"
#include "value/batch.h"

typedef struct kp_number_set {
    uint64_t *slots; /* 0 in a free one */
    size_t slot_count;
    bool has_zero;
} kp_number_set;

enum { KP_SLOTS_FOR_A_MEMBER = 2 };

/* Makes an empty one for up to `count` members. False when out of memory. */
KP_MUST_CHECK bool kp_number_set_init(kp_number_set *set, size_t count, kp_arena *arena);

void kp_number_set_add(kp_number_set *set, const uint64_t *numbers, size_t count);

/* Leaves in `rows` only those whose number, by row, is a member. */
void kp_number_set_keep(const kp_number_set *set, const uint64_t *numbers, kp_mask *rows);

/* Where a search starts. It keeps the order of the numbers, so a partition's lie together. */
static inline size_t kp_number_set_home(const kp_number_set *set, uint64_t number) {
    return (size_t)((kp_wide)number * set->slot_count >> 64);
}

static inline size_t kp_number_set_after(const kp_number_set *set, size_t slot) {
    return slot + 1 < set->slot_count ? slot + 1 : 0;
}

#endif
