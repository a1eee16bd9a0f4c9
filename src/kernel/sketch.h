/* Counts different keys in constant memory: exactly, on their real bytes, up to KP_SKETCH_EXACT,
 * and with HyperLogLog beyond. The count depends on the keys and the seed alone. */
#ifndef KP_KERNEL_SKETCH_H
#define KP_KERNEL_SKETCH_H

#include "kernel/keys.h"

enum { KP_SKETCH_EXACT = 1 << 14, KP_SKETCH_BITS = 17 };

/* 1.04 / sqrt(2^17) */
#define KP_SKETCH_STANDARD_ERROR 0.00288

/* One for each thread. A zeroed one is empty. */
typedef struct kp_sketch {
    size_t most_bytes; /* of the values; 0 for any number */
    bool lacks_bytes;  /* they took more, so only their fingerprints are kept */
    uint64_t rows;
    uint8_t *registers;
    struct kp_sketch_value *values; /* NULL once there are too many */
    size_t value_count;
    kp_arena arena;
} kp_sketch;

/* Takes the kept rows of loaded keys. False when out of memory. */
KP_MUST_CHECK bool kp_sketch_add(kp_sketch *sketch, kp_keys *keys);

/* False when out of memory. */
KP_MUST_CHECK bool kp_sketch_merge(kp_sketch *sketch, const kp_sketch *other);

/* False once it has proved that there are more than KP_SKETCH_EXACT keys. */
static inline bool kp_sketch_has_few(const kp_sketch *sketch) {
    return sketch->value_count <= KP_SKETCH_EXACT;
}

static inline bool kp_sketch_is_exact(const kp_sketch *sketch) {
    return kp_sketch_has_few(sketch) && !sketch->lacks_bytes;
}

uint64_t kp_sketch_count(const kp_sketch *sketch);

void kp_sketch_free(kp_sketch *sketch);

#endif
