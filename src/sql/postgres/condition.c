#include "sql/postgres/condition.h"

#include "expr/coerce.h"
#include "sql/postgres/snapshot.h"
#include "sql/postgres/values.h"
#include "value/decimal.h"

/* Each letter of `takes` is an argument: . anything, s a string, d a date, i an integer; or a
 * constant integer: n from 0, p from 1. In `sql`, a digit stands for that argument. */
static const struct form {
    const char *name;
    const char *takes;
    const char *sql;
} forms[] = {
    {"not", ".", "NOT $0"},
    {"=", "..", "$0 = $1"},
    {"!=", "..", "$0 <> $1"},
    {"<", "..", "$0 < $1"},
    {"<=", "..", "$0 <= $1"},
    {">", "..", "$0 > $1"},
    {">=", "..", "$0 >= $1"},
    {"<=>", "..", "$0 IS NOT DISTINCT FROM $1"},
    {"isnull", ".", "$0 IS NULL"},
    {"isnotnull", ".", "$0 IS NOT NULL"},
    {"%", "ip", "$0 % $1"},
    {"length", "s", "char_length($0)"},
    {"octet_length", "s", "octet_length($0)"},
    {"contains", "ss", "strpos($0, $1) > 0"},
    {"instr", "ss", "strpos($0, $1)"},
    {"startswith", "ss", "starts_with($0, $1)"},
    {"endswith", "ss", "starts_with(reverse($0), reverse($1))"},
    {"trim", "s", "btrim($0)"},
    {"ltrim", "s", "ltrim($0)"},
    {"rtrim", "s", "rtrim($0)"},
    {"left", "sn", "left($0, $1)"},
    {"right", "sn", "right($0, $1)"},
    {"substring", "sp", "substr($0, $1)"},
    {"substring", "spn", "left(substr($0, $1), $2)"},
    {"year", "d", "extract(year FROM $0)::int4"},
    {"quarter", "d", "extract(quarter FROM $0)::int4"},
    {"month", "d", "extract(month FROM $0)::int4"},
    {"day", "d", "extract(day FROM $0)::int4"},
};

/* Those of any number of arguments. */
static const struct list {
    const char *name;
    const char *start;
    const char *first_joint;
    const char *joint;
    const char *end;
} lists[] = {
    {"and", "", " AND ", " AND ", ""},
    {"or", "", " OR ", " OR ", ""},
    {"in", "", " IN (", ", ", ")"},
    {"concat", "", " || ", " || ", ""},
    {"coalesce", "coalesce(", ", ", ", ", ")"},
    {"nvl", "coalesce(", ", ", ", ", ")"},
};

typedef struct writer {
    const kp_expr_input *input;
    const char *role; /* "filter" or "key" */
    kp_buffer *sql;
    kp_obstacle obstacle;
} writer;

static void add_expr(writer *out, const kp_expr *expr);

static void give_up(writer *out, const char *what, const char *name) {
    if (out->obstacle == NULL) {
        out->obstacle =
            kp_arena_printf(&out->input->source->arena, "the %s's %s%s", out->role, what, name);
        out->sql->failed |= out->obstacle == NULL;
    }
}

/* NULL for a type that PostgreSQL doesn't compare as Spark does. */
static const char *type_name(const writer *out, kp_type type) {
    static const char *const names[] = {[KP_TYPE_STRING] = "text",
                                        [KP_TYPE_BOOLEAN] = "bool",
                                        [KP_TYPE_TINYINT] = "int2",
                                        [KP_TYPE_SMALLINT] = "int2",
                                        [KP_TYPE_INT] = "int4",
                                        [KP_TYPE_BIGINT] = "int8",
                                        [KP_TYPE_FLOAT] = "float4",
                                        [KP_TYPE_DOUBLE] = "float8",
                                        [KP_TYPE_DECIMAL] = "numeric",
                                        [KP_TYPE_DATE] = "date",
                                        [KP_TYPE_TIMESTAMP_NTZ] = "timestamp",
                                        [KP_TYPE_TIMESTAMP] = "timestamptz"};
    const kp_postgres *state = out->input->source->state;
    return type.kind < KP_COUNT(names) && !kp_counts_nanoseconds(type) &&
                   (type.kind != KP_TYPE_STRING || state->is_utf8)
               ? names[type.kind]
               : NULL;
}

