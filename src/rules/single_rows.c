/* What the rules share by which a row fails on its own. */
#include "rules/rules.h"

/* Failed rows beyond these are marked by a second read, when the number of rows is known. */
enum { MOST_ROWS_NOTED = 1 << 14 };

kp_status kp_single_rows_begin(kp_task *task, kp_error *error) {
    (void)error;
    const kp_run_options *options = &task->engine->options;
    task->failing.limit = options->example_groups > 0 ? options->example_rows : 0;
    if (options->failed_rows != NULL) {
        task->failing.limit = KP_MAX(task->failing.limit, (size_t)MOST_ROWS_NOTED);
    }
    for (size_t worker = 0; worker < options->threads; worker++) {
        task->lanes[worker].failing.limit = task->failing.limit;
    }
    return KP_OK;
}

bool kp_single_rows_note(kp_task *task, kp_task_lane *lane, kp_row_id row) {
    lane->failures++;
    if (task->suspects.words == NULL) {
        return kp_first_rows_add(&lane->failing, row);
    }
    if (kp_row_in_file(row) < task->own.source->file_rows[kp_row_file(row)]) {
        kp_row_set_add(&task->suspects, row);
    }
    return true;
}

static kp_status mark_failures(kp_task *task, kp_error *error) {
    KP_TRY_ALLOC(
        kp_row_set_init(&task->suspects, task->own.source->file_rows, task->own.source->file_count),
        error);
    for (size_t index = 0; index < task->failing.rows.count; index++) {
        kp_row_set_add(&task->suspects, task->failing.rows.items[index]);
    }
    task->is_done = task->failing.rows.count == task->result->anomalous_records;
    return KP_OK;
}

kp_status kp_single_rows_advance(kp_task *task, kp_error *error) {
    kp_result *result = task->result;
    if (task->suspects.words != NULL) {
        task->is_done = true;
        return KP_OK;
    }
    result->records = 0;
    result->anomalous_records = 0;
    for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
        const kp_task_lane *lane = &task->lanes[worker];
        result->records += lane->rows;
        result->anomalous_records += lane->failures;
        for (size_t index = 0; index < lane->failing.rows.count; index++) {
            KP_TRY_ALLOC(kp_first_rows_add(&task->failing, lane->failing.rows.items[index]), error);
        }
    }
    kp_first_rows_settle(&task->failing);
    task->is_done = true;
    return task->engine->options.failed_rows != NULL ? mark_failures(task, error) : KP_OK;
}

void kp_single_rows_add_counts(const kp_task *task, kp_buffer *sql) {
    const kp_pushed *plan = task->pushed;
    kp_buffer_printf(sql, "SELECT count(*), count(CASE WHEN %s THEN 1 END) FROM %s WHERE %s",
                     plan->fails, plan->from, plan->kept);
}

void kp_single_rows_take_counts(kp_result *result, uint64_t records, uint64_t failures) {
    result->records = records;
    result->anomalous_records = failures;
}
