/* The rules, and the steps that several of them share. model/rule.h says what a rule is. */
#ifndef KP_RULES_RULES_H
#define KP_RULES_RULES_H

#include "engine/pushdown_sql.h"

extern const kp_rule kp_distinct_count_rule;

/* The variants of Unique. */
extern const kp_rule kp_unique_elements_rule;
extern const kp_rule kp_unique_against_rule;
extern const kp_rule kp_unique_periods_rule;

/* Fails when the own table has more rows than sets of them fit the memory limit for. */
KP_MUST_CHECK kp_status kp_task_verify_rows(const kp_task *task, kp_error *error);

/* Makes them the task's `groups`, and their totals its result's. */
void kp_task_take_groups(kp_task *task, const kp_found_groups *groups);

/* The steps of finding duplicates, which Unique and the exact Distinct Count share. They leave
 * `records`, `groups` and `is_done` set. */
KP_MUST_CHECK kp_status kp_task_begin_grouping(kp_task *task, kp_duplicates_setup setup,
                                               kp_error *error);
KP_MUST_CHECK kp_status kp_task_group(kp_task *task, size_t worker, const kp_batch *batch,
                                      const kp_mask *rows, kp_error *error);
KP_MUST_CHECK kp_status kp_task_advance_grouping(kp_task *task, kp_error *error);

/* The steps of a rule by which a row fails on its own. Its `consume` adds to the lane's `rows`, and
 * notes each failure, which is false when out of memory. */
KP_MUST_CHECK kp_status kp_single_rows_begin(kp_task *task, kp_error *error);
KP_MUST_CHECK bool kp_single_rows_note(kp_task *task, kp_task_lane *lane, kp_row_id row);
KP_MUST_CHECK kp_status kp_single_rows_advance(kp_task *task, kp_error *error);

/* And its SQL, given an `add_fails`. */
void kp_single_rows_add_counts(const kp_task *task, kp_buffer *sql);
void kp_single_rows_take_counts(kp_result *result, uint64_t records, uint64_t failures);

#endif
