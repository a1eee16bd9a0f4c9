/* Workers take spans in turn. Each unpacks the blocks that hold wanted rows into one buffer, a few
 * at a time, so that small blocks still make full batches. A batch's texts point into that buffer.
 *
 * A block that is too large for a worker's share of memory gets a much larger one, which only one
 * worker holds at a time.
 *
 * A read of all rows proves that each block's bytes hold just its count of records. A read of
 * chosen rows comes later, and leaves a block after the last that it wants. */
#include "base/memory.h"
#include "base/workers.h"
#include "formats/avro/decode.h"
#include "formats/avro/files.h"
#include "source/typed_forms.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct scan {
    kp_source *source;
    const kp_avro_files *files;
    const kp_read *read;
    double share_of_row;
    size_t memory;
    size_t worker_bytes; /* for a batch's values in all their forms; and again for blocks */
    atomic_size_t next_span;
    pthread_mutex_t large_share;
} scan;

/* A selection within the schema in hand. */
typedef struct feed {
    kp_place place;
    bool needs_values;
    kp_conversion widening;
    kp_column_builder values; /* of the batch */
} feed;

/* One that is unpacked. */
typedef struct held_block {
    size_t end; /* in the buffer */
    kp_row_id first_row;
    kp_row_id end_row;
} held_block;

typedef struct worker {
    scan *run;
    size_t number;
    kp_avro_reader reader;
    const kp_avro_file *file; /* or NULL */
    kp_zone zone;

    const kp_avro_node *root; /* that the next four are for */
    kp_arena plans;
    kp_avro_need need;
    feed *feeds;
    kp_value *cells; /* of the record in hand */

    kp_buffer records;
    KP_VECTOR(held_block) blocks;
    bool has_large_share;

    kp_workspace space;
    kp_batch batch;
    size_t most_rows;  /* of a batch */
    size_t most_bytes; /* of the workspace, before the batch ends */
    size_t taken;      /* the bytes of the batch's records */
    kp_row_id ids[KP_BATCH_ROWS];
} worker;

static kp_status in_file(const worker *own, kp_status status, kp_error *error) {
    if (status == KP_ERROR_DATA) {
        kp_error_prefix(error, "can't read %s: ", own->file->input.name);
    }
    return status;
}

/* ---- A file's fields ---- */

static bool add_need(worker *own, const feed *wanted) {
    kp_avro_need *need = &own->need;
    const kp_type *type = &own->root->type;
    for (size_t level = 0; level < wanted->place.depth; level++) {
        if (need->members == NULL) {
            need->members = KP_NEW(&own->plans, kp_avro_need, type->member_count);
        }
        if (need->members == NULL) {
            return false;
        }
        type = &type->members[wanted->place.path[level]];
        need = &need->members[wanted->place.path[level]];
        need->extent = KP_MAX(need->extent, KP_AVRO_PRESENCE);
    }
    need->extent = wanted->needs_values ? KP_AVRO_WHOLE : need->extent;
    return true;
}

static bool plan_feeds(worker *own, size_t schema) {
    const kp_read *read = own->run->read;
    kp_arena_reset(&own->plans);
    own->root = own->run->files->roots.items[schema];
    own->need = (kp_avro_need){.extent = KP_AVRO_PRESENCE};
    own->feeds = KP_NEW(&own->plans, feed, read->selection_count);
    own->cells = KP_NEW(&own->plans, kp_value, own->root->type.member_count);
    bool is_planned = own->feeds != NULL && own->cells != NULL;
    for (size_t index = 0; is_planned && index < read->selection_count; index++) {
        const kp_typed_field *field = (const kp_typed_field *)read->selections[index].field;
        feed *next = &own->feeds[index];
        next->place = field->places[schema];
        next->needs_values = kp_form_needs_values(own->run->source, read->selections[index]);
        const kp_type *type = next->place.type;
        is_planned = kp_conversion_plan(type != NULL ? type : &field->stored, &field->stored, false,
                                        &own->plans, &next->widening) &&
                     (type == NULL || add_need(own, next));
    }
    return is_planned;
}

static kp_status switch_file(worker *own, const kp_avro_file *file, kp_error *error) {
    own->file = file;
    kp_zone_close(&own->zone);
    KP_TRY(in_file(own, kp_calendar_open_zone(&file->header.calendar, &own->zone, error), error));
    KP_TRY_ALLOC(own->root == own->run->files->roots.items[file->schema] ||
                     plan_feeds(own, file->schema),
                 error);
    return KP_OK;
}

/* ---- A batch ---- */

