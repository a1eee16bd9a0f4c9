#include "expr/subquery/names.h"

#include <strings.h>

typedef struct lookup {
    kp_resolver *resolver;
    const char *qualifier; /* or NULL */
    const char *name;
    const kp_expr *at;
} lookup;

static bool same_name(const char *a, const char *b) {
    return a != NULL && b != NULL && strcasecmp(a, b) == 0;
}

static bool answers_to(const kp_table *table, const char *qualifier) {
    return qualifier == NULL || same_name(table->alias, qualifier);
}

static bool is_in_using(const kp_table *join, const char *name) {
    for (size_t index = 0; index < join->using.count; index++) {
        if (same_name(join->using.items[index]->name, name)) {
            return true;
        }
    }
    return false;
}

static kp_status make_column(const lookup *wanted, kp_type type, size_t table, size_t slot,
                             kp_expr **column) {
    const kp_expr model = {.span = wanted->at->span, .name = wanted->name, .type = type};
    *column = kp_expr_column(wanted->resolver->arena, &model, table, slot);
    KP_TRY_ALLOC(*column, wanted->resolver->error);
    return KP_OK;
}

static kp_status reject_ambiguous(const lookup *wanted) {
    return KP_REJECT(wanted->resolver, wanted->at,
                     "'%s' is ambiguous; give each table an alias and write ALIAS.%s, or give "
                     "the columns different names",
                     wanted->name, wanted->name);
}

static kp_status find_in_self(const lookup *wanted, const kp_table *table, kp_expr **column) {
    kp_expr_input *input = wanted->resolver->input;
    size_t slot = 0;
    const kp_status status = kp_input_column(input, wanted->name, &slot, wanted->resolver->error);
    if (status != KP_OK) {
        /* Unless another table has the name, the row being filtered will fail in the same way. */
        return status == KP_ERROR_USAGE ? KP_OK : status;
    }
    KP_TRY(make_column(wanted, input->columns.items[slot]->type, table->number, slot, column));
    (*column)->is_input = true;
    return KP_OK;
}

static kp_status use_output(const lookup *wanted, kp_query *query, size_t slot, kp_expr **column) {
    query->outputs[slot].is_used = true;
    return make_column(wanted, query->outputs[slot].expr->type, query->number, slot, column);
}

static kp_status find_in_outputs(const lookup *wanted, kp_query *query, kp_expr **column) {
    for (size_t slot = 0; slot < query->output_count; slot++) {
        if (same_name(query->outputs[slot].alias, wanted->name)) {
            if (*column != NULL &&
                !kp_expr_equal(query->outputs[(*column)->slot].expr, query->outputs[slot].expr)) {
                return reject_ambiguous(wanted);
            }
            KP_TRY(use_output(wanted, query, slot, column));
        }
    }
    return KP_OK;
}

/* `column` is NULL when the table has none of that name. */
static kp_status find_in(const lookup *wanted, const kp_table *table, kp_expr **column) {
    *column = NULL;
    if (table == NULL || (table->kind != KP_TABLE_JOIN && !answers_to(table, wanted->qualifier))) {
        return KP_OK;
    }
    if (table->kind != KP_TABLE_JOIN) {
        return table->kind == KP_TABLE_SELF ? find_in_self(wanted, table, column)
                                            : find_in_outputs(wanted, table->query, column);
    }
    kp_expr *sides[2] = {NULL, NULL};
    KP_TRY(find_in(wanted, table->left, &sides[0]));
    if (kp_join_shows_right(table)) {
        KP_TRY(find_in(wanted, table->right, &sides[1]));
    }
    *column = sides[0] != NULL ? sides[0] : sides[1];
    if (sides[0] == NULL || sides[1] == NULL) {
        return KP_OK;
    }
    if (wanted->qualifier != NULL || !is_in_using(table, wanted->name)) {
        return reject_ambiguous(wanted);
    }
    if (table->join == KP_JOIN_FULL) {
        return kp_make_call(wanted->resolver, wanted->at, "coalesce", sides, 2, column);
    }
    *column = sides[table->join == KP_JOIN_RIGHT];
    return KP_OK;
}

static kp_status find_alias(const lookup *wanted, const kp_query_resolver *own, kp_expr **expr) {
    *expr = NULL;
    for (size_t index = 0; index < own->alias_count; index++) {
        const kp_output *output = &own->query->outputs[index];
        if (same_name(output->alias, wanted->name)) {
            if (*expr != NULL && !kp_expr_equal(*expr, output->expr)) {
                return reject_ambiguous(wanted);
            }
            *expr = output->expr;
        }
    }
    return KP_OK;
}

static bool is_grouped_by(const kp_query *query, const kp_expr *column) {
    for (size_t index = 0; index < query->grouping.keys.count; index++) {
        if (kp_expr_equal(query->grouping.keys.items[index], column)) {
            return true;
        }
    }
    return false;
}

