/* NULL, booleans, strings, and strings with a type before them. */
#include "expr/syntax/parser.h"

/* A placeholder is a whole literal, so it joins no neighbour. */
kp_status kp_parse_text(kp_parser *parser, kp_text *text) {
    if (parser->next->kind != KP_TOKEN_STRING) {
        return KP_UNEXPECTED(parser, "a string in quotes");
    }
    const kp_token *first = kp_take(parser);
    kp_buffer joined = {0};
    kp_buffer_append(&joined, first->text.data, first->text.size);
    while (parser->next->kind == KP_TOKEN_STRING && !parser->next->is_placeholder &&
           !first->is_placeholder) {
        const kp_text part = kp_take(parser)->text;
        kp_buffer_append(&joined, part.data, part.size);
    }
    text->size = joined.size;
    text->data = kp_arena_take(parser->arena, &joined);
    KP_TRY_ALLOC(text->data, parser->error);
    return KP_OK;
}

static kp_status parse_string(kp_parser *parser, kp_expr **expr) {
    const size_t start = parser->next->span.start;
    kp_value value = {0};
    KP_TRY(kp_parse_text(parser, &value.text));
    return kp_build_literal(parser, kp_span_from(parser, start), KP_TYPE(STRING), value, expr);
}

/* An odd number of digits starts with half a byte. */
static kp_status parse_bytes(kp_parser *parser, kp_expr **expr) {
    const size_t start = kp_take(parser)->span.start;
    kp_text hex = {0};
    KP_TRY(kp_parse_text(parser, &hex));
    if (strspn(hex.data, KP_HEX_DIGITS) < hex.size) {
        return KP_MISTAKE(parser->lexer, kp_span_from(parser, start),
                          "X'...' takes only hexadecimal digits; write bytes as in X'1F8B'");
    }
    const size_t size = (hex.size + 1) / 2;
    unsigned char *bytes = KP_NEW(parser->arena, unsigned char, size);
    KP_TRY_ALLOC(bytes, parser->error);
    for (size_t i = 0; i < hex.size; i++) {
        const int digit = hex.data[i] <= '9' ? hex.data[i] - '0' : (hex.data[i] | ' ') - 'a' + 10;
        unsigned char *byte = &bytes[(i + hex.size % 2) / 2];
        *byte = (unsigned char)(*byte * 16 + digit);
    }
    const kp_value value = {.text = {(const char *)bytes, size}};
    return kp_build_literal(parser, kp_span_from(parser, start), KP_TYPE(BINARY), value, expr);
}

static kp_status parse_datetime(kp_parser *parser, kp_expr **expr) {
    const size_t start = parser->next->span.start;
    kp_type type = {0};
    KP_TRY(kp_parse_type(parser, &type));
    const kp_token *text = kp_take(parser);
    const kp_value value = {.text = text->text};
    KP_TRY(kp_build_literal(parser, text->span, KP_TYPE(STRING), value, expr));
    KP_TRY(kp_build(parser, KP_EXPR_CAST, start, expr, 1, expr));
    (*expr)->cast_mode = KP_CAST_LITERAL;
    (*expr)->type = type;
    return KP_OK;
}

kp_status kp_parse_literal(kp_parser *parser, kp_expr **expr) {
    const kp_token *token = parser->next;
    *expr = NULL;
    if (token->kind == KP_TOKEN_STRING) {
        return parse_string(parser, expr);
    }
    if (token->kind != KP_TOKEN_WORD) {
        return kp_parse_number(parser, expr);
    }
    if (kp_accept(parser, "null")) {
        return kp_build_literal(parser, token->span, KP_TYPE(NULL), KP_NULL_VALUE, expr);
    }
    if (kp_accept(parser, "true false")) {
        const kp_value value = {.integer = kp_is(token, "true")};
        return kp_build_literal(parser, token->span, KP_TYPE(BOOLEAN), value, expr);
    }
    if (kp_is(token, "interval")) {
        return kp_parse_interval_literal(parser, expr);
    }
    if (token[1].kind != KP_TOKEN_STRING) {
        return KP_OK;
    }
    if (kp_is(token, "date timestamp timestamp_ltz timestamp_ntz time")) {
        return parse_datetime(parser, expr);
    }
    return kp_is(token, "x") ? parse_bytes(parser, expr) : KP_OK;
}
