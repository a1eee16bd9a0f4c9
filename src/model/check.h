/* A check: one rule on fields of a container. Valid and immutable once made. */
#ifndef KP_MODEL_CHECK_H
#define KP_MODEL_CHECK_H

#include "base/arena.h"
#include "model/container.h"
#include "model/rule.h"

#include <stdint.h>

enum { KP_NORMALIZE_TRIM = 1, KP_NORMALIZE_CASEFOLD = 2, KP_NORMALIZE_NFC = 4 };
enum { KP_NORMALIZE_STEPS = 3 };

/* Duplicate groups are counted by size: class N is those of 2^N + 1 to 2^(N + 1) rows. */
enum { KP_SIZE_CLASSES = 64 };

typedef enum kp_comparison { KP_EQ, KP_GT, KP_GTE, KP_LT, KP_LTE } kp_comparison;

typedef enum kp_count_mode {
    KP_COUNT_AUTO, /* an estimate, unless it is too near `value` to decide */
    KP_COUNT_APPROXIMATE,
    KP_COUNT_EXACT,
} kp_count_mode;

/* The decimal as written, so that the boundary is exact: 0.995 is 995 / 1000. */
typedef struct kp_coverage {
    uint64_t numerator;
    uint64_t denominator;
} kp_coverage;

/* The nodes of RDF data that a SHACL shape is about, by IRIs. */
typedef struct kp_targets {
    kp_strings classes;
    kp_strings subjects_of;
    kp_strings objects_of;
    kp_strings nodes;
} kp_targets;

/* A table other than its own that a check reads: some of its history, or its target. */
typedef struct kp_check_input {
    const kp_container *container; /* set by the plan, where there is only a `name` */
    const char *const *fields;     /* one for each of the check's */
    const char *filter;            /* or NULL */
    const char *name;              /* of the container; NULL when that is written in place */
    const char *label;             /* what reports call it */
} kp_check_input;

enum { KP_PERIOD_BOUNDS = 2 };

typedef struct kp_check {
    const char *name;
    const kp_rule *rule;
    const char *const *fields; /* as written; at least one */
    size_t field_count;
    const char *filter; /* as written, or NULL */
    kp_coverage coverage;
    bool fail_on_empty;
    bool skip_missing_tables;
    bool only_warns; /* `severity: warning` */
    const char *const *tags;
    size_t tag_count;
    const kp_check_input *others;
    size_t other_count;

    unsigned normalize; /* KP_NORMALIZE_ bits */
    kp_nulls nulls;
    const char *const *period; /* Unique: the fields of its start and its end; or NULL */
    bool by_element;           /* Unique: `is_element_context` */

    kp_comparison comparison; /* Distinct Count */
    uint64_t value;
    kp_count_mode count_mode;

    const char *message_field; /* Not Null: `anomaly_message_field`, or NULL */

    /* Only an imported check has these. */
    uint64_t allowed; /* it also passes with this many anomalous rows, or groups */
    bool allows_groups;
    bool names_only; /* a field that the data lacks is no expression */

    /* Only a check from SHACL has these. */
    const kp_targets *targets;
    const char *const *predicates; /* what the fields are called in RDF data */
    bool compares_sets;            /* an array is a set of values */
    const char *note;              /* sh:message, or NULL */
} kp_check;

/* Then that is the one of its `others`. */
static inline bool kp_has_target(const kp_check *check) {
    return (check->rule->takes & KP_TAKES_TARGET) != 0;
}

static inline bool kp_has_history(const kp_check *check) {
    return check->other_count > 0 && (check->rule->takes & KP_TAKES_HISTORY) != 0;
}

/* As check files and reports spell them. */
extern const char *const kp_comparison_names[KP_LTE + 1];
extern const char *const kp_nulls_names[KP_NULLS_SKIP_ALL + 1];

/* Likewise for the KP_NORMALIZE_ bits that are set. Returns how many are. */
size_t kp_normalize_names(unsigned bits, const char *names[KP_NORMALIZE_STEPS]);

/* Such as "unique:a,b". NULL when out of memory. */
const char *kp_default_name(const kp_check *check, kp_arena *arena);

#endif
