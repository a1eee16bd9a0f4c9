/* Values in DuckDB's SQL. All but columns and subqueries are UDFs, even literals, so nothing
 * that a user wrote is ever in the text. */
#include "expr/subquery/duckdb/udfs.h"

void kp_dialect_self(kp_query_writer *writer, size_t number) {
    kp_buffer_printf(&writer->sql, "(SELECT COLUMNS('.+') AS 't%zu_\\0' FROM container)", number);
}

void kp_dialect_begin_order(kp_query_writer *writer) {
    kp_write(writer, "create_sort_key(");
}

void kp_dialect_end_key(kp_query_writer *writer, bool descends, bool nulls_first) {
    kp_buffer_printf(&writer->sql, ", '%s NULLS %s'", descends ? "DESC" : "ASC",
                     nulls_first ? "FIRST" : "LAST");
}

void kp_dialect_fence(kp_query_writer *writer) {
    kp_write(writer, " OFFSET 0");
}

static bool has_self(const kp_table *table, size_t number) {
    if (table == NULL || table->kind != KP_TABLE_JOIN) {
        return table != NULL && table->kind == KP_TABLE_SELF && table->number == number;
    }
    return has_self(table->left, number) || has_self(table->right, number);
}

typedef struct cutting {
    kp_arena *arena;
    kp_exprs inputs;
    kp_buffer negations; /* a byte for each input */
    bool is_negated;
} cutting;

static bool cut_input(cutting *own, kp_expr **place) {
    const bool is_negated = own->is_negated && kp_is_subquery(*place);
    size_t slot = 0;
    while (slot < own->inputs.count && !(kp_expr_equal(own->inputs.items[slot], *place) &&
                                         own->negations.data[slot] == is_negated)) {
        slot++;
    }
    if (slot == own->inputs.count) {
        kp_buffer_add_byte(&own->negations, (char)is_negated);
        if (own->negations.failed || !kp_exprs_add(own->arena, &own->inputs, *place)) {
            return false;
        }
    }
    *place = kp_expr_column(own->arena, *place, 0, slot);
    return *place != NULL;
}

/* Whether a NOT applies to the node's arguments. Spark turns `x = false` into `NOT x`. */
static bool negates_arguments(const kp_expr *expr, bool is_negated) {
    const bool equates =
        kp_expr_calls(expr, "=") || (kp_expr_calls(expr, "in") && expr->count == 2);
    for (size_t side = 0; (equates || kp_expr_calls(expr, "!=")) && side < 2; side++) {
        const kp_expr *truth = expr->args[side];
        if (kp_expr_is_constant(truth) && truth->type.kind == KP_TYPE_BOOLEAN) {
            return is_negated != (equates != (truth->value.integer != 0));
        }
    }
    if (kp_expr_calls(expr, "not")) {
        return !is_negated;
    }
    return is_negated && (kp_expr_calls(expr, "and") || kp_expr_calls(expr, "or"));
}

/* Makes a copy of the tree that has the UDF's inputs for its columns. */
static bool cut(void *context, kp_expr **place) {
    cutting *own = context;
    const kp_expr *expr = *place;
    if (expr->kind == KP_EXPR_COLUMN || kp_is_subquery(expr)) {
        return cut_input(own, place);
    }
    if (expr->count == 0) {
        return true;
    }
    const bool was_negated = own->is_negated;
    own->is_negated = negates_arguments(expr, was_negated);
    *place = kp_expr_copy(own->arena, expr);
    const bool has_room = *place != NULL && kp_each_child(*place, cut, own);
    own->is_negated = was_negated;
    return has_room;
}

/* The table of the container that all the columns are from, in the query being written; or else
 * SIZE_MAX. The id of a row further out would make each of them a correlation of its own. */
static size_t only_table(const kp_query_writer *writer, kp_exprs inputs) {
    size_t table = SIZE_MAX;
    for (size_t index = 0; index < inputs.count; index++) {
        const kp_expr *input = inputs.items[index];
        if (input->kind == KP_EXPR_COLUMN) {
            if (table != SIZE_MAX && table != input->table) {
                return SIZE_MAX;
            }
            table = input->table;
        }
    }
    const bool is_here = writer->query == NULL ? table == 0 : has_self(writer->query->from, table);
    return is_here ? table : SIZE_MAX;
}

static void write_input(kp_query_writer *writer, const kp_expr *input, bool is_negated) {
    if (kp_is_subquery(input)) {
        kp_write_subquery(writer, input, is_negated);
    } else {
        kp_buffer_printf(&writer->sql, "t%zu_c%zu", input->table, input->slot);
    }
}

static void write_udf(kp_query_writer *writer, const kp_expr *expr, bool is_key) {
    cutting own = {.arena = &writer->arena};
    if (kp_writer_stopped(writer)) {
        return;
    }
    if (cut(&own, (kp_expr **)&expr)) {
        const size_t table = only_table(writer, own.inputs);
        kp_udf_begin(writer, (kp_udf){expr, own.inputs, is_key, table != SIZE_MAX});
        for (size_t slot = 0; slot < own.inputs.count; slot++) {
            kp_write(writer, ", ");
            write_input(writer, own.inputs.items[slot], own.negations.data[slot] != 0);
        }
        if (table != SIZE_MAX) {
            kp_buffer_printf(&writer->sql, ", t%zu_r", table);
        }
        kp_write(writer, ")");
    } else {
        writer->sql.failed = true;
    }
    kp_buffer_free(&own.negations);
}

void kp_dialect_value(kp_query_writer *writer, const kp_expr *expr) {
    if (expr->kind == KP_EXPR_COLUMN || kp_is_subquery(expr)) {
        kp_write(writer, kp_is_subquery(expr) ? "(" : "");
        write_input(writer, expr, false);
        kp_write(writer, kp_is_subquery(expr) ? ")" : "");
    } else {
        write_udf(writer, expr, false);
    }
}

void kp_dialect_key(kp_query_writer *writer, const kp_expr *expr) {
    if (kp_type_holds(expr->type, KP_TYPE_DOUBLE) || kp_type_holds(expr->type, KP_TYPE_FLOAT)) {
        write_udf(writer, expr, true);
    } else {
        kp_dialect_value(writer, expr);
    }
}
