/* The workers of a read pack the suspects into the sorter. A sink's workers then take turns to copy
 * a slab of failed rows out of its merge, and each unpacks its own slab meanwhile.
 *
 * Threading: a worker touches only its own lane, but for kp_sink_rows.take, which moves the walk
 * through the sorter. */
#include "engine/failures.h"

#include "base/memory.h"
#include "engine/failed_cells.h"
#include "kernel/sorter.h"
#include "source/notation.h"
#include "value/convert.h"

#include <ctype.h>

enum { CHECK, GROUP, FILE_NAME, ROW, LINE };
enum { ROWS_BETWEEN_POLLS = 1 << 14, ROWS_FOR_A_WORKER = 1 << 12 };

/* A worker holds its slab packed, encoded and compressed. The merge keeps only a few busy. */
enum { COPIES_OF_A_SLAB = 4, MOST_WORKERS = 8 };

/* In a slab, where its key follows unless it is that of the row before, and then its payload. */
typedef struct row_head {
    kp_row_id row;
    uint64_t group;
    uint32_t part;
    uint32_t key_size;
    uint32_t payload_size;
    bool has_key;
} row_head;

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_keys keys;
    kp_buffer key;
    kp_buffer payload;
    size_t largest_row;

    kp_buffer slab;
    size_t given;       /* of its bytes */
    kp_text given_key;  /* of the row in hand */
    kp_workspace space; /* likewise */
    kp_value *cells;
} lane;

/* A task that has failed rows. */
typedef struct part {
    kp_task *task;
    kp_key_shape shape; /* has no parts if its rows fail on their own */
    kp_text name;
    uint64_t given;
} part;

struct kp_failures {
    kp_engine *engine;
    kp_source *source;
    kp_arena arena;
    KP_VECTOR(part) parts;
    kp_selections selections; /* the source's columns, then the keys */
    kp_row_set rows;
    lane *lanes;
    kp_sorter *sorter;         /* by the number of the part, and then by its key */
    size_t number_size;        /* in bytes */
    kp_failed_column *columns; /* the data's */
    size_t own_columns;        /* before the data's: up to ROW, or to LINE */

    kp_conversion *conversions; /* of the data's cells, to what the sink takes */
    bool converts;              /* any of them changes a value */
    kp_text *files;
    size_t names_size; /* of all columns */

    /* The walk through the sorter. */
    alignas(KP_CACHE_LINE) size_t current;
    uint64_t taken;
    uint64_t group;
    bool is_in_group; /* the least row has the key of the one before */
    bool is_known;    /* that key is, to a baseline */
};

static bool add_part(kp_failures *job, kp_task *task) {
    part made = {.task = task, .name = kp_text_of(task->result->check.name)};
    if (task->groups != NULL) {
        if (!kp_task_input_select(&task->own, KP_FORM_KEY, false, &job->selections)) {
            return false;
        }
        made.shape = task->own.shape;
        made.shape.is_ordered = true;
    }
    return KP_PUSH(job->parts, made);
}

static bool choose_rows(kp_failures *job, kp_task *tasks, size_t count) {
    bool chosen = kp_row_set_init(&job->rows, job->source->file_rows, job->source->file_count);
    for (kp_task *task = tasks; chosen && task < tasks + count; task++) {
        if (task->suspects.words != NULL) {
            kp_row_set_unite(&job->rows, &task->suspects);
        }
    }
    return chosen;
}

static const kp_type *type_read(const kp_failures *job, size_t column) {
    static const kp_type text = {.kind = KP_TYPE_STRING};
    const kp_selection selection = job->selections.items[column];
    return selection.form == KP_FORM_STORED ? selection.field->stored_type : &text;
}

