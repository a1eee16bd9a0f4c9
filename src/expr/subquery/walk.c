#include "expr/subquery/walk.h"

#include "expr/values/order.h"

static bool each_of(kp_exprs list, kp_visit_fn visit, void *context) {
    for (size_t index = 0; index < list.count; index++) {
        if (!visit(context, &list.items[index])) {
            return false;
        }
    }
    return true;
}

static bool each_key(kp_sort_keys keys, kp_visit_fn visit, void *context) {
    for (size_t index = 0; index < keys.count; index++) {
        if (!visit(context, &keys.items[index].expr)) {
            return false;
        }
    }
    return true;
}

static bool visit_any(kp_expr **place, kp_visit_fn visit, void *context) {
    return *place == NULL || visit(context, place);
}

bool kp_each_child(const kp_expr *expr, kp_visit_fn visit, void *context) {
    return each_of((kp_exprs){expr->args, expr->count}, visit, context) &&
           visit_any((kp_expr **)&expr->condition, visit, context) &&
           (expr->window == NULL || (each_of(expr->window->partition, visit, context) &&
                                     each_key(expr->window->order, visit, context)));
}

static bool each_in_table(kp_table *table, kp_visit_fn visit, void *context) {
    if (table == NULL || table->kind == KP_TABLE_SELF) {
        return true;
    }
    if (table->kind == KP_TABLE_QUERY) {
        return kp_each_clause(table->query, visit, context);
    }
    return each_in_table(table->left, visit, context) &&
           each_in_table(table->right, visit, context) && visit_any(&table->on, visit, context);
}

bool kp_each_clause(kp_query *query, kp_visit_fn visit, void *context) {
    for (size_t index = 0; index < query->output_count; index++) {
        if (!visit(context, &query->outputs[index].expr)) {
            return false;
        }
    }
    return each_in_table(query->from, visit, context) && visit_any(&query->where, visit, context) &&
           each_of(query->grouping.keys, visit, context) &&
           each_of(query->grouping.calls, visit, context) &&
           visit_any(&query->having, visit, context) &&
           each_of(query->windowing.calls, visit, context) &&
           each_of(query->distinct.keys, visit, context) && each_key(query->order, visit, context);
}

typedef struct search {
    bool (*test)(const kp_expr *expr);
    size_t number;
    const kp_expr *found;
} search;

static bool search_node(void *context, kp_expr **place) {
    search *own = context;
    if (own->test(*place)) {
        own->found = *place;
        return false;
    }
    return kp_each_child(*place, search_node, own);
}

const kp_expr *kp_expr_find(const kp_expr *expr, bool (*test)(const kp_expr *expr)) {
    search own = {.test = test};
    visit_any((kp_expr **)&expr, search_node, &own);
    return own.found;
}

static bool search_outer(void *context, kp_expr **place) {
    search *own = context;
    const kp_expr *expr = *place;
    if (expr->kind == KP_EXPR_COLUMN && expr->table < own->number) {
        own->found = expr;
        return false;
    }
    return kp_each_child(expr, search_outer, own) &&
           (!kp_is_subquery(expr) || kp_each_clause(expr->query, search_outer, own));
}

const kp_expr *kp_expr_find_outer(const kp_expr *expr, size_t number) {
    search own = {.number = number};
    visit_any((kp_expr **)&expr, search_outer, &own);
    return own.found;
}

const kp_expr *kp_query_find_outer(kp_query *query, size_t number) {
    search own = {.number = number};
    kp_each_clause(query, search_outer, &own);
    return own.found;
}

/* The values that the order takes for equal, 0.0 and -0.0, can't be told apart here. */
static bool same_node(const kp_expr *a, const kp_expr *b) {
    switch (a->kind) {
    case KP_EXPR_LITERAL:
        return kp_value_order(&a->type, &a->value, &b->value) == 0;
    case KP_EXPR_CALL:
        return a->function == b->function && a->body == b->body &&
               a->is_distinct == b->is_distinct && a->ignores_nulls == b->ignores_nulls &&
               a->window == b->window && kp_expr_equal(a->condition, b->condition);
    case KP_EXPR_CAST:
        return (a->cast_mode == KP_CAST_TRIED) == (b->cast_mode == KP_CAST_TRIED);
    case KP_EXPR_SUBQUERY:
        return a->query == b->query;
    case KP_EXPR_COLUMN:
        return a->table == b->table && a->slot == b->slot;
    default:
        return a->slot == b->slot;
    }
}

bool kp_expr_equal(const kp_expr *a, const kp_expr *b) {
    if (a == b || a == NULL || b == NULL) {
        return a == b;
    }
    if (a->kind != b->kind || a->count != b->count || !kp_type_equal(a->type, b->type) ||
        !same_node(a, b)) {
        return false;
    }
    for (size_t index = 0; index < a->count; index++) {
        if (!kp_expr_equal(a->args[index], b->args[index])) {
            return false;
        }
    }
    return true;
}

static void *copy_of(kp_arena *arena, const void *items, size_t count, size_t item_size) {
    void *copy = kp_arena_array(arena, count, item_size);
    return copy != NULL && count > 0 ? memcpy(copy, items, count * item_size) : copy;
}

static kp_window_spec *copy_window(kp_arena *arena, const kp_window_spec *window) {
    kp_window_spec copy = *window;
    copy.partition.items =
        copy_of(arena, copy.partition.items, copy.partition.count, sizeof(kp_expr *));
    copy.order.items = copy_of(arena, copy.order.items, copy.order.count, sizeof(kp_sort_key));
    return copy.partition.items != NULL && copy.order.items != NULL
               ? copy_of(arena, &copy, 1, sizeof copy)
               : NULL;
}

kp_expr *kp_expr_copy(kp_arena *arena, const kp_expr *expr) {
    kp_expr copy = *expr;
    copy.args = copy_of(arena, expr->args, expr->count, sizeof(kp_expr *));
    copy.window = expr->window != NULL ? copy_window(arena, expr->window) : NULL;
    return copy.args != NULL && (copy.window != NULL || expr->window == NULL)
               ? copy_of(arena, &copy, 1, sizeof copy)
               : NULL;
}

kp_expr *kp_expr_column(kp_arena *arena, const kp_expr *expr, size_t table, size_t slot) {
    kp_expr *column = kp_expr_new(arena, KP_EXPR_COLUMN, expr->span, 0);
    if (column != NULL) {
        column->name = expr->name;
        column->type = expr->type;
        column->is_resolved = true;
        column->weight = 1;
        column->table = table;
        column->slot = slot;
    }
    return column;
}

bool kp_exprs_add(kp_arena *arena, kp_exprs *list, kp_expr *expr) {
    /* The room is the least power of two that holds the count. */
    if ((list->count & (list->count - 1)) == 0) {
        kp_expr **items = KP_NEW(arena, kp_expr *, KP_MAX(2 * list->count, 1));
        if (items == NULL) {
            return false;
        }
        for (size_t index = 0; index < list->count; index++) {
            items[index] = list->items[index];
        }
        list->items = items;
    }
    list->items[list->count++] = expr;
    return true;
}
