/* Matching the name that a user wrote to the names that the data has. */
#ifndef KP_SOURCE_NAMES_H
#define KP_SOURCE_NAMES_H

#include "base/error.h"
#include "base/text_index.h"
#include "base/vector.h"

#define KP_NO_NAME KP_NOT_INDEXED

/* Whether two names agree when case and outer spaces are ignored. */
bool kp_names_alike(kp_text a, kp_text b);

typedef enum kp_likeness { KP_NAME_EXACT, KP_NAME_ALIKE, KP_LIKENESS_COUNT } kp_likeness;

/* Names, numbered from 0 as they are added, for lookups in constant time. A zeroed one is empty.
 * The texts must not move. */
typedef struct kp_name_index {
    KP_VECTOR(struct kp_indexed_name) names;
    kp_text_index firsts[KP_LIKENESS_COUNT];
} kp_name_index;

/* A name may repeat. False when out of memory. */
KP_MUST_CHECK bool kp_name_index_add(kp_name_index *index, kp_text name);

/* The first name that matches, and the next that matches name `at`; else KP_NO_NAME. */
size_t kp_name_index_first(const kp_name_index *index, kp_text wanted, kp_likeness likeness);
size_t kp_name_index_next(const kp_name_index *index, size_t at, kp_likeness likeness);

void kp_name_index_free(kp_name_index *index);

typedef struct kp_names {
    const char *const *items;
    size_t count;
    const char *place;          /* whose they are, for messages */
    const kp_name_index *index; /* of the same names, which spares a pass over them; or NULL */
} kp_names;

/* Sets `at` to the name that is `wanted` exactly, else to the one that is alike, else to
 * KP_NO_NAME. Fails when several match equally well. */
KP_MUST_CHECK kp_status kp_names_match(kp_names names, kp_text wanted, size_t *at, kp_error *error);

/* Likewise for the longest start of a dotted path that is a name. Cuts `head`, which comes in as
 * the whole path, down to that start. */
KP_MUST_CHECK kp_status kp_names_match_head(kp_names names, kp_text *head, size_t *at,
                                            kp_error *error);

/* For a filter: as in Spark, an exact name is no better than one alike. Fails too when none is. */
KP_MUST_CHECK kp_status kp_names_find_alone(kp_names names, const char *wanted, size_t *at,
                                            kp_error *error);

/* What follows the dot after a head that is shorter than its path. */
static inline kp_text kp_path_rest(kp_text path, kp_text head) {
    return (kp_text){path.data + head.size + 1, path.size - head.size - 1};
}

/* Fills `error` for a name that matched nothing, suggesting the nearest. */
void kp_names_explain(kp_names names, const char *wanted, kp_error *error);

#define KP_FAIL_UNKNOWN_NAME(...) (kp_names_explain(__VA_ARGS__), (kp_status)KP_ERROR_USAGE)

#endif
