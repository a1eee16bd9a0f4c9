/* An Arrow schema as a tree that says how values are laid out, and which types they have. */
#ifndef KP_FORMATS_ARROW_LAYOUT_H
#define KP_FORMATS_ARROW_LAYOUT_H

#include "base/arena.h"
#include "base/arrow_abi.h"
#include "value/type.h"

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

typedef struct kp_arrow_node {
    kp_arrow_layout layout;
    size_t width;
    struct kp_arrow_node *members;
    size_t member_count;
    int union_code; /* of a union's member */
    kp_type type;   /* a string for a union, whose values are printed */
} kp_arrow_node;

KP_MUST_CHECK kp_status kp_arrow_node_read(const kp_arrow_schema *schema, kp_arena *arena,
                                           kp_arrow_node *node, kp_error *error);

/* Whether the array has the buffers and the children that its type calls for. */
bool kp_arrow_node_describes(const kp_arrow_node *node, const kp_arrow_array *array);

#endif
