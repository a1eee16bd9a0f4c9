/* Calls of functions, also those with keywords between their arguments. */
#include "expr/syntax/parser.h"

typedef struct call_parts {
    const kp_token *word; /* the name as it is written */
    const char *name;
    kp_exprs args;
    bool is_distinct;
    bool ignores_nulls;
} call_parts;

kp_status kp_parse_selected(kp_parser *parser, kp_expr **expr) {
    const kp_token *first = parser->next;
    const bool is_qualified = kp_is_name(first) && kp_is(first + 1, ".") && kp_is(first + 2, "*");
    if (!is_qualified && !kp_is(first, "*")) {
        return kp_parse_expression(parser, expr);
    }
    parser->next += is_qualified ? 3 : 1;
    if (kp_is(parser->next, "except") && kp_is(kp_peek(parser, 1), "(")) {
        return KP_MISTAKE_HERE(parser, "* EXCEPT is not supported; name the columns you want");
    }
    KP_TRY(kp_build(parser, KP_EXPR_STAR, first->span.start, NULL, 0, expr));
    (*expr)->name = is_qualified ? first->text.data : NULL;
    return KP_OK;
}

static bool sees_lambda(const kp_parser *parser) {
    const kp_token *token = parser->next;
    if (!kp_is(token, "(")) {
        return kp_is_name(token) && kp_is(token + 1, "->");
    }
    while (kp_is_name(token + 1) && kp_is(token + 2, ",")) {
        token += 2;
    }
    return token != parser->next && kp_is_name(token + 1) && kp_is(token + 2, ")") &&
           kp_is(token + 3, "->");
}

static kp_status parse_lambda(kp_parser *parser, kp_expr **expr) {
    const size_t start = parser->next->span.start;
    kp_exprs parts = {0};
    while (!kp_accept(parser, "->")) {
        const kp_token *token = kp_take(parser);
        if (kp_is_name(token)) {
            KP_TRY(kp_build(parser, KP_EXPR_NAME, token->span.start, NULL, 0, expr));
            (*expr)->name = token->text.data;
            KP_TRY(kp_append(parser, &parts, *expr));
        }
    }
    KP_TRY(kp_parse_onto(parser, &parts));
    return kp_build(parser, KP_EXPR_LAMBDA, start, parts.items, parts.count, expr);
}

static kp_status parse_arguments(kp_parser *parser, kp_exprs *args) {
    do {
        if (kp_is_name(parser->next) && kp_is(kp_peek(parser, 1), "=>")) {
            return KP_MISTAKE_HERE(parser, "named arguments are not supported; give the arguments "
                                           "in their order, and write >= to compare");
        }
        kp_expr *arg = NULL;
        KP_TRY(sees_lambda(parser) ? parse_lambda(parser, &arg) : kp_parse_selected(parser, &arg));
        KP_TRY(kp_append(parser, args, arg));
    } while (kp_accept(parser, ","));
    return KP_OK;
}

static kp_status parse_value_onto(kp_parser *parser, kp_exprs *args) {
    kp_expr *arg = NULL;
    KP_TRY(kp_parse_value(parser, &arg));
    return kp_append(parser, args, arg);
}

static kp_status parse_extract(kp_parser *parser, call_parts *call) {
    const kp_token *field = kp_take(parser);
    kp_expr *unit = NULL;
    KP_TRY(kp_build_string(parser, field->span, kp_lower_key(parser->arena, field->text), &unit));
    KP_TRY(kp_append(parser, &call->args, unit));
    kp_take(parser);
    return parse_value_onto(parser, &call->args);
}

static kp_status parse_trim_from(kp_parser *parser, call_parts *call) {
    const kp_token *side = parser->next;
    if (kp_accept(parser, "both leading trailing") && !kp_is(side, "both")) {
        call->name = kp_is(side, "leading") ? "ltrim" : "rtrim";
    }
    if (!kp_is_keyword(parser->next, "from")) {
        KP_TRY(parse_value_onto(parser, &call->args));
    }
    KP_TRY(kp_require(parser, "FROM"));
    return parse_value_onto(parser, &call->args);
}

/* With only two arguments, date_add(day, 1) has no unit but a column of that name. */
static kp_status take_unit(kp_parser *parser, const kp_token *unit, call_parts *call) {
    const bool adds = kp_is(call->word, "timestampadd dateadd date_add");
    if (call->args.count != 3 ||
        !(adds || kp_is(call->word, "timestampdiff datediff date_diff timediff"))) {
        return KP_OK;
    }
    if (!kp_is(unit + 1, ",") || !kp_is(unit, "year quarter month week day dayofyear hour minute "
                                              "second millisecond microsecond")) {
        return KP_MISTAKE(parser->lexer, call->args.items[0]->span,
                          "with three arguments, %s starts with a unit; write YEAR, QUARTER, "
                          "MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, MILLISECOND or MICROSECOND, "
                          "without quotes",
                          call->word->text.data);
    }
    call->name = adds ? "timestampadd" : "timestampdiff";
    return kp_build_string(parser, unit->span, unit->key, &call->args.items[0]);
}

/* The keywords that may come where the ordinary arguments end. */
static kp_status parse_keyword_arguments(kp_parser *parser, call_parts *call) {
    const size_t count = call->args.count;
    const bool is_substring = kp_is(call->word, "substring substr");
    if (count == 1 && kp_is(call->word, "overlay") && kp_accept(parser, "placing")) {
        KP_TRY(parse_value_onto(parser, &call->args));
        KP_TRY(kp_require(parser, "FROM"));
        KP_TRY(parse_value_onto(parser, &call->args));
        return kp_accept(parser, "for") ? parse_value_onto(parser, &call->args) : KP_OK;
    }
    if (count == 1 && (is_substring || kp_is(call->word, "trim")) && kp_accept(parser, "from")) {
        KP_TRY(parse_value_onto(parser, &call->args));
    }
    if (call->args.count == 2 && is_substring && kp_accept(parser, "for ,")) {
        return parse_value_onto(parser, &call->args);
    }
    if (count == 1 && kp_is(call->word, "first last any_value") && kp_accept(parser, "ignore")) {
        call->ignores_nulls = true;
        return kp_require(parser, "NULLS");
    }
    return KP_OK;
}

