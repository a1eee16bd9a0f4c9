/* Each stage is a SELECT around the one before it. */
#include "expr/subquery/names.h"
#include "expr/subquery/writer.h"

#include <inttypes.h>

static void write_alias(kp_query_writer *writer, size_t table, size_t slot) {
    kp_buffer_printf(&writer->sql, " AS t%zu_c%zu, ", table, slot);
}

static void write_table(kp_query_writer *writer, const kp_table *table) {
    static const char *const joins[] = {
        [KP_JOIN_INNER] = " JOIN ",       [KP_JOIN_LEFT] = " LEFT JOIN ",
        [KP_JOIN_RIGHT] = " RIGHT JOIN ", [KP_JOIN_FULL] = " FULL JOIN ",
        [KP_JOIN_SEMI] = " SEMI JOIN ",   [KP_JOIN_ANTI] = " ANTI JOIN ",
    };
    if (table == NULL) {
        kp_write(writer, "(SELECT 1)");
    } else if (table->kind == KP_TABLE_SELF) {
        kp_dialect_self(writer, table->number);
    } else if (table->kind == KP_TABLE_QUERY) {
        kp_write_query(writer, table->query, KP_AS_TABLE);
    } else {
        kp_write(writer, "(");
        write_table(writer, table->left);
        kp_write(writer, joins[table->join]);
        write_table(writer, table->right);
        kp_write(writer, table->on != NULL ? " ON " : " ON TRUE");
        if (table->on != NULL) {
            kp_write_condition(writer, table->on);
        }
        kp_write(writer, ")");
    }
}

static void write_table_row(kp_query_writer *writer, const kp_table *table) {
    if (table == NULL) {
        kp_write(writer, "CAST(0 AS BIGINT)");
    } else if (table->kind != KP_TABLE_JOIN) {
        kp_buffer_printf(&writer->sql, "t%zu_r", table->number);
    } else if (!kp_join_shows_right(table)) {
        write_table_row(writer, table->left);
    } else {
        kp_dialect_begin_order(writer);
        write_table_row(writer, table->left);
        kp_dialect_end_key(writer, false, false);
        kp_write(writer, ", ");
        write_table_row(writer, table->right);
        kp_dialect_end_key(writer, false, false);
        kp_write(writer, ")");
    }
}

void kp_write_row(kp_query_writer *writer, const kp_stage *stage) {
    const kp_query *query = writer->query;
    if (stage == NULL && query->distinct.exists) {
        kp_buffer_printf(&writer->sql, "t%zu_r", query->distinct.number);
    } else if (stage != &query->grouping && query->grouping.exists) {
        kp_buffer_printf(&writer->sql, "t%zu_r", query->grouping.number);
    } else {
        write_table_row(writer, query->from);
    }
}

static void write_groups(kp_query_writer *writer, const kp_stage *stage) {
    kp_write(writer, "(SELECT ");
    for (size_t index = 0; index < stage->keys.count; index++) {
        kp_dialect_key(writer, stage->keys.items[index]);
        write_alias(writer, stage->number, index);
    }
    for (size_t index = 0; index < stage->calls.count; index++) {
        kp_dialect_aggregate(writer, stage->calls.items[index]);
        write_alias(writer, stage->number, stage->keys.count + index);
    }
    kp_write(writer, "min(");
    kp_write_row(writer, stage);
    kp_buffer_printf(&writer->sql, ") AS t%zu_r FROM ", stage->number);
    kp_write_input(writer, stage);
    for (size_t index = 0; index < stage->keys.count; index++) {
        kp_buffer_printf(&writer->sql, "%s%zu", index == 0 ? " GROUP BY " : ", ", index + 1);
    }
    kp_write(writer, ")");
}

