#include "kernel/search.h"

#include "base/memory.h"
#include "kernel/grouping.h"
#include "kernel/repeats.h"

#include <pthread.h>

/* Finding one group's rows among the fingerprints reads a whole partition. For more groups than
 * this, reading their keys again is quicker. */
enum { MOST_GROUPS_LOOKED_UP = 256, PARTITIONS_PER_TASK = 8, ROWS_PER_THREAD = 1 << 15 };

enum { LEAST_LISTED = 20000, BYTES_TO_LIST_A_ROW = 200, LEAST_SAMPLED_GROUPS = 32 };

/* For a repeated fingerprint, in a list and then in the Bloom filter; and their share of memory. */
enum { BYTES_FOR_A_REPEAT = 32, SHARE_FOR_REPEATS = 4, FEW_REPEATS = 1 << 12 };

bool kp_search_init(kp_search *search, const kp_duplicates_setup *setup) {
    const size_t threads = setup->threads;
    kp_lane *lanes = kp_workers_alloc_in(&search->arena, threads, sizeof *lanes);
    search->runs = KP_NEW(&search->arena, kp_runs *, threads);
    search->candidates = KP_NEW(&search->arena, const kp_candidates *, threads);
    search->frequent = KP_NEW(&search->arena, const kp_frequent *, threads);
    if (lanes == NULL || search->runs == NULL || search->candidates == NULL ||
        search->frequent == NULL) {
        return false;
    }
    search->lanes = lanes;
    search->setup = *setup;
    search->setup.row_limit = setup->group_limit > 0 ? setup->row_limit : 0;
    search->groups.limit = setup->group_limit;
    for (size_t worker = 0; worker < threads; worker++) {
        kp_lane *own = &lanes[worker];
        own->runs.budget = (kp_budget){setup->budget.spill, worker, setup->budget.bytes};
        own->held.candidates.budget =
            (kp_budget){setup->budget.spill, worker, setup->budget.bytes / 2};
        own->held.candidates.row_limit = own->frequent.row_limit = search->setup.row_limit;
        search->runs[worker] = &own->runs;
        search->candidates[worker] = &own->held.candidates;
        search->frequent[worker] = &own->frequent;
    }
    return true;
}

static kp_slices slices_of(const kp_search *search) {
    return (kp_slices){.stores = search->runs, .store_count = search->setup.threads};
}

kp_status kp_search_gather(kp_search *search, kp_error *error) {
    memset(search->rows, 0, sizeof search->rows);
    search->held_rows = 0;
    kp_loss loss = {0};
    for (kp_lane *next = search->lanes; next < search->lanes + search->setup.threads; next++) {
        KP_TRY_SPILL(kp_runs_finish(&next->runs) && kp_held_flush(&next->held),
                     search->setup.budget.spill, error);
        for (size_t kind = 0; kind < KP_COUNT(search->rows); kind++) {
            search->rows[kind] += next->runs.rows[kind];
        }
        search->held_rows += next->held.rows;
        kp_loss_add(&loss, next->loss);
    }
    const kp_key_shape *shape = search->setup.shape;
    search->is_exact = !kp_loss_is_possible(loss) && search->held_rows == 0 &&
                       (!shape->is_ordered || kp_is_numbers(shape, 1)) &&
                       search->setup.group_limit <= MOST_GROUPS_LOOKED_UP;
    return KP_OK;
}

/* Neighbouring partitions lie side by side in each run, so a thread takes several in a row. */
static bool take_partition(kp_search *search, size_t *partition) {
    if (++*partition % PARTITIONS_PER_TASK == 0) {
        *partition = atomic_fetch_add(&search->next_task, PARTITIONS_PER_TASK);
    }
    return *partition < KP_PARTITIONS;
}

/* Runs a job over all partitions, and gathers the groups that it finds. */
static kp_status run_job(kp_search *search, kp_job_fn job, void *context, uint64_t rows,
                         size_t group_limit, kp_error *error) {
    for (size_t worker = 0; worker < search->setup.threads; worker++) {
        search->lanes[worker].groups.limit = group_limit;
    }
    search->next_task = 0;
    KP_TRY(kp_workers_run(KP_MIN(search->setup.threads, rows / ROWS_PER_THREAD + 1), job, context,
                          error));
    for (size_t worker = 0; worker < search->setup.threads; worker++) {
        KP_TRY_ALLOC(kp_found_groups_absorb(&search->groups, &search->lanes[worker].groups), error);
    }
    kp_found_groups_settle(&search->groups);
    return KP_OK;
}

/* ---- Fingerprints that repeat ---- */

typedef struct repeats_job {
    kp_search *search;
    kp_row_set *rows;
    pthread_mutex_t lock; /* for the rest */
    KP_VECTOR(uint64_t) repeated;
} repeats_job;

static size_t most_listed(const kp_search *search) {
    return FEW_REPEATS + search->setup.budget.bytes / SHARE_FOR_REPEATS / BYTES_FOR_A_REPEAT;
}

