/* How each CSV file is written, which the local engine's own code decides from its first lines. */
#ifndef KP_SQL_SPARK_CSV_LAYOUTS_H
#define KP_SQL_SPARK_CSV_LAYOUTS_H

#include "formats/text/dialect.h"
#include "sql/spark/files.h"

/* Files with the same dialect and header. */
typedef struct kp_csv_layout {
    kp_dialect dialect;
    uint64_t lines_above;       /* their first row */
    kp_type row;                /* a struct of cells */
    const char *file;           /* the first one's name */
    const char *file_with_rows; /* or NULL */
    KP_VECTOR(const char *) paths;
} kp_csv_layout;

typedef KP_VECTOR(kp_csv_layout) kp_csv_layouts;

/* `lines` is the table of all the files' lines. Empty files are in no layout; there is at least
 * one. Free the layouts, even after a failure. */
KP_MUST_CHECK kp_status kp_csv_layouts_find(kp_source *source, kp_spark_files files,
                                            const char *lines, kp_csv_layouts *layouts,
                                            kp_error *error);

void kp_csv_layouts_free(kp_csv_layouts *layouts);

#endif
