/* A filter's text as tokens. Placeholders end here: each becomes one literal, or part of one. */
#ifndef KP_EXPR_SYNTAX_TOKEN_H
#define KP_EXPR_SYNTAX_TOKEN_H

#include "base/vector.h"
#include "expr/syntax/parse.h"

typedef enum kp_token_kind {
    KP_TOKEN_END,
    KP_TOKEN_WORD, /* a keyword or a name: Spark reserves no word */
    KP_TOKEN_QUOTED_NAME,
    KP_TOKEN_SYMBOL,
    KP_TOKEN_NUMBER,
    KP_TOKEN_STRING,
    KP_TOKEN_SELF, /* {{_qualytics_self}} */
} kp_token_kind;

typedef struct kp_token {
    kp_token_kind kind;
    bool is_placeholder;
    kp_span span;
    kp_text text;    /* terminated, without quotes and escapes */
    const char *key; /* a symbol, or a word or a number in lower case; else "" */
} kp_token;

typedef struct kp_lexer {
    const char *text;
    kp_variables variables;
    kp_arena *arena;
    kp_error *error;
    size_t at;
    size_t substituted_size; /* of all the values that took a placeholder's place */
    kp_buffer scratch;
    KP_VECTOR(kp_token) tokens;
} kp_lexer;

/* Fills `tokens`, the last of which is KP_TOKEN_END. The first four members are set. */
KP_MUST_CHECK kp_status kp_lex(kp_lexer *lexer);
void kp_lexer_free(kp_lexer *lexer);

/* These read a token that starts at `at`, into `scratch`, and move on. */
KP_MUST_CHECK kp_status kp_lex_string(kp_lexer *lexer);
KP_MUST_CHECK kp_status kp_lex_placeholder(kp_lexer *lexer, kp_token_kind *kind);

/* Whether a variable's placeholder starts at `at`. Within a string, other braces are just text. */
bool kp_lexer_sees_variable(const kp_lexer *lexer);

KP_PRINTF(3, 4) void kp_lexer_fail(const kp_lexer *lexer, kp_span span, const char *format, ...);

/* Fails with the cause and the remedy, and a caret. */
#define KP_MISTAKE(lexer, span, ...) \
    (kp_lexer_fail(lexer, span, __VA_ARGS__), (kp_status)KP_ERROR_USAGE)

#define KP_DIGITS "0123456789"
#define KP_HEX_DIGITS KP_DIGITS "abcdefABCDEF"
#define KP_WORD_BYTES KP_HEX_DIGITS "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ_"

/* A copy with its ASCII letters in lower case, or NULL when out of memory. */
const char *kp_lower_key(kp_arena *arena, kp_text text);

#endif
