/* A subquery as Spark SQL. Each of its stages is a SELECT around the one before it. */
#include "expr/subquery/names.h"
#include "sql/spark/condition.h"

#include <inttypes.h>

typedef struct rows {
    const char *from;
    const char *order; /* a value that sorts them */
} rows;

static const char *write_query(kp_spark_writer *writer, const kp_query *query, bool is_table);

static rows numbered(kp_spark_sql *sql, const char *from, size_t number) {
    return (rows){from, kp_sparkf(sql, "t%zu_r", number)};
}

static rows write_self(kp_spark_writer *writer, size_t number) {
    const kp_expr_input *input = writer->input;
    const kp_remote *remote = input->source->remote;
    kp_buffer list = {0};
    for (size_t slot = 0; slot < input->columns.count; slot++) {
        kp_buffer_printf(&list, "%s AS t%zu_c%zu, ",
                         kp_remote_column_of(input->columns.items[slot])->value_sql, number, slot);
    }
    const char *from = kp_sparkf(writer->sql, "(SELECT %sstruct(%s) AS t%zu_r FROM %s AS t)",
                                 kp_spark_take(writer->sql, &list),
                                 remote->order != NULL ? remote->order : "0", number, remote->from);
    return numbered(writer->sql, from, number);
}

static rows write_table(kp_spark_writer *writer, const kp_table *table) {
    static const char *const joins[] = {
        [KP_JOIN_INNER] = "INNER", [KP_JOIN_LEFT] = "LEFT",      [KP_JOIN_RIGHT] = "RIGHT",
        [KP_JOIN_FULL] = "FULL",   [KP_JOIN_SEMI] = "LEFT SEMI", [KP_JOIN_ANTI] = "LEFT ANTI"};
    kp_spark_sql *sql = writer->sql;
    if (table == NULL) {
        return (rows){"(SELECT 0 AS only_row)", "only_row"};
    }
    if (table->kind == KP_TABLE_SELF) {
        return write_self(writer, table->number);
    }
    if (table->kind == KP_TABLE_QUERY) {
        return numbered(sql, write_query(writer, table->query, true), table->number);
    }
    const rows left = write_table(writer, table->left);
    const rows right = write_table(writer, table->right);
    return (rows){kp_sparkf(sql, "(%s %s JOIN %s ON %s)", left.from, joins[table->join], right.from,
                            table->on != NULL ? kp_spark_value(writer, table->on) : "TRUE"),
                  kp_join_shows_right(table)
                      ? kp_sparkf(sql, "struct(%s, %s)", left.order, right.order)
                      : left.order};
}

static rows keep(kp_spark_writer *writer, rows input, const kp_expr *condition) {
    if (condition != NULL) {
        input.from = kp_sparkf(writer->sql, "(SELECT * FROM %s WHERE %s)", input.from,
                               kp_spark_value(writer, condition));
    }
    return input;
}

static bool takes_an_end(const kp_expr *call) {
    return kp_expr_calls(call, "first") || kp_expr_calls(call, "last");
}

static const char *write_aggregate(kp_spark_writer *writer, const kp_expr *call,
                                   const char *order) {
    kp_spark_sql *sql = writer->sql;
    const char *args = kp_spark_values(writer, call->args, call->count, ", ");
    const char *text =
        kp_sparkf(sql, "%s(%s%s)", call->name, call->is_distinct ? "DISTINCT " : "", args);
    if (takes_an_end(call)) {
        const char *place =
            call->ignores_nulls ? kp_sparkf(sql, "if(%s IS NULL, NULL, %s)", args, order) : order;
        text = kp_sparkf(sql, "%s(%s, %s)", kp_expr_calls(call, "first") ? "min_by" : "max_by",
                         args, place);
    }
    return call->condition != NULL ? kp_sparkf(sql, "%s FILTER (WHERE %s)", text,
                                               kp_spark_value(writer, call->condition))
                                   : text;
}