static kp_status parse_inside(kp_parser *parser, call_parts *call) {
    const kp_token *first = parser->next;
    if (kp_is(first, ")")) {
        return KP_OK;
    }
    if (kp_is(call->word, "extract") && kp_is_name(first) && kp_is(first + 1, "from")) {
        return parse_extract(parser, call);
    }
    if (kp_is(call->word, "trim") && kp_is_keyword(parser->next, "both leading trailing")) {
        return parse_trim_from(parser, call);
    }
    if (kp_is(call->word, "position")) { /* its IN is no predicate */
        KP_TRY(parse_value_onto(parser, &call->args));
        if (kp_accept(parser, "in")) {
            return parse_value_onto(parser, &call->args);
        }
        return kp_accept(parser, ",") ? parse_arguments(parser, &call->args) : KP_OK;
    }
    if (kp_is_keyword(parser->next, "distinct all")) {
        call->is_distinct = kp_is(kp_take(parser), "distinct");
    }
    KP_TRY(parse_arguments(parser, &call->args));
    KP_TRY(take_unit(parser, first, call));
    return parse_keyword_arguments(parser, call);
}

/* What only an aggregate or a window function may have after its arguments. */
static kp_status parse_clauses(kp_parser *parser, kp_expr *call) {
    if (kp_is(parser->next, "within") && kp_is(kp_peek(parser, 1), "group")) {
        return KP_MISTAKE(parser->lexer, parser->next->span,
                          "WITHIN GROUP is not supported; use percentile(value, share), median "
                          "or a window");
    }
    if (kp_is(parser->next, "filter") && kp_is(kp_peek(parser, 1), "(")) {
        parser->next += 2;
        KP_TRY(kp_require(parser, "WHERE"));
        KP_TRY(kp_parse_expression(parser, &call->condition));
        KP_TRY(kp_require(parser, ")"));
    }
    if (kp_is(parser->next, "ignore respect") && kp_is(kp_peek(parser, 1), "nulls")) {
        call->ignores_nulls = call->ignores_nulls || kp_is(parser->next, "ignore");
        parser->next += 2;
    }
    if (kp_accept(parser, "over")) {
        KP_TRY(kp_parse_window(parser, &call->window));
    }
    call->span = kp_span_from(parser, call->span.start);
    return KP_OK;
}

static kp_status parse_cast(kp_parser *parser, const kp_token *word, kp_expr **expr) {
    kp_type type = {0};
    KP_TRY(kp_parse_expression(parser, expr));
    KP_TRY(kp_require(parser, "AS"));
    KP_TRY(kp_parse_type(parser, &type));
    KP_TRY(kp_require(parser, ")"));
    KP_TRY(kp_build(parser, KP_EXPR_CAST, word->span.start, expr, 1, expr));
    (*expr)->type = type;
    (*expr)->cast_mode = kp_is(word, "cast") ? KP_CAST_WRITTEN : KP_CAST_TRIED;
    return KP_OK;
}

kp_status kp_parse_call(kp_parser *parser, kp_expr **expr) {
    const kp_token *word = kp_take(parser);
    const size_t start = word->span.start;
    if (kp_is(word, "exists") && kp_sees_query(parser)) {
        return kp_parse_subquery(parser, KP_SUBQUERY_EXISTS, start, (kp_exprs){0}, expr);
    }
    if (kp_is(word, "any some all") && kp_sees_query(parser)) {
        return KP_MISTAKE(parser->lexer, word->span,
                          "Spark SQL has no %s before a subquery; use IN, NOT IN or EXISTS, or "
                          "compare with its min or max",
                          word->text.data);
    }
    if (kp_is(word, "identifier")) {
        return KP_MISTAKE(parser->lexer, word->span,
                          "IDENTIFIER(...) is not supported; write the name itself");
    }
    call_parts call = {word, .name = kp_lower_key(parser->arena, word->text)};
    KP_TRY_ALLOC(call.name, parser->error);
    /* The tree's own names for CASE, IN and the like promise a shape that a call need not have. */
    if (strspn(call.name, KP_WORD_BYTES) < word->text.size || strcmp(call.name, "case") == 0 ||
        strcmp(call.name, "interval") == 0) {
        return KP_MISTAKE(parser->lexer, word->span,
                          "calling this as a function is not supported; write it as an operator, "
                          "or as in INTERVAL 3 DAYS");
    }
    kp_take(parser);
    if (kp_is(word, "cast try_cast")) {
        return parse_cast(parser, word, expr);
    }
    if (kp_is(word, "struct") && !kp_is(parser->next, ")")) {
        return kp_parse_members(parser, start, NULL, expr);
    }
    KP_TRY(parse_inside(parser, &call));
    KP_TRY(kp_require(parser, ")"));
    KP_TRY(kp_build_call(parser, call.name, start, call.args.items, call.args.count, expr));
    (*expr)->is_distinct = call.is_distinct;
    (*expr)->ignores_nulls = call.ignores_nulls;
    const size_t tallest_before = parser->tallest;
    parser->tallest = 0;
    KP_TRY(parse_clauses(parser, *expr));
    return kp_top_tallest(parser, *expr, tallest_before);
}
