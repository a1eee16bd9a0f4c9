/* An Avro schema: how its values are encoded, and the types that they have here. */
#ifndef KP_FORMATS_AVRO_SCHEMA_H
#define KP_FORMATS_AVRO_SCHEMA_H

#include "base/arena.h"
#include "value/type.h"

#include <stdint.h>

typedef enum kp_avro_kind {
    KP_AVRO_NULL,
    KP_AVRO_BOOLEAN,
    KP_AVRO_INT,
    KP_AVRO_LONG,
    KP_AVRO_FLOAT,
    KP_AVRO_DOUBLE,
    KP_AVRO_BYTES,
    KP_AVRO_STRING,
    KP_AVRO_FIXED,
    KP_AVRO_ENUM,
    KP_AVRO_ARRAY,
    KP_AVRO_MAP,
    KP_AVRO_RECORD,
    KP_AVRO_UNION,
    KP_AVRO_RECURSION, /* a record within itself, which no kp_type describes: it is read as JSON */
} kp_avro_kind;

#define KP_AVRO_VARYING SIZE_MAX

/* A named type is one node, however many refer to it. */
typedef struct kp_avro_node {
    kp_avro_kind kind;
    kp_type type;
    size_t size; /* in bytes, if every value has the same; else KP_AVRO_VARYING */
    /* An array's item, a map's value, a record's fields, a union's branches, or the record that
     * recurs. */
    const struct kp_avro_node **children;
    const kp_text *symbols;
    size_t count;    /* of either */
    bool has_choice; /* a union whose type is a struct, with a member for each branch but null */
    size_t weight;   /* the types within it, itself included, with every name written out */
    size_t height;
    kp_text name; /* the full one, if it has any */
} kp_avro_node;

/* `root` has the type of a struct: a schema that is no record becomes the one field `value`.
 * Messages don't name the file. */
KP_MUST_CHECK kp_status kp_avro_schema_read(kp_text json, size_t memory_limit, kp_arena *arena,
                                            const kp_avro_node **root, kp_error *error);

#endif
