/* The rules by which a row fails on its own: Not Null, and Unique by element. */
#include "engine/task.h"

/* Failed rows beyond these are marked by a second read, when the number of rows is known. */
enum { MOST_ROWS_NOTED = 1 << 14 };

static kp_status begin(kp_task *task, kp_error *error) {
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

static bool add_failure(kp_task *task, kp_task_lane *lane, kp_row_id row) {
    lane->failures++;
    if (task->suspects.words == NULL) {
        return kp_first_rows_add(&lane->failing, row);
    }
    if (kp_row_in_file(row) < task->source->file_rows[kp_row_file(row)]) {
        kp_row_set_add(&task->suspects, row);
    }
    return true;
}

static kp_status find_nulls(kp_task *task, size_t worker, const kp_batch *batch,
                            const kp_mask *rows, kp_error *error) {
    kp_task_lane *lane = &task->lanes[worker];
    lane->rows += kp_mask_count(rows);
    for (size_t word = 0; word * 64 < batch->count; word++) {
        uint64_t present = UINT64_MAX;
        for (size_t index = 0; index < task->shape.part_count; index++) {
            const uint64_t *valid = batch->columns[task->parts[index].column].valid;
            present &= valid != NULL ? valid[word] : UINT64_MAX;
        }
        for (uint64_t failed = rows->words[word] & ~present; failed != 0; failed &= failed - 1) {
            const size_t row = word * 64 + (size_t)__builtin_ctzll(failed);
            KP_TRY_ALLOC(add_failure(task, lane, kp_batch_row(batch, row)), error);
        }
    }
    return KP_OK;
}

static kp_status find_repeated_elements(kp_task *task, size_t worker, const kp_batch *batch,
                                        const kp_mask *rows, kp_error *error) {
    kp_task_lane *lane = &task->lanes[worker];
    kp_mask rest = *rows;
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(&lane->keys, &task->shape, batch, &rest), error);
        lane->rows += lane->keys.kept_count;
        const kp_text *arrays = lane->keys.parts.items[0].texts;
        for (size_t row = 0; row < batch->count; row++) {
            bool repeat = false;
            KP_TRY_ALLOC(kp_elements_repeat(&lane->elements, arrays[row], &repeat) &&
                             (!repeat || add_failure(task, lane, kp_batch_row(batch, row))),
                         error);
        }
    } while (lane->keys.has_rest);
    return KP_OK;
}

static kp_status mark_failures(kp_task *task, kp_error *error) {
    KP_TRY_ALLOC(
        kp_row_set_init(&task->suspects, task->source->file_rows, task->source->file_count), error);
    for (size_t index = 0; index < task->failing.rows.count; index++) {
        kp_row_set_add(&task->suspects, task->failing.rows.items[index]);
    }
    task->is_done = task->failing.rows.count == task->result->anomalous_records;
    return KP_OK;
}

static kp_status advance(kp_task *task, kp_error *error) {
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
    if (result->by_element && result->anomalous_records > 0 && kp_task_blur(task) != NULL) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s", kp_task_blur(task));
    }
    return task->engine->options.failed_rows != NULL ? mark_failures(task, error) : KP_OK;
}

const kp_rule_steps kp_not_null_steps = {KP_FORM_PRESENCE, begin, find_nulls, advance};
const kp_rule_steps kp_elements_steps = {KP_FORM_KEY, begin, find_repeated_elements, advance};
