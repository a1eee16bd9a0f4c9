/* Steps over tokens, and the making of nodes. */
#include "expr/syntax/parser.h"

/* Chains such as a + b + c nest nothing, yet make a tree as tall as they are long. */
enum { MOST_HEIGHT = 1000 };

const kp_token *kp_peek(const kp_parser *parser, size_t ahead) {
    const kp_token *end = &parser->lexer->tokens.items[parser->lexer->tokens.count - 1];
    return parser->next + KP_MIN(ahead, (size_t)(end - parser->next));
}

const kp_token *kp_take(kp_parser *parser) {
    return parser->next->kind == KP_TOKEN_END ? parser->next : parser->next++;
}

bool kp_is(const kp_token *token, const char *keys) {
    if (token->kind != KP_TOKEN_WORD && token->kind != KP_TOKEN_SYMBOL) {
        return false;
    }
    for (const char *found = strstr(keys, token->key); found != NULL;
         found = strstr(found + 1, token->key)) {
        const char after = found[token->text.size];
        if ((found == keys || found[-1] == ' ') && (after == ' ' || after == '\0')) {
            return true;
        }
    }
    return false;
}

bool kp_accept(kp_parser *parser, const char *keys) {
    const bool matches = kp_is(parser->next, keys);
    parser->next += matches;
    return matches;
}

bool kp_is_name(const kp_token *token) {
    return !token->is_placeholder &&
           (token->kind == KP_TOKEN_WORD || token->kind == KP_TOKEN_QUOTED_NAME);
}

bool kp_starts_value(const kp_token *token) {
    return token->kind == KP_TOKEN_SYMBOL ? kp_is(token, "( - + ~ !") : token->kind != KP_TOKEN_END;
}

bool kp_is_operator_word(const kp_token *token) {
    static const char negatable[] = "in between like ilike rlike regexp";
    return kp_is(token, "not") ? kp_is(token + 1, negatable)
                               : kp_is(token, negatable) || kp_is(token, "and or is div");
}

bool kp_is_keyword(const kp_token *token, const char *keys) {
    const kp_token *after = token + 1;
    if (!kp_is(token, keys) || !kp_starts_value(after)) {
        return false;
    }
    const bool is_call = kp_is(after, "like ilike rlike regexp") && kp_is(after + 1, "(");
    return is_call || !kp_is_operator_word(after);
}

kp_status kp_require(kp_parser *parser, const char *wanted) {
    const char *key = kp_lower_key(parser->arena, kp_text_of(wanted));
    KP_TRY_ALLOC(key, parser->error);
    return kp_accept(parser, key) ? KP_OK : KP_UNEXPECTED(parser, wanted);
}

kp_status kp_parse_name(kp_parser *parser, const char **name) {
    if (!kp_is_name(parser->next)) {
        return KP_MISTAKE_HERE(parser, "a name is expected here; write it bare or in `backticks`");
    }
    *name = kp_take(parser)->text.data;
    return KP_OK;
}

kp_span kp_span_from(const kp_parser *parser, size_t start) {
    return (kp_span){start, parser->next[-1].span.end};
}

kp_status kp_descend(kp_parser *parser) {
    if (parser->depth++ > KP_MOST_FILTER_DEPTH) {
        return KP_MISTAKE_HERE(parser, "the filter is nested more than %d levels deep; flatten it",
                               KP_MOST_FILTER_DEPTH);
    }
    return KP_OK;
}

static kp_status set_height(kp_parser *parser, kp_expr *expr, size_t height) {
    if (height > MOST_HEIGHT) {
        return KP_MISTAKE(parser->lexer, parser->next[-1].span,
                          "the filter chains more than %d operations, each on the result of the "
                          "last; group them with parentheses",
                          MOST_HEIGHT);
    }
    expr->height = height;
    parser->tallest = KP_MAX(parser->tallest, height);
    return KP_OK;
}

kp_status kp_top_tallest(kp_parser *parser, kp_expr *expr, size_t tallest_before) {
    KP_TRY(set_height(parser, expr, KP_MAX(expr->height, parser->tallest)));
    parser->tallest = KP_MAX(parser->tallest, tallest_before);
    return KP_OK;
}

kp_status kp_build(kp_parser *parser, kp_expr_kind kind, size_t start, kp_expr *const *args,
                   size_t count, kp_expr **made) {
    kp_expr *expr = kp_expr_new(parser->arena, kind, kp_span_from(parser, start), count);
    KP_TRY_ALLOC(expr, parser->error);
    size_t height = 0;
    for (size_t i = 0; i < count; i++) {
        expr->args[i] = args[i];
        height = KP_MAX(height, args[i]->height + 1);
    }
    *made = expr;
    return set_height(parser, expr, height);
}

kp_status kp_build_call(kp_parser *parser, const char *name, size_t start, kp_expr *const *args,
                        size_t count, kp_expr **made) {
    KP_TRY(kp_build(parser, KP_EXPR_CALL, start, args, count, made));
    (*made)->name = name;
    return KP_OK;
}

kp_status kp_build_literal(kp_parser *parser, kp_span span, kp_type type, kp_value value,
                           kp_expr **made) {
    *made = kp_expr_new(parser->arena, KP_EXPR_LITERAL, span, 0);
    KP_TRY_ALLOC(*made, parser->error);
    (*made)->type = type;
    (*made)->value = value;
    return KP_OK;
}

kp_status kp_build_string(kp_parser *parser, kp_span span, const char *text, kp_expr **made) {
    KP_TRY_ALLOC(text, parser->error);
    const kp_value value = {.text = kp_text_of(text)};
    return kp_build_literal(parser, span, KP_TYPE(STRING), value, made);
}

/* The capacity is always the next power of two, so it needs no keeping. */
kp_status kp_make_room(kp_parser *parser, void *items, size_t count, size_t item_size) {
    if ((count & (count - 1)) != 0) {
        return KP_OK;
    }
    void *grown = kp_arena_array(parser->arena, KP_MAX(2 * count, 1), item_size);
    KP_TRY_ALLOC(grown, parser->error);
    if (count > 0) {
        const void *old = NULL;
        memcpy(&old, items, sizeof old);
        memcpy(grown, old, count * item_size);
    }
    memcpy(items, &grown, sizeof grown);
    return KP_OK;
}

kp_status kp_append(kp_parser *parser, kp_exprs *list, kp_expr *expr) {
    KP_TRY(kp_make_room(parser, &list->items, list->count, sizeof(kp_expr *)));
    list->items[list->count++] = expr;
    return KP_OK;
}
