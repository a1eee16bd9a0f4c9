#include "expr/tree.h"

kp_expr *kp_expr_new(kp_arena *arena, kp_expr_kind kind, kp_span span, size_t count) {
    kp_expr *expr = KP_NEW(arena, kp_expr, 1);
    kp_expr **args = KP_NEW(arena, kp_expr *, count);
    if (expr == NULL || args == NULL) {
        return NULL;
    }
    *expr = (kp_expr){.kind = kind, .span = span, .args = args, .count = count};
    return expr;
}