static bool plan(kp_failures *job, kp_task *tasks, size_t count, kp_form form) {
    const kp_source *source = job->source;
    bool planned = true;
    for (size_t index = 0; planned && index < source->column_count; index++) {
        const kp_field *column = source->columns[index];
        const bool is_text = form == KP_FORM_STORED && column->stored_type == NULL;
        planned =
            KP_PUSH(job->selections, (kp_selection){column, is_text ? KP_FORM_DISPLAY : form});
    }
    for (kp_task *task = tasks; planned && task < tasks + count; task++) {
        planned = task->suspects.words == NULL || kp_failing_records(task->result) == 0 ||
                  add_part(job, task);
    }
    const size_t threads = source->setup.threads;
    while (job->parts.count > (size_t)1 << 8 * job->number_size) {
        job->number_size++;
    }
    const kp_budget budget = {.spill = tasks->budget.spill,
                              .bytes = kp_memory_for_keys(source->setup.memory_limit) / threads};
    job->sorter = kp_sorter_new(threads, budget);
    job->lanes = kp_workers_alloc(threads, sizeof(lane));
    job->columns = KP_NEW(&job->arena, kp_failed_column, source->column_count);
    planned = planned && job->columns != NULL && job->sorter != NULL && job->lanes != NULL;
    for (size_t index = 0; planned && index < source->column_count; index++) {
        job->columns[index].type = type_read(job, index);
        job->columns[index].storage = kp_storage_of(job->columns[index].type);
    }
    return planned;
}

static kp_status sort_rows(kp_failures *job, const part *next, size_t worker, const kp_batch *batch,
                           const kp_mask *rows, kp_error *error) {
    lane *own = &job->lanes[worker];
    own->key.size = 0;
    for (size_t byte = job->number_size; byte-- > 0;) {
        kp_buffer_add_byte(&own->key, (char)((size_t)(next - job->parts.items) >> 8 * byte));
    }
    for (size_t row = 0; row < batch->count; row++) {
        if (!kp_mask_has(rows, row)) {
            continue;
        }
        const kp_text key =
            next->shape.part_count > 0 ? kp_keys_encode(&own->keys, row) : kp_text_of("");
        if (job->number_size > 0 && !own->key.failed) {
            own->key.size = job->number_size;
            kp_buffer_append(&own->key, key.data, key.size);
        }
        own->payload.size = 0;
        if (job->own_columns > LINE) {
            const uint64_t line = batch->lines != NULL ? batch->lines[row] : 0;
            kp_buffer_append(&own->payload, &line, sizeof line);
        }
        kp_failed_cells_pack(job->columns, job->source->column_count, batch, row, key,
                             &own->payload);
        own->largest_row = KP_MAX(own->largest_row, key.size + own->payload.size);
        const kp_sorted_row failed = {job->number_size > 0 ? kp_buffer_text(&own->key) : key,
                                      kp_batch_row(batch, row), kp_buffer_text(&own->payload)};
        KP_TRY_SPILL(key.data != NULL && !own->key.failed && !own->payload.failed &&
                         kp_sorter_add(job->sorter, worker, failed),
                     next->task->budget.spill, error);
    }
    return KP_OK;
}

/* A part, and the batch with all its cells. */
typedef struct keyed_rows {
    kp_failures *job;
    const part *next;
    const kp_batch *batch;
} keyed_rows;

static kp_status take_keys(void *context, size_t worker, const kp_batch *parts, const kp_mask *rows,
                           kp_error *error) {
    const keyed_rows *own = context;
    kp_keys *keys = &own->job->lanes[worker].keys;
    kp_mask rest = *rows;
    do {
        KP_TRY_ALLOC(kp_keys_load_portion(keys, &own->next->shape, parts, &rest), error);
        KP_TRY(sort_rows(own->job, own->next, worker, own->batch, &keys->kept, error));
    } while (keys->has_rest);
    return KP_OK;
}

static kp_status take_rows(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    kp_failures *job = context;
    for (const part *next = job->parts.items; next < job->parts.items + job->parts.count; next++) {
        kp_mask rows;
        kp_row_set_mask(&next->task->suspects, batch, &rows);
        KP_TRY(next->shape.part_count > 0
                   ? kp_task_input_feed(&next->task->own, worker, batch, &rows, take_keys,
                                        &(keyed_rows){job, next, batch}, error)
                   : sort_rows(job, next, worker, batch, &rows, error));
    }
    return kp_progress_add(&job->engine->progress, batch->share, error);
}

