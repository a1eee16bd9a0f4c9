#include "engine/failures.h"

#include "base/memory.h"
#include "kernel/sorter.h"
#include "source/notation.h"
#include "value/convert.h"
#include "value/packed.h"

#include <ctype.h>

enum { CHECK, GROUP, FILE_NAME, ROW, LINE };
enum { ROWS_BETWEEN_POLLS = 1 << 14 };

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_keys keys;
    kp_buffer key;
    kp_buffer payload;
} lane;

/* A task that has failed rows. */
typedef struct part {
    kp_task *task;
    kp_key_shape shape; /* has no parts if its rows fail on their own */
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
    kp_sorter *sorter;        /* by the number of the part, and then by its key */
    size_t number_size;       /* in bytes */
    _Atomic(unsigned) *needs; /* of the timestamps in each of the data's columns */
    size_t own_columns;       /* before the data's: up to ROW, or to LINE */

    size_t current;
    uint64_t taken;
    uint64_t group;
    kp_buffer key;      /* of the row in hand */
    bool is_known;      /* that key is, to a baseline */
    kp_buffer payload;  /* of the row in hand */
    kp_workspace space; /* likewise */
    kp_value *cells;
    kp_conversion *conversions; /* of the data's cells, to what the sink takes */
    const char **files;
};

