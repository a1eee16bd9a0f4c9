/* The Unique rule, for keys that are compared from row to row. */
#include "engine/task.h"

#include "base/memory.h"

enum { LEAST_DENSE_ROWS = 10000 };

kp_status kp_task_begin_grouping(kp_task *task, kp_duplicates_setup wishes, kp_error *error) {
    const kp_source *source = task->source;
    const bool is_columnar = source->format == KP_INPUT_PARQUET || source->format == KP_INPUT_ARROW;
    const uint64_t rows = kp_source_rows(source);
    wishes.shape = &task->shape;
    wishes.threads = task->engine->options.threads;
    wishes.room = task->room;
    if (is_columnar && task->filter == NULL && task->targets.words == NULL &&
        rows >= LEAST_DENSE_ROWS) {
        wishes.rereadable_rows = rows;
    }
    /* The others can go straight to a row. */
    if (source->format == KP_INPUT_PARQUET || source->format == KP_INPUT_DELTA ||
        source->remote != NULL) {
        wishes.log_folder = source->setup.temp_dir;
    }
    task->duplicates = kp_duplicates_new(&wishes);
    KP_TRY_ALLOC(task->duplicates, error);
    return KP_OK;
}

static bool note_lists(const kp_task *task, kp_task_lane *lane) {
    for (size_t index = 0; index < task->shape.part_count; index++) {
        const kp_text *texts = lane->keys.parts.items[index].texts;
        for (size_t row = 0; task->parts[index].kind == KP_KIND_TEXT && lane->listing == NULL &&
                             row < lane->keys.count;
             row++) {
            bool repeats = false;
            if (!kp_list_repeats(&lane->elements, texts[row], &repeats)) {
                return false;
            }
            lane->listing = repeats ? task->fields[index] : NULL;
        }
    }
    return true;
}

kp_status kp_task_group(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                        kp_error *error) {
    kp_keys *keys = &task->lanes[worker].keys;
    kp_mask rest = *rows;
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(keys, &task->shape, batch, &rest), error);
        KP_TRY_ALLOC(!task->seeks_lists || note_lists(task, &task->lanes[worker]), error);
        KP_TRY(kp_duplicates_add(task->duplicates, worker, keys, batch, error));
    } while (keys->has_rest);
    return KP_OK;
}

kp_status kp_task_advance_grouping(kp_task *task, kp_error *error) {
    if (kp_source_rows(task->source) > kp_most_rows(task->engine->options.memory_limit)) {
        return KP_FAIL_LIMIT(error, "keeping track of so many rows",
                             " to 1 MB for each 2 million of them");
    }
    KP_TRY(kp_duplicates_advance(task->duplicates, task->source->file_rows,
                                 task->source->file_count, &task->chosen, error));
    task->is_done = task->chosen == NULL;
    task->groups = kp_duplicates_groups(task->duplicates);
    task->result->records = kp_duplicates_rows(task->duplicates);
    /* Keys that differ even when blurred are different, but equal ones prove nothing. */
    if (task->is_done && task->groups->total_groups > 0 && kp_task_blur(task) != NULL) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s", kp_task_blur(task));
    }
    return KP_OK;
}

static kp_status begin(kp_task *task, kp_error *error) {
    const kp_run_options *options = &task->engine->options;
    const bool marks_rows = options->failed_rows != NULL || task->baseline != NULL;
    const bool shows_new_groups = task->baseline != NULL && options->baseline != NULL;
    const kp_duplicates_setup wishes = {.group_limit =
                                            shows_new_groups ? 0 : options->example_groups,
                                        .row_limit = KP_MAX(options->example_rows, 1),
                                        .suspects = marks_rows ? &task->suspects : NULL};
    return kp_task_begin_grouping(task, wishes, error);
}

static kp_status advance(kp_task *task, kp_error *error) {
    KP_TRY(kp_task_advance_grouping(task, error));
    task->result->anomalous_records = task->groups->total_rows;
    task->result->duplicate_groups = task->groups->total_groups;
    memcpy(task->result->groups_by_size, task->groups->by_size, sizeof task->groups->by_size);
    return KP_OK;
}

const kp_rule_steps kp_unique_steps = {KP_FORM_KEY, begin, kp_task_group, advance};
