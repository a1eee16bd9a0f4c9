/* The stages of the search, each of which kp_duplicates_advance ends:
 *
 *     FIRST_READ             a row goes to one of: the dense bitmap, the frequent table, the runs
 *     READING_DENSE_REPEATS  only if a bit was set twice: those rows go to the last two
 *     CONFIRMING             the keys of rows whose fingerprints repeat are grouped by their bytes
 *
 * Invariants: equal keys have equal fingerprints, so they meet in one partition. Fingerprints alone
 * make a group only while `confirms` is false. Exactly `candidate_count` rows must come back, or
 * the data has changed.
 *
 * Threading: a worker adds only to its own lane. No add may overlap an advance, which starts its
 * own workers; they share out the partitions and read all lanes. */
#include "kernel/duplicates.h"

#include "base/memory.h"
#include "base/workers.h"
#include "kernel/dense.h"
#include "kernel/frequent.h"
#include "kernel/grouping.h"
#include "kernel/key_log.h"
#include "kernel/repeats.h"

#include <stdatomic.h>

/* Finding one group's rows among the fingerprints reads a whole partition. For more groups than
 * this, reading their keys again is quicker. */
enum { MOST_GROUPS_LOOKED_UP = 256, PARTITIONS_PER_TASK = 8, ROWS_PER_THREAD = 1 << 15 };

enum { LEAST_LISTED = 20000, BYTES_TO_LIST_A_ROW = 200, LEAST_SAMPLED_GROUPS = 32 };

typedef struct lane {
    alignas(KP_CACHE_LINE) uint64_t rows;
    kp_loss loss;
    kp_frequent frequent;
    kp_runs runs;
    kp_candidates candidates;
    kp_found_groups groups;
} lane;

typedef enum stage { FIRST_READ, READING_DENSE_REPEATS, CONFIRMING } stage;

struct kp_duplicates {
    stage stage;
    kp_dense *dense; /* or NULL */
    kp_key_log *log; /* or NULL */
    kp_row_set wanted;
    kp_duplicates_setup setup;
    lane *lanes;
    kp_arena lane_arena;
    const kp_runs **runs;             /* of each lane */
    const kp_candidates **candidates; /* likewise */
    uint64_t rows;
    bool confirms;
    kp_row_set own_suspects;
    uint64_t candidate_count;
    atomic_size_t next_partition;
    atomic_size_t next_lane;
    kp_found_groups groups;
};

kp_duplicates *kp_duplicates_new(const kp_duplicates_setup *setup) {
    kp_duplicates *duplicates = calloc(1, sizeof *duplicates);
    if (duplicates == NULL) {
        return NULL;
    }
    duplicates->lanes = kp_workers_alloc_in(&duplicates->lane_arena, setup->threads, sizeof(lane));
    duplicates->runs = calloc(setup->threads, sizeof(kp_runs *));
    duplicates->candidates = calloc(setup->threads, sizeof(kp_candidates *));
    const bool has_shortcuts =
        (setup->rereadable_rows == 0 ||
         (duplicates->dense =
              kp_dense_new(setup->rereadable_rows, setup->threads, setup->budget.bytes / 2))) &&
        (setup->log_folder == NULL ||
         (duplicates->log =
              kp_key_log_new(setup->log_folder, setup->threads, setup->budget.bytes)));
    if (duplicates->lanes == NULL || duplicates->runs == NULL || duplicates->candidates == NULL ||
        !has_shortcuts) {
        kp_duplicates_free(duplicates);
        return NULL;
    }
    duplicates->setup = *setup;
    duplicates->setup.row_limit = setup->group_limit > 0 ? setup->row_limit : 0;
    duplicates->groups.limit = setup->group_limit;
    for (size_t worker = 0; worker < setup->threads; worker++) {
        lane *own = &duplicates->lanes[worker];
        own->runs.budget = (kp_budget){setup->budget.spill, worker, setup->budget.bytes};
        own->candidates.budget = own->runs.budget;
        own->candidates.shape = setup->shape;
        own->candidates.row_limit = own->frequent.row_limit = duplicates->setup.row_limit;
        duplicates->runs[worker] = &own->runs;
        duplicates->candidates[worker] = &own->candidates;
    }
    return duplicates;
}

static bool add_fingerprints(kp_duplicates *duplicates, size_t worker, kp_keys *keys,
                             const kp_batch *batch) {
    lane *own = &duplicates->lanes[worker];
    kp_keys_fingerprint(keys);
    kp_loss_add(&own->loss, keys->loss);
    const bool is_lossless = !kp_loss_is_possible(own->loss);
    if (duplicates->setup.suspects == NULL &&
        !kp_frequent_take(&own->frequent, keys, batch, is_lossless)) {
        return false;
    }
    /* A logged batch must have every row that can become a candidate. */
    if (duplicates->log != NULL && !is_lossless && !keys->is_portion &&
        !kp_dense_is_used(duplicates->dense)) {
        kp_key_log_add(duplicates->log, worker, keys, batch);
    }
    return kp_runs_add(&own->runs, keys, batch);
}