static kp_repeat_search repeat_search_of(const kp_search *search, kp_found_groups *groups) {
    const kp_key_shape *shape = search->setup.shape;
    const bool confirms = kp_search_confirms(search);
    return (kp_repeat_search){slices_of(search),
                              groups,
                              .one_number = shape->is_ordered && !confirms ? shape : NULL,
                              .candidates = search->candidates,
                              .frequent = search->frequent,
                              .frequent_count = confirms ? 0 : search->setup.threads,
                              .is_narrow = search->rows[KP_RUN_NARROW] > 0};
}

static kp_status find_repeats(void *context, size_t worker, kp_error *error) {
    repeats_job *job = context;
    kp_search *search = job->search;
    kp_repeat_search own = repeat_search_of(search, &search->lanes[worker].groups);
    own.rows = job->rows;
    own.most_listed = own.is_narrow ? most_listed(search) : 0;
    bool searched = true;
    for (size_t partition = SIZE_MAX; searched && take_partition(search, &partition);) {
        searched = kp_repeats_search(&own, partition);
    }
    (void)pthread_mutex_lock(&job->lock);
    for (size_t index = 0; searched && index < own.repeated.count; index++) {
        searched = KP_PUSH(job->repeated, own.repeated.items[index]);
    }
    (void)pthread_mutex_unlock(&job->lock);
    kp_repeat_search_free(&own);
    return searched ? KP_OK : kp_spill_fail(search->setup.budget.spill, error);
}

static kp_status search_all(kp_search *search, kp_row_set *rows, kp_error *error) {
    repeats_job job = {search, rows, .lock = PTHREAD_MUTEX_INITIALIZER};
    kp_status status = run_job(search, find_repeats, &job, kp_search_rows_in_runs(search),
                               kp_search_confirms(search) ? 0 : search->setup.group_limit, error);
    const size_t count = job.repeated.count;
    if (status == KP_OK && count > 0 && count == search->groups.total_groups) {
        status = kp_bloom_init(&search->repeated, count) ? KP_OK : KP_FAIL_MEMORY(error);
        for (size_t index = 0; status == KP_OK && index < count; index++) {
            kp_bloom_add(&search->repeated, job.repeated.items[index]);
        }
    }
    free(job.repeated.items);
    return status;
}

/* Of the rows in runs, judged by one partition. */
typedef struct sample {
    uint64_t rows;
    uint64_t repeating;
    uint64_t groups;
} sample;

static sample take_sample(const kp_search *search) {
    kp_found_groups groups = {0};
    kp_repeat_search own = repeat_search_of(search, &groups);
    const bool tells = kp_repeats_search(&own, 0) && groups.total_groups >= LEAST_SAMPLED_GROUPS;
    const sample taken = {own.slices.rows, tells ? own.repeating : 0,
                          tells ? groups.total_groups : 0};
    kp_repeat_search_free(&own);
    kp_found_groups_free(&groups);
    return taken;
}

/* When few rows would be cleared, the search costs more than it saves. */
static bool clears_few(sample taken) {
    return taken.rows - taken.repeating < taken.groups;
}

static bool mostly_repeats(const kp_search *search) {
    const uint64_t held = search->held_rows;
    return (held > 0 && kp_search_rows_in_runs(search) <= KP_MAX(held / 8, KP_BATCH_ROWS)) ||
           clears_few(take_sample(search));
}

bool kp_search_prefers_wide(const kp_search *search, bool has_seen_repeats) {
    if (search->rows[KP_RUN_NARROW] == 0) {
        return false;
    }
    /* Repeats that were seen late leave a few narrow runs, which alone call for confirming. */
    if (search->is_exact && has_seen_repeats &&
        search->rows[KP_RUN_NARROW] <= search->rows[KP_RUN_WIDE]) {
        return true;
    }
    /* Those that lie far apart are not seen at all, and may be too many to list. */
    const sample taken = take_sample(search);
    return (search->is_exact && taken.repeating > taken.rows / 16) ||
           (taken.groups * KP_PARTITIONS > most_listed(search) && !clears_few(taken));
}

static void list_runs(const kp_search *search, bool only_doubted, kp_row_set *rows) {
    for (size_t worker = 0; worker < search->setup.threads; worker++) {
        const kp_runs *runs = &search->lanes[worker].runs;
        for (size_t index = 0; index < runs->sealed.count; index++) {
            if (runs->sealed.items[index].is_doubted || !only_doubted) {
                kp_run_list(&runs->sealed.items[index], rows);
            }
        }
    }
}

static bool look_up_rows(kp_search *search) {
    kp_found_groups *groups = &search->groups;
    kp_first_rows first = {.limit = search->setup.row_limit};
    kp_slices slices = slices_of(search);
    bool found = true;
    for (size_t index = 0; found && index < groups->largest.count; index++) {
        kp_found_group *group = &groups->largest.items[index];
        kp_first_rows_clear(&first);
        found = kp_repeats_rows_of(&slices, group->fingerprint, &first);
        kp_first_rows_settle(&first);
        group->rows = KP_COPY(&groups->arena, first.rows.items, first.rows.count, 0);
        group->row_count = first.rows.count;
        found = found && group->rows != NULL;
    }
    free(first.rows.items);
    kp_slices_free(&slices);
    return found;
}

