#include "sql/reading.h"

#include "sql/conversion.h"
#include "sql/row_cache.h"

enum { BATCH_BYTES = 4 << 20 };

typedef struct reading {
    kp_source *source;
    const kp_read *read;
    size_t file;
    uint64_t expected;
    uint64_t given;
    kp_arena scratch; /* of the batch in hand */
    size_t count;
    size_t bytes;
    kp_row_id ids[KP_BATCH_ROWS];
    kp_text *texts; /* KP_BATCH_ROWS for each selection */
} reading;

static kp_status hand_on(reading *job, kp_error *error) {
    const kp_read *read = job->read;
    kp_column *columns = KP_NEW(&job->scratch, kp_column, read->selection_count);
    KP_TRY_ALLOC(columns, error);
    for (size_t index = 0; index < read->selection_count; index++) {
        const kp_status status =
            kp_cells_convert(read->selections[index], job->texts + index * KP_BATCH_ROWS,
                             job->count, &job->scratch, &columns[index], error);
        if (status != KP_OK) {
            kp_error_prefix(error, "%s: ", job->source->remote->label);
            return status;
        }
    }
    job->given += job->count;
    const kp_batch batch = {
        .count = job->count,
        .first_row = job->ids[0],
        .rows = read->rows != NULL ? job->ids : NULL,
        .columns = columns,
        .share = job->given <= job->expected ? (double)job->count / (double)job->expected : 0};
    const kp_status status = read->consume(read->context, 0, &batch, error);
    kp_arena_reset(&job->scratch);
    job->count = job->bytes = 0;
    return status;
}

static kp_status take_row(void *context, uint64_t row, const kp_text *cells, kp_error *error) {
    reading *job = context;
    if (job->source->remote->is_counted && row >= job->source->file_rows[job->file]) {
        return KP_FAIL_CHANGED(error, job->source->remote->label);
    }
    for (size_t index = 0; index < job->read->selection_count; index++) {
        kp_text copy = cells[index];
        if (copy.data != NULL) {
            copy.data = kp_arena_text(&job->scratch, copy);
            KP_TRY_ALLOC(copy.data, error);
        }
        job->texts[index * KP_BATCH_ROWS + job->count] = copy;
        job->bytes += copy.size;
    }
    job->ids[job->count++] = kp_row_id_of(job->file, row);
    return job->count == KP_BATCH_ROWS || job->bytes > BATCH_BYTES ? hand_on(job, error) : KP_OK;
}

static kp_status read_file(reading *job, size_t file, const kp_row_stream *stream,
                           kp_error *error) {
    kp_source *source = job->source;
    const kp_dialect_methods *dialect = source->remote->dialect;
    if (stream->rows != NULL && kp_row_set_next(stream->rows, kp_row_id_of(file, 0),
                                                kp_row_id_of(file + 1, 0)) == KP_NO_ROW) {
        return KP_OK;
    }
    if (file == KP_STREAMED && dialect->stream == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "this would bring every row of %s out of %s; run it on the local engine",
                       source->remote->label, dialect->name);
    }
    job->file = file;
    KP_TRY((file == KP_STREAMED ? dialect->stream : kp_row_cache_read)(source, stream, error));
    return job->count > 0 ? hand_on(job, error) : KP_OK;
}

static kp_status read_files(reading *job, const kp_remote_column **columns, kp_error *error) {
    kp_source *source = job->source;
    kp_remote *remote = source->remote;
    const kp_read *read = job->read;
    KP_TRY_ALLOC(columns && job->texts, error);
    for (size_t index = 0; index < read->selection_count; index++) {
        columns[index] = kp_remote_column_of(read->selections[index].field);
    }
    const kp_row_stream stream = {columns, read->selection_count, read->rows, take_row, job};
    job->expected = read->rows != NULL   ? kp_row_set_count(read->rows)
                    : remote->is_counted ? source->file_rows[KP_STREAMED]
                                         : remote->expected_rows;
    KP_TRY(read_file(job, KP_STREAMED, &stream, error));
    if (read->rows != NULL) {
        KP_TRY(read_file(job, KP_CACHED, &stream, error));
    } else if (!remote->is_counted) {
        remote->is_counted = true;
        job->expected = source->file_rows[KP_STREAMED] = job->given;
    }
    return job->given == job->expected ? KP_OK : KP_FAIL_CHANGED(error, remote->label);
}

kp_status kp_remote_read(kp_source *source, const kp_read *read, kp_error *error) {
    kp_arena arena = {0};
    reading *job = KP_NEW(&arena, reading, 1);
    KP_TRY_ALLOC(job, error);
    job->source = source;
    job->read = read;
    job->texts = KP_NEW(&arena, kp_text, read->selection_count * KP_BATCH_ROWS);
    const kp_status status =
        read_files(job, KP_NEW(&arena, const kp_remote_column *, read->selection_count), error);
    kp_arena_free(&job->scratch);
    kp_arena_free(&arena);
    return status;
}
