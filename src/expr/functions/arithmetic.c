/* The arithmetic operators, and the functions that stand for them. */
#include "expr/cell_types.h"
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/functions/operands.h"
#include "expr/functions/temporal_arithmetic.h"
#include "expr/values/decimal_arithmetic.h"
#include "value/integer.h"

#include <math.h>

typedef struct operator_facts {
    const char *symbol;
    const char *tried; /* the function that gives NULL where the operator fails */
} operator_facts;

static const operator_facts operators[] = {
    [KP_ADD] = {"+", "try_add"},
    [KP_SUBTRACT] = {"-", "try_subtract"},
    [KP_MULTIPLY] = {"*", "try_multiply"},
    [KP_DIVIDE] = {"/", "try_divide"},
    [KP_DIVIDE_WHOLE] = {"div", ""},
    [KP_REMAINDER] = {"%", "try_mod"},
    [KP_POSITIVE_REMAINDER] = {"pmod", ""},
};

/* What a call has in `prepared`. */
typedef struct plan {
    kp_operation operation;
    bool is_tried;
    kp_type exact_type; /* of an operation on decimals, which for div is not the call's */
} plan;

/* Java's int and long wrap around in the sum, which only a huge negative divisor brings about. */
static int64_t positive_remainder(int64_t rest, int64_t divisor, kp_type_kind kind) {
    const int64_t sum = (int64_t)((uint64_t)rest + (uint64_t)divisor);
    return rest >= 0 ? rest : (kind == KP_TYPE_INT ? (int32_t)sum : sum) % divisor;
}

static bool compute_integers(kp_operation operation, int64_t a, int64_t b, kp_type_kind kind,
                             int64_t *out) {
    switch (operation) {
    case KP_ADD:
        return !__builtin_add_overflow(a, b, out) && kp_integer_fits(*out, kind);
    case KP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, out) && kp_integer_fits(*out, kind);
    case KP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, out) && kp_integer_fits(*out, kind);
    case KP_DIVIDE_WHOLE:
        if (b == -1) {
            return !__builtin_sub_overflow((int64_t)0, a, out);
        }
        *out = a / b;
        return true;
    default:
        *out = b == -1 ? 0 : a % b;
        *out = operation == KP_REMAINDER ? *out : positive_remainder(*out, b, kind);
        return true;
    }
}

static double narrowed(double value, kp_type_kind kind) {
    return kind == KP_TYPE_FLOAT ? (float)value : value;
}

static double compute_reals(kp_operation operation, double a, double b, kp_type_kind kind) {
    switch (operation) {
    case KP_ADD:
        return narrowed(a + b, kind);
    case KP_SUBTRACT:
        return narrowed(a - b, kind);
    case KP_MULTIPLY:
        return narrowed(a * b, kind);
    case KP_DIVIDE:
        return a / b;
    default:
        a = fmod(a, b);
        return operation == KP_POSITIVE_REMAINDER && a < 0 ? fmod(narrowed(a + b, kind), b) : a;
    }
}

static bool compute_decimals(const kp_expr *call, const kp_value *args, kp_value *result) {
    const plan *planned = call->prepared;
    kp_int128 exact = 0;
    const bool fits = kp_decimal_compute(
        planned->operation, (kp_scaled){args[0].decimal, call->args[0]->type.scale},
        (kp_scaled){args[1].decimal, call->args[1]->type.scale}, &planned->exact_type, &exact);
    /* Spark keeps the low 64 bits of a quotient that no bigint holds. */
    *result = planned->operation == KP_DIVIDE_WHOLE ? (kp_value){.integer = (int64_t)exact}
                                                    : (kp_value){.decimal = exact};
    return fits;
}

