/* Sorting numbers that are spread evenly below the bits that they share. */
#ifndef KP_KERNEL_FINGERPRINT_SORT_H
#define KP_KERNEL_FINGERPRINT_SORT_H

#include <stddef.h>
#include <stdint.h>

/* `spare` has room for as many. */
void kp_sort_fingerprints(uint64_t *fingerprints, size_t count, uint64_t *spare);

/* Of sorted ones. Gives how many are left. */
size_t kp_drop_repeats(uint64_t *fingerprints, size_t count);

#endif
