/* A Parquet schema as types, and as a tree that says where their values are.
 *
 * Each leaf is a column of slots, and each slot has two levels (Melnik et al., "Dremel", 2010). Its
 * definition level counts the optional and repeated nodes on the way to it that are there. Its
 * repetition level is the depth of the list in which it starts a new element, or 0 for a new row.
 * The groups that only wrap a list's or a map's elements have no node here. */
#ifndef KP_FORMATS_PARQUET_SCHEMA_H
#define KP_FORMATS_PARQUET_SCHEMA_H

#include "formats/parquet/footer.h"
#include "formats/parquet/format.h"

typedef struct kp_schema_node {
    const kp_type *type;
    const struct kp_schema_node *members; /* one for each of the type's */
    uint32_t definition; /* from which it is not NULL; an array or a map has elements above it */
    uint32_t repetition; /* the arrays and maps that it is in */
    size_t first_leaf;
    size_t leaf_count; /* a struct that has some, but no members, is too deep to read */

    /* Of a leaf. */
    kp_physical_type physical;
    size_t width;            /* of a value in bytes; 0 for booleans, and where it varies */
    bool is_in_milliseconds; /* though its type is in microseconds */
    bool is_local;           /* a timestamp without a zone, which never had a legacy calendar */
} kp_schema_node;

/* Adds bytes that are equal for two footers only when their schemas are, and that hold all that
 * kp_schema_read needs. */
void kp_schema_add_signature(kp_buffer *signature, const kp_footer *footer);

/* `root` is a struct of the columns. A message does not name the file. */
KP_MUST_CHECK kp_status kp_schema_read(kp_text signature, kp_arena *arena, kp_schema_node *root,
                                       kp_error *error);

#endif
