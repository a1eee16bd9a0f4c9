/* What the functions of strings and binary share. */
#ifndef KP_EXPR_FUNCTIONS_TEXT_BINDING_H
#define KP_EXPR_FUNCTIONS_TEXT_BINDING_H

#include "expr/coerce.h"
#include "expr/function.h"
#include "expr/values/characters.h"

static inline bool kp_is_binary(const kp_expr *expr) {
    return expr->type.kind == KP_TYPE_BINARY;
}

/* Leaves arguments that are all binary as they are, and else makes each a string. */
static inline kp_status kp_expect_texts(kp_resolver *resolver, const kp_expr *call, kp_expr **args,
                                        size_t count) {
    bool are_binary = true;
    for (size_t i = 0; i < count; i++) {
        are_binary = are_binary && kp_is_binary(args[i]);
    }
    for (size_t i = 0; i < count && !are_binary; i++) {
        KP_TRY(kp_expect(resolver, call, &args[i], KP_TYPE(STRING)));
    }
    return KP_OK;
}

/* A `bind` for a function whose first argument is a string or binary. */
static inline kp_status kp_bind_text(kp_resolver *resolver, kp_expr *call) {
    return kp_expect_texts(resolver, call, call->args, 1);
}

/* Likewise, when the result is of the same type. */
static inline kp_status kp_bind_text_to_text(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_bind_text(resolver, call));
    call->type = call->args[0]->type;
    return KP_OK;
}

/* Binary is measured in bytes, and a string in characters. */
static inline int64_t kp_length_of(const kp_expr *expr, kp_text text) {
    return (int64_t)(kp_is_binary(expr) ? text.size : kp_character_count(text));
}

#endif