static bool add_keys(kp_duplicates *duplicates, size_t worker, kp_keys *keys,
                     const kp_batch *batch) {
    lane *own = &duplicates->lanes[worker];
    if (duplicates->stage == CONFIRMING) {
        return kp_candidates_add_batch(&own->candidates, keys, batch);
    }
    if (duplicates->stage == READING_DENSE_REPEATS) {
        kp_dense_keep_repeats(duplicates->dense, keys);
    } else {
        own->rows += keys->kept_count;
        if (duplicates->dense != NULL && !kp_dense_take(duplicates->dense, worker, keys)) {
            return false;
        }
    }
    return keys->kept_count == 0 || add_fingerprints(duplicates, worker, keys, batch);
}

kp_status kp_duplicates_add(kp_duplicates *duplicates, size_t worker, kp_keys *keys,
                            const kp_batch *batch, kp_error *error) {
    KP_TRY_SPILL(add_keys(duplicates, worker, keys, batch), duplicates->setup.budget.spill, error);
    return KP_OK;
}

/* Neighbouring partitions lie side by side in each run, so a thread takes several in a row. */
static bool take_partition(kp_duplicates *duplicates, size_t *partition) {
    if (++*partition % PARTITIONS_PER_TASK == 0) {
        *partition = atomic_fetch_add(&duplicates->next_partition, PARTITIONS_PER_TASK);
    }
    return *partition < KP_PARTITIONS;
}

static kp_row_set *suspects_of(kp_duplicates *duplicates) {
    return duplicates->setup.suspects != NULL ? duplicates->setup.suspects
           : duplicates->confirms             ? &duplicates->own_suspects
                                              : NULL;
}

static kp_status search_job(void *context, size_t worker, kp_error *error) {
    kp_duplicates *duplicates = context;
    const kp_key_shape *shape = duplicates->setup.shape;
    kp_repeat_search search = {
        .slices = {.stores = duplicates->runs, .store_count = duplicates->setup.threads},
        .groups = &duplicates->lanes[worker].groups,
        .rows = suspects_of(duplicates),
        .one_number = shape->is_ordered && !duplicates->confirms ? shape : NULL};
    bool searched = true;
    for (size_t partition = SIZE_MAX; searched && take_partition(duplicates, &partition);) {
        searched = kp_repeats_search(&search, partition);
    }
    kp_repeat_search_free(&search);
    return searched ? KP_OK : kp_spill_fail(duplicates->setup.budget.spill, error);
}

static kp_status confirm_job(void *context, size_t worker, kp_error *error) {
    kp_duplicates *duplicates = context;
    kp_grouping grouping = {.stores = duplicates->candidates,
                            .store_count = duplicates->setup.threads,
                            .groups = &duplicates->lanes[worker].groups,
                            .first_rows.limit = duplicates->setup.row_limit,
                            .orders_by_key = duplicates->setup.shape->is_ordered};
    bool grouped = true;
    for (size_t partition = SIZE_MAX; grouped && take_partition(duplicates, &partition);) {
        grouped = kp_grouping_run(&grouping, partition);
    }
    kp_grouping_free(&grouping);
    return grouped ? KP_OK : kp_spill_fail(duplicates->setup.budget.spill, error);
}

/* Runs a job over all partitions, and gathers the groups that it finds. */
static kp_status run_job(kp_duplicates *duplicates, kp_job_fn job, uint64_t rows,
                         size_t group_limit, kp_error *error) {
    kp_found_groups_free(&duplicates->groups);
    for (size_t worker = 0; worker < duplicates->setup.threads; worker++) {
        duplicates->lanes[worker].groups.limit = group_limit;
    }
    duplicates->next_partition = 0;
    KP_TRY(kp_workers_run(KP_MIN(duplicates->setup.threads, rows / ROWS_PER_THREAD + 1), job,
                          duplicates, error));
    for (size_t worker = 0; worker < duplicates->setup.threads; worker++) {
        KP_TRY_ALLOC(kp_found_groups_absorb(&duplicates->groups, &duplicates->lanes[worker].groups),
                     error);
    }
    kp_found_groups_settle(&duplicates->groups);
    return KP_OK;
}

