/* Matching the name that a user wrote to the names that the data has. */
#ifndef KP_SOURCE_NAMES_H
#define KP_SOURCE_NAMES_H

#include "base/error.h"
#include "base/text_index.h"
#include "base/vector.h"

#define KP_NO_NAME KP_NOT_INDEXED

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

typedef enum kp_likeness { KP_NAME_EXACT, KP_NAME_ALIKE, KP_LIKENESS_COUNT } kp_likeness;

/* Names, numbered from 0 as they are added, for many lookups: each takes constant time, where the
 * functions above take a pass over the names. A zeroed one is empty. The texts must not move. */
typedef struct kp_name_index {
    KP_VECTOR(struct kp_indexed_name) names;
    kp_text_index firsts[KP_LIKENESS_COUNT];
} kp_name_index;

/* A name may repeat. False when out of memory. */
KP_MUST_CHECK bool kp_name_index_add(kp_name_index *index, kp_text name);

/* Adds those of the names that lie past its count, so it can follow a list that grows. */
KP_MUST_CHECK bool kp_name_index_extend(kp_name_index *index, const char *const *names,
                                        size_t count);

/* The first name that matches, and the next that matches name `at`; else KP_NO_NAME. */
size_t kp_name_index_first(const kp_name_index *index, kp_text wanted, kp_likeness likeness);
size_t kp_name_index_next(const kp_name_index *index, size_t at, kp_likeness likeness);

/* As kp_names_match, kp_names_match_alone and kp_names_match_head. */
KP_MUST_CHECK kp_status kp_name_index_match(const kp_name_index *index, kp_text wanted,
                                            const char *place, size_t *at, kp_error *error);
KP_MUST_CHECK kp_status kp_name_index_match_alone(const kp_name_index *index, const char *wanted,
                                                  const char *place, size_t *at, kp_error *error);
KP_MUST_CHECK kp_status kp_name_index_match_head(const kp_name_index *index, kp_text *head,
                                                 const char *place, size_t *at, kp_error *error);

void kp_name_index_free(kp_name_index *index);

/* What follows the dot after a head that is shorter than its path. */
static inline kp_text kp_path_rest(kp_text path, kp_text head) {
    return (kp_text){path.data + head.size + 1, path.size - head.size - 1};
}

/* Fills `error` for a name that matched nothing, suggesting the nearest. */
void kp_names_explain(const char *wanted, const char *const *names, size_t count, const char *place,
                      kp_error *error);

#define KP_FAIL_UNKNOWN_NAME(...) (kp_names_explain(__VA_ARGS__), (kp_status)KP_ERROR_USAGE)

#endif
