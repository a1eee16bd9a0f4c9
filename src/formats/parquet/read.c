/* Workers take slices of row groups in turn. Each has a reader for every field that the read
 * selects, however many forms it asks for, and keeps those readers' buffers from group to group.
 *
 * A batch never crosses a page of a flat column, so its texts point into pages. It ends sooner when
 * its values would swell past the worker's share of memory. */
#include "base/memory.h"
#include "base/workers.h"
#include "formats/parquet/ahead.h"
#include "formats/parquet/column.h"
#include "formats/parquet/files.h"
#include "formats/parquet/slices.h"
#include "formats/parquet/wanted_rows.h"
#include "source/declared.h"
#include "source/typed_forms.h"

#include <pthread.h>

enum { MOST_BATCH_BYTES = 64 * KP_MB, ROWS_OF_A_PAGE = 20000, SPARSE_STEP = 64 };

enum { LARGEST_SLICED_PAGE = 2 * KP_MB };

/* A field that is read. */
typedef struct wanted_field {
    const kp_typed_field *field;
    kp_leaf_use use;
} wanted_field;

typedef struct scan {
    kp_source *source;
    const kp_parquet_files *files;
    const kp_read *read;
    KP_VECTOR(wanted_field) fields;
    size_t *places; /* of each typed field in `fields`, from 1 */
    double share_of_row;
    size_t worker_bytes; /* for a batch's values in all their forms */
    kp_allowance allowance;
    kp_group_slices slices;

    kp_page_reader pages; /* these two are for each worker to copy */
    kp_read_ahead ahead;
    pthread_mutex_t lock; /* for the rest */
    size_t expected_groups;
    uint64_t *expected_before; /* the bytes of the groups before each; NULL if reads don't wait */
} scan;

/* A field within the file in hand. */
typedef struct feed {
    const kp_schema_node *node; /* these three are its kp_field_origin */
    kp_value constant;
    bool is_parent;
    kp_conversion widening;
    kp_column_reader reader;
    kp_column_builder values; /* of the batch */
} feed;

typedef struct worker {
    scan *run;
    size_t number;
    size_t file; /* that the next four are for; or KP_NO_FILE */
    kp_page_reader pages;
    kp_wanted_rows wanted;
    feed *feeds;
    kp_arena plans;
    KP_VECTOR(kp_chunk) chunks;
    kp_page_buffer entry;
    kp_read_ahead ahead;
    kp_workspace space;
    const kp_row_group *group;
    bool is_open;                 /* the readers are at that */
    uint64_t end;                 /* the stored row after its slice */
    const wanted_field *at_fault; /* or NULL */
    kp_picked_rows picked;
} worker;

/* ---- A file's columns ---- */

static kp_field_origin origin_of(const kp_parquet_files *files, size_t file,
                                 const kp_typed_field *field) {
    if (files->table != NULL) {
        return kp_parquet_table_origin(files, file, field->places);
    }
    const size_t schema = files->facts[file].schema;
    const kp_place *place = &field->places[schema];
    const kp_schema_node *node = &files->roots.items[schema];
    for (size_t level = 0; place->type != NULL && level < place->depth; level++) {
        node = &node->members[place->path[level]];
    }
    return (kp_field_origin){place->type != NULL && node->leaf_count > 0 ? node : NULL,
                             KP_NULL_VALUE, false};
}

static bool plan_feed(worker *own, const kp_typed_field *field, feed *made) {
    const kp_parquet_table *table = own->run->files->table;
    const kp_field_origin origin = origin_of(own->run->files, own->file, field);
    made->node = origin.node;
    made->constant = origin.constant;
    made->is_parent = origin.is_parent;
    const bool is_stored = origin.node != NULL && !origin.is_parent;
    return kp_conversion_plan(is_stored ? origin.node->type : &field->stored, &field->stored,
                              table != NULL && table->matches_ids, &own->plans, &made->widening);
}

static kp_status switch_file(worker *own, size_t file, kp_error *error) {
    const scan *run = own->run;
    const kp_file_facts *facts = &run->files->facts[file];
    kp_page_reader *pages = &own->pages;
    own->file = file;
    pages->input = &facts->input;
    pages->data_end = facts->data_end;
    static const kp_calendar proleptic;
    pages->calendar = run->source->misreads ? &proleptic : &facts->calendar;
    kp_zone_close(&pages->zone);
    KP_TRY(kp_calendar_open_zone(&facts->calendar, &pages->zone, error));
    kp_arena_reset(&own->plans);
    for (size_t index = 0; index < run->fields.count; index++) {
        KP_TRY_ALLOC(plan_feed(own, run->fields.items[index].field, &own->feeds[index]), error);
    }
    return KP_OK;
}

