/* What a filter sees of its container, and of the run. */
#ifndef KP_EXPR_INPUT_H
#define KP_EXPR_INPUT_H

#include "source/source.h"

#include <stdatomic.h>

struct kp_profile;

/* Fills in the profile of its `field`, without handing out the cells. */
typedef kp_status (*kp_profile_fn)(kp_source *source, struct kp_profile *profile, kp_error *error);

typedef struct kp_expr_input {
    kp_source *source;
    int64_t now; /* in microseconds; one value for a whole run */
    /* The source's `read`, with progress shown as `activity`, and a way to cancel. */
    kp_status (*read)(void *context, const char *activity, const kp_read *read, kp_error *error);
    /* Fails when the run is cancelled. For long work that reads nothing; any thread may ask. */
    kp_status (*poll)(void *context, kp_error *error);
    void *context;
    size_t *constant_bytes; /* those of all filters on the container, which are held together */
    kp_profile_fn profile;  /* NULL when cells are read to profile them */

    /* The columns that the filter names. A column's `slot` is its place here, in the row being
     * filtered and in every {{_qualytics_self}}. */
    KP_VECTOR(const kp_field *) columns;
    KP_VECTOR(struct kp_profile *) profiles;

    bool reads_clock;

    /* With both, the filter has a second reading: see nanoseconds.h. */
    bool minds_nanoseconds;      /* its answer may turn on digits that it cuts, as Spark does */
    atomic_bool cut_nanoseconds; /* it has met some that are not zero */
} kp_expr_input;

/* Whether, but for subqueries, its values depend on neither the run nor the other rows. */
static inline bool kp_is_of_one_row(const kp_expr_input *input) {
    return !input->reads_clock && input->profiles.count == 0;
}

/* Any thread may call it. `input` is NULL where no filter is evaluated. */
static inline void kp_note_cut(const kp_expr_input *input, int nanoseconds) {
    if (nanoseconds != 0 && input != NULL && !input->cut_nanoseconds) {
        ((kp_expr_input *)input)->cut_nanoseconds = true;
    }
}

/* Finds a column, and adds it to `columns` if it is new. Fails as `find_typed` does. */
KP_MUST_CHECK kp_status kp_input_column(kp_expr_input *input, const char *name, size_t *slot,
                                        kp_error *error);

/* Likewise for a member of a struct that it has found, in whose type the member has `type`. */
KP_MUST_CHECK kp_status kp_input_member(kp_expr_input *input, const char *path, kp_type type,
                                        size_t *slot, kp_error *error);

#endif