static rows group(kp_spark_writer *writer, rows input, const kp_stage *stage) {
    kp_spark_sql *sql = writer->sql;
    if (!stage->exists) {
        return input;
    }
    kp_buffer keys = {0};
    kp_buffer names = {0};
    kp_buffer calls = {0};
    for (size_t index = 0; index < stage->keys.count; index++) {
        const char *name = kp_sparkf(sql, "t%zu_c%zu", stage->number, index);
        kp_buffer_printf(&keys, ", %s AS %s", kp_spark_value(writer, stage->keys.items[index]),
                         name);
        kp_spark_list(&names, ", ", name);
    }
    for (size_t index = 0; index < stage->calls.count; index++) {
        kp_buffer_printf(&calls, "%s AS t%zu_c%zu, ",
                         write_aggregate(writer, stage->calls.items[index], input.order),
                         stage->number, stage->keys.count + index);
    }
    const char *by = kp_spark_take(sql, &names);
    const bool has_keys = stage->keys.count > 0;
    const char *from =
        kp_sparkf(sql, "(SELECT %s%s%smin(%s) AS t%zu_r FROM (SELECT *%s FROM %s)%s%s)", by,
                  has_keys ? ", " : "", kp_spark_take(sql, &calls), input.order, stage->number,
                  kp_spark_take(sql, &keys), input.from, has_keys ? " GROUP BY " : "", by);
    return numbered(sql, from, stage->number);
}

/* `ties` may be NULL. */
static const char *write_order(kp_spark_writer *writer, kp_sort_keys keys, const char *ties) {
    kp_buffer list = {0};
    for (const kp_sort_key *key = keys.items; key < keys.items + keys.count; key++) {
        kp_spark_list(&list, ", ",
                      kp_sparkf(writer->sql, "%s %s NULLS %s", kp_spark_value(writer, key->expr),
                                key->descends ? "DESC" : "ASC",
                                key->nulls_first ? "FIRST" : "LAST"));
    }
    if (ties != NULL) {
        kp_spark_list(&list, ", ", ties);
    }
    const char *order = kp_spark_take(writer->sql, &list);
    return order[0] != '\0' ? kp_sparkf(writer->sql, " ORDER BY %s", order) : "";
}

static const char *write_bound(kp_spark_writer *writer, kp_frame_bound bound) {
    static const char *const words[] = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW",
                                        " FOLLOWING", "UNBOUNDED FOLLOWING"};
    const bool has_offset = bound.kind == KP_PRECEDING || bound.kind == KP_FOLLOWING;
    return kp_sparkf(writer->sql, "%s%s", has_offset ? kp_spark_value(writer, bound.offset) : "",
                     words[bound.kind]);
}

static const char *write_window(kp_spark_writer *writer, const kp_expr *call, const char *order) {
    kp_spark_sql *sql = writer->sql;
    const kp_window_spec *window = call->window;
    const bool ranks = strstr(call->name, "rank") != NULL || kp_expr_calls(call, "cume_dist");
    const bool counts_rows = kp_expr_calls(call, "row_number") || kp_expr_calls(call, "ntile") ||
                             kp_expr_calls(call, "lag") || kp_expr_calls(call, "lead");
    const bool picks = takes_an_end(call) || kp_expr_calls(call, "nth_value");
    const bool spans_all = window->frame == KP_FRAME_DEFAULT
                               ? window->order.count == 0
                               : window->first.kind == KP_UNBOUNDED_PRECEDING &&
                                     window->last.kind == KP_UNBOUNDED_FOLLOWING;
    const bool is_by_rows = window->frame == KP_FRAME_ROWS || spans_all;
    const bool takes_start =
        kp_expr_calls(call, "first") && !call->ignores_nulls && window->frame == KP_FRAME_DEFAULT;
    if (picks && !is_by_rows && !takes_start) {
        writer->obstacle = kp_sparkf(sql, "%s() over a window without ROWS", call->name);
    }
    const char *frame = "";
    if (!ranks && !counts_rows && spans_all) {
        frame = " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
    } else if (!ranks && !counts_rows && window->frame != KP_FRAME_DEFAULT) {
        frame = kp_sparkf(sql, " %s BETWEEN %s AND %s", is_by_rows ? "ROWS" : "RANGE",
                          write_bound(writer, window->first), write_bound(writer, window->last));
    }
    const bool breaks_ties = !ranks && (counts_rows || picks || is_by_rows);
    return kp_sparkf(
        sql, "%s(%s)%s OVER (%s%s%s%s)", call->name,
        kp_spark_values(writer, call->args, call->count, ", "),
        call->ignores_nulls ? " IGNORE NULLS" : "",
        window->partition.count > 0 ? "PARTITION BY " : "",
        kp_spark_values(writer, window->partition.items, window->partition.count, ", "),
        write_order(writer, window->order, breaks_ties ? order : NULL), frame);
}