static kp_status list_chunks(worker *own, const kp_row_group *group, kp_text entry,
                             kp_error *error) {
    const kp_parquet_files *files = own->run->files;
    const size_t count = files->roots.items[files->facts[group->file].schema].leaf_count;
    KP_TRY_ALLOC(KP_RESERVE(own->chunks, count), error);
    return kp_row_group_chunks(entry, own->chunks.items, count)
               ? KP_OK
               : KP_FAIL_CHANGED(error, files->facts[group->file].input.name);
}

/* Of a group whose chunks are listed. Sets the window with which to read them. */
static kp_status expect_chunks(worker *own, size_t file, uint64_t *bytes, kp_error *error) {
    const scan *run = own->run;
    const wanted_field *const end = run->fields.items + run->fields.count;
    size_t count = 0;
    for (const wanted_field *wanted = run->fields.items; wanted < end; wanted++) {
        const kp_schema_node *node = origin_of(run->files, file, wanted->field).node;
        count += node != NULL ? kp_leaves_read(node, wanted->use) : 0;
    }
    own->pages.window = kp_read_ahead_window(&own->ahead, count);
    for (const wanted_field *wanted = run->fields.items; wanted < end; wanted++) {
        const kp_schema_node *node = origin_of(run->files, file, wanted->field).node;
        for (size_t leaf = 0; node != NULL && leaf < kp_leaves_read(node, wanted->use); leaf++) {
            KP_TRY_ALLOC(kp_read_ahead_add(&own->ahead, &own->chunks.items[node->first_leaf + leaf],
                                           wanted->use, own->pages.window),
                         error);
        }
    }
    return kp_read_ahead_send(&own->ahead, &run->files->facts[file].input, bytes, error);
}

static kp_status open_group(worker *own, kp_error *error) {
    scan *run = own->run;
    const kp_row_group *group = own->group;
    const bool is_in_hand = own->pages.input == &run->files->facts[group->file].input;
    KP_TRY(is_in_hand ? KP_OK : switch_file(own, group->file, error));
    kp_text entry = group->entry;
    if (entry.data == NULL) {
        KP_TRY(kp_page_buffer_fit(&own->entry, entry.size, &run->allowance, error));
        KP_TRY(kp_read_at(&own->pages.reader, own->pages.input, group->offset, own->entry.data,
                          entry.size, error));
        entry.data = own->entry.data;
    }
    KP_TRY(list_chunks(own, group, entry, error));
    KP_TRY(run->files->ahead > 0 ? expect_chunks(own, group->file, &(uint64_t){0}, error) : KP_OK);
    /* Printing bytes makes four of each, and a consumer may copy them again. */
    const size_t most_bytes =
        KP_MIN(run->worker_bytes / 16, MOST_BATCH_BYTES) / run->read->selection_count;
    for (size_t index = 0; index < run->fields.count; index++) {
        feed *next = &own->feeds[index];
        own->at_fault = &run->fields.items[index];
        next->reader.is_verified = own->at_fault->field->is_verified;
        if (next->node != NULL) {
            KP_TRY(kp_column_reader_open(&next->reader, &own->pages, next->node, own->chunks.items,
                                         own->at_fault->use, most_bytes, error));
        }
    }
    own->is_open = true;
    return KP_OK;
}

/* ---- Groups to come ---- */

static kp_wanted_rows wanted_in(const scan *run, size_t file) {
    const kp_parquet_table *table = run->files->table;
    const kp_parquet_file *listed = table != NULL ? &table->files[file] : &(kp_parquet_file){0};
    return (kp_wanted_rows){run->read->rows, file, listed->deleted, listed->deleted_count};
}

static kp_status expect_group(worker *own, const kp_row_group *group, uint64_t *bytes,
                              kp_error *error) {
    const kp_input *input = &own->run->files->facts[group->file].input;
    const kp_wanted_rows wanted = wanted_in(own->run, group->file);
    const uint64_t end = group->first_row + group->rows;
    if (kp_is_left_unread(own->run->source, group->file) ||
        kp_next_wanted_row(&wanted, group->first_row, end) >= end) {
        return KP_OK;
    }
    if (group->entry.data == NULL) {
        *bytes += KP_MAX(group->entry.size, input->ahead / 16);
        return kp_input_expect(input, group->offset, group->entry.size, error);
    }
    KP_TRY(list_chunks(own, group, group->entry, error));
    return expect_chunks(own, group->file, bytes, error);
}

