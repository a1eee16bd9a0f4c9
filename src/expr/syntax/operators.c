/* Prefix and infix operators, in Spark's order of precedence. */
#include "expr/syntax/parser.h"

enum { COMPARISON = 1, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT };

typedef struct infix {
    const char *key;
    const char *name;
    int level;
} infix;

static const infix infixes[] = {
    {"=", "=", COMPARISON},   {"==", "=", COMPARISON},    {"!=", "!=", COMPARISON},
    {"<>", "!=", COMPARISON}, {"<", "<", COMPARISON},     {"<=", "<=", COMPARISON},
    {"!>", "<=", COMPARISON}, {">", ">", COMPARISON},     {">=", ">=", COMPARISON},
    {"!<", ">=", COMPARISON}, {"<=>", "<=>", COMPARISON}, {"|", "|", BIT_OR},
    {"^", "^", BIT_XOR},      {"&", "&", BIT_AND},        {"<<", "<<", SHIFT},
    {">>", ">>", SHIFT},      {">>>", ">>>", SHIFT},      {"+", "+", SUM},
    {"-", "-", SUM},          {"||", "concat", SUM},      {"*", "*", PRODUCT},
    {"/", "/", PRODUCT},      {"%", "%", PRODUCT},        {"div", "div", PRODUCT},
};

typedef kp_status (*parse_fn)(kp_parser *parser, kp_expr **expr);

static kp_status parse_nested(kp_parser *parser, parse_fn parse, kp_expr **expr) {
    KP_TRY(kp_descend(parser));
    KP_TRY(parse(parser, expr));
    parser->depth--;
    return KP_OK;
}

/* A prefix and the parenthesis after it are one level of nesting. */
static kp_status parse_prefixed(kp_parser *parser, const char *name, parse_fn parse,
                                kp_expr **expr) {
    const size_t start = kp_take(parser)->span.start;
    KP_TRY(kp_is(parser->next, "(") ? parse(parser, expr) : parse_nested(parser, parse, expr));
    return kp_build_call(parser, name, start, expr, 1, expr);
}

static kp_status parse_signed(kp_parser *parser, kp_expr **expr) {
    if (!kp_is(parser->next, "- + ~") || kp_sees_signed_number(parser)) {
        return kp_parse_primary(parser, expr);
    }
    const char sign = parser->next->key[0];
    const char *name = sign == '-' ? "negative" : sign == '+' ? "positive" : "~";
    return parse_prefixed(parser, name, parse_signed, expr);
}

static const infix *next_infix(const kp_parser *parser, int least_level) {
    for (size_t i = 0; i < KP_COUNT(infixes); i++) {
        if (strcmp(parser->next->key, infixes[i].key) == 0) {
            return infixes[i].level >= least_level ? &infixes[i] : NULL;
        }
    }
    return NULL;
}

static kp_status parse_infixes(kp_parser *parser, int least_level, kp_expr **expr) {
    const size_t start = parser->next->span.start;
    KP_TRY(parse_signed(parser, expr));
    for (const infix *found; (found = next_infix(parser, least_level)) != NULL;) {
        kp_exprs operands = {0};
        KP_TRY(kp_append(parser, &operands, *expr));
        kp_take(parser);
        do {
            KP_TRY(parse_infixes(parser, found->level + 1, expr));
            KP_TRY(kp_append(parser, &operands, *expr));
        } while (strcmp(found->key, "||") == 0 && kp_accept(parser, "||"));
        KP_TRY(kp_build_call(parser, found->name, start, operands.items, operands.count, expr));
    }
    return KP_OK;
}

kp_status kp_parse_operand(kp_parser *parser, kp_expr **expr) {
    return parse_infixes(parser, COMPARISON, expr);
}

static kp_status parse_negation(kp_parser *parser, kp_expr **expr) {
    if (kp_is(parser->next, "!") || kp_is_keyword(parser->next, "not")) {
        return parse_prefixed(parser, "not", parse_negation, expr);
    }
    const size_t start = parser->next->span.start;
    KP_TRY(kp_parse_operand(parser, expr));
    return kp_parse_predicate(parser, start, expr);
}

static kp_status parse_chain(kp_parser *parser, const char *word, parse_fn parse, kp_expr **expr) {
    const size_t start = parser->next->span.start;
    KP_TRY(parse(parser, expr));
    if (!kp_is(parser->next, word)) {
        return KP_OK;
    }
    kp_exprs operands = {0};
    KP_TRY(kp_append(parser, &operands, *expr));
    while (kp_accept(parser, word)) {
        KP_TRY(parse(parser, expr));
        KP_TRY(kp_append(parser, &operands, *expr));
    }
    return kp_build_call(parser, word, start, operands.items, operands.count, expr);
}

static kp_status parse_and(kp_parser *parser, kp_expr **expr) {
    return parse_chain(parser, "and", parse_negation, expr);
}

static kp_status parse_or(kp_parser *parser, kp_expr **expr) {
    return parse_chain(parser, "or", parse_and, expr);
}

kp_status kp_parse_expression(kp_parser *parser, kp_expr **expr) {
    return parse_nested(parser, parse_or, expr);
}

kp_status kp_parse_value(kp_parser *parser, kp_expr **expr) {
    return parse_nested(parser, kp_parse_operand, expr);
}

kp_status kp_parse_onto(kp_parser *parser, kp_exprs *list) {
    kp_expr *item = NULL;
    KP_TRY(kp_parse_expression(parser, &item));
    return kp_append(parser, list, item);
}

kp_status kp_parse_list(kp_parser *parser, kp_exprs *list) {
    do {
        KP_TRY(kp_parse_onto(parser, list));
    } while (kp_accept(parser, ","));
    return KP_OK;
}
