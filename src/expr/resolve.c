#include "expr/resolve.h"

#include "expr/coerce.h"
#include "expr/fold.h"
#include "expr/lookup.h"
#include "expr/nanoseconds.h"
#include "expr/signature.h"
#include "expr/subquery/subquery.h"
#include "expr/syntax/caret.h"
#include "expr/values/cast.h"
#include "value/calendar.h"
#include "value/take.h"

#include <stdarg.h>
#include <strings.h>

/* Shared nodes let a short filter stand for a huge one. No filter of 1 MB gets here without. */
enum { MOST_WEIGHT = 1 << 22 };

void kp_resolver_fail(kp_resolver *resolver, kp_span span, const char *format, ...) {
    char message[sizeof resolver->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    kp_error_set(resolver->error, KP_ERROR_USAGE, "%s", message);
    kp_point_at(resolver->error, resolver->text, span);
}

const char *kp_type_name(kp_arena *arena, kp_type type) {
    kp_buffer name = {0};
    kp_type_add_name(&name, type);
    kp_buffer_add(&name, kp_type_any(type, kp_is_collated) ? " with a collation" : "");
    const char *kept = kp_arena_take(arena, &name);
    return kept != NULL ? kept : "its type";
}

static kp_status resolve_arguments(kp_resolver *resolver, kp_expr *call) {
    const bool tests_null = kp_expr_calls(call, "isnull") || kp_expr_calls(call, "isnotnull");
    for (size_t index = 0; index < call->count; index++) {
        kp_expr *arg = call->args[index];
        if (arg->kind == KP_EXPR_LAMBDA && call->kind == KP_EXPR_CALL) {
            continue;
        }
        KP_TRY(kp_resolve(resolver, arg));
        if (!tests_null && kp_type_holds(arg->type, KP_TYPE_OPAQUE)) {
            return KP_REJECT(resolver, arg,
                             "Spark has no type for these values, so a filter can only ask whether "
                             "they are NULL; declare the column a string with --type");
        }
        if (!tests_null && kp_type_any(arg->type, kp_is_collated)) {
            return KP_REJECT(resolver, arg,
                             "Spark compares this text by its collation, and keyproof by its "
                             "bytes; accept that with --type COLUMN=string, and ignore case with "
                             "lower()");
        }
    }
    return KP_OK;
}

static kp_status resolve_call(kp_resolver *resolver, kp_expr *call) {
    call->function = kp_function_named(call->name);
    if (call->function == NULL) {
        kp_explain_unknown_function(resolver, call);
        return KP_ERROR_USAGE;
    }
    const char *names = call->function->names;
    call->name = kp_arena_text(resolver->arena, kp_next_word(&names));
    KP_TRY_ALLOC(call->name, resolver->error);
    if ((call->function->flags & (KP_AGGREGATE | KP_WINDOW)) != 0) {
        return kp_resolve_aggregate(resolver, call);
    }
    if (call->is_distinct || call->ignores_nulls || call->condition || call->window) {
        return KP_REJECT(resolver, call,
                         "%s is no aggregate or window function; leave out DISTINCT, IGNORE NULLS, "
                         "FILTER and OVER",
                         call->name);
    }
    KP_TRY(resolve_arguments(resolver, call));
    return kp_signature_apply(resolver, call);
}

/* In a constant, and only there, Spark knows some times by name. */
static kp_status replace_named_time(kp_resolver *resolver, kp_expr **text) {
    const int64_t now = resolver->input->now;
    const int64_t today = now - kp_moment_of(now).micros;
    const struct {
        const char *name;
        int64_t time;
    } times[] = {{"epoch", 0},
                 {"now", now},
                 {"today", today},
                 {"yesterday", today - KP_MICROS_PER_DAY},
                 {"tomorrow", today + KP_MICROS_PER_DAY}};
    for (size_t index = 0; index < KP_COUNT(times); index++) {
        if (kp_is_word(kp_text_trim((*text)->value.text), times[index].name)) {
            const kp_value value = {.integer = times[index].time};
            resolver->input->reads_clock |= index > 0;
            return kp_make_literal(resolver, *text, KP_TYPE(TIMESTAMP), value, text);
        }
    }
    return KP_OK;
}

/* Whether the cast drops digits that the filter didn't ask it to: see nanoseconds.h. */
static bool loses_nanoseconds(const kp_expr *cast) {
    const kp_expr *from = cast->args[0];
    if (kp_counts_nanoseconds(cast->type) || !kp_may_count_nanoseconds(cast->type)) {
        return false;
    }
    if (from->type.kind == KP_TYPE_STRING) {
        return kp_is_timestamp(cast->type) &&
               (kp_expr_is_constant(from) || cast->cast_mode == KP_CAST_IMPLICIT);
    }
    return cast->cast_mode == KP_CAST_IMPLICIT &&
           (kp_counts_nanoseconds(from->type) || from->uncut != NULL ||
            (from->type.kind == KP_TYPE_CELL && kp_is_timestamp(cast->type)));
}

static kp_status resolve_cast(kp_resolver *resolver, kp_expr *cast) {
    KP_TRY(resolve_arguments(resolver, cast));
    const kp_type from = cast->args[0]->type;
    if (!kp_can_cast(from, cast->type)) {
        return KP_REJECT(resolver, cast, "%s can't be cast to %s; convert it with a function",
                         kp_type_name(resolver->arena, from),
                         kp_type_name(resolver->arena, cast->type));
    }
    const bool is_literal = cast->cast_mode == KP_CAST_LITERAL;
    if (kp_is_datetime(cast->type) && from.kind == KP_TYPE_STRING &&
        kp_expr_is_constant(cast->args[0])) {
        KP_TRY(replace_named_time(resolver, &cast->args[0]));
    }
    if (cast->type.kind == KP_TYPE_DAY_TIME ||
        (kp_is_timestamp(cast->type) && kp_is_number(from))) {
        KP_TRY(kp_mind_seconds(resolver, cast, cast->args[0]));
    }
    const bool is_written = cast->cast_mode < KP_CAST_IMPLICIT;
    if (is_written && kp_counts_nanoseconds(from) &&
        (kp_is_timestamp(cast->type) || cast->type.last_field == KP_SECOND)) {
        cast->type = kp_in_nanoseconds(cast->type);
    } else if (is_written && (kp_may_spell_nanoseconds(cast->args[0]) ||
                              kp_type_any(from, kp_counts_nanoseconds))) {
        KP_TRY(kp_type_for_spelt_times(resolver, &cast->type));
    }
    kp_expr *uncut = loses_nanoseconds(cast) ? cast->args[0] : NULL;
    KP_TRY(kp_resolve_end(resolver, cast));
    cast->uncut = cast->kind == KP_EXPR_LITERAL && cast->value.is_null ? NULL : uncut;
    return is_literal ? kp_reject_failing_constants(resolver, cast) : KP_OK;
}

static kp_status resolve_by_kind(kp_resolver *resolver, kp_expr *expr) {
    switch (expr->kind) {
    case KP_EXPR_NAME:
        return kp_look_up_name(resolver, expr);
    case KP_EXPR_FIELD:
        return kp_look_up_field(resolver, expr);
    case KP_EXPR_CALL:
        return resolve_call(resolver, expr);
    case KP_EXPR_CAST:
        return resolve_cast(resolver, expr);
    case KP_EXPR_SUBQUERY:
        resolver->subquery_count++;
        return kp_resolve_subquery(resolver, expr);
    case KP_EXPR_LAMBDA:
        return KP_REJECT(resolver, expr,
                         "a lambda belongs in a call such as exists(tags, t -> t = 'a'); to read "
                         "JSON text, use get_json_object");
    case KP_EXPR_STAR:
        return KP_REJECT(resolver, expr, "* is not supported here; name the columns");
    default:
        return KP_OK;
    }
}

kp_status kp_resolve_end(kp_resolver *resolver, kp_expr *expr) {
    expr->is_resolved = true;
    expr->weight = 1;
    for (size_t index = 0; index < expr->count; index++) {
        expr->weight += expr->args[index]->weight;
    }
    if (expr->weight > MOST_WEIGHT) {
        return KP_REJECT(resolver, expr,
                         "the filter is too much work for each row; nest BETWEEN, CASE and nullif "
                         "less deeply");
    }
    return kp_fold(resolver, expr);
}

kp_status kp_resolve(kp_resolver *resolver, kp_expr *expr) {
    if (expr->is_resolved) {
        return KP_OK;
    }
    KP_TRY(resolve_by_kind(resolver, expr));
    return kp_resolve_end(resolver, expr);
}

kp_status kp_resolve_condition(kp_resolver *resolver, kp_expr **expr) {
    KP_TRY(kp_resolve(resolver, *expr));
    const kp_type type = (*expr)->type;
    if (type.kind != KP_TYPE_BOOLEAN && type.kind != KP_TYPE_CELL) {
        return KP_REJECT(resolver, *expr,
                         "a condition must be true or false, and this is of type %s; compare it "
                         "with something",
                         kp_type_name(resolver->arena, type));
    }
    KP_TRY(kp_convert(resolver, expr, KP_TYPE(BOOLEAN)));
    return kp_reject_failing_constants(resolver, *expr);
}

typedef struct lambda_scope {
    kp_scope scope;
    const kp_expr *lambda;
} lambda_scope;

static kp_status find_parameter(kp_resolver *resolver, const kp_scope *scope, const char *qualifier,
                                const char *name, kp_expr *target, bool *found) {
    (void)resolver;
    const kp_expr *lambda = ((const lambda_scope *)scope)->lambda;
    *found = false;
    for (size_t index = 0; qualifier == NULL && !*found && index + 1 < lambda->count; index++) {
        *found = strcasecmp(lambda->args[index]->name, name) == 0;
        if (*found) {
            target->kind = KP_EXPR_PARAMETER;
            target->slot = lambda->slot + index;
            target->type = lambda->args[index]->type;
        }
    }
    return KP_OK;
}

static kp_status declare_parameters(kp_resolver *resolver, kp_expr *lambda, const kp_type *types) {
    lambda->slot = resolver->parameter_count;
    if (lambda->slot + lambda->count - 1 > KP_MOST_PARAMETERS) {
        return KP_REJECT(resolver, lambda,
                         "these lambdas have more than %d parameters in all; nest fewer",
                         KP_MOST_PARAMETERS);
    }
    for (size_t index = 0; index + 1 < lambda->count; index++) {
        kp_expr *parameter = lambda->args[index];
        for (size_t earlier = 0; earlier < index; earlier++) {
            if (strcasecmp(lambda->args[earlier]->name, parameter->name) == 0) {
                return KP_REJECT(resolver, parameter, "two parameters are named '%s'; rename one",
                                 parameter->name);
            }
        }
        parameter->kind = KP_EXPR_PARAMETER;
        parameter->slot = lambda->slot + index;
        parameter->type = types[index];
        parameter->is_resolved = true;
    }
    return KP_OK;
}

kp_status kp_resolve_lambda(kp_resolver *resolver, kp_expr *lambda, const kp_type *types,
                            size_t fewest, size_t most) {
    const size_t count = lambda->count - 1;
    if (count < fewest || count > most) {
        return KP_REJECT(resolver, lambda, "this lambda has %zu parameters; give it %zu", count,
                         count < fewest ? fewest : most);
    }
    KP_TRY(declare_parameters(resolver, lambda, types));
    const lambda_scope inner = {{resolver->scope, find_parameter}, lambda};
    const size_t subquery_count = resolver->subquery_count;
    resolver->scope = &inner.scope;
    resolver->parameter_count += count;
    const kp_status status = kp_resolve(resolver, lambda->args[count]);
    resolver->parameter_count -= count;
    resolver->scope = inner.scope.outer;
    KP_TRY(status);
    if (resolver->subquery_count != subquery_count) {
        return KP_REJECT(resolver, lambda, "a lambda can't hold a subquery; move it outside");
    }
    lambda->type = lambda->args[count]->type;
    return kp_resolve_end(resolver, lambda);
}

kp_status kp_make_literal(kp_resolver *resolver, const kp_expr *at, kp_type type, kp_value value,
                          kp_expr **made) {
    kp_expr *literal = kp_expr_new(resolver->arena, KP_EXPR_LITERAL, at->span, 0);
    KP_TRY_ALLOC(literal, resolver->error);
    literal->type = type;
    literal->value = value;
    *made = literal;
    return kp_resolve_end(resolver, literal);
}

kp_status kp_make_call(kp_resolver *resolver, const kp_expr *at, const char *name,
                       kp_expr *const *args, size_t count, kp_expr **made) {
    kp_expr *call = kp_expr_new(resolver->arena, KP_EXPR_CALL, at->span, count);
    KP_TRY_ALLOC(call, resolver->error);
    call->name = name;
    for (size_t index = 0; index < count; index++) {
        call->args[index] = args[index];
    }
    *made = call;
    return kp_resolve(resolver, call);
}

kp_status kp_rewrite(kp_resolver *resolver, kp_expr *call, const char *name, kp_expr *const *args,
                     size_t count) {
    kp_expr *made = NULL;
    KP_TRY(kp_make_call(resolver, call, name, args, count, &made));
    *call = *made;
    return KP_OK;
}

kp_status kp_make_array_type(kp_resolver *resolver, kp_type element, kp_type *array) {
    kp_type *member = KP_NEW(resolver->arena, kp_type, 1);
    KP_TRY_ALLOC(member, resolver->error);
    *member = element;
    *array = (kp_type){.kind = KP_TYPE_ARRAY, .members = member, .member_count = 1};
    return KP_OK;
}
