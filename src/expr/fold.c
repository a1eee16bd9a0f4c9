#include "expr/fold.h"

#include "base/memory.h"
#include "expr/function.h"

static bool is_constant(const kp_expr *expr) {
    if (expr->kind == KP_EXPR_CALL) {
        if ((expr->function->flags & (KP_AGGREGATE | KP_WINDOW | KP_ASSERTS)) != 0) {
            return false;
        }
    } else if (expr->kind != KP_EXPR_CAST && expr->kind != KP_EXPR_FIELD) {
        return false;
    }
    for (size_t index = 0; index < expr->count; index++) {
        if (expr->args[index]->kind != KP_EXPR_LITERAL && !expr->args[index]->fails) {
            return false;
        }
    }
    return true;
}

/* Moves what the value points to into the resolver's arena. */
static kp_status keep(kp_resolver *resolver, const kp_expr *at, const kp_type *type,
                      kp_value *value) {
    const bool is_text = kp_storage_of(type) == KP_IN_TEXTS;
    if (value->is_null || (!is_text && !kp_is_collection(*type))) {
        return KP_OK;
    }
    const kp_source_setup *setup = &resolver->input->source->setup;
    const size_t most =
        KP_MIN(kp_memory_for_values(setup->memory_limit, 1), (size_t)KP_MOST_VALUE_BYTES);
    const size_t size = is_text ? value->text.size : value->count * sizeof *value;
    if (*resolver->input->constant_bytes + size > most) {
        return KP_REJECT(resolver, at, "the constants would take more than %zu MB; shorten them%s",
                         most / KP_MB,
                         most < KP_MOST_VALUE_BYTES ? ", or raise --memory-limit" : "");
    }
    *resolver->input->constant_bytes += size;
    if (is_text) {
        value->text.data = kp_arena_text(resolver->arena, value->text);
        KP_TRY_ALLOC(value->text.data, resolver->error);
        return KP_OK;
    }
    kp_value *items = KP_NEW(resolver->arena, kp_value, value->count);
    KP_TRY_ALLOC(items, resolver->error);
    for (size_t index = 0; index < value->count; index++) {
        items[index] = value->items[index];
        KP_TRY(keep(resolver, at, &type->members[index % type->member_count], &items[index]));
    }
    value->items = items;
    return KP_OK;
}

kp_status kp_fold(kp_resolver *resolver, kp_expr *expr) {
    if (!is_constant(expr)) {
        return KP_OK;
    }
    kp_evaluation run;
    kp_evaluation_start(&run, resolver->input, resolver->error);
    kp_value value;
    kp_status status = kp_evaluate(&run, expr, &value);
    /* Each node around one that fails would try it again, and take as long. */
    if (run.is_late) {
        const kp_error cause = *resolver->error;
        kp_evaluation_free(&run);
        return KP_REJECT(resolver, expr, "%s", cause.message);
    }
    expr->fails = status == KP_ERROR_DATA || status == KP_ERROR_USAGE;
    if (status == KP_OK) {
        status = keep(resolver, expr, &expr->type, &value);
        *expr = (kp_expr){.kind = KP_EXPR_LITERAL,
                          .span = expr->span,
                          .type = expr->type,
                          .value = value,
                          .is_resolved = true,
                          .is_folded = true,
                          .weight = 1};
    }
    kp_evaluation_free(&run);
    return expr->fails ? KP_OK : status;
}

static bool is_conditional(const kp_expr *expr) {
    return expr->kind == KP_EXPR_LAMBDA ||
           (expr->kind == KP_EXPR_CALL && (expr->function->flags & KP_LAZY) != 0 &&
            !kp_expr_calls(expr, "and") && !kp_expr_calls(expr, "or") &&
            !kp_expr_calls(expr, "in"));
}

kp_status kp_reject_failing_constants(kp_resolver *resolver, const kp_expr *expr) {
    if (expr->fails) {
        kp_error cause;
        kp_evaluation run;
        kp_evaluation_start(&run, resolver->input, &cause);
        run.failed = expr;
        kp_value unused;
        const kp_status status = kp_evaluate(&run, expr, &unused);
        kp_evaluation_free(&run);
        if (status == KP_ERROR_CANCELLED) {
            *resolver->error = cause;
            return status;
        }
        return status == KP_OK ? KP_OK : KP_REJECT(resolver, run.failed, "%s", cause.message);
    }
    for (size_t index = 0; !is_conditional(expr) && index < expr->count; index++) {
        KP_TRY(kp_reject_failing_constants(resolver, expr->args[index]));
    }
    return KP_OK;
}