static bool gather_runs(kp_duplicates *duplicates) {
    kp_loss loss = {0};
    for (lane *next = duplicates->lanes; next < duplicates->lanes + duplicates->setup.threads;
         next++) {
        if (!kp_runs_finish(&next->runs)) {
            return false;
        }
        duplicates->rows += next->rows;
        duplicates->confirms |= next->frequent.counted > 0;
        kp_loss_add(&loss, next->loss);
    }
    const kp_key_shape *shape = duplicates->setup.shape;
    const bool is_one_number = shape->part_count == 1 && shape->parts->kind == KP_KIND_FIXED;
    duplicates->confirms |= kp_loss_is_possible(loss) || (shape->is_ordered && !is_one_number) ||
                            duplicates->setup.group_limit > MOST_GROUPS_LOOKED_UP;
    return true;
}

static bool look_up_rows(kp_duplicates *duplicates) {
    kp_found_groups *groups = &duplicates->groups;
    kp_first_rows first = {.limit = duplicates->setup.row_limit};
    kp_slices slices = {.stores = duplicates->runs, .store_count = duplicates->setup.threads};
    bool found = true;
    for (size_t index = 0; found && index < groups->largest.count; index++) {
        kp_found_group *group = &groups->largest.items[index];
        kp_first_rows_clear(&first);
        found = kp_repeats_rows_of(&slices, group->fingerprint, &first);
        kp_first_rows_settle(&first);
        kp_row_id *rows = KP_NEW(&groups->arena, kp_row_id, first.rows.count);
        found = found && rows != NULL;
        if (found && first.rows.count > 0) {
            group->rows = memcpy(rows, first.rows.items, first.rows.count * sizeof *rows);
            group->row_count = first.rows.count;
        }
    }
    free(first.rows.items);
    kp_slices_free(&slices);
    return found;
}

/* The rows of the groups that are kept can't spill. */
static kp_status verify_listing_fits(const kp_duplicates *duplicates, kp_error *error) {
    const kp_duplicates_setup *setup = &duplicates->setup;
    const uint64_t rows = duplicates->groups.total_rows;
    const double listed =
        KP_MIN((double)setup->group_limit * (double)setup->row_limit, (double)rows);
    if (listed > LEAST_LISTED &&
        listed * BYTES_TO_LIST_A_ROW > (double)(setup->budget.bytes * setup->threads)) {
        return KP_FAIL_LIMIT(error, "listing so many duplicates",
                             ", or save them with 'keyproof check --failed-rows'");
    }
    return KP_OK;
}

/* Judged by one partition. When few rows would be cleared, the search costs more than it saves. */
static bool mostly_repeats(const kp_duplicates *duplicates) {
    for (size_t worker = 0; worker < duplicates->setup.threads; worker++) {
        if (duplicates->runs[worker]->spilled_count > 0) {
            return false;
        }
    }
    kp_found_groups groups = {0};
    kp_repeat_search sample = {
        .slices = {.stores = duplicates->runs, .store_count = duplicates->setup.threads},
        .groups = &groups};
    const bool does = kp_repeats_search(&sample, 0) &&
                      groups.total_groups >= LEAST_SAMPLED_GROUPS &&
                      sample.slices.rows - groups.total_rows < groups.total_groups;
    kp_repeat_search_free(&sample);
    kp_found_groups_free(&groups);
    return does;
}

static kp_status suspect_all_job(void *context, size_t worker, kp_error *error) {
    (void)worker;
    (void)error;
    kp_duplicates *duplicates = context;
    for (size_t index; (index = duplicates->next_lane++) < duplicates->setup.threads;) {
        __atomic_fetch_add(&duplicates->groups.total_rows,
                           kp_runs_list(duplicates->runs[index], &duplicates->own_suspects),
                           __ATOMIC_RELAXED);
    }
    return KP_OK;
}

static kp_status search(kp_duplicates *duplicates, const uint64_t *file_rows, size_t file_count,
                        kp_error *error) {
    const kp_duplicates_setup *setup = &duplicates->setup;
    KP_TRY_SPILL(gather_runs(duplicates), setup->budget.spill, error);
    kp_row_set *suspects = suspects_of(duplicates);
    KP_TRY_ALLOC(suspects == NULL || kp_row_set_init(suspects, file_rows, file_count), error);
    if (suspects == &duplicates->own_suspects && mostly_repeats(duplicates)) {
        KP_TRY(kp_workers_run(setup->threads, suspect_all_job, duplicates, error));
    } else {
        KP_TRY(run_job(duplicates, search_job, duplicates->rows,
                       duplicates->confirms ? 0 : setup->group_limit, error));
    }
    KP_TRY(verify_listing_fits(duplicates, error));
    KP_TRY_SPILL(duplicates->confirms || look_up_rows(duplicates), setup->budget.spill, error);
    for (size_t worker = 0; worker < setup->threads; worker++) {
        kp_runs_free(&duplicates->lanes[worker].runs);
    }
    duplicates->candidate_count = duplicates->confirms ? duplicates->groups.total_rows : 0;
    return KP_OK;
}

