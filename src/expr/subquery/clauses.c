#include "expr/subquery/clauses.h"

#include "expr/coerce.h"
#include "expr/subquery/names.h"
#include "expr/subquery/stages.h"

#include <inttypes.h>

static kp_status forbid_windows(kp_resolver *resolver, const kp_expr *expr, const char *clause) {
    const kp_expr *call = kp_expr_find(expr, kp_is_window_call);
    if (call == NULL) {
        return KP_OK;
    }
    return KP_REJECT(resolver, call,
                     "a window function can't be used in %s; select it in a subquery in FROM, "
                     "and use its alias here",
                     clause);
}

static kp_status require_one_row(kp_resolver *resolver, const kp_expr *expr, const char *clause) {
    const kp_expr *call = kp_expr_find(expr, kp_is_aggregate_call);
    if (call == NULL) {
        return forbid_windows(resolver, expr, clause);
    }
    return KP_REJECT(resolver, call,
                     "the aggregate %s() can't be used in %s; test it in HAVING, or compute it "
                     "in a subquery of its own",
                     call->name, clause);
}

static kp_status resolve_join_condition(kp_resolver *resolver, kp_table *join) {
    if (join->on == NULL) {
        return kp_resolve_using(resolver, join);
    }
    /* The condition sees both sides, even of a join that shows only one. */
    kp_table both = {.kind = KP_TABLE_JOIN, .left = join->left, .right = join->right};
    resolver->query->tables = &both;
    const kp_status status = kp_resolve_condition(resolver, &join->on);
    resolver->query->tables = NULL;
    return status == KP_OK ? require_one_row(resolver, join->on, "ON") : status;
}

/* Spark may move such a column into a NOT further out, and then answers otherwise for NULLs. */
static kp_status forbid_selected_in(kp_resolver *resolver, const kp_expr *expr) {
    if (kp_is_subquery(expr) && expr->use == KP_SUBQUERY_IN) {
        return KP_REJECT(resolver, expr,
                         "IN with a subquery is not supported as a column of a table in FROM; "
                         "test it in WHERE, or use EXISTS or CASE WHEN");
    }
    const bool is_logic =
        kp_expr_calls(expr, "not") || kp_expr_calls(expr, "and") || kp_expr_calls(expr, "or");
    for (size_t index = 0; is_logic && index < expr->count; index++) {
        KP_TRY(forbid_selected_in(resolver, expr->args[index]));
    }
    return KP_OK;
}

static kp_status resolve_table(kp_resolver *resolver, kp_table *table) {
    switch (table->kind) {
    case KP_TABLE_SELF:
        table->number = ++resolver->table_count;
        return KP_OK;
    case KP_TABLE_QUERY:
        KP_TRY(kp_resolve_query(resolver, table->query, resolver->query->scope.outer));
        for (size_t index = 0; index < table->query->output_count; index++) {
            KP_TRY(forbid_selected_in(resolver, table->query->outputs[index].expr));
        }
        table->query->is_derived = true;
        table->number = table->query->number;
        return KP_OK;
    default:
        KP_TRY(resolve_table(resolver, table->left));
        KP_TRY(resolve_table(resolver, table->right));
        return resolve_join_condition(resolver, table);
    }
}

static kp_status expand_stars(kp_resolver *resolver, kp_query *query) {
    kp_exprs all = {0};
    for (size_t index = 0; index < query->output_count; index++) {
        kp_expr *expr = query->outputs[index].expr;
        if (expr->kind == KP_EXPR_STAR) {
            KP_TRY(kp_expand_star(resolver, expr, &all));
        } else {
            KP_TRY_ALLOC(kp_exprs_add(resolver->arena, &all, expr), resolver->error);
        }
    }
    kp_output *outputs = KP_NEW(resolver->arena, kp_output, all.count);
    KP_TRY_ALLOC(outputs, resolver->error);
    size_t written = 0;
    for (size_t index = 0; index < all.count; index++) {
        kp_expr *expr = all.items[index];
        while (written < query->output_count &&
               query->outputs[written].expr->kind == KP_EXPR_STAR) {
            written++;
        }
        const bool is_written =
            written < query->output_count && query->outputs[written].expr == expr;
        outputs[index] = is_written ? query->outputs[written++] : (kp_output){.expr = expr};
        const bool is_named =
            !is_written || expr->kind == KP_EXPR_NAME || expr->kind == KP_EXPR_FIELD;
        if (outputs[index].alias == NULL && is_named) {
            outputs[index].alias = expr->name;
        }
    }
    query->outputs = outputs;
    query->output_count = all.count;
    return KP_OK;
}

