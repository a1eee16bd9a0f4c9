/* Finding out what data there is: the tables of a place, and the fields of a table.
 *
 * `options` may be NULL. What a callback is given lasts until it returns, and returning false ends
 * the listing with KP_ERROR_CANCELLED. */
#ifndef KEYPROOF_CATALOG_H
#define KEYPROOF_CATALOG_H

#include <keyproof/keyproof.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases only add members at the end. */
typedef struct kp_catalog_table {
    const char *name;  /* two may have the same */
    const char *error; /* why it may not be read; else NULL */
    /* The keys of its container, each NULL if it has none. */
    const char *url;
    const char *path;
    const char *format;
    const char *table;
    const char *sheet;
} kp_catalog_table;

typedef bool (*kp_table_fn)(void *context, const kp_catalog_table *table);

/* The type is Spark's, or where each value has its own, "json", and in SQLite "any". */
typedef bool (*kp_field_fn)(void *context, const char *name, const char *type);

/* Lists each data file, and each subfolder that holds some, of {"path": FOLDER}; or the tables and
 * views of the {"url"} of a database or an Iceberg REST catalog. A workbook is listed once for each
 * sheet that has a value, under the file's name. */
KP_API KP_MUST_CHECK kp_status kp_catalog_each_table(const char *place_json,
                                                     const kp_run_options *options,
                                                     kp_table_fn take, void *context,
                                                     kp_error *error);

KP_API KP_MUST_CHECK kp_status kp_catalog_each_field(const char *container_json,
                                                     const kp_run_options *options,
                                                     kp_field_fn take, void *context,
                                                     kp_error *error);

/* ---- The same, as JSON objects ---- */

typedef bool (*kp_listing_fn)(void *context, const char *json);

/* Gives {"name", "container"}, or {"name", "error"}. */
KP_API KP_MUST_CHECK kp_status kp_catalog_tables(const char *place_json,
                                                 const kp_run_options *options, kp_listing_fn take,
                                                 void *context, kp_error *error);

/* Gives {"name", "type"}. */
KP_API KP_MUST_CHECK kp_status kp_catalog_fields(const char *container_json,
                                                 const kp_run_options *options, kp_listing_fn take,
                                                 void *context, kp_error *error);

#ifdef __cplusplus
}
#endif

#endif
