/* The reads, each of which kp_duplicates_advance ends. All but the first are skipped unless needed:
 *
 *     FIRST_READ      a row is taken by the first of these that can: the ascending spans, the dense
 *                     bitmap, the frequent table, the candidates if most rows repeat, the runs
 *     OVERLAPS        rows of spans that overlap go to the rest of those
 *     DENSE_REPEATS   if a bit was set twice, the rows with those keys go to the last three
 *     WIDENING        rows of narrow runs go to wide ones, if that makes the next read smaller
 *     CONFIRMING      the keys of rows whose fingerprints may repeat become candidates
 *
 * Invariants: after DENSE_REPEATS, each row that shares its key is held or in just one run, or else
 * is counted with an earlier row of that key which is. Equal keys have equal fingerprints, so they
 * meet in one partition. Just the rows that are asked for must come back, or the data has changed.
 *
 * Threading: a worker adds only to its own lane. No add may overlap an advance. */
#include "kernel/duplicates.h"

#include "kernel/ascending.h"
#include "kernel/dense.h"
#include "kernel/key_log.h"
#include "kernel/search.h"

/* Once so many of the latest rows repeat an earlier one, most will be candidates in the end.
 * Holding their keys as they come then costs less than a second read. */
static const double SHARE_TO_HOLD = 0.25;

typedef enum stage { FIRST_READ, OVERLAPS, DENSE_REPEATS, WIDENING, CONFIRMING } stage;

struct kp_duplicates {
    stage stage;
    kp_search search;
    kp_watch watch;
    kp_ascending *ascending; /* or NULL */
    kp_dense *dense;         /* likewise */
    kp_key_log *log;         /* likewise */
    kp_row_set wanted;
    uint64_t wanted_count;
    kp_row_set suspects; /* while the log is replayed */
    atomic_size_t next_lane;
    uint64_t rows;
};

static bool prepare(kp_duplicates *duplicates, const kp_duplicates_setup *setup) {
    const size_t threads = setup->threads;
    const size_t bytes = setup->budget.bytes;
    if (!kp_search_init(&duplicates->search, setup) ||
        !kp_watch_init(&duplicates->watch, bytes / 8 * threads)) {
        return false;
    }
    for (kp_lane *next = duplicates->search.lanes; next < duplicates->search.lanes + threads;
         next++) {
        next->watcher.watch = &duplicates->watch;
        next->runs.watcher = &next->watcher;
        next->runs.wide_rows = setup->log_folder != NULL ? UINT64_MAX : setup->wide_rows;
    }
    if (setup->rereadable_rows > 0 && kp_is_numbers(setup->shape, KP_FEW_NUMBERS) &&
        ((duplicates->ascending = kp_ascending_new(threads)) == NULL ||
         (duplicates->dense = kp_dense_new(setup->rereadable_rows, threads, bytes / 2)) == NULL)) {
        return false;
    }
    return setup->log_folder == NULL ||
           (duplicates->log = kp_key_log_new(setup->log_folder, threads, bytes)) != NULL;
}

kp_duplicates *kp_duplicates_new(const kp_duplicates_setup *setup) {
    kp_duplicates *duplicates = calloc(1, sizeof *duplicates);
    if (duplicates != NULL && !prepare(duplicates, setup)) {
        kp_duplicates_free(duplicates);
        return NULL;
    }
    return duplicates;
}

/* ---- Adding rows ---- */

/* Whether rows may be counted, and not put in runs. */
static bool may_count(const kp_duplicates *duplicates) {
    return duplicates->search.setup.suspects == NULL && duplicates->stage != WIDENING;
}

static bool may_hold(const kp_duplicates *duplicates) {
    return may_count(duplicates) && kp_search_can_list_any(&duplicates->search);
}

/* With at least two rows of each code, the dense bitmap sees that they repeat. */
void kp_duplicates_condense(const kp_duplicates *duplicates, kp_keys *keys, const kp_batch *batch,
                            kp_mask *rows) {
    const kp_search *search = &duplicates->search;
    keys->is_condensed = false;
    if (may_hold(duplicates)) {
        kp_keys_condense(keys, search->setup.shape, batch, KP_MAX(search->setup.row_limit, 2),
                         rows);
    }
}

