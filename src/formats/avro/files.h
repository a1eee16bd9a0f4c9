/* The state of an Avro source: what its headers said, and where its blocks lie. It doesn't change
 * once the source is open. */
#ifndef KP_FORMATS_AVRO_FILES_H
#define KP_FORMATS_AVRO_FILES_H

#include "formats/avro/blocks.h"
#include "formats/avro/schema.h"
#include "io/spool.h"
#include "source/typed_fields.h"

typedef struct kp_avro_file {
    kp_input input;
    kp_avro_header header; /* without its schema's text */
    size_t schema;
} kp_avro_file;

/* A span ends with the block that takes it to this many bytes. */
enum { KP_AVRO_SPAN_SIZE = 256 << 10 };

/* Blocks that follow each other: a worker's task. Blocks are not listed, since each record may have
 * its own. */
typedef struct kp_avro_span {
    size_t file;
    uint64_t offset;
    uint64_t end;
    uint64_t first_row;
    uint64_t rows;
} kp_avro_span;

typedef struct kp_avro_files {
    kp_typed_fields fields;
    kp_avro_file *items;                   /* one for each of the source's files */
    KP_VECTOR(kp_avro_span) spans;         /* of all files, in order */
    KP_VECTOR(kp_schema) schemas;          /* the different ones */
    KP_VECTOR(const kp_avro_node *) roots; /* of those */
    kp_spool spool;
} kp_avro_files;

/* The source's method. */
kp_status kp_avro_read(kp_source *source, const kp_read *read, kp_error *error);

#endif
