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

/* Like kp_names_match, for a filter: as in Spark, an exact name is no better than one alike. */
KP_MUST_CHECK kp_status kp_names_match_alone(const char *wanted, const char *const *names,
                                             size_t count, const char *place, size_t *index,
                                             kp_error *error);

/* Like kp_names_match, for the longest start of a dotted path that is a name. Cuts `head`, which
 * comes in as the whole path, down to that start. */
KP_MUST_CHECK kp_status kp_names_match_head(kp_text *head, const char *const *names, size_t count,
                                            const char *place, size_t *index, kp_error *error);

/* What follows the dot after a head that is shorter than its path. */
static inline kp_text kp_path_rest(kp_text path, kp_text head) {
    return (kp_text){path.data + head.size + 1, path.size - head.size - 1};
}

/* Fills `error` for a name that matched nothing, suggesting the nearest. */
void kp_names_explain(const char *wanted, const char *const *names, size_t count, const char *place,
                      kp_error *error);

#define KP_FAIL_UNKNOWN_NAME(...) (kp_names_explain(__VA_ARGS__), (kp_status)KP_ERROR_USAGE)

#endif
