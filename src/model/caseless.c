#include "model/caseless.h"

#include <strings.h>
#include <xxhash.h>

enum { STEP = 64, CASE_BIT = 0x20 };

static uint64_t hash(kp_text text, uint64_t seed) {
    char folded[STEP];
    for (size_t at = 0; at < text.size; at += STEP) {
        size_t size = 0;
        for (; size < STEP && at + size < text.size; size++) {
            folded[size] = (char)(text.data[at + size] | CASE_BIT);
        }
        seed = XXH3_64bits_withSeed(folded, size, seed);
    }
    return seed;
}

static bool equal(kp_text a, kp_text b) {
    return a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

const kp_collation kp_caseless = {hash, equal};
