#include "expr/evaluate.h"

#include "base/clock.h"
#include "base/display.h"
#include "base/memory.h"
#include "expr/function.h"
#include "expr/values/cast.h"
#include "expr/values/cell_cast.h"

enum {
    FEW_ARGUMENTS = 6,
    SHOWN_WIDTH = 80,
    STEPS_OF_A_CALL = 64,
    MILLISECONDS_BETWEEN_CHECKS = 20
};

void kp_evaluation_start(kp_evaluation *run, const kp_expr_input *input, kp_error *error) {
    const kp_source_setup *setup = &input->source->setup;
    const size_t most = kp_memory_for_values(setup->memory_limit, setup->threads);
    *run = (kp_evaluation){.error = error,
                           .input = input,
                           .arena.most = most,
                           .scratch.most = KP_MIN(most, (size_t)KP_MOST_VALUE_BYTES)};
}

kp_status kp_check_time(kp_evaluation *run, const kp_expr *at) {
    run->steps = 0;
    const int64_t now = kp_milliseconds(CLOCK_MONOTONIC_COARSE);
    if (run->input == NULL || now < run->next_check) {
        return KP_OK;
    }
    run->next_check = now + MILLISECONDS_BETWEEN_CHECKS;
    KP_TRY(run->input->poll(run->input->context, run->error));
    /* A busy machine must not change the answer. */
    const int64_t used = kp_milliseconds(CLOCK_THREAD_CPUTIME_ID);
    if (run->deadline == 0) {
        run->deadline = used + (int64_t)KP_MOST_SECONDS_OF_A_ROW * 1000;
    }
    run->is_late = used >= run->deadline;
    return !run->is_late
               ? KP_OK
               : KP_DECLINE(run, at,
                            "the filter has taken %d seconds on one row, which is the limit; "
                            "simplify this part, or cut long values short with left()",
                            KP_MOST_SECONDS_OF_A_ROW);
}

static kp_status decline_huge(kp_evaluation *run, const kp_expr *call) {
    return KP_DECLINE(run, call, "a value would take more than %d MB; make it shorter",
                      KP_MOST_VALUE_BYTES >> 20);
}

/* Tells a limit from a machine that has no more memory. */
static kp_status explain_lack(kp_evaluation *run, const kp_expr *at, kp_status status) {
    if (status != KP_ERROR_MEMORY || !(run->arena.is_over || run->scratch.is_over)) {
        return status;
    }
    if (!run->arena.is_over && run->scratch.most == KP_MOST_VALUE_BYTES) {
        return decline_huge(run, at);
    }
    return KP_DECLINE(run, at,
                      "the values of one row would take more than %zu MB, which is what the memory "
                      "limit allows; make them shorter, or raise --memory-limit",
                      run->arena.most / KP_MB);
}

size_t kp_size_in_full(const kp_type *type, const kp_value *value) {
    if (value->is_null || !kp_is_collection(*type)) {
        return !value->is_null && kp_storage_of(type) == KP_IN_TEXTS ? value->text.size : 0;
    }
    size_t size = value->count * sizeof *value;
    for (size_t index = 0; index < value->count && size <= KP_MOST_VALUE_BYTES; index++) {
        size += kp_size_in_full(&type->members[index % type->member_count], &value->items[index]);
    }
    return size;
}

/* About the most that a pass over the value takes. */
static uint64_t steps_over(const kp_type *type, const kp_value *value) {
    if (kp_is_collection(*type)) {
        return value->count * KP_STEPS_BETWEEN_CHECKS / 16;
    }
    return kp_storage_of(type) == KP_IN_TEXTS ? value->text.size : 0;
}

static kp_status verify_new_items(kp_evaluation *run, const kp_expr *call, const kp_value *result) {
    const bool are_new = !result->is_null && result->items == run->newest_items;
    return are_new && kp_size_in_full(&call->type, result) > KP_MOST_VALUE_BYTES
               ? decline_huge(run, call)
               : KP_OK;
}

