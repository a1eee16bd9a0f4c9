#include "formats/parquet/packed_numbers.h"

#include "base/vector.h"

static inline uint64_t bits_at(const uint8_t *bytes, uint64_t bit) {
    uint64_t word = 0;
    memcpy(&word, bytes + bit / 8, sizeof word);
    return word >> bit % 8;
}

kp_runs kp_runs_of(kp_text bytes, uint64_t width) {
    kp_runs runs = {.in = kp_cursor_of(bytes), .width = (unsigned)KP_MIN(width, 32)};
    runs.in.failed = width > 32;
    return runs;
}

kp_runs kp_runs_of_bits(kp_text bytes, unsigned width, bool is_highest_first) {
    return (kp_runs){.in = kp_cursor_of((kp_text){bytes.data, 0}),
                     .width = width,
                     .left = 8 * bytes.size / width,
                     .bits = (const uint8_t *)bytes.data,
                     .is_highest_first = is_highest_first};
}

/* The last run may be padded to 8 numbers, or cut short of them. */
static bool has_run(kp_runs *runs) {
    while (runs->left == 0 && !runs->in.failed) {
        const uint64_t head = kp_cursor_varint(&runs->in);
        const uint64_t count = (uint32_t)(head >> 1);
        if ((head & 1) != 0 && runs->width > 0) {
            const kp_text bytes =
                kp_cursor_take(&runs->in, KP_MIN(count * runs->width, kp_cursor_left(&runs->in)));
            runs->bits = (const uint8_t *)bytes.data;
            runs->bit = 0;
            runs->left = 8 * bytes.size / runs->width;
        } else {
            runs->bits = NULL;
            runs->repeated = (uint32_t)kp_cursor_fixed(&runs->in, (runs->width + 7) / 8);
            runs->left = (head & 1) != 0 ? 8 * count : count;
        }
    }
    return !runs->in.failed;
}

/* Eight numbers fill whole bytes, so with the width known their shifts are constants. */
#define UNPACK_EIGHTS(width)                                                                  \
    case (width):                                                                             \
        for (; at + 8 <= count; at += 8, bytes += (width)) {                                  \
            _Pragma("GCC unroll 8") for (unsigned index = 0; index < 8; index++) {            \
                numbers[at + index] =                                                         \
                    (uint32_t)bits_at(bytes, index * (width)) & UINT32_MAX >> (32 - (width)); \
            }                                                                                 \
        }                                                                                     \
        break
#define UNPACK_FOUR_WIDTHS(from) \
    UNPACK_EIGHTS((from) + 1);   \
    UNPACK_EIGHTS((from) + 2);   \
    UNPACK_EIGHTS((from) + 3);   \
    UNPACK_EIGHTS((from) + 4)

static size_t unpack_eights(const uint8_t *restrict bytes, unsigned width,
                            uint32_t *restrict numbers, size_t count) {
    size_t at = 0;
    switch (width) {
        UNPACK_FOUR_WIDTHS(0);
        UNPACK_FOUR_WIDTHS(4);
        UNPACK_FOUR_WIDTHS(8);
        UNPACK_FOUR_WIDTHS(12);
        UNPACK_FOUR_WIDTHS(16);
    default:
        break;
    }
    return at;
}

static void unpack(kp_runs *runs, uint32_t *numbers, size_t count) {
    const unsigned width = runs->width;
    const uint8_t *bits = runs->bits;
    uint64_t bit = runs->bit;
    runs->bit += count * width;
    for (size_t at = 0; at < count; at++, bit += width) {
        if (runs->is_highest_first) {
            numbers[at] = (uint32_t)(__builtin_bswap64(bits_at(bits + bit / 8, 0)) << bit % 8 >>
                                     (64 - width));
            continue;
        }
        const size_t done =
            bit % 8 == 0 ? unpack_eights(bits + bit / 8, width, numbers + at, count - at - 1) : 0;
        at += done;
        bit += done * width;
        numbers[at] = (uint32_t)bits_at(bits, bit) & UINT32_MAX >> (32 - width);
    }
}