/* This group, and as many after it as the inputs' `ahead` allows. */
static kp_status expect_groups(worker *own, size_t taken, kp_error *error) {
    scan *run = own->run;
    uint64_t *before = run->expected_before;
    kp_status status = KP_OK;
    pthread_mutex_lock(&run->lock);
    for (size_t next = run->expected_groups;
         status == KP_OK && next < run->files->groups.count &&
         (next <= taken || before[next] - before[taken + 1] < run->files->ahead);
         next = ++run->expected_groups) {
        before[next + 1] = before[next];
        status = expect_group(own, &run->files->groups.items[next], &before[next + 1], error);
    }
    pthread_mutex_unlock(&run->lock);
    return status;
}

/* ---- A batch ---- */

static size_t place_of(const worker *own, const kp_batch *batch, size_t index) {
    return batch->rows != NULL ? own->picked.places[index] : index;
}

static bool is_flat(const feed *own) {
    return own->node != NULL && own->reader.is_flat;
}

/* All but the flat columns, row by row, so that the batch can end at any row. */
static kp_status assemble_rows(worker *own, uint64_t first, kp_batch *batch, kp_error *error) {
    const scan *run = own->run;
    kp_arena *arena = &own->space.arena;
    size_t *others = kp_arena_aligned(arena, run->fields.count * sizeof *others);
    KP_TRY_ALLOC(others, error);
    size_t count = 0;
    for (size_t index = 0; index < run->fields.count; index++) {
        feed *next = &own->feeds[index];
        others[count] = index;
        count += !is_flat(next);
        KP_TRY_ALLOC(is_flat(next) ||
                         kp_column_begin(&next->values, next->widening.from, batch->count, arena),
                     error);
    }
    const size_t most_bytes = kp_arena_size(arena) + KP_MIN(run->worker_bytes / 16, KP_MB);
    for (size_t row = 0; count > 0 && row < batch->count; row++) {
        for (const size_t *index = others; index < others + count; index++) {
            feed *next = &own->feeds[*index];
            kp_value value = next->constant;
            own->at_fault = &run->fields.items[*index];
            if (next->node != NULL) {
                KP_TRY(kp_column_reader_assemble(&next->reader, first + place_of(own, batch, row),
                                                 arena, &value, error));
                value = next->is_parent && !value.is_null ? next->constant : value;
            }
            kp_column_put(&next->values, next->widening.from, row, value);
        }
        batch->count = kp_arena_size(arena) > most_bytes ? row + 1 : batch->count;
    }
    return KP_OK;
}

/* Decodes a batch from the wanted stored row `*at`, and moves `at` past it. */
static kp_status decode_batch(worker *own, uint64_t *at, kp_batch *batch, kp_error *error) {
    const scan *run = own->run;
    const uint64_t first = *at - own->group->first_row;
    const size_t fitting =
        run->worker_bytes / 8 / sizeof(kp_value) / run->read->selection_count + 1;
    size_t span = (size_t)KP_MIN(own->end - *at, KP_MIN(fitting, KP_BATCH_ROWS));
    for (size_t index = 0; index < run->fields.count; index++) {
        own->at_fault = &run->fields.items[index];
        KP_TRY(is_flat(&own->feeds[index])
                   ? kp_column_reader_ready(&own->feeds[index].reader, first, &span, error)
                   : KP_OK);
    }
    kp_pick_rows(&own->wanted, *at, span, &own->picked, batch);
    KP_TRY(assemble_rows(own, first, batch, error));
    span = place_of(own, batch, batch->count - 1) + 1;
    *at += span;
    for (size_t index = 0; index < run->fields.count; index++) {
        feed *next = &own->feeds[index];
        own->at_fault = &run->fields.items[index];
        if (is_flat(next)) {
            KP_TRY(kp_column_reader_take(
                &next->reader, span, batch->rows != NULL ? own->picked.places : NULL, batch->count,
                &own->space.arena, &next->values.column, error));
        }
        if (next->node != NULL && first + span == own->group->rows) {
            KP_TRY(kp_column_reader_finish(&next->reader, error));
        }
    }
    return KP_OK;
}

static kp_status make_forms(worker *own, kp_batch *batch, kp_error *error) {
    const scan *run = own->run;
    const kp_read *read = run->read;
    kp_column *columns =
        kp_arena_aligned(&own->space.arena, read->selection_count * sizeof *columns);
    KP_TRY_ALLOC(columns, error);
    for (size_t index = 0; index < read->selection_count; index++) {
        const kp_selection selection = read->selections[index];
        const feed *from =
            &own->feeds[run->places[((const kp_typed_field *)selection.field)->number] - 1];
        columns[index] = from->values.column;
        KP_TRY(kp_typed_form(run->source, selection, &from->widening, batch, &columns[index],
                             &own->space, error));
    }
    batch->columns = columns;
    batch->share = (double)batch->count * run->share_of_row;
    return KP_OK;
}

