/* A row is known by its place, so every read must give the rows in one order. */
#include "sql/postgres/stream.h"

#include "sql/postgres/snapshot.h"

#include <inttypes.h>

enum { MOST_ROWS_LISTED = 100000 };

/* These leave one way to read a stored table: from its first page to its last. */
#define IN_PHYSICAL_ORDER                                                                   \
    "SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL synchronize_seqscans = off; " \
    "SET LOCAL enable_indexscan = off; SET LOCAL enable_indexonlyscan = off; "              \
    "SET LOCAL enable_bitmapscan = off; SET LOCAL enable_seqscan = on; "

typedef struct streaming {
    const kp_row_stream *stream;
    bool is_listed; /* only the chosen rows come */
    uint64_t next;
} streaming;

static kp_row_id next_chosen(const kp_row_stream *stream, uint64_t from) {
    return kp_row_set_next(stream->rows, kp_row_id_of(KP_STREAMED, from),
                           kp_row_id_of(KP_STREAMED + 1, 0));
}

static kp_status take_row(void *context, const kp_text *cells, kp_error *error) {
    streaming *job = context;
    const kp_row_stream *stream = job->stream;
    const uint64_t row = job->is_listed ? next_chosen(stream, job->next) : job->next;
    job->next = row + 1;
    const bool is_wanted =
        stream->rows == NULL || kp_row_set_next(stream->rows, row, row + 1) != KP_NO_ROW;
    return is_wanted ? stream->take(stream->context, row, cells, error) : KP_OK;
}

static void add_places(const kp_row_stream *stream, kp_buffer *sql) {
    const char *joint = " WHERE place = ANY ('{";
    for (kp_row_id row = next_chosen(stream, 0); row != KP_NO_ROW;
         row = next_chosen(stream, row + 1)) {
        kp_buffer_printf(sql, "%s%" PRIu64, joint, row + 1);
        joint = ",";
    }
    kp_buffer_add(sql, "}'::int8[])");
}

kp_status kp_postgres_stream(kp_source *source, const kp_row_stream *stream, kp_error *error) {
    const bool is_stored = ((const kp_postgres *)source->state)->is_stored;
    streaming job = {.stream = stream,
                     .is_listed = stream->rows != NULL &&
                                  kp_row_set_count(stream->rows) <= MOST_ROWS_LISTED};
    const bool is_numbered = job.is_listed || !is_stored;
    kp_buffer sql = {0};
    kp_buffer_add(&sql, is_stored ? IN_PHYSICAL_ORDER : "");
    kp_buffer_add(&sql, is_numbered ? "SELECT * FROM (SELECT " : "SELECT ");
    for (size_t index = 0; index < stream->column_count; index++) {
        kp_buffer_printf(&sql, "%s%s AS c%zu", index > 0 ? ", " : "",
                         stream->columns[index]->cell_sql, index);
    }
    if (is_numbered) {
        kp_buffer_printf(&sql, ", row_number() OVER (%s) AS place",
                         is_stored ? "" : "ORDER BY ROW(t.*)::text COLLATE \"C\"");
    }
    kp_buffer_printf(&sql, " FROM %s AS t%s", source->remote->from,
                     is_numbered ? ") AS placed" : "");
    if (job.is_listed) {
        add_places(stream, &sql);
    }
    const kp_status status =
        kp_postgres_read(source, kp_buffer_string(&sql), take_row, &job, error);
    kp_buffer_free(&sql);
    return status;
}