/* Of a row from the sorter; SIZE_MAX after the last. */
static size_t part_of(const kp_failures *job, kp_text key) {
    size_t number = 0;
    for (size_t byte = 0; key.data != NULL && byte < job->number_size; byte++) {
        number = number << 8 | (unsigned char)key.data[byte];
    }
    return key.data != NULL ? number : SIZE_MAX;
}

/* Moves the least row to the slab, unless it only shared a fingerprint with another, or a baseline
 * allows its group. `key_start` is where the slab has the key of the group so far. */
static kp_status take_least(kp_failures *job, kp_sorted_row *least, kp_buffer *slab,
                            size_t *key_start, kp_error *error) {
    part *own = &job->parts.items[job->current];
    const bool starts_group = own->shape.part_count > 0 && !job->is_in_group;
    const size_t start = slab->size;
    const row_head head = {least->row,
                           job->group + starts_group,
                           (uint32_t)job->current,
                           (uint32_t)least->key.size,
                           (uint32_t)least->payload.size,
                           .has_key = !job->is_in_group || job->is_known || start == 0};
    kp_buffer_append(slab, &head, sizeof head);
    if (head.has_key) {
        *key_start = slab->size;
        kp_buffer_append(slab, least->key.data, least->key.size);
    }
    kp_buffer_append(slab, least->payload.data, least->payload.size);
    KP_TRY_SPILL(!slab->failed && kp_sorter_drop(job->sorter), own->task->budget.spill, error);
    *least = kp_sorter_least(job->sorter);
    job->is_in_group = kp_text_equal(least->key, (kp_text){slab->data + *key_start, head.key_size});
    if (starts_group) {
        const kp_row_set *new_groups = &own->task->new_groups;
        job->is_known = new_groups->words != NULL && !kp_row_set_has(new_groups, head.row);
    }
    if (job->is_known ||
        (starts_group && !job->is_in_group && !own->task->steps->has_exact_suspects)) {
        slab->size = start;
    } else {
        job->group = head.group;
        own->given++;
    }
    return KP_OK;
}

static kp_status take_slab(void *context, size_t worker, size_t bytes, bool *is_taken,
                           kp_error *error) {
    kp_failures *job = context;
    lane *own = &job->lanes[worker];
    own->slab.size = own->given = 0;
    kp_sorted_row least = kp_sorter_least(job->sorter);
    size_t key_start = 0;
    for (size_t weight = 0; weight < bytes && job->current < job->parts.count;) {
        const part *next = &job->parts.items[job->current];
        if (part_of(job, least.key) != job->current) {
            if (next->given != kp_failing_records(next->task->result)) {
                return KP_FAIL_CHANGED(error, job->source->container->name);
            }
            job->current++;
            job->group = 0;
            job->is_known = false;
            continue;
        }
        const size_t size = own->slab.size;
        const size_t row_weight = least.key.size + least.payload.size + next->name.size +
                                  job->files[kp_row_file(least.row)].size + job->names_size;
        KP_TRY(take_least(job, &least, &own->slab, &key_start, error));
        weight += own->slab.size > size ? row_weight : 0;
        if (++job->taken % ROWS_BETWEEN_POLLS == 0) {
            KP_TRY(kp_progress_poll(&job->engine->progress, error));
        }
    }
    *is_taken = own->slab.size > 0;
    return KP_OK;
}

static void set_number(kp_value *cell, uint64_t number) {
    cell->integer = (int64_t)number;
    cell->is_null = number == 0;
}

