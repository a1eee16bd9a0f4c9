#include "expr/signature.h"

#include "expr/coerce.h"

enum { MOST_DECLARED = 10 };

typedef struct parameter {
    kp_text type;
    kp_text name;
    bool is_optional;
    bool repeats;
} parameter;

typedef struct signature {
    parameter parameters[MOST_DECLARED];
    size_t count;
    size_t required;
    size_t optional;
    bool repeats;
    kp_text result;
} signature;

static bool is_word(kp_text text, const char *word) {
    return kp_text_equal(text, kp_text_of(word));
}

static signature read_signature(const char *words) {
    signature read = {0};
    for (kp_text type = kp_next_word(&words); type.size > 0 && !is_word(type, "->");
         type = kp_next_word(&words)) {
        parameter *next = &read.parameters[read.count++];
        next->type = (kp_text){type.data, strcspn(type.data, "?. ")};
        next->is_optional = type.data[next->type.size] == '?';
        next->repeats = type.data[next->type.size] == '.';
        next->name = kp_next_word(&words);
        read.required += !next->is_optional && !next->repeats;
        read.optional += next->is_optional;
        read.repeats |= next->repeats;
    }
    read.result = kp_text_trim(kp_text_of(words));
    return read;
}

/* Optional parameters take the spare arguments first, and a repeated one takes the rest. */
static const parameter *parameter_for(const signature *declared, size_t argument, size_t count) {
    size_t optional = KP_MIN(count - declared->required, declared->optional);
    const size_t repeated = count - declared->required - optional;
    for (const parameter *next = declared->parameters;; next++) {
        const size_t taken = next->repeats ? repeated : !next->is_optional || optional > 0;
        optional -= next->is_optional ? taken : 0;
        if (argument < taken) {
            return next;
        }
        argument -= taken;
    }
}

void kp_signature_add_usage(kp_buffer *out, const kp_function *function, kp_text name) {
    const signature declared = read_signature(function->signature);
    kp_buffer_printf(out, "%.*s(", (int)name.size, name.data);
    for (size_t index = 0; index < declared.count; index++) {
        const parameter *next = &declared.parameters[index];
        kp_buffer_printf(out, "%s%s%.*s%s", next->is_optional ? "[" : "", index > 0 ? ", " : "",
                         (int)next->name.size, next->name.data,
                         next->is_optional ? "]"
                         : next->repeats   ? "..."
                                           : "");
    }
    kp_buffer_add_byte(out, ')');
}

static kp_status reject_use(kp_resolver *resolver, const kp_expr *call, const kp_expr *at,
                            const char *fault) {
    kp_buffer usage = {0};
    kp_signature_add_usage(&usage, call->function, kp_text_of(call->name));
    const char *written = kp_arena_take(resolver->arena, &usage);
    KP_TRY_ALLOC(written, resolver->error);
    return KP_REJECT(resolver, at, "%s %s; write %s", call->name, fault, written);
}

static kp_status expect_collection(kp_resolver *resolver, const kp_expr *call, kp_expr **arg,
                                   kp_type_kind kind) {
    static const kp_type nulls[] = {{.kind = KP_TYPE_NULL}, {.kind = KP_TYPE_NULL}};
    const bool is_array = kind == KP_TYPE_ARRAY;
    if ((*arg)->type.kind == KP_TYPE_NULL) {
        const kp_type type = {.kind = kind, .members = nulls, .member_count = is_array ? 1 : 2};
        return kp_convert(resolver, arg, type);
    }
    return (*arg)->type.kind == kind
               ? KP_OK
               : kp_reject_argument(resolver, call, *arg, is_array ? "an array" : "a map");
}

static kp_status expect_integral(kp_resolver *resolver, const kp_expr *call, kp_expr **arg) {
    const kp_type type = (*arg)->type;
    if (type.kind == KP_TYPE_NULL || type.kind == KP_TYPE_CELL) {
        return kp_convert(resolver, arg,
                          type.kind == KP_TYPE_NULL ? KP_TYPE(INT) : KP_TYPE(BIGINT));
    }
    return kp_is_integral(type) ? KP_OK : kp_reject_argument(resolver, call, *arg, "an integer");
}

static kp_status convert_argument(kp_resolver *resolver, const kp_expr *call, kp_expr **arg,
                                  kp_text word) {
    const bool is_lambda = (*arg)->kind == KP_EXPR_LAMBDA;
    if (is_lambda != is_word(word, "lambda")) {
        return reject_use(resolver, call, *arg,
                          is_lambda ? "takes no lambda here" : "needs a lambda such as x -> x > 0");
    }
    kp_type type = {0};
    if (kp_type_kind_named(word, &type.kind)) {
        return kp_expect(resolver, call, arg, type);
    }
    if (is_word(word, "number")) {
        return kp_expect_number(resolver, call, arg);
    }
    if (is_word(word, "integral")) {
        return expect_integral(resolver, call, arg);
    }
    if (is_word(word, "array") || is_word(word, "map")) {
        return expect_collection(resolver, call, arg,
                                 is_word(word, "map") ? KP_TYPE_MAP : KP_TYPE_ARRAY);
    }
    return KP_OK;
}

static bool is_shared(kp_text word) {
    return is_word(word, "same") || is_word(word, "ordered");
}

static kp_status unify_shared(kp_resolver *resolver, kp_expr *call, const signature *declared,
                              kp_type *type) {
    kp_expr **shared = KP_NEW(resolver->arena, kp_expr *, call->count);
    KP_TRY_ALLOC(shared, resolver->error);
    size_t count = 0;
    kp_purpose purpose = KP_TO_CHOOSE;
    for (size_t index = 0; index < call->count; index++) {
        const kp_text word = parameter_for(declared, index, call->count)->type;
        if (is_shared(word)) {
            shared[count++] = call->args[index];
            purpose = is_word(word, "ordered") ? KP_TO_SORT : purpose;
        }
    }
    if (count == 0) {
        return KP_OK;
    }
    KP_TRY(kp_unify(resolver, call, purpose, shared, count, type));
    for (size_t index = 0; index < call->count; index++) {
        if (is_shared(parameter_for(declared, index, call->count)->type)) {
            call->args[index] = *shared++;
        }
    }
    return KP_OK;
}

kp_status kp_signature_apply(kp_resolver *resolver, kp_expr *call) {
    const kp_function *function = call->function;
    const signature declared = read_signature(function->signature);
    if (call->count < declared.required) {
        return reject_use(resolver, call, call, "has too few arguments");
    }
    if (call->count > declared.count && !declared.repeats) {
        return reject_use(resolver, call, call, "has too many arguments");
    }
    for (size_t index = 0; index < call->count; index++) {
        KP_TRY(convert_argument(resolver, call, &call->args[index],
                                parameter_for(&declared, index, call->count)->type));
    }
    kp_type shared = KP_TYPE(NULL);
    KP_TRY(unify_shared(resolver, call, &declared, &shared));

    call->type = KP_TYPE(NULL);
    if (is_shared(declared.result)) {
        call->type = shared;
    } else if (is_word(declared.result, "first") && call->count > 0) {
        call->type = call->args[0]->type;
    } else {
        (void)kp_type_kind_named(declared.result, &call->type.kind);
    }
    call->body = function->body;
    return function->bind != NULL ? function->bind(resolver, call) : KP_OK;
}
