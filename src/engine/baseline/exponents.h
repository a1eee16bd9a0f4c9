/* A baseline may hold a large integer of JSON with an exponent, "1e22", where its key has all the
 * digits. The copies of such a line are allowed once, to either spelling. */
#ifndef KP_ENGINE_BASELINE_EXPONENTS_H
#define KP_ENGINE_BASELINE_EXPONENTS_H

#include "base/text_index.h"
#include "engine/baseline/baseline.h"

/* A zeroed one is empty. */
typedef struct kp_exponents {
    kp_text_index copies; /* that are left, by the key with all its digits */
    kp_arena arena;
    kp_buffer key;
} kp_exponents;

KP_MUST_CHECK kp_status kp_exponents_gather(kp_exponents *exponents, const kp_baseline_entry *entry,
                                            kp_error *error);

/* Corrects the `known` copies of a key that has `count`. False when out of memory. */
KP_MUST_CHECK bool kp_exponents_allow(kp_exponents *exponents, kp_text key, uint64_t count,
                                      uint64_t *known);

void kp_exponents_free(kp_exponents *exponents);

#endif