static bool begin_batch(worker *own, kp_row_id first) {
    kp_arena *arena = &own->space.arena;
    kp_arena_reset(arena);
    own->batch = (kp_batch){.first_row = first, .rows = own->run->read->rows ? own->ids : NULL};
    own->taken = 0;
    for (size_t index = 0; index < own->run->read->selection_count; index++) {
        feed *next = &own->feeds[index];
        if (!kp_column_begin(&next->values,
                             next->needs_values ? next->widening.from : &KP_TYPE(NULL),
                             own->most_rows, arena)) {
            return false;
        }
    }
    /* Printing bytes makes four of each, in each form, and a consumer may copy them again. */
    own->most_bytes = kp_arena_size(arena) + KP_MIN(own->run->worker_bytes / 32, (size_t)KP_MB);
    return true;
}

static kp_status end_batch(worker *own, kp_error *error) {
    const scan *run = own->run;
    const kp_read *read = run->read;
    kp_batch batch = own->batch;
    own->batch.count = 0;
    if (batch.count == 0) {
        return KP_OK;
    }
    kp_column *columns = KP_NEW(&own->space.arena, kp_column, read->selection_count);
    kp_status status = columns != NULL ? KP_OK : KP_FAIL_MEMORY(error);
    for (size_t index = 0; status == KP_OK && index < read->selection_count; index++) {
        columns[index] = own->feeds[index].values.column;
        if (kp_next_null(&columns[index], 0, batch.count) >= batch.count) {
            columns[index].valid = NULL;
        }
        status = kp_typed_form(run->source, read->selections[index], &own->feeds[index].widening,
                               &batch, &columns[index], &own->space, error);
    }
    KP_TRY(kp_explain_long_values(&own->space, status, error));
    batch.columns = columns;
    batch.share = (double)batch.count * run->share_of_row;
    return read->consume(read->context, own->number, &batch, error);
}

static void put_record(worker *own, kp_row_id id, bool is_present) {
    const size_t row = own->batch.count++;
    own->ids[row] = id;
    const feed *end = own->feeds + own->run->read->selection_count;
    for (feed *next = own->feeds; next < end; next++) {
        const kp_value *value = &KP_NULL_VALUE;
        if (is_present && next->place.type != NULL) {
            value = &own->cells[next->place.path[0]];
            for (size_t level = 1; level < next->place.depth && !value->is_null; level++) {
                value = &value->items[next->place.path[level]];
            }
        }
        kp_column_put(&next->values, next->widening.from, row, *value);
    }
}

static kp_status refuse_record(const worker *own, const kp_avro_decoder *decoder, kp_row_id id,
                               kp_error *error) {
    const kp_status status = kp_avro_decoder_fault(decoder, error);
    if (status == KP_ERROR_DATA) {
        kp_error_prefix(error, "at row %" PRIu64 ", ", kp_row_in_file(id) + 1);
    }
    return in_file(own, status, error);
}

/* `end` when there is none before that. */
static kp_row_id next_wanted(const scan *run, kp_row_id from, kp_row_id end) {
    return run->read->rows != NULL ? KP_MIN(kp_row_set_next(run->read->rows, from, end), end)
                                   : from;
}

static kp_status decode_block(worker *own, const held_block *block, size_t start, kp_error *error) {
    const scan *run = own->run;
    kp_avro_decoder decoder = {
        kp_cursor_of((kp_text){kp_buffer_text(&own->records).data + start, block->end - start}),
        &own->space, .legacy = own->file->header.calendar.is_hybrid ? &own->zone : NULL};
    kp_row_id at = block->first_row;
    for (kp_row_id id = 0; (id = next_wanted(run, at, block->end_row)) < block->end_row; at++) {
        for (; at < id; at++) {
            kp_avro_skip(&decoder, own->root);
        }
        KP_TRY_ALLOC(own->batch.count > 0 || begin_batch(own, id), error);
        const uint8_t *before = decoder.in.at;
        const bool is_present = kp_avro_decode_members(&decoder, own->root, own->need, own->cells);
        if (decoder.in.failed) {
            return refuse_record(own, &decoder, id, error);
        }
        put_record(own, id, is_present);
        own->taken += (size_t)(decoder.in.at - before);
        if (own->batch.count == own->most_rows ||
            kp_arena_size(&own->space.arena) + own->taken > own->most_bytes) {
            KP_TRY(end_batch(own, error));
        }
    }
    return at < block->end_row || kp_cursor_left(&decoder.in) == 0
               ? KP_OK
               : in_file(own, KP_FAIL_AVRO_SURPLUS(error), error);
}

/* ---- Blocks ---- */

static void drop_blocks(worker *own) {
    kp_buffer_free(&own->records);
    kp_avro_reader_close(&own->reader);
    own->records.most = own->run->worker_bytes / 4;
    if (own->has_large_share) {
        pthread_mutex_unlock(&own->run->large_share);
    }
    own->has_large_share = false;
}

