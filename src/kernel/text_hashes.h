/* The fingerprints of one column of texts, for the kept rows. */
#ifndef KP_KERNEL_TEXT_HASHES_H
#define KP_KERNEL_TEXT_HASHES_H

#include "kernel/keys.h"

/* A bijection in which every bit moves every other: David Stafford's "Mix13". */
static inline uint64_t kp_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Says whether all were packed, and so lost nothing. */
bool kp_hash_texts(const kp_keys *keys, const kp_column *part, uint64_t *hashes);

#endif