static kp_status explain(const worker *own, kp_status status, bool is_in_file, kp_error *error) {
    status = kp_explain_long_values(&own->space, status, error);
    if (status == KP_ERROR_DATA && is_in_file) {
        if (own->at_fault != NULL) {
            kp_error_prefix(error, "in the column '%s', ", own->at_fault->field->field.name);
        }
        kp_error_prefix(error, "can't read %s: ", own->pages.input->name);
    }
    return status;
}

/* Whether a slice costs little more than its own rows. Headers must lead to its first row; and a
 * page at its border, like any dictionary, is read for both sides. */
static kp_status can_slice(worker *own, bool *can, kp_error *error) {
    *can = true;
    for (size_t index = 0; *can && index < own->run->fields.count; index++) {
        feed *next = &own->feeds[index];
        uint64_t size = next->node != NULL ? UINT64_MAX : 0;
        own->at_fault = &own->run->fields.items[index];
        KP_TRY(is_flat(next) ? kp_column_reader_page_size(&next->reader, &size, error) : KP_OK);
        *can = size <= LARGEST_SLICED_PAGE;
    }
    return KP_OK;
}

/* Where the group can't be cut, its first slice has all its rows. */
static kp_status open_slice(worker *own, const kp_group_slice *part, uint64_t *at,
                            kp_error *error) {
    const kp_row_group *group = own->group;
    bool is_cut = false;
    KP_TRY(open_group(own, error));
    KP_TRY(can_slice(own, &is_cut, error));
    if (is_cut) {
        *at += group->rows * part->number / part->count;
        own->end = group->first_row + group->rows * (part->number + 1) / part->count;
    } else if (part->number > 0) {
        *at = own->end;
    }
    return KP_OK;
}

static kp_status read_batches(worker *own, const kp_group_slice *part, kp_error *error) {
    const scan *run = own->run;
    const kp_row_group *group = &run->files->groups.items[part->group];
    own->end = group->first_row + group->rows;
    own->group = group;
    own->wanted = wanted_in(run, group->file);
    own->pages.is_complete = run->read->rows == NULL && own->wanted.deleted_count == 0;
    own->at_fault = NULL;
    uint64_t at = group->first_row;
    own->is_open = false;
    KP_TRY(part->count > 1 ? explain(own, open_slice(own, part, &at, error), true, error) : KP_OK);
    while (at < own->end && kp_group_slice_is_wanted(&run->slices, part)) {
        at = kp_next_wanted_row(&own->wanted, at, own->end);
        if (at >= own->end) {
            break;
        }
        KP_TRY(own->is_open ? KP_OK : explain(own, open_group(own, error), true, error));
        kp_arena_reset(&own->space.arena);
        kp_batch batch;
        KP_TRY(explain(own, decode_batch(own, &at, &batch, error), true, error));
        KP_TRY(explain(own, make_forms(own, &batch, error), false, error));
        KP_TRY(run->read->consume(run->read->context, own->number, &batch, error));
    }
    return KP_OK;
}

/* Values are handed on before their page is known to be sound, so its damage may be the cause of a
 * fault that was found in them. */
static kp_status read_slice(worker *own, const kp_group_slice *part, kp_error *error) {
    const kp_status status = read_batches(own, part, error);
    if (status != KP_ERROR_DATA || !own->is_open) {
        return status;
    }
    for (size_t index = 0; index < own->run->fields.count; index++) {
        feed *next = &own->feeds[index];
        kp_error damage = {0};
        if (is_flat(next) && kp_column_reader_verify(&next->reader, &damage) == KP_ERROR_DATA) {
            own->at_fault = &own->run->fields.items[index];
            *error = damage;
            return explain(own, status, true, error);
        }
    }
    return status;
}

static void free_worker(worker *own) {
    for (size_t index = 0; own->feeds != NULL && index < own->run->fields.count; index++) {
        kp_column_reader_free(&own->feeds[index].reader);
    }
    kp_input_reader_close(&own->pages.reader);
    kp_codecs_free(&own->pages.codecs);
    kp_zone_close(&own->pages.zone);
    kp_arena_free(&own->plans);
    kp_workspace_free(&own->space);
    free(own->pages.packed.data);
    free(own->entry.data);
    free(own->ahead.ranges.items);
    free(own->chunks.items);
    free(own->feeds);
}

