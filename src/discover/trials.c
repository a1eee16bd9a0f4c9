#include "discover/trials.h"

#include "base/memory.h"
#include "discover/column_set.h"
#include "engine/scan.h"

enum {
    MOST_AT_ONCE = 16,
    LEAST_FOR_A_TASK = 8 * KP_MB, /* in each thread */
    MOST_DIFFERENCE_WORDS = 2 * KP_MB,
    LEAST_WITNESS_GROUPS = 64,
    MOST_WITNESS_GROUPS = 1 << 14,
    WITNESS_ROWS = 4,
};

/* The sample has half of the memory for keys, the cached clusters a quarter, the kernel the rest.
 */
static size_t quarter(const kp_trials *trials) {
    return kp_memory_for_keys(trials->work->engine->options.memory_limit) / 4;
}

static size_t most_at_once(const kp_trials *trials) {
    const size_t affordable =
        quarter(trials) / trials->work->engine->options.threads / LEAST_FOR_A_TASK;
    return KP_MIN(KP_MAX(affordable, 1), MOST_AT_ONCE);
}

/* A difference only saves trials, so there need not be room for all. */
static bool learn_difference(kp_trials *trials, kp_clusters *clusters) {
    const size_t words = kp_set_words(trials->sample->column_count);
    if (trials->differences.count > MOST_DIFFERENCE_WORDS) {
        return true;
    }
    if (!KP_RESERVE(trials->differences, trials->differences.count + words)) {
        return false;
    }
    uint64_t *difference = trials->differences.items + trials->differences.count;
    kp_clusters_difference(clusters, difference);
    trials->differences.count += words;
    trials->has_equal_rows |= kp_set_shared(difference, difference, words) == 0;
    return true;
}

static int in_order(const void *a, const void *b) {
    return KP_ORDER(*(const size_t *)a, *(const size_t *)b);
}

kp_status kp_trials_try(kp_trials *trials, const size_t *columns, size_t count, kp_error *error) {
    if (trials->clusters == NULL) {
        trials->clusters = kp_clusters_new(trials->sample, trials->allowed,
                                           KP_MIN(quarter(trials), trials->sampling->most_bytes));
    }
    uint64_t anomalous = 0;
    KP_TRY_ALLOC(
        trials->clusters && kp_clusters_count(trials->clusters, columns, count, &anomalous), error);
    if (anomalous > trials->allowed) {
        KP_TRY_ALLOC(learn_difference(trials, trials->clusters), error);
        return KP_OK;
    }
    size_t *kept = KP_COPY(&trials->arena, columns, count, 0);
    KP_TRY_ALLOC(kept, error);
    qsort(kept, count, sizeof *kept, in_order);
    const kp_key key = {kept, count, anomalous};
    KP_TRY_ALLOC(trials->sample->is_whole ? KP_PUSH(trials->keys, key)
                                          : KP_PUSH(trials->unproved, key),
                 error);
    return trials->unproved.count < most_at_once(trials) ? KP_OK : kp_trials_settle(trials, error);
}

/* One read by the kernel, and the rows that it found to break a combination. */
typedef struct proof {
    kp_result results[MOST_AT_ONCE];
    kp_task tasks[MOST_AT_ONCE];
    kp_row_set witnesses;
    kp_sample evidence;
    kp_clusters *clusters;
} proof;

static kp_status bind_task(kp_trials *trials, proof *job, size_t index, kp_error *error) {
    kp_work *work = trials->work;
    const kp_key key = trials->unproved.items[index];
    const char **names = KP_NEW(&trials->arena, const char *, key.count);
    KP_TRY_ALLOC(names, error);
    for (size_t part = 0; part < key.count; part++) {
        names[part] = trials->sample->columns[key.columns[part]].field->name;
    }
    job->results[index] =
        (kp_result){{"discover", &kp_unique_rule, names, key.count, .coverage = {0, 1}},
                    .container = work->container};
    const size_t bytes = quarter(trials) / work->engine->options.threads / trials->unproved.count;
    job->tasks[index] = (kp_task){work->engine,
                                  &job->results[index],
                                  {.source = work->source},
                                  .budget = {.spill = work->spill, .bytes = bytes}};
    return kp_task_bind(&job->tasks[index], error);
}