/* The rows of the groups that are kept can't spill. `rows` are those of the runs that repeat. */
static bool can_list(const kp_search *search, uint64_t rows) {
    const kp_duplicates_setup *setup = &search->setup;
    const uint64_t most =
        KP_MAX(setup->budget.bytes / BYTES_TO_LIST_A_ROW * setup->threads, (size_t)LEAST_LISTED);
    return (double)setup->group_limit * (double)setup->row_limit <= (double)most || rows <= most;
}

/* After the search. Rows that were only counted are never listed. */
static uint64_t repeating_rows(const kp_search *search) {
    uint64_t rows = search->groups.total_rows;
    for (size_t worker = 0; !kp_search_confirms(search) && worker < search->setup.threads;
         worker++) {
        rows -= search->frequent[worker]->counted;
    }
    return rows;
}

bool kp_search_can_list_any(const kp_search *search) {
    return can_list(search, UINT64_MAX);
}

static kp_status free_runs(void *context, size_t worker, kp_error *error) {
    (void)worker, (void)error;
    kp_search *search = context;
    for (size_t index; (index = search->next_task++) < search->setup.threads;) {
        kp_runs_free(search->runs[index]);
    }
    return KP_OK;
}

kp_status kp_search_run(kp_search *search, kp_row_set *suspects, kp_row_set *certain,
                        kp_error *error) {
    const kp_duplicates_setup *setup = &search->setup;
    const bool confirms = kp_search_confirms(search);
    const bool suspects_all = confirms && setup->suspects == NULL &&
                              can_list(search, kp_search_rows_in_runs(search)) &&
                              mostly_repeats(search);
    KP_TRY(suspects_all ? KP_OK : search_all(search, certain, error));
    if (suspects != NULL && suspects != certain) {
        kp_row_set_unite(suspects, certain);
    }
    if (suspects != NULL) {
        list_runs(search, !suspects_all, suspects);
    }
    if (!can_list(search, repeating_rows(search))) {
        return KP_FAIL_LIMIT(error, "listing so many duplicates",
                             ", or save them with 'keyproof check --failed-rows'");
    }
    KP_TRY_SPILL(confirms || look_up_rows(search), setup->budget.spill, error);
    search->next_task = 0;
    return kp_workers_run(KP_MIN(setup->threads, kp_search_rows_in_runs(search) / KP_MB + 1),
                          free_runs, search, error);
}

/* ---- Keys that repeat ---- */

static kp_status group_candidates(void *context, size_t worker, kp_error *error) {
    kp_search *search = context;
    kp_grouping grouping = {.stores = search->candidates,
                            .store_count = search->setup.threads,
                            .groups = &search->lanes[worker].groups,
                            .orders_by_key = search->setup.shape->is_ordered};
    bool grouped = true;
    for (size_t partition = SIZE_MAX; grouped && take_partition(search, &partition);) {
        grouped = kp_grouping_run(&grouping, partition);
    }
    kp_grouping_free(&grouping);
    return grouped ? KP_OK : kp_spill_fail(search->setup.budget.spill, error);
}

static kp_status free_candidates(void *context, size_t worker, kp_error *error) {
    (void)worker, (void)error;
    kp_search *search = context;
    for (size_t index; (index = search->next_task++) < search->setup.threads;) {
        kp_candidates_free(&search->lanes[index].held.candidates);
    }
    return KP_OK;
}

kp_status kp_search_confirm(kp_search *search, kp_error *error) {
    uint64_t rows = 0;
    for (kp_lane *next = search->lanes; next < search->lanes + search->setup.threads; next++) {
        KP_TRY_SPILL(kp_held_flush(&next->held) &&
                         kp_frequent_hand_over(&next->frequent, &next->held.candidates) &&
                         kp_candidates_finish(&next->held.candidates),
                     search->setup.budget.spill, error);
        rows += next->held.candidates.stored;
    }
    kp_found_groups_free(&search->groups);
    KP_TRY(rows > 0 ? run_job(search, group_candidates, search, rows, search->groups.limit, error)
                    : KP_OK);
    search->next_task = 0;
    return kp_workers_run(KP_MIN(search->setup.threads, rows / KP_MB + 1), free_candidates, search,
                          error);
}

void kp_search_free(kp_search *search) {
    for (size_t worker = 0; worker < search->setup.threads; worker++) {
        kp_lane *own = &search->lanes[worker];
        kp_frequent_free(&own->frequent);
        kp_runs_free(&own->runs);
        kp_held_free(&own->held);
        kp_found_groups_free(&own->groups);
    }
    kp_found_groups_free(&search->groups);
    free(search->repeated.words);
    kp_arena_free(&search->arena);
}
