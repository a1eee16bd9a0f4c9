/* The state of an Arrow source, which is one "file" whose rows count on from chunk to chunk. */
#ifndef KP_FORMATS_ARROW_TABLE_H
#define KP_FORMATS_ARROW_TABLE_H

#include "formats/arrow/columns.h"

typedef struct kp_arrow_table {
    kp_arrow_type type;
    const kp_arrow_array *chunks;
    size_t chunk_count;
    kp_row_id *starts;                  /* of each chunk, and one past the last */
    KP_VECTOR(kp_arrow_field *) fields; /* the columns, then the members asked for */
} kp_arrow_table;

/* Sets the source's columns, and applies the container's `types`. */
KP_MUST_CHECK kp_status kp_arrow_fields_init(kp_source *source, kp_error *error);

/* The source's methods. */
kp_status kp_arrow_find(kp_source *source, const char *name, const kp_field **field,
                        kp_error *error);
kp_status kp_arrow_find_typed(kp_source *source, const char *name, const kp_field **field,
                              kp_error *error);
kp_status kp_arrow_read(kp_source *source, const kp_read *read, kp_error *error);

#endif
