/* Interval literals, as far as their grammar goes. The `interval` function reads the amounts. */
#include "expr/syntax/parser.h"

static const char fields[] = "year month day hour minute second";
static const char units[] = "year month week day hour minute second millisecond microsecond "
                            "nanosecond years months weeks days hours minutes seconds "
                            "milliseconds microseconds nanoseconds";

static bool sees_amount_and_unit(const kp_parser *parser, size_t ahead) {
    ahead += kp_is(kp_peek(parser, ahead), "+ -");
    const kp_token *amount = kp_peek(parser, ahead);
    const bool is_plain_number =
        amount->kind == KP_TOKEN_NUMBER && strspn(amount->key, KP_DIGITS ".-") == amount->text.size;
    return (is_plain_number || amount->kind == KP_TOKEN_STRING) && kp_is(amount + 1, units);
}

static kp_status parse_amount(kp_parser *parser, kp_exprs *parts) {
    const bool is_negated = kp_is(parser->next, "-");
    (void)kp_accept(parser, "+ -");
    const kp_token *token = kp_take(parser);
    const char *text = token->text.data;
    if (strlen(text) < token->text.size) {
        return KP_MISTAKE(parser->lexer, token->span, "an amount can't hold \\0; remove that");
    }
    if (is_negated) {
        text = *text == '-' ? text + 1 : kp_arena_printf(parser->arena, "-%s", text);
    }
    kp_expr *amount = NULL;
    KP_TRY(kp_build_string(parser, token->span, text, &amount));
    return kp_append(parser, parts, amount);
}

static kp_status parse_unit(kp_parser *parser, kp_exprs *parts) {
    const kp_token *first = kp_take(parser);
    const char *name = NULL;
    if (kp_accept(parser, "to")) {
        if (parts->count > 1 || first[-1].kind != KP_TOKEN_STRING || !kp_is(first, fields) ||
            !kp_accept(parser, fields) || sees_amount_and_unit(parser, 0)) {
            return KP_MISTAKE(parser->lexer, kp_span_from(parser, first->span.start),
                              "an interval with TO is one string and two units; write it as in "
                              "INTERVAL '1 12:30' DAY TO MINUTE");
        }
        name = kp_arena_printf(parser->arena, "%s to %s", first->key, parser->next[-1].key);
    } else {
        const bool is_plural = first->key[first->text.size - 1] == 's';
        name = kp_arena_text(parser->arena, (kp_text){first->key, first->text.size - is_plural});
    }
    kp_expr *unit = NULL;
    KP_TRY(kp_build_string(parser, kp_span_from(parser, first->span.start), name, &unit));
    return kp_append(parser, parts, unit);
}

kp_status kp_parse_interval_literal(kp_parser *parser, kp_expr **expr) {
    const size_t start = parser->next->span.start;
    const kp_token *after = kp_peek(parser, 1);
    if (sees_amount_and_unit(parser, 1)) {
        kp_take(parser);
        kp_exprs parts = {0};
        do {
            KP_TRY(parse_amount(parser, &parts));
            KP_TRY(parse_unit(parser, &parts));
        } while (sees_amount_and_unit(parser, 0));
        return kp_build_call(parser, "interval", start, parts.items, parts.count, expr);
    }
    if (after->kind == KP_TOKEN_STRING) {
        kp_take(parser);
        KP_TRY(kp_parse_literal(parser, expr));
        return kp_build_call(parser, "interval", start, expr, 1, expr);
    }
    if (after->kind == KP_TOKEN_NUMBER ||
        (kp_is_name(after) && !kp_is_operator_word(after) &&
         !kp_is(after, "from by when then else as") && kp_is(after + 1, units))) {
        return KP_MISTAKE(parser->lexer, after->span,
                          "INTERVAL takes a plain number and a unit from YEAR to MICROSECOND; "
                          "write it as in INTERVAL 3 DAYS, or n * INTERVAL 1 DAY");
    }
    return KP_OK;
}
