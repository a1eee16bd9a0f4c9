/* Random numbers that are the same on every run and machine (SplitMix64). */
#ifndef KP_TESTS_SEEDED_H
#define KP_TESTS_SEEDED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t below(uint64_t *seed, size_t end) {
    uint64_t mixed = *seed += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (mixed ^ mixed >> 31) % end;
}

static inline bool one_in(uint64_t *seed, size_t count) {
    return below(seed, count) == 0;
}

#define ANY_OF(seed, array) ((array)[below(seed, sizeof(array) / sizeof((array)[0]))])

#endif