static bool add_part(kp_failures *job, kp_task *task) {
    part made = {.task = task};
    if (task->groups != NULL) {
        kp_key_part *parts = KP_NEW(&job->arena, kp_key_part, task->own.shape.part_count);
        if (parts == NULL) {
            return false;
        }
        for (size_t index = 0; index < task->own.shape.part_count; index++) {
            parts[index] = task->own.parts[index];
            if (!kp_selections_add(&job->selections,
                                   (kp_selection){task->own.fields[index], KP_FORM_KEY},
                                   &parts[index].column)) {
                return false;
            }
        }
        made.shape = task->own.shape;
        made.shape.parts = parts;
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
    job->needs = KP_NEW(&job->arena, _Atomic(unsigned), source->column_count);
    return planned && job->needs != NULL && job->sorter != NULL && job->lanes != NULL;
}

static const kp_type *type_read(const kp_failures *job, size_t column) {
    static const kp_type text = {.kind = KP_TYPE_STRING};
    const kp_selection selection = job->selections.items[column];
    return selection.form == KP_FORM_STORED ? selection.field->stored_type : &text;
}

static kp_text pack_cells(const kp_failures *job, const kp_batch *batch, size_t row,
                          kp_buffer *out) {
    const uint64_t line = batch->lines != NULL ? batch->lines[row] : 0;
    out->size = 0;
    kp_buffer_append(out, &line, job->own_columns > LINE ? sizeof line : 0);
    for (size_t index = 0; index < job->source->column_count; index++) {
        const kp_type *type = type_read(job, index);
        const kp_value value = kp_column_value(&batch->columns[index], type, row);
        const unsigned needs = kp_timestamp_needs(type, value);
        if ((needs & ~job->needs[index]) != 0) {
            job->needs[index] |= needs;
        }
        kp_pack(out, type, &value, KP_PACK_EXACT);
    }
    return kp_buffer_text(out);
}

static kp_value number_cell(uint64_t number) {
    return (kp_value){.integer = (int64_t)number, .is_null = number == 0};
}

static kp_status unpack_cells(kp_failures *job, kp_error *error) {
    const char *at = kp_buffer_text(&job->payload).data;
    if (job->own_columns > LINE) {
        uint64_t line = 0;
        memcpy(&line, at, sizeof line);
        at += sizeof line;
        job->cells[LINE] = number_cell(line);
    }
    kp_arena_reset(&job->space.arena);
    kp_value *cells = job->cells + job->own_columns;
    for (size_t index = 0; index < job->source->column_count; index++) {
        KP_TRY_ALLOC(kp_unpack(&at, type_read(job, index), &job->space.arena, &cells[index]),
                     error);
        KP_TRY(kp_convert_value(&job->conversions[index], &cells[index], &job->space, error));
    }
    return KP_OK;
}

static kp_status sort_rows(kp_failures *job, const part *next, size_t worker, const kp_batch *batch,
                           const kp_mask *rows, kp_error *error) {
    lane *own = &job->lanes[worker];
    for (size_t row = 0; row < batch->count; row++) {
        if (!kp_mask_has(rows, row)) {
            continue;
        }
        const kp_text key =
            next->shape.part_count > 0 ? kp_keys_encode(&own->keys, row) : kp_text_of("");
        own->key.size = 0;
        for (size_t byte = job->number_size; byte-- > 0;) {
            kp_buffer_add_byte(&own->key, (char)((size_t)(next - job->parts.items) >> 8 * byte));
        }
        kp_buffer_append(&own->key, key.data, key.size);
        const kp_sorted_row failed = {kp_buffer_text(&own->key), kp_batch_row(batch, row),
                                      pack_cells(job, batch, row, &own->payload)};
        KP_TRY_SPILL(key.data != NULL && !own->key.failed && !own->payload.failed &&
                         kp_sorter_add(job->sorter, worker, failed),
                     next->task->budget.spill, error);
    }
    return KP_OK;
}

static kp_status take_rows(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    kp_failures *job = context;
    kp_keys *keys = &job->lanes[worker].keys;
    for (const part *next = job->parts.items; next < job->parts.items + job->parts.count; next++) {
        const bool has_key = next->shape.part_count > 0;
        kp_mask rows;
        kp_row_set_mask(&next->task->suspects, batch, &rows);
        do {
            KP_TRY_ALLOC(!has_key || kp_keys_load_portion(keys, &next->shape, batch, &rows), error);
            KP_TRY(sort_rows(job, next, worker, batch, has_key ? &keys->kept : &rows, error));
        } while (keys->has_rest);
    }
    return kp_progress_add(&job->engine->progress, batch->share, error);
}

static void keep(kp_buffer *copy, kp_text text) {
    copy->size = 0;
    kp_buffer_append(copy, text.data, text.size);
}

/* Sets `is_failure` to false for a row that only shared a fingerprint with another, or
 * whose group a baseline allows. */
static kp_status take_least(kp_failures *job, part *own, bool *is_failure, kp_error *error) {
    const kp_sorted_row least = kp_sorter_least(job->sorter);
    const bool has_key = own->shape.part_count > 0;
    const bool starts_group =
        has_key && (job->group == 0 || !kp_text_equal(least.key, kp_buffer_text(&job->key)));
    keep(&job->key, least.key);
    keep(&job->payload, least.payload);
    KP_TRY_SPILL(!job->key.failed && !job->payload.failed && kp_sorter_drop(job->sorter),
                 own->task->budget.spill, error);
    if (starts_group) {
        const kp_row_set *new_groups = &own->task->new_groups;
        job->is_known = new_groups->words != NULL && !kp_row_set_has(new_groups, least.row);
    }
    *is_failure = !job->is_known &&
                  (!starts_group ||
                   kp_text_equal(kp_sorter_least(job->sorter).key, kp_buffer_text(&job->key)));
    job->group += starts_group && *is_failure;
    job->cells[CHECK].text = kp_text_of(own->task->result->check.name);
    job->cells[GROUP] = number_cell(has_key ? job->group : 0);
    job->cells[FILE_NAME].text = kp_text_of(job->files[kp_row_file(least.row)]);
    job->cells[ROW] = number_cell(job->source->remote == NULL ? kp_row_in_file(least.row) + 1 : 0);
    return *is_failure ? unpack_cells(job, error) : KP_OK;
}

/* Of the least row; SIZE_MAX after the last. */
static size_t next_part(const kp_failures *job) {
    const kp_text key = kp_sorter_least(job->sorter).key;
    size_t number = 0;
    for (size_t byte = 0; key.data != NULL && byte < job->number_size; byte++) {
        number = number << 8 | (unsigned char)key.data[byte];
    }
    return key.data != NULL ? number : SIZE_MAX;
}

static kp_status give_next(void *context, const kp_value **cells, kp_error *error) {
    kp_failures *job = context;
    *cells = NULL;
    while (*cells == NULL && job->current < job->parts.count) {
        part *own = &job->parts.items[job->current];
        if (next_part(job) != job->current) {
            if (own->given != kp_failing_records(own->task->result)) {
                return KP_FAIL_CHANGED(error, job->source->container->name);
            }
            job->current++;
            job->group = 0;
            job->is_known = false;
            continue;
        }
        bool is_failure = false;
        KP_TRY(take_least(job, own, &is_failure, error));
        own->given += is_failure;
        if (++job->taken % ROWS_BETWEEN_POLLS == 0) {
            KP_TRY(kp_progress_poll(&job->engine->progress, error));
        }
        *cells = is_failure ? job->cells : NULL;
    }
    return KP_OK;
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
    job->cells = KP_NEW(&job->arena, kp_value, count);
    job->conversions = KP_NEW(&job->arena, kp_conversion, source->column_count);
    job->files = KP_NEW(&job->arena, const char *, source->file_count);
    bool described = types && notations && job->cells && job->conversions && job->files;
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
            described = kp_type_for_sinks(type_read(job, column), job->needs[column], &job->arena,
                                          &types[index]) &&
                        kp_conversion_plan(type_read(job, column), &types[index], false,
                                           &job->arena, &job->conversions[column]);
        }
        types[index].name = free_name(&taken, name[0] != '\0' ? name : "_unnamed", &job->arena);
        described = described && types[index].name != NULL;
    }
    kp_text_index_free(&taken);
    for (size_t file = 0; described && file < source->file_count; file++) {
        /* A file's name need not be UTF-8, but a cell must. */
        job->files[file] = kp_arena_valid_text(&job->arena, kp_text_of(source->files[file])).data;
        described = job->files[file] != NULL;
    }
    *stream = (kp_sink_rows){
        {KP_TYPE_STRUCT, .members = types, .member_count = count}, notations, give_next, job};
    return described;
}

kp_status kp_failures_read(kp_task *tasks, size_t count, kp_form form, kp_failures **failures,
                           kp_sink_rows *stream, kp_error *error) {
    kp_failures *job = *failures = calloc(1, sizeof *job);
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
        kp_keys_free(&failures->lanes[worker].keys);
        kp_buffer_free(&failures->lanes[worker].key);
        kp_buffer_free(&failures->lanes[worker].payload);
    }
    free(failures->lanes);
    free(failures->parts.items);
    kp_selections_free(&failures->selections);
    kp_row_set_free(&failures->rows);
    kp_buffer_free(&failures->key);
    kp_buffer_free(&failures->payload);
    kp_workspace_free(&failures->space);
    kp_arena_free(&failures->arena);
    free(failures);
}