static kp_status replay_job(void *context, size_t worker, kp_error *error) {
    (void)worker;
    kp_duplicates *duplicates = context;
    for (size_t index; (index = duplicates->next_lane++) < duplicates->setup.threads;) {
        KP_TRY(kp_key_log_replay(duplicates->log, index, suspects_of(duplicates),
                                 &duplicates->wanted, &duplicates->lanes[index].candidates, error));
    }
    return KP_OK;
}

/* Leaves those rows `wanted` whose keys are not at hand. */
static kp_status gather_candidates(kp_duplicates *duplicates, const uint64_t *file_rows,
                                   size_t file_count, kp_error *error) {
    KP_TRY_ALLOC(kp_row_set_init(&duplicates->wanted, file_rows, file_count), error);
    kp_row_set_unite(&duplicates->wanted, suspects_of(duplicates));
    if (duplicates->log != NULL) {
        duplicates->next_lane = 0;
        KP_TRY(kp_workers_run(duplicates->setup.threads, replay_job, duplicates, error));
    }
    kp_row_set_free(&duplicates->own_suspects);
    return KP_OK;
}

static kp_status confirm(kp_duplicates *duplicates, kp_error *error) {
    uint64_t rows = 0;
    for (lane *next = duplicates->lanes; next < duplicates->lanes + duplicates->setup.threads;
         next++) {
        rows += next->candidates.rows;
        KP_TRY_SPILL(kp_frequent_hand_over(&next->frequent, &next->candidates) &&
                         kp_candidates_finish(&next->candidates),
                     duplicates->setup.budget.spill, error);
    }
    if (rows != duplicates->candidate_count) {
        return KP_FAIL_CHANGED(error, "the data");
    }
    KP_TRY(run_job(duplicates, confirm_job, rows, duplicates->groups.limit, error));
    for (size_t worker = 0; worker < duplicates->setup.threads; worker++) {
        kp_candidates_free(&duplicates->lanes[worker].candidates);
    }
    return KP_OK;
}

kp_status kp_duplicates_advance(kp_duplicates *duplicates, const uint64_t *file_rows,
                                size_t file_count, const kp_row_set **wanted, kp_error *error) {
    *wanted = NULL;
    kp_row_set_free(&duplicates->wanted);
    if (duplicates->stage == CONFIRMING) {
        return confirm(duplicates, error);
    }
    if (duplicates->stage == FIRST_READ && duplicates->dense != NULL &&
        kp_dense_finish(duplicates->dense)) {
        KP_TRY_ALLOC(kp_row_set_init(&duplicates->wanted, file_rows, file_count), error);
        kp_row_set_fill(&duplicates->wanted, file_rows);
        duplicates->stage = READING_DENSE_REPEATS;
        *wanted = &duplicates->wanted;
        return KP_OK;
    }
    kp_dense_free(duplicates->dense);
    duplicates->dense = NULL;
    KP_TRY(search(duplicates, file_rows, file_count, error));
    if (duplicates->candidate_count > 0) {
        KP_TRY(gather_candidates(duplicates, file_rows, file_count, error));
    }
    kp_key_log_free(duplicates->log);
    duplicates->log = NULL;
    duplicates->stage = CONFIRMING;
    if (duplicates->candidate_count == 0) {
        return KP_OK;
    }
    *wanted = kp_row_set_count(&duplicates->wanted) > 0 ? &duplicates->wanted : NULL;
    return *wanted != NULL ? KP_OK : confirm(duplicates, error);
}

uint64_t kp_duplicates_rows(const kp_duplicates *duplicates) {
    return duplicates->rows;
}

const kp_found_groups *kp_duplicates_groups(const kp_duplicates *duplicates) {
    return &duplicates->groups;
}

kp_found_groups kp_duplicates_take_groups(kp_duplicates *duplicates) {
    const kp_found_groups groups = duplicates->groups;
    duplicates->groups = (kp_found_groups){0};
    return groups;
}

void kp_duplicates_free(kp_duplicates *duplicates) {
    if (duplicates == NULL) {
        return;
    }
    for (size_t worker = 0; worker < duplicates->setup.threads; worker++) {
        kp_frequent_free(&duplicates->lanes[worker].frequent);
        kp_runs_free(&duplicates->lanes[worker].runs);
        kp_candidates_free(&duplicates->lanes[worker].candidates);
        kp_found_groups_free(&duplicates->lanes[worker].groups);
    }
    kp_found_groups_free(&duplicates->groups);
    kp_row_set_free(&duplicates->own_suspects);
    kp_row_set_free(&duplicates->wanted);
    kp_dense_free(duplicates->dense);
    kp_key_log_free(duplicates->log);
    free((void *)duplicates->runs);
    free((void *)duplicates->candidates);
    kp_arena_free(&duplicates->lane_arena);
    free(duplicates);
}
