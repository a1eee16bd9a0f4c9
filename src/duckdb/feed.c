/* The query is
 *
 *     SELECT count(kp_consume(PLACE, columns...)) FROM ... WHERE kp_chosen(PLACE)
 *
 * where PLACE is one or two BIGINT arguments that tell a row's id. */
#include "duckdb/feed.h"

#include "base/memory.h"
#include "base/workers.h"
#include "duckdb/values.h"
#include "duckdb/vectors.h"
#include "source/declared.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

enum { AMPLE_MB_OF_A_THREAD = 1024 };

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_arena arena;
    kp_buffer scratch;
    uint64_t rows;
    kp_error error;
} lane;

typedef struct kp_feed_run {
    const kp_source *source;
    const kp_feed *feed;
    const kp_read *read;
    size_t place_count;
    _Atomic(pthread_t) *owners; /* of the lanes */
    lane *lanes;
} feed_run;

static const kp_sql_type text_type = {.id = DUCKDB_TYPE_VARCHAR};

static const void *data_of(duckdb_data_chunk input, size_t argument) {
    return duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, argument));
}

typedef struct places {
    const uint64_t *rows;
    const uint64_t *files; /* NULL when there is one */
} places;

static places places_of(const feed_run *run, duckdb_data_chunk input) {
    return (places){data_of(input, 0), run->feed->file_count > 1 ? data_of(input, 1) : NULL};
}

/* KP_NO_ROW for a row that the file didn't have when it was opened. */
static inline kp_row_id row_at(const feed_run *run, places from, size_t index) {
    const kp_feed *feed = run->feed;
    const size_t listed = from.files != NULL ? from.files[index] : 0;
    return listed < feed->file_count &&
                   from.rows[index] < run->source->file_rows[feed->files[listed]]
               ? kp_row_id_of(feed->files[listed], from.rows[index])
               : KP_NO_ROW;
}

static void choose(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const feed_run *run = ((const kp_database *)duckdb_scalar_function_get_extra_info(info))->feed;
    const places from = places_of(run, input);
    const size_t count = duckdb_data_chunk_get_size(input);
    bool *chosen = duckdb_vector_get_data(output);
    for (size_t index = 0; index < count; index++) {
        const kp_row_id row = row_at(run, from, index);
        chosen[index] = row != KP_NO_ROW && kp_row_set_has(run->read->rows, row);
    }
}

static kp_status place_rows(const feed_run *run, duckdb_data_chunk input, kp_arena *arena,
                            kp_batch *batch, kp_error *error) {
    const places from = places_of(run, input);
    batch->first_row = row_at(run, from, 0);
    /* A plain scan hands on a file's rows in order. */
    if (run->read->rows == NULL && batch->first_row != KP_NO_ROW &&
        row_at(run, from, batch->count - 1) == batch->first_row + batch->count - 1) {
        return KP_OK;
    }
    kp_row_id *rows = kp_arena_aligned(arena, batch->count * sizeof *rows);
    KP_TRY_ALLOC(rows, error);
    for (size_t index = 0; index < batch->count; index++) {
        rows[index] = row_at(run, from, index);
        if (rows[index] == KP_NO_ROW) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "a file of %s has more rows than its footer says; write it again",
                           run->source->container->name);
        }
    }
    batch->rows = rows;
    return KP_OK;
}

/* Whether the column is read as text, and needs more done to it after that. */
static bool needs_refining(const feed_run *run, size_t index) {
    const kp_feed_column *column = &run->feed->columns[index];
    return column->type->id == DUCKDB_TYPE_VARCHAR && run->source->container->null_value_count > 0;
}

static bool is_written_json(const feed_run *run, size_t index) {
    const kp_selection *selection = &run->read->selections[index];
    return selection->form == KP_FORM_WRITTEN && selection->field->notation == KP_NOTATION_JSON;
}

static kp_status refine(const feed_run *run, lane *own, size_t count, kp_column *column) {
    kp_mask *valid = kp_arena_aligned(&own->arena, sizeof *valid);
    KP_TRY_ALLOC(valid, &own->error);
    kp_mask_fill(valid, count);
    for (size_t row = 0; row < count; row++) {
        if (kp_column_is_null(column, row) ||
            kp_is_null_value(run->source->container, column->texts[row])) {
            kp_mask_remove(valid, row);
        }
    }
    column->valid = valid->words;
    return KP_OK;
}

/* A cast would write each byte that is not ASCII as an escape. */
static bool is_text_in_bytes(const kp_feed_column *column) {
    return column->declared != NULL && column->declared->type.kind == KP_TYPE_STRING &&
           column->type->id == DUCKDB_TYPE_BLOB;
}

