/* Matching the name that a user wrote to the names that the data has. */
#ifndef KP_SOURCE_NAMES_H
#define KP_SOURCE_NAMES_H

#include "base/error.h"
#include "base/text.h"

#define KP_NO_NAME SIZE_MAX

/* Whether two names agree when case and outer spaces are ignored. */
bool kp_names_alike(kp_text a, kp_text b);

/* Sets `index` to the name that is `wanted` exactly, else to the one that is alike, else to
 * KP_NO_NAME. Fails when several match equally well. `place` says whose names they are. */
KP_MUST_CHECK kp_status kp_names_match(kp_text wanted, const char *const *names, size_t count,
                                       const char *place, size_t *index, kp_error *error);

/* Fills `error` for a name that matched nothing, suggesting the nearest, and returns its status. */
KP_MUST_CHECK kp_status kp_names_unknown(const char *wanted, const char *const *names, size_t count,
                                         const char *place, kp_error *error);

#endif