static kp_status run_kernel(kp_trials *trials, proof *job, kp_error *error) {
    kp_run_options *options = &trials->work->engine->options;
    options->example_groups = KP_MIN(trials->allowed + LEAST_WITNESS_GROUPS, MOST_WITNESS_GROUPS);
    options->example_rows = WITNESS_ROWS;
    for (size_t index = 0; index < trials->unproved.count; index++) {
        KP_TRY(bind_task(trials, job, index, error));
    }
    KP_TRY(kp_scan_run(job->tasks, trials->unproved.count, error));
    for (size_t index = 0; index < trials->unproved.count; index++) {
        const kp_task *task = &job->tasks[index];
        if (task->is_abandoned) {
            return KP_FAIL(error, task->met_fault ? KP_ERROR_SYSTEM : KP_ERROR_DATA, "%s",
                           task->result->message);
        }
        trials->unproved.items[index].anomalous = task->result->anomalous_records;
    }
    return KP_OK;
}

static void add_witnesses(kp_row_set *witnesses, const kp_found_groups *groups) {
    for (size_t index = 0; index < groups->largest.count; index++) {
        const kp_found_group *group = &groups->largest.items[index];
        for (size_t row = 0; row < group->row_count; row++) {
            kp_row_set_add(witnesses, group->rows[row]);
        }
    }
}

/* Without this, one row that is there twice would send every combination to the kernel. */
static kp_status learn_from_witnesses(kp_trials *trials, proof *job, kp_error *error) {
    KP_TRY(kp_sample_load(&job->evidence, trials->sampling, &job->witnesses, error));
    job->clusters = kp_clusters_new(&job->evidence, trials->allowed, 0);
    KP_TRY_ALLOC(job->clusters, error);
    for (size_t index = 0; index < trials->unproved.count; index++) {
        const kp_key key = trials->unproved.items[index];
        uint64_t among_witnesses = 0;
        KP_TRY_ALLOC(
            key.anomalous <= trials->allowed ||
                (kp_clusters_count(job->clusters, key.columns, key.count, &among_witnesses) &&
                 learn_difference(trials, job->clusters)),
            error);
    }
    return KP_OK;
}

static kp_status prove(kp_trials *trials, proof *job, kp_error *error) {
    const kp_source *source = trials->work->source;
    KP_TRY(run_kernel(trials, job, error));
    KP_TRY_ALLOC(kp_row_set_init(&job->witnesses, source->file_rows, source->file_count), error);
    for (size_t index = 0; index < trials->unproved.count; index++) {
        const kp_key key = trials->unproved.items[index];
        if (key.anomalous > trials->allowed) {
            add_witnesses(&job->witnesses, job->tasks[index].groups);
        } else {
            KP_TRY_ALLOC(KP_PUSH(trials->keys, key), error);
        }
        kp_task_free(&job->tasks[index]);
    }
    return kp_row_set_count(&job->witnesses) > 0 ? learn_from_witnesses(trials, job, error) : KP_OK;
}

kp_status kp_trials_settle(kp_trials *trials, kp_error *error) {
    if (trials->unproved.count == 0) {
        return KP_OK;
    }
    proof job = {0};
    const kp_status status = prove(trials, &job, error);
    for (size_t index = 0; index < trials->unproved.count; index++) {
        kp_task_unbind(&job.tasks[index]);
    }
    kp_clusters_free(job.clusters);
    kp_sample_free(&job.evidence);
    kp_row_set_free(&job.witnesses);
    trials->unproved.count = 0;
    return status;
}

void kp_trials_restart(kp_trials *trials, uint64_t allowed, kp_key_list *earlier) {
    *earlier = trials->keys;
    trials->keys = (kp_key_list){0};
    trials->allowed = allowed;
    trials->differences.count = 0;
    trials->has_equal_rows = false;
    kp_clusters_free(trials->clusters);
    trials->clusters = NULL;
}

void kp_trials_free(kp_trials *trials) {
    free(trials->keys.items);
    free(trials->differences.items);
    free(trials->unproved.items);
    kp_clusters_free(trials->clusters);
    kp_arena_free(&trials->arena);
}
