/* Unique over time: a row fails if its period overlaps that of another with its key, in its own
 * table or in history. Of history, only the rows that may have an own key are sorted. */
#include "kernel/overlaps.h"
#include "rules/rules.h"
#include "rules/two_inputs.h"
#include "source/files.h"

#include <inttypes.h>

/* Where a bound of one kind first is. */
typedef struct sighting {
    bool is_seen;
    size_t input;
    kp_row_id row;
    size_t part;
} sighting;

typedef struct lane {
    alignas(KP_CACHE_LINE) sighting firsts[KP_BOUND_ENDLESS + 1];
} lane;

typedef struct state {
    kp_two_inputs inputs; /* its `matches` only make the sieve */
    kp_overlaps *overlaps;
    lane *lanes;
} state;

static kp_status begin(kp_task *task, kp_error *error) {
    const size_t shares = kp_task_input_count(task) > 1 ? 2 : 1;
    kp_matches_setup setup = kp_matches_setup_of(task, task->budget.bytes / shares);
    KP_TRY(kp_two_inputs_begin(task, sizeof(state),
                               &(kp_matches_setup){setup.threads, setup.budget, .row_limit = 1},
                               error));
    state *own = task->state;
    own->overlaps = kp_overlaps_new(&setup);
    own->lanes = kp_workers_alloc_in(&task->lane_arena, setup.threads, sizeof(lane));
    KP_TRY_ALLOC(own->overlaps && own->lanes, error);
    return KP_OK;
}

static bool is_earlier(const sighting *one, const sighting *other) {
    return one->is_seen && (!other->is_seen || one->input < other->input ||
                            (one->input == other->input && one->row < other->row));
}

static kp_bound_order bound_at(const kp_task *task, lane *own, const kp_batch *batch, size_t row,
                               size_t which) {
    const size_t part = task->own.shape.part_count + which;
    const kp_column *column = &batch->columns[part];
    if (kp_column_is_null(column, row)) {
        return kp_endless_bound(which == 0 ? -1 : 1).order;
    }
    const kp_bound *bound = (const kp_bound *)column->texts[row].data;
    const sighting here = {true, task->reading, kp_batch_row(batch, row), part};
    if (is_earlier(&here, &own->firsts[bound->kind])) {
        own->firsts[bound->kind] = here;
    }
    return bound->order;
}

static void refuse_backward(kp_task *task, size_t worker, kp_row_id row) {
    const char *const *period = task->result->check.period;
    kp_error cause;
    kp_error_set(&cause, KP_ERROR_DATA,
                 "the period ends before it starts, since '%s' is less than '%s'; correct the row, "
                 "or leave it out with a filter",
                 period[1], period[0]);
    kp_task_input_fail(kp_task_input_at(task, task->reading), worker, row, &cause);
}

static bool take_keys(kp_task *task, size_t worker, kp_keys *keys, const kp_batch *batch) {
    const state *own = task->state;
    const bool is_other = task->reading > 0;
    const kp_mask counted = keys->kept;
    if (is_other) {
        kp_matches_sift(own->inputs.matches, keys);
    } else if (kp_task_input_count(task) == 1) {
        kp_keys_fingerprint(keys);
    } else if (!kp_two_inputs_add(task, worker, keys, batch)) {
        return false;
    }
    uint16_t rows[KP_BATCH_ROWS];
    const size_t count = kp_mask_list(&counted, rows);
    for (const uint16_t *row = rows; row < rows + count; row++) {
        const kp_row_id id = kp_batch_row(batch, *row);
        const kp_bound_order start = bound_at(task, &own->lanes[worker], batch, *row, 0);
        const kp_period period = {start, bound_at(task, &own->lanes[worker], batch, *row, 1),
                                  is_other};
        const int order = kp_bound_compare(&period.start, &period.end);
        const sighting *firsts = own->lanes[worker].firsts;
        if (order > 0 && !(firsts[KP_BOUND_NUMBER].is_seen && firsts[KP_BOUND_INSTANT].is_seen)) {
            refuse_backward(task, worker, id);
        } else if (order < 0 && kp_mask_has(&keys->kept, *row) &&
                   !kp_overlaps_add(own->overlaps, worker, keys, *row,
                                    id + kp_row_id_of(own->inputs.first_file, 0), &period)) {
            return false;
        }
    }
    return true;
}

static kp_status consume(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                         kp_error *error) {
    return kp_two_inputs_load(task, worker, batch, rows, take_keys, error);
}

static kp_status refuse_mixture(kp_task *task, kp_error *error) {
    const state *own = task->state;
    sighting firsts[KP_BOUND_ENDLESS] = {0};
    for (size_t kind = 0; kind < KP_COUNT(firsts); kind++) {
        for (size_t worker = 0; worker < task->engine->options.threads; worker++) {
            const sighting *next = &own->lanes[worker].firsts[kind];
            firsts[kind] = is_earlier(next, &firsts[kind]) ? *next : firsts[kind];
        }
        if (!firsts[kind].is_seen) {
            return KP_OK;
        }
    }
    const sighting *number = &firsts[KP_BOUND_NUMBER];
    const sighting *instant = &firsts[KP_BOUND_INSTANT];
    return KP_FAIL(
        error, KP_ERROR_DATA,
        "periods are all numbers or all dates and timestamps, but '%s' is a number in "
        "%s, row %" PRIu64 ", and '%s' is not in %s, row %" PRIu64
        "; correct one, or pass it to --null if it stands for no bound",
        task->own.names[number->part],
        kp_file_name(kp_task_input_at(task, number->input)->source, kp_row_file(number->row)),
        kp_row_in_file(number->row) + 1, task->own.names[instant->part],
        kp_file_name(kp_task_input_at(task, instant->input)->source, kp_row_file(instant->row)),
        kp_row_in_file(instant->row) + 1);
}

static kp_status advance(kp_task *task, kp_error *error) {
    const state *own = task->state;
    const kp_source_setup *setup = &task->own.source->setup;
    KP_TRY(refuse_mixture(task, error));
    KP_TRY(kp_two_inputs_next(task, error));
    if (!task->is_done) {
        return KP_OK;
    }
    kp_row_set *marked = NULL;
    KP_TRY(kp_two_inputs_marks(task, &marked, error));
    KP_TRY(kp_overlaps_finish(own->overlaps, &task->counted, marked, setup->poll,
                              setup->poll_context, error));
    kp_two_inputs_count(task);
    return KP_OK;
}

static void end(kp_task *task) {
    kp_overlaps_free(((state *)task->state)->overlaps);
    kp_two_inputs_end(task);
}

static const kp_rule_steps steps = {
    KP_FORM_KEY,
    begin,
    consume,
    advance,
    .end = end,
    .has_exact_suspects = true,
    .immune_to = 1U << KP_DOUBT_OF_ROWS,
};

const kp_rule kp_unique_periods_rule = {
    .words = {"Unique over time", "have overlapping periods", .rows_label = "Overlapping",
              .group = "overlapping group", .groups_label = "Overlapping groups"},
    .has_groups = true,
    .steps = &steps,
};
