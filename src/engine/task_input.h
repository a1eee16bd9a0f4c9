/* A source that a task reads, and the way from its batches to batches of keys.
 *
 * Call order: bind -> meet -> (select -> feed each batch -> outcome)... -> free
 *
 * A part of a key is a field as the source gives it, or is derived here: computed by an expression,
 * converted to the type in which it meets another table's, or made a bound of a period. Parts are
 * derived only for the rows that are fed, so a filter guards them. A row for which that fails
 * doesn't stop the read, which other checks may share; the outcome is that of the earliest.
 *
 * Only kp_task_input_feed and kp_task_input_fail run on the workers, each in its own lane. */
#ifndef KP_ENGINE_TASK_INPUT_H
#define KP_ENGINE_TASK_INPUT_H

#include "engine/expressions.h"
#include "engine/row_filter.h"
#include "kernel/keys.h"
#include "value/convert.h"

/* How a part is derived. These steps are taken in order, and each may be left out. */
typedef struct kp_derivation {
    const char *text;    /* of the expression */
    const kp_expr *tree; /* or NULL, for a field that is read in `form` */
    kp_form form;
    const kp_type *type;      /* of the values so far */
    const kp_type *parsed;    /* as which their text is then read; or NULL */
    kp_conversion conversion; /* if it has a `to` */
    bool is_bound;            /* see value/bound.h */
    const char *reason;       /* for parsing or converting, in messages */
} kp_derivation;

typedef struct kp_task_input {
    kp_source *source;
    kp_row_filter *filter; /* or NULL; not the task's own */

    /* The key's parts, with any `*` spelt out; then the bounds of a period. */
    size_t part_count;
    const char **names;          /* as written */
    const kp_field **fields;     /* that of a computed part only describes it */
    kp_derivation **derivations; /* NULL for a part that is a field as it is */
    size_t *firsts;              /* the first part of each of the check's fields, and their end */
    bool *is_star;               /* for each of those fields; NULL if none is */
    kp_key_part *parts;          /* of the key */
    kp_key_shape shape;          /* with one seed for all of the task's inputs */
    kp_expressions *expressions; /* NULL unless a part is computed */

    struct kp_pushed *lookup; /* of a table that is asked for the own keys; or NULL */
    bool *may_be_whole;       /* by part, or NULL; see engine/whole_numbers.h */
    kp_row_set targets;       /* of a shape in RDF data; zeroed for all rows */
    unsigned untidy;          /* as in kp_keys */
    struct kp_feeding *feeding;
} kp_task_input;

static inline bool kp_is_computed(const kp_task_input *input, size_t part) {
    return input->derivations[part] != NULL && input->derivations[part]->tree != NULL;
}

/* What its computed parts read, and what its filter does; NULL when it has none. */
static inline const kp_expr_input *kp_key_operands(const kp_task_input *input) {
    return input->expressions != NULL ? &input->expressions->input : NULL;
}

static inline const kp_expr_input *kp_filter_operands(const kp_task_input *input) {
    return input->filter != NULL ? kp_row_filter_input(input->filter) : NULL;
}

/* One of the source's own that it reads. */
static inline const kp_field *kp_task_input_any_field(const kp_task_input *input) {
    return input->expressions != NULL ? input->expressions->input.columns.items[0]
                                      : input->fields[0];
}

/* Whether any part is derived. */
bool kp_task_input_derives(const kp_task_input *input);

/* Prepares for a read, adding the columns that it needs. The form is KP_FORM_KEY, KP_FORM_PRESENCE
 * or KP_FORM_DISPLAY. False when out of memory. */
KP_MUST_CHECK bool kp_task_input_select(kp_task_input *input, kp_form form, bool is_filtered,
                                        kp_selections *selections);

/* `parts` has a column for each part, which holds only the `rows`. */
typedef kp_status (*kp_parts_fn)(void *context, size_t worker, const kp_batch *parts,
                                 const kp_mask *rows, kp_error *error);

/* Hands on those of the `rows` that pass any filter and are targets, in one portion or several. */
KP_MUST_CHECK kp_status kp_task_input_feed(kp_task_input *input, size_t worker,
                                           const kp_batch *batch, const kp_mask *rows,
                                           kp_parts_fn take, void *context, kp_error *error);

/* For one who is fed, and finds a row at fault. */
void kp_task_input_fail(kp_task_input *input, size_t worker, kp_row_id row, const kp_error *cause);

/* Follows a whole read, whose counts mean nothing unless this is KP_OK. */
KP_MUST_CHECK kp_status kp_task_input_outcome(kp_task_input *input, kp_error *error);

/* A read of its own, from select to outcome. */
typedef struct kp_parts_read {
    const char *doing; /* for progress */
    kp_form form;
    const kp_row_set *rows; /* that have passed the filter; NULL for all that do */
    kp_parts_fn take;
    void *context;
} kp_parts_read;

struct kp_progress;
KP_MUST_CHECK kp_status kp_task_input_read(kp_task_input *input, struct kp_progress *progress,
                                           kp_parts_read read, kp_error *error);

/* Frees what a read needed. */
void kp_task_input_rest(kp_task_input *input);

void kp_task_input_free(kp_task_input *input);

#endif
