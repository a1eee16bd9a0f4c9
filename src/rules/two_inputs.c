#include "rules/two_inputs.h"

#include "engine/index/index.h"
#include "engine/pushdown_lookup.h"
#include "rules/rules.h"
#include "source/found_files.h"

kp_matches_setup kp_matches_setup_of(const kp_task *task, size_t bytes) {
    const kp_run_options *options = &task->engine->options;
    return (kp_matches_setup){options->threads,
                              {.spill = task->budget.spill, .bytes = bytes},
                              options->example_groups,
                              KP_MAX(options->example_rows, 1),
                              .seeks_missing = kp_has_target(&task->result->check),
                              .is_one_text = kp_is_one_text(&task->own.shape),
                              .marks_rows = options->failed_rows != NULL};
}

kp_status kp_two_inputs_begin(kp_task *task, size_t size, const kp_matches_setup *setup,
                              kp_error *error) {
    size_t files = 0;
    for (size_t place = 1; place < kp_task_input_count(task); place++) {
        files += kp_task_input_at(task, place)->source->file_count;
    }
    if (files > KP_MAX_FILES) {
        return KP_FAIL(error, KP_ERROR_USAGE, "the history has %zu files; the limit is %d", files,
                       KP_MAX_FILES);
    }
    kp_two_inputs *state = task->state = kp_arena_array(&task->lane_arena, 1, size);
    KP_TRY_ALLOC(state != NULL && (state->matches = kp_matches_new(setup)) != NULL, error);
    return KP_OK;
}

kp_status kp_two_inputs_load(kp_task *task, size_t worker, const kp_batch *batch,
                             const kp_mask *rows, kp_keys_fn take, kp_error *error) {
    const kp_two_inputs *state = task->state;
    kp_task_lane *lane = &task->lanes[worker];
    kp_mask rest = *rows;
    if (state->is_in_batch != NULL) {
        for (size_t row = 0; row < batch->count; row++) {
            if (state->is_in_batch[kp_row_file(kp_batch_row(batch, row))]) {
                kp_mask_remove(&rest, row);
            }
        }
    }
    const kp_key_shape *shape = &kp_task_input_at(task, task->reading)->shape;
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(&lane->keys, shape, batch, &rest), error);
        lane->rows += task->reading == 0 ? lane->keys.kept_count : 0;
        KP_TRY_SPILL(take(task, worker, &lane->keys, batch), task->budget.spill, error);
    } while (lane->keys.has_rest);
    return KP_OK;
}

bool kp_two_inputs_add(kp_task *task, size_t worker, kp_keys *keys, const kp_batch *batch) {
    const kp_two_inputs *state = task->state;
    return task->reading == 0
               ? kp_matches_add_own(state->matches, worker, keys, batch)
               : kp_matches_add_other(state->matches, worker, keys, batch, state->first_file);
}

kp_status kp_two_inputs_next(kp_task *task, kp_error *error) {
    kp_two_inputs *state = task->state;
    do {
        state->first_file +=
            task->reading > 0 ? kp_task_input_at(task, task->reading)->source->file_count : 0;
        kp_row_set_free(&task->narrowed);
        task->chosen = NULL;
        if (task->reading + 1 == kp_task_input_count(task)) {
            task->is_done = true;
            return KP_OK;
        }
        kp_task_input *input = kp_task_input_at(task, ++task->reading);
        KP_TRY(input->lookup != NULL ? kp_lookup_find_matches(task, input, state->matches, error)
                                     : kp_index_find_matches(task, input, state->matches, error));
        task->chosen = task->narrowed.words != NULL ? &task->narrowed : NULL;
        KP_TRY(kp_files_in_batch(input->source, &state->is_in_batch, error));
    } while (task->chosen != NULL && kp_row_set_count(task->chosen) == 0);
    KP_TRY_SPILL(kp_matches_turn(state->matches, task->chosen == NULL), task->budget.spill, error);
    return KP_OK;
}

kp_status kp_two_inputs_marks(kp_task *task, kp_row_set **marked, kp_error *error) {
    const kp_source *source = task->own.source;
    *marked = task->engine->options.failed_rows != NULL ? &task->suspects : NULL;
    KP_TRY(*marked != NULL ? kp_task_verify_rows(task, error) : KP_OK);
    KP_TRY_ALLOC(*marked == NULL || kp_row_set_init(*marked, source->file_rows, source->file_count),
                 error);
    return KP_OK;
}

void kp_two_inputs_count(kp_task *task) {
    kp_result *result = task->result;
    result->records = 0;
    for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
        result->records += task->lanes[worker].rows;
    }
    result->clashing_records = task->counted.matched_rows;
    kp_task_take_groups(task, &task->counted);
    task->is_done = true;
}

kp_status kp_two_inputs_finish(kp_task *task, kp_error *error) {
    kp_row_set *marked = NULL;
    KP_TRY(kp_two_inputs_marks(task, &marked, error));
    KP_TRY(
        kp_matches_finish(((kp_two_inputs *)task->state)->matches, &task->counted, marked, error));
    kp_two_inputs_count(task);
    return KP_OK;
}

kp_status kp_two_inputs_advance(kp_task *task, kp_error *error) {
    KP_TRY(kp_two_inputs_next(task, error));
    return task->is_done ? kp_two_inputs_finish(task, error) : KP_OK;
}

void kp_two_inputs_end(kp_task *task) {
    kp_matches_free(((kp_two_inputs *)task->state)->matches);
}
