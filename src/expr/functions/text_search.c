/* Measuring a text, and looking for one in another. */
#include "expr/functions/families.h"
#include "expr/functions/text_binding.h"

static kp_status length(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    (void)run;
    result->integer = kp_length_of(call->args[0], args[0].text);
    return KP_OK;
}

static kp_status octet_length(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    (void)run, (void)call;
    result->integer = (int64_t)args[0].text.size;
    return KP_OK;
}

static kp_status bit_length(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    (void)run, (void)call;
    result->integer = (int32_t)(args[0].text.size * 8);
    return KP_OK;
}

/* Spark finds an empty part at 1, wherever the search starts. */
static int64_t position_of(kp_text part, kp_text text, int64_t start) {
    if (start < 1 || part.size == 0) {
        return start >= 1;
    }
    const size_t at = kp_text_find(text, kp_character_offset(text, (size_t)start - 1), part);
    return at == KP_NOT_FOUND ? 0 : (int64_t)kp_character_count(kp_text_between(text, 0, at)) + 1;
}

static kp_status instr(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    (void)run, (void)call;
    result->integer = position_of(args[1].text, args[0].text, 1);
    return KP_OK;
}

/* The start is evaluated first, and gives 0 when it is NULL. */
static kp_status locate(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    (void)args;
    kp_value start = {.integer = 1};
    if (call->count > 2) {
        KP_TRY(kp_evaluate(run, call->args[2], &start));
    }
    if (start.is_null) {
        return KP_OK;
    }
    kp_value texts[2];
    for (size_t i = 0; i < KP_COUNT(texts); i++) {
        KP_TRY(kp_evaluate(run, call->args[i], &texts[i]));
        if (texts[i].is_null) {
            *result = KP_NULL_VALUE;
            return KP_OK;
        }
    }
    result->integer = position_of(texts[0].text, texts[1].text, start.integer);
    return KP_OK;
}

static kp_status contains(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    (void)run, (void)call;
    result->integer = kp_text_find(args[0].text, 0, args[1].text) != KP_NOT_FOUND;
    return KP_OK;
}

static kp_status startswith(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    (void)run, (void)call;
    result->integer = kp_text_starts_with(args[0].text, args[1].text);
    return KP_OK;
}

static kp_status endswith(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    (void)run, (void)call;
    result->integer = kp_text_ends_with(args[0].text, args[1].text);
    return KP_OK;
}

static kp_status bind_pair(kp_resolver *resolver, kp_expr *call) {
    return kp_expect_texts(resolver, call, call->args, 2);
}

static const kp_function functions[] = {
    {"length len char_length character_length", "any text -> int",
     "The number of characters in a string, or of bytes in binary.", "length('né ') = 3",
     .body = length, .bind = kp_bind_text},
    {"octet_length", "any text -> int", "The number of bytes, in UTF-8.", "octet_length('né') = 3",
     .body = octet_length, .bind = kp_bind_text},
    {"bit_length", "any text -> int", "The number of bits, in UTF-8.", "bit_length('né') = 24",
     .body = bit_length, .bind = kp_bind_text},
    {"instr", "string text, string part -> int", "The position of the part, from 1, or 0.",
     "instr('banana', 'an') = 2", .body = instr},
    {"locate position", "string part, string text, int? start -> int",
     "The position of the part at or after `start`, from 1, or 0.", "locate('an', 'banana', 3) = 4",
     .body = locate, .flags = KP_LAZY},
    {"contains", "any text, any part -> boolean", "Whether the part is in the text.",
     "contains('banana', 'nan')", .body = contains, .bind = bind_pair},
    {"startswith", "any text, any part -> boolean", "Whether the text starts with the part.",
     "startswith('banana', 'ban')", .body = startswith, .bind = bind_pair},
    {"endswith", "any text, any part -> boolean", "Whether the text ends with the part.",
     "endswith('banana', 'ana')", .body = endswith, .bind = bind_pair},
};

const kp_family kp_text_search_family = KP_FAMILY("Strings", functions);
