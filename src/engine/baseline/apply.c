/* A check's duplicates against its baseline. The suspect rows are read once more and sorted by the
 * text of their keys, and one walk through those and the entry's groups tells new from known. */
#include "base/memory.h"
#include "engine/baseline/baselines.h"
#include "engine/baseline/exponents.h"
#include "engine/baseline/key_text.h"
#include "engine/baseline/new_groups.h"
#include "kernel/sorter.h"

enum { GROUPS_BETWEEN_POLLS = 1 << 14 };

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_keys keys;
    kp_buffer text;
} lane;

typedef struct comparison {
    kp_task *task;
    lane *lanes;
    kp_arena arena;
    kp_sorter *sorter;
    kp_baseline_cursor known;
    kp_exponents exponents;
    kp_baseline_entry *made; /* or NULL */
    kp_new_groups examples;
    kp_baseline_counts counts;
    uint64_t duplicate_rows;

    kp_buffer key; /* of the group in hand */
    KP_VECTOR(kp_row_id) first_rows;
} comparison;

static kp_status sort_keys(comparison *job, size_t worker, const kp_batch *batch, kp_error *error) {
    const kp_task *task = job->task;
    lane *own = &job->lanes[worker];
    for (size_t row = 0; row < batch->count; row++) {
        if (!kp_mask_has(&own->keys.kept, row)) {
            continue;
        }
        own->text.size = 0;
        if (!kp_key_text_add(&own->text, &task->own, &own->keys, row)) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s: a baseline can't hold an object with a name that repeats or has a "
                           "zero byte; check its members instead",
                           task->result->check.name);
        }
        const kp_sorted_row keyed = {kp_buffer_text(&own->text), kp_batch_row(batch, row),
                                     kp_text_of("")};
        KP_TRY_SPILL(!own->text.failed && kp_sorter_add(job->sorter, worker, keyed),
                     task->budget.spill, error);
    }
    return KP_OK;
}

static kp_status sort_rows(void *context, size_t worker, const kp_batch *batch, const kp_mask *rows,
                           kp_error *error) {
    comparison *job = context;
    kp_keys *keys = &job->lanes[worker].keys;
    kp_mask rest = *rows;
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(keys, &job->task->own.shape, batch, &rest), error);
        KP_TRY(sort_keys(job, worker, batch, error));
    } while (keys->has_rest);
    return KP_OK;
}

static kp_status read_suspects(comparison *job, kp_error *error) {
    kp_task *task = job->task;
    job->lanes = kp_workers_alloc_in(&job->arena, task->own.source->setup.threads, sizeof(lane));
    KP_TRY_ALLOC(job->lanes, error);
    const kp_parts_read read = {"Sorting the duplicates of", KP_FORM_KEY, &task->suspects,
                                .take = sort_rows, .context = job};
    return kp_task_input_read(&task->own, &task->engine->progress, read, error);
}

/* Takes all rows of the least key. */
static bool take_group(comparison *job, kp_found_group *group) {
    const size_t most_rows = KP_MAX(job->task->engine->options.example_rows, 1);
    kp_sorted_row next = kp_sorter_least(job->sorter);
    *group = (kp_found_group){.first_row = next.row};
    job->key.size = 0;
    job->first_rows.count = 0;
    kp_buffer_append(&job->key, next.key.data, next.key.size);
    for (; kp_text_equal(next.key, kp_buffer_text(&job->key));
         next = kp_sorter_least(job->sorter)) {
        if ((group->count++ < most_rows && !KP_PUSH(job->first_rows, next.row)) ||
            !kp_sorter_drop(job->sorter)) {
            return false;
        }
    }
    group->rows = job->first_rows.items;
    group->row_count = job->first_rows.count;
    return !job->key.failed;
}

/* The copies that the baseline has of a key, which is above any that was asked for before. */
static kp_status look_up(comparison *job, kp_text key, uint64_t *count, kp_error *error) {
    *count = 0;
    while (job->known.count > 0) {
        const kp_text known = kp_buffer_text(&job->known.key);
        const int order = kp_text_order(&known, &key);
        if (order >= 0) {
            *count = order == 0 ? job->known.count : 0;
            break;
        }
        KP_TRY(kp_baseline_next(&job->known, error));
    }
    return KP_OK;
}

static kp_status weigh_group(comparison *job, kp_found_group group, kp_error *error) {
    kp_task *task = job->task;
    const kp_text key = kp_buffer_text(&job->key);
    uint64_t known = 0;
    KP_TRY(look_up(job, key, &known, error));
    KP_TRY_ALLOC(kp_exponents_allow(&job->exponents, key, group.count, &known), error);
    const uint64_t recorded =
        kp_baselines_ratchet(task->engine->baselines) ? KP_MIN(known, group.count) : group.count;
    if (job->made != NULL && recorded > 0) {
        KP_TRY(kp_baseline_add_group(job->made, key, recorded, error));
    }
    job->duplicate_rows += group.count;
    if (group.count <= known) {
        job->counts.known_groups++;
        return KP_OK;
    }
    job->counts.new_groups++;
    job->counts.grown_groups += known > 0;
    job->counts.new_records += group.count;
    if (task->new_groups.words != NULL) {
        kp_row_set_add(&task->new_groups, group.first_row);
    }
    return job->known.entry != NULL && task->engine->options.example_groups > 0
               ? kp_new_groups_add(&job->examples, (kp_new_group){group, known}, error)
               : KP_OK;
}

