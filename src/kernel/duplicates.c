#include "kernel/duplicates.h"

#include "base/workers.h"
#include "kernel/candidates.h"
#include "kernel/repeats.h"

#include <stdatomic.h>

/* Finding one group's rows among the fingerprints reads a whole partition. For more groups than
 * this, reading their keys again is quicker. */
enum { MOST_GROUPS_LOOKED_UP = 256, PARTITIONS_PER_TASK = 8, ROWS_PER_THREAD = 1 << 15 };

typedef struct lane {
    alignas(KP_CACHE_LINE) uint64_t rows;
    uint64_t rows_confirmed;
    kp_loss loss;
    kp_runs runs;
    kp_candidates candidates;
    kp_found_groups groups;
} lane;

struct kp_duplicates {
    lane *lanes;
    size_t threads;
    size_t row_limit;
    uint64_t rows;
    KP_VECTOR(kp_run) runs;
    bool confirms;
    const kp_key_shape *ordered; /* or NULL */
    kp_row_set candidates;
    uint64_t candidate_count;
    atomic_size_t next_partition;
    kp_found_groups groups;
};

kp_duplicates *kp_duplicates_new(size_t threads, size_t group_limit, size_t row_limit) {
    kp_duplicates *duplicates = calloc(1, sizeof *duplicates);
    lane *lanes = kp_workers_alloc(threads, sizeof *lanes);
    if (duplicates == NULL || lanes == NULL) {
        free(duplicates);
        free(lanes);
        return NULL;
    }
    duplicates->lanes = lanes;
    duplicates->threads = threads;
    duplicates->row_limit = group_limit > 0 ? row_limit : 0;
    duplicates->groups.limit = group_limit;
    for (size_t worker = 0; worker < threads; worker++) {
        lanes[worker].candidates.row_limit = duplicates->row_limit;
        lanes[worker].groups.limit = group_limit;
    }
    return duplicates;
}

void kp_duplicates_order_by_key(kp_duplicates *duplicates, const kp_key_shape *shape) {
    duplicates->ordered = shape;
}

kp_status kp_duplicates_add(kp_duplicates *duplicates, size_t worker, kp_keys *keys,
                            const kp_batch *batch, kp_error *error) {
    lane *own = &duplicates->lanes[worker];
    kp_keys_fingerprint(keys);
    if (duplicates->confirms) {
        own->rows_confirmed += keys->kept_count;
        KP_TRY_ALLOC(kp_candidates_add(&own->candidates, keys, batch), error);
    } else {
        own->rows += keys->kept_count;
        kp_loss_add(&own->loss, keys->loss);
        KP_TRY_ALLOC(kp_runs_add(&own->runs, keys, batch), error);
    }
    return KP_OK;
}

/* Neighbouring partitions lie side by side in each run, so a thread takes several in a row. */
static bool take_partition(kp_duplicates *duplicates, size_t *partition) {
    if (++*partition % PARTITIONS_PER_TASK == 0) {
        *partition = atomic_fetch_add(&duplicates->next_partition, PARTITIONS_PER_TASK);
    }
    return *partition < KP_PARTITIONS;
}

static kp_status search_job(void *context, size_t worker, kp_error *error) {
    kp_duplicates *duplicates = context;
    kp_repeat_search search = {.runs = duplicates->runs.items,
                               .run_count = duplicates->runs.count,
                               .groups = &duplicates->lanes[worker].groups,
                               .rows = duplicates->confirms ? &duplicates->candidates : NULL,
                               .one_number = duplicates->confirms ? NULL : duplicates->ordered};
    bool searched = true;
    for (size_t partition = SIZE_MAX; searched && take_partition(duplicates, &partition);) {
        searched = kp_repeats_search(&search, partition);
    }
    kp_repeat_search_free(&search);
    return searched ? KP_OK : KP_FAIL_MEMORY(error);
}

static kp_status confirm_job(void *context, size_t worker, kp_error *error) {
    kp_duplicates *duplicates = context;
    kp_grouping grouping = {.groups = &duplicates->lanes[worker].groups,
                            .first_rows.limit = duplicates->row_limit,
                            .orders_by_key = duplicates->ordered != NULL};
    bool grouped = true;
    for (size_t partition = SIZE_MAX; grouped && take_partition(duplicates, &partition);) {
        for (size_t other = 0; grouped && other < duplicates->threads; other++) {
            grouped = kp_grouping_add(&grouping, &duplicates->lanes[other].candidates, partition);
        }
        grouped = grouped && kp_grouping_flush(&grouping);
    }
    kp_grouping_free(&grouping);
    return grouped ? KP_OK : KP_FAIL_MEMORY(error);
}

