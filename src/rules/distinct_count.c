/* Distinct Count: a sketch first, and the exact count when the sketch can't decide. */
#include "rules/rules.h"

#include "kernel/sketch.h"
#include "model/document.h"

#include <inttypes.h>
#include <math.h>

enum { STANDARD_ERRORS_OF_DOUBT = 6 };

/* The task's `state` is one of these for each worker. */
typedef struct sketch_lane {
    alignas(KP_CACHE_LINE) kp_sketch sketch;
} sketch_lane;

static kp_status read_threshold(const kp_reader *reader, const kp_node *map, kp_check *check) {
    static const char *const modes[] = {"auto", "approximate", "exact"};
    const kp_node *properties = kp_node_get(map, "properties");
    const kp_node *comparison = kp_node_get(properties, "comparison");
    const kp_node *value = kp_node_get(properties, "value");
    if (comparison == NULL || value == NULL) {
        return KP_REFUSE(reader, properties != NULL ? properties : map,
                         "distinctCount needs a comparison and a value, such as "
                         "properties: {comparison: lte, value: 250}");
    }
    size_t index = 0;
    KP_TRY(kp_node_choice(reader, comparison, kp_comparison_names, KP_COUNT(kp_comparison_names),
                          &index));
    check->comparison = (kp_comparison)index;
    index = KP_COUNT_AUTO;
    KP_TRY(kp_node_choice(reader, kp_node_get(properties, "mode"), modes, KP_COUNT(modes), &index));
    check->count_mode = (kp_count_mode)index;
    return kp_node_count(reader, value, &check->value);
}

static bool count_holds(const kp_result *result) {
    const uint64_t count = result->distinct_count;
    const uint64_t value = result->check.value;
    switch (result->check.comparison) {
    case KP_EQ:
        return count == value;
    case KP_GT:
        return count > value;
    case KP_GTE:
        return count >= value;
    case KP_LT:
        return count < value;
    case KP_LTE:
        return count <= value;
    }
    return false;
}

static void describe_count(const kp_result *result, kp_buffer *out) {
    static const char *const relations[] = {[KP_EQ] = "equal to",
                                            [KP_GT] = "greater than",
                                            [KP_GTE] = "greater than or equal to",
                                            [KP_LT] = "less than",
                                            [KP_LTE] = "less than or equal to"};
    kp_buffer_printf(out, "the distinct count is %" PRIu64 ", which is not %s %" PRIu64,
                     result->distinct_count, relations[result->check.comparison],
                     result->check.value);
}

static kp_sketch *sketch_of(const kp_task *task, size_t worker) {
    return &((sketch_lane *)task->state)[worker].sketch;
}

static void free_sketches(kp_task *task) {
    for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
        kp_sketch_free(sketch_of(task, worker));
    }
    task->state = NULL;
}

static kp_status count_exactly(kp_task *task, kp_error *error) {
    return kp_task_begin_grouping(task, (kp_duplicates_setup){0}, error);
}

static kp_status begin(kp_task *task, kp_error *error) {
    task->own.shape.nulls = KP_NULLS_SKIP_ANY;
    if (task->result->check.count_mode == KP_COUNT_EXACT) {
        return count_exactly(task, error);
    }
    /* An estimate must be the same on every run. */
    task->own.shape.seed = UINT64_C(0x6b657970726f6f66);
    task->own.shape.is_estimated = true;
    task->state =
        kp_workers_alloc_in(&task->lane_arena, task->engine->options.threads, sizeof(sketch_lane));
    KP_TRY_ALLOC(task->state, error);
    for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
        sketch_of(task, worker)->most_bytes = task->budget.bytes;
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
    kp_keys_condense(&lane->keys, &task->own.shape, batch, 1, &rest);
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(&lane->keys, &task->own.shape, batch, &rest) &&
                         kp_sketch_add(sketch_of(task, worker), &lane->keys),
                     error);
    } while (lane->keys.has_rest);
    return KP_OK;
}

static kp_status advance_sketch(kp_task *task, kp_error *error) {
    kp_result *result = task->result;
    kp_sketch *sketch = sketch_of(task, 0);
    for (size_t worker = 1; worker < task->engine->options.threads; worker++) {
        KP_TRY_ALLOC(kp_sketch_merge(sketch, sketch_of(task, worker)), error);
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
    }
    free_sketches(task);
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

static void add_counts(const kp_task *task, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT coalesce(sum(n), 0), count(k0) FROM (");
    kp_pushdown_add_groups(task, sql);
    kp_buffer_add(sql, ") AS g");
}

static void take_counts(kp_result *result, uint64_t records, uint64_t values) {
    result->records = records;
    result->distinct_count = values;
    result->exact = true;
}

static const kp_rule_sql as_sql = {.add_counts = add_counts, .take_counts = take_counts};

static const kp_rule_steps steps = {
    KP_FORM_KEY,
    begin,
    consume,
    advance,
    .end = free_sketches,
    .immune_to = 1U << KP_DOUBT_UNIQUE | 1U << KP_DOUBT_OF_NULLS,
    .sql = &as_sql,
};

const kp_rule kp_distinct_count_rule = {
    .name = "distinctCount",
    .takes = KP_TAKES_NORMALIZE,
    .properties = {"comparison", "value", "mode"},
    .read = read_threshold,
    .holds = count_holds,
    .explain = describe_count,
    .words.title = "Distinct Count",
    .steps = &steps,
};