static kp_status evaluate_call(kp_evaluation *run, const kp_expr *call, kp_value *result) {
    const unsigned flags = call->function->flags;
    kp_value few[FEW_ARGUMENTS];
    kp_value *args = NULL;
    uint64_t steps = STEPS_OF_A_CALL;
    if ((flags & KP_LAZY) == 0) {
        args = call->count <= FEW_ARGUMENTS ? few : KP_NEW(&run->arena, kp_value, call->count);
        KP_TRY_ALLOC(args, run->error);
        for (size_t index = 0; index < call->count; index++) {
            args[index] = (kp_value){0};
            if (call->args[index]->kind != KP_EXPR_LAMBDA) {
                KP_TRY(kp_evaluate(run, call->args[index], &args[index]));
            }
            if (args[index].is_null && (flags & KP_SEES_NULLS) == 0) {
                *result = KP_NULL_VALUE;
                return KP_OK;
            }
            steps += steps_over(&call->args[index]->type, &args[index]);
        }
    }
    KP_TRY(kp_spend(run, call, steps));
    *result = (kp_value){0};
    const kp_status status = call->body(run, call, args, result);
    if (status == KP_OK) {
        return kp_is_collection(call->type) ? verify_new_items(run, call, result) : KP_OK;
    }
    return explain_lack(run, call, (flags & KP_TRIES) != 0 ? kp_or_null(status, result) : status);
}

static kp_status evaluate_cast(kp_evaluation *run, const kp_expr *cast, kp_value *result) {
    const kp_type *from = &cast->args[0]->type;
    kp_value value;
    KP_TRY(kp_evaluate(run, cast->args[0], &value));
    if (value.is_null || (from->kind == KP_TYPE_CELL && cast->type.kind == KP_TYPE_STRING)) {
        *result = value;
        return KP_OK;
    }
    KP_TRY(kp_spend(run, cast, steps_over(from, &value)));
    *result = (kp_value){0};
    if (cast->cast_mode == KP_CAST_TRIED) {
        return kp_or_null(kp_try_cast(run, cast, from, &cast->type, &value, result), result);
    }
    return from->kind == KP_TYPE_CELL ? kp_cast_cell(run, cast, &value, result)
                                      : kp_cast(run, cast, from, &cast->type, &value, result);
}

/* Of a struct, or of each struct in an array. */
static kp_status evaluate_member(kp_evaluation *run, const kp_expr *field, kp_value *result) {
    kp_value whole;
    KP_TRY(kp_evaluate(run, field->args[0], &whole));
    if (whole.is_null || field->args[0]->type.kind == KP_TYPE_STRUCT) {
        *result = whole.is_null ? KP_NULL_VALUE : whole.items[field->slot];
        return KP_OK;
    }
    kp_value *members = NULL;
    *result = (kp_value){0};
    KP_TRY(kp_new_items(run, field, whole.count, result, &members));
    for (size_t index = 0; index < whole.count; index++) {
        const kp_value *element = &whole.items[index];
        members[index] = element->is_null ? KP_NULL_VALUE : element->items[field->slot];
    }
    return KP_OK;
}

kp_status kp_evaluate(kp_evaluation *run, const kp_expr *expr, kp_value *result) {
    switch (expr->kind) {
    case KP_EXPR_LITERAL:
        *result = expr->value;
        return KP_OK;
    case KP_EXPR_COLUMN:
        *result = kp_column_value(&run->columns[expr->slot], &expr->type, run->row);
        return KP_OK;
    case KP_EXPR_PARAMETER:
        *result = run->parameters[expr->slot];
        return KP_OK;
    case KP_EXPR_CALL:
        return evaluate_call(run, expr, result);
    case KP_EXPR_CAST:
        return explain_lack(run, expr, evaluate_cast(run, expr, result));
    case KP_EXPR_FIELD:
        return explain_lack(run, expr, evaluate_member(run, expr, result));
    default:
        return KP_DECLINE(run, expr, "this can't be evaluated here; move it out of the call");
    }
}