static kp_status give_next(void *context, size_t worker, const kp_value **cells, kp_error *error) {
    const kp_failures *job = context;
    lane *own = &job->lanes[worker];
    *cells = own->given < own->slab.size ? own->cells : NULL;
    if (*cells == NULL) {
        return KP_OK;
    }
    row_head head;
    memcpy(&head, own->slab.data + own->given, sizeof head);
    const char *at = own->slab.data + own->given + sizeof head;
    if (head.has_key) {
        own->given_key = (kp_text){at + job->number_size, head.key_size - job->number_size};
        at += head.key_size;
    }
    own->given = (size_t)(at - own->slab.data) + head.payload_size;
    own->cells[CHECK].text = job->parts.items[head.part].name;
    set_number(&own->cells[GROUP], head.group);
    own->cells[FILE_NAME].text = job->files[kp_row_file(head.row)];
    set_number(&own->cells[ROW], job->source->remote == NULL ? kp_row_in_file(head.row) + 1 : 0);
    if (job->own_columns > LINE) {
        uint64_t line = 0;
        memcpy(&line, at, sizeof line);
        at += sizeof line;
        set_number(&own->cells[LINE], line);
    }
    const size_t count = job->source->column_count;
    kp_value *data = own->cells + job->own_columns;
    kp_arena_reset(&own->space.arena);
    KP_TRY_ALLOC(
        kp_failed_cells_unpack(job->columns, count, at, own->given_key, &own->space.arena, data),
        error);
    for (size_t index = 0; job->converts && index < count; index++) {
        KP_TRY(kp_convert_value(&job->conversions[index], &data[index], &own->space, error));
    }
    return KP_OK;
}

static size_t count_workers(const kp_failures *job) {
    const kp_source_setup *setup = &job->source->setup;
    size_t largest_row = 0;
    for (size_t worker = 0; worker < setup->threads; worker++) {
        largest_row = KP_MAX(largest_row, job->lanes[worker].largest_row);
    }
    const size_t fitting = kp_memory_for_reading(setup->memory_limit) / 2 / COPIES_OF_A_SLAB /
                           (KP_LARGEST_SLAB + largest_row);
    const size_t useful = kp_row_set_count(&job->rows) / ROWS_FOR_A_WORKER;
    const size_t most = KP_MIN(setup->threads, (size_t)MOST_WORKERS);
    return KP_MAX(KP_MIN(KP_MIN(fitting, useful), most), 1);
}

/* The name, with a number after it if it is taken in any case. `taken` has the lower case of each
 * name so far, and the last number that was tried for it. NULL when out of memory. */
static const char *free_name(kp_text_index *taken, const char *own, kp_arena *arena) {
    const char *name = own;
    kp_text first = {0};
    for (size_t repeat = 0; name != NULL; name = kp_arena_printf(arena, "%s_%zu", own, ++repeat)) {
        char *lower = kp_arena_string(arena, name);
        for (char *at = lower; at != NULL && *at != '\0'; at++) {
            *at = (char)tolower((unsigned char)*at);
        }
        size_t *tried = lower != NULL ? kp_text_index_at(taken, kp_text_of(lower)) : NULL;
        if (tried == NULL) {
            return NULL;
        }
        if (name == own) {
            first = kp_text_of(lower);
            repeat = *tried != KP_NOT_INDEXED ? *tried : 0;
        }
        if (*tried == KP_NOT_INDEXED) {
            *tried = 0;
            tried = kp_text_index_at(taken, first);
            return tried != NULL ? (*tried = repeat, name) : NULL;
        }
    }
    return NULL;
}