static kp_status verify_utf8(const kp_column *column, size_t count, size_t *row, kp_error *error) {
    for (*row = 0; *row < count; ++*row) {
        if (!kp_column_is_null(column, *row) &&
            kp_text_valid_prefix(column->texts[*row]) < column->texts[*row].size) {
            return KP_FAIL(
                error, KP_ERROR_DATA,
                "the bytes are not UTF-8; leave out the type string to compare them as they are");
        }
    }
    return KP_OK;
}

/* The type that the query gives a column, or NULL when only its NULLs matter. */
static const kp_sql_type *type_read(const feed_run *run, size_t index) {
    const kp_feed_column *column = &run->feed->columns[index];
    const kp_form form = run->read->selections[index].form;
    if (needs_refining(run, index) || !kp_form_is_typed(form)) {
        return &text_type;
    }
    if ((form == KP_FORM_PRESENCE && column->declared == NULL) ||
        (form == KP_FORM_VALUE &&
         run->read->selections[index].field->type.kind == KP_TYPE_OPAQUE)) {
        return NULL;
    }
    return column->declared != NULL && !is_text_in_bytes(column) ? &text_type : column->type;
}

static kp_status decode(const feed_run *run, lane *own, duckdb_vector vector, size_t index,
                        size_t count, kp_column *column, size_t *row) {
    const kp_selection *selection = &run->read->selections[index];
    const kp_declared_type *declared = run->feed->columns[index].declared;
    const kp_sql_type *type = type_read(run, index);
    if (type == NULL) {
        column->valid = duckdb_vector_get_validity(vector);
        return KP_OK;
    }
    KP_TRY_ALLOC(
        selection->form == KP_FORM_VALUE && type != &text_type
            ? kp_values_from_vector(vector, &selection->field->type, count, &own->arena, column)
            : kp_column_from_vector(vector, type, count, &own->arena, &own->scratch, column),
        &own->error);
    if (needs_refining(run, index) && !is_written_json(run, index)) {
        KP_TRY(refine(run, own, count, column));
    }
    if (declared == NULL || !kp_form_is_typed(selection->form)) {
        return KP_OK;
    }
    if (is_text_in_bytes(&run->feed->columns[index]) && selection->form != KP_FORM_PRESENCE) {
        KP_TRY(verify_utf8(column, count, row, &own->error));
    }
    kp_declared_cells *cells = kp_arena_aligned(&own->arena, sizeof *cells);
    KP_TRY_ALLOC(cells, &own->error);
    *row = kp_declared_convert(declared, selection->form, column, count, cells);
    return *row == count ? KP_OK : kp_declared_misfit(declared, column->texts[*row], &own->error);
}

static kp_status consume_chunk(const feed_run *run, size_t worker, duckdb_data_chunk input) {
    lane *own = &run->lanes[worker];
    const kp_read *read = run->read;
    kp_arena_reset(&own->arena);
    own->arena.most =
        kp_memory_for_reading(run->source->setup.memory_limit) / run->source->setup.threads;
    kp_column *columns = KP_NEW(&own->arena, kp_column, read->selection_count);
    KP_TRY_ALLOC(columns, &own->error);
    kp_batch batch = {.count = duckdb_data_chunk_get_size(input), .columns = columns};
    batch.share = (double)batch.count * run->feed->share_of_row;
    KP_TRY(place_rows(run, input, &own->arena, &batch, &own->error));
    for (size_t index = 0; index < read->selection_count; index++) {
        size_t row = 0;
        const kp_status status =
            decode(run, own, duckdb_data_chunk_get_vector(input, run->place_count + index), index,
                   batch.count, &columns[index], &row);
        if (status == KP_ERROR_DATA) {
            const kp_row_id id = kp_batch_row(&batch, row);
            kp_error_prefix(&own->error, "%s, row %" PRIu64 ", field '%s': ",
                            run->source->files[kp_row_file(id)], kp_row_in_file(id) + 1,
                            read->selections[index].field->name);
        }
        KP_TRY(status);
    }
    own->rows += batch.count;
    return read->consume(read->context, worker, &batch, &own->error);
}

/* DuckDB runs a query on as many threads as there are lanes. Each claims one for good. */
static size_t claim_lane(const feed_run *run) {
    const pthread_t self = pthread_self();
    size_t worker = 0;
    for (; worker < run->source->setup.threads; worker++) {
        pthread_t owner = atomic_load_explicit(&run->owners[worker], memory_order_relaxed);
        if (owner == self ||
            (owner == 0 && atomic_compare_exchange_strong(&run->owners[worker], &owner, self))) {
            break;
        }
    }
    return worker;
}

