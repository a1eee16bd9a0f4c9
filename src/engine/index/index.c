#include "engine/index/index.h"

#include "base/memory.h"
#include "engine/index/learning.h"
#include "engine/index/update.h"
#include "kernel/fingerprint_sort.h"
#include "source/files.h"

enum { MOST_TRIES = 4, SHARES_OF_A_THREAD = 4, LEAST_SHARE = 1 << 10, LEAST_AT_ONCE = 1 << 16 };

typedef struct search {
    kp_index index;
    const kp_matches *matches; /* NULL when repeats are sought */
    kp_fingerprints sought;
    size_t share_size;
    atomic_size_t next_share;
    uint64_t records;
    kp_error *error; /* for a visitor's failure */
    kp_status status;
} search;

static const char *folder_of(const kp_engine *engine, const kp_task_input *input) {
    const char *asked = input->source->container->index;
    return asked != NULL && engine->options.roots != NULL ? engine->options.index_dir : asked;
}

bool kp_has_index(const kp_engine *engine, const kp_task_input *input) {
    return folder_of(engine, input) != NULL;
}

/* NULL when there is none. */
static const char *obstacle_of(const kp_task *task, const kp_task_input *input) {
    if (input->source->remote != NULL || kp_innermost(input->source)->methods->stamp == NULL ||
        kp_format_has(input->source->format, KP_HAS_SHEETS)) {
        return "it serves Parquet, CSV, JSON, Avro, Delta and Iceberg on the local engine";
    }
    if (task->result->check.period != NULL || task->seeks_lists) {
        return "the check reads more of each row than its key";
    }
    if ((input->filter != NULL && !kp_row_filter_is_of_one_row(input->filter)) ||
        (input->expressions != NULL && !kp_is_of_one_row(&input->expressions->input))) {
        return "the filter or the key depends on the clock or on other rows, as the type of a CSV "
               "column does unless it is cast";
    }
    return NULL;
}

static bool add_row(void *rows, const kp_segment *segment, uint64_t fingerprint, size_t file,
                    uint64_t row) {
    (void)fingerprint;
    if (segment->places[file] != KP_NOT_LISTED) {
        kp_row_set_add(rows, kp_row_id_of(segment->places[file], row));
    }
    return true;
}

static kp_status search_shares(void *context, size_t worker, kp_error *error) {
    (void)worker;
    search *job = context;
    const kp_segments *segments = &job->index.segments;
    kp_segment_reader reader = {0};
    kp_status status = KP_OK;
    for (size_t first;
         status == KP_OK && (first = job->next_share++ * job->share_size) < job->sought.count;) {
        const size_t count = KP_MIN(job->share_size, job->sought.count - first);
        status = kp_source_poll(job->index.input->source, error);
        for (size_t index = 0; status == KP_OK && index < segments->count; index++) {
            status = kp_segment_find(segments->items[index], &reader, job->sought.items + first,
                                     count, add_row, &job->index.task->narrowed, error);
        }
    }
    kp_segment_reader_free(&reader);
    return status;
}

/* Adds the rows of the fingerprints that are sought, and forgets those. */
static kp_status find_sought(search *job, kp_error *error) {
    kp_fingerprints *sought = &job->sought;
    const size_t threads = job->index.task->engine->options.threads;
    KP_TRY_ALLOC(KP_RESERVE(*sought, 2 * sought->count + 1), error);
    kp_sort_fingerprints(sought->items, sought->count, sought->items + sought->count);
    sought->count = kp_drop_repeats(sought->items, sought->count);
    job->share_size = KP_MAX(sought->count / threads / SHARES_OF_A_THREAD + 1, (size_t)LEAST_SHARE);
    job->next_share = 0;
    KP_TRY(kp_workers_run(KP_MIN(threads, sought->count / job->share_size + 1), search_shares, job,
                          error));
    sought->count = 0;
    return KP_OK;
}

