#include "engine/index/learning.h"

#include "base/wide.h"
#include "engine/index/index.h"

/* Odd files are sought among so many groups, and those of the next run among theirs. */
enum { MOST_GROUPS = 64 };

typedef struct kp_learning_lane {
    alignas(KP_CACHE_LINE) kp_runs runs;
    kp_keys keys;
    size_t file; /* that the keys' `untidy` is of */
} lane;

KP_WIDE static void make_stored(uint64_t *fingerprints, size_t count) {
    for (size_t row = 0; row < count; row++) {
        fingerprints[row] = kp_stored_fingerprint(fingerprints[row]);
    }
}

/* A source that has stamps gives no batch rows of two files. */
static kp_status take_keys(void *context, size_t worker, const kp_batch *batch, const kp_mask *rows,
                           kp_error *error) {
    const kp_learning *job = context;
    lane *own = &job->lanes[worker];
    kp_keys *keys = &own->keys;
    const size_t file = kp_row_file(kp_batch_row(batch, 0));
    keys->untidy = file == own->file ? keys->untidy : 0;
    own->file = file;
    kp_mask rest = *rows;
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(keys, &job->shape, batch, &rest), error);
        kp_keys_fingerprint(keys);
        make_stored(keys->fingerprints, keys->count);
        KP_TRY_SPILL(kp_runs_add(&own->runs, keys, batch), job->task->budget.spill, error);
        __atomic_fetch_add(&job->files[file].kept, keys->kept_count, __ATOMIC_RELAXED);
        __atomic_fetch_or(&job->files[file].untidy, keys->untidy, __ATOMIC_RELAXED);
    } while (keys->has_rest);
    return KP_OK;
}

static kp_status ignore(void *context, size_t worker, const kp_batch *batch, const kp_mask *rows,
                        kp_error *error) {
    (void)context, (void)worker, (void)batch, (void)rows, (void)error;
    return KP_OK;
}

static kp_status pass_on(const kp_notes *warnings, const kp_doubts *doubts,
                         const kp_source_setup *setup, kp_error *error) {
    for (size_t index = 0; index < warnings->count; index++) {
        KP_TRY_ALLOC(kp_notes_add(setup->warnings, "%s", warnings->items[index]), error);
    }
    for (size_t index = 0; index < doubts->list.count; index++) {
        const kp_doubt *doubt = &doubts->list.items[index];
        KP_TRY(kp_doubts_add(setup->doubts, *doubt, error, "%s", doubt->message));
    }
    return KP_OK;
}

/* Only the read that takes the keys passes its warnings and doubts on. */
static kp_status read_files(kp_learning *job, const bool *wanted, kp_parts_fn take, bool *is_odd,
                            kp_error *error) {
    kp_source *reader = kp_innermost(job->input->source);
    const kp_source_setup setup = reader->setup;
    kp_notes warnings = {0};
    kp_doubts doubts = {0};
    reader->setup.warnings = &warnings;
    reader->setup.doubts = &doubts;
    reader->only_files = wanted;
    kp_status status =
        kp_task_input_read(job->input, &job->task->engine->progress,
                           (kp_parts_read){"Indexing", KP_FORM_KEY, NULL, take, job}, error);
    reader->only_files = NULL;
    reader->setup = setup;
    *is_odd = warnings.count > 0 || doubts.list.count > 0;
    status =
        status == KP_OK && take != ignore ? pass_on(&warnings, &doubts, &setup, error) : status;
    kp_notes_free(&warnings);
    kp_doubts_free(&doubts);
    return status;
}

static void drop_stamps(const kp_learning *job, const bool *wanted) {
    for (size_t file = 0; file < job->input->source->file_count; file++) {
        job->files[file].stamp = wanted[file] ? (kp_stamp){0} : job->files[file].stamp;
    }
}

/* A table gives each warning and doubt once, at its first place. */
static kp_status find_odd_files(kp_learning *job, const bool *wanted, kp_error *error) {
    const size_t count = job->input->source->file_count;
    size_t left = 0;
    for (size_t file = 0; file < count; file++) {
        left += wanted[file];
    }
    const bool is_alone = left == 1;
    const size_t group_size = (left + MOST_GROUPS - 1) / MOST_GROUPS;
    bool *group = KP_NEW(&job->arena, bool, count);
    KP_TRY_ALLOC(group, error);
    for (size_t file = 0; left > 0;) {
        memset(group, 0, count * sizeof *group);
        for (size_t taken = 0; left > 0 && taken < group_size; file++) {
            group[file] = wanted[file];
            taken += wanted[file];
            left -= wanted[file];
        }
        bool is_odd = true;
        KP_TRY(is_alone ? KP_OK : read_files(job, group, ignore, &is_odd, error));
        if (is_odd) {
            drop_stamps(job, group);
        }
    }
    return KP_OK;
}

static bool has_second_reading(const kp_expr_input *named) {
    return named != NULL && named->minds_nanoseconds && named->cut_nanoseconds;
}

static bool make_lanes(kp_learning *job) {
    const size_t threads = job->task->engine->options.threads;
    job->shape = job->input->shape;
    job->shape.seed = KP_INDEX_SEED;
    job->lanes = kp_workers_alloc_in(&job->arena, threads, sizeof(lane));
    job->runs = KP_NEW(&job->arena, kp_runs *, threads);
    for (size_t worker = 0; job->lanes != NULL && job->runs != NULL && worker < threads; worker++) {
        job->runs[worker] = &job->lanes[worker].runs;
        job->runs[worker]->budget =
            (kp_budget){job->task->budget.spill, worker, job->task->budget.bytes / 8 * 3};
    }
    return job->lanes != NULL && job->runs != NULL;
}

kp_status kp_learning_read(kp_learning *learning, const bool *wanted, kp_error *error) {
    const kp_task_input *input = learning->input;
    const kp_source *source = input->source;
    KP_TRY_ALLOC(make_lanes(learning), error);
    if (memchr(wanted, true, source->file_count) == NULL) {
        return KP_OK;
    }
    bool is_odd = false;
    KP_TRY(read_files(learning, wanted, take_keys, &is_odd, error));
    for (size_t worker = 0; worker < source->setup.threads; worker++) {
        KP_TRY_SPILL(kp_runs_finish(learning->runs[worker]), learning->task->budget.spill, error);
    }
    for (size_t file = 0; file < source->file_count; file++) {
        learning->files[file].rows = source->file_rows[file];
    }
    if (has_second_reading(kp_key_operands(input)) ||
        has_second_reading(kp_filter_operands(input))) {
        drop_stamps(learning, wanted);
        return KP_OK;
    }
    return is_odd ? find_odd_files(learning, wanted, error) : KP_OK;
}

void kp_learning_free(kp_learning *learning) {
    for (size_t worker = 0;
         learning->lanes != NULL && worker < learning->task->engine->options.threads; worker++) {
        kp_runs_free(&learning->lanes[worker].runs);
        kp_keys_free(&learning->lanes[worker].keys);
    }
    kp_arena_free(&learning->arena);
}
