/* What the parts of the parser share. It descends recursively and never goes back.
 *
 * Spark reserves no word, so `end`, `order` and even `from` may be columns. A word is a keyword
 * where the tokens after it leave no other reading. */
#ifndef KP_EXPR_SYNTAX_PARSER_H
#define KP_EXPR_SYNTAX_PARSER_H

#include "expr/query.h"
#include "expr/syntax/token.h"

typedef struct kp_parser {
    const kp_lexer *lexer;
    kp_arena *arena;
    kp_error *error;
    kp_token *next;
    size_t depth;   /* of the nesting around here */
    size_t tallest; /* the greatest height of any node in the innermost call or subquery */
    size_t join_count;
} kp_parser;

/* ---- Tokens (parser.c). `keys` are words in lower case or symbols, with spaces between. ---- */

const kp_token *kp_peek(const kp_parser *parser, size_t ahead);
const kp_token *kp_take(kp_parser *parser);
bool kp_is(const kp_token *token, const char *keys);
bool kp_accept(kp_parser *parser, const char *keys);
bool kp_is_name(const kp_token *token);
bool kp_starts_value(const kp_token *token);

/* Whether this is a word such as AND or IN, which follows a value. */
bool kp_is_operator_word(const kp_token *token);

/* Whether this is one of these words, and can't be a column: a value follows it. */
bool kp_is_keyword(const kp_token *token, const char *keys);

/* Takes the symbol, or the keyword, which is given in upper case as a message shows it. */
KP_MUST_CHECK kp_status kp_require(kp_parser *parser, const char *wanted);
KP_MUST_CHECK kp_status kp_parse_name(kp_parser *parser, const char **name);

/* From `start` to the end of the last token taken. */
kp_span kp_span_from(const kp_parser *parser, size_t start);

/* Enters a level of nesting. The caller leaves it with `depth--`. */
KP_MUST_CHECK kp_status kp_descend(kp_parser *parser);

/* ---- Nodes (parser.c). Each ends with the last token taken. ---- */

KP_MUST_CHECK kp_status kp_build(kp_parser *parser, kp_expr_kind kind, size_t start,
                                 kp_expr *const *args, size_t count, kp_expr **made);
KP_MUST_CHECK kp_status kp_build_call(kp_parser *parser, const char *name, size_t start,
                                      kp_expr *const *args, size_t count, kp_expr **made);
KP_MUST_CHECK kp_status kp_build_literal(kp_parser *parser, kp_span span, kp_type type,
                                         kp_value value, kp_expr **made);
KP_MUST_CHECK kp_status kp_build_string(kp_parser *parser, kp_span span, const char *text,
                                        kp_expr **made);

/* Makes a node as tall as `tallest`, for what hangs from it besides its arguments. */
KP_MUST_CHECK kp_status kp_top_tallest(kp_parser *parser, kp_expr *expr, size_t tallest_before);

/* Makes room for one more item in an array that only grows this way. `items` is the address of its
 * pointer. */
KP_MUST_CHECK kp_status kp_make_room(kp_parser *parser, void *items, size_t count,
                                     size_t item_size);
KP_MUST_CHECK kp_status kp_append(kp_parser *parser, kp_exprs *list, kp_expr *expr);

/* ---- Mistakes (mistakes.c) ---- */

/* The next token is not what is `wanted` after a value, or is no value. */
void kp_explain_unexpected(const kp_parser *parser, const char *wanted);
void kp_explain_missing_value(const kp_parser *parser);

#define KP_UNEXPECTED(parser, wanted) \
    (kp_explain_unexpected(parser, wanted), (kp_status)KP_ERROR_USAGE)
#define KP_MISTAKE_HERE(parser, ...) KP_MISTAKE((parser)->lexer, (parser)->next->span, __VA_ARGS__)

/* Whether the next word, though it could be a column, is surely a keyword out of place. */
bool kp_sees_stray_keyword(const kp_parser *parser);

/* ---- The grammar ---- */

/* operators.c. A value is an expression without AND, OR, NOT, IS, IN, LIKE or BETWEEN on top. */
KP_MUST_CHECK kp_status kp_parse_expression(kp_parser *parser, kp_expr **expr);
KP_MUST_CHECK kp_status kp_parse_value(kp_parser *parser, kp_expr **expr);
KP_MUST_CHECK kp_status kp_parse_operand(kp_parser *parser, kp_expr **expr); /* not nested */
KP_MUST_CHECK kp_status kp_parse_onto(kp_parser *parser, kp_exprs *list);
KP_MUST_CHECK kp_status kp_parse_list(kp_parser *parser, kp_exprs *list);

/* predicates.c: puts `*expr` under the IS, IN, LIKE or BETWEEN that follows, if one does. */
KP_MUST_CHECK kp_status kp_parse_predicate(kp_parser *parser, size_t start, kp_expr **expr);

/* primaries.c. kp_parse_members reads `a, b AS name)` as a struct; the first may be given. */
KP_MUST_CHECK kp_status kp_parse_primary(kp_parser *parser, kp_expr **expr);
KP_MUST_CHECK kp_status kp_parse_members(kp_parser *parser, size_t start, kp_expr *first,
                                         kp_expr **expr);

/* literals.c, numbers.c and intervals.c leave `*expr` NULL when something else comes. */
KP_MUST_CHECK kp_status kp_parse_literal(kp_parser *parser, kp_expr **expr);
KP_MUST_CHECK kp_status kp_parse_number(kp_parser *parser, kp_expr **expr);
KP_MUST_CHECK kp_status kp_parse_interval_literal(kp_parser *parser, kp_expr **expr);

/* Takes the strings that follow each other, at least one, as one text. */
KP_MUST_CHECK kp_status kp_parse_text(kp_parser *parser, kp_text *text);
bool kp_sees_signed_number(const kp_parser *parser);

/* types.c */
KP_MUST_CHECK kp_status kp_parse_type(kp_parser *parser, kp_type *type);

/* calls.c. kp_parse_selected also reads `*` and `name.*`. */
KP_MUST_CHECK kp_status kp_parse_call(kp_parser *parser, kp_expr **expr);
KP_MUST_CHECK kp_status kp_parse_selected(kp_parser *parser, kp_expr **expr);

/* windows.c */
KP_MUST_CHECK kp_status kp_parse_window(kp_parser *parser, kp_window_spec **window);
KP_MUST_CHECK kp_status kp_parse_sort_keys(kp_parser *parser, kp_sort_keys *keys);

/* queries.c and tables.c. A query is read with its parentheses. */
bool kp_sees_query(const kp_parser *parser);
KP_MUST_CHECK kp_status kp_parse_query(kp_parser *parser, kp_query **query);
KP_MUST_CHECK kp_status kp_parse_subquery(kp_parser *parser, kp_subquery_use use, size_t start,
                                          kp_exprs sought, kp_expr **expr);
KP_MUST_CHECK kp_status kp_parse_alias(kp_parser *parser, const char **alias);
KP_MUST_CHECK kp_status kp_parse_from(kp_parser *parser, kp_table **table);

#endif
