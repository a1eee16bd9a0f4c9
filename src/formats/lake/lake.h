/* What Delta and Iceberg share: a version of such a table is a list of Parquet files, each with its
 * deleted rows. A format only makes that list, as a kp_parquet_table.
 *
 *   storage.c          where the table's paths lead, and the bytes there
 *   deletion_vector.c  a file's deleted rows, which both store alike
 *   roaring.c          the bitmaps that hold those */
#ifndef KP_FORMATS_LAKE_LAKE_H
#define KP_FORMATS_LAKE_LAKE_H

#include "formats/lake/storage.h"
#include "formats/parquet/table.h"

/* Each file may shred a variant into other members, so it is read as the text of those. */
#define KP_LAKE_VARIANT ((kp_type){.kind = KP_TYPE_STRING, .incomparable = "a table's variant"})

typedef struct kp_lake_format {
    const kp_input_format *format;
    const char *advice; /* what to name, for one who named something else */
    /* Whether the storage's folder holds such a table. */
    kp_status (*is_table)(kp_lake_storage *storage, bool *is_table, kp_error *error);
    /* Lists the version that the container asks for, in the source's arena, and sets the source's
     * `snapshot`. */
    kp_status (*read)(kp_lake_storage *storage, kp_parquet_table *table, kp_error *error);
} kp_lake_format;

/* The container's one path or address, with no slash at its end; NULL unless it may be of this
 * format. */
KP_MUST_CHECK kp_status kp_lake_path(kp_source *source, const kp_lake_format *lake,
                                     const char **path, kp_error *error);

/* For a format's `find_table`, with that path. */
KP_MUST_CHECK kp_status kp_lake_find_folder(kp_source *source, const kp_lake_format *lake,
                                            const char *path, kp_error *error);

/* For a format's `open`. */
KP_MUST_CHECK kp_status kp_lake_open(kp_source *source, const kp_lake_format *lake,
                                     kp_error *error);

/* A table that was converted in place keeps its old format's files. Unless the user chose a format,
 * checks must then also hold in each other one that the folder has, but for those that `copies`
 * names, which are made from this one. It may be NULL. */
KP_MUST_CHECK kp_status kp_lake_doubt_format(kp_lake_storage *storage, const char *copies,
                                             kp_error *error);

/* A source with no files yet, for Parquet files that describe the table. Close it after use. */
KP_MUST_CHECK kp_status kp_lake_side_source(const kp_lake_storage *storage, kp_source **side,
                                            kp_error *error);

#endif
