#include "source/sink.h"

#include "base/temp_file.h"
#include "base/workers.h"
#include "value/print.h"
#include "value/widen.h"

#include <fcntl.h>
#include <pthread.h>

enum { SMALL_SLAB = 1 << 20, SLABS_BETWEEN_SYNCS = 16, WIDEST_ARROW_DECIMAL = 76 };

kp_status kp_sink_next(const kp_sink_rows *rows, const kp_value **cells, kp_error *error) {
    KP_TRY(rows->next(rows->context, 0, cells, error));
    bool is_taken = false;
    if (*cells == NULL) {
        KP_TRY(rows->take(rows->context, 0, SMALL_SLAB, &is_taken, error));
    }
    return is_taken ? rows->next(rows->context, 0, cells, error) : KP_OK;
}

unsigned kp_timestamp_needs(const kp_type *type, kp_value value) {
    unsigned needs = 0;
    for (size_t index = 0; !value.is_null && kp_is_collection(*type) && index < value.count;
         index++) {
        needs |= kp_timestamp_needs(&type->members[index % type->member_count], value.items[index]);
    }
    if (!value.is_null && kp_is_timestamp(*type) && kp_is_wide(type) &&
        kp_infinity_of(type, value) == 0) {
        const kp_int128 microseconds = value.decimal / 1000;
        needs |= value.decimal % 1000 != 0 || microseconds != (int64_t)microseconds
                     ? KP_NEEDS_NANOSECONDS
                     : 0U;
        needs |= value.decimal != (int64_t)value.decimal ? KP_NEEDS_CENTURIES : 0U;
    }
    return needs;
}

static bool has_no_match(const kp_type *type, unsigned needs) {
    switch (type->kind) {
    case KP_TYPE_DECIMAL:
        return type->precision > WIDEST_ARROW_DECIMAL || type->scale < 0 ||
               type->scale > type->precision;
    case KP_TYPE_TIMESTAMP_NTZ:
    case KP_TYPE_TIMESTAMP:
        return kp_is_wide(type) && needs == (KP_NEEDS_NANOSECONDS | KP_NEEDS_CENTURIES);
    case KP_TYPE_CALENDAR_INTERVAL: /* Parquet's has whole milliseconds, and no sign */
        return type->unit == KP_NANOSECONDS;
    default:
        return type->kind == KP_TYPE_STRUCT && type->member_count == 0;
    }
}

static void to_sink(kp_type *type, const void *context) {
    const unsigned needs = *(const unsigned *)context;
    if (has_no_match(type, needs)) {
        *type = KP_TYPE(STRING);
    } else if (kp_is_timestamp(*type) || type->kind == KP_TYPE_TIME) {
        const bool is_fine =
            kp_is_wide(type) ? (needs & KP_NEEDS_NANOSECONDS) != 0 : type->unit == KP_NANOSECONDS;
        *type = (kp_type){type->kind, .unit = is_fine ? KP_NANOSECONDS : KP_MICROSECONDS,
                          .is_utc = type->is_utc};
    } else if (type->kind == KP_TYPE_DURATION || type->kind == KP_TYPE_NULL) {
        *type = type->kind == KP_TYPE_NULL ? KP_TYPE(INT) : KP_TYPE(BIGINT);
    } else if (type->kind == KP_TYPE_GEOMETRY) {
        *type = KP_TYPE(BINARY);
    }
    type->stored_name = NULL;
}

bool kp_type_for_sinks(const kp_type *stored, unsigned needs, kp_arena *arena, kp_type *type) {
    *type = *stored;
    return kp_type_map(type, to_sink, &needs, arena);
}

kp_text kp_sink_text(const kp_sink_rows *rows, const kp_value *cells, size_t column,
                     kp_buffer *scratch) {
    const kp_type *type = &rows->row.members[column];
    if (cells[column].is_null || type->kind == KP_TYPE_STRING) {
        return cells[column].is_null ? (kp_text){0} : cells[column].text;
    }
    scratch->size = 0;
    kp_print(scratch, type, cells[column], KP_STYLE_DISPLAY);
    return kp_buffer_text(scratch);
}

