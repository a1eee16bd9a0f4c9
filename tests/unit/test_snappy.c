/* Snappy's decoder against one that goes byte by byte, on sound and damaged elements. */
#include "base/vector.h"
#include "io/snappy.h"
#include "seeded.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MOST_BYTES = 6000, ROOM = 4 * MOST_BYTES };

typedef struct sample {
    uint8_t bytes[ROOM];
    size_t packed_size;
    size_t size;
} sample;

static void put(sample *own, size_t number, size_t bytes) {
    for (size_t byte = 0; byte < bytes; byte++) {
        own->bytes[own->packed_size++] = (uint8_t)(number >> 8 * byte);
    }
}

static void put_literal(sample *own, size_t length, uint64_t *seed) {
    const size_t bytes = length > 60 || one_in(seed, 50) ? 1 + below(seed, 3) + (length > 256) : 0;
    put(own, (bytes > 0 ? 59 + bytes : length - 1) << 2, 1);
    put(own, length - 1, bytes);
    for (size_t at = 0; at < length; at++) {
        put(own, below(seed, 256), 1);
    }
    own->size += length;
}

static void put_copy(sample *own, size_t length, size_t offset, uint64_t *seed) {
    if (length >= 4 && length < 12 && offset < 2048 && !one_in(seed, 8)) {
        put(own, offset >> 8 << 5 | (length - 4) << 2 | 1 | (offset & 255) << 8, 2);
    } else {
        const bool is_far = one_in(seed, 30);
        put(own, (length - 1) << 2 | (2 + is_far) | offset << 8, is_far ? 5 : 3);
    }
    own->size += length;
}

/* Each sample has its own habits, as a column does. */
static void make(sample *own, uint64_t *seed) {
    static const size_t literals[] = {2, 9, 40, 400};
    static const size_t copies[] = {8, 18, 36, 64};
    static const size_t offsets[] = {9, 40, MOST_BYTES};
    const size_t longest_literal = ANY_OF(seed, literals);
    const size_t longest_copy = ANY_OF(seed, copies);
    const size_t farthest = ANY_OF(seed, offsets);
    const bool has_numbers = one_in(seed, 3);
    own->packed_size = own->size = 0;
    for (const size_t size = below(seed, MOST_BYTES); own->size < size;) {
        if (own->size == 0 || one_in(seed, 2)) {
            put_literal(own, 1 + below(seed, longest_literal), seed);
        }
        const size_t offset = has_numbers && !one_in(seed, 10) ? 8 : 1 + below(seed, farthest);
        put_copy(own, 1 + below(seed, longest_copy), KP_MIN(offset, own->size), seed);
        const size_t changed = below(seed, 4);
        for (size_t left = has_numbers && own->size >= 8 ? below(seed, 12) : 0; left > 0; left--) {
            put_copy(own, 8 - changed, 8, seed);
            if (changed > 0) {
                put_literal(own, changed, seed);
            }
        }
    }
}

static size_t take(const sample *own, size_t *at, size_t bytes) {
    size_t number = 0;
    for (size_t byte = 0; byte < bytes; byte++, ++*at) {
        number |= (size_t)own->bytes[*at] << 8 * byte;
    }
    return number;
}

static bool unpack_slowly(const sample *own, uint8_t *out) {
    size_t made = 0;
    size_t at = 0;
    while (at < own->packed_size) {
        const size_t tag = take(own, &at, 1);
        const size_t kind = tag & 3;
        size_t length = kind == 1 ? (tag >> 2 & 7) + 4 : (tag >> 2) + 1;
        length = kind == 0 && length > 60 ? take(own, &at, length - 60) + 1 : length;
        const size_t offset = take(own, &at, kind + (kind == 3)) | (kind == 1 ? tag >> 5 << 8 : 0);
        if (made + length > own->size || (kind != 0 && (offset == 0 || offset > made))) {
            return false;
        }
        for (; length > 0; length--, made++) {
            out[made] = kind == 0 ? own->bytes[at++] : out[made - offset];
        }
    }
    return at == own->packed_size && made == own->size;
}

/* Each piece has an allocation of its own, so that a sanitizer sees any byte beyond its padding. */
static bool unpack_in_pieces(const sample *own, size_t longest, kp_snappy stream, uint64_t *seed) {
    size_t at = 0;
    while (at < own->packed_size && stream.made < own->size) {
        const size_t wanted = 1 + below(seed, longest);
        const size_t goal = stream.made + 1 + below(seed, longest);
        const size_t size = KP_MIN(wanted, own->packed_size - at);
        char *piece = malloc(size + KP_SNAPPY_PADDING);
        assert_non_null(piece);
        memcpy(piece, own->bytes + at, size + KP_SNAPPY_PADDING);
        const size_t taken =
            kp_snappy_continue(&stream, (kp_text){piece, size}, KP_MIN(goal, own->size));
        free(piece);
        if (taken == SIZE_MAX) {
            return false;
        }
        at += taken;
    }
    return at == own->packed_size && stream.made == own->size && stream.literal_left == 0;
}

static void any_elements_unpack_as_they_do_byte_by_byte(void **state) {
    (void)state;
    static const size_t pieces[] = {10, 300, 100000};
    static sample own;
    static uint8_t expected[ROOM];
    for (uint64_t round = 0; round < 6000; round++) {
        uint64_t seed = round;
        make(&own, &seed);
        if (round % 2 == 1 && own.size > 0) {
            const size_t place = below(&seed, own.packed_size);
            own.bytes[place] ^= (uint8_t)(1 << below(&seed, 8));
            own.packed_size -= one_in(&seed, 20);
        }
        const bool is_sound = unpack_slowly(&own, expected);
        assert_true(is_sound || round % 2 == 1);
        char *out = malloc(own.size + KP_SNAPPY_PADDING);
        assert_non_null(out);
        const size_t longest = ANY_OF(&seed, pieces);
        assert_int_equal(unpack_in_pieces(&own, longest, (kp_snappy){.out = out}, &seed), is_sound);
        assert_memory_equal(out, expected, is_sound ? own.size : 0);
        free(out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_elements_unpack_as_they_do_byte_by_byte)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
