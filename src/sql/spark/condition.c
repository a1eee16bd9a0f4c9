#include "sql/spark/condition.h"

#include "expr/function.h"
#include "expr/nanoseconds.h"
#include "sql/spark/cell_casts.h"
#include "sql/spark/nanoseconds.h"
#include "value/decimal.h"
#include "value/real_text.h"

#include <ctype.h>
#include <inttypes.h>

/* A shared node is written out each time that it is used. */
enum { MOST_WEIGHT = 1 << 17 };

static const char *literal(kp_spark_sql *sql, kp_type type, kp_value value);

static const char *collection_literal(kp_spark_sql *sql, kp_type type, kp_value value) {
    static const char *const makers[] = {"array", "map", "named_struct"};
    kp_buffer list = {0};
    for (size_t index = 0; index < value.count; index++) {
        const kp_type member = type.members[index % type.member_count];
        if (type.kind == KP_TYPE_STRUCT) {
            kp_spark_list(&list, ", ", kp_spark_string(sql, member.name));
        }
        kp_spark_list(&list, ", ", literal(sql, member, value.items[index]));
    }
    return kp_sparkf(sql, "%s(%s)", makers[type.kind - KP_TYPE_ARRAY], kp_spark_take(sql, &list));
}

/* Something that a cast turns into the value. */
static const char *uncast_literal(kp_spark_sql *sql, kp_type type, kp_value value) {
    kp_buffer text = {0};
    switch (kp_counts_nanoseconds(type) ? KP_TYPE_DECIMAL : type.kind) {
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        kp_real_add_text(&text, value.real, type.kind);
        return kp_sparkf(sql, "'%s'", kp_spark_take(sql, &text));
    case KP_TYPE_DECIMAL:
        kp_decimal_add_text(&text, value.decimal, type.scale);
        return kp_sparkf(sql, "'%s'", kp_spark_take(sql, &text));
    case KP_TYPE_BINARY:
        for (size_t at = 0; at < value.text.size; at++) {
            kp_buffer_printf(&text, "%02x", (unsigned char)value.text.data[at]);
        }
        return kp_sparkf(sql, "X'%s'", kp_spark_take(sql, &text));
    case KP_TYPE_DATE:
        return kp_sparkf(sql, "date_from_unix_date(%" PRId64 ")", value.integer);
    case KP_TYPE_TIMESTAMP:
    case KP_TYPE_TIMESTAMP_NTZ:
        return kp_sparkf(sql, "timestamp_micros(%" PRId64 "L)", value.integer);
    case KP_TYPE_YEAR_MONTH:
        return kp_sparkf(sql, "make_ym_interval(0, %" PRId64 ")", value.integer);
    case KP_TYPE_DAY_TIME:
        return kp_sparkf(sql, "INTERVAL '0.000001' SECOND * %" PRId64 "L", value.integer);
    default:
        return kp_is_collection(type) ? collection_literal(sql, type, value)
                                      : kp_sparkf(sql, "%" PRId64 "L", value.integer);
    }
}

static const char *literal(kp_spark_sql *sql, kp_type type, kp_value value) {
    if (type.kind == KP_TYPE_NULL) {
        return "NULL";
    }
    if (!value.is_null && kp_is_string(type)) {
        return kp_spark_text(sql, value.text);
    }
    if (!value.is_null && type.kind == KP_TYPE_BOOLEAN) {
        return value.integer != 0 ? "TRUE" : "FALSE";
    }
    return kp_sparkf(sql, "CAST(%s AS %s)",
                     value.is_null ? "NULL" : uncast_literal(sql, type, value),
                     kp_spark_type(sql, type));
}

const char *kp_spark_values(kp_spark_writer *writer, kp_expr *const *exprs, size_t count,
                            const char *joint) {
    kp_buffer list = {0};
    for (size_t index = 0; index < count; index++) {
        kp_spark_list(&list, joint, kp_spark_value(writer, exprs[index]));
    }
    return kp_spark_take(writer->sql, &list);
}

static const char *obstruct(kp_spark_writer *writer, const char *obstacle) {
    writer->obstacle = obstacle;
    return "NULL";
}

static const char *write_cast(kp_spark_writer *writer, const kp_expr *cast) {
    kp_spark_sql *sql = writer->sql;
    const char *value = kp_spark_value(writer, cast->args[0]);
    const bool is_implied =
        cast->cast_mode == KP_CAST_IMPLICIT || cast->cast_mode == KP_CAST_COMPARED;
    if (cast->args[0]->type.kind == KP_TYPE_CELL && is_implied && !kp_is_string(cast->type) &&
        cast->type.kind != KP_TYPE_BINARY) {
        return kp_spark_cast_cell(sql, cast, value);
    }
    return kp_spark_cast(sql, cast->cast_mode == KP_CAST_TRIED ? "TRY_CAST" : "CAST",
                         cast->args[0]->type, cast->type, value);
}

