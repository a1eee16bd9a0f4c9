/* Each key is sent once, and the SQL is exact, so no row comes twice. */
#include "engine/pushdown_lookup.h"

#include "base/memory.h"
#include "engine/index/index.h"
#include "engine/pushdown_sql.h"
#include "sql/row_cache.h"
#include "value/key.h"

/* A table with no index is read once for each chunk, so they are large. On its way, a chunk is
 * copied several times. */
enum { MOST_CHUNK_BYTES = 8 * KP_MB, CHUNKS_IN_THE_LIMIT = 64 };

/* Keys with a NULL go apart, since no index finds them. */
enum { WHOLE, WITH_NULLS, CHUNKS };

typedef struct chunk {
    kp_buffer *lists; /* one for each part */
    size_t bytes;
} chunk;

typedef struct lookup {
    kp_task *task;
    const kp_task_input *input;
    kp_value *values; /* of the key in hand */
    size_t *sizes;    /* of the lists before it */
    chunk chunks[CHUNKS];
    bool is_impossible;
    kp_error *error; /* for a visitor's failure */
    kp_status status;
} lookup;

kp_status kp_lookup_plan(const kp_task *task, kp_task_input *input, kp_obstacle *obstacle,
                         kp_error *error) {
    kp_pushed *plan = KP_NEW(&input->source->arena, kp_pushed, 1);
    KP_TRY_ALLOC(plan, error);
    *obstacle = input->shape.is_ordered ? "ordering groups by their keys" : NULL;
    KP_TRY(kp_pushdown_plan_input(task, input, NULL, plan, obstacle, error));
    input->lookup = *obstacle == NULL ? plan : NULL;
    return KP_OK;
}

/* As which a part of an encoded key is read. Unless it is parsed, a database's value is its text.
 */
static kp_type type_of(const kp_task_input *input, size_t part) {
    const kp_derivation *steps = input->derivations[part];
    if (steps == NULL && input->fields[part]->kind != KP_KIND_FIXED) {
        return KP_TYPE(STRING);
    }
    const kp_type type = steps != NULL && steps->conversion.to != NULL ? *steps->conversion.to
                                                                       : input->fields[part]->type;
    return kp_is_integral(type) ? KP_TYPE(BIGINT) : kp_is_floating(type) ? KP_TYPE(DOUBLE) : type;
}

static bool is_read(const kp_task_input *input, const kp_field *field) {
    const kp_expr_input *named = kp_key_operands(input);
    bool is = false;
    for (size_t part = 0; part < input->part_count; part++) {
        is |= input->fields[part] == field;
    }
    for (size_t slot = 0; named != NULL && slot < named->columns.count; slot++) {
        is |= named->columns.items[slot] == field;
    }
    return is;
}

/* History's rows may be shown. Of a target, only the keys matter. */
static void add_query(const lookup *job, const chunk *keys, kp_buffer *sql) {
    const kp_pushed *plan = job->input->lookup;
    const kp_remote *remote = plan->source->remote;
    const bool is_shown =
        kp_has_history(&job->task->result->check) && job->task->engine->options.example_groups > 0;
    kp_buffer_add(sql, kp_has_target(&job->task->result->check) ? "SELECT DISTINCT " : "SELECT ");
    for (size_t index = 0; index < remote->columns.count; index++) {
        const kp_remote_column *column = remote->columns.items[index];
        kp_buffer_printf(sql, "%s%s", index > 0 ? ", " : "",
                         is_shown || is_read(job->input, &column->field) ? column->cell_sql
                                                                         : "NULL");
    }
    kp_buffer_printf(sql, " FROM %s WHERE %s AND EXISTS (SELECT 1 FROM ", plan->from, plan->kept);
    remote->dialect->add_lists(plan->source, plan->parts, keys->lists, job->input->shape.part_count,
                               sql);
    kp_buffer_add(sql, " WHERE ");
    kp_pushdown_add_match(job->task, plan, keys == &job->chunks[WHOLE], sql);
    kp_buffer_add(sql, ")");
    if (is_shown && remote->order != NULL) {
        kp_buffer_printf(sql, " ORDER BY %s", remote->order);
    }
}

static kp_status take_row(void *source, const kp_text *cells, kp_error *error) {
    kp_row_id row = 0;
    return kp_row_cache_add(source, cells, &row, error);
}

static kp_status send_chunk(const lookup *job, chunk *keys, kp_error *error) {
    kp_source *source = job->input->source;
    if (keys->bytes == 0) {
        return KP_OK;
    }
    kp_buffer sql = {0};
    add_query(job, keys, &sql);
    const kp_status status =
        source->remote->dialect->query(source, kp_buffer_string(&sql), take_row, source, error);
    kp_buffer_free(&sql);
    for (size_t part = 0; part < job->input->shape.part_count; part++) {
        keys->lists[part].size = 0;
    }
    keys->bytes = 0;
    return status;
}

