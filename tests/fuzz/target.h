/* What a fuzz target defines, and how it fails. */
#ifndef KP_TESTS_FUZZ_TARGET_H
#define KP_TESTS_FUZZ_TARGET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline void require(bool holds) {
    if (!holds) {
        abort();
    }
}

#endif
