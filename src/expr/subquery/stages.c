#include "expr/subquery/stages.h"

#include "expr/values/order.h"

typedef struct lifting {
    kp_resolver *resolver;
    const kp_query *query;
    kp_stage *stage;
    bool (*takes)(const kp_expr *expr); /* the calls that the stage computes; or NULL */
    const char *remedy; /* for a column that the stage drops; NULL when it drops none */
    size_t nested;      /* the number of the subquery that the walk is in, or 0 */
    kp_status status;
} lifting;

kp_status kp_require_key(kp_resolver *resolver, const kp_expr *key, const char *clause) {
    if (kp_type_has_order(key->type)) {
        return KP_OK;
    }
    return KP_REJECT(resolver, key, "%s can't compare these values (%s); leave them out", clause,
                     kp_type_name(resolver->arena, key->type));
}

static size_t place_in(kp_exprs list, const kp_expr *expr) {
    size_t index = 0;
    while (index < list.count && !kp_expr_equal(list.items[index], expr)) {
        index++;
    }
    return index;
}

static bool put(lifting *own, kp_expr **place, kp_expr *expr) {
    if (expr == NULL) {
        own->status = KP_FAIL_MEMORY(own->resolver->error);
        return false;
    }
    *place = expr;
    return true;
}

static bool put_column(lifting *own, kp_expr **place, size_t slot) {
    return put(own, place, kp_expr_column(own->resolver->arena, *place, own->stage->number, slot));
}

static bool take_call(lifting *own, kp_expr **place) {
    kp_exprs *calls = &own->stage->calls;
    const size_t index = place_in(*calls, *place);
    if (index == calls->count && !kp_exprs_add(own->resolver->arena, calls, *place)) {
        return put(own, place, NULL);
    }
    return put_column(own, place, own->stage->keys.count + index);
}

static bool keep_column(lifting *own, const kp_expr *column) {
    const bool is_own =
        column->table >= own->query->number && (own->nested == 0 || column->table < own->nested);
    if (own->remedy == NULL || !is_own || column->table == own->stage->number) {
        return true;
    }
    own->status = KP_REJECT(own->resolver, column, "'%s' %s",
                            column->name != NULL ? column->name : "*", own->remedy);
    return false;
}

/* Nodes may be shared with clauses that come before the stage, so only copies are changed. */
static bool lift(void *context, kp_expr **place) {
    lifting *own = context;
    const kp_expr *expr = *place;
    if (expr->kind == KP_EXPR_LITERAL) {
        return true;
    }
    const size_t key = place_in(own->stage->keys, expr);
    if (key < own->stage->keys.count && (own->nested == 0 || expr->kind == KP_EXPR_COLUMN)) {
        return put_column(own, place, key);
    }
    if (own->nested == 0 && own->takes != NULL && own->takes(expr)) {
        return take_call(own, place);
    }
    if (expr->kind == KP_EXPR_COLUMN) {
        return keep_column(own, expr);
    }
    if (!put(own, place, kp_expr_copy(own->resolver->arena, expr)) ||
        !kp_each_child(*place, lift, own)) {
        return false;
    }
    if (kp_is_subquery(expr)) {
        const size_t nested = own->nested;
        own->nested = nested != 0 ? nested : expr->query->number;
        kp_each_clause(expr->query, lift, own);
        own->nested = nested;
    }
    return own->status == KP_OK;
}

static kp_status lift_results(lifting *own) {
    const kp_query *query = own->query;
    for (size_t index = 0; own->status == KP_OK && index < query->output_count; index++) {
        lift(own, &query->outputs[index].expr);
    }
    for (size_t index = 0; own->status == KP_OK && index < query->order.count; index++) {
        lift(own, &query->order.items[index].expr);
    }
    return own->status;
}

static bool results_have(const kp_query *query, bool (*test)(const kp_expr *expr)) {
    bool has = false;
    for (size_t index = 0; index < query->output_count; index++) {
        has = has || kp_expr_find(query->outputs[index].expr, test) != NULL;
    }
    for (size_t index = 0; index < query->order.count; index++) {
        has = has || kp_expr_find(query->order.items[index].expr, test) != NULL;
    }
    return has;
}

static kp_status split_grouping(kp_resolver *resolver, kp_query *query) {
    lifting own = {resolver, query, &query->grouping, kp_is_aggregate_call,
                   .remedy = "is neither grouped nor aggregated; add it to GROUP BY, or put it "
                             "within an aggregate such as max() or any_value()"};
    if (query->having != NULL) {
        lift(&own, &query->having);
    }
    return lift_results(&own);
}

static kp_status split_distinct(kp_resolver *resolver, kp_query *query) {
    for (size_t index = 0; index < query->output_count; index++) {
        kp_expr *key = query->outputs[index].expr;
        KP_TRY(kp_require_key(resolver, key, "DISTINCT"));
        KP_TRY_ALLOC(kp_exprs_add(resolver->arena, &query->distinct.keys, key), resolver->error);
    }
    return lift_results(
        &(lifting){resolver, query, &query->distinct,
                   .remedy = "is not among the columns of SELECT DISTINCT; select it too, or use "
                             "GROUP BY and order by an aggregate"});
}

kp_status kp_split_stages(kp_resolver *resolver, kp_query *query) {
    query->grouping.exists = query->groups.count > 0 || query->having != NULL ||
                             results_have(query, kp_is_aggregate_call);
    query->windowing.exists = results_have(query, kp_is_window_call);
    query->distinct.exists = query->is_distinct;
    if (query->grouping.exists) {
        KP_TRY(split_grouping(resolver, query));
    }
    if (query->windowing.exists) {
        KP_TRY(lift_results(
            &(lifting){resolver, query, &query->windowing, .takes = kp_is_window_call}));
    }
    return query->distinct.exists ? split_distinct(resolver, query) : KP_OK;
}
