/* Two passes of a radix sort on the highest bits that differ leave few numbers out of place. */
#include "kernel/fingerprint_sort.h"

#include "base/bits.h"
#include "base/vector.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW = 24 };

static void deal(const uint64_t *from, size_t count, unsigned shift, uint64_t *to) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t index = 0; index < count; index++) {
        starts[(from[index] >> shift) % DIGITS + 1]++;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t index = 0; index < count; index++) {
        to[starts[(from[index] >> shift) % DIGITS]++] = from[index];
    }
}

static void insert_each(uint64_t *numbers, size_t count) {
    for (size_t index = 1; index < count; index++) {
        const uint64_t moved = numbers[index];
        size_t at = index;
        for (; at > 0 && numbers[at - 1] > moved; at--) {
            numbers[at] = numbers[at - 1];
        }
        numbers[at] = moved;
    }
}

void kp_sort_fingerprints(uint64_t *fingerprints, size_t count, uint64_t *spare) {
    uint64_t differing = 0;
    for (size_t index = 0; count > FEW && index < count; index++) {
        differing |= fingerprints[index] ^ fingerprints[0];
    }
    if (differing == 0) {
        insert_each(fingerprints, count);
        return;
    }
    const unsigned shift = KP_MAX(kp_bit_width(differing), 2U * DIGIT_BITS) - 2 * DIGIT_BITS;
    deal(fingerprints, count, shift, spare);
    deal(spare, count, shift + DIGIT_BITS, fingerprints);
    /* Those that share both digits are left, and lie together if they are many. */
    for (size_t start = 0; start + FEW < count; start++) {
        if (fingerprints[start] >> shift == fingerprints[start + FEW] >> shift) {
            const uint64_t digits = fingerprints[start] >> shift;
            const size_t size =
                KP_BISECT(at, count - start, fingerprints[start + at] >> shift == digits);
            kp_sort_fingerprints(fingerprints + start, size, spare);
            start += size - 1;
        }
    }
    insert_each(fingerprints, count);
}

size_t kp_drop_repeats(uint64_t *fingerprints, size_t count) {
    size_t kept = count > 0;
    for (size_t index = 1; index < count; index++) {
        fingerprints[kept] = fingerprints[index];
        kept += fingerprints[kept] != fingerprints[kept - 1];
    }
    return kept;
}
