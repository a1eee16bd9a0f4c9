/* A Parquet file's footer: what its rows are, and where.
 *
 *     PAR1  row group ...  [page indexes, Bloom filters]  footer  its size (4 bytes)  PAR1
 *
 * A row group has a chunk of pages for each leaf of the schema. Statistics and sort orders are
 * never read, so none can decide a verdict. */
#ifndef KP_FORMATS_PARQUET_FOOTER_H
#define KP_FORMATS_PARQUET_FOOTER_H

#include "base/arena.h"
#include "base/vector.h"
#include "formats/parquet/thrift.h"
#include "io/input.h"
#include "value/legacy_calendar.h"

typedef struct kp_row_group {
    size_t file;
    uint64_t first_row; /* in its file */
    uint64_t rows;
    uint64_t offset; /* of its entry in the footer */
    kp_text entry;   /* no `data` once the footer is dropped */
} kp_row_group;

typedef KP_VECTOR(kp_row_group) kp_row_groups;

/* The texts lie in `bytes`, which the next read reuses. Free it at the end. */
typedef struct kp_footer {
    kp_buffer bytes;
    kp_text schema; /* the elements, one after another */
    size_t element_count;
    size_t chunk_count;   /* in each row group; SIZE_MAX when there is none */
    kp_text arrow_schema; /* or no `data` */
    kp_text collated;     /* Spark's schema in JSON, if it names a collation */
    kp_text geo;          /* GeoParquet's JSON, or no `data` */
    bool is_from_spark;
    kp_calendar calendar;
    uint64_t rows;
    uint64_t data_end;  /* where it starts */
    uint64_t unclaimed; /* the bytes before that, after all that it points at */
} kp_footer;

/* Expects a footer of up to `most_bytes`, if the input is one that waits. */
KP_MUST_CHECK kp_status kp_footer_expect(kp_input_reader *reader, const kp_input *input,
                                         size_t most_bytes, kp_error *error);

/* Expects what else reading its footer takes, if the file is like the one that had this footer. */
KP_MUST_CHECK kp_status kp_footer_expect_like(const kp_footer *footer, const kp_input *input,
                                              kp_error *error);

/* Appends the row groups that have rows. A footer of over `most_bytes` is refused. */
KP_MUST_CHECK kp_status kp_footer_read(kp_input_reader *reader, const kp_input *input,
                                       size_t most_bytes, kp_footer *footer, kp_row_groups *groups,
                                       kp_error *error);

typedef struct kp_chunk {
    int64_t physical;
    int64_t codec;
    uint64_t rows;  /* of its row group */
    uint64_t slots; /* its values and its NULLs */
    uint64_t start;
    uint64_t size;
    uint64_t index_start; /* of its offset index, which has no size when there is none */
    uint64_t index_size;
} kp_chunk;

/* False unless a row group's entry has just `count` chunks. */
KP_MUST_CHECK bool kp_row_group_chunks(kp_text entry, kp_chunk *chunks, size_t count);

#endif
