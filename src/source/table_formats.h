/* Delta, Iceberg and Hudi tables keep superseded and deleted rows in their Parquet files, so a
 * verdict on the files is not one on the table. */
#ifndef KP_SOURCE_TABLE_FORMATS_H
#define KP_SOURCE_TABLE_FORMATS_H

#include "source/source.h"

/* Fails when the source's files lie in such a table. One file that is named by itself may. */
KP_MUST_CHECK kp_status kp_refuse_table_formats(const kp_source *source, kp_error *error);

#endif