kp_status kp_sink_flush(int descriptor, kp_buffer *pending, kp_error *error) {
    KP_TRY_ALLOC(!pending->failed, error);
    const bool is_written = kp_write_all(descriptor, pending->data, pending->size);
    pending->size = 0;
    return is_written ? KP_OK : KP_FAIL_WRITE(error);
}

/* Slabs are numbered as they are taken. Each has one turn, in that order, even after a failure, so
 * no worker waits for ever. */
typedef struct slab_writer {
    const kp_sink_rows *rows;
    kp_slab_encoder encoder;
    int descriptor;

    pthread_mutex_t taking;
    uint64_t taken;
    bool is_over;

    pthread_mutex_t writing;
    pthread_cond_t turned;
    uint64_t turn;
    bool has_failed;
} slab_writer;

/* Returns the first failure to one worker only. */
static kp_status write_in_turn(slab_writer *job, size_t worker, uint64_t number, kp_status status,
                               kp_buffer *out, bool *goes_on, kp_error *error) {
    pthread_mutex_lock(&job->writing);
    while (job->turn != number) {
        pthread_cond_wait(&job->turned, &job->writing);
    }
    if (job->has_failed) {
        status = KP_OK;
    } else if (status == KP_OK && *goes_on) {
        if (job->encoder.place != NULL) {
            job->encoder.place(job->encoder.context, worker);
        }
        status = kp_sink_flush(job->descriptor, out, error);
    }
    job->has_failed |= status != KP_OK;
    *goes_on &= !job->has_failed;
    job->turn++;
    pthread_cond_broadcast(&job->turned);
    pthread_mutex_unlock(&job->writing);
    return status;
}

static kp_status write_slabs(void *context, size_t worker, kp_error *error) {
    slab_writer *job = context;
    kp_buffer out = {0};
    kp_status status = KP_OK;
    for (bool is_taken = true; is_taken;) {
        is_taken = false;
        pthread_mutex_lock(&job->taking);
        const uint64_t number = job->taken++;
        if (!job->is_over) {
            status = job->rows->take(job->rows->context, worker, job->encoder.slab_bytes, &is_taken,
                                     error);
        }
        job->is_over = status != KP_OK || !is_taken;
        pthread_mutex_unlock(&job->taking);
        if (status == KP_OK && is_taken) {
            status = job->encoder.encode(job->encoder.context, worker, &out, error);
        }
        status = write_in_turn(job, worker, number, status, &out, &is_taken, error);
        if (number % SLABS_BETWEEN_SYNCS == SLABS_BETWEEN_SYNCS - 1) {
            /* The disk starts now, so the sync at the end has little left to wait for. */
            (void)sync_file_range(job->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
        }
    }
    kp_buffer_free(&out);
    return status;
}

kp_status kp_sink_write_slabs(const kp_sink_rows *rows, kp_slab_encoder encoder, int descriptor,
                              kp_error *error) {
    slab_writer job = {rows,
                       encoder,
                       descriptor,
                       .taking = PTHREAD_MUTEX_INITIALIZER,
                       .writing = PTHREAD_MUTEX_INITIALIZER,
                       .turned = PTHREAD_COND_INITIALIZER};
    return kp_workers_run(rows->workers, write_slabs, &job, error);
}

typedef struct line_encoder {
    const kp_sink_rows *rows;
    kp_line_fn put_line;
} line_encoder;

static kp_status encode_lines(void *context, size_t worker, kp_buffer *out, kp_error *error) {
    const line_encoder *own = context;
    const kp_sink_rows *rows = own->rows;
    kp_buffer scratch = {0};
    const kp_value *cells = NULL;
    kp_status status = KP_OK;
    while ((status = rows->next(rows->context, worker, &cells, error)) == KP_OK && cells != NULL) {
        own->put_line(out, rows, cells, &scratch);
    }
    out->failed |= scratch.failed;
    kp_buffer_free(&scratch);
    return status;
}

kp_status kp_sink_write_lines(const kp_sink_rows *rows, kp_buffer head, kp_line_fn put_line,
                              int descriptor, kp_error *error) {
    const kp_status status = kp_sink_flush(descriptor, &head, error);
    kp_buffer_free(&head);
    KP_TRY(status);
    const kp_slab_encoder encoder = {SMALL_SLAB, encode_lines,
                                     .context = &(line_encoder){rows, put_line}};
    return kp_sink_write_slabs(rows, encoder, descriptor, error);
}