static const char *write_case(kp_spark_writer *writer, const kp_expr *call) {
    kp_buffer branches = {0};
    for (size_t index = 0; index + 1 < call->count; index += 2) {
        kp_buffer_printf(&branches, " WHEN %s",
                         kp_spark_values(writer, call->args + index, 2, " THEN "));
    }
    return kp_sparkf(writer->sql, "(CASE%s ELSE %s END)", kp_spark_take(writer->sql, &branches),
                     kp_spark_value(writer, call->args[call->count - 1]));
}

static const char *write_struct(kp_spark_writer *writer, const kp_expr *call) {
    kp_buffer list = {0};
    for (size_t index = 0; index < call->count; index++) {
        kp_spark_list(&list, ", ", kp_spark_string(writer->sql, call->type.members[index].name));
        kp_spark_list(&list, ", ", kp_spark_value(writer, call->args[index]));
    }
    return kp_sparkf(writer->sql, "named_struct(%s)", kp_spark_take(writer->sql, &list));
}

static const char *write_in(kp_spark_writer *writer, const kp_expr *call) {
    return kp_sparkf(writer->sql, "(%s IN (%s))", kp_spark_value(writer, call->args[0]),
                     kp_spark_values(writer, call->args + 1, call->count - 1, ", "));
}

static const char *write_like(kp_spark_writer *writer, const kp_expr *call) {
    return kp_sparkf(writer->sql, "(%s%s%s)", kp_spark_values(writer, call->args, 2, " LIKE "),
                     call->count > 2 ? " ESCAPE " : "",
                     call->count > 2 ? kp_spark_value(writer, call->args[2]) : "");
}

static const char *write_element(kp_spark_writer *writer, const kp_expr *call) {
    return kp_sparkf(writer->sql, "(%s])", kp_spark_values(writer, call->args, 2, "["));
}

/* Spark takes the unit only as a keyword. */
static const char *write_with_unit(kp_spark_writer *writer, const kp_expr *call) {
    const kp_text unit = call->args[0]->value.text;
    bool is_word = kp_expr_is_constant(call->args[0]);
    for (size_t at = 0; is_word && at < unit.size; at++) {
        is_word = isalpha((unsigned char)unit.data[at]);
    }
    return is_word ? kp_sparkf(writer->sql, "%s(%.*s, %s)", call->name, (int)unit.size, unit.data,
                               kp_spark_values(writer, call->args + 1, call->count - 1, ", "))
                   : obstruct(writer, "a unit of time that is no keyword");
}

/* The resolver may have left the whole operation as the one argument. */
static const char *write_tried(kp_spark_writer *writer, const kp_expr *call) {
    const kp_expr *operation = call->count == 1 ? call->args[0] : call;
    return operation->kind == KP_EXPR_CALL && operation->count == 2
               ? kp_sparkf(writer->sql, "%s(%s)", call->name,
                           kp_spark_values(writer, operation->args, 2, ", "))
           : operation->kind == KP_EXPR_LITERAL
               ? kp_spark_value(writer, operation)
               : obstruct(writer, kp_sparkf(writer->sql, "%s of these types", call->name));
}

static const char *write_call(kp_spark_writer *writer, const kp_expr *call);

/* As add_back in expr/nanoseconds.c. `named` is the call, or a try_ function around it. */
static const char *write_moved(kp_spark_writer *writer, const kp_expr *call, const kp_expr *named) {
    kp_spark_sql *sql = writer->sql;
    const kp_whole_call *whole = kp_whole_call_of(call);
    kp_expr casts[KP_MOST_MOVED_ARGUMENTS];
    kp_expr *args[KP_MOST_MOVED_ARGUMENTS];
    const char *nanos = "0";
    for (size_t index = 0; index < call->count; index++) {
        const kp_type type = call->args[index]->type;
        args[index] = call->args[index];
        if (kp_counts_nanoseconds(type)) {
            nanos = kp_sparkf(sql, "%s %c %s", nanos,
                              index + 1 == call->count && whole->last_sign < 0 ? '-' : '+',
                              kp_spark_rest(sql, type, kp_spark_value(writer, args[index])));
            casts[index] = (kp_expr){KP_EXPR_CAST, .args = &call->args[index], .count = 1,
                                     .type = kp_in_microseconds(type)};
            args[index] = &casts[index];
        }
    }
    kp_expr cut = whole->call;
    cut.name = named->name;
    cut.args = args;
    return kp_spark_add_nanoseconds(sql, cut.type, write_call(writer, &cut), nanos);
}

