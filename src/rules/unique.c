/* Unique: a row fails if another has its key. */
#include "rules/rules.h"

#include "base/memory.h"
#include "engine/index/index.h"
#include "source/files.h"

enum { LEAST_DENSE_ROWS = 10000, WIDE_ROWS = 1 << 19 };

/* Whether a few scattered rows cost about as much as all. */
static bool is_slow_to_reread(kp_source *source) {
    return source->remote != NULL || (kp_format_has(source->format, KP_HAS_PAGES) &&
                                      (!kp_format_has(source->format, KP_SKIPS_ROWS) ||
                                       kp_innermost(source)->connection != NULL));
}

kp_status kp_task_begin_grouping(kp_task *task, kp_duplicates_setup setup, kp_error *error) {
    const kp_source *source = task->own.source;
    const bool is_columnar = kp_format_has(source->format, KP_HAS_OWN_TYPES);
    const uint64_t rows = kp_source_rows(source);
    setup.shape = &task->own.shape;
    setup.threads = task->engine->options.threads;
    setup.budget = task->budget;
    /* These shortcuts take each batch whole, and a derived key may come in portions. */
    const bool is_plain = !kp_task_input_derives(&task->own);
    if (is_columnar && is_plain && task->chosen == NULL && task->own.filter == NULL &&
        task->own.targets.words == NULL && rows >= LEAST_DENSE_ROWS) {
        setup.rereadable_rows = rows;
    }
    setup.wide_rows = WIDE_ROWS;
    if (is_plain && is_slow_to_reread(task->own.source)) {
        setup.log_folder = source->setup.temp_dir;
    }
    task->duplicates = kp_duplicates_new(&setup);
    KP_TRY_ALLOC(task->duplicates, error);
    return KP_OK;
}

static bool note_lists(const kp_task *task, kp_task_lane *lane) {
    for (size_t index = 0; index < task->own.shape.part_count; index++) {
        if (task->own.parts[index].kind != KP_KIND_TEXT) {
            continue;
        }
        const kp_text *texts = lane->keys.parts.items[index].texts;
        KP_EACH_KEPT (row, &lane->keys) {
            if (lane->listing != NULL) {
                return true;
            }
            bool repeats = false;
            if (!kp_list_repeats(&lane->elements, texts[row], &repeats)) {
                return false;
            }
            lane->listing = repeats ? task->own.fields[index] : NULL;
        }
    }
    return true;
}

kp_status kp_task_group(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                        kp_error *error) {
    kp_keys *keys = &task->lanes[worker].keys;
    kp_mask rest = *rows;
    kp_duplicates_condense(task->duplicates, keys, batch, &rest);
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(keys, &task->own.shape, batch, &rest), error);
        KP_TRY_ALLOC(!task->seeks_lists || note_lists(task, &task->lanes[worker]), error);
        KP_TRY(kp_duplicates_add(task->duplicates, worker, keys, batch, error));
    } while (keys->has_rest);
    return KP_OK;
}

kp_status kp_task_verify_rows(const kp_task *task, kp_error *error) {
    if (kp_source_rows(task->own.source) > kp_most_rows(task->engine->options.memory_limit)) {
        return KP_FAIL_LIMIT(error, "keeping track of so many rows",
                             " to 1 MB for each 2 million of them");
    }
    return KP_OK;
}

void kp_task_take_groups(kp_task *task, const kp_found_groups *groups) {
    task->groups = groups;
    task->result->anomalous_records = groups->total_rows;
    task->result->duplicate_groups = groups->total_groups;
    memcpy(task->result->groups_by_size, groups->by_size, sizeof groups->by_size);
}

kp_status kp_task_advance_grouping(kp_task *task, kp_error *error) {
    KP_TRY(kp_task_verify_rows(task, error));
    KP_TRY(kp_duplicates_advance(task->duplicates, task->own.source->file_rows,
                                 task->own.source->file_count, &task->chosen, error));
    task->is_done = task->chosen == NULL;
    task->groups = kp_duplicates_groups(task->duplicates);
    task->result->records = kp_duplicates_rows(task->duplicates);
    return KP_OK;
}

