#include "expr/subquery/duckdb/write_aggregates.h"

#include "expr/subquery/duckdb/udfs.h"

/* DuckDB computes the arguments for every row, and Spark only for those that pass FILTER. */
static void write_argument(kp_query_writer *writer, const kp_expr *call, size_t index,
                           bool as_key) {
    if (call->condition != NULL) {
        kp_write(writer, "CASE WHEN ");
        kp_dialect_value(writer, call->condition);
        kp_write(writer, " THEN ");
    }
    (as_key || call->is_distinct ? kp_dialect_key : kp_dialect_value)(writer, call->args[index]);
    kp_write(writer, call->condition != NULL ? " END" : "");
}

/* Closes the call, for the rows in which the arguments from `first_needed` on are not NULL. */
static void write_end(kp_query_writer *writer, kp_gathering how, size_t first_needed,
                      size_t count) {
    kp_buffer_printf(&writer->sql, ") FILTER (WHERE %s", how.guard != NULL ? how.guard : "TRUE");
    if (how.call->condition != NULL) {
        kp_write(writer, " AND ");
        kp_dialect_value(writer, how.call->condition);
    }
    for (size_t index = first_needed; index < first_needed + count; index++) {
        kp_write(writer, " AND ");
        write_argument(writer, how.call, index, false);
        kp_write(writer, " IS NOT NULL");
    }
    kp_write(writer, ")");
    if (how.is_over) {
        kp_write_over(writer, how.call->window, true, false);
    }
}

/* One that skips NULLs by itself. */
static void write_plain(kp_query_writer *writer, kp_gathering how, const char *name) {
    kp_buffer_printf(&writer->sql, "%s(%s", name, how.call->is_distinct ? "DISTINCT " : "");
    write_argument(writer, how.call, 0, false);
    kp_write(writer, ")");
    if (how.is_over) {
        kp_write_over(writer, how.call->window, true, false);
    }
}

static void write_count(kp_query_writer *writer, kp_gathering how) {
    const kp_expr *call = how.call;
    if (call->count == 1) {
        write_plain(writer, how, "count");
        return;
    }
    kp_write(writer, call->is_distinct ? "count(DISTINCT row(" : "count(*");
    for (size_t index = 0; call->is_distinct && index < call->count; index++) {
        write_argument(writer, call, index, true);
        kp_write(writer, index + 1 < call->count ? ", " : ")");
    }
    write_end(writer, how, 0, call->count);
}

/* first, last, min_by and max_by each take the value from the row that comes first in some order.
 */
static void write_pick(kp_query_writer *writer, kp_gathering how) {
    const kp_expr *call = how.call;
    const bool backwards = !kp_expr_calls(call, "first");
    kp_write(writer, "arg_min_null(");
    write_argument(writer, call, 0, false);
    kp_write(writer, ", ");
    kp_dialect_begin_order(writer);
    if (call->count == 2) {
        write_argument(writer, call, 1, true);
        kp_dialect_end_key(writer, kp_expr_calls(call, "max_by"), false);
        kp_write(writer, ", ");
    }
    for (size_t index = 0; call->window != NULL && index < call->window->order.count; index++) {
        const kp_sort_key *key = &call->window->order.items[index];
        kp_dialect_key(writer, key->expr);
        kp_dialect_end_key(writer, key->descends != backwards, key->nulls_first != backwards);
        kp_write(writer, ", ");
    }
    kp_write_row(writer, how.stage);
    kp_dialect_end_key(writer, backwards, false);
    kp_write(writer, ")");
    write_end(writer, how, call->count - 1, call->count == 2 || call->ignores_nulls);
}

static void write_every_value(kp_query_writer *writer, kp_gathering how) {
    const kp_expr *call = how.call;
    kp_write(writer, call->is_distinct ? "list(DISTINCT " : "list(");
    const size_t start = writer->sql.size;
    write_argument(writer, call, 0, false);
    /* DISTINCT can only be ordered by the very same text. */
    const char *argument =
        kp_arena_text(&writer->arena, (kp_text){kp_buffer_text(&writer->sql).data + start,
                                                writer->sql.size - start});
    writer->sql.failed |= argument == NULL;
    kp_write(writer, " ORDER BY ");
    if (call->is_distinct && argument != NULL) {
        kp_write(writer, argument);
    } else {
        kp_write_sort_keys(writer, call->window != NULL ? call->window->order : (kp_sort_keys){0});
        kp_write_row(writer, how.stage);
    }
    write_end(writer, how, 0, 1);
}

/* A UDF for the call's body, with inputs of these types in place of its first arguments. */
static void begin_finish(kp_query_writer *writer, const kp_expr *call, const kp_type *types,
                         size_t count) {
    kp_expr *finish =
        kp_expr_new(&writer->arena, KP_EXPR_CALL, call->span, KP_MAX(count, call->count));
    bool has_room = finish != NULL;
    for (size_t index = 0; has_room && index < finish->count; index++) {
        finish->args[index] =
            index < count
                ? kp_expr_column(&writer->arena, &(kp_expr){.type = types[index]}, 0, index)
                : call->args[index];
        has_room = finish->args[index] != NULL;
    }
    if (!has_room) {
        writer->sql.failed = true;
        return;
    }
    finish->name = call->name;
    finish->type = call->type;
    finish->function = call->function;
    finish->body = call->body;
    kp_udf_begin(writer, (kp_udf){finish, .inputs = {finish->args, count}});
    kp_write(writer, ", ");
}

static void write_finished(kp_query_writer *writer, kp_gathering how) {
    static const kp_type real = {.kind = KP_TYPE_DOUBLE};
    const kp_expr *call = how.call;
    if (kp_needs_every_value(call)) {
        begin_finish(writer, call, &(kp_type){KP_TYPE_ARRAY, .members = &real, .member_count = 1},
                     1);
        write_every_value(writer, how);
    } else {
        const kp_type types[] = {kp_decimal_type(KP_MOST_PRECISION, call->args[0]->type.scale),
                                 KP_TYPE(BIGINT)};
        begin_finish(writer, call, types, KP_COUNT(types));
        write_plain(writer, how, "sum");
        kp_write(writer, ", ");
        write_plain(writer, how, "count");
    }
    kp_write(writer, ")");
}

void kp_write_aggregate(kp_query_writer *writer, kp_gathering how) {
    static const char *const same_in_duckdb[] = {"min", "max", "bool_and", "bool_or"};
    for (size_t index = 0; index < KP_COUNT(same_in_duckdb); index++) {
        if (kp_expr_calls(how.call, same_in_duckdb[index])) {
            write_plain(writer, how, same_in_duckdb[index]);
            return;
        }
    }
    if (how.call->body != NULL) {
        write_finished(writer, how);
    } else if (kp_expr_calls(how.call, "count")) {
        write_count(writer, how);
    } else if (kp_expr_calls(how.call, "count_if")) {
        kp_write(writer, "CAST(coalesce(");
        write_plain(writer, how, "count_if");
        kp_write(writer, ", 0) AS BIGINT)");
    } else {
        write_pick(writer, how);
    }
}

void kp_dialect_aggregate(kp_query_writer *writer, const kp_expr *call) {
    kp_write_aggregate(writer, (kp_gathering){call, .stage = &writer->query->grouping});
}
