#include "formats/text/read.h"

#include "base/workers.h"
#include "formats/text/scan.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct reading {
    const kp_text_read *read;
    kp_text_scan *scan;
    pthread_mutex_t lock; /* guards changes of the two below */
    /* The first row of the earliest batch that ended the read. Batches before it are still taken,
     * since one of them may hold an earlier fault. */
    _Atomic kp_row_id stop_row;
    kp_error outcome; /* of that batch */
} reading;

static kp_status work(void *context, size_t worker, kp_error *error) {
    reading *job = context;
    kp_text_cursor *cursor = kp_text_scan_cursor(job->scan);
    KP_TRY_ALLOC(cursor, error);
    kp_text_rows rows = {.worker = worker, .cursor = cursor};
    kp_error outcome = {0};
    while (outcome.status == KP_OK && !rows.is_enough) {
        kp_text_cursor_next(cursor, &rows.batch);
        if (rows.batch.count == 0 || rows.batch.first_row > job->stop_row) {
            return KP_OK;
        }
        outcome.status = job->read->take(job->read->context, &rows, &outcome);
    }
    pthread_mutex_lock(&job->lock);
    if (rows.batch.first_row < job->stop_row) {
        job->stop_row = rows.batch.first_row;
        job->outcome = outcome;
    }
    pthread_mutex_unlock(&job->lock);
    return KP_OK;
}

static kp_status ignore(void *context, kp_text_rows *rows, kp_error *error) {
    (void)context, (void)rows, (void)error;
    return KP_OK;
}

/* An index names rows of files that this run has not read. */
static kp_status map_files(kp_text_table *table, const kp_text_read *read, kp_error *error) {
    bool *lacks = calloc(table->file_count, sizeof *lacks);
    KP_TRY_ALLOC(lacks, error);
    kp_status status = KP_OK;
    if (kp_text_table_lacks_map(table, read->rows, lacks)) {
        table->source->only_files = lacks;
        status = kp_text_table_read(
            table, &(kp_text_read){.threads = read->threads, .take = ignore}, error);
        table->source->only_files = NULL;
    }
    free(lacks);
    return status;
}

kp_status kp_text_table_read(kp_text_table *table, const kp_text_read *read, kp_error *error) {
    KP_TRY(read->rows != NULL ? map_files(table, read, error) : KP_OK);
    reading job = {.read = read, .lock = PTHREAD_MUTEX_INITIALIZER, .stop_row = KP_NO_ROW};
    KP_TRY(
        kp_text_scan_begin(table, read->columns, read->column_count, read->rows, &job.scan, error));
    const kp_status status = kp_workers_run(read->threads, work, &job, error);
    kp_error fault;
    const kp_status scanned = kp_text_scan_end(job.scan, &fault);
    pthread_mutex_destroy(&job.lock);
    KP_TRY(status);
    /* No row after the scan's fault is handed out, so a batch's failure is the earlier one. */
    if (job.outcome.status != KP_OK) {
        *error = job.outcome;
        return error->status;
    }
    if (scanned != KP_OK) {
        *error = fault;
    }
    return scanned;
}