/* An output may use the aliases of those before it. */
static kp_status resolve_outputs(kp_resolver *resolver, kp_query *query) {
    KP_TRY(expand_stars(resolver, query));
    kp_query_resolver *own = resolver->query;
    own->aliases = KP_COLUMNS_FIRST;
    for (; own->alias_count < query->output_count; own->alias_count++) {
        KP_TRY(kp_resolve(resolver, query->outputs[own->alias_count].expr));
    }
    return KP_OK;
}

/* Resolves a key of GROUP BY or ORDER BY, where a plain number is the position of an output. */
static kp_status resolve_key(kp_resolver *resolver, const kp_query *query, kp_expr **key) {
    const kp_expr *written = *key;
    if (!kp_expr_is_constant(written) || written->type.kind != KP_TYPE_INT) {
        return kp_resolve(resolver, *key);
    }
    const int64_t position = written->value.integer;
    if (position < 1 || (uint64_t)position > query->output_count) {
        return KP_REJECT(resolver, written,
                         "SELECT has no column at position %" PRId64 "; use one from 1 to %zu",
                         position, query->output_count);
    }
    *key = query->outputs[position - 1].expr;
    return KP_OK;
}

static kp_status resolve_groups(kp_resolver *resolver, kp_query *query) {
    for (size_t index = 0; index < query->groups.count; index++) {
        kp_expr **key = &query->groups.items[index];
        KP_TRY(resolve_key(resolver, query, key));
        KP_TRY(require_one_row(resolver, *key, "GROUP BY"));
        KP_TRY(kp_require_key(resolver, *key, "GROUP BY"));
    }
    query->grouping.keys = query->groups;
    return KP_OK;
}

kp_status kp_make_sort_key(kp_resolver *resolver, kp_expr **key) {
    KP_TRY(kp_require_key(resolver, *key, "ORDER BY"));
    const kp_expr clause = {.kind = KP_EXPR_CALL, .span = (*key)->span, .name = "ORDER BY"};
    kp_type type;
    return kp_unify(resolver, &clause, KP_TO_SORT, key, 1, &type);
}

static kp_status resolve_row_count(kp_resolver *resolver, kp_expr *count, const char *clause) {
    if (count == NULL) {
        return KP_OK;
    }
    KP_TRY(kp_resolve(resolver, count));
    if (!kp_expr_is_constant(count) || count->type.kind != KP_TYPE_INT ||
        count->value.integer < 0) {
        return KP_REJECT(resolver, count, "%s needs a constant int of 0 or more, such as %s 10",
                         clause, clause);
    }
    return KP_OK;
}

static kp_status resolve_clauses(kp_resolver *resolver, kp_query *query) {
    kp_query_resolver *own = resolver->query;
    if (query->from != NULL) {
        KP_TRY(resolve_table(resolver, query->from));
    }
    own->tables = query->from;
    if (query->where != NULL) {
        KP_TRY(kp_resolve_condition(resolver, &query->where));
        KP_TRY(require_one_row(resolver, query->where, "WHERE"));
    }
    KP_TRY(resolve_outputs(resolver, query));
    KP_TRY(resolve_groups(resolver, query));
    own->aliases = KP_GROUPS_FIRST;
    if (query->having != NULL) {
        KP_TRY(kp_resolve_condition(resolver, &query->having));
        KP_TRY(forbid_windows(resolver, query->having, "HAVING"));
    }
    own->aliases = KP_ALIASES_FIRST;
    for (size_t index = 0; index < query->order.count; index++) {
        KP_TRY(resolve_key(resolver, query, &query->order.items[index].expr));
        KP_TRY(kp_make_sort_key(resolver, &query->order.items[index].expr));
    }
    own->aliases = KP_NO_ALIASES;
    KP_TRY(resolve_row_count(resolver, query->limit, "LIMIT"));
    KP_TRY(resolve_row_count(resolver, query->offset, "OFFSET"));
    return kp_split_stages(resolver, query);
}

kp_status kp_resolve_query(kp_resolver *resolver, kp_query *query, const kp_scope *outer) {
    query->number = ++resolver->table_count;
    query->grouping.number = ++resolver->table_count;
    query->windowing.number = ++resolver->table_count;
    query->distinct.number = ++resolver->table_count;
    kp_query_resolver own = {.scope = {.outer = outer, .find = kp_query_find}, .query = query};
    const kp_resolver before = *resolver;
    resolver->scope = &own.scope;
    resolver->query = &own;
    const kp_status status = resolve_clauses(resolver, query);
    resolver->scope = before.scope;
    resolver->query = before.query;
    return status;
}
