/* What may follow a value, once: IS, BETWEEN, IN, LIKE and RLIKE. */
#include "expr/syntax/parser.h"

static kp_status negate_if(kp_parser *parser, bool is_negated, size_t start, kp_expr **expr) {
    return is_negated ? kp_build_call(parser, "not", start, expr, 1, expr) : KP_OK;
}

static kp_status parse_is(kp_parser *parser, size_t start, kp_expr **expr) {
    bool is_negated = kp_accept(parser, "not");
    kp_expr *pair[] = {*expr, NULL};
    if (kp_is(parser->next, "null unknown")) {
        if (kp_is(kp_take(parser), "unknown")) { /* if() takes only a boolean */
            kp_expr *const same[] = {*expr, *expr, *expr};
            KP_TRY(kp_build_call(parser, "if", start, same, KP_COUNT(same), expr));
        }
        return kp_build_call(parser, is_negated ? "isnotnull" : "isnull", start, expr, 1, expr);
    }
    if (kp_is(parser->next, "true false")) {
        const kp_token *truth = kp_take(parser);
        const kp_value value = {.integer = kp_is(truth, "true")};
        KP_TRY(kp_build_literal(parser, truth->span, KP_TYPE(BOOLEAN), value, &pair[1]));
    } else if (kp_accept(parser, "distinct")) {
        is_negated = !is_negated;
        KP_TRY(kp_require(parser, "FROM"));
        KP_TRY(kp_parse_operand(parser, &pair[1]));
    } else {
        return KP_MISTAKE_HERE(parser, "IS takes NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM; "
                                       "compare with a value by = or !=");
    }
    KP_TRY(kp_build_call(parser, "<=>", start, pair, 2, expr));
    return negate_if(parser, is_negated, start, expr);
}

static kp_status parse_between(kp_parser *parser, size_t start, kp_expr **expr) {
    kp_expr *lower[] = {*expr, NULL};
    kp_expr *upper[] = {*expr, NULL};
    kp_expr *both[2];
    KP_TRY(kp_parse_operand(parser, &lower[1]));
    KP_TRY(kp_require(parser, "AND"));
    KP_TRY(kp_parse_operand(parser, &upper[1]));
    KP_TRY(kp_build_call(parser, ">=", start, lower, 2, &both[0]));
    KP_TRY(kp_build_call(parser, "<=", start, upper, 2, &both[1]));
    return kp_build_call(parser, "and", start, both, 2, expr);
}

static kp_status parse_enclosed_list(kp_parser *parser, kp_exprs *list) {
    if (!kp_accept(parser, "(")) {
        return KP_MISTAKE_HERE(parser, "a list is expected here; put it in parentheses, as in "
                                       "('a', 'b'), or use array_contains for an array");
    }
    if (kp_is(parser->next, ")")) {
        return KP_MISTAKE_HERE(parser, "this list is empty; give it at least one value");
    }
    KP_TRY(kp_parse_list(parser, list));
    return kp_require(parser, ")");
}

static kp_status parse_in(kp_parser *parser, size_t start, kp_expr **expr) {
    kp_exprs values = {0};
    KP_TRY(kp_append(parser, &values, *expr));
    if (kp_sees_query(parser)) {
        if (kp_expr_calls(*expr, "struct") && (*expr)->count > 0) {
            values = (kp_exprs){(*expr)->args, (*expr)->count};
        }
        return kp_parse_subquery(parser, KP_SUBQUERY_IN, start, values, expr);
    }
    KP_TRY(parse_enclosed_list(parser, &values));
    return kp_build_call(parser, "in", start, values.items, values.count, expr);
}

static kp_status parse_escape(kp_parser *parser, kp_expr **escape) {
    const size_t start = parser->next->span.start;
    kp_text text = {0};
    KP_TRY(kp_parse_text(parser, &text));
    /* Spark counts in UTF-16, where a character of four bytes is two. */
    const unsigned char lead = (unsigned char)text.data[0];
    if (text.size != (lead < 0x80 ? 1U : lead < 0xe0 ? 2U : 3U)) {
        return KP_MISTAKE(parser->lexer, kp_span_from(parser, start),
                          "ESCAPE takes one character; write it as in ESCAPE '!'");
    }
    return kp_build_literal(parser, kp_span_from(parser, start), KP_TYPE(STRING),
                            (kp_value){.text = text}, escape);
}

static kp_status parse_match(kp_parser *parser, const char *name, size_t start, kp_expr **expr) {
    kp_expr *args[] = {*expr, NULL, NULL};
    KP_TRY(kp_parse_operand(parser, &args[1]));
    if (strcmp(name, "rlike") != 0 && kp_accept(parser, "escape")) {
        KP_TRY(parse_escape(parser, &args[2]));
    }
    return kp_build_call(parser, name, start, args, args[2] != NULL ? 3 : 2, expr);
}

/* The NOT of NOT LIKE ANY belongs to each pattern. */
static kp_status parse_matches(kp_parser *parser, const char *name, bool is_negated, size_t start,
                               kp_expr **expr) {
    const char *joint = kp_is(kp_take(parser), "all") ? "and" : "or";
    kp_exprs list = {0};
    KP_TRY(parse_enclosed_list(parser, &list));
    for (size_t i = 0; i < list.count; i++) {
        kp_expr *pair[] = {*expr, list.items[i]};
        KP_TRY(kp_build_call(parser, name, start, pair, 2, &list.items[i]));
        KP_TRY(negate_if(parser, is_negated, start, &list.items[i]));
        if (list.count == 1) {
            *expr = list.items[i];
            return KP_OK;
        }
    }
    return kp_build_call(parser, joint, start, list.items, list.count, expr);
}

kp_status kp_parse_predicate(kp_parser *parser, size_t start, kp_expr **expr) {
    if (kp_accept(parser, "is")) {
        return parse_is(parser, start, expr);
    }
    if (!kp_is_operator_word(parser->next) || kp_is(parser->next, "and or")) {
        return KP_OK;
    }
    const bool is_negated = kp_accept(parser, "not");
    const kp_token *word = kp_take(parser);
    if (kp_is(word, "between")) {
        KP_TRY(parse_between(parser, start, expr));
    } else if (kp_is(word, "in")) {
        KP_TRY(parse_in(parser, start, expr));
    } else if (kp_is(word, "rlike regexp")) {
        KP_TRY(parse_match(parser, "rlike", start, expr));
    } else if (kp_is(parser->next, "any some all") && kp_is(kp_peek(parser, 1), "(")) {
        return parse_matches(parser, word->key, is_negated, start, expr);
    } else {
        KP_TRY(parse_match(parser, word->key, start, expr));
    }
    return negate_if(parser, is_negated, start, expr);
}