static void consume(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const feed_run *run = ((const kp_database *)duckdb_scalar_function_get_extra_info(info))->feed;
    const size_t count = duckdb_data_chunk_get_size(input);
    const size_t worker = claim_lane(run);
    memset(duckdb_vector_get_data(output), 0, count * sizeof(bool));
    if (worker == run->source->setup.threads || count > KP_BATCH_ROWS) {
        duckdb_scalar_function_set_error(info, "this DuckDB is not supported; use the pinned one");
    } else if (count > 0 && consume_chunk(run, worker, input) != KP_OK) {
        duckdb_scalar_function_set_error(info, "stopped");
    }
}

/* A function is given a copy of a dictionary's text for each of 2,048 rows, which no limit of
 * DuckDB's counts. What greatest() returns only points at the text, but costs 10 ns a row. */
static bool must_point_at_texts(const feed_run *run, size_t index) {
    const kp_source_setup *setup = &run->source->setup;
    const kp_sql_type *type = run->feed->columns[index].type;
    return (type->id == DUCKDB_TYPE_VARCHAR || type->id == DUCKDB_TYPE_BLOB) &&
           setup->memory_limit / setup->threads < (size_t)AMPLE_MB_OF_A_THREAD * KP_MB;
}

static void write_query(feed_run *run, kp_buffer *sql) {
    const kp_feed *feed = run->feed;
    const bool chooses = run->read->rows != NULL;
    const char *place = feed->file_count > 1 ? "file_row_number, file_index" : "file_row_number";
    run->place_count = strchr(place, ',') != NULL ? 2 : 1;
    kp_buffer_printf(sql, "SELECT count(kp_consume(%s", place);
    for (size_t index = 0; index < run->read->selection_count; index++) {
        const kp_sql_type *type = type_read(run, index);
        const bool becomes_json = is_written_json(run, index);
        const char *own = feed->columns[index].sql;
        kp_buffer_printf(sql, ", %s%s", type != NULL ? "CAST(" : "", becomes_json ? "to_json" : "");
        if (must_point_at_texts(run, index)) {
            kp_buffer_printf(sql, "(greatest(%s, %s))", own, own);
        } else {
            kp_buffer_printf(sql, "(%s)", own);
        }
        if (type != NULL) {
            kp_buffer_add(sql, " AS ");
            kp_sql_add_type(sql, type);
            kp_buffer_add_byte(sql, ')');
        }
        if (type == &text_type) {
            kp_database_use_utc(run->source->database);
        }
    }
    kp_buffer_printf(sql, ")) FROM %s", feed->from);
    if (chooses) {
        kp_buffer_printf(sql, " WHERE %s AND kp_chosen(%s)",
                         feed->condition != NULL ? feed->condition : "true", place);
    }
}

kp_status kp_feed_run(kp_source *source, kp_feed *feed, const kp_read *read, kp_error *error) {
    KP_TRY(kp_database_verify_width(read->selection_count, error));
    kp_database *database = source->database;
    if (!database->has_feed_functions) {
        const duckdb_type type = DUCKDB_TYPE_BOOLEAN;
        KP_TRY_ALLOC(
            kp_database_add_function(database, "kp_consume", consume, type, true, database) &&
                kp_database_add_function(database, "kp_chosen", choose, type, false, database),
            error);
        database->has_feed_functions = true;
    }
    const size_t threads = source->setup.threads;
    feed_run run = {.source = source,
                    .feed = feed,
                    .read = read,
                    .owners = calloc(threads, sizeof *run.owners),
                    .lanes = kp_workers_alloc(threads, sizeof *run.lanes)};
    kp_buffer sql = {.failed = run.owners == NULL || run.lanes == NULL};
    write_query(&run, &sql);
    database->feed = &run;
    kp_status status = kp_database_run(database, kp_buffer_string(&sql), error);
    database->feed = NULL;
    feed->rows = 0;
    for (size_t worker = 0; run.lanes != NULL && worker < threads; worker++) {
        lane *own = &run.lanes[worker];
        if (own->error.status == KP_ERROR_MEMORY && own->arena.is_over) {
            (void)KP_FAIL_LIMIT(&own->error, "reading values this long",
                                ", or use fewer --threads");
        }
        if (own->error.status != KP_OK) {
            *error = own->error;
            status = error->status;
            feed->consumer_failed = true;
        }
        feed->rows += own->rows;
        kp_arena_free(&own->arena);
        kp_buffer_free(&own->scratch);
    }
    kp_buffer_free(&sql);
    free(run.lanes);
    free((void *)run.owners);
    return status;
}