static kp_status work(void *context, size_t number, kp_error *error) {
    scan *run = context;
    worker own = {
        run,
        number,
        KP_NO_FILE,
        .pages = run->pages,
        .ahead = run->ahead,
        .feeds = calloc(run->fields.count, sizeof(feed)),
        .space = {.arena.most = run->worker_bytes, .scratch.most = run->worker_bytes / 2}};
    KP_TRY_ALLOC(own.feeds, error);
    for (const kp_group_slice *part = kp_group_slices_take(&run->slices); part != NULL;
         part = kp_group_slices_take(&run->slices)) {
        kp_error fault = {0};
        kp_status status =
            run->expected_before != NULL ? expect_groups(&own, part->group, &fault) : KP_OK;
        status = status == KP_OK ? read_slice(&own, part, &fault) : status;
        if (status != KP_OK) {
            kp_group_slices_fail(&run->slices, part, status, &fault);
        }
    }
    free_worker(&own);
    return KP_OK;
}

static bool list_fields(scan *run) {
    run->fields.items = calloc(run->read->selection_count, sizeof *run->fields.items);
    if (run->fields.items == NULL) {
        return false;
    }
    for (size_t index = 0; index < run->read->selection_count; index++) {
        const kp_selection selection = run->read->selections[index];
        const kp_typed_field *field = (const kp_typed_field *)selection.field;
        const kp_leaf_use use = !kp_form_needs_values(run->source, selection) ? KP_LEAF_LEVELS
                                : kp_form_is_typed(selection.form)            ? KP_LEAF_VALUES
                                                                              : KP_LEAF_SHOWN;
        size_t *place = &run->places[field->number];
        *place = *place != 0 ? *place : ++run->fields.count;
        wanted_field *wanted = &run->fields.items[*place - 1];
        *wanted = (wanted_field){field, KP_MAX(wanted->use, use)};
    }
    return true;
}

/* Each slice holds pages of its own, so there must be memory to spare. */
static bool list_slices(scan *run) {
    const size_t threads = kp_threads_for(run->source, SIZE_MAX);
    const bool may_cut =
        run->read->rows == NULL && run->files->ahead == 0 &&
        run->allowance.most / 16 / LARGEST_SLICED_PAGE > threads * run->fields.count;
    return kp_group_slices_list(&run->slices, &run->files->groups, run->source->only_files,
                                may_cut ? threads : 1);
}

static kp_status run_workers(scan *run, size_t memory, kp_error *error) {
    KP_TRY_ALLOC(run->places != NULL && list_fields(run), error);
    if (run->files->ahead > 0) {
        run->expected_before = calloc(run->files->groups.count + 1, sizeof(uint64_t));
        KP_TRY_ALLOC(run->expected_before, error);
    }
    KP_TRY_ALLOC(list_slices(run), error);
    const size_t threads = kp_threads_for(run->source, run->slices.all.count);
    run->worker_bytes = memory / 2 / threads;
    run->ahead.share = run->files->ahead / threads;
    const kp_status status = kp_workers_run(threads, work, run, error);
    KP_TRY(kp_group_slices_finish(&run->slices, error));
    return status;
}

kp_status kp_parquet_read(kp_source *source, const kp_read *read, kp_error *error) {
    kp_parquet_files *files = source->state;
    const uint64_t rows = kp_rows_to_read(source, read);
    const size_t memory = kp_memory_for_reading(source->setup.memory_limit);
    scan run = {
        source,
        files,
        read,
        .places = calloc(files->fields.all.count, sizeof(size_t)),
        .share_of_row = 1 / (double)KP_MAX(rows, 1),
        .allowance.most = memory - KP_HELD_FOR_AHEAD * files->ahead,
        .pages = {.allowance = &run.allowance,
                  .restarts = &files->restarts,
                  .is_sparse = read->rows != NULL && rows < kp_source_rows(source) / SPARSE_STEP},
        .ahead.is_sparse = read->rows != NULL && rows < kp_source_rows(source) / ROWS_OF_A_PAGE,
        .lock = PTHREAD_MUTEX_INITIALIZER};
    const kp_status status = run_workers(&run, memory, error);
    for (size_t index = 0; status == KP_OK && index < run.fields.count; index++) {
        const wanted_field *wanted = &run.fields.items[index];
        if (read->rows == NULL && source->only_files == NULL && wanted->use != KP_LEAF_LEVELS) {
            ((kp_typed_field *)wanted->field)->is_verified = true;
        }
    }
    free(run.expected_before);
    free(run.places);
    free(run.fields.items);
    /* A change explains any fault that was found. */
    for (size_t file = 0; file < source->file_count && files->facts[file].input.methods != NULL;
         file++) {
        KP_TRY(kp_input_verify(&files->facts[file].input, error));
    }
    return status;
}
