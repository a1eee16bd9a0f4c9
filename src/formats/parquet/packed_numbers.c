#include "formats/parquet/packed_numbers.h"

#include "base/vector.h"
#include "base/wide.h"

KP_INLINE uint64_t bits_at(const uint8_t *bytes, uint64_t bit) {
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
KP_INLINE bool has_run(kp_runs *runs) {
    kp_cursor *in = &runs->in;
    const unsigned width = runs->width;
    while (runs->left == 0 && !in->failed) {
        const uint64_t head = in->at < in->end && *in->at < 0x80 ? *in->at++ : kp_cursor_varint(in);
        const uint64_t count = (uint32_t)(head >> 1);
        const size_t left = (size_t)(in->end - in->at);
        if ((head & 1) != 0 && width > 0) {
            runs->bits = in->at;
            runs->bit = 0;
            runs->left = count * width <= left ? 8 * count : 8 * left / width;
            in->at += KP_MIN(count * width, left);
        } else {
            const size_t size = (width + 7) / 8;
            runs->bits = NULL;
            runs->repeated = (uint32_t)(bits_at(in->at, 0) & ~(UINT64_MAX << 8 * size));
            runs->left = (head & 1) != 0 ? 8 * count : count;
            in->failed |= size > left;
            in->at += KP_MIN(size, left);
        }
    }
    return !in->failed;
}

typedef uint32_t eight_numbers __attribute__((vector_size(32), aligned(4), may_alias));

/* Eight numbers fill whole bytes. So with the width known, their shifts are constants; and where
 * four lie within 32 bits, one vector shifts all eight. */
KP_INLINE void unpack_eights_of(unsigned width, const uint8_t *restrict bytes,
                                uint32_t *restrict numbers, size_t count) {
    const uint32_t mask = UINT32_MAX >> (32 - width);
    const uint32_t half = width <= 4 ? 0 : 4 * width;
    const eight_numbers shifts = (eight_numbers){0, 1, 2, 3, 4, 5, 6, 7} * width -
                                 (eight_numbers){0, 0, 0, 0, half, half, half, half};
    for (size_t at = 0; at < count; at += 8, bytes += width) {
        if (width <= 8) {
            const uint32_t low = (uint32_t)bits_at(bytes, 0);
            const uint32_t high = (uint32_t)bits_at(bytes, half);
            const eight_numbers words = {low, low, low, low, high, high, high, high};
            *(eight_numbers *)(numbers + at) = words >> shifts & mask;
            continue;
        }
#pragma GCC unroll 8
        for (size_t index = 0; index < 8; index++) {
            numbers[at + index] = (uint32_t)bits_at(bytes, index * width) & mask;
        }
    }
}

#define WIDTH(width)                                    \
    case (width):                                       \
        unpack_eights_of(width, bytes, numbers, count); \
        return count
#define FOUR_WIDTHS(from) \
    WIDTH((from) + 1);    \
    WIDTH((from) + 2);    \
    WIDTH((from) + 3);    \
    WIDTH((from) + 4)

/* Gives how many it made. */
KP_INLINE size_t unpack_eights(const uint8_t *bytes, unsigned width, uint32_t *numbers,
                               size_t count) {
    count -= count % 8;
    switch (width) {
        FOUR_WIDTHS(0);
        FOUR_WIDTHS(4);
        FOUR_WIDTHS(8);
        FOUR_WIDTHS(12);
        FOUR_WIDTHS(16);
    default:
        return 0;
    }
}

KP_INLINE void unpack(kp_runs *runs, uint32_t *numbers, size_t count) {
    const unsigned width = runs->width;
    const uint8_t *bits = runs->bits;
    const uint64_t first = runs->bit;
    runs->bit += count * width;
    for (size_t at = 0; at < count;) {
        const uint64_t bit = first + at * width;
        const size_t done = bit % 8 == 0 && !runs->is_highest_first
                                ? unpack_eights(bits + bit / 8, width, numbers + at, count - at)
                                : 0;
        if (done > 0) {
            at += done;
        } else if (runs->is_highest_first) {
            numbers[at++] = (uint32_t)(__builtin_bswap64(bits_at(bits + bit / 8, 0)) << bit % 8 >>
                                       (64 - width));
        } else {
            numbers[at++] = (uint32_t)bits_at(bits, bit) & UINT32_MAX >> (32 - width);
        }
    }
}

KP_WIDE static uint32_t take_numbers(kp_runs *runs, uint32_t *numbers, size_t count) {
    size_t done = 0;
    while (done < count && has_run(runs)) {
        const size_t taken = (size_t)KP_MIN(runs->left, count - done);
        const uint32_t repeated = runs->repeated;
        if (runs->bits != NULL) {
            unpack(runs, numbers + done, taken);
        } else {
            for (size_t at = 0; at < taken; at++) {
                numbers[done + at] = repeated;
            }
        }
        runs->left -= taken;
        done += taken;
    }
    uint32_t most = 0;
    for (size_t at = 0; at < done; at++) {
        most = KP_MAX(most, numbers[at]);
    }
    return most;
}

uint32_t kp_runs_take(kp_runs *runs, uint32_t *numbers, size_t count) {
    return take_numbers(runs, numbers, count);
}

void kp_runs_pass(kp_runs *runs, uint64_t count) {
    while (count > 0 && has_run(runs)) {
        const uint64_t taken = KP_MIN(runs->left, count);
        runs->bit += taken * runs->width;
        runs->left -= taken;
        count -= taken;
    }
}

enum { BITS_OF_A_LOAD = 56 };

static inline void put_bits(uint64_t *words, size_t at, uint64_t bits, size_t count) {
    bits &= ~(UINT64_MAX << count);
    words[at / 64] |= bits << at % 64;
    words[at / 64 + 1] = bits >> 1 >> (63 - at % 64);
}

/* Scattered NULLs make short runs whose kinds can't be predicted, so no branch is on the kind. */
static size_t take_short_runs(kp_cursor *in, uint64_t *words, size_t done, size_t count) {
    const uint8_t *at = in->at;
    while (count - done >= 64 && in->end - at > 8) {
        const uint64_t head = *at;
        const uint64_t bits = bits_at(at + 1, 0);
        const uint64_t is_packed = -(head & 1); /* all ones, or none */
        const size_t taken = head >> 1 << (3 & is_packed);
        if (taken >= 64 || (bits & 0xfe & ~is_packed) != 0) {
            break;
        }
        put_bits(words, done, (bits & is_packed) | (-(bits & 1) & ~is_packed), taken);
        at += 2 + (((head >> 1) - 1) & is_packed);
        done += taken;
    }
    in->at = at;
    return done;
}

void kp_runs_take_bits(kp_runs *runs, uint64_t *words, size_t count) {
    for (size_t done = 0; done < count && has_run(runs);) {
        const size_t taken = (size_t)KP_MIN(KP_MIN(runs->left, count - done), BITS_OF_A_LOAD);
        runs->in.failed |= runs->bits == NULL && runs->repeated > 1;
        put_bits(words, done,
                 runs->bits != NULL ? bits_at(runs->bits, runs->bit) : -(uint64_t)runs->repeated,
                 taken);
        runs->bit += taken;
        runs->left -= taken;
        done += taken;
        done = runs->left == 0 ? take_short_runs(&runs->in, words, done, count) : done;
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
