/* Not Null: a row fails if any of the fields is NULL. */
#include "rules/rules.h"

static kp_status find_nulls(kp_task *task, size_t worker, const kp_batch *batch,
                            const kp_mask *rows, kp_error *error) {
    kp_task_lane *lane = &task->lanes[worker];
    lane->rows += kp_mask_count(rows);
    for (size_t word = 0; word * 64 < batch->count; word++) {
        uint64_t present = UINT64_MAX;
        for (size_t index = 0; index < task->own.shape.part_count; index++) {
            const uint64_t *valid = batch->columns[task->own.parts[index].column].valid;
            present &= valid != NULL ? valid[word] : UINT64_MAX;
        }
        for (uint64_t failed = rows->words[word] & ~present; failed != 0; failed &= failed - 1) {
            const size_t row = word * 64 + (size_t)__builtin_ctzll(failed);
            KP_TRY_ALLOC(kp_single_rows_note(task, lane, kp_batch_row(batch, row)), error);
        }
    }
    return KP_OK;
}

static const char *row_message(const kp_task_input *input, const kp_text *parts, kp_arena *arena) {
    size_t index = 0;
    while (index + 1 < input->part_count && parts[index].data != NULL) {
        index++;
    }
    return kp_arena_printf(arena, "The field '%s' is null", input->names[index]);
}

static void add_fails(const kp_task *task, const kp_pushed *plan, kp_buffer *sql) {
    kp_pushdown_add_each(plan, task->own.shape.part_count, "IS NULL", " OR ", sql);
}

static const kp_rule_sql as_sql = {kp_single_rows_add_counts, kp_single_rows_take_counts,
                                   .add_fails = add_fails};

static const kp_rule_steps steps = {
    KP_FORM_PRESENCE,
    kp_single_rows_begin,
    find_nulls,
    kp_single_rows_advance,
    .row_message = row_message,
    .immune_to = 1U << KP_DOUBT_UNIQUE | 1U << KP_DOUBT_OF_ROWS,
    .sql = &as_sql,
};

const kp_rule kp_not_null_rule = {
    .name = "notNull",
    .takes = KP_TAKES_MANY_FIELDS | KP_TAKES_COVERAGE | KP_TAKES_MESSAGE_FIELD,
    .words = {"Not Null", "are null", "with a NULL", "With a NULL"},
    .rows_key = "record_anomalies",
    .rows_are_anomalies = true,
    .steps = &steps,
};
