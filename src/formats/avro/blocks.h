/* The framing of an Avro object container file.
 *
 *     file  = "Obj\1", a map of metadata, a sync marker of 16 bytes, then blocks
 *     block = its count of records, its size in bytes, the packed records, the sync marker
 *
 * Messages of KP_ERROR_DATA don't name the file. */
#ifndef KP_FORMATS_AVRO_BLOCKS_H
#define KP_FORMATS_AVRO_BLOCKS_H

#include "io/codec.h"
#include "io/input.h"
#include "value/legacy_calendar.h"

enum { KP_AVRO_SYNC_SIZE = 16 };

/* Records of nulls alone take no bytes, so nothing else bounds their count. */
enum { KP_AVRO_MOST_EMPTY_ROWS = 1 << 24 };

typedef struct kp_avro_header {
    kp_text schema;
    kp_calendar calendar;
    kp_packing packing;
    bool is_snappy;
    char sync[KP_AVRO_SYNC_SIZE];
    uint64_t size;
} kp_avro_header;

typedef struct kp_avro_block {
    uint64_t rows;
    uint64_t offset; /* of its packed records */
    uint64_t size;   /* of those */
} kp_avro_block;

/* One thread's hold on files. It is ready once `memory_limit` is set. */
typedef struct kp_avro_reader {
    size_t memory_limit; /* for a header, a packed block, or a codec's window */
    size_t read_ahead;   /* the bytes worth reading at once, where blocks are small */
    kp_input_reader reader;
    const kp_input *input; /* that `window` is a part of */
    uint64_t window_start;
    kp_buffer window;
    kp_codec *codecs[KP_DEFLATE + 1];
} kp_avro_reader;

/* The header's texts last until the reader's next call. */
KP_MUST_CHECK kp_status kp_avro_header_read(kp_avro_reader *reader, const kp_input *input,
                                            kp_avro_header *header, kp_error *error);

/* Finds the block at `*offset`, which is within the input, and moves that past its sync marker. */
KP_MUST_CHECK kp_status kp_avro_block_find(kp_avro_reader *reader, const kp_input *input,
                                           const kp_avro_header *header, uint64_t *offset,
                                           kp_avro_block *block, kp_error *error);

/* Appends the block's records. Outgrowing the buffer's `most` sets its `is_over`, and fails. */
KP_MUST_CHECK kp_status kp_avro_block_unpack(kp_avro_reader *reader, const kp_input *input,
                                             const kp_avro_header *header, kp_avro_block block,
                                             kp_buffer *records, kp_error *error);

/* Frees what it holds, and leaves it ready. */
void kp_avro_reader_close(kp_avro_reader *reader);

#define KP_FAIL_AVRO_DAMAGED(error, what) \
    KP_FAIL(error, KP_ERROR_DATA, "it is damaged: " what "; get the file again")
#define KP_FAIL_AVRO_TOO_MANY(error) \
    KP_FAIL_AVRO_DAMAGED(error, "it claims more records than its bytes can hold")
#define KP_FAIL_AVRO_SURPLUS(error) \
    KP_FAIL_AVRO_DAMAGED(error, "a block has more bytes than its count of records takes")

#endif
