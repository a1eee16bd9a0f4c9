/* The names of types, as CAST takes them. */
#include "expr/syntax/parser.h"

static const struct {
    const char *words;
    const char *instead;
} foreign_types[] = {
    {"text nvarchar nchar varchar2 clob uuid json jsonb utf8", "STRING"},
    {"datetime datetime2 timestamptz", "TIMESTAMP"},
    {"int2 int4 int8 int32 int64 signed unsigned", "INT or BIGINT"},
    {"float4 float8 float64", "DOUBLE"},
    {"number money", "DECIMAL(precision, scale)"},
    {"bool bit", "BOOLEAN"},
    {"bytea blob bytes varbinary", "BINARY"},
};

static kp_status reject_type(kp_parser *parser) {
    const kp_token *word = parser->next;
    if (kp_is(word, "time variant geometry geography")) {
        return KP_MISTAKE_HERE(parser,
                               "the type %s is not supported; work with the value as a "
                               "STRING",
                               word->text.data);
    }
    for (size_t i = 0; i < KP_COUNT(foreign_types); i++) {
        if (kp_is(word, foreign_types[i].words)) {
            return KP_MISTAKE_HERE(parser, "%s is not a type of Spark SQL; use %s", word->text.data,
                                   foreign_types[i].instead);
        }
    }
    return KP_MISTAKE_HERE(parser, "a type is expected here; use one such as STRING, INT, BIGINT, "
                                   "DOUBLE, DECIMAL(10, 2), BOOLEAN, DATE or TIMESTAMP");
}

static kp_status parse_size(kp_parser *parser, int *size) {
    const kp_token *token = parser->next;
    if (token->kind != KP_TOKEN_NUMBER || strspn(token->key, KP_DIGITS) < token->text.size ||
        strtoll(token->key, NULL, 10) > INT32_MAX) {
        return KP_UNEXPECTED(parser, "a whole number");
    }
    *size = (int)strtol(kp_take(parser)->key, NULL, 10);
    return KP_OK;
}

static kp_status parse_decimal(kp_parser *parser, kp_type *type) {
    const size_t start = kp_take(parser)->span.start;
    *type = kp_decimal_type(KP_DEFAULT_PRECISION, 0);
    if (!kp_accept(parser, "(")) {
        return KP_OK;
    }
    KP_TRY(parse_size(parser, &type->precision));
    if (kp_accept(parser, ",")) {
        KP_TRY(parse_size(parser, &type->scale));
    }
    KP_TRY(kp_require(parser, ")"));
    if (type->precision < 1 || type->precision > KP_MOST_PRECISION ||
        type->scale > type->precision) {
        return KP_MISTAKE(parser->lexer, kp_span_from(parser, start),
                          "such a decimal is not supported; give it from 1 to %d digits, and no "
                          "more than those after the point",
                          KP_MOST_PRECISION);
    }
    return KP_OK;
}

/* A cast to CHAR(n) or VARCHAR(n) neither cuts nor pads. */
static kp_status parse_sized_string(kp_parser *parser, kp_type *type) {
    const kp_token *word = kp_take(parser);
    if (!kp_accept(parser, "(") || kp_is(parser->next, "max")) {
        return KP_MISTAKE(parser->lexer, word->span, "%s needs a length in digits; use STRING",
                          word->text.data);
    }
    int length = 0;
    KP_TRY(parse_size(parser, &length));
    *type = KP_TYPE(STRING);
    return kp_require(parser, ")");
}

static bool accept_field(kp_parser *parser, kp_interval_field *field) {
    static const char *const names[] = {"year", "month", "day", "hour", "minute", "second"};
    for (*field = KP_YEAR; *field <= KP_SECOND; ++*field) {
        if (kp_accept(parser, names[*field])) {
            return true;
        }
    }
    return false;
}