static bool add_constant(const writer *out, const kp_expr *literal) {
    const kp_value value = literal->value;
    const kp_type type = literal->type;
    if (type.kind == KP_TYPE_STRING) {
        kp_postgres_add_literal(out->input->source, value.text, out->sql);
        return memchr(value.text.data, '\0', value.text.size) == NULL;
    }
    kp_buffer_add(out->sql, "'");
    const bool is_spelt = kp_postgres_add_value(type, value, out->sql);
    kp_buffer_add(out->sql, "'");
    return is_spelt;
}

static void add_literal(writer *out, const kp_expr *literal) {
    if (literal->value.is_null) {
        kp_buffer_add(out->sql, "NULL");
    } else if (!add_constant(out, literal)) {
        give_up(out, "constant of the type ",
                kp_type_name(&out->input->source->arena, literal->type));
    }
    kp_buffer_printf(out->sql, "::%s", type_name(out, literal->type));
}

static bool keeps_every_value(kp_type from, kp_type to) {
    if (kp_is_integral(from) && to.kind != KP_TYPE_DECIMAL) {
        return to.kind == KP_TYPE_STRING || (kp_is_number(to) && to.kind >= from.kind);
    }
    if (to.kind == KP_TYPE_DECIMAL) {
        from = kp_decimal_holding(from);
        return from.kind == KP_TYPE_DECIMAL && to.scale >= from.scale &&
               to.precision - to.scale >= from.precision - from.scale;
    }
    return from.kind == to.kind || (kp_is_number(from) && to.kind == KP_TYPE_DOUBLE) ||
           (kp_is_datetime(from) && kp_is_datetime(to));
}

static void add_cast(writer *out, const kp_expr *cast) {
    if (!keeps_every_value(cast->args[0]->type, cast->type)) {
        give_up(out, "cast to ", kp_type_name(&out->input->source->arena, cast->type));
    }
    add_expr(out, cast->args[0]);
    kp_buffer_printf(out->sql, "::%s", type_name(out, cast->type));
}

static bool fits(char letter, const kp_expr *arg) {
    switch (letter) {
    case 's':
        return arg->type.kind == KP_TYPE_STRING;
    case 'd':
        return arg->type.kind == KP_TYPE_DATE;
    case 'i':
        return kp_is_integral(arg->type);
    case 'n':
    case 'p':
        return kp_is_integral(arg->type) && kp_expr_is_constant(arg) &&
               arg->value.integer >= (letter == 'p');
    default:
        return true;
    }
}

static const char *template_for(const kp_expr *call) {
    if (kp_expr_calls(call, "like") && call->count == 2 && kp_expr_is_constant(call->args[1])) {
        return "$0 LIKE $1"; /* its escapes have been found sound */
    }
    for (const struct form *form = forms; form < forms + KP_COUNT(forms); form++) {
        bool suits = kp_expr_calls(call, form->name) && strlen(form->takes) == call->count;
        for (size_t index = 0; suits && index < call->count; index++) {
            suits = fits(form->takes[index], call->args[index]);
        }
        if (suits) {
            return form->sql;
        }
    }
    return NULL;
}

static void add_case(writer *out, const kp_expr *call) {
    for (size_t index = 0; index < call->count; index++) {
        kp_buffer_add(out->sql, index == 0                 ? "CASE WHEN "
                                : index % 2 == 1           ? " THEN "
                                : index + 1 == call->count ? " ELSE "
                                                           : " WHEN ");
        add_expr(out, call->args[index]);
    }
    kp_buffer_add(out->sql, " END");
}

static void add_list(writer *out, const kp_expr *call, const struct list *list) {
    for (size_t index = 0; index < call->count; index++) {
        kp_buffer_add(out->sql, index == 0   ? list->start
                                : index == 1 ? list->first_joint
                                             : list->joint);
        add_expr(out, call->args[index]);
    }
    kp_buffer_add(out->sql, list->end);
}

static const kp_remote_column *column_of(const writer *out, const kp_expr *expr) {
    return kp_remote_column_of(out->input->columns.items[expr->slot]);
}

