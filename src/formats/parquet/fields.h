/* The fields of Parquet files whose schemas may differ: matched by name, and widened without loss.
 */
#ifndef KP_FORMATS_PARQUET_FIELDS_H
#define KP_FORMATS_PARQUET_FIELDS_H

#include "formats/parquet/layouts.h"

/* A field within one layout. */
typedef struct kp_parquet_place {
    const char *sql;
    const kp_sql_type *type; /* NULL when the layout lacks the field */
} kp_parquet_place;

typedef struct kp_parquet_field {
    kp_field field;
    kp_sql_type type;         /* VARCHAR when the layouts' types have nothing in common */
    kp_parquet_place *places; /* one for each layout */
} kp_parquet_field;

/* Free `all.items`, even after a failure. */
typedef struct kp_parquet_fields {
    kp_source *source;
    const kp_layouts *layouts;
    KP_VECTOR(kp_parquet_field *) all; /* the source's columns, then the members asked for */
    const char **names;                /* of the columns */
} kp_parquet_fields;

/* Sets the source's columns, and applies the container's `types`. */
KP_MUST_CHECK kp_status kp_parquet_fields_init(kp_parquet_fields *fields, kp_error *error);

KP_MUST_CHECK kp_status kp_parquet_fields_find(kp_parquet_fields *fields, const char *name,
                                               kp_parquet_field **field, kp_error *error);

/* As a source's `find_typed`. */
KP_MUST_CHECK kp_status kp_parquet_fields_find_typed(kp_parquet_fields *fields, const char *name,
                                                     const kp_field **field, kp_error *error);

#endif