static kp_status parse_interval_type(kp_parser *parser, kp_type *type) {
    const size_t start = kp_take(parser)->span.start;
    kp_interval_field first = KP_YEAR;
    bool is_valid = accept_field(parser, &first);
    kp_interval_field last = first;
    if (is_valid && kp_accept(parser, "to")) {
        is_valid = accept_field(parser, &last) && last > first &&
                   (first <= KP_MONTH) == (last <= KP_MONTH);
    }
    if (!is_valid) {
        return KP_MISTAKE(parser->lexer, kp_span_from(parser, start),
                          "such an interval type is not supported; give it units, as in INTERVAL "
                          "DAY, INTERVAL YEAR TO MONTH or INTERVAL DAY TO SECOND");
    }
    *type = (kp_type){.kind = first <= KP_MONTH ? KP_TYPE_YEAR_MONTH : KP_TYPE_DAY_TIME,
                      .first_field = first,
                      .last_field = last};
    return KP_OK;
}

/* The >> that ends two types is taken one half at a time. */
static kp_status close_angle(kp_parser *parser) {
    kp_token *token = parser->next;
    if (!kp_is(token, ">> >>>")) {
        return kp_require(parser, ">");
    }
    token->key++;
    token->text.size--;
    token->span.start++;
    return KP_OK;
}

static kp_status parse_member(kp_parser *parser, bool is_named, kp_type *member) {
    const char *name = NULL;
    if (is_named) {
        KP_TRY(kp_parse_name(parser, &name));
        (void)kp_accept(parser, ":");
    }
    KP_TRY(kp_parse_type(parser, member));
    member->name = name;
    if (is_named && kp_is(parser->next, "not comment")) {
        return KP_MISTAKE_HERE(parser,
                               "NOT NULL and COMMENT in a type are not supported; leave them out");
    }
    return KP_OK;
}

static kp_status parse_collection(kp_parser *parser, kp_type_kind kind, kp_type *type) {
    kp_take(parser);
    *type = (kp_type){.kind = kind};
    if (kind == KP_TYPE_STRUCT && kp_accept(parser, "<>")) {
        return KP_OK;
    }
    KP_TRY(kp_require(parser, "<"));
    KP_TRY(kp_descend(parser));
    kp_type *members = NULL;
    for (bool has_more = true; has_more;) {
        KP_TRY(kp_make_room(parser, &members, type->member_count, sizeof *members));
        KP_TRY(parse_member(parser, kind == KP_TYPE_STRUCT, &members[type->member_count++]));
        if (kind == KP_TYPE_MAP && type->member_count == 1) {
            KP_TRY(kp_require(parser, ","));
        } else {
            has_more = kind == KP_TYPE_STRUCT && kp_accept(parser, ",");
        }
    }
    parser->depth--;
    type->members = members;
    return close_angle(parser);
}

kp_status kp_parse_type(kp_parser *parser, kp_type *type) {
    const kp_token *word = parser->next;
    if (kp_is(word, "array")) {
        return parse_collection(parser, KP_TYPE_ARRAY, type);
    }
    if (kp_is(word, "map struct")) {
        return parse_collection(parser, kp_is(word, "map") ? KP_TYPE_MAP : KP_TYPE_STRUCT, type);
    }
    if (kp_is(word, "interval")) {
        return parse_interval_type(parser, type);
    }
    if (kp_is(word, "char character varchar")) {
        return parse_sized_string(parser, type);
    }
    *type = KP_TYPE(NULL);
    if (word->kind != KP_TOKEN_WORD ||
        (!kp_is(word, "void") && !kp_type_kind_named(word->text, &type->kind))) {
        return reject_type(parser);
    }
    if (type->kind == KP_TYPE_DECIMAL) {
        return parse_decimal(parser, type);
    }
    kp_take(parser);
    if (kp_is(parser->next, "( precision")) {
        return KP_MISTAKE_HERE(parser, "%s has no size in Spark SQL; write it alone",
                               word->text.data);
    }
    return KP_OK;
}
