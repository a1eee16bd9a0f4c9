/* A page's values in any encoding, as their physical type. Booleans, integers and floats become
 * numbers, a float as the bits of a double; all else becomes texts. */
#ifndef KP_FORMATS_PARQUET_ENCODINGS_H
#define KP_FORMATS_PARQUET_ENCODINGS_H

#include "formats/parquet/packed_numbers.h"
#include "formats/parquet/schema.h"
#include "value/column.h"

typedef struct kp_decoder {
    const kp_schema_node *leaf;
    int64_t encoding;
    kp_cursor in;
    kp_runs runs;       /* booleans, or a dictionary's codes */
    kp_deltas numbers;  /* or the lengths of texts, or of their suffixes */
    kp_deltas prefixes; /* the bytes that each text shares with the one before */
    size_t taken;       /* of BYTE_STREAM_SPLIT, or where values are found by their numbers */
    bool is_scattered;  /* the texts that it gives have others between them */

    /* At least the longest text of a page that repeats bytes, and so may swell; else 0. */
    size_t longest;
    char *previous; /* for DELTA_BYTE_ARRAY, the caller gives it room for `longest` */
    size_t previous_size;
} kp_decoder;

static inline bool kp_decodes_numbers(const kp_schema_node *leaf) {
    return leaf->physical != KP_PHYSICAL_INT96 && leaf->physical < KP_PHYSICAL_BYTES;
}

static inline bool kp_decodes_codes(const kp_decoder *decoder) {
    return decoder->encoding == KP_ENCODING_RLE_DICTIONARY ||
           decoder->encoding == KP_ENCODING_PLAIN_DICTIONARY;
}

/* `bytes` hold at most `slots` values, and must stay until the last is taken. */
KP_MUST_CHECK kp_status kp_decoder_begin(kp_decoder *decoder, const kp_schema_node *leaf,
                                         int64_t encoding, kp_text bytes, uint64_t slots,
                                         kp_error *error);

/* Fills the first `count` of `values`, which has room for `room`. Texts lie in the page, one after
 * another, or else in the arena; so may numbers. Not for a dictionary's codes, which are in `runs`.
 */
KP_MUST_CHECK kp_status kp_decoder_take(kp_decoder *decoder, size_t count, size_t room,
                                        kp_arena *arena, kp_column_builder *values,
                                        kp_error *error);

/* Likewise from the bytes of each value of a PLAIN page. */
KP_MUST_CHECK kp_status kp_decoder_adopt(kp_decoder *decoder, const kp_text *found, size_t count,
                                         size_t room, kp_arena *arena, kp_column_builder *values,
                                         kp_error *error);

/* Takes up to `most` texts that each follow their size, and tells how many lay whole in a page's
 * cursor. `texts` may be NULL. */
size_t kp_take_sized(kp_cursor *in, kp_text *texts, size_t most);

#define KP_FAIL_VALUES(error) KP_FAIL_DAMAGED(error, "a page's values are malformed, or too few")

#endif