void kp_runs_take(kp_runs *runs, uint32_t *numbers, size_t count) {
    while (count > 0 && has_run(runs)) {
        const size_t taken = (size_t)KP_MIN(runs->left, count);
        const uint32_t repeated = runs->repeated;
        if (runs->bits != NULL) {
            unpack(runs, numbers, taken);
        } else {
            for (size_t at = 0; at < taken; at++) {
                numbers[at] = repeated;
            }
        }
        runs->left -= taken;
        numbers += taken;
        count -= taken;
    }
}

bool kp_runs_take_all(kp_runs *runs, uint32_t number, size_t count) {
    const bool are_all =
        has_run(runs) && runs->bits == NULL && runs->repeated == number && runs->left >= count;
    runs->left -= are_all ? count : 0;
    return are_all;
}

kp_deltas kp_deltas_of(kp_text bytes) {
    kp_deltas deltas = {.in = kp_cursor_of(bytes), .is_first = true};
    const uint64_t block_size = kp_cursor_varint(&deltas.in);
    deltas.miniblock_count = kp_cursor_varint(&deltas.in);
    deltas.left = kp_cursor_varint(&deltas.in);
    deltas.last = (uint64_t)kp_cursor_zigzag(&deltas.in);
    deltas.miniblock_size = block_size / KP_MAX(deltas.miniblock_count, 1);
    deltas.in.failed |= block_size == 0 || block_size > UINT32_MAX ||
                        deltas.miniblock_size % 8 != 0 ||
                        deltas.miniblock_size * deltas.miniblock_count != block_size;
    return deltas;
}

static bool has_miniblock(kp_deltas *deltas) {
    kp_cursor *in = &deltas->in;
    if (deltas->left_here > 0) {
        return true;
    }
    if (deltas->widths.size == 0) {
        deltas->least = (uint64_t)kp_cursor_zigzag(in);
        deltas->widths = kp_cursor_take(in, deltas->miniblock_count);
    }
    if (in->failed) {
        return false;
    }
    deltas->width = (uint8_t)*deltas->widths.data++;
    deltas->widths.size--;
    deltas->left_here = KP_MIN(deltas->miniblock_size, deltas->left);
    /* Some writers don't pad the last one. */
    const kp_text bytes =
        kp_cursor_take(in, KP_MIN(deltas->miniblock_size / 8 * deltas->width, kp_cursor_left(in)));
    deltas->bits = (const uint8_t *)bytes.data;
    deltas->bit = 0;
    in->failed |= deltas->width > 64 || deltas->left_here * deltas->width > 8 * bytes.size;
    return !in->failed;
}

static void add_up(kp_deltas *deltas, int64_t *restrict numbers, size_t count) {
    const unsigned width = deltas->width;
    const uint64_t mask = width == 0 ? 0 : UINT64_MAX >> (64 - width);
    const uint8_t *bits = deltas->bits;
    const uint64_t least = deltas->least;
    uint64_t last = deltas->last;
    uint64_t bit = deltas->bit;
    for (size_t at = 0; at < count; at++, bit += width) {
        const uint64_t delta = width <= 56
                                   ? bits_at(bits, bit)
                                   : (uint32_t)bits_at(bits, bit) | bits_at(bits, bit + 32) << 32;
        last += least + (delta & mask);
        numbers[at] = (int64_t)last;
    }
    deltas->last = last;
    deltas->bit = bit;
}

void kp_deltas_take(kp_deltas *deltas, int64_t *numbers, size_t count) {
    deltas->in.failed |= count > deltas->left;
    while (count > 0 && !deltas->in.failed && (deltas->is_first || has_miniblock(deltas))) {
        const size_t taken = deltas->is_first ? 1 : (size_t)KP_MIN(deltas->left_here, count);
        if (deltas->is_first) {
            *numbers = (int64_t)deltas->last;
        } else {
            add_up(deltas, numbers, taken);
            deltas->left_here -= taken;
        }
        deltas->is_first = false;
        deltas->left -= taken;
        numbers += taken;
        count -= taken;
    }
}
