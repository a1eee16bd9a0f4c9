/* The state of an Arrow source, which is one "file" whose rows count on from chunk to chunk. */
#ifndef KP_FORMATS_ARROW_TABLE_H
#define KP_FORMATS_ARROW_TABLE_H

#include "formats/arrow/columns.h"

typedef struct kp_arrow_table {
    kp_typed_fields fields;
    kp_arrow_node root;
    kp_schema schema;
    const kp_arrow_array *chunks;
    size_t chunk_count;
    kp_row_id *starts; /* of each chunk, and one past the last */
} kp_arrow_table;

/* The source's method. */
kp_status kp_arrow_read(kp_source *source, const kp_read *read, kp_error *error);

#endif