static bool describe(kp_failures *job, kp_sink_rows *stream) {
    static const char *const own_names[] = {"_check", "_group", "_file", "_row", "_line"};
    const kp_source *source = job->source;
    const size_t count = job->own_columns + source->column_count;
    kp_type *types = KP_NEW(&job->arena, kp_type, count);
    kp_notation *notations = KP_NEW(&job->arena, kp_notation, count);
    job->conversions = KP_NEW(&job->arena, kp_conversion, source->column_count);
    job->files = KP_NEW(&job->arena, kp_text, source->file_count);
    bool described = types && notations && job->conversions && job->files;
    kp_text_index taken = {0};
    for (size_t index = 0; described && index < count; index++) {
        const char *name = NULL;
        if (index < job->own_columns) {
            name = own_names[index];
            types[index] = index == CHECK || index == FILE_NAME ? KP_TYPE(STRING) : KP_TYPE(BIGINT);
            notations[index] = kp_notation_of(types[index]);
        } else {
            const size_t column = index - job->own_columns;
            name = source->columns[column]->name;
            notations[index] = source->columns[column]->notation;
            described = kp_type_for_sinks(type_read(job, column), job->columns[column].needs,
                                          &job->arena, &types[index]) &&
                        kp_conversion_plan(type_read(job, column), &types[index], false,
                                           &job->arena, &job->conversions[column]);
            job->converts |= !job->conversions[column].is_identity;
        }
        types[index].name = free_name(&taken, name[0] != '\0' ? name : "_unnamed", &job->arena);
        described = described && types[index].name != NULL;
        job->names_size += sizeof(int64_t) + strlen(name);
    }
    kp_text_index_free(&taken);
    for (size_t file = 0; described && file < source->file_count; file++) {
        /* A file's name need not be UTF-8, but a cell must. */
        job->files[file] = kp_arena_valid_text(&job->arena, kp_text_of(source->files[file]));
        described = job->files[file].data != NULL;
    }
    *stream = (kp_sink_rows){{KP_TYPE_STRUCT, .members = types, .member_count = count},
                             notations,
                             count_workers(job),
                             take_slab,
                             give_next,
                             job};
    for (lane *own = job->lanes; described && own < job->lanes + stream->workers; own++) {
        own->cells = kp_workers_alloc(count, sizeof(kp_value));
        described = own->cells != NULL;
    }
    return described;
}

kp_status kp_failures_read(kp_task *tasks, size_t count, kp_form form, kp_failures **failures,
                           kp_sink_rows *stream, kp_error *error) {
    kp_failures *job = *failures = kp_workers_alloc(1, sizeof *job);
    KP_TRY_ALLOC(job, error);
    kp_source *source = tasks->own.source;
    job->engine = tasks->engine;
    job->source = source;
    job->own_columns = (job->engine->options.failed_row_lines ? LINE : ROW) + 1;
    KP_TRY_ALLOC(choose_rows(job, tasks, count), error);
    KP_TRY(kp_source_find_columns(source, &job->rows, error));
    KP_TRY_ALLOC(plan(job, tasks, count, form), error);
    if (job->parts.count > 0) {
        const kp_read read = {job->selections.items, job->selections.count, &job->rows, take_rows,
                              job};
        KP_TRY(source->methods->read(source, &read, error));
    }
    for (const part *next = job->parts.items; next < job->parts.items + job->parts.count; next++) {
        KP_TRY(next->shape.part_count > 0 ? kp_task_input_outcome(&next->task->own, error) : KP_OK);
    }
    KP_TRY_SPILL(kp_sorter_start(job->sorter), tasks->budget.spill, error);
    KP_TRY_ALLOC(describe(job, stream), error);
    return KP_OK;
}

void kp_failures_free(kp_failures *failures) {
    if (failures == NULL) {
        return;
    }
    kp_sorter_free(failures->sorter);
    for (size_t worker = 0; failures->lanes != NULL && worker < failures->source->setup.threads;
         worker++) {
        lane *own = &failures->lanes[worker];
        kp_keys_free(&own->keys);
        kp_buffer_free(&own->key);
        kp_buffer_free(&own->payload);
        kp_buffer_free(&own->slab);
        kp_workspace_free(&own->space);
        free(own->cells);
    }
    free(failures->lanes);
    free(failures->parts.items);
    kp_selections_free(&failures->selections);
    kp_row_set_free(&failures->rows);
    kp_arena_free(&failures->arena);
    free(failures);
}
