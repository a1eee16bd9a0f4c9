/* The fields of data that has types of its own, in one schema or in several: matched by name, and
 * widened without loss. */
#ifndef KP_SOURCE_TYPED_FIELDS_H
#define KP_SOURCE_TYPED_FIELDS_H

#include "source/names.h"
#include "source/source.h"
#include "value/convert.h"

#include <stdatomic.h>

#define KP_NO_FILE SIZE_MAX

typedef struct kp_schema {
    const kp_type *row;          /* a struct of the columns */
    size_t first_file;           /* that has this schema */
    size_t first_file_with_rows; /* or KP_NO_FILE */
} kp_schema;

/* A field within one schema. */
typedef struct kp_place {
    const kp_type *type; /* NULL when the schema lacks the field */
    const size_t *path;  /* its column, then its member within each struct */
    size_t depth;
} kp_place;

/* Every kp_field of such a source is one of these. */
typedef struct kp_typed_field {
    kp_field field;
    size_t number;             /* among all that were made */
    kp_type stored;            /* a string when the schemas' types have nothing in common */
    kp_place *places;          /* one for each schema */
    kp_conversion for_filters; /* of a member, or set by `find_typed` */
    atomic_bool is_verified;   /* a read has decoded all its values; for the format to set */
} kp_typed_field;

/* The source's `state` must begin with this. */
typedef struct kp_typed_fields {
    const kp_schema *schemas;
    size_t schema_count;
    KP_VECTOR(kp_typed_field *) all; /* the source's columns, then the members asked for */
    const char **names;              /* of the columns */
    kp_name_index index;             /* of those */
} kp_typed_fields;

/* Sets the source's columns, and applies the container's `types`. The source's methods must be set,
 * and its `close` must call kp_typed_fields_free. */
KP_MUST_CHECK kp_status kp_typed_fields_init(kp_source *source, const kp_schema *schemas,
                                             size_t schema_count, kp_error *error);

/* The source's methods. */
kp_status kp_typed_find(kp_source *source, const char *name, const kp_field **field,
                        kp_error *error);
kp_status kp_typed_find_typed(kp_source *source, const char *name, const kp_field **field,
                              kp_error *error);

/* For a method `stamp`: where a file with this schema has the fields. */
void kp_typed_stamp(size_t schema, kp_fields fields, kp_buffer *out);

void kp_typed_fields_free(kp_typed_fields *fields);

#endif
