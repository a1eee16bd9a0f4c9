/* The `normalize` options, and noticing text that they would change. */
#ifndef KP_KERNEL_NORMALIZE_H
#define KP_KERNEL_NORMALIZE_H

#include "base/arena.h"
#include "base/ascii.h"

/* One for each thread. A zeroed one is ready. */
typedef struct kp_normalizer {
    /* Of the first 65,536 characters: whether NFC leaves it alone, whatever is beside it. */
    uint64_t known[1024];
    uint64_t stable[1024];
    kp_buffer scratch;
} kp_normalizer;

/* Applies the KP_NORMALIZE_ `options` to a text, or to each text within a nested value. A changed
 * value is kept in `arena`. False when out of memory. */
KP_MUST_CHECK bool kp_normalize(kp_normalizer *normalizer, unsigned options, kp_text *value,
                                kp_arena *arena);

/* Beside the KP_NORMALIZE_ bits: a text starts with a byte-order mark, as after `cat a.csv b.csv`.
 */
enum { KP_UNTIDY_MARK = 8 };

/* Which of the `options` (trim, NFC and that mark) apply to a value that is not NULL. */
unsigned kp_untidy(kp_normalizer *normalizer, unsigned options, kp_text value);

/* A quick test that none does, which NULL passes too. */
static inline bool kp_is_surely_tidy(kp_text value, bool is_known_ascii) {
    return value.size == 0 || (value.data[0] > ' ' && value.data[value.size - 1] > ' ' &&
                               (is_known_ascii || kp_text_is_ascii(value)));
}

void kp_normalizer_free(kp_normalizer *normalizer);

#endif