static bool is_full(const search *job) {
    const kp_task *task = job->index.task;
    const size_t bytes = task->budget.bytes / 2 * task->engine->options.threads;
    return job->sought.count >= KP_MAX(bytes / 4 / sizeof(uint64_t), (size_t)LEAST_AT_ONCE);
}

static bool seek_candidates(void *context, const kp_candidate *candidates, size_t count) {
    search *job = context;
    if (!KP_RESERVE(job->sought, job->sought.count + count)) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        job->sought.items[job->sought.count++] =
            kp_stored_fingerprint(candidates[index].fingerprint);
    }
    job->status = is_full(job) ? find_sought(job, job->error) : KP_OK;
    return job->status == KP_OK;
}

static kp_status find_rows(search *job, kp_error *error) {
    kp_task *task = job->index.task;
    const kp_source *source = job->index.input->source;
    KP_TRY(kp_index_update(&job->index, error));
    if (kp_source_rows(source) > kp_most_rows(task->engine->options.memory_limit)) {
        return KP_FAIL_LIMIT(error, "keeping track of so many rows", "");
    }
    KP_TRY_ALLOC(kp_row_set_init(&task->narrowed, source->file_rows, source->file_count), error);
    for (size_t file = 0; file < source->file_count; file++) {
        job->records += job->index.files[file].kept;
    }
    if (job->matches != NULL && !kp_matches_each_own(job->matches, seek_candidates, job)) {
        return job->status != KP_OK ? job->status : kp_spill_fail(task->budget.spill, error);
    }
    for (size_t index = 0; job->matches == NULL && index < job->index.segments.count; index++) {
        KP_TRY(kp_segment_add_repeats(job->index.segments.items[index], &job->sought, error));
        KP_TRY(is_full(job) ? find_sought(job, error) : KP_OK);
    }
    return find_sought(job, error);
}

kp_status kp_index_pass_over(const kp_task *task, const kp_task_input *input, kp_error *error) {
    KP_TRY_ALLOC(!kp_has_index(task->engine, input) ||
                     kp_result_warn(task->result, task->engine->report,
                                    "the index of %s is not used: %s",
                                    kp_source_name(input->source), obstacle_of(task, input)),
                 error);
    return KP_OK;
}

static kp_status narrow(kp_task *task, kp_task_input *input, const kp_matches *matches,
                        uint64_t *records, kp_error *error) {
    const char *folder = folder_of(task->engine, input);
    if (folder == NULL) {
        return KP_OK;
    }
    const char *obstacle = obstacle_of(task, input);
    for (size_t tries = 1; obstacle == NULL; tries++) {
        search job = {
            {task, input, folder, .seeks_repeats = matches == NULL}, matches, .error = error};
        const kp_status status = find_rows(&job, error);
        const bool was_damaged = kp_index_close(&job.index);
        free(job.sought.items);
        *records = job.records;
        if (status == KP_OK) {
            return KP_OK;
        }
        kp_row_set_free(&task->narrowed);
        KP_TRY(status == KP_ERROR_CANCELLED ? status : KP_OK);
        /* The read of all rows will meet the same fault, and report the first one. */
        if (job.index.is_data_at_fault) {
            return KP_OK;
        }
        obstacle = was_damaged && tries < MOST_TRIES ? NULL : error->message;
    }
    KP_TRY_ALLOC(kp_result_warn(task->result, task->engine->report,
                                "all of %s was read, and not its index: %s",
                                kp_source_name(input->source), obstacle),
                 error);
    return KP_OK;
}

kp_status kp_index_find_matches(kp_task *task, kp_task_input *input, const kp_matches *matches,
                                kp_error *error) {
    return narrow(task, input, matches, &(uint64_t){0}, error);
}

kp_status kp_index_find_repeats(kp_task *task, uint64_t *records, kp_error *error) {
    return narrow(task, &task->own, NULL, records, error);
}