static bool add_fingerprints(kp_duplicates *duplicates, size_t worker, kp_keys *keys,
                             const kp_batch *batch) {
    const kp_duplicates_setup *setup = &duplicates->search.setup;
    kp_lane *own = &duplicates->search.lanes[worker];
    kp_keys_fingerprint(keys);
    kp_loss_add(&own->loss, keys->loss);
    const bool is_lossless = !kp_loss_is_possible(own->loss);
    if (keys->is_condensed) {
        return kp_held_add(&own->held, keys, batch);
    }
    if (may_count(duplicates) && !kp_frequent_take(&own->frequent, keys, batch, is_lossless)) {
        return false;
    }
    if (may_hold(duplicates) && !is_lossless && own->held.candidates.segments.count == 0 &&
        own->watcher.repeat_share >= SHARE_TO_HOLD) {
        kp_watch_keys(&own->watcher, keys);
        return kp_held_add(&own->held, keys, batch);
    }
    /* A logged batch must have every row that can become a candidate. */
    if (duplicates->log != NULL && !is_lossless && !keys->is_portion &&
        duplicates->stage == FIRST_READ && !kp_dense_is_used(duplicates->dense) &&
        kp_watch_expects_repeats(&duplicates->watch)) {
        kp_key_log_add(duplicates->log, worker, keys, batch);
    }
    own->runs.budget.bytes =
        setup->budget.bytes - KP_MIN(own->held.candidates.bytes, setup->budget.bytes / 2);
    return kp_runs_add(&own->runs, keys, batch);
}

static bool add_candidates(kp_search *search, kp_lane *own, kp_keys *keys, const kp_batch *batch) {
    kp_keys_fingerprint(keys);
    if (search->repeated.words != NULL) {
        KP_EACH_KEPT (row, keys) {
            if (!kp_bloom_may_have(&search->repeated, keys->fingerprints[row])) {
                kp_mask_remove(&keys->kept, row);
            }
        }
    }
    if (search->setup.suspects != NULL && search->rows[KP_RUN_NARROW] > 0) {
        KP_EACH_KEPT (row, keys) {
            kp_row_set_add(search->setup.suspects, kp_batch_row(batch, row));
        }
    }
    return kp_held_add(&own->held, keys, batch);
}

static bool add_keys(kp_duplicates *duplicates, size_t worker, kp_keys *keys,
                     const kp_batch *batch) {
    const stage now = duplicates->stage;
    kp_lane *own = &duplicates->search.lanes[worker];
    own->rows += kp_keys_rows(keys);
    if (keys->kept_count == 0) {
        return true;
    }
    if (now == CONFIRMING) {
        return add_candidates(&duplicates->search, own, keys, batch);
    }
    if (now == FIRST_READ && duplicates->ascending != NULL &&
        !kp_ascending_take(duplicates->ascending, worker, keys, batch)) {
        return false;
    }
    if (now == DENSE_REPEATS) {
        kp_dense_keep_repeats(duplicates->dense, keys);
    } else if (duplicates->dense != NULL && keys->kept_count > 0 &&
               !kp_dense_take(duplicates->dense, worker, keys)) {
        return false;
    }
    return keys->kept_count == 0 || add_fingerprints(duplicates, worker, keys, batch);
}

kp_status kp_duplicates_add(kp_duplicates *duplicates, size_t worker, kp_keys *keys,
                            const kp_batch *batch, kp_error *error) {
    KP_TRY_SPILL(add_keys(duplicates, worker, keys, batch), duplicates->search.setup.budget.spill,
                 error);
    return KP_OK;
}

/* ---- Choosing the next read: each of these makes `wanted`, if it may want any rows ---- */

/* What the source's rows are, for making sets of them. */
typedef struct files {
    const uint64_t *rows;
    size_t count;
} files;

static kp_status make_set(kp_row_set *rows, files all, kp_error *error) {
    KP_TRY_ALLOC(kp_row_set_init(rows, all.rows, all.count), error);
    return KP_OK;
}

static kp_status want_overlaps(kp_duplicates *duplicates, files all, kp_error *error) {
    bool has_overlaps = false;
    KP_TRY_ALLOC(duplicates->ascending == NULL ||
                     kp_ascending_finish(duplicates->ascending, &has_overlaps),
                 error);
    if (has_overlaps) {
        KP_TRY(make_set(&duplicates->wanted, all, error));
        kp_ascending_add_overlaps(duplicates->ascending, &duplicates->wanted);
    }
    return KP_OK;
}

static kp_status want_dense_repeats(kp_duplicates *duplicates, files all, kp_error *error) {
    if (duplicates->dense != NULL && kp_dense_finish(duplicates->dense)) {
        KP_TRY(make_set(&duplicates->wanted, all, error));
        kp_row_set_fill(&duplicates->wanted, all.rows);
        kp_ascending_remove_proved(duplicates->ascending, &duplicates->wanted);
    }
    return KP_OK;
}

static kp_status want_narrow_runs(kp_duplicates *duplicates, files all, kp_error *error) {
    kp_search *search = &duplicates->search;
    kp_dense_free(duplicates->dense);
    duplicates->dense = NULL;
    KP_TRY(kp_search_gather(search, error));
    const bool widens =
        kp_search_prefers_wide(search, kp_watch_has_seen_repeats(&duplicates->watch));
    KP_TRY(widens ? make_set(&duplicates->wanted, all, error) : KP_OK);
    for (size_t worker = 0; widens && worker < search->setup.threads; worker++) {
        kp_runs_widen(&search->lanes[worker].runs, &duplicates->wanted);
    }
    return KP_OK;
}

