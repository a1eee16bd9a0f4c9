/* What to say when the next token does not fit: mostly it is a habit from another dialect, or a
 * part of Spark SQL that is refused. */
#include "expr/syntax/parser.h"

typedef struct advice {
    const char *keys;
    const char *next_keys; /* of the token after it, or NULL for any */
    const char *message;   /* goes on from the token */
} advice;

#define FOREIGN "is not Spark SQL; "
#define REFUSED "is not supported; "

static const advice after_value[] = {
    {"&&", NULL, FOREIGN "write AND"},
    {"===", NULL, FOREIGN "write ="},
    {"!==", NULL, FOREIGN "write !="},
    {"=>", NULL, "is no comparison; write >="},
    {"=<", NULL, "is no comparison; write <="},
    {"**", NULL, FOREIGN "use power(base, exponent)"},
    {"~ !~", NULL, "does not match patterns in Spark SQL; use RLIKE or NOT RLIKE"},
    {"->>", NULL, FOREIGN "use get_json_object(text, '$.name')"},
    {"->", NULL, "is only for a lambda among a function's arguments; use get_json_object for JSON"},
    {":", NULL, "for a path into JSON " REFUSED "use get_json_object(text, '$.name')"},
    {";", NULL, "has no place in a filter, which is one condition; remove it"},
    {"|>", NULL, REFUSED "write one SELECT"},
    {"!", NULL, "only negates what starts with it; write NOT, or != to compare"},
    {"xor", NULL, FOREIGN "put != between the two conditions, each in parentheses"},
    {"mod", NULL, "is no operator in Spark SQL; write %"},
    {"isnull", NULL, "is no operator in Spark SQL; write IS NULL"},
    {"notnull", NULL, FOREIGN "write IS NOT NULL"},
    {"not", "null", "NULL needs IS before it; write IS NOT NULL"},
    {"not", NULL, "here must go on with IN, BETWEEN, LIKE or RLIKE; write != to compare"},
    {"similar glob matches", NULL, FOREIGN "use LIKE or RLIKE"},
    {"contains startswith endswith", NULL, "is a function; call it as in contains(name, 'a')"},
    {"at", "time", "TIME ZONE " FOREIGN "use from_utc_timestamp or to_utc_timestamp"},
    {"is in between like ilike rlike regexp = == != <> < <= > >= <=>", NULL,
     "can't follow this directly; put the condition before it in parentheses"},
    {"collate", NULL, REFUSED "compare lower(a) with lower(b) to ignore case"},
    {"union intersect except minus", NULL, REFUSED "join several subqueries with OR, AND or NOT"},
    {"natural", NULL, "JOIN " REFUSED "name the columns with USING or ON"},
    {"lateral", NULL, REFUSED "use exists, filter or array_contains on the array"},
    {"window", NULL, REFUSED "write the window out after OVER"},
    {"qualify", NULL, REFUSED "select the window function in a subquery, and filter around that"},
    {"tablesample pivot unpivot", NULL, REFUSED "leave it out"},
    {"sort cluster distribute", "by", "BY " REFUSED "use ORDER BY, or leave it out"},
    {"fetch", NULL, FOREIGN "use LIMIT"},
};

static const advice for_value[] = {
    {"where", NULL, "is implied, since a filter is only the condition; leave out WHERE"},
    {"select", NULL,
     "starts a subquery, which needs parentheses of its own; write the condition alone, or as in "
     "id IN (SELECT id FROM {{_qualytics_self}})"},
    {"not !", NULL, "binds more loosely than the operator before it; put it in parentheses"},
    {"[", NULL, "starts no name or list in Spark SQL; put a name in `backticks`, and use array()"},
    {"? :", NULL, "for a parameter " REFUSED "write {{ name }}, and set it with --var name=VALUE"},
    {"*", NULL, "stands for all columns only after SELECT and in count(*); write a value"},
};

static bool advise(const kp_parser *parser, const advice *list, size_t count) {
    for (const advice *entry = list; entry < list + count; entry++) {
        if (kp_is(parser->next, entry->keys) &&
            (entry->next_keys == NULL || kp_is(kp_peek(parser, 1), entry->next_keys))) {
            kp_lexer_fail(parser->lexer, parser->next->span, "%s %s", parser->next->text.data,
                          entry->message);
            return true;
        }
    }
    return false;
}

/* The end is shown right after the last token, not after any blank lines or comments. */
static kp_span next_span(const kp_parser *parser) {
    const kp_token *token = parser->next;
    if (token->kind != KP_TOKEN_END || token == parser->lexer->tokens.items) {
        return token->span;
    }
    return (kp_span){token[-1].span.end, token[-1].span.end};
}

void kp_explain_unexpected(const kp_parser *parser, const char *wanted) {
    const kp_token *token = parser->next;
    const kp_token *before = token - 1;
    const bool touches = before->span.end == token->span.start;
    if (token->kind == KP_TOKEN_END) {
        kp_lexer_fail(parser->lexer, next_span(parser), "the filter ends too early; add %s",
                      wanted);
    } else if (token->kind == KP_TOKEN_STRING && touches && kp_is(before, "n e b u")) {
        kp_lexer_fail(parser->lexer, before->span,
                      "a string has no such prefix in Spark SQL; leave it out");
    } else if (before->kind == KP_TOKEN_STRING && touches && kp_is_name(token)) {
        kp_lexer_fail(parser->lexer, token->span,
                      "the string ends before this word; write \\' for a quote within a string");
    } else if (!advise(parser, after_value, KP_COUNT(after_value))) {
        const bool may_be_one_name = kp_is_name(before) && kp_is_name(token);
        kp_lexer_fail(parser->lexer, token->span, "this does not fit here; write %s before it%s",
                      wanted, may_be_one_name ? ", or put a name with spaces in `backticks`" : "");
    }
}

void kp_explain_missing_value(const kp_parser *parser) {
    const char *message = "a value is missing here; write a column, a literal or a call";
    if (parser->lexer->tokens.count == 1) {
        message = "the filter is empty; write a condition, or leave the filter out";
    } else if (parser->next->kind == KP_TOKEN_SELF) {
        message = "{{_qualytics_self}} is a table; use it after FROM in a subquery, and give it "
                  "an alias to name its columns";
    } else if (advise(parser, for_value, KP_COUNT(for_value))) {
        return;
    }
    kp_lexer_fail(parser->lexer, next_span(parser), "%s", message);
}

bool kp_sees_stray_keyword(const kp_parser *parser) {
    const kp_token *word = parser->next;
    const kp_token *after = kp_peek(parser, 1);
    if (kp_is(word, "and or") && after->kind == KP_TOKEN_END) {
        return true;
    }
    if (kp_is(word, "select") && kp_is(after, "*") && kp_is(after + 1, "from")) {
        return true;
    }
    if (kp_is(word, "where select") && kp_is(after, "(")) {
        return true;
    }
    return kp_is_keyword(parser->next, "where select and or not when then else from") &&
           after->kind != KP_TOKEN_SYMBOL &&
           !kp_is(after, "as from when then else end asc desc order group having limit");
}
