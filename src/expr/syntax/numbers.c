/* Number literals, with the types that Spark gives them. */
#include "expr/syntax/parser.h"

#include <float.h>
#include <math.h>

/* The number is `digits` times ten to the power of minus `scale`. */
typedef struct numeral {
    kp_span span;
    bool is_negative;
    bool has_point;
    bool has_exponent;
    const char *digits; /* without leading zeros, unless it is 0 */
    int64_t scale;
    const char *suffix;
} numeral;

static kp_status take_apart(kp_parser *parser, const char *text, numeral *number) {
    const int whole = (int)strspn(text, KP_DIGITS);
    number->has_point = text[whole] == '.';
    const char *fraction = text + whole + number->has_point;
    const int places = (int)strspn(fraction, KP_DIGITS);
    const char *digits = kp_arena_printf(parser->arena, "%.*s%.*s", whole, text, places, fraction);
    KP_TRY_ALLOC(digits, parser->error);
    number->digits = digits + KP_MIN(strspn(digits, "0"), strlen(digits) - 1);
    number->scale = places;
    number->suffix = fraction + places;
    number->has_exponent = *number->suffix == 'e';
    if (number->has_exponent) {
        char *end = NULL;
        const long long exponent = strtoll(number->suffix + 1, &end, 10);
        number->scale -= KP_MAX(KP_MIN(exponent, INT32_MAX), INT32_MIN);
        number->suffix = end;
    }
    return KP_OK;
}

static kp_status reject_range(kp_parser *parser, const numeral *number, const char *type) {
    return KP_MISTAKE(parser->lexer, number->span,
                      "this number is out of the range of %s; correct it or its suffix", type);
}

static kp_status read_floating(kp_parser *parser, const numeral *number, kp_expr *literal) {
    /* Without a point, it reads the same in every locale. */
    const char *text = kp_arena_printf(parser->arena, "%s%se%lld", number->is_negative ? "-" : "",
                                       number->digits, (long long)-number->scale);
    KP_TRY_ALLOC(text, parser->error);
    const bool is_float = *number->suffix == 'f';
    const double real = strtod(text, NULL);
    if (fabs(real) > (is_float ? FLT_MAX : DBL_MAX)) {
        return reject_range(parser, number, is_float ? "float" : "double");
    }
    literal->type = is_float ? KP_TYPE(FLOAT) : KP_TYPE(DOUBLE);
    literal->value.real = is_float ? strtof(text, NULL) : real;
    return KP_OK;
}

static kp_status read_decimal(kp_parser *parser, const numeral *number, kp_expr *literal) {
    const int64_t size = (int64_t)strlen(number->digits);
    const int64_t with_zeros = size + KP_MAX(-number->scale, 0);
    const int64_t precision = KP_MAX(with_zeros, number->scale);
    if (precision > KP_MOST_PRECISION) {
        return KP_MISTAKE(parser->lexer, number->span,
                          "this number has more than %d digits; round it, or make it a double "
                          "with the suffix D",
                          KP_MOST_PRECISION);
    }
    kp_int128 unscaled = 0;
    for (int64_t i = 0; i < with_zeros; i++) {
        unscaled = unscaled * 10 + (i < size ? number->digits[i] - '0' : 0);
    }
    literal->type = kp_decimal_type((int)precision, (int)KP_MAX(number->scale, 0));
    literal->value.decimal = number->is_negative ? -unscaled : unscaled;
    return KP_OK;
}

/* Turns a decimal without a point into the integer that its suffix, or else its size, asks for. */
static kp_status narrow(kp_parser *parser, const numeral *number, kp_expr *literal) {
    static const struct {
        kp_type_kind kind;
        char suffix;
        int64_t most;
        const char *name;
    } integers[] = {{KP_TYPE_TINYINT, 'y', INT8_MAX, "tinyint"},
                    {KP_TYPE_SMALLINT, 's', INT16_MAX, "smallint"},
                    {KP_TYPE_INT, '\0', INT32_MAX, NULL},
                    {KP_TYPE_BIGINT, '\0', INT64_MAX, NULL},
                    {KP_TYPE_BIGINT, 'l', INT64_MAX, "bigint"}};
    const kp_int128 whole = literal->value.decimal;
    for (size_t i = 0; i < KP_COUNT(integers); i++) {
        if (integers[i].suffix != *number->suffix) {
            continue;
        }
        if (whole <= integers[i].most && whole >= -integers[i].most - 1) {
            literal->type = (kp_type){.kind = integers[i].kind};
            literal->value = (kp_value){.integer = (int64_t)whole};
            return KP_OK;
        }
        if (integers[i].name != NULL) {
            return reject_range(parser, number, integers[i].name);
        }
    }
    return KP_OK;
}

bool kp_sees_signed_number(const kp_parser *parser) {
    const kp_token *after = kp_peek(parser, 1);
    return kp_is(parser->next, "-") && after->kind == KP_TOKEN_NUMBER && after->key[0] != '-';
}

kp_status kp_parse_number(kp_parser *parser, kp_expr **expr) {
    const size_t start = parser->next->span.start;
    const bool has_minus = kp_sees_signed_number(parser) && kp_accept(parser, "-");
    if (parser->next->kind != KP_TOKEN_NUMBER) {
        return KP_OK;
    }
    const char *text = kp_take(parser)->key; /* a variable's may have a minus of its own */
    numeral number = {kp_span_from(parser, start), .is_negative = has_minus || *text == '-'};
    KP_TRY(take_apart(parser, text + (*text == '-'), &number));
    KP_TRY(kp_build(parser, KP_EXPR_LITERAL, start, NULL, 0, expr));
    const char suffix = *number.suffix;
    if (suffix == 'd' || suffix == 'f' || (number.has_exponent && suffix != 'b')) {
        return read_floating(parser, &number, *expr);
    }
    KP_TRY(read_decimal(parser, &number, *expr));
    return number.has_point ? KP_OK : narrow(parser, &number, *expr);
}