/* Returns whether any part is NULL. */
static bool decode(const lookup *job, kp_text key) {
    bool has_null = false;
    for (size_t part = 0; part < job->input->shape.part_count; part++) {
        const kp_type type = type_of(job->input, part);
        const kp_text bytes = kp_key_take_part(&job->input->shape, &key);
        job->values[part] = bytes.data != NULL ? kp_value_of_key(&type, bytes) : KP_NULL_VALUE;
        has_null |= bytes.data == NULL;
    }
    return has_null;
}

static bool seek_key(void *context, kp_text key) {
    lookup *job = context;
    const kp_source *source = job->input->source;
    const size_t count = job->input->shape.part_count;
    chunk *keys = &job->chunks[decode(job, key) ? WITH_NULLS : WHOLE];
    kp_listing outcome = KP_LISTED;
    for (size_t part = 0; part < count; part++) {
        const kp_type type = type_of(job->input, part);
        job->sizes[part] = keys->lists[part].size;
        const kp_listing next = source->remote->dialect->list_value(
            source, &type, job->values[part], &keys->lists[part]);
        outcome = KP_MAX(outcome, next);
    }
    for (size_t part = 0; part < count; part++) {
        kp_buffer *list = &keys->lists[part];
        if (list->failed) {
            job->status = KP_FAIL_MEMORY(job->error);
            return false;
        }
        list->size = outcome == KP_LISTED ? list->size : job->sizes[part];
        keys->bytes += list->size - job->sizes[part];
    }
    job->is_impossible = outcome == KP_LISTING_IMPOSSIBLE;
    const size_t share = source->setup.memory_limit / CHUNKS_IN_THE_LIMIT;
    if (keys->bytes >= KP_MIN(share, (size_t)MOST_CHUNK_BYTES)) {
        job->status = send_chunk(job, keys, job->error);
    }
    return job->status == KP_OK && !job->is_impossible;
}

static kp_status find_rows(lookup *job, kp_matches *matches, kp_error *error) {
    kp_task *task = job->task;
    const kp_source *source = job->input->source;
    const uint64_t first = source->file_rows[KP_CACHED];
    KP_TRY(kp_progress_begin(&task->engine->progress, "Seeking keys in", source->container->name,
                             error));
    if (!kp_matches_each_own_key(matches, seek_key, job) && !job->is_impossible) {
        return job->status != KP_OK ? job->status : kp_spill_fail(task->budget.spill, error);
    }
    KP_TRY(job->status);
    if (job->is_impossible) {
        KP_TRY_ALLOC(kp_result_warn(task->result, task->engine->report,
                                    "%s: the columns that it needs were streamed from %s to the "
                                    "local engine, since a key can't be spelt for %s",
                                    task->result->check.name, source->remote->label,
                                    source->remote->dialect->name),
                     error);
        return KP_OK;
    }
    for (size_t index = 0; index < CHUNKS; index++) {
        KP_TRY(send_chunk(job, &job->chunks[index], error));
    }
    KP_TRY_ALLOC(kp_row_set_init(&task->narrowed, source->file_rows, source->file_count), error);
    for (uint64_t row = first; row < source->file_rows[KP_CACHED]; row++) {
        kp_row_set_add(&task->narrowed, kp_row_id_of(KP_CACHED, row));
    }
    return KP_OK;
}

kp_status kp_lookup_find_matches(kp_task *task, const kp_task_input *input, kp_matches *matches,
                                 kp_error *error) {
    const kp_rule_sql *rule = task->steps->sql;
    KP_TRY(kp_index_pass_over(task, input, error));
    KP_TRY(rule->verify != NULL ? rule->verify(task, input->source, input->lookup, 1, error)
                                : KP_OK);
    const size_t count = input->shape.part_count;
    kp_arena *arena = &task->lane_arena;
    kp_buffer *lists = KP_NEW(arena, kp_buffer, CHUNKS * count);
    lookup job = {task, input, KP_NEW(arena, kp_value, count), KP_NEW(arena, size_t, count),
                  .error = error};
    KP_TRY_ALLOC(lists && job.values && job.sizes, error);
    for (size_t index = 0; index < CHUNKS; index++) {
        job.chunks[index].lists = lists + index * count;
    }
    const kp_status status = find_rows(&job, matches, error);
    for (size_t index = 0; index < CHUNKS * count; index++) {
        kp_buffer_free(&lists[index]);
    }
    return status;
}
