/* The footers of a source's Parquet files, with the files grouped by schema. DuckDB would merge
 * different schemas even where that loses digits, so each group is read by itself. */
#ifndef KP_FORMATS_PARQUET_LAYOUTS_H
#define KP_FORMATS_PARQUET_LAYOUTS_H

#include "duckdb/types.h"
#include "source/source.h"

typedef struct kp_parquet_layout {
    KP_VECTOR(size_t) files; /* in order */
    kp_sql_type row;         /* a struct of the columns */
    kp_text signature;       /* of the schema */
} kp_parquet_layout;

typedef KP_VECTOR(kp_parquet_layout) kp_layouts;

/* Also fills the source's `file_rows`. `paths` are where its files are read from. Free the layouts
 * even after a failure. */
KP_MUST_CHECK kp_status kp_layouts_read(kp_source *source, const char *const *paths,
                                        kp_layouts *layouts, kp_error *error);

void kp_layouts_free(kp_layouts *layouts);

/* Adds a FROM item for some of a layout's files, with the columns c0, c1, ... */
void kp_layout_add_scan(kp_buffer *sql, const kp_parquet_layout *layout, const char *const *paths,
                        size_t file_count);

#endif
