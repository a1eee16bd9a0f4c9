/* What operators work on: names, CASE and parentheses, with any fields, indexes and :: after. */
#include "expr/syntax/parser.h"

static kp_status parse_case(kp_parser *parser, kp_expr **expr) {
    const size_t start = kp_take(parser)->span.start;
    kp_expr *subject = NULL;
    if (!kp_is_keyword(parser->next, "when")) {
        KP_TRY(kp_parse_expression(parser, &subject));
    }
    kp_exprs parts = {0};
    KP_TRY(kp_require(parser, "WHEN"));
    do {
        KP_TRY(kp_parse_onto(parser, &parts));
        if (subject != NULL) {
            kp_expr **condition = &parts.items[parts.count - 1];
            kp_expr *pair[] = {subject, *condition};
            KP_TRY(kp_build_call(parser, "=", pair[1]->span.start, pair, 2, condition));
        }
        KP_TRY(kp_require(parser, "THEN"));
        KP_TRY(kp_parse_onto(parser, &parts));
    } while (kp_accept(parser, "when"));
    kp_expr *rest = NULL;
    KP_TRY(kp_accept(parser, "else")
               ? kp_parse_expression(parser, &rest)
               : kp_build_literal(parser, parser->next->span, KP_TYPE(NULL), KP_NULL_VALUE, &rest));
    KP_TRY(kp_append(parser, &parts, rest));
    KP_TRY(kp_require(parser, "END"));
    return kp_build_call(parser, "case", start, parts.items, parts.count, expr);
}

static const char *default_member_name(kp_arena *arena, const kp_expr *member, size_t index) {
    const bool is_named = member->kind == KP_EXPR_NAME || member->kind == KP_EXPR_FIELD;
    return is_named ? member->name : kp_arena_printf(arena, "col%zu", index + 1);
}

kp_status kp_parse_members(kp_parser *parser, size_t start, kp_expr *first, kp_expr **expr) {
    kp_exprs members = {0};
    kp_exprs named = {0};
    bool has_alias = false;
    do {
        kp_expr *member = first;
        if (members.count > 0 || first == NULL) {
            KP_TRY(kp_parse_expression(parser, &member));
        }
        const char *name = default_member_name(parser->arena, member, members.count);
        if (kp_accept(parser, "as") || (kp_is_name(parser->next) && first == NULL)) {
            has_alias = true;
            KP_TRY(kp_parse_name(parser, &name));
        }
        kp_expr *label = NULL;
        KP_TRY(kp_build_string(parser, member->span, name, &label));
        KP_TRY(kp_append(parser, &members, member));
        KP_TRY(kp_append(parser, &named, label));
        KP_TRY(kp_append(parser, &named, member));
    } while (kp_accept(parser, ","));
    if (first != NULL && members.count == 1) {
        return KP_MISTAKE(parser->lexer, kp_span_from(parser, start),
                          "a lone value in parentheses can't be named; leave out the AS");
    }
    KP_TRY(kp_require(parser, ")"));
    const kp_exprs args = has_alias ? named : members;
    return kp_build_call(parser, has_alias ? "named_struct" : "struct", start, args.items,
                         args.count, expr);
}

static kp_status parse_parentheses(kp_parser *parser, kp_expr **expr) {
    const size_t start = kp_take(parser)->span.start;
    KP_TRY(kp_parse_expression(parser, expr));
    if (kp_is(parser->next, ", as")) {
        return kp_parse_members(parser, start, *expr, expr);
    }
    return kp_require(parser, ")");
}

static kp_status parse_atom(kp_parser *parser, kp_expr **expr) {
    const kp_token *token = parser->next;
    if (kp_sees_stray_keyword(parser)) {
        kp_explain_missing_value(parser);
        return KP_ERROR_USAGE;
    }
    if (kp_is_keyword(parser->next, "case")) {
        return parse_case(parser, expr);
    }
    KP_TRY(kp_parse_literal(parser, expr));
    if (*expr != NULL) {
        return KP_OK;
    }
    if (kp_sees_query(parser)) {
        return kp_parse_subquery(parser, KP_SUBQUERY_SCALAR, token->span.start, (kp_exprs){0},
                                 expr);
    }
    if (kp_is(token, "(")) {
        return parse_parentheses(parser, expr);
    }
    if (!kp_is_name(token)) {
        kp_explain_missing_value(parser);
        return KP_ERROR_USAGE;
    }
    if (kp_is(token + 1, "(")) {
        return kp_parse_call(parser, expr);
    }
    KP_TRY(kp_build(parser, KP_EXPR_NAME, kp_take(parser)->span.start, NULL, 0, expr));
    (*expr)->name = token->text.data;
    return KP_OK;
}

static kp_status parse_field(kp_parser *parser, size_t start, kp_expr **expr) {
    const char *name = NULL;
    KP_TRY(kp_parse_name(parser, &name));
    if (kp_is(parser->next, "(")) {
        return KP_MISTAKE(parser->lexer, kp_span_from(parser, start),
                          "a function after a dot is not supported; call it by its name alone, "
                          "as in lower(name)");
    }
    KP_TRY(kp_build(parser, KP_EXPR_FIELD, start, expr, 1, expr));
    (*expr)->name = name;
    return KP_OK;
}

kp_status kp_parse_primary(kp_parser *parser, kp_expr **expr) {
    const size_t start = parser->next->span.start;
    KP_TRY(parse_atom(parser, expr));
    for (;;) {
        if (kp_accept(parser, ".")) {
            KP_TRY(parse_field(parser, start, expr));
        } else if (kp_accept(parser, "[")) {
            kp_expr *pair[] = {*expr, NULL};
            KP_TRY(kp_parse_value(parser, &pair[1]));
            KP_TRY(kp_require(parser, "]"));
            KP_TRY(kp_build_call(parser, "[]", start, pair, 2, expr));
        } else if (kp_accept(parser, "::")) {
            kp_type type = {0};
            KP_TRY(kp_parse_type(parser, &type));
            KP_TRY(kp_build(parser, KP_EXPR_CAST, start, expr, 1, expr));
            (*expr)->type = type;
        } else {
            return KP_OK;
        }
    }
}
