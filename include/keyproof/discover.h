/* Finding the keys of a table. */
#ifndef KEYPROOF_DISCOVER_H
#define KEYPROOF_DISCOVER_H

#include <keyproof/catalog.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Finds every minimal unique combination of a container's fields, and gives one JSON object: what
 * `keyproof discover --format json` prints. `search_json` is an object with any of `max_fields`,
 * `coverage`, `time_limit` in seconds, and `write`, the path for a check file. `options` may be
 * NULL. */
KP_API KP_MUST_CHECK kp_status kp_discover(const char *container_json, const char *search_json,
                                           const kp_run_options *options, kp_listing_fn take,
                                           void *context, kp_error *error);

#ifdef __cplusplus
}
#endif

#endif
