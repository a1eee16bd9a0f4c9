#include "expr/subquery/duckdb/udfs.h"

#include <stdio.h>

/* What one of DuckDB's threads borrows for a call. */
typedef struct kp_udf_lane {
    struct kp_udf_lane *next;
    kp_evaluation run;
    kp_arena columns;
    kp_buffer packed;
    kp_error error;
} lane;

/* DuckDB tries constants ahead and forgives their failures, so all are kept, each with a label. */
typedef struct kp_udf_failure {
    struct kp_udf_failure *earlier;
    size_t number;
    char label[48];
    kp_failure_place place;
    kp_error error;
} failure;

void kp_udf_begin(kp_query_writer *writer, kp_udf udf) {
    kp_buffer_printf(&writer->sql, "kp_udf%d(%zu", (int)kp_carrier_of(&udf.expr->type),
                     writer->udfs->all.count);
    writer->sql.failed |= !KP_PUSH(writer->udfs->all, udf);
}

static kp_status compute(const kp_udf *udf, lane *own, duckdb_data_chunk input,
                         duckdb_vector output) {
    const size_t count = duckdb_data_chunk_get_size(input);
    kp_arena_reset(&own->columns);
    kp_column *columns = KP_NEW(&own->columns, kp_column, udf->inputs.count);
    KP_TRY_ALLOC(columns, &own->error);
    for (size_t index = 0; index < udf->inputs.count; index++) {
        KP_TRY_ALLOC(kp_carried_column(duckdb_data_chunk_get_vector(input, 1 + index), count,
                                       &udf->inputs.items[index]->type, &own->columns,
                                       &columns[index]),
                     &own->error);
    }
    kp_evaluation *run = &own->run;
    run->columns = columns;
    size_t bytes = 0;
    for (size_t row = 0; row < count; row++) {
        kp_evaluation_move_to(run, row);
        kp_value value = {0};
        KP_TRY(kp_evaluate(run, udf->expr, &value));
        bytes += kp_size_in_full(&udf->expr->type, &value);
        if (bytes > run->arena.most) {
            return KP_DECLINE(
                run, udf->expr,
                "beside a subquery, the values of %d rows are held at once, and these need more "
                "memory than the limit allows; make them shorter, or raise --memory-limit",
                KP_BATCH_ROWS);
        }
        KP_TRY_ALLOC(
            kp_carry(output, run->row, &udf->expr->type, &value, udf->is_key, &own->packed),
            &own->error);
    }
    return KP_OK;
}

static kp_row_id row_of(const kp_udf *udf, duckdb_data_chunk input, size_t row) {
    if (!udf->has_row) {
        return KP_NO_ROW;
    }
    duckdb_vector ids = duckdb_data_chunk_get_vector(input, 1 + udf->inputs.count);
    return duckdb_validity_row_is_valid(duckdb_vector_get_validity(ids), row)
               ? ((const kp_row_id *)duckdb_vector_get_data(ids))[row]
               : KP_NO_ROW;
}

/* Returns the message for DuckDB. The lock is held. */
static const char *keep_failure(kp_udfs *udfs, const lane *own, kp_row_id row) {
    failure *kept = own->error.status != KP_ERROR_MEMORY ? malloc(sizeof *kept) : NULL;
    if (kept == NULL) {
        return "Out of Memory";
    }
    *kept = (failure){.earlier = udfs->failures,
                      .number = udfs->failures != NULL ? udfs->failures->number + 1 : 0,
                      .place = {own->run.failed, row},
                      .error = own->error};
    (void)snprintf(kept->label, sizeof kept->label, "udf failure %zu.", kept->number);
    udfs->failures = kept;
    return kept->label;
}

static lane *borrow_lane(kp_udfs *udfs) {
    pthread_mutex_lock(&udfs->lock);
    lane *own = udfs->idle;
    udfs->idle = own != NULL ? own->next : NULL;
    pthread_mutex_unlock(&udfs->lock);
    if (own == NULL && (own = calloc(1, sizeof *own)) != NULL) {
        kp_evaluation_start(&own->run, udfs->input, &own->error);
    }
    return own;
}

static void call_udf(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    if (duckdb_data_chunk_get_size(input) == 0) {
        return;
    }
    kp_udfs *udfs = duckdb_scalar_function_get_extra_info(info);
    const int32_t *numbers = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    const kp_udf *udf = &udfs->all.items[numbers[0]];
    lane *own = borrow_lane(udfs);
    if (own == NULL) {
        duckdb_scalar_function_set_error(info, "Out of Memory");
        return;
    }
    own->run.row = 0;
    const kp_status status = compute(udf, own, input, output);
    pthread_mutex_lock(&udfs->lock);
    if (status != KP_OK) {
        duckdb_scalar_function_set_error(info,
                                         keep_failure(udfs, own, row_of(udf, input, own->run.row)));
    }
    own->next = udfs->idle;
    udfs->idle = own;
    pthread_mutex_unlock(&udfs->lock);
}

bool kp_udfs_register(kp_udfs *udfs, duckdb_connection connection) {
    duckdb_state state = DuckDBSuccess;
    duckdb_logical_type any = duckdb_create_logical_type(DUCKDB_TYPE_ANY);
    for (int carrier = 0; state == DuckDBSuccess && carrier < KP_CARRIER_COUNT; carrier++) {
        char name[32];
        (void)snprintf(name, sizeof name, "kp_udf%d", carrier);
        duckdb_logical_type result = kp_carrier_type((kp_carrier)carrier);
        duckdb_scalar_function function = duckdb_create_scalar_function();
        duckdb_scalar_function_set_name(function, name);
        duckdb_scalar_function_set_varargs(function, any);
        duckdb_scalar_function_set_return_type(function, result);
        duckdb_scalar_function_set_special_handling(function);
        duckdb_scalar_function_set_extra_info(function, udfs, NULL);
        duckdb_scalar_function_set_function(function, call_udf);
        state = duckdb_register_scalar_function(connection, function);
        duckdb_destroy_scalar_function(&function);
        duckdb_destroy_logical_type(&result);
    }
    duckdb_destroy_logical_type(&any);
    return state == DuckDBSuccess;
}

bool kp_udfs_explain(const kp_udfs *udfs, const char *message, kp_failure_place *place,
                     kp_error *error) {
    for (const failure *kept = udfs->failures; kept != NULL; kept = kept->earlier) {
        if (strstr(message, kept->label) != NULL) {
            *place = kept->place;
            *error = kept->error;
            return true;
        }
    }
    return false;
}

void kp_udfs_free(kp_udfs *udfs) {
    while (udfs->idle != NULL) {
        lane *own = udfs->idle;
        udfs->idle = own->next;
        kp_evaluation_free(&own->run);
        kp_arena_free(&own->columns);
        kp_buffer_free(&own->packed);
        free(own);
    }
    while (udfs->failures != NULL) {
        failure *kept = udfs->failures;
        udfs->failures = kept->earlier;
        free(kept);
    }
    free(udfs->all.items);
    pthread_mutex_destroy(&udfs->lock);
}
