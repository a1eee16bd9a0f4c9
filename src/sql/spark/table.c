#include "sql/spark/table.h"

#include "model/spark_type.h"
#include "sql/spark/schema.h"

/* SQL that was cut short for lack of memory is never sent. */
static kp_status call_driver(kp_source *source, kp_spark_call *call, kp_error *error) {
    kp_spark_table *table = kp_spark_of(source);
    if (table->sql.failed) {
        json_decref(call->request);
        return KP_FAIL_MEMORY(error);
    }
    const kp_status status = kp_spark_session_call(table->session, &source->setup, call, error);
    if (status == KP_ERROR_DATA) {
        kp_error_prefix(error, "%s, on Spark: ", source->remote->label);
    }
    return status;
}

kp_status kp_spark_request(kp_source *source, json_t *request, const json_t **answer,
                           kp_error *error) {
    kp_spark_call call = {.request = request};
    KP_TRY(call_driver(source, &call, error));
    if (answer != NULL) {
        *answer = call.answer;
    }
    return KP_OK;
}

kp_status kp_spark_query(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                         kp_error *error) {
    kp_spark_call call = {json_pack("{ss ss}", "op", "query", "sql", sql), take, context, NULL};
    return call_driver(source, &call, error);
}

typedef struct kept_row {
    kp_arena *arena;
    kp_text *cells;
    size_t count;
} kept_row;

static kp_status keep_row(void *context, const kp_text *cells, kp_error *error) {
    const kept_row *kept = context;
    for (size_t index = 0; index < kept->count; index++) {
        if (cells[index].data != NULL) {
            kept->cells[index] =
                (kp_text){kp_arena_text(kept->arena, cells[index]), cells[index].size};
            KP_TRY_ALLOC(kept->cells[index].data, error);
        }
    }
    return KP_OK;
}

kp_status kp_spark_query_row(kp_source *source, const char *sql, kp_text *cells, size_t count,
                             kp_error *error) {
    memset(cells, 0, count * sizeof *cells);
    return kp_spark_query(source, sql, keep_row, &(kept_row){&source->arena, cells, count}, error);
}

kp_status kp_spark_pin(kp_source *source, kp_spark_pins which, kp_error *error) {
    return kp_spark_request(
        source, json_pack("{ss so}", "op", "pin", "settings", kp_spark_pinned(which)), NULL, error);
}

kp_status kp_spark_take_view(kp_source *source, const json_t *answer, kp_spark_view *view,
                             kp_error *error) {
    const char *name = json_string_value(json_object_get(answer, "view"));
    view->name = name != NULL ? kp_arena_string(&source->arena, name) : NULL;
    KP_TRY_ALLOC(view->name != NULL && kp_spark_schema_read(json_object_get(answer, "schema"),
                                                            &source->arena, &view->row),
                 error);
    kp_spark_type_mark_collated(json_object_get(answer, "schema"), &view->row);
    return KP_OK;
}