static kp_status compute(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    const plan *planned = call->prepared;
    const kp_type *type = &call->args[0]->type;
    if (kp_is_floating(*type)) {
        result->real = compute_reals(planned->operation, args[0].real, args[1].real, type->kind);
        return KP_OK;
    }
    if (type->kind == KP_TYPE_DECIMAL
            ? compute_decimals(call, args, result)
            : compute_integers(planned->operation, args[0].integer, args[1].integer, type->kind,
                               &result->integer)) {
        return KP_OK;
    }
    if (planned->is_tried) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    const operator_facts *facts = &operators[planned->operation];
    return KP_RAISE(
        run, call, "%s %s %s overflows %s; cast an operand to a wider type%s%s",
        kp_show(run, *type, args[0]), facts->symbol, kp_show(run, call->args[1]->type, args[1]),
        kp_type_name(&run->arena, call->type), *facts->tried ? ", or use " : "", facts->tried);
}

static bool is_zero(const kp_type *type, const kp_value *value) {
    if (type->kind == KP_TYPE_DECIMAL) {
        return value->decimal == 0;
    }
    return kp_is_floating(*type) ? value->real == 0 : value->integer == 0;
}

/* Spark evaluates the divisor first, and a NULL divided by zero is NULL. */
static kp_status divide(kp_evaluation *run, const kp_expr *call, const kp_value *unevaluated,
                        kp_value *result) {
    (void)unevaluated;
    const plan *planned = call->prepared;
    kp_value args[2] = {KP_NULL_VALUE};
    KP_TRY(kp_evaluate(run, call->args[1], &args[1]));
    const bool by_zero = !args[1].is_null && is_zero(&call->args[1]->type, &args[1]);
    if (!args[1].is_null && !(by_zero && planned->is_tried)) {
        KP_TRY(kp_evaluate(run, call->args[0], &args[0]));
    }
    if (args[0].is_null) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    if (by_zero) {
        const char *tried = operators[planned->operation].tried;
        return KP_RAISE(run, call, "division by zero; use %s to get NULL instead",
                        *tried ? tried : "nullif(divisor, 0)");
    }
    return compute(run, call, args, result);
}

static kp_status evaluate_argument(kp_evaluation *run, const kp_expr *call,
                                   const kp_value *unevaluated, kp_value *result) {
    (void)unevaluated;
    return kp_evaluate(run, call->args[0], result);
}

/* Changes how this one call is evaluated. */
static kp_status set_flags(kp_resolver *resolver, kp_expr *call, unsigned flags) {
    kp_function *function = KP_NEW(resolver->arena, kp_function, 1);
    KP_TRY_ALLOC(function, resolver->error);
    *function = *call->function;
    function->flags |= flags;
    call->function = function;
    return KP_OK;
}

/* Unless both operands are numbers, a try_ function also hides the failures within them. */
static kp_status bind_tried_whole(kp_resolver *resolver, kp_expr *call, const char *symbol) {
    kp_expr *operation = NULL;
    KP_TRY(kp_make_call(resolver, call, symbol, call->args, 2, &operation));
    call->args[0] = operation;
    call->count = 1;
    call->type = operation->type;
    call->body = evaluate_argument;
    return set_flags(resolver, call, KP_LAZY | KP_TRIES);
}

static kp_status convert_both(kp_resolver *resolver, kp_expr *call, kp_type type) {
    KP_TRY(kp_convert(resolver, &call->args[0], type));
    return kp_convert(resolver, &call->args[1], type);
}

static kp_status bind_numbers(kp_resolver *resolver, kp_expr *call, plan *planned) {
    const kp_operation operation = planned->operation;
    const bool is_whole = operation == KP_DIVIDE_WHOLE;
    KP_TRY(kp_unify_operands(resolver, call, is_whole ? KP_TYPE(BIGINT) : KP_TYPE(DOUBLE)));
    if (call->args[0]->type.kind == KP_TYPE_DECIMAL) {
        planned->exact_type =
            kp_decimal_result_type(operation, call->args[0]->type, call->args[1]->type);
        call->type = is_whole ? KP_TYPE(BIGINT) : planned->exact_type;
    } else {
        if (is_whole) {
            KP_TRY(kp_require_integer_operand(resolver, call));
        }
        if (is_whole || operation == KP_DIVIDE) {
            KP_TRY(convert_both(resolver, call, is_whole ? KP_TYPE(BIGINT) : KP_TYPE(DOUBLE)));
        }
        call->type = call->args[0]->type;
    }
    call->prepared = planned;
    if (operation < KP_DIVIDE) {
        return KP_OK;
    }
    call->body = divide;
    return set_flags(resolver, call, KP_LAZY);
}

