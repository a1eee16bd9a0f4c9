#include "base/utf8.h"
#include "expr/syntax/caret.h"
#include "expr/syntax/token.h"

#include <stdarg.h>
#include <unicode/uchar.h>

/* Longer ones first. Some are only here so that the parser can name what Spark has instead. */
static const char *const symbols[] = {
    ",",  "(",  ")",  "<=>", ">>>", "->>", "===", "!==", "==", "!=", "<>", "<=", ">=", "!<", "!>",
    "<<", ">>", "||", "::",  "->",  "=>",  "=<",  "&&",  "**", "!~", "|>", "=",  "<",  ">",  "+",
    "-",  "*",  "/",  "%",   "&",   "|",   "^",   "~",   "!",  ".",  "[",  "]",  ":",  ";",  "?"};

void kp_lexer_fail(const kp_lexer *lexer, kp_span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(lexer->error->message, sizeof lexer->error->message, format, arguments);
    va_end(arguments);
    lexer->error->status = KP_ERROR_USAGE;
    kp_point_at(lexer->error, lexer->text, span);
}

const char *kp_lower_key(kp_arena *arena, kp_text text) {
    char *key = kp_arena_text(arena, text);
    for (size_t i = 0; key != NULL && i < text.size; i++) {
        if (key[i] >= 'A' && key[i] <= 'Z') {
            key[i] = (char)(key[i] - 'A' + 'a');
        }
    }
    return key;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_any_of(char byte, const char *bytes) {
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

static size_t character_at(const kp_lexer *lexer, int32_t *character) {
    /* The terminator ends any character that is cut short. */
    return kp_decode_character((kp_text){lexer->text + lexer->at, U8_MAX_LENGTH}, character);
}

static bool is_space(int32_t character) {
    return (character >= '\t' && character <= '\r') || character == 0x2028 ||
           u_charType(character) == U_SPACE_SEPARATOR;
}

static kp_status skip_block_comment(kp_lexer *lexer) {
    const kp_span opening = {lexer->at, lexer->at + 2};
    if (lexer->text[opening.end] == '+') {
        return KP_MISTAKE(lexer, opening, "hints are not supported; remove it, or the + of it");
    }
    size_t depth = 0;
    do {
        const char *rest = lexer->text + lexer->at;
        if (*rest == '\0') {
            return KP_MISTAKE(lexer, opening, "this comment is never closed; end it with */");
        }
        const bool opens = starts_with(rest, "/*") && rest[2] != '+';
        const bool closes = starts_with(rest, "*/");
        depth = depth + opens - closes;
        lexer->at += opens || closes ? 2 : 1;
    } while (depth > 0);
    return KP_OK;
}

/* In Spark, a backslash carries such a comment over to the next line. */
static void skip_line_comment(kp_lexer *lexer) {
    lexer->at += strcspn(lexer->text + lexer->at, "\r\n");
    while (starts_with(lexer->text + lexer->at - 1, "\\\n")) {
        lexer->at += 1 + strcspn(lexer->text + lexer->at + 1, "\r\n");
    }
}

static kp_status skip_blanks(kp_lexer *lexer) {
    for (;;) {
        int32_t character = 0;
        const size_t size = character_at(lexer, &character);
        if (is_space(character)) {
            lexer->at += size;
        } else if (starts_with(lexer->text + lexer->at, "--")) {
            skip_line_comment(lexer);
        } else if (starts_with(lexer->text + lexer->at, "/*")) {
            KP_TRY(skip_block_comment(lexer));
        } else {
            return KP_OK;
        }
    }
}

/* The size of the number that `text` starts with, or 0. A number that runs into a word is none:
 * 2nd is a name, and so is the field in a.2nd. */
static size_t number_size(const char *text) {
    const size_t whole = strspn(text, KP_DIGITS);
    const bool has_point = text[whole] == '.';
    size_t size = has_point ? whole + 1 + strspn(text + whole + 1, KP_DIGITS) : whole;
    if (size == (size_t)has_point) {
        return 0;
    }
    if (is_any_of(text[size], "eE")) {
        const size_t digits_at = size + 1 + is_any_of(text[size + 1], "+-");
        const size_t digits = strspn(text + digits_at, KP_DIGITS);
        size = digits > 0 ? digits_at + digits : size;
    }
    if (is_any_of(text[size], "bB") && is_any_of(text[size + 1], "dD")) {
        size += 2;
    } else if (is_any_of(text[size], size == whole ? "dDfFlLsSyY" : "dDfF")) {
        size++;
    }
    return is_any_of(text[size], KP_WORD_BYTES) ? 0 : size;
}

static size_t symbol_size(const char *text) {
    for (size_t i = 0; i < KP_COUNT(symbols); i++) {
        if (starts_with(text, symbols[i])) {
            return strlen(symbols[i]);
        }
    }
    return 0;
}

static kp_status lex_quoted_name(kp_lexer *lexer) {
    const kp_span opening = {lexer->at, lexer->at + 1};
    for (;;) {
        const char *part = lexer->text + lexer->at + 1;
        const size_t size = strcspn(part, "`");
        if (part[size] == '\0') {
            return KP_MISTAKE(lexer, opening, "this name is never closed; end it with a backtick");
        }
        const bool is_doubled = part[size + 1] == '`';
        kp_buffer_append(&lexer->scratch, part, size + is_doubled);
        lexer->at += size + 2;
        if (!is_doubled) {
            return KP_OK;
        }
    }
}

static kp_status reject_character(const kp_lexer *lexer) {
    int32_t character = 0;
    const kp_span span = {lexer->at, lexer->at + character_at(lexer, &character)};
    const char *remedy = "put text in quotes, and a name that has it in `backticks`";
    if (character >= 0x2018 && character <= 0x201f) {
        remedy = "use a straight quote, ' or \"";
    } else if (character == '@' || character == '$') {
        remedy = "write a variable as {{ name }}, text in quotes, and such a name in `backticks`";
    } else if (character == '#') {
        remedy = "start a comment with --, and put such a name in `backticks`";
    } else if (character == 0x2260 || character == 0x2264 || character == 0x2265) {
        remedy = "write !=, <= or >=";
    }
    return KP_MISTAKE(lexer, span, "this character can't stand here; %s", remedy);
}

static kp_status lex_token(kp_lexer *lexer, kp_token *token) {
    const char *rest = lexer->text + lexer->at;
    if (*rest == '\0') {
        token->kind = KP_TOKEN_END;
        return KP_OK;
    }
    if (is_any_of(rest[is_any_of(*rest, "rR")], "'\"")) {
        token->kind = KP_TOKEN_STRING;
        return kp_lex_string(lexer);
    }
    if (*rest == '`') {
        token->kind = KP_TOKEN_QUOTED_NAME;
        return lex_quoted_name(lexer);
    }
    if (*rest == '{') {
        token->is_placeholder = true;
        return kp_lex_placeholder(lexer, &token->kind);
    }
    token->kind = KP_TOKEN_NUMBER;
    size_t size = number_size(rest);
    if (size == 0) {
        token->kind = KP_TOKEN_WORD;
        size = strspn(rest, KP_WORD_BYTES);
    }
    if (size == 0) {
        token->kind = KP_TOKEN_SYMBOL;
        size = symbol_size(rest);
    }
    kp_buffer_append(&lexer->scratch, rest, size);
    lexer->at += size;
    return size > 0 ? KP_OK : reject_character(lexer);
}

/* Spark replaces ${name} with one of its settings before it reads anything, even in a string. */
static kp_status refuse_settings(const kp_lexer *lexer) {
    const char *text = lexer->text;
    for (size_t at = 0; text[at] != '\0'; at++) {
        if (text[at] != '$' || text[at + 1] != '{' || text[at + 2] == '{') {
            continue;
        }
        const size_t start = at;
        for (at += 2; text[at] != '\0' && !is_any_of(text[at], " \t\n\v\f\r"); at++) {
            if (text[at] == '}' && at > start + 2) {
                return KP_MISTAKE(lexer, ((kp_span){start, at + 1}),
                                  "Spark's ${...} settings are not supported; write a variable "
                                  "as {{ name }}, and these characters in a string as $\\{");
            }
        }
        at--;
    }
    return KP_OK;
}

kp_status kp_lex(kp_lexer *lexer) {
    const size_t valid = kp_text_valid_prefix(kp_text_of(lexer->text));
    if (lexer->text[valid] != '\0') {
        return KP_MISTAKE(lexer, ((kp_span){valid, valid + 1}),
                          "the filter is not valid UTF-8; save it in that encoding");
    }
    KP_TRY(refuse_settings(lexer));
    for (;;) {
        KP_TRY(skip_blanks(lexer));
        kp_token token = {.span.start = lexer->at, .key = ""};
        lexer->scratch.size = 0;
        KP_TRY(lex_token(lexer, &token));
        token.span.end = lexer->at;
        const kp_text text = kp_buffer_text(&lexer->scratch);
        token.text = (kp_text){kp_arena_text(lexer->arena, text), text.size};
        if (token.kind != KP_TOKEN_STRING && token.kind != KP_TOKEN_QUOTED_NAME) {
            token.key = kp_lower_key(lexer->arena, text);
        }
        KP_TRY_ALLOC(!lexer->scratch.failed && token.text.data != NULL && token.key != NULL &&
                         KP_PUSH(lexer->tokens, token),
                     lexer->error);
        if (token.kind == KP_TOKEN_END) {
            return KP_OK;
        }
    }
}

void kp_lexer_free(kp_lexer *lexer) {
    kp_buffer_free(&lexer->scratch);
    free(lexer->tokens.items);
}