/* In the "C" collation only the letters of ASCII have a case. */
static void add_recased(writer *out, const kp_expr *call) {
    kp_buffer own = {0};
    writer inner = {out->input, out->role, &own, NULL};
    add_expr(&inner, call->args[0]);
    kp_source *source = out->input->source;
    const char *text = kp_arena_take(&source->arena, &own);
    out->obstacle = inner.obstacle;
    out->sql->failed |= text == NULL;
    if (text == NULL || out->obstacle != NULL) {
        return;
    }
    if (kp_postgres_may_have(
            source,
            kp_arena_printf(&source->arena, "octet_length(%s) > char_length(%s)", text, text))) {
        give_up(out, call->name, " of text that is not all ASCII");
    }
    kp_buffer_printf(out->sql, "%s(%s)", call->name, text);
}

static void add_call(writer *out, const kp_expr *call) {
    const bool is_null_test = kp_expr_calls(call, "isnull") || kp_expr_calls(call, "isnotnull");
    if (is_null_test && call->args[0]->kind == KP_EXPR_COLUMN &&
        column_of(out, call->args[0])->field.declared == NULL) {
        kp_buffer_printf(out->sql, "%s IS %sNULL", column_of(out, call->args[0])->sql,
                         kp_expr_calls(call, "isnull") ? "" : "NOT ");
        return;
    }
    if (kp_expr_calls(call, "lower") || kp_expr_calls(call, "upper")) {
        add_recased(out, call);
        return;
    }
    if (kp_expr_calls(call, "case") || kp_expr_calls(call, "if")) {
        add_case(out, call);
        return;
    }
    for (const struct list *list = lists; list < lists + KP_COUNT(lists); list++) {
        if (kp_expr_calls(call, list->name) && call->count > 0) {
            add_list(out, call, list);
            return;
        }
    }
    const char *at = template_for(call);
    if (at == NULL) {
        give_up(out, "", call->name);
    }
    for (; at != NULL && *at != '\0'; at++) {
        if (*at == '$') {
            add_expr(out, call->args[*++at - '0']);
        } else {
            kp_buffer_add_byte(out->sql, *at);
        }
    }
}

static void add_bare(writer *out, const kp_expr *expr) {
    if (expr->kind == KP_EXPR_COLUMN && column_of(out, expr)->value_sql != NULL) {
        kp_buffer_add(out->sql, column_of(out, expr)->value_sql);
    } else if (expr->kind == KP_EXPR_COLUMN) {
        give_up(out, "use of the column ", column_of(out, expr)->field.name);
    } else if (expr->kind == KP_EXPR_LITERAL) {
        add_literal(out, expr);
    } else if (expr->kind == KP_EXPR_CAST) {
        add_cast(out, expr);
    } else if (expr->kind == KP_EXPR_CALL) {
        add_call(out, expr);
    } else {
        give_up(out, "", expr->kind == KP_EXPR_SUBQUERY ? "subquery" : "struct");
    }
}

static void add_expr(writer *out, const kp_expr *expr) {
    if (type_name(out, expr->type) == NULL) {
        give_up(out, "use of the type ", kp_type_name(&out->input->source->arena, expr->type));
    }
    if (out->obstacle == NULL) {
        kp_buffer_add(out->sql, "(");
        add_bare(out, expr);
        /* Constants and casts would take the database's collation. */
        const bool is_new_text = expr->type.kind == KP_TYPE_STRING &&
                                 (expr->kind == KP_EXPR_LITERAL || expr->kind == KP_EXPR_CAST);
        kp_buffer_add(out->sql, is_new_text ? " COLLATE \"C\")" : ")");
    }
}

kp_obstacle kp_postgres_add_condition(const kp_expr_input *input, const kp_expr *filter,
                                      kp_buffer *sql) {
    writer out = {input, "filter", sql, NULL};
    add_expr(&out, filter);
    return out.obstacle;
}

kp_obstacle kp_postgres_compute(const kp_expr_input *input, const kp_expr *tree, const char *name,
                                const kp_remote_column **column) {
    kp_buffer sql = {0};
    writer out = {input, "key", &sql, NULL};
    add_expr(&out, tree);
    const char *value = kp_arena_take(&input->source->arena, &sql);
    kp_remote_column *made = KP_NEW(&input->source->arena, kp_remote_column, 1);
    if (out.obstacle == NULL && value != NULL && made != NULL) {
        *made = (kp_remote_column){{name, .type = tree->type},
                                   value,
                                   .key_sql = value,
                                   .value_sql = value,
                                   .is_computed = true};
        *column = made;
    }
    return out.obstacle;
}
