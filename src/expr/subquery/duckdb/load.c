#include "expr/subquery/duckdb/load.h"

#include "base/workers.h"
#include "expr/evaluate.h"
#include "expr/subquery/duckdb/carriers.h"
#include "expr/subquery/walk.h"

enum { BYTES_BETWEEN_FLUSHES = 8 << 20 };

typedef struct lane {
    alignas(KP_CACHE_LINE) duckdb_connection connection;
    duckdb_appender appender;
    duckdb_data_chunk chunk;
    kp_buffer packed;
    size_t bytes; /* that the appender holds, which no limit of DuckDB's counts */
} lane;

typedef struct loading {
    kp_expr_input *input;
    kp_arena arena;
    KP_VECTOR(size_t) selves; /* the numbers of the tables that are the container */
    bool *is_used;            /* by slot */
    kp_selection *selections;
    duckdb_logical_type *types; /* of r, and of each selection */
    size_t count;
    lane *lanes;
} loading;

static bool note_columns(void *context, kp_expr **place);

static bool note_query(loading *own, kp_query *query);

static bool note_table(loading *own, kp_table *table) {
    switch (table->kind) {
    case KP_TABLE_SELF:
        return KP_PUSH(own->selves, table->number);
    case KP_TABLE_QUERY:
        return note_query(own, table->query);
    default:
        return note_table(own, table->left) && note_table(own, table->right) &&
               (table->on == NULL || note_columns(own, &table->on));
    }
}

/* A star names every column, but most go unused. */
static bool note_query(loading *own, kp_query *query) {
    bool has_room = query->from == NULL || note_table(own, query->from);
    for (size_t index = 0; has_room && index < query->output_count; index++) {
        has_room = !query->outputs[index].is_used || note_columns(own, &query->outputs[index].expr);
    }
    kp_query rest = *query;
    rest.from = NULL;
    rest.output_count = 0;
    return has_room && kp_each_clause(&rest, note_columns, own);
}

static bool note_columns(void *context, kp_expr **place) {
    loading *own = context;
    const kp_expr *expr = *place;
    for (size_t index = 0; expr->kind == KP_EXPR_COLUMN && index < own->selves.count; index++) {
        if (own->selves.items[index] == expr->table) {
            own->is_used[expr->slot] = true;
        }
    }
    return kp_each_child(expr, note_columns, own) &&
           (!kp_is_subquery(expr) || note_query(own, expr->query));
}

static kp_status create_table(loading *own, const kp_expr *filter, kp_database *database,
                              kp_error *error) {
    const size_t named = own->input->columns.count;
    own->is_used = KP_NEW(&own->arena, bool, named);
    own->selections = KP_NEW(&own->arena, kp_selection, named + 1);
    duckdb_logical_type *types = KP_NEW(&own->arena, duckdb_logical_type, named + 1);
    KP_TRY_ALLOC(own->is_used != NULL && own->selections != NULL && types != NULL &&
                     KP_PUSH(own->selves, 0) && note_columns(own, (kp_expr **)&filter),
                 error);
    own->types = types;
    types[0] = kp_carrier_type(KP_CARRY_BIGINT);
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "CREATE TABLE container (r BIGINT");
    for (size_t slot = 0; slot < named; slot++) {
        if (own->is_used[slot]) {
            const kp_field *field = own->input->columns.items[slot];
            const kp_carrier carrier = kp_carrier_of(&field->type);
            own->selections[own->count++] = (kp_selection){field, KP_FORM_VALUE};
            types[own->count] = kp_carrier_type(carrier);
            kp_buffer_printf(&sql, ", c%zu %s", slot, kp_carrier_name(carrier));
        }
    }
    kp_buffer_add(&sql, ")");
    return kp_database_run(database, kp_arena_take(&own->arena, &sql), error);
}

static kp_status check_append(const lane *own, duckdb_state state, kp_error *error) {
    return state == DuckDBSuccess
               ? KP_OK
               : kp_database_failure(duckdb_appender_error(own->appender), error);
}

