/* An element of a Parquet schema, and the type that its annotation makes of its physical one. */
#ifndef KP_FORMATS_PARQUET_ANNOTATION_H
#define KP_FORMATS_PARQUET_ANNOTATION_H

#include "formats/parquet/format.h"
#include "formats/parquet/thrift.h"
#include "value/type.h"

typedef struct kp_element {
    kp_text name;
    int64_t physical; /* -1 for a group */
    int64_t length;   /* of fixed bytes */
    int64_t repetition;
    size_t child_count;
    int64_t field_id;

    int64_t logical;   /* or 0; from the converted type where the element has only that */
    int64_t precision; /* of a decimal, or the bits of an integer */
    int64_t scale;
    int64_t unit;
    bool is_unsigned;
    bool is_utc;
    bool is_local; /* a timestamp that says that it has no zone; a converted type can't */
} kp_element;

kp_element kp_element_read(kp_cursor *in);

/* Writes it with both kinds of annotation, since some readers know only the older. */
void kp_element_put(kp_buffer *out, const kp_element *element);

/* Of a leaf. An annotation that is unknown, or that doesn't suit the physical type, is ignored. */
kp_type kp_element_type(const kp_element *leaf, bool is_from_spark);

/* The leaf that holds a scalar of a type for sinks. */
kp_element kp_element_of(const kp_type *type);

#endif
