/* {{ name }}: the container itself, or the value of a variable. A value is never read as SQL. */
#include "expr/syntax/token.h"

/* The size of the placeholder that `text` starts with, or 0. */
static size_t placeholder_size(const char *text, kp_text *name) {
    static const char blanks[] = " \t\r\n";
    if (text[0] != '{' || text[1] != '{') {
        return 0;
    }
    name->data = text + 2 + strspn(text + 2, blanks);
    name->size = strspn(name->data, KP_WORD_BYTES);
    const char *end = name->data + name->size + strspn(name->data + name->size, blanks);
    return name->size > 0 && end[0] == '}' && end[1] == '}' ? (size_t)(end + 2 - text) : 0;
}

/* What follows `name` in `text`, or NULL when that starts otherwise. */
static const char *after_name(const char *text, kp_text name) {
    return strncasecmp(text, name.data, name.size) == 0 ? text + name.size : NULL;
}

static bool names_self(kp_text name) {
    const char *self = name.data[0] == '_' ? "_qualytics_self" : "self";
    return name.size == strlen(self) && after_name(self, name) != NULL;
}

static const char *value_of(kp_variables variables, kp_text name) {
    for (size_t i = variables.count; i > 0; i--) {
        const char *rest = after_name(variables.items[i - 1], name);
        if (rest != NULL && *rest == '=') {
            return rest + 1;
        }
    }
    return NULL;
}

const char *kp_placeholder_value(const char *text, kp_variables variables, kp_text *name) {
    return placeholder_size(text, name) > 0 && !names_self(*name) ? value_of(variables, *name)
                                                                  : NULL;
}

/* Only what would be written the same way again is a number, so 007 and 1e5 stay codes. */
static bool is_plain_number(const char *value) {
    const char *digits = value + (*value == '-');
    const size_t whole = strspn(digits, KP_DIGITS);
    const size_t fraction = digits[whole] == '.' ? strspn(digits + whole + 1, KP_DIGITS) : 0;
    const bool is_minus_zero = *value == '-' && digits[strspn(digits, "0.")] == '\0';
    return whole > 0 && (digits[0] != '0' || whole == 1) && !is_minus_zero &&
           whole + fraction <= KP_MOST_PRECISION &&
           digits[fraction > 0 ? whole + 1 + fraction : whole] == '\0';
}

bool kp_lexer_sees_variable(const kp_lexer *lexer) {
    kp_text name = {0};
    return placeholder_size(lexer->text + lexer->at, &name) > 0 && !names_self(name);
}

kp_status kp_lex_placeholder(kp_lexer *lexer, kp_token_kind *kind) {
    kp_text name = {0};
    const size_t size = placeholder_size(lexer->text + lexer->at, &name);
    const kp_span span = {lexer->at, lexer->at + KP_MAX(size, 1)};
    if (size == 0) {
        return KP_MISTAKE(lexer, span,
                          "this is no placeholder; write {{ name }}, with only letters, digits "
                          "and _ in the name");
    }
    lexer->at = span.end;
    if (names_self(name)) {
        *kind = KP_TOKEN_SELF;
        return KP_OK;
    }
    const char *value = value_of(lexer->variables, name);
    const int shown = (int)KP_MIN(name.size, 100);
    if (value == NULL) {
        return KP_MISTAKE(lexer, span,
                          "the variable %.*s has no value; give it one with --var %.*s=VALUE%s",
                          shown, name.data, shown, name.data,
                          *kind == KP_TOKEN_STRING ? ", or write \\{\\{ for plain braces" : "");
    }
    const kp_text text = kp_text_of(value);
    if (kp_text_valid_prefix(text) < text.size) {
        return KP_MISTAKE(lexer, span, "the value of %.*s is not valid UTF-8; give it in that",
                          shown, name.data);
    }
    lexer->substituted_size += text.size;
    if (lexer->substituted_size > KP_MOST_FILTER_BYTES) {
        return KP_MISTAKE(lexer, span, "the variables' values add up to over 1 MB; shorten them");
    }
    kp_buffer_add(&lexer->scratch, value);
    if (strcmp(value, "true") == 0 || strcmp(value, "false") == 0) {
        *kind = KP_TOKEN_WORD;
    } else {
        *kind = is_plain_number(value) ? KP_TOKEN_NUMBER : KP_TOKEN_STRING;
    }
    return KP_OK;
}
