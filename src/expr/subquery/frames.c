#include "expr/subquery/frames.h"

#include "expr/coerce.h"
#include "expr/subquery/clauses.h"
#include "expr/subquery/stages.h"
#include "expr/values/order.h"
#include "value/calendar.h"

static kp_status convert_range_offset(kp_resolver *resolver, const kp_window_spec *window,
                                      kp_expr **offset) {
    if (window->order.count != 1) {
        return KP_REJECT(
            resolver, *offset,
            "a RANGE with an offset needs just one key in ORDER BY; use ROWS for more");
    }
    const kp_type key = window->order.items[0].expr->type;
    const kp_type given = (*offset)->type;
    const int64_t amount = (*offset)->value.integer;
    if (kp_is_number(key) && key.kind != KP_TYPE_FLOAT && kp_is_number(given)) {
        return kp_convert(resolver, offset, key);
    }
    if (key.kind != KP_TYPE_DATE) {
        if (given.kind == (kp_is_datetime(key) ? KP_TYPE_DAY_TIME : key.kind) &&
            kp_is_interval(given)) {
            return kp_convert(resolver, offset,
                              kp_counts_nanoseconds(key) ? kp_in_nanoseconds(given) : given);
        }
    } else if (given.kind == KP_TYPE_INT) {
        return KP_OK;
    } else if (given.kind == KP_TYPE_DAY_TIME && amount % KP_MICROS_PER_DAY == 0) {
        const kp_value days = {.integer = amount / KP_MICROS_PER_DAY};
        return kp_make_literal(resolver, *offset, KP_TYPE(INT), days, offset);
    }
    return KP_REJECT(resolver, *offset,
                     "a RANGE over %s with an offset of type %s is not supported; use a number, "
                     "or an interval in days",
                     kp_type_name(resolver->arena, key), kp_type_name(resolver->arena, given));
}

static kp_status resolve_bound(kp_resolver *resolver, const kp_window_spec *window,
                               kp_frame_bound *bound) {
    if (bound->kind != KP_PRECEDING && bound->kind != KP_FOLLOWING) {
        return KP_OK;
    }
    KP_TRY(kp_resolve(resolver, bound->offset));
    if (window->frame == KP_FRAME_RANGE && kp_expr_is_constant(bound->offset)) {
        KP_TRY(convert_range_offset(resolver, window, &bound->offset));
    }
    const kp_expr *offset = bound->offset;
    if (!kp_expr_is_constant(offset) ||
        (window->frame == KP_FRAME_ROWS && offset->type.kind != KP_TYPE_INT) ||
        kp_value_order(&offset->type, &offset->value, &(kp_value){.decimal = 0}) < 0) {
        return KP_REJECT(resolver, offset,
                         "a frame's offset must be a constant of 0 or more, as in 3 PRECEDING");
    }
    return KP_OK;
}

/* Spark only compares two offsets. A frame such as CURRENT ROW AND 1 PRECEDING is just empty. */
static bool is_backwards(const kp_window_spec *window) {
    const kp_frame_bound *first = &window->first;
    const kp_frame_bound *last = &window->last;
    if (first->offset == NULL || last->offset == NULL) {
        return first->kind == KP_UNBOUNDED_FOLLOWING || last->kind == KP_UNBOUNDED_PRECEDING;
    }
    if (first->kind != last->kind) {
        return first->kind > last->kind;
    }
    const int order =
        kp_value_order(&first->offset->type, &first->offset->value, &last->offset->value);
    return first->kind == KP_PRECEDING ? order < 0 : order > 0;
}

static kp_status resolve_frame(kp_resolver *resolver, const kp_expr *call) {
    kp_window_spec *window = call->window;
    const bool is_ordered = window->order.count > 0;
    if (window->frame == KP_FRAME_DEFAULT) {
        window->frame = is_ordered ? KP_FRAME_RANGE : KP_FRAME_ROWS;
        window->first = (kp_frame_bound){.kind = KP_UNBOUNDED_PRECEDING};
        window->last =
            (kp_frame_bound){.kind = is_ordered ? KP_CURRENT_ROW : KP_UNBOUNDED_FOLLOWING};
        return KP_OK;
    }
    if (window->frame == KP_FRAME_RANGE && !is_ordered && !kp_frame_is_whole(window)) {
        return KP_REJECT(resolver, call, "a RANGE needs an order; add ORDER BY before it");
    }
    KP_TRY(resolve_bound(resolver, window, &window->first));
    KP_TRY(resolve_bound(resolver, window, &window->last));
    if (is_backwards(window)) {
        return KP_REJECT(resolver, call, "the frame ends before it starts; swap its bounds");
    }
    return KP_OK;
}

/* A ranking may spell out the frame that it has anyway. */
static bool takes_frame(const kp_expr *call) {
    const kp_window_spec *window = call->window;
    if ((call->function->flags & KP_AGGREGATE) != 0 || kp_expr_calls(call, "nth_value")) {
        return true;
    }
    return !kp_expr_calls(call, "lag") && !kp_expr_calls(call, "lead") &&
           window->frame == (kp_expr_calls(call, "cume_dist") ? KP_FRAME_RANGE : KP_FRAME_ROWS) &&
           window->first.kind == KP_UNBOUNDED_PRECEDING && window->last.kind == KP_CURRENT_ROW;
}

kp_status kp_resolve_window(kp_resolver *resolver, const kp_expr *call) {
    const kp_window_spec *window = call->window;
    for (size_t index = 0; index < window->partition.count; index++) {
        KP_TRY(kp_resolve(resolver, window->partition.items[index]));
        KP_TRY(kp_require_key(resolver, window->partition.items[index], "PARTITION BY"));
    }
    for (size_t index = 0; index < window->order.count; index++) {
        KP_TRY(kp_resolve(resolver, window->order.items[index].expr));
        KP_TRY(kp_make_sort_key(resolver, &window->order.items[index].expr));
    }
    if ((call->function->flags & KP_AGGREGATE) == 0 && window->order.count == 0) {
        return KP_REJECT(resolver, call, "%s() needs an order; add ORDER BY within OVER (...)",
                         call->name);
    }
    if (window->frame != KP_FRAME_DEFAULT && !takes_frame(call)) {
        return KP_REJECT(resolver, call, "%s() takes no frame; leave out ROWS or RANGE",
                         call->name);
    }
    return resolve_frame(resolver, call);
}