static kp_status bind(kp_task *task, kp_error *error) {
    kp_result *result = task->result;
    kp_source *source = task->own.source;
    if (result->check.period != NULL || result->check.other_count > 0) {
        result->variant =
            result->check.period != NULL ? &kp_unique_periods_rule : &kp_unique_against_rule;
        return KP_OK;
    }
    bool by_element = false;
    if (result->check.by_element && task->own.part_count == 1) {
        by_element = task->own.fields[0]->is_array;
        if (source->methods->find_arrays != NULL && !kp_is_computed(&task->own, 0)) {
            KP_TRY(source->methods->find_arrays(source, task->own.fields[0], &by_element, error));
        }
    }
    result->variant = by_element ? &kp_unique_elements_rule : NULL;
    task->seeks_lists = by_element != result->check.by_element;
    KP_TRY_ALLOC(!task->seeks_lists ||
                     kp_result_warn(result, task->engine->report,
                                    "%s: the key is not a single array field, so rows are compared "
                                    "with each other, not element by element",
                                    result->check.name),
                 error);
    return KP_OK;
}

static kp_status begin(kp_task *task, kp_error *error) {
    const kp_run_options *options = &task->engine->options;
    const bool marks_rows = options->failed_rows != NULL || task->baseline != NULL;
    const bool shows_new_groups = task->baseline != NULL && options->baseline != NULL;
    const kp_duplicates_setup setup = {.group_limit =
                                           shows_new_groups ? 0 : options->example_groups,
                                       .row_limit = KP_MAX(options->example_rows, 1),
                                       .suspects = marks_rows ? &task->suspects : NULL};
    uint64_t *indexed_records = task->state = KP_NEW(&task->lane_arena, uint64_t, 1);
    KP_TRY_ALLOC(indexed_records, error);
    KP_TRY(kp_index_find_repeats(task, indexed_records, error));
    task->chosen = task->narrowed.words != NULL ? &task->narrowed : NULL;
    return kp_task_begin_grouping(task, setup, error);
}

static kp_status advance(kp_task *task, kp_error *error) {
    KP_TRY(kp_task_advance_grouping(task, error));
    kp_task_take_groups(task, task->groups);
    if (task->narrowed.words != NULL) {
        task->result->records = *(const uint64_t *)task->state;
    }
    for (size_t worker = 0; task->listing == NULL && worker < task->engine->options.threads;
         worker++) {
        task->listing = task->lanes[worker].listing;
    }
    return KP_OK;
}

static kp_status review(const kp_task *task, kp_error *error) {
    if (task->listing == NULL) {
        return KP_OK;
    }
    return KP_FAIL(
        error, KP_ERROR_DATA,
        "the check holds under only one of two readings: rows were compared with each "
        "other, since the key is not a single array field, but a value of '%s' in %s "
        "is a list in which an element repeats; leave out --elements (is_element_context) to "
        "compare rows, or check that field alone, stored as an array",
        task->listing->name, kp_source_name(task->own.source));
}

static void add_counts(const kp_task *task, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT n, count(*) FROM (");
    kp_pushdown_add_groups(task, sql);
    kp_buffer_add(sql, ") AS g GROUP BY n");
}

static void take_counts(kp_result *result, uint64_t size, uint64_t groups) {
    result->records += size * groups;
    if (size > 1) {
        result->anomalous_records += size * groups;
        result->duplicate_groups += groups;
        result->groups_by_size[kp_size_class(size)] += groups;
    }
}

static const kp_rule_sql as_sql = {.add_counts = add_counts, .take_counts = take_counts};

static const kp_rule_steps steps = {
    KP_FORM_KEY,
    begin,
    kp_task_group,
    advance,
    .bind = bind,
    .review = review,
    .immune_to = 1U << KP_DOUBT_OF_ROWS | 1U << KP_DOUBT_OF_NULLS,
    .sql = &as_sql,
};

const kp_rule kp_unique_rule = {
    .name = "unique",
    .takes = KP_TAKES_MANY_FIELDS | KP_TAKES_COVERAGE | KP_TAKES_NULLS | KP_TAKES_NORMALIZE |
             KP_TAKES_BASELINE | KP_TAKES_PERIOD | KP_TAKES_HISTORY,
    .properties = {"is_element_context", "period", "against"},
    .words = {"Unique", "contain duplicate values", .rows_label = "Sharing a key",
              .group = "duplicate group", .groups_label = "Duplicate groups"},
    .has_groups = true,
    .steps = &steps,
};
