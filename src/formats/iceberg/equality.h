/* Equality deletes: a row goes when a later delete file, of its partition or of none, has its
 * values in some columns. NULL equals NULL. */
#ifndef KP_FORMATS_ICEBERG_EQUALITY_H
#define KP_FORMATS_ICEBERG_EQUALITY_H

#include "formats/iceberg/deletes.h"

/* Gives each such row to kp_iceberg_delete_row. */
KP_MUST_CHECK kp_status kp_iceberg_equality_apply(kp_iceberg_deletes *deletes, kp_error *error);

#endif
