/* Parquet's two encodings of integers in few bits. Each is decoded a piece at a time, in a page
 * with KP_PAGE_PADDING. At bytes that are malformed or too few, `in.failed` is set, and the output
 * is undefined. */
#ifndef KP_FORMATS_PARQUET_PACKED_NUMBERS_H
#define KP_FORMATS_PARQUET_PACKED_NUMBERS_H

#include "base/cursor.h"

/* RLE: runs of one number, and runs of bit-packed ones. For levels, dictionary codes and booleans.
 */
typedef struct kp_runs {
    kp_cursor in;
    unsigned width;
    uint64_t left;     /* in this run */
    uint32_t repeated; /* its number, unless it has `bits` */
    const uint8_t *bits;
    uint64_t bit;
    bool is_highest_first; /* the BIT_PACKED of early writers */
} kp_runs;

kp_runs kp_runs_of(kp_text bytes, uint64_t width);

/* One run of bit-packed numbers, with no head. */
kp_runs kp_runs_of_bits(kp_text bytes, unsigned width, bool is_highest_first);

/* Gives the greatest of them. */
uint32_t kp_runs_take(kp_runs *runs, uint32_t *numbers, size_t count);

void kp_runs_pass(kp_runs *runs, uint64_t count);

/* Takes numbers of one bit each as bits of zeroed words, of which one more may be written. */
void kp_runs_take_bits(kp_runs *runs, uint64_t *words, size_t count);

/* Takes `count` numbers only if one run says that they are all `number`. */
bool kp_runs_take_all(kp_runs *runs, uint32_t number, size_t count);

/* DELTA_BINARY_PACKED: the first number, then blocks of differences. A block has its least, and
 * miniblocks of what each exceeds that by, each in a width of its own. Sums wrap. */
typedef struct kp_deltas {
    kp_cursor in;
    uint64_t miniblock_count;
    uint64_t miniblock_size;
    uint64_t left; /* in all */
    uint64_t last;
    bool is_first;

    uint64_t least;
    kp_text widths; /* of the block's miniblocks to come */
    unsigned width;
    uint64_t left_here;
    const uint8_t *bits;
    uint64_t bit;
} kp_deltas;

kp_deltas kp_deltas_of(kp_text bytes);

/* Once none is left, `in` is at what follows them. */
void kp_deltas_take(kp_deltas *deltas, int64_t *numbers, size_t count);

#endif