static const char *write_call(kp_spark_writer *writer, const kp_expr *call) {
    static const struct {
        const char *name;
        const char *(*write)(kp_spark_writer *writer, const kp_expr *call);
    } forms[] = {{"case", write_case},
                 {"in", write_in},
                 {"like", write_like},
                 {"[]", write_element},
                 {"struct", write_struct},
                 {"named_struct", write_struct},
                 {"timestampadd", write_with_unit},
                 {"timestampdiff", write_with_unit},
                 {"try_add", write_tried},
                 {"try_subtract", write_tried},
                 {"try_multiply", write_tried},
                 {"try_divide", write_tried},
                 {"try_mod", write_tried}};
    kp_spark_sql *sql = writer->sql;
    const kp_expr *operation =
        call->count == 1 && strncmp(call->name, "try_", 4) == 0 ? call->args[0] : call;
    if (kp_whole_call_of(operation) != NULL) {
        return write_moved(writer, operation, call);
    }
    if (kp_expr_calls(call, "date_format") && kp_counts_nanoseconds(call->args[0]->type)) {
        return obstruct(writer, "a date pattern that may show nanoseconds");
    }
    if (strstr(call->name, "to_timestamp") != NULL && kp_counts_nanoseconds(call->type)) {
        kp_expr cut = *call;
        cut.type = kp_in_microseconds(call->type);
        return kp_spark_add_nanoseconds(
            sql, cut.type, write_call(writer, &cut),
            kp_spark_nanoseconds_in(sql, kp_spark_value(writer, call->args[0])));
    }
    for (size_t index = 0; index < KP_COUNT(forms); index++) {
        if (kp_expr_calls(call, forms[index].name)) {
            return forms[index].write(writer, call);
        }
    }
    if ((call->function->flags & KP_OPERATOR) == 0 && isalpha((unsigned char)call->name[0])) {
        return kp_sparkf(sql, "%s(%s)", call->name,
                         kp_spark_values(writer, call->args, call->count, ", "));
    }
    const char *sign = kp_sparkf(sql, " %s ", call->name);
    return kp_sparkf(sql, "(%s%s)", call->count == 1 ? sign : "",
                     kp_spark_values(writer, call->args, call->count, sign));
}

const char *kp_spark_value(kp_spark_writer *writer, const kp_expr *expr) {
    kp_spark_sql *sql = writer->sql;
    if (writer->obstacle != NULL || expr->weight > MOST_WEIGHT) {
        return obstruct(writer,
                        writer->obstacle != NULL ? writer->obstacle : "an expression of this size");
    }
    switch (expr->kind) {
    case KP_EXPR_LITERAL:
        return literal(sql, expr->type, expr->value);
    case KP_EXPR_COLUMN:
        return expr->table == 0
                   ? kp_remote_column_of(writer->input->columns.items[expr->slot])->value_sql
                   : kp_sparkf(sql, "t%zu_c%zu", expr->table, expr->slot);
    case KP_EXPR_PARAMETER:
        return kp_sparkf(sql, "parameter%zu", expr->slot);
    case KP_EXPR_LAMBDA:
        return kp_sparkf(sql, expr->count > 2 ? "(%s) -> %s" : "%s -> %s",
                         kp_spark_values(writer, expr->args, expr->count - 1, ", "),
                         kp_spark_value(writer, expr->args[expr->count - 1]));
    case KP_EXPR_FIELD: {
        const kp_type whole = expr->args[0]->type;
        const kp_type record = whole.kind == KP_TYPE_ARRAY ? whole.members[0] : whole;
        return kp_sparkf(sql, "(%s).%s", kp_spark_value(writer, expr->args[0]),
                         kp_spark_name(sql, record.members[expr->slot].name));
    }
    case KP_EXPR_CAST:
        return write_cast(writer, expr);
    case KP_EXPR_SUBQUERY:
        return kp_spark_subquery(writer, expr);
    case KP_EXPR_CALL:
        /* Scaled by a double, nanoseconds would become one. */
        return kp_counts_nanoseconds(expr->type) && expr->type.kind == KP_TYPE_DAY_TIME
                   ? kp_sparkf(sql, "CAST(%s AS %s)", write_call(writer, expr),
                               kp_spark_type(sql, expr->type))
                   : write_call(writer, expr);
    default:
        return obstruct(writer, "this expression");
    }
}

kp_obstacle kp_spark_add_condition(const kp_expr_input *input, const kp_expr *filter,
                                   kp_buffer *out) {
    kp_spark_writer writer = {kp_spark_sql_of(input->source), input, NULL};
    kp_note_cut(input, 1); /* Spark doesn't tell whether it did */
    kp_buffer_add(out, kp_spark_value(&writer, filter));
    out->failed |= writer.sql->failed;
    return writer.obstacle;
}
