/* The Distinct Count rule: a sketch first, and the exact count when the sketch can't decide. */
#include "engine/task.h"

#include <math.h>

enum { STANDARD_ERRORS_OF_DOUBT = 6 };

static kp_status count_exactly(kp_task *task, kp_error *error) {
    return kp_task_begin_grouping(task, (kp_duplicates_setup){0}, error);
}

static kp_status begin(kp_task *task, kp_error *error) {
    task->shape.nulls = KP_NULLS_SKIP_ANY;
    if (task->result->check.count_mode == KP_COUNT_EXACT || kp_task_blur(task) != NULL) {
        return count_exactly(task, error);
    }
    /* An estimate must be the same on every run. */
    task->shape.seed = UINT64_C(0x6b657970726f6f66);
    task->shape.is_estimated = true;
    for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
        task->lanes[worker].sketch.most_bytes = task->room.bytes;
    }
    return KP_OK;
}

static kp_status consume(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                         kp_error *error) {
    kp_task_lane *lane = &task->lanes[worker];
    lane->rows += task->chosen == NULL ? kp_mask_count(rows) : 0;
    if (task->duplicates != NULL) {
        return kp_task_group(task, worker, batch, rows, error);
    }
    kp_mask rest = *rows;
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(&lane->keys, &task->shape, batch, &rest) &&
                         kp_sketch_add(&lane->sketch, &lane->keys),
                     error);
    } while (lane->keys.has_rest);
    return KP_OK;
}

static kp_status advance_sketch(kp_task *task, kp_error *error) {
    kp_result *result = task->result;
    kp_sketch *sketch = &task->lanes[0].sketch;
    for (size_t worker = 1; worker < task->engine->options.threads; worker++) {
        KP_TRY_ALLOC(kp_sketch_merge(sketch, &task->lanes[worker].sketch), error);
    }
    result->distinct_count = kp_sketch_count(sketch);
    result->exact = kp_sketch_is_exact(sketch);
    const double estimate = (double)result->distinct_count;
    const double value = (double)result->check.value;
    const bool is_clear =
        fabs(estimate - value) >
        KP_MAX(estimate, value) * KP_SKETCH_STANDARD_ERROR * STANDARD_ERRORS_OF_DOUBT;
    /* A few long values are counted exactly under any memory limit. */
    task->is_done =
        result->exact || (!kp_sketch_has_few(sketch) &&
                          (is_clear || result->check.count_mode == KP_COUNT_APPROXIMATE));
    if (task->is_done) {
        return KP_OK;
    }
    for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
        task->lanes[worker].rows = 0;
        kp_sketch_free(&task->lanes[worker].sketch);
    }
    return count_exactly(task, error);
}

static kp_status advance(kp_task *task, kp_error *error) {
    kp_result *result = task->result;
    uint64_t rows = 0;
    for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
        rows += task->lanes[worker].rows;
    }
    if (task->duplicates == NULL) {
        KP_TRY(advance_sketch(task, error));
    } else {
        KP_TRY(kp_task_advance_grouping(task, error));
        const kp_found_groups *groups = task->groups;
        result->distinct_count = result->records - groups->total_rows + groups->total_groups;
        result->exact = true;
        task->groups = NULL;
    }
    result->records = rows;
    return KP_OK;
}

const kp_rule_steps kp_distinct_count_steps = {KP_FORM_KEY, begin, consume, advance};
