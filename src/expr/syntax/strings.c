/* Quoted strings, with Spark's escapes. */
#include "expr/syntax/token.h"

#include "base/utf8.h"

/* The number that the first `count` bytes of `text` spell, or -1 when they spell none. */
static int64_t read_code(const char *text, size_t count, int base) {
    char digits[9] = {0};
    memcpy(digits, text, strnlen(text, count));
    const size_t valid = strspn(digits, base == 16 ? KP_HEX_DIGITS : "01234567");
    return valid == count ? strtoll(digits, NULL, base) : -1;
}

/* The size of the \u, \U or octal escape at `text`, or 0. Two halves of UTF-16 make one escape. */
static size_t read_coded_escape(const char *text, int64_t *code) {
    const size_t digits = text[1] == 'u' ? 4 : text[1] == 'U' ? 8 : 0;
    if (digits == 0) {
        *code = read_code(text + 1, 3, 8);
        return *code >= 0 && *code < 0x80 ? 4 : 0;
    }
    *code = read_code(text + 2, digits, 16);
    if (*code >= 0xd800 && *code < 0xdc00 && strncmp(text + 2 + digits, "\\u", 2) == 0) {
        const int64_t low = read_code(text + 4 + digits, 4, 16);
        if (low >= 0xdc00 && low < 0xe000) {
            *code = 0x10000 + (*code - 0xd800) * 0x400 + (low - 0xdc00);
            return digits + 8;
        }
    }
    return *code >= 0 ? digits + 2 : 0;
}

static kp_status lex_escape(kp_lexer *lexer) {
    static const char letters[] = "0bnrtZ";
    static const char meanings[] = "\0\b\n\r\t\x1a";
    const char *escape = lexer->text + lexer->at;
    int64_t code = 0;
    const size_t size = read_coded_escape(escape, &code);
    if (size > 0) {
        if (code < 0 || code > 0x10ffff || U_IS_SURROGATE(code)) {
            return KP_MISTAKE(lexer, ((kp_span){lexer->at, lexer->at + size}),
                              "an escape that is no whole character is not supported; write the "
                              "character itself");
        }
        kp_add_character(&lexer->scratch, (int32_t)code);
        lexer->at += size;
        return KP_OK;
    }
    if (escape[1] == '%' || escape[1] == '_') { /* LIKE has yet to see these */
        kp_buffer_add_byte(&lexer->scratch, '\\');
    }
    const char *letter = strchr(letters, escape[1]);
    kp_buffer_append(&lexer->scratch, letter != NULL ? &meanings[letter - letters] : &escape[1], 1);
    lexer->at += 2;
    return KP_OK;
}

kp_status kp_lex_string(kp_lexer *lexer) {
    const bool is_raw = lexer->text[lexer->at] == 'r' || lexer->text[lexer->at] == 'R';
    const char quote = lexer->text[lexer->at + is_raw];
    const kp_span opening = {lexer->at, lexer->at + is_raw + 1};
    lexer->at = opening.end;
    for (;;) {
        const char *rest = lexer->text + lexer->at;
        if (*rest == '\0') {
            return KP_MISTAKE(lexer, opening,
                              "this string is never closed; end it with %c, and write \\%c for a "
                              "quote within it and \\\\ for a backslash",
                              quote, quote);
        }
        if (*rest == quote && (is_raw || rest[1] != quote)) {
            lexer->at++;
            return KP_OK;
        }
        if (*rest == '\\' && !is_raw && rest[1] != '\0') {
            KP_TRY(lex_escape(lexer));
        } else if (kp_lexer_sees_variable(lexer)) {
            kp_token_kind unused = KP_TOKEN_STRING;
            KP_TRY(kp_lex_placeholder(lexer, &unused));
        } else {
            kp_buffer_add_byte(&lexer->scratch, *rest);
            lexer->at += *rest == quote ? 2 : 1;
        }
    }
}