/* Runs a job over all partitions, and gathers the groups that it finds. */
static kp_status run_job(kp_duplicates *duplicates, kp_job_fn job, uint64_t rows,
                         size_t group_limit, kp_error *error) {
    kp_found_groups_free(&duplicates->groups);
    for (size_t worker = 0; worker < duplicates->threads; worker++) {
        duplicates->lanes[worker].groups.limit = group_limit;
    }
    duplicates->next_partition = 0;
    KP_TRY(kp_workers_run(KP_MIN(duplicates->threads, rows / ROWS_PER_THREAD + 1), job, duplicates,
                          error));
    for (size_t worker = 0; worker < duplicates->threads; worker++) {
        KP_TRY_ALLOC(kp_found_groups_absorb(&duplicates->groups, &duplicates->lanes[worker].groups),
                     error);
    }
    kp_found_groups_settle(&duplicates->groups);
    return KP_OK;
}

static bool gather_runs(kp_duplicates *duplicates) {
    kp_loss loss = {0};
    for (lane *next = duplicates->lanes; next < duplicates->lanes + duplicates->threads; next++) {
        if (!kp_runs_finish(&next->runs)) {
            return false;
        }
        for (size_t index = 0; index < next->runs.sealed.count; index++) {
            if (!KP_PUSH(duplicates->runs, next->runs.sealed.items[index])) {
                return false;
            }
        }
        duplicates->rows += next->rows;
        kp_loss_add(&loss, next->loss);
    }
    duplicates->confirms = kp_loss_is_possible(loss);
    return true;
}

static bool look_up_rows(kp_duplicates *duplicates) {
    kp_found_groups *groups = &duplicates->groups;
    kp_first_rows first = {.limit = duplicates->row_limit};
    bool found = true;
    for (size_t index = 0; found && index < groups->largest.count; index++) {
        kp_found_group *group = &groups->largest.items[index];
        kp_first_rows_clear(&first);
        found = kp_repeats_rows_of(duplicates->runs.items, duplicates->runs.count,
                                   group->fingerprint, &first);
        kp_first_rows_settle(&first);
        kp_row_id *rows = KP_NEW(&groups->arena, kp_row_id, first.rows.count);
        found = found && rows != NULL;
        if (found && first.rows.count > 0) {
            group->rows = memcpy(rows, first.rows.items, first.rows.count * sizeof *rows);
            group->row_count = first.rows.count;
        }
    }
    free(first.rows.items);
    return found;
}

kp_status kp_duplicates_search(kp_duplicates *duplicates, const uint64_t *file_rows,
                               size_t file_count, const kp_row_set **candidates, kp_error *error) {
    KP_TRY_ALLOC(gather_runs(duplicates), error);
    duplicates->confirms |= (duplicates->ordered != NULL && duplicates->ordered->part_count > 1) ||
                            duplicates->groups.limit > MOST_GROUPS_LOOKED_UP;
    if (duplicates->confirms) {
        KP_TRY_ALLOC(kp_row_set_init(&duplicates->candidates, file_rows, file_count), error);
    }
    KP_TRY(run_job(duplicates, search_job, duplicates->rows,
                   duplicates->confirms ? 0 : duplicates->groups.limit, error));
    if (!duplicates->confirms) {
        KP_TRY_ALLOC(look_up_rows(duplicates), error);
    }
    duplicates->runs.count = 0;
    for (size_t worker = 0; worker < duplicates->threads; worker++) {
        kp_runs_free(&duplicates->lanes[worker].runs);
    }
    duplicates->candidate_count = duplicates->confirms ? duplicates->groups.total_rows : 0;
    *candidates = duplicates->candidate_count > 0 ? &duplicates->candidates : NULL;
    return KP_OK;
}

kp_status kp_duplicates_confirm(kp_duplicates *duplicates, kp_error *error) {
    uint64_t rows = 0;
    for (size_t worker = 0; worker < duplicates->threads; worker++) {
        rows += duplicates->lanes[worker].rows_confirmed;
    }
    if (rows != duplicates->candidate_count) {
        return KP_FAIL_CHANGED(error, "the data");
    }
    KP_TRY(run_job(duplicates, confirm_job, rows, duplicates->groups.limit, error));
    for (size_t worker = 0; worker < duplicates->threads; worker++) {
        kp_candidates_free(&duplicates->lanes[worker].candidates);
    }
    return KP_OK;
}

uint64_t kp_duplicates_rows(const kp_duplicates *duplicates) {
    return duplicates->rows;
}

const kp_found_groups *kp_duplicates_groups(const kp_duplicates *duplicates) {
    return &duplicates->groups;
}

void kp_duplicates_free(kp_duplicates *duplicates) {
    if (duplicates == NULL) {
        return;
    }
    for (size_t worker = 0; worker < duplicates->threads; worker++) {
        kp_runs_free(&duplicates->lanes[worker].runs);
        kp_candidates_free(&duplicates->lanes[worker].candidates);
        kp_found_groups_free(&duplicates->lanes[worker].groups);
    }
    kp_found_groups_free(&duplicates->groups);
    kp_row_set_free(&duplicates->candidates);
    free(duplicates->runs.items);
    free(duplicates->lanes);
    free(duplicates);
}
