/* Delta, Iceberg and Hudi tables keep superseded and deleted rows in their Parquet files, so a
 * verdict on the files is not one on the table. */
#ifndef KP_SOURCE_TABLE_FORMATS_H
#define KP_SOURCE_TABLE_FORMATS_H

#include "io/folder.h"
#include "source/source.h"

/* Whether a local folder is such a table, of a format that can be read. */
bool kp_is_table_folder(const char *folder);

/* Whether a folder of the listed objects may be one. */
bool kp_is_listed_table(const kp_paths *objects, const char *folder);

/* Fails when the source's local files lie in such a table. One file that is named by itself may. */
KP_MUST_CHECK kp_status kp_refuse_table_formats(const kp_source *source, kp_error *error);

/* Fails when one of `files` lies in a table that the listed `objects` show. */
KP_MUST_CHECK kp_status kp_refuse_listed_tables(const kp_paths *objects, const char *const *files,
                                                size_t file_count, kp_error *error);

/* Fails when a folder whose entries are to be tables is a part of one. In S3, it ends in a slash
 * and has the listed `objects`; on a disk, those are NULL. */
KP_MUST_CHECK kp_status kp_refuse_table_as_store(const kp_paths *objects, const char *folder,
                                                 kp_error *error);

/* Fails when a folder of this S3 address, up to any pattern in it, is such a table. */
KP_MUST_CHECK kp_status kp_refuse_tables_above(kp_source *source, const char *address,
                                               kp_error *error);

#endif
