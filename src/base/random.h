/* Bits that differ from run to run, for seeds and temporary names. */
#ifndef KP_BASE_RANDOM_H
#define KP_BASE_RANDOM_H

#include <stdint.h>
#include <unistd.h>

/* No result depends on them, so a failure only leaves them 0. */
static inline uint64_t kp_random(void) {
    uint64_t bits = 0;
    return getentropy(&bits, sizeof bits) == 0 ? bits : 0;
}

#endif