static kp_status append_chunk(lane *own, size_t count, kp_error *error) {
    duckdb_data_chunk_set_size(own->chunk, count);
    KP_TRY(check_append(own, duckdb_append_data_chunk(own->appender, own->chunk), error));
    duckdb_data_chunk_reset(own->chunk);
    if (own->bytes < BYTES_BETWEEN_FLUSHES) {
        return KP_OK;
    }
    own->bytes = 0;
    return check_append(own, duckdb_appender_flush(own->appender), error);
}

static kp_status append(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    const loading *all = context;
    lane *own = &all->lanes[worker];
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++) {
        for (size_t index = 0; index < all->count; index++) {
            const kp_type *type = &all->selections[index].field->type;
            const kp_value value = kp_column_value(&batch->columns[index], type, row);
            own->bytes += kp_size_in_full(type, &value);
            KP_TRY_ALLOC(kp_carry(duckdb_data_chunk_get_vector(own->chunk, 1 + index), count, type,
                                  &value, false, &own->packed),
                         error);
        }
        kp_row_id *ids = duckdb_vector_get_data(duckdb_data_chunk_get_vector(own->chunk, 0));
        ids[count++] = kp_batch_row(batch, row);
        if (own->bytes >= BYTES_BETWEEN_FLUSHES || row + 1 == batch->count) {
            KP_TRY(append_chunk(own, count, error));
            count = 0;
        }
    }
    return KP_OK;
}

/* A read takes at least one column, even when only the rows matter. */
static kp_status choose_any_column(loading *own, kp_error *error) {
    kp_source *source = own->input->source;
    if (source->column_count == 0 && source->methods->find_columns != NULL) {
        KP_TRY(source->methods->find_columns(source, NULL, error));
    }
    if (source->column_count == 0) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s has no columns for a subquery to read",
                       source->container->name);
    }
    own->selections[0] = (kp_selection){source->columns[0], KP_FORM_PRESENCE};
    return KP_OK;
}

static kp_status fill_table(loading *own, const kp_database *database, kp_error *error) {
    const size_t threads = own->input->source->setup.threads;
    for (size_t worker = 0; worker < threads; worker++) {
        lane *next = &own->lanes[worker];
        next->chunk = duckdb_create_data_chunk(own->types, own->count + 1);
        KP_TRY_ALLOC(next->chunk != NULL &&
                         duckdb_connect(database->instance, &next->connection) == DuckDBSuccess,
                     error);
        KP_TRY(check_append(
            next, duckdb_appender_create(next->connection, NULL, "container", &next->appender),
            error));
    }
    if (own->count == 0) {
        KP_TRY(choose_any_column(own, error));
    }
    const kp_read read = {own->selections, KP_MAX(own->count, 1), .consume = append,
                          .context = own};
    KP_TRY(own->input->read(own->input->context, "Reading for a subquery from", &read, error));
    for (size_t worker = 0; worker < threads; worker++) {
        const lane *next = &own->lanes[worker];
        KP_TRY(check_append(next, duckdb_appender_flush(next->appender), error));
    }
    return KP_OK;
}

kp_status kp_load_container(kp_expr_input *input, const kp_expr *filter, kp_database *database,
                            kp_error *error) {
    const size_t threads = input->source->setup.threads;
    loading own = {.input = input, .lanes = kp_workers_alloc(threads, sizeof(lane))};
    KP_TRY_ALLOC(own.lanes, error);
    kp_status status = create_table(&own, filter, database, error);
    status = status == KP_OK ? fill_table(&own, database, error) : status;
    for (size_t worker = 0; worker < threads; worker++) {
        lane *next = &own.lanes[worker];
        duckdb_appender_destroy(&next->appender);
        duckdb_disconnect(&next->connection);
        duckdb_destroy_data_chunk(&next->chunk);
        kp_buffer_free(&next->packed);
    }
    for (size_t index = 0; own.types != NULL && index <= own.count; index++) {
        duckdb_destroy_logical_type(&own.types[index]);
    }
    free(own.lanes);
    free(own.selves.items);
    kp_arena_free(&own.arena);
    return status;
}
