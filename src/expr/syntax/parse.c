#include "expr/syntax/parser.h"

/* Spark would take a last word for an alias and ignore it, as in `a > 1 b`. That is a slip. */
static kp_status parse_tokens(kp_lexer *lexer, kp_expr **tree) {
    kp_parser parser = {lexer, lexer->arena, lexer->error, .next = lexer->tokens.items};
    KP_TRY(kp_parse_expression(&parser, tree));
    if (kp_is(parser.next, ",")) {
        return KP_MISTAKE_HERE(&parser,
                               "a filter is one condition; join conditions with AND or OR");
    }
    if (kp_is(parser.next, ") ]")) {
        return KP_MISTAKE_HERE(&parser, "this %s closes nothing; remove it, or open it earlier",
                               parser.next->key);
    }
    return parser.next->kind == KP_TOKEN_END ? KP_OK
                                             : KP_UNEXPECTED(&parser, "an operator, AND or OR");
}

kp_status kp_parse_filter(const char *text, kp_variables variables, kp_arena *arena, kp_expr **tree,
                          kp_error *error) {
    if (strnlen(text, KP_MOST_FILTER_BYTES + 1) > KP_MOST_FILTER_BYTES) {
        return KP_FAIL(error, KP_ERROR_USAGE, "the filter is longer than 1 MB; shorten it");
    }
    kp_lexer lexer = {text, variables, arena, .error = error};
    kp_status status = kp_lex(&lexer);
    if (status == KP_OK) {
        status = parse_tokens(&lexer, tree);
    }
    kp_lexer_free(&lexer);
    return status;
}
