/* The numbers that parquet.thrift gives to its enums and to the members of its LogicalType. */
#ifndef KP_FORMATS_PARQUET_FORMAT_H
#define KP_FORMATS_PARQUET_FORMAT_H

#include "base/error.h"

#define KP_PARQUET_MAGIC "PAR1"

/* Our own limit, in elements on the way to a leaf. So a level fits in a byte. */
enum { KP_DEEPEST_SCHEMA = 250 };

typedef enum kp_physical_type {
    KP_PHYSICAL_BOOLEAN,
    KP_PHYSICAL_INT32,
    KP_PHYSICAL_INT64,
    KP_PHYSICAL_INT96,
    KP_PHYSICAL_FLOAT,
    KP_PHYSICAL_DOUBLE,
    KP_PHYSICAL_BYTES,
    KP_PHYSICAL_FIXED_BYTES,
} kp_physical_type;

enum { KP_REQUIRED, KP_OPTIONAL, KP_REPEATED };

enum {
    KP_LOGICAL_STRING = 1,
    KP_LOGICAL_MAP,
    KP_LOGICAL_LIST,
    KP_LOGICAL_ENUM,
    KP_LOGICAL_DECIMAL,
    KP_LOGICAL_DATE,
    KP_LOGICAL_TIME,
    KP_LOGICAL_TIMESTAMP,
    KP_LOGICAL_INTERVAL, /* reserved: only the converted type says it */
    KP_LOGICAL_INTEGER,
    KP_LOGICAL_NULL,
    KP_LOGICAL_JSON,
    KP_LOGICAL_BSON,
    KP_LOGICAL_UUID,
    KP_LOGICAL_FLOAT16,
    KP_LOGICAL_VARIANT,
    KP_LOGICAL_GEOMETRY,
    KP_LOGICAL_GEOGRAPHY,
};

enum { KP_TIME_MILLIS = 1, KP_TIME_MICROS, KP_TIME_NANOS };

enum {
    KP_ENCODING_PLAIN,
    KP_ENCODING_PLAIN_DICTIONARY = 2,
    KP_ENCODING_RLE,
    KP_ENCODING_BIT_PACKED,
    KP_ENCODING_DELTA_BINARY_PACKED,
    KP_ENCODING_DELTA_LENGTH_BYTE_ARRAY,
    KP_ENCODING_DELTA_BYTE_ARRAY,
    KP_ENCODING_RLE_DICTIONARY,
    KP_ENCODING_BYTE_STREAM_SPLIT,
};

enum {
    KP_CODEC_NONE,
    KP_CODEC_SNAPPY,
    KP_CODEC_GZIP,
    KP_CODEC_LZO,
    KP_CODEC_BROTLI,
    KP_CODEC_LZ4,
    KP_CODEC_ZSTD,
    KP_CODEC_LZ4_RAW,
};

enum { KP_PAGE_DATA, KP_PAGE_INDEX, KP_PAGE_DICTIONARY, KP_PAGE_DATA_V2 };

/* `what` is a literal format. */
#define KP_FAIL_DAMAGED(error, what, ...)                                                  \
    KP_FAIL(error, KP_ERROR_DATA, what "; the file is damaged, so copy or write it again", \
            ##__VA_ARGS__)

#endif