static kp_status replay_log(void *context, size_t worker, kp_error *error) {
    (void)worker;
    kp_duplicates *duplicates = context;
    for (size_t index; (index = duplicates->next_lane++) < duplicates->search.setup.threads;) {
        KP_TRY(kp_key_log_replay(duplicates->log, index, &duplicates->suspects, &duplicates->wanted,
                                 &duplicates->search.lanes[index].held.candidates, error));
    }
    return KP_OK;
}

/* Those whose keys are not at hand. */
static kp_status want_suspects(kp_duplicates *duplicates, files all, kp_error *error) {
    kp_search *search = &duplicates->search;
    kp_row_set *marked = search->setup.suspects;
    KP_TRY(kp_search_gather(search, error));
    kp_row_set *suspects = kp_search_confirms(search) && kp_search_rows_in_runs(search) > 0
                               ? &duplicates->wanted
                               : NULL;
    KP_TRY(marked != NULL ? make_set(marked, all, error) : KP_OK);
    KP_TRY(suspects != NULL ? make_set(suspects, all, error) : KP_OK);
    KP_TRY(kp_search_run(search, suspects, marked != NULL ? marked : suspects, error));
    if (suspects != NULL && duplicates->log != NULL) {
        KP_TRY(make_set(&duplicates->suspects, all, error));
        kp_row_set_unite(&duplicates->suspects, suspects);
        KP_TRY(kp_workers_run(search->setup.threads, replay_log, duplicates, error));
        kp_row_set_free(&duplicates->suspects);
    }
    kp_key_log_free(duplicates->log);
    duplicates->log = NULL;
    return KP_OK;
}

static kp_status end_read(kp_duplicates *duplicates, kp_error *error) {
    uint64_t rows = 0;
    for (size_t worker = 0; worker < duplicates->search.setup.threads; worker++) {
        rows += duplicates->search.lanes[worker].rows;
        duplicates->search.lanes[worker].rows = 0;
    }
    duplicates->rows = duplicates->stage == FIRST_READ ? rows : duplicates->rows;
    /* The dense bitmap asks for rows that the NULL mode skips too. */
    const bool is_counted = duplicates->stage != FIRST_READ && duplicates->stage != DENSE_REPEATS;
    return !is_counted || rows == duplicates->wanted_count ? KP_OK
                                                           : KP_FAIL_CHANGED(error, "the data");
}

kp_status kp_duplicates_advance(kp_duplicates *duplicates, const uint64_t *file_rows,
                                size_t file_count, const kp_row_set **wanted, kp_error *error) {
    static kp_status (*const choose[])(kp_duplicates *, files,
                                       kp_error *) = {[OVERLAPS] = want_overlaps,
                                                      [DENSE_REPEATS] = want_dense_repeats,
                                                      [WIDENING] = want_narrow_runs,
                                                      [CONFIRMING] = want_suspects};
    *wanted = NULL;
    KP_TRY(end_read(duplicates, error));
    kp_row_set_free(&duplicates->wanted);
    while (duplicates->stage != CONFIRMING) {
        KP_TRY(choose[++duplicates->stage](duplicates, (files){file_rows, file_count}, error));
        duplicates->wanted_count =
            duplicates->wanted.words != NULL ? kp_row_set_count(&duplicates->wanted) : 0;
        if (duplicates->wanted_count > 0) {
            *wanted = &duplicates->wanted;
            return KP_OK;
        }
        kp_row_set_free(&duplicates->wanted);
    }
    return kp_search_confirms(&duplicates->search) ? kp_search_confirm(&duplicates->search, error)
                                                   : KP_OK;
}

uint64_t kp_duplicates_rows(const kp_duplicates *duplicates) {
    return duplicates->rows;
}

const kp_found_groups *kp_duplicates_groups(const kp_duplicates *duplicates) {
    return &duplicates->search.groups;
}

kp_found_groups kp_duplicates_take_groups(kp_duplicates *duplicates) {
    const kp_found_groups groups = duplicates->search.groups;
    duplicates->search.groups = (kp_found_groups){0};
    return groups;
}

void kp_duplicates_free(kp_duplicates *duplicates) {
    if (duplicates == NULL) {
        return;
    }
    kp_search_free(&duplicates->search);
    kp_watch_free(&duplicates->watch);
    kp_row_set_free(&duplicates->suspects);
    kp_row_set_free(&duplicates->wanted);
    kp_ascending_free(duplicates->ascending);
    kp_dense_free(duplicates->dense);
    kp_key_log_free(duplicates->log);
    free(duplicates);
}
