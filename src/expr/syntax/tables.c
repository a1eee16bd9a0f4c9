/* FROM, which knows no table but the container itself. */
#include "expr/syntax/parser.h"

static kp_status parse_joins(kp_parser *parser, kp_table **table);

static kp_status new_table(kp_parser *parser, kp_table_kind kind, kp_table **table) {
    *table = KP_NEW(parser->arena, kp_table, 1);
    KP_TRY_ALLOC(*table, parser->error);
    (*table)->kind = kind;
    return KP_OK;
}

static kp_status refuse_table(kp_parser *parser) {
    const kp_token *first = parser->next;
    if (kp_is(first, "lateral values")) {
        return KP_MISTAKE_HERE(parser, "%s is not supported; read from {{_qualytics_self}}",
                               first->text.data);
    }
    if (!kp_is_name(first) && first->kind != KP_TOKEN_STRING) {
        return KP_MISTAKE_HERE(parser, "a table is expected here; use {{_qualytics_self}}");
    }
    kp_take(parser);
    while (kp_is(parser->next, ".") && kp_is_name(kp_peek(parser, 1))) {
        parser->next += 2;
    }
    return KP_MISTAKE(parser->lexer, kp_span_from(parser, first->span.start),
                      "a subquery reads only the data being checked, and no other table, file or "
                      "table function; use {{_qualytics_self}}");
}

static kp_status parse_table(kp_parser *parser, kp_table **table) {
    const size_t start = parser->next->span.start;
    if (parser->next->kind == KP_TOKEN_SELF) {
        kp_take(parser);
        KP_TRY(new_table(parser, KP_TABLE_SELF, table));
    } else if (kp_sees_query(parser)) {
        KP_TRY(new_table(parser, KP_TABLE_QUERY, table));
        KP_TRY(kp_descend(parser));
        KP_TRY(kp_parse_query(parser, &(*table)->query));
        parser->depth--;
    } else if (kp_accept(parser, "(")) {
        KP_TRY(kp_descend(parser));
        KP_TRY(parse_joins(parser, table));
        parser->depth--;
        KP_TRY(kp_require(parser, ")"));
    } else {
        return refuse_table(parser);
    }
    KP_TRY(kp_parse_alias(parser, &(*table)->alias));
    (*table)->span = kp_span_from(parser, start);
    if ((*table)->kind == KP_TABLE_JOIN && (*table)->alias != NULL) {
        return KP_MISTAKE(parser->lexer, parser->next[-1].span,
                          "an alias for a join is not supported; name its tables instead");
    }
    return KP_OK;
}

static kp_status parse_join_kind(kp_parser *parser, kp_join_kind *kind) {
    const kp_token *first = parser->next;
    if (kp_accept(parser, "left right full")) {
        *kind = kp_is(first, "left")    ? KP_JOIN_LEFT
                : kp_is(first, "right") ? KP_JOIN_RIGHT
                                        : KP_JOIN_FULL;
        if (kp_accept(parser, "outer") || *kind != KP_JOIN_LEFT) {
            return kp_require(parser, "JOIN");
        }
    } else if (kp_accept(parser, "inner cross")) {
        return kp_require(parser, "JOIN");
    }
    if (kp_is(parser->next, "semi anti")) {
        *kind = kp_is(kp_take(parser), "semi") ? KP_JOIN_SEMI : KP_JOIN_ANTI;
    }
    return kp_require(parser, "JOIN");
}

static kp_status parse_using(kp_parser *parser, kp_exprs *names) {
    KP_TRY(kp_require(parser, "("));
    do {
        const size_t start = parser->next->span.start;
        const char *name = NULL;
        kp_expr *column = NULL;
        KP_TRY(kp_parse_name(parser, &name));
        KP_TRY(kp_build(parser, KP_EXPR_NAME, start, NULL, 0, &column));
        column->name = name;
        KP_TRY(kp_append(parser, names, column));
    } while (kp_accept(parser, ","));
    return kp_require(parser, ")");
}

/* Puts a join in place of `*table`, which becomes its left side. */
static kp_status begin_join(kp_parser *parser, kp_table **table) {
    enum { MOST_JOINS = 200 };
    if (++parser->join_count > MOST_JOINS) {
        return KP_MISTAKE_HERE(parser, "the filter has more than %d joins; use fewer", MOST_JOINS);
    }
    kp_table *left = *table;
    KP_TRY(new_table(parser, KP_TABLE_JOIN, table));
    (*table)->left = left;
    return KP_OK;
}

static kp_status parse_joins(kp_parser *parser, kp_table **table) {
    const size_t start = parser->next->span.start;
    KP_TRY(parse_table(parser, table));
    while (kp_is(parser->next, "join inner cross left right full semi anti")) {
        KP_TRY(begin_join(parser, table));
        kp_table *join = *table;
        KP_TRY(parse_join_kind(parser, &join->join));
        KP_TRY(parse_table(parser, &join->right));
        if (kp_accept(parser, "on")) {
            KP_TRY(kp_parse_expression(parser, &join->on));
        } else if (kp_accept(parser, "using")) {
            KP_TRY(parse_using(parser, &join->using));
        }
        join->span = kp_span_from(parser, start);
    }
    return KP_OK;
}

/* A comma binds more loosely than JOIN. */
kp_status kp_parse_from(kp_parser *parser, kp_table **table) {
    const size_t start = parser->next->span.start;
    KP_TRY(parse_joins(parser, table));
    while (kp_accept(parser, ",")) {
        KP_TRY(begin_join(parser, table));
        KP_TRY(parse_joins(parser, &(*table)->right));
        (*table)->span = kp_span_from(parser, start);
    }
    return KP_OK;
}