static bool is_temporal(const kp_expr *operand) {
    return kp_is_datetime(operand->type) || kp_is_interval(operand->type);
}

static kp_status bind(kp_resolver *resolver, kp_expr *call) {
    plan *planned = KP_NEW(resolver->arena, plan, 1);
    KP_TRY_ALLOC(planned, resolver->error);
    const operator_facts *facts = operators;
    while (!kp_expr_calls(call, facts->symbol) && !kp_expr_calls(call, facts->tried) &&
           !(facts == &operators[KP_REMAINDER] && kp_expr_calls(call, "mod"))) {
        facts++;
    }
    planned->operation = (kp_operation)(facts - operators);
    planned->is_tried = kp_expr_calls(call, facts->tried);
    /* An empty column may be one of dates or of numbers, so its sum gets no type. */
    for (size_t side = 0; planned->operation <= KP_SUBTRACT && side < 2; side++) {
        bool is_empty = false;
        KP_TRY(kp_cells_are_absent(resolver, call->args[side], &is_empty));
        if (is_empty) {
            kp_expr *null = NULL;
            KP_TRY(kp_make_literal(resolver, call, KP_TYPE(NULL), KP_NULL_VALUE, &null));
            *call = *null;
            return KP_OK;
        }
    }
    KP_TRY(kp_type_cell_operands(resolver, call));
    kp_expr *const *args = call->args;
    if (planned->is_tried && !(kp_is_number(args[0]->type) && kp_is_number(args[1]->type))) {
        return bind_tried_whole(resolver, call, facts->symbol);
    }
    if (planned->operation < KP_REMAINDER && (is_temporal(args[0]) || is_temporal(args[1]))) {
        return kp_bind_temporal_arithmetic(resolver, call, facts->symbol);
    }
    return bind_numbers(resolver, call, planned);
}

#define OPERANDS "any left, any right -> number"
#define DIVISION "any dividend, any divisor -> number"

static const kp_function functions[] = {
    {"+", OPERANDS, "The sum.", "1 + 2 = 3", compute, bind, KP_OPERATOR},
    {"-", OPERANDS, "The difference.", "3 - 2 = 1", compute, bind, KP_OPERATOR},
    {"*", OPERANDS, "The product.", "2 * 3 = 6", compute, bind, KP_OPERATOR},
    {"/", DIVISION, "The quotient, with its fraction.", "3 / 2 = 1.5", compute, bind, KP_OPERATOR},
    {"div", DIVISION, "The quotient, cut toward zero.", "-7 div 2 = -3", compute, bind,
     KP_OPERATOR},
    {"%", DIVISION, "The remainder.", "-7 % 3 = -1", compute, bind, KP_OPERATOR},
    {"mod", DIVISION, "The remainder, with the sign of the dividend, as `%` gives it.",
     "mod(-7, 3) = -1", compute, bind, 0},
    {"pmod", DIVISION, "The remainder, which for a positive divisor is never negative.",
     "pmod(-7, 3) = 2", compute, bind, 0},
    {"try_add", OPERANDS, "The sum, or NULL on overflow.", "try_add(2147483647, 1) IS NULL",
     compute, bind, 0},
    {"try_subtract", OPERANDS, "The difference, or NULL on overflow.",
     "try_subtract(-2147483647, 2) IS NULL", compute, bind, 0},
    {"try_multiply", OPERANDS, "The product, or NULL on overflow.",
     "try_multiply(65536, 65536) IS NULL", compute, bind, 0},
    {"try_divide", DIVISION, "The quotient, or NULL for a divisor of zero or on overflow.",
     "try_divide(1, 0) IS NULL", compute, bind, 0},
    {"try_mod", DIVISION, "The remainder, or NULL for a divisor of zero.", "try_mod(1, 0) IS NULL",
     compute, bind, 0},
};

const kp_family kp_arithmetic_family = KP_FAMILY("Numbers", functions);