/* WHERE on the tables, or HAVING on the groups. Later clauses may count on it not to fail. */
static void write_kept(kp_query_writer *writer, const kp_expr *condition, bool of_groups,
                       bool fences) {
    kp_write(writer, condition != NULL ? "(SELECT * FROM " : "");
    if (of_groups) {
        write_groups(writer, &writer->query->grouping);
    } else {
        write_table(writer, writer->query->from);
    }
    if (condition != NULL) {
        kp_write(writer, " WHERE ");
        kp_write_condition(writer, condition);
        if (fences) {
            kp_dialect_fence(writer);
        }
        kp_write(writer, ")");
    }
}

void kp_write_input(kp_query_writer *writer, const kp_stage *stage) {
    const kp_query *query = writer->query;
    if (kp_writer_stopped(writer)) {
        return;
    }
    if (stage == NULL && query->distinct.exists) {
        write_groups(writer, &query->distinct);
    } else if ((stage == NULL || stage == &query->distinct) && query->windowing.exists) {
        kp_dialect_windows(writer);
    } else if (stage != &query->grouping && query->grouping.exists) {
        write_kept(writer, query->having, true, query->is_derived);
    } else {
        write_kept(writer, query->where, false, query->is_derived || query->having != NULL);
    }
}

void kp_write_sort_keys(kp_query_writer *writer, kp_sort_keys keys) {
    for (size_t index = 0; index < keys.count; index++) {
        const kp_sort_key *key = &keys.items[index];
        kp_dialect_key(writer, key->expr);
        kp_buffer_printf(&writer->sql, " %s NULLS %s, ", key->descends ? "DESC" : "ASC",
                         key->nulls_first ? "FIRST" : "LAST");
    }
}

/* The order of a derived table shows in the ties of the query around it. */
static void write_result_row(kp_query_writer *writer, const kp_query *query) {
    if (query->order.count == 0) {
        kp_write_row(writer, NULL);
        return;
    }
    kp_dialect_begin_order(writer);
    for (size_t index = 0; index < query->order.count; index++) {
        const kp_sort_key *key = &query->order.items[index];
        kp_dialect_key(writer, key->expr);
        kp_dialect_end_key(writer, key->descends, key->nulls_first);
        kp_write(writer, ", ");
    }
    kp_write_row(writer, NULL);
    kp_dialect_end_key(writer, false, false);
    kp_write(writer, ")");
}

static void write_limit(kp_query_writer *writer, const kp_query *query) {
    kp_write(writer, " ORDER BY ");
    kp_write_sort_keys(writer, query->order);
    kp_write_row(writer, NULL);
    if (query->limit != NULL) {
        kp_buffer_printf(&writer->sql, " LIMIT %" PRId64, query->limit->value.integer);
    }
    if (query->offset != NULL) {
        kp_buffer_printf(&writer->sql, " OFFSET %" PRId64, query->offset->value.integer);
    }
}

void kp_write_query(kp_query_writer *writer, const kp_query *query, kp_output_form form) {
    const kp_query *outer = writer->query;
    writer->query = query;
    kp_write(writer, "(SELECT ");
    const char *separator = "";
    for (size_t index = 0; index < query->output_count; index++) {
        if (query->outputs[index].is_used) {
            kp_write(writer, separator);
            (form == KP_AS_KEYS ? kp_dialect_key : kp_dialect_value)(writer,
                                                                     query->outputs[index].expr);
            kp_buffer_printf(&writer->sql, " AS t%zu_c%zu", query->number, index);
            separator = ", ";
        }
    }
    if (form == KP_AS_TABLE) {
        kp_write(writer, separator);
        write_result_row(writer, query);
        kp_buffer_printf(&writer->sql, " AS t%zu_r", query->number);
    }
    kp_write(writer, " FROM ");
    kp_write_input(writer, NULL);
    if (query->limit != NULL || query->offset != NULL) {
        write_limit(writer, query);
    }
    kp_write(writer, ")");
    writer->query = outer;
}

void kp_write_filter(kp_query_writer *writer, const kp_expr *filter) {
    kp_write(writer, "SELECT t0_r FROM ");
    kp_dialect_self(writer, 0);
    kp_write(writer, " WHERE ");
    kp_write_condition(writer, filter);
}