static kp_status walk_groups(comparison *job, kp_error *error) {
    kp_task *task = job->task;
    const kp_source_setup *setup = &task->own.source->setup;
    const kp_budget budget = {.spill = task->budget.spill,
                              .bytes = kp_memory_for_keys(setup->memory_limit) / setup->threads};
    job->sorter = kp_sorter_new(setup->threads, budget);
    KP_TRY_ALLOC(job->sorter, error);
    KP_TRY(read_suspects(job, error));
    KP_TRY_SPILL(kp_sorter_start(job->sorter), budget.spill, error);
    if (kp_format_has(task->own.source->format, KP_HAS_RECORDS)) {
        KP_TRY(kp_exponents_gather(&job->exponents, job->known.entry, error));
    }
    KP_TRY(kp_baseline_next(&job->known, error));
    for (uint64_t taken = 1; kp_sorter_least(job->sorter).key.data != NULL; taken++) {
        kp_found_group group;
        KP_TRY_SPILL(take_group(job, &group), budget.spill, error);
        /* A lone row only shared a fingerprint. */
        KP_TRY(group.count > 1 ? weigh_group(job, group, error) : KP_OK);
        if (taken % GROUPS_BETWEEN_POLLS == 0) {
            KP_TRY(kp_progress_poll(&task->engine->progress, error));
        }
    }
    /* Had two keys got one text, a new duplicate could hide behind a known one. */
    if (job->counts.new_groups + job->counts.known_groups != task->result->duplicate_groups ||
        job->duplicate_rows != task->result->anomalous_records) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s: the duplicates in %s are not the same when their keys are written out; "
                       "run again when nothing is writing to it, or declare the fields' types",
                       task->result->check.name, task->own.source->container->name);
    }
    return KP_OK;
}

/* A load that brought nothing has fixed nothing, so it leaves the check's entry as it is. */
static kp_status begin_entry(comparison *job, kp_error *error) {
    kp_baselines *own = job->task->engine->baselines;
    const kp_baseline_claim *claim = job->task->baseline;
    json_t *definition = kp_baselines_ratchet(own) ? claim->known->definition : claim->definition;
    if (own->made.path == NULL || kp_baseline_find(&own->made, definition) != NULL ||
        (claim->result->records == 0 && kp_baseline_find(own->held, definition) != NULL)) {
        return KP_OK;
    }
    job->made = kp_baseline_add_entry(&own->made, definition);
    KP_TRY_ALLOC(job->made, error);
    return KP_OK;
}

static kp_status compare(comparison *job, kp_error *error) {
    kp_task *task = job->task;
    const kp_source *source = task->own.source;
    const kp_baseline_entry *known = job->known.entry;
    KP_TRY(begin_entry(job, error));
    KP_TRY_ALLOC(known == NULL || task->engine->options.failed_rows == NULL ||
                     kp_row_set_init(&task->new_groups, source->file_rows, source->file_count),
                 error);
    KP_TRY(task->result->duplicate_groups > 0 ? walk_groups(job, error) : KP_OK);
    if (known == NULL) {
        return KP_OK;
    }
    KP_TRY_ALLOC(kp_new_groups_show(&job->examples), error);
    const uint64_t found = job->counts.known_groups + job->counts.grown_groups;
    job->counts.fixed_groups =
        task->result->records > 0 ? known->group_count - KP_MIN(found, known->group_count) : 0;
    task->result->has_baseline = true;
    task->result->baseline = job->counts;
    return kp_result_judge(task->result, task->engine->report, error);
}

kp_status kp_baselines_apply(kp_task *task, kp_error *error) {
    if (task->baseline == NULL || task->is_abandoned) {
        return KP_OK;
    }
    comparison job = {.task = task, .known.entry = task->baseline->known, .examples.task = task};
    const kp_status status = compare(&job, error);
    for (size_t worker = 0; job.lanes != NULL && worker < task->own.source->setup.threads;
         worker++) {
        kp_keys_free(&job.lanes[worker].keys);
        kp_buffer_free(&job.lanes[worker].text);
    }
    kp_arena_free(&job.arena);
    kp_sorter_free(job.sorter);
    kp_new_groups_free(&job.examples);
    kp_exponents_free(&job.exponents);
    kp_buffer_free(&job.known.key);
    kp_buffer_free(&job.key);
    free(job.first_rows.items);
    return status;
}