kp_status kp_apply(kp_evaluation *run, const kp_expr *lambda, const kp_value *values,
                   kp_value *result) {
    const size_t parameter_count = lambda->count - 1;
    KP_TRY(kp_spend(run, lambda, STEPS_OF_A_CALL));
    memcpy(&run->parameters[lambda->slot], values, parameter_count * sizeof *values);
    return kp_evaluate(run, lambda->args[parameter_count], result);
}

void kp_evaluation_free(kp_evaluation *run) {
    for (size_t index = 0; index < run->memos.count; index++) {
        const kp_memo *memo = &run->memos.items[index];
        if (memo->state != NULL && memo->release != NULL) {
            memo->release(memo->state);
        }
    }
    free(run->memos.items);
    kp_buffer_free(&run->scratch);
    kp_arena_free(&run->arena);
}

void kp_evaluation_shrink(kp_evaluation *run) {
    kp_evaluation_move_to(run, run->row);
    if (run->holds_much || run->scratch.capacity > KP_FEW_BYTES) {
        const kp_column *columns = run->columns;
        kp_evaluation_free(run);
        kp_evaluation_start(run, run->input, run->error);
        run->columns = columns;
    }
}

const char *kp_show(kp_evaluation *run, kp_type type, kp_value value) {
    if (value.is_null) {
        return "NULL";
    }
    const bool is_text = kp_storage_of(&type) == KP_IN_TEXTS;
    kp_error ignored;
    kp_evaluation own = {.error = &ignored};
    kp_value text = is_text ? value : (kp_value){0};
    if (!is_text && kp_cast(&own, &(kp_expr){.type = KP_TYPE(STRING)}, &type, &KP_TYPE(STRING),
                            &value, &text) != KP_OK) {
        text.text = kp_text_of("a value");
    }
    kp_buffer shown = {0};
    kp_buffer_add(&shown, is_text ? "'" : "");
    (void)kp_display_add(&shown, text.text, SHOWN_WIDTH);
    kp_buffer_add(&shown, is_text ? "'" : "");
    kp_evaluation_free(&own);
    const char *kept = kp_arena_take(&run->arena, &shown);
    return kept != NULL ? kept : "a value";
}

kp_status kp_new_text(kp_evaluation *run, const kp_expr *call, size_t size, kp_value *result,
                      char **bytes) {
    if (size > KP_MOST_VALUE_BYTES) {
        return decline_huge(run, call);
    }
    *bytes = kp_arena_bytes(&run->arena, size);
    KP_TRY_ALLOC(*bytes, run->error);
    *result = (kp_value){.text = {*bytes, size}};
    return KP_OK;
}

kp_status kp_new_items(kp_evaluation *run, const kp_expr *call, size_t count, kp_value *result,
                       kp_value **items) {
    if (count > KP_MOST_VALUE_BYTES / sizeof **items) {
        return decline_huge(run, call);
    }
    *items = KP_NEW(&run->arena, kp_value, count);
    KP_TRY_ALLOC(*items, run->error);
    run->newest_items = *items;
    *result = (kp_value){.items = *items, .count = count};
    return KP_OK;
}

kp_status kp_text_end(kp_evaluation *run, const kp_expr *call, kp_value *result) {
    KP_TRY_ALLOC(!run->scratch.failed, run->error);
    const kp_text text = kp_buffer_text(&run->scratch);
    char *bytes = NULL;
    KP_TRY(kp_new_text(run, call, text.size, result, &bytes));
    memcpy(bytes, text.data, text.size);
    return KP_OK;
}

kp_memo *kp_memo_of(kp_evaluation *run, const kp_expr *call) {
    for (size_t index = 0; index < run->memos.count; index++) {
        if (run->memos.items[index].call == call) {
            return &run->memos.items[index];
        }
    }
    return KP_PUSH(run->memos, (kp_memo){.call = call}) ? &run->memos.items[run->memos.count - 1]
                                                        : NULL;
}
