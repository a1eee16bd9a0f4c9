/* Saving suggested checks as a check file. */
#ifndef KP_DISCOVER_WRITTEN_H
#define KP_DISCOVER_WRITTEN_H

#include "base/error.h"
#include "model/container.h"

#include <float.h>
#include <jansson.h>

/* So that a coverage comes out as it was written. */
enum { KP_CHECKS_AS_JSON = JSON_REAL_PRECISION(DBL_DIG) };

/* `container_json` is what `container` was read from, or NULL for a table in memory. A file with
 * other content is not replaced. */
KP_MUST_CHECK kp_status kp_check_file_save(const char *path, const kp_container *container,
                                           const char *container_json, json_t *checks,
                                           kp_error *error);

#endif