static rows add_windows(kp_spark_writer *writer, rows input, const kp_stage *stage) {
    if (stage->exists) {
        kp_buffer list = {0};
        for (size_t index = 0; index < stage->calls.count; index++) {
            kp_buffer_printf(&list, ", %s AS t%zu_c%zu",
                             write_window(writer, stage->calls.items[index], input.order),
                             stage->number, index);
        }
        input.from = kp_sparkf(writer->sql, "(SELECT *%s FROM %s)",
                               kp_spark_take(writer->sql, &list), input.from);
    }
    return input;
}

static const char *write_count(kp_spark_sql *sql, const char *word, const kp_expr *count) {
    return count != NULL ? kp_sparkf(sql, " %s %" PRId64, word, count->value.integer) : "";
}

static const char *write_query(kp_spark_writer *writer, const kp_query *query, bool is_table) {
    kp_spark_sql *sql = writer->sql;
    rows input = keep(writer, write_table(writer, query->from), query->where);
    input = keep(writer, group(writer, input, &query->grouping), query->having);
    input = group(writer, add_windows(writer, input, &query->windowing), &query->distinct);
    const char *order = write_order(writer, query->order, input.order);
    if (query->limit != NULL || query->offset != NULL) {
        input.from = kp_sparkf(sql, "(SELECT * FROM %s%s%s%s)", input.from, order,
                               write_count(sql, "LIMIT", query->limit),
                               write_count(sql, "OFFSET", query->offset));
    }
    kp_buffer list = {0};
    for (size_t index = 0; index < query->output_count; index++) {
        if (query->outputs[index].is_used) {
            kp_spark_list(&list, ", ",
                          kp_sparkf(sql, "%s AS t%zu_c%zu",
                                    kp_spark_value(writer, query->outputs[index].expr),
                                    query->number, index));
        }
    }
    if (is_table) {
        /* The order of a derived table shows in the ties of the query around it. */
        const char *place =
            query->order.count > 0 ? kp_sparkf(sql, "row_number() OVER (%s)", order) : input.order;
        kp_spark_list(&list, ", ", kp_sparkf(sql, "%s AS t%zu_r", place, query->number));
    }
    const char *outputs = kp_spark_take(sql, &list);
    return kp_sparkf(sql, "(SELECT %s FROM %s)", outputs[0] != '\0' ? outputs : "1", input.from);
}

const char *kp_spark_subquery(kp_spark_writer *writer, const kp_expr *subquery) {
    const char *query = write_query(writer, subquery->query, false);
    if (subquery->use == KP_SUBQUERY_IN) {
        return kp_sparkf(writer->sql, "((%s) IN %s)",
                         kp_spark_values(writer, subquery->args, subquery->count, ", "), query);
    }
    return subquery->use == KP_SUBQUERY_EXISTS ? kp_sparkf(writer->sql, "(EXISTS %s)", query)
                                               : query;
}
