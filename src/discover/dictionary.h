/* Numbers a column's different values from 1, exactly. NULL is 0. */
#ifndef KP_DISCOVER_DICTIONARY_H
#define KP_DISCOVER_DICTIONARY_H

#include "base/arena.h"
#include "base/vector.h"
#include "value/batch.h"

/* Set the first two members of a zeroed one. */
typedef struct kp_dictionary {
    kp_kind kind;
    uint64_t seed;

    uint32_t count;
    size_t bytes;             /* that it has taken */
    KP_VECTOR(kp_text) texts; /* by code, less one; none for KP_KIND_FIXED */
    struct kp_dictionary_slot *slots;
    unsigned slot_bits;
    kp_arena arena;
} kp_dictionary;

/* False when out of memory. */
KP_MUST_CHECK bool kp_dictionary_encode(kp_dictionary *dictionary, const kp_column *column,
                                        size_t count, uint32_t *codes);

void kp_dictionary_free(kp_dictionary *dictionary);

#endif
