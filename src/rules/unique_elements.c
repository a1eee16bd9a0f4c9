/* Unique within each array: a row fails if its array has an element twice. */
#include "rules/rules.h"

static kp_status find_repeated_elements(kp_task *task, size_t worker, const kp_batch *batch,
                                        const kp_mask *rows, kp_error *error) {
    kp_task_lane *lane = &task->lanes[worker];
    kp_mask rest = *rows;
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(&lane->keys, &task->own.shape, batch, &rest), error);
        lane->rows += lane->keys.kept_count;
        const kp_text *arrays = lane->keys.parts.items[0].texts;
        KP_EACH_KEPT (row, &lane->keys) {
            bool repeat = false;
            KP_TRY_ALLOC(kp_elements_repeat(&lane->elements, arrays[row], &repeat) &&
                             (!repeat || kp_single_rows_note(task, lane, kp_batch_row(batch, row))),
                         error);
        }
    } while (lane->keys.has_rest);
    return KP_OK;
}

static kp_obstacle obstacle(const kp_dialect_methods *dialect) {
    return dialect->add_repeats == NULL ? "comparing the elements of arrays" : NULL;
}

static void add_fails(const kp_task *task, const kp_pushed *plan, kp_buffer *sql) {
    task->own.source->remote->dialect->add_repeats(plan->keys[0], sql);
}

static const kp_rule_sql as_sql = {kp_single_rows_add_counts, kp_single_rows_take_counts, add_fails,
                                   .obstacle = obstacle};

static const kp_rule_steps steps = {
    KP_FORM_KEY,
    kp_single_rows_begin,
    find_repeated_elements,
    kp_single_rows_advance,
    .immune_to = 1U << KP_DOUBT_OF_ROWS | 1U << KP_DOUBT_ACROSS_ROWS | 1U << KP_DOUBT_OF_NULLS,
    .sql = &as_sql,
};

const kp_rule kp_unique_elements_rule = {
    .words = {"Unique within each array", "have arrays containing duplicate elements",
              "with a repeated element", "With a repeated element"},
    .has_groups = true,
    .rows_key = "failing_rows",
    .steps = &steps,
};
