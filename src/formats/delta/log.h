/* What keyproof reads of a Delta table's log by itself: whether there is one, its last version, and
 * where it points. */
#ifndef KP_FORMATS_DELTA_LOG_H
#define KP_FORMATS_DELTA_LOG_H

#include "formats/delta/mirror.h"

typedef struct kp_delta_table {
    const char *folder; /* a path or an address, with no slash at its end; NULL for other data */
    uint64_t version;
    kp_strings commits; /* and checkpoints, oldest first */
} kp_delta_table;

/* Finds the table that the source's container names, if it names one. */
KP_MUST_CHECK kp_status kp_delta_find(kp_source *source, kp_delta_table *table, kp_error *error);

/* Under roots, refuses a table whose links or whose log lead anywhere else, and otherwise moves
 * `table` to a mirror. It must come before DuckDB sees the table, which follows any path or URL in
 * the log. */
KP_MUST_CHECK kp_status kp_delta_admit(kp_source *source, kp_delta_table *table,
                                       kp_delta_mirror *mirror, kp_error *error);

#endif
