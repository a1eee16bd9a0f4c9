/* Exists In: a row fails unless the target has its key.
 *
 * A target that fits in memory is read first, so that only the rows which it lacks are gathered.
 * Any other is read after the own rows, as history is. */
#include "kernel/key_set.h"
#include "rules/rules.h"
#include "rules/two_inputs.h"

#include "engine/index/index.h"

/* Past this many rows for each own one, sifting the target costs less than holding it. */
enum { MOST_HELD_FOR_A_ROW = 4, FEW_ROWS = 1 << 16 };

typedef struct state {
    kp_two_inputs inputs;
    kp_key_set *target; /* or NULL */
} state;

/* Rows are counted ahead only for some formats. */
static bool may_hold_target(const kp_task *task, size_t bytes) {
    const uint64_t own = kp_source_rows(task->own.source);
    const uint64_t target = kp_source_rows(task->others->source);
    return !kp_has_index(task->engine, task->others) && task->others->lookup == NULL &&
           target <= bytes / KP_LEAST_BYTES_OF_A_MEMBER &&
           (own == 0 || target <= FEW_ROWS + own * MOST_HELD_FOR_A_ROW);
}

static kp_status begin(kp_task *task, kp_error *error) {
    const size_t threads = task->engine->options.threads;
    const size_t bytes = task->budget.bytes / 8 * 5 * threads;
    const kp_matches_setup setup = kp_matches_setup_of(task, task->budget.bytes);
    KP_TRY(kp_two_inputs_begin(task, sizeof(state), &setup, error));
    if (may_hold_target(task, bytes)) {
        state *own = task->state;
        own->target = kp_key_set_new(&task->others->shape, threads, bytes);
        KP_TRY_ALLOC(own->target, error);
        task->reading = 1;
    }
    return KP_OK;
}

static bool take_keys(kp_task *task, size_t worker, kp_keys *keys, const kp_batch *batch) {
    kp_key_set *target = ((state *)task->state)->target;
    if (target != NULL && task->reading > 0) {
        return kp_key_set_add(target, worker, keys);
    }
    return (target == NULL || kp_key_set_drop_members(target, keys)) &&
           kp_two_inputs_add(task, worker, keys, batch);
}

static kp_status consume(kp_task *task, size_t worker, const kp_batch *batch, const kp_mask *rows,
                         kp_error *error) {
    return kp_two_inputs_load(task, worker, batch, rows, take_keys, error);
}

static void drop_target(state *own) {
    kp_key_set_free(own->target);
    own->target = NULL;
}

static kp_status advance(kp_task *task, kp_error *error) {
    state *own = task->state;
    if (own->target == NULL) {
        return kp_two_inputs_advance(task, error);
    }
    if (task->reading == 0) {
        drop_target(own);
        return kp_two_inputs_finish(task, error);
    }
    bool is_whole = false;
    KP_TRY(kp_key_set_seal(own->target, &is_whole, error));
    if (!is_whole) {
        drop_target(own);
    }
    task->reading = 0;
    return KP_OK;
}

static void end(kp_task *task) {
    drop_target(task->state);
    kp_two_inputs_end(task);
}

static const kp_rule_steps steps = {
    KP_FORM_KEY,
    begin,
    consume,
    advance,
    .end = end,
    .has_exact_suspects = true,
    .immune_to = 1U << KP_DOUBT_UNIQUE,
    .sql = &kp_exists_in_sql,
};

const kp_rule kp_exists_in_rule = {
    .name = "existsIn",
    .takes = KP_TAKES_MANY_FIELDS | KP_TAKES_COVERAGE | KP_TAKES_NULLS | KP_TAKES_NORMALIZE |
             KP_TAKES_TARGET,
    .nulls = KP_NULLS_SKIP_ANY,
    .properties = {"field_name", "ref_container_id", "ref_container_name", "ref_filter",
                   "ref_datastore_id", "ref_datastore_name"},
    .words = {"Exists In", "have no match", .rows_label = "With no match", .group = "missing key",
              .groups_label = "Missing keys"},
    .has_groups = true,
    .steps = &steps,
};
