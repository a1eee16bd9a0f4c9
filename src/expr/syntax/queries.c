/* Subqueries: one SELECT and its clauses. */
#include "expr/syntax/parser.h"

bool kp_sees_query(const kp_parser *parser) {
    const kp_token *word = kp_peek(parser, 1);
    return kp_is(parser->next, "(") && (kp_is_keyword(word, "select with from table values") ||
                                        (kp_is(word, "select") && kp_is(word + 1, "*")));
}

kp_status kp_parse_alias(kp_parser *parser, const char **alias) {
    static const char clause_words[] =
        "from where group having order limit offset on using join inner cross left right full semi "
        "anti natural union intersect except minus lateral window qualify sort cluster distribute "
        "tablesample pivot unpivot fetch collate";
    if (kp_accept(parser, "as") ||
        (kp_is_name(parser->next) && !kp_is(parser->next, clause_words))) {
        KP_TRY(kp_parse_name(parser, alias));
        if (kp_is(parser->next, "(")) {
            return KP_MISTAKE_HERE(parser, "a list of column aliases is not supported; name each "
                                           "column with AS where it is selected");
        }
    }
    return KP_OK;
}

static kp_status parse_outputs(kp_parser *parser, kp_query *query) {
    if (kp_is_keyword(parser->next, "distinct all") ||
        (kp_is(parser->next, "distinct all") && kp_is(kp_peek(parser, 1), "*"))) {
        query->is_distinct = kp_is(kp_take(parser), "distinct");
    }
    if (kp_is(parser->next, "top") && kp_peek(parser, 1)->kind == KP_TOKEN_NUMBER) {
        return KP_MISTAKE_HERE(parser, "TOP is not Spark SQL; end the subquery with LIMIT");
    }
    do {
        KP_TRY(kp_make_room(parser, &query->outputs, query->output_count, sizeof(kp_output)));
        kp_output *output = &query->outputs[query->output_count++];
        KP_TRY(kp_parse_selected(parser, &output->expr));
        if (output->expr->kind != KP_EXPR_STAR) {
            KP_TRY(kp_parse_alias(parser, &output->alias));
        }
    } while (kp_accept(parser, ","));
    return KP_OK;
}

static kp_status parse_by(kp_parser *parser) {
    KP_TRY(kp_require(parser, "BY"));
    const kp_token *after = kp_peek(parser, 1);
    if (kp_is(parser->next, "all") && kp_is(after, ") having order limit offset asc desc nulls")) {
        return KP_MISTAKE_HERE(parser, "BY ALL is not supported; name the columns");
    }
    return KP_OK;
}

static kp_status parse_groups(kp_parser *parser, kp_query *query) {
    static const char sets[] = "rollup cube grouping with";
    KP_TRY(parse_by(parser));
    do {
        if (kp_is(parser->next, sets) && kp_is(kp_peek(parser, 1), "( sets")) {
            break;
        }
        KP_TRY(kp_parse_onto(parser, &query->groups));
    } while (kp_accept(parser, ","));
    if (kp_is(parser->next, sets)) {
        return KP_MISTAKE_HERE(parser, "ROLLUP, CUBE and GROUPING SETS are not supported; write a "
                                       "subquery for each grouping");
    }
    return KP_OK;
}

static kp_status parse_clause(kp_parser *parser, const char *word, kp_expr **expr) {
    return kp_accept(parser, word) ? kp_parse_expression(parser, expr) : KP_OK;
}

static kp_status parse_select(kp_parser *parser, kp_query *query) {
    if (!kp_accept(parser, "select")) {
        return KP_MISTAKE_HERE(parser,
                               "a subquery that starts with %s is not supported; write it as "
                               "SELECT ... FROM {{_qualytics_self}}",
                               parser->next->text.data);
    }
    KP_TRY(parse_outputs(parser, query));
    if (kp_accept(parser, "from")) {
        KP_TRY(kp_parse_from(parser, &query->from));
    }
    KP_TRY(parse_clause(parser, "where", &query->where));
    if (kp_accept(parser, "group")) {
        KP_TRY(parse_groups(parser, query));
    }
    KP_TRY(parse_clause(parser, "having", &query->having));
    if (kp_accept(parser, "order")) {
        KP_TRY(parse_by(parser));
        KP_TRY(kp_parse_sort_keys(parser, &query->order));
    }
    if (kp_accept(parser, "limit") && !kp_accept(parser, "all")) {
        KP_TRY(kp_parse_expression(parser, &query->limit));
    }
    return parse_clause(parser, "offset", &query->offset);
}

kp_status kp_parse_query(kp_parser *parser, kp_query **query) {
    const size_t start = kp_take(parser)->span.start;
    *query = KP_NEW(parser->arena, kp_query, 1);
    KP_TRY_ALLOC(*query, parser->error);
    KP_TRY(parse_select(parser, *query));
    KP_TRY(kp_require(parser, ")"));
    (*query)->span = kp_span_from(parser, start);
    return KP_OK;
}

kp_status kp_parse_subquery(kp_parser *parser, kp_subquery_use use, size_t start, kp_exprs sought,
                            kp_expr **expr) {
    const size_t tallest_before = parser->tallest;
    parser->tallest = 0;
    kp_query *query = NULL;
    KP_TRY(kp_parse_query(parser, &query));
    KP_TRY(kp_build(parser, KP_EXPR_SUBQUERY, start, sought.items, sought.count, expr));
    (*expr)->query = query;
    (*expr)->use = use;
    return kp_top_tallest(parser, *expr, tallest_before);
}
