/* Unique over time: a row fails if its period overlaps that of another with its key, in its own
 * table or in history. Of history, only the rows that may have an own key are sorted. */
#include "rules/unique_periods.h"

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

kp_status kp_refuse_backward_period(const kp_check *check, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA,
                   "the period ends before it starts, since '%s' is less than '%s'; correct the "
                   "row, or leave it out with a filter",
                   check->period[1], check->period[0]);
}

static void refuse_backward(kp_task *task, size_t worker, kp_row_id row) {
    kp_error cause;
    (void)kp_refuse_backward_period(&task->result->check, &cause);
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

kp_status kp_refuse_mixed_periods(kp_bound_place number, kp_bound_place instant, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA,
                   "periods are all numbers or all dates and timestamps, but '%s' is a number in "
                   "%s, and '%s' is not in %s; correct one, or pass it to --null if it stands for "
                   "no bound",
                   number.field, number.row, instant.field, instant.row);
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
    kp_bound_place places[KP_COUNT(firsts)];
    for (size_t kind = 0; kind < KP_COUNT(firsts); kind++) {
        const sighting *first = &firsts[kind];
        const kp_source *source = kp_task_input_at(task, first->input)->source;
        places[kind] =
            (kp_bound_place){task->own.names[first->part],
                             kp_arena_printf(&task->lane_arena, "%s, row %" PRIu64,
                                             kp_file_name(source, kp_row_file(first->row)),
                                             kp_row_in_file(first->row) + 1)};
        KP_TRY_ALLOC(places[kind].row, error);
    }
    return kp_refuse_mixed_periods(places[KP_BOUND_NUMBER], places[KP_BOUND_INSTANT], error);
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
    .sql = &kp_unique_periods_sql,
};

const kp_rule kp_unique_periods_rule = {
    .words = {"Unique over time", "have overlapping periods", .rows_label = "Overlapping",
              .group = "overlapping group", .groups_label = "Overlapping groups"},
    .has_groups = true,
    .steps = &steps,
};
