/* An Arrow schema as a tree that says how values are laid out, and what they would be in Parquet.
 */
#ifndef KP_FORMATS_ARROW_TYPES_H
#define KP_FORMATS_ARROW_TYPES_H

#include "base/arrow_abi.h"
#include "duckdb/types.h"

/* Each comment says what `width` counts. */
typedef enum kp_arrow_layout {
    KP_ARROW_UNKNOWN,
    KP_ARROW_NULL,
    KP_ARROW_BITS,
    KP_ARROW_INTEGER,     /* a value's bytes, up to 32; decimals, dates and times are integers */
    KP_ARROW_REAL,        /* a value's bytes */
    KP_ARROW_INTERVAL,    /* likewise */
    KP_ARROW_FIXED_BYTES, /* likewise */
    KP_ARROW_BYTES,       /* an offset's bytes */
    KP_ARROW_BYTE_VIEWS,
    KP_ARROW_LIST,       /* an offset's bytes; a map is a list of structs */
    KP_ARROW_LIST_VIEWS, /* likewise */
    KP_ARROW_FIXED_LIST, /* a list's elements */
    KP_ARROW_STRUCT,
    KP_ARROW_DICTIONARY, /* an index's bytes; the one member is the type of the values */
    KP_ARROW_RUNS,       /* the members are the runs' ends and their values */
    KP_ARROW_SPARSE_UNION,
    KP_ARROW_DENSE_UNION,
} kp_arrow_layout;

typedef struct kp_arrow_type {
    kp_arrow_layout layout;
    size_t width;
    bool is_unsigned;
    bool is_text;
    int scale;          /* of a decimal, of any size */
    int64_t per_second; /* ticks of a time, a timestamp, or a date that is not in days */
    struct kp_arrow_type *members;
    size_t member_count;
    int union_code; /* of a union's member */

    kp_sql_type sql;    /* VARCHAR for what DuckDB has no type for */
    bool is_unwritable; /* it holds a struct that DuckDB can't name the members of */
    const char *misfit; /* what it holds that has no defined equality, or NULL */
} kp_arrow_type;

KP_MUST_CHECK kp_status kp_arrow_type_read(const kp_arrow_schema *schema, kp_arena *arena,
                                           kp_arrow_type *type, kp_error *error);

/* The type of the values, whatever dictionary or runs they are in. */
const kp_arrow_type *kp_arrow_type_decoded(const kp_arrow_type *type);

/* Of a decoded type. */
kp_kind kp_arrow_type_kind(const kp_arrow_type *type);

/* Whether the array has the buffers and the children that its type calls for. */
bool kp_arrow_type_describes(const kp_arrow_type *type, const kp_arrow_array *array);

#endif
