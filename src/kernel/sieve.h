/* Lets through the rows whose fingerprints may be among those of some candidates. It is made for a
 * great many rows of which few are: a small Bloom filter stops most, and if there is room, the
 * fingerprints themselves stop the rest. A key of one text first meets a filter of a few of its
 * bytes, which mostly spares making its fingerprint. */
#ifndef KP_KERNEL_SIEVE_H
#define KP_KERNEL_SIEVE_H

#include "kernel/candidates.h"
#include "kernel/number_set.h"

typedef struct kp_sieve {
    uint32_t *words;
    uint32_t *glances; /* as many, or NULL */
    size_t word_count;
    kp_number_set exact; /* no `slots` when there is no room */
    kp_arena arena;
} kp_sieve;

/* Fills a zeroed one within `bytes`. False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_sieve_fill(kp_sieve *sieve, const kp_candidates *const *stores,
                                 size_t store_count, bool is_one_text, size_t bytes);

/* Drops kept rows, and makes the fingerprints of the rest. Any threads may at once. */
void kp_sieve_apply(const kp_sieve *sieve, kp_keys *keys);

void kp_sieve_free(kp_sieve *sieve);

#endif
