/* What Spark asks of any call of an aggregate or a window function. */
#include "expr/signature.h"
#include "expr/subquery/frames.h"
#include "expr/subquery/names.h"
#include "expr/subquery/stages.h"
#include "expr/subquery/subquery.h"

static bool may_ignore_nulls(const kp_expr *call) {
    return kp_expr_calls(call, "first") || kp_expr_calls(call, "last") ||
           kp_expr_calls(call, "lag") || kp_expr_calls(call, "lead") ||
           kp_expr_calls(call, "nth_value");
}

static kp_status check_form(kp_resolver *resolver, const kp_expr *call) {
    if (resolver->query == NULL) {
        return KP_REJECT(resolver, call,
                         "%s() works on many rows, but a filter sees one at a time; use a "
                         "subquery, such as (SELECT %s(...)%s FROM {{_qualytics_self}})",
                         call->name, call->name, call->window != NULL ? " OVER (...)" : "");
    }
    if (call->window == NULL && (call->function->flags & KP_AGGREGATE) == 0) {
        return KP_REJECT(resolver, call, "%s() needs a window; add OVER (ORDER BY ...)",
                         call->name);
    }
    if (call->window != NULL && (call->is_distinct || call->condition != NULL)) {
        return KP_REJECT(resolver, call, "%s can't be used with OVER; use GROUP BY in a subquery",
                         call->is_distinct ? "DISTINCT" : "FILTER");
    }
    if (call->ignores_nulls && !may_ignore_nulls(call)) {
        return KP_REJECT(resolver, call, "%s() takes no IGNORE NULLS; leave it out", call->name);
    }
    return KP_OK;
}

static kp_status resolve_parts(kp_resolver *resolver, kp_expr *call) {
    const kp_expr *star = call->count == 1 ? call->args[0] : NULL;
    if (star != NULL && star->kind == KP_EXPR_STAR && star->name == NULL &&
        kp_expr_calls(call, "count")) {
        if (call->is_distinct) {
            kp_exprs columns = {0};
            KP_TRY(kp_expand_star(resolver, star, &columns));
            call->args = columns.items;
            call->count = columns.count;
        } else {
            KP_TRY(kp_make_literal(resolver, star, KP_TYPE(INT), (kp_value){.integer = 1},
                                   &call->args[0]));
        }
    }
    for (size_t index = 0; index < call->count; index++) {
        KP_TRY(kp_resolve(resolver, call->args[index]));
        if (call->is_distinct) {
            KP_TRY(kp_require_key(resolver, call->args[index], "DISTINCT"));
        }
    }
    if (call->condition != NULL) {
        KP_TRY(kp_resolve_condition(resolver, &call->condition));
    }
    return call->window != NULL ? kp_resolve_window(resolver, call) : KP_OK;
}

typedef struct part_check {
    kp_resolver *resolver;
    const kp_expr *call;
    kp_status status;
} part_check;

static bool is_parameter(const kp_expr *expr) {
    return expr->kind == KP_EXPR_PARAMETER;
}

static kp_status check_part(kp_resolver *resolver, const kp_expr *call, const kp_expr *part) {
    const kp_expr *inner = kp_expr_find(part, kp_is_window_call);
    if (inner == NULL && call->window == NULL) {
        inner = kp_expr_find(part, kp_is_aggregate_call);
    }
    if (inner != NULL) {
        return KP_REJECT(resolver, inner,
                         "%s() can't be used within %s(); compute it in a subquery in FROM",
                         inner->name, call->name);
    }
    inner = kp_expr_find_outer(part, resolver->query->query->number);
    if (inner == NULL && resolver->parameter_count > 0) {
        inner = kp_expr_find(part, is_parameter);
    }
    if (inner != NULL) {
        return KP_REJECT(resolver, inner,
                         "%s() is not supported on a value from outside its own tables; use the "
                         "value in WHERE, or outside the call",
                         call->name);
    }
    return KP_OK;
}

static bool visit_part(void *context, kp_expr **place) {
    part_check *own = context;
    own->status = check_part(own->resolver, own->call, *place);
    return own->status == KP_OK;
}

kp_status kp_resolve_aggregate(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(check_form(resolver, call));
    kp_query_resolver *query = resolver->query;
    const kp_alias_rank aliases = query->aliases;
    if (call->window == NULL || aliases == KP_COLUMNS_FIRST) {
        query->aliases = aliases > KP_COLUMNS_FIRST ? KP_COLUMNS_FIRST : KP_NO_ALIASES;
    }
    KP_TRY(resolve_parts(resolver, call));
    query->aliases = aliases;
    part_check check = {resolver, call, KP_OK};
    kp_each_child(call, visit_part, &check);
    KP_TRY(check.status);
    return kp_signature_apply(resolver, call);
}
