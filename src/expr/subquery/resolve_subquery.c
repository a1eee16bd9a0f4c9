/* What Spark asks of a subquery, by its use. */
#include "expr/coerce.h"
#include "expr/subquery/clauses.h"
#include "expr/subquery/names.h"
#include "expr/subquery/stages.h"
#include "expr/subquery/subquery.h"

/* EXISTS (SELECT * ...) needs none of the columns. */
static kp_status drop_star(kp_resolver *resolver, kp_query *query) {
    kp_expr **first = &query->outputs[0].expr;
    if (query->output_count > 1 || (*first)->kind != KP_EXPR_STAR || (*first)->name != NULL ||
        query->from == NULL || query->is_distinct || query->groups.count > 0 ||
        query->having != NULL || query->order.count > 0) {
        return KP_OK;
    }
    return kp_make_literal(resolver, *first, KP_TYPE(INT), (kp_value){.integer = 1}, first);
}

static kp_status check_reach(kp_resolver *resolver, kp_query *query) {
    const kp_expr *column =
        resolver->query != NULL ? kp_query_find_outer(query, resolver->query->query->number) : NULL;
    if (column == NULL) {
        return KP_OK;
    }
    return KP_REJECT(resolver, column,
                     "'%s' is from two levels further out; a subquery can only use its own "
                     "columns and those of the query right around it",
                     column->name);
}

/* The outputs are converted by a query around this one, so that DISTINCT and ORDER BY see them as
 * they were. It shares the number, as its own outputs take the place of the others. */
static kp_status wrap(kp_resolver *resolver, kp_expr *subquery, kp_output *outputs) {
    kp_query *query = KP_NEW(resolver->arena, kp_query, 1);
    kp_table *table = KP_NEW(resolver->arena, kp_table, 1);
    KP_TRY_ALLOC(query != NULL && table != NULL, resolver->error);
    kp_query *inner = subquery->query;
    *table = (kp_table){.kind = KP_TABLE_QUERY, .query = inner, .number = inner->number};
    *query = (kp_query){.span = inner->span,
                        .outputs = outputs,
                        .output_count = inner->output_count,
                        .from = table,
                        .number = inner->number};
    subquery->query = query;
    return KP_OK;
}

static kp_status match_outputs(kp_resolver *resolver, kp_expr *subquery) {
    const kp_query *query = subquery->query;
    if (query->output_count != subquery->count) {
        return KP_REJECT(resolver, query,
                         "IN looks for %zu value%s, but the subquery has %zu column%s; make them "
                         "as many",
                         subquery->count, subquery->count == 1 ? "" : "s", query->output_count,
                         query->output_count == 1 ? "" : "s");
    }
    kp_output *outputs = KP_NEW(resolver->arena, kp_output, query->output_count);
    KP_TRY_ALLOC(outputs, resolver->error);
    bool converts = false;
    for (size_t index = 0; index < subquery->count; index++) {
        kp_expr *column =
            kp_expr_column(resolver->arena, query->outputs[index].expr, query->number, index);
        KP_TRY_ALLOC(column, resolver->error);
        kp_expr *pair[] = {subquery->args[index], column};
        kp_type type;
        KP_TRY(kp_require_key(resolver, pair[0], "IN"));
        KP_TRY(kp_unify(resolver, subquery, KP_TO_MATCH, pair, 2, &type));
        subquery->args[index] = pair[0];
        outputs[index] = (kp_output){.expr = pair[1], .is_used = true};
        converts = converts || pair[1] != column;
    }
    return converts ? wrap(resolver, subquery, outputs) : KP_OK;
}

kp_status kp_resolve_subquery(kp_resolver *resolver, kp_expr *subquery) {
    for (size_t index = 0; index < subquery->count; index++) {
        KP_TRY(kp_resolve(resolver, subquery->args[index]));
    }
    kp_query *query = subquery->query;
    if (subquery->use == KP_SUBQUERY_EXISTS) {
        KP_TRY(drop_star(resolver, query));
    }
    KP_TRY(kp_resolve_query(resolver, query, resolver->scope));
    KP_TRY(check_reach(resolver, query));
    for (size_t index = 0; index < query->output_count; index++) {
        query->outputs[index].is_used = subquery->use != KP_SUBQUERY_EXISTS;
    }
    if (subquery->use != KP_SUBQUERY_SCALAR) {
        subquery->type = KP_TYPE(BOOLEAN);
        return subquery->use == KP_SUBQUERY_IN ? match_outputs(resolver, subquery) : KP_OK;
    }
    if (query->output_count != 1) {
        return KP_REJECT(resolver, query,
                         "this subquery stands for one value, but has %zu columns; select just one",
                         query->output_count);
    }
    subquery->type = query->outputs[0].expr->type;
    return KP_OK;
}