kp_status kp_query_find(kp_resolver *resolver, const kp_scope *scope, const char *qualifier,
                        const char *name, kp_expr *target, bool *found) {
    const kp_query_resolver *own = (const kp_query_resolver *)scope;
    const lookup wanted = {resolver, qualifier, name, target};
    const kp_alias_rank rank =
        qualifier == NULL && resolver->query == own ? own->aliases : KP_NO_ALIASES;
    kp_expr *meaning = NULL;
    if (rank == KP_ALIASES_FIRST) {
        KP_TRY(find_alias(&wanted, own, &meaning));
    } else if (rank == KP_GROUPS_FIRST) {
        KP_TRY(find_alias(&wanted, own, &meaning));
        kp_expr *column = NULL;
        if (meaning != NULL && find_in(&wanted, own->tables, &column) == KP_OK &&
            is_grouped_by(own->query, column)) {
            meaning = column;
        }
    }
    if (meaning == NULL) {
        KP_TRY(find_in(&wanted, own->tables, &meaning));
    }
    if (meaning == NULL && rank == KP_COLUMNS_FIRST) {
        KP_TRY(find_alias(&wanted, own, &meaning));
    }
    *found = meaning != NULL;
    if (*found) {
        const kp_span span = target->span;
        *target = *meaning;
        target->span = span;
    }
    return KP_OK;
}

static kp_status add_column(kp_resolver *resolver, kp_exprs *columns, kp_expr *column) {
    KP_TRY_ALLOC(kp_exprs_add(resolver->arena, columns, column), resolver->error);
    return KP_OK;
}

static kp_status expand_self(lookup wanted, const kp_table *table, kp_exprs *columns) {
    kp_resolver *resolver = wanted.resolver;
    kp_source *source = resolver->input->source;
    if (source->methods->find_columns != NULL) {
        KP_TRY(source->methods->find_columns(source, NULL, resolver->error));
    }
    for (size_t index = 0; index < source->column_count; index++) {
        wanted.name = source->columns[index]->name;
        kp_expr *column = NULL;
        KP_TRY(find_in_self(&wanted, table, &column));
        if (column == NULL) {
            return KP_REJECT(resolver, wanted.at,
                             "* includes '%s', which is not the name of just one column; list "
                             "the columns that are needed",
                             wanted.name);
        }
        KP_TRY(add_column(resolver, columns, column));
    }
    return KP_OK;
}

static kp_status expand(lookup wanted, const kp_table *table, kp_exprs *columns);

/* The columns of USING come first, and only once. */
static kp_status expand_join(lookup wanted, const kp_table *join, kp_exprs *columns) {
    kp_exprs sides = {0};
    KP_TRY(expand(wanted, join->left, &sides));
    if (kp_join_shows_right(join)) {
        KP_TRY(expand(wanted, join->right, &sides));
    }
    for (size_t index = 0; wanted.qualifier == NULL && index < join->using.count; index++) {
        wanted.name = join->using.items[index]->name;
        kp_expr *column = NULL;
        KP_TRY(find_in(&wanted, join, &column));
        KP_TRY(add_column(wanted.resolver, columns, column));
    }
    for (size_t index = 0; index < sides.count; index++) {
        if (wanted.qualifier != NULL || !is_in_using(join, sides.items[index]->name)) {
            KP_TRY(add_column(wanted.resolver, columns, sides.items[index]));
        }
    }
    return KP_OK;
}

static kp_status expand(lookup wanted, const kp_table *table, kp_exprs *columns) {
    if (table->kind == KP_TABLE_JOIN) {
        return expand_join(wanted, table, columns);
    }
    if (!answers_to(table, wanted.qualifier)) {
        return KP_OK;
    }
    if (table->kind == KP_TABLE_SELF) {
        return expand_self(wanted, table, columns);
    }
    for (size_t slot = 0; slot < table->query->output_count; slot++) {
        wanted.name = table->query->outputs[slot].alias;
        kp_expr *column = NULL;
        KP_TRY(use_output(&wanted, table->query, slot, &column));
        KP_TRY(add_column(wanted.resolver, columns, column));
    }
    return KP_OK;
}

kp_status kp_expand_star(kp_resolver *resolver, const kp_expr *star, kp_exprs *columns) {
    const size_t before = columns->count;
    if (resolver->query->tables != NULL) {
        KP_TRY(
            expand((lookup){resolver, star->name, NULL, star}, resolver->query->tables, columns));
    }
    if (columns->count == before) {
        return KP_REJECT(resolver, star,
                         "this * stands for no columns; write it alone or after the alias of a "
                         "table in FROM");
    }
    return KP_OK;
}

kp_status kp_resolve_using(kp_resolver *resolver, kp_table *join) {
    for (size_t index = 0; index < join->using.count; index++) {
        const kp_expr *name = join->using.items[index];
        const lookup wanted = {resolver, NULL, name->name, name};
        kp_expr *sides[2];
        KP_TRY(find_in(&wanted, join->left, &sides[0]));
        KP_TRY(find_in(&wanted, join->right, &sides[1]));
        if (sides[0] == NULL || sides[1] == NULL) {
            return KP_REJECT(resolver, name,
                             "the %s side of the join has no column '%s'; USING needs it on both",
                             sides[0] == NULL ? "left" : "right", name->name);
        }
        kp_expr *both[2] = {join->on, NULL};
        KP_TRY(kp_make_call(resolver, name, "=", sides, 2, &both[1]));
        join->on = both[1];
        if (both[0] != NULL) {
            KP_TRY(kp_make_call(resolver, name, "and", both, 2, &join->on));
        }
    }
    return KP_OK;
}
