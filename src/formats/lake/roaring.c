/* Debian's CRoaring trusts what is in a container, and has no reader of 64 bits for C.
 *
 *   bitmap     u64 buckets; for each, the u32 high bits and a bucket
 *   bucket     u32 cookie; u32 containers, or a bit for each that has runs;
 *              u16 middle bits and u16 count - 1 for each; u32 offsets, at times; the containers
 *   container  u16 numbers; or 65,536 bits; or u16 runs, each a u16 start and a u16 length - 1 */
#include "formats/lake/roaring.h"

#include "base/cursor.h"

enum {
    COOKIE_WITHOUT_RUNS = 12346,
    COOKIE_WITH_RUNS = 12347,
    LEAST_WITH_OFFSETS = 4,
    LARGEST_ARRAY = 4096,
    CONTAINER_SPAN = 1 << 16,
};

/* Any step may follow a failure, and then does no harm. */
typedef struct decoder {
    kp_cursor rest;
    uint64_t *numbers;
    size_t count;
    size_t room;
} decoder;

static void put(decoder *in, uint64_t high, uint64_t low) {
    in->rest.failed |= in->count == in->room || low >= CONTAINER_SPAN ||
                       (in->count > 0 && in->numbers[in->count - 1] >= (high | low));
    if (!in->rest.failed) {
        in->numbers[in->count++] = high | low;
    }
}

static void take_container(decoder *in, uint64_t high, uint64_t count, bool has_runs) {
    const size_t before = in->count;
    if (has_runs) {
        for (uint64_t runs = kp_cursor_fixed(&in->rest, 2); runs > 0 && !in->rest.failed; runs--) {
            const uint64_t start = kp_cursor_fixed(&in->rest, 2);
            const uint64_t last = start + kp_cursor_fixed(&in->rest, 2);
            for (uint64_t low = start; low <= last; low++) {
                put(in, high, low);
            }
        }
    } else if (count <= LARGEST_ARRAY) {
        for (uint64_t index = 0; index < count; index++) {
            put(in, high, kp_cursor_fixed(&in->rest, 2));
        }
    } else {
        for (uint64_t low = 0; low < CONTAINER_SPAN; low += 64) {
            for (uint64_t bits = kp_cursor_fixed(&in->rest, 8); bits != 0; bits &= bits - 1) {
                put(in, high, low + (uint64_t)__builtin_ctzll(bits));
            }
        }
    }
    in->rest.failed |= in->count - before != count;
}

static void take_bucket(decoder *in) {
    const uint64_t high = kp_cursor_fixed(&in->rest, 4) << 32;
    const uint64_t cookie = kp_cursor_fixed(&in->rest, 4);
    const bool may_have_runs = (cookie & UINT16_MAX) == COOKIE_WITH_RUNS;
    in->rest.failed |= !may_have_runs && cookie != COOKIE_WITHOUT_RUNS;
    const uint64_t count = may_have_runs ? (cookie >> 16) + 1 : kp_cursor_fixed(&in->rest, 4);
    const kp_text run_bits = kp_cursor_take(&in->rest, may_have_runs ? (count + 7) / 8 : 0);
    kp_cursor headers = kp_cursor_of(kp_cursor_take(&in->rest, 4 * count));
    (void)kp_cursor_take(&in->rest, !may_have_runs || count >= LEAST_WITH_OFFSETS ? 4 * count : 0);
    for (uint64_t index = 0; index < count && !in->rest.failed; index++) {
        const uint64_t middle = kp_cursor_fixed(&headers, 2) << 16;
        take_container(in, high | middle, kp_cursor_fixed(&headers, 2) + 1,
                       may_have_runs && ((uint8_t)run_bits.data[index / 8] >> index % 8 & 1) != 0);
    }
}

bool kp_roaring_decode(kp_text bytes, uint64_t *numbers, size_t count) {
    decoder in = {.rest = kp_cursor_of(bytes), .room = count};
    in.numbers = numbers;
    for (uint64_t buckets = kp_cursor_fixed(&in.rest, 8); buckets > 0 && !in.rest.failed;
         buckets--) {
        take_bucket(&in);
    }
    return !in.rest.failed && in.count == count && kp_cursor_left(&in.rest) == 0;
}
