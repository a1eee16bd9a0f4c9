/* Finding out what data there is: the tables of a place, and the fields of a table.
 *
 * `options` may be NULL. Each result is a JSON object, valid during the call. */
#ifndef KEYPROOF_CATALOG_H
#define KEYPROOF_CATALOG_H

#include <keyproof/keyproof.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returning false ends the listing with KP_ERROR_CANCELLED. */
typedef bool (*kp_listing_fn)(void *context, const char *json);

/* Lists each data file, and each subfolder that holds some, of {"path": FOLDER} as {"name",
 * "container"}, and one that may not be read as {"name", "error"}. Two may have the same name.
 * For a database's {"url"}, lists its tables and views; each "container" then holds that URL. */
KP_API KP_MUST_CHECK kp_status kp_catalog_tables(const char *place_json,
                                                 const kp_run_options *options, kp_listing_fn take,
                                                 void *context, kp_error *error);

/* Lists a container's fields as {"name", "type"}. The type is Spark's, or where each value has its
 * own, "json", and in SQLite "any". */
KP_API KP_MUST_CHECK kp_status kp_catalog_fields(const char *container_json,
                                                 const kp_run_options *options, kp_listing_fn take,
                                                 void *context, kp_error *error);

#ifdef __cplusplus
}
#endif

#endif
