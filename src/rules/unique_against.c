/* Unique against history: a row fails if another has its key, in the batch or in history. */
#include "rules/rules.h"
#include "rules/two_inputs.h"

static kp_status begin(kp_task *task, kp_error *error) {
    const kp_matches_setup setup = kp_matches_setup_of(task, task->budget.bytes);
    return kp_two_inputs_begin(task, sizeof(kp_two_inputs), &setup, error);
}

static kp_status consume(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                         kp_error *error) {
    return kp_two_inputs_load(task, worker, batch, rows, kp_two_inputs_add, error);
}

static const kp_rule_steps steps = {
    KP_FORM_KEY,
    begin,
    consume,
    kp_two_inputs_advance,
    .end = kp_two_inputs_end,
    .has_exact_suspects = true,
    .immune_to = 1U << KP_DOUBT_OF_ROWS,
    .sql = &kp_unique_against_sql,
};

const kp_rule kp_unique_against_rule = {
    .words = {"Unique against history", "contain duplicate values", .rows_label = "Sharing a key",
              .group = "duplicate group", .groups_label = "Duplicate groups"},
    .has_groups = true,
    .steps = &steps,
};