static kp_status decode_blocks(worker *own, kp_error *error) {
    size_t start = 0;
    for (size_t index = 0; index < own->blocks.count; index++) {
        KP_TRY(decode_block(own, &own->blocks.items[index], start, error));
        start = own->blocks.items[index].end;
    }
    KP_TRY(end_batch(own, error));
    own->blocks.count = 0;
    own->records.size = 0;
    if (own->has_large_share) {
        drop_blocks(own);
    }
    return KP_OK;
}

static kp_status hold_block(worker *own, kp_avro_block block, kp_row_id first, kp_error *error) {
    const kp_avro_file *file = own->file;
    kp_status status = kp_avro_block_unpack(&own->reader, &file->input, &file->header, block,
                                            &own->records, error);
    if (own->records.is_over) {
        KP_TRY(decode_blocks(own, error));
        drop_blocks(own);
        pthread_mutex_lock(&own->run->large_share);
        own->has_large_share = true;
        own->records.most = own->run->memory / 2;
        status = kp_avro_block_unpack(&own->reader, &file->input, &file->header, block,
                                      &own->records, error);
    }
    KP_TRY(in_file(own, status, error));
    KP_TRY_ALLOC(KP_PUSH(own->blocks, (held_block){own->records.size, first, first + block.rows}),
                 error);
    return own->has_large_share || own->records.size >= KP_AVRO_SPAN_SIZE
               ? decode_blocks(own, error)
               : KP_OK;
}

static kp_status read_span(worker *own, const kp_avro_span *span, kp_error *error) {
    const scan *run = own->run;
    const kp_avro_file *file = &run->files->items[span->file];
    const bool reads_all = run->read->rows == NULL;
    if (kp_is_left_unread(run->source, span->file)) {
        return KP_OK;
    }
    kp_row_id at = kp_row_id_of(span->file, span->first_row);
    const kp_row_id end = at + span->rows;
    for (uint64_t offset = span->offset; offset < span->end && run->next_span != SIZE_MAX;) {
        const kp_row_id wanted = next_wanted(run, at, end);
        if (wanted == end && !reads_all) {
            break;
        }
        KP_TRY(own->file != file ? switch_file(own, file, error) : KP_OK);
        kp_avro_block block;
        KP_TRY(in_file(
            own,
            kp_avro_block_find(&own->reader, &file->input, &file->header, &offset, &block, error),
            error));
        if (block.rows > end - at || (offset >= span->end && block.rows < end - at)) {
            return KP_FAIL_CHANGED(error, file->input.name);
        }
        KP_TRY(reads_all || wanted < at + block.rows ? hold_block(own, block, at, error) : KP_OK);
        at += block.rows;
    }
    return decode_blocks(own, error);
}

static kp_status work(void *context, size_t number, kp_error *error) {
    scan *run = context;
    const size_t fitting =
        run->worker_bytes / 8 / sizeof(kp_value) / run->read->selection_count + 1;
    worker own = {run,
                  number,
                  {run->memory, .read_ahead = run->read->rows == NULL ? KP_AVRO_SPAN_SIZE / 2 : 0},
                  .records.most = run->worker_bytes / 4,
                  .space = {.arena.most = run->worker_bytes, .scratch.most = run->worker_bytes / 2},
                  .most_rows = KP_MIN(fitting, (size_t)KP_BATCH_ROWS)};
    kp_status status = KP_OK;
    for (size_t span = run->next_span; status == KP_OK && span < run->files->spans.count;) {
        if (atomic_compare_exchange_weak(&run->next_span, &span, span + 1)) {
            status = read_span(&own, &run->files->spans.items[span], error);
        }
    }
    if (status != KP_OK) {
        run->next_span = SIZE_MAX;
    }
    drop_blocks(&own);
    kp_zone_close(&own.zone);
    kp_arena_free(&own.plans);
    kp_workspace_free(&own.space);
    free(own.blocks.items);
    return status;
}

kp_status kp_avro_read(kp_source *source, const kp_read *read, kp_error *error) {
    const kp_avro_files *files = source->state;
    const uint64_t rows = kp_rows_to_read(source, read);
    const size_t threads = kp_threads_for(source, files->spans.count);
    const size_t memory = kp_memory_for_reading(source->setup.memory_limit);
    scan run = {source,
                files,
                read,
                1 / (double)KP_MAX(rows, 1),
                memory,
                memory / 2 / threads,
                .large_share = PTHREAD_MUTEX_INITIALIZER};
    const kp_status status = kp_workers_run(threads, work, &run, error);
    pthread_mutex_destroy(&run.large_share);
    /* A change explains any fault that was found. */
    for (size_t file = 0; file < source->file_count; file++) {
        KP_TRY(kp_input_verify(&files->items[file].input, error));
    }
    return status;
}
