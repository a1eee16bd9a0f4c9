/* A filter at work on a source. Checks whose filters have the same text share one. A row for which
 * it fails doesn't stop the read, which other checks may share. */
#ifndef KP_ENGINE_ROW_FILTER_H
#define KP_ENGINE_ROW_FILTER_H

#include "engine/selections.h"
#include "expr/input.h"
#include "expr/tree.h"

typedef struct kp_row_filter kp_row_filter;
struct kp_engine;

/* Parses and resolves the text. Close it even after a failure. */
KP_MUST_CHECK kp_status kp_row_filter_open(struct kp_engine *engine, kp_source *source,
                                           const char *text, kp_row_filter **filter,
                                           kp_error *error);

const kp_expr_input *kp_row_filter_input(const kp_row_filter *filter);
const kp_expr *kp_row_filter_tree(const kp_row_filter *filter);

const char *kp_row_filter_text(const kp_row_filter *filter);

/* Whether it says the same of a row in any run, whatever the other rows are. */
bool kp_row_filter_is_of_one_row(const kp_row_filter *filter);

/* Runs its subqueries, unless it has; all that follows needs them. */
KP_MUST_CHECK kp_status kp_row_filter_answer(kp_row_filter *filter, kp_error *error);

/* Prepares for a read of all rows, adding the columns that it needs. False when out of memory. */
KP_MUST_CHECK bool kp_row_filter_select(kp_row_filter *filter, kp_selections *selections);

/* The rows that it keeps, valid until the worker's next batch. */
const kp_mask *kp_row_filter_apply(kp_row_filter *filter, size_t worker, const kp_batch *batch);

/* Follows a whole read. Fails if the filter failed for any row, and names the first. */
KP_MUST_CHECK kp_status kp_row_filter_outcome(kp_row_filter *filter, kp_error *error);

/* Frees what only its reads needed. Another must start with kp_row_filter_answer. */
void kp_row_filter_rest(kp_row_filter *filter);

/* Accepts NULL. */
void kp_row_filter_close(kp_row_filter *filter);

#endif
