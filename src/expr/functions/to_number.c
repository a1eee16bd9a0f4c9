/* Reading a decimal by a format such as 'S$999,999.99'. */
#include "expr/functions/families.h"
#include "value/decimal.h"

#include <strings.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

typedef enum sign_form { NO_SIGN, MINUS, PLUS_OR_MINUS, BRACKETS } sign_form;

typedef struct group {
    int size;
    bool is_exact; /* it starts with 0, before the point */
} group;

typedef struct format {
    sign_form leading_sign;
    bool has_dollar;
    group groups[KP_MOST_PRECISION]; /* before the point, from the left */
    int group_count;
    bool has_point;
    int scale;
    int precision;
    sign_form trailing_sign;
} format;

typedef struct cursor {
    const char *at;
    const char *end;
} cursor;

static bool take(cursor *text, const char *word) {
    const size_t size = strlen(word);
    const bool is_next =
        (size_t)(text->end - text->at) >= size && strncasecmp(text->at, word, size) == 0;
    text->at += is_next ? size : 0;
    return is_next;
}

static sign_form take_sign_form(cursor *text) {
    return take(text, "MI") ? MINUS : take(text, "S") ? PLUS_OR_MINUS : NO_SIGN;
}

static group take_group(cursor *text) {
    group taken = {.is_exact = text->at < text->end && *text->at == '0'};
    while (taken.size <= KP_MOST_PRECISION && (take(text, "0") || take(text, "9"))) {
        taken.size++;
    }
    return taken;
}

static bool read_format(kp_text written, format *form) {
    cursor text = {written.data, written.data + written.size};
    form->leading_sign = take_sign_form(&text);
    form->has_dollar = take(&text, "$");
    for (group next = take_group(&text); next.size > 0;) {
        form->precision += next.size;
        if (form->precision > KP_MOST_PRECISION) {
            return false;
        }
        form->groups[form->group_count++] = next;
        const bool goes_on = take(&text, ",") || take(&text, "G");
        next = take_group(&text);
        if (goes_on && next.size == 0) {
            return false;
        }
    }
    form->has_point = take(&text, ".") || take(&text, "D");
    form->scale = take_group(&text).size;
    form->precision += form->scale;
    form->trailing_sign = take(&text, "PR") ? BRACKETS : take_sign_form(&text);
    return text.at == text.end && form->precision > 0 && form->precision <= KP_MOST_PRECISION &&
           (form->leading_sign == NO_SIGN || form->leading_sign != form->trailing_sign);
}

/* Digits up to the next comma or other symbol. Spaces among them are ignored. */
static int take_digits(cursor *text, kp_int128 *value) {
    int count = 0;
    while (text->at < text->end) {
        size_t size = 0;
        UChar32 point = 0;
        U8_NEXT_UNSAFE((const uint8_t *)text->at, size, point);
        const int digit = U_IS_BMP(point) ? u_charDigitValue(point) : -1;
        if (digit < 0 && !u_isWhitespace(point)) {
            break;
        }
        /* No format has room for more, so the count will not match. */
        if (digit >= 0 && kp_decimal_fits(*value, KP_MOST_PRECISION - 1)) {
            *value = *value * 10 + digit;
        }
        count += digit >= 0;
        text->at += size;
    }
    return count;
}

/* Groups are matched from the right, so the first ones may be missing. */
static bool take_whole(cursor *text, const format *form, kp_int128 *value, int *digit_count) {
    int sizes[KP_MOST_PRECISION];
    int count = 0;
    do {
        if (count == form->group_count) {
            return false;
        }
        sizes[count] = take_digits(text, value);
        *digit_count += sizes[count++];
    } while (take(text, ","));
    const int missing = form->group_count - count;
    for (int index = 0; index < form->group_count; index++) {
        const int size = index < missing ? 0 : sizes[index - missing];
        const group wanted = form->groups[index];
        if (size > wanted.size || (wanted.is_exact && size != wanted.size)) {
            return false;
        }
    }
    return true;
}

static int take_sign(cursor *text, sign_form form) {
    if (form == PLUS_OR_MINUS && take(text, "+")) {
        return 1;
    }
    return (form == MINUS || form == PLUS_OR_MINUS) && take(text, "-") ? -1 : 1;
}

static bool matches(kp_text written, const format *form, kp_int128 *value, int *digit_count) {
    cursor text = {written.data, written.data + written.size};
    const bool is_bracketed = form->trailing_sign == BRACKETS && take(&text, "<");
    int sign = take_sign(&text, form->leading_sign) * (is_bracketed ? -1 : 1);
    if ((form->has_dollar && !take(&text, "$")) ||
        (form->group_count > 0 && !take_whole(&text, form, value, digit_count))) {
        return false;
    }
    const bool has_point = form->has_point && take(&text, ".");
    const int places = form->scale > 0 ? take_digits(&text, value) : 0;
    sign *= take_sign(&text, form->trailing_sign);
    if (places > form->scale || (is_bracketed && !take(&text, ">")) || text.at != text.end) {
        return false;
    }
    /* By '.99', Spark reads 12 as twelve, for which its type has no room. */
    *digit_count = places > 0 && !has_point ? 0 : *digit_count + places;
    *value *= sign * kp_power_of_ten(form->scale - places);
    return true;
}

static kp_status to_number(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    const format *form = call->prepared;
    int digit_count = 0;
    if (!matches(args[0].text, form, &result->decimal, &digit_count)) {
        return KP_RAISE(
            run, call, "%s does not match the format %s; use try_to_number to take it as NULL",
            kp_show(run, KP_TYPE(STRING), args[0]), kp_show(run, KP_TYPE(STRING), args[1]));
    }
    if (digit_count == 0 && (form->scale == 0 || result->decimal != 0)) {
        return KP_DECLINE(run, call,
                          "%s has no digits where the format %s wants them, which fails even in "
                          "try_to_number; leave such values out with CASE",
                          kp_show(run, KP_TYPE(STRING), args[0]),
                          kp_show(run, KP_TYPE(STRING), args[1]));
    }
    return KP_OK;
}

static kp_status bind(kp_resolver *resolver, kp_expr *call) {
    const kp_expr *written = call->args[1];
    if (written->kind == KP_EXPR_LITERAL && written->value.is_null) {
        call->type = kp_decimal_type(KP_DEFAULT_PRECISION, 0);
        return KP_OK;
    }
    format *form = KP_NEW(resolver->arena, format, 1);
    KP_TRY_ALLOC(form, resolver->error);
    if (!kp_expr_is_constant(written) || !read_format(written->value.text, form)) {
        return KP_REJECT(resolver, written,
                         "%s needs a constant format of 1 to 38 digits; write one such as "
                         "'S$999,999.99', in the order [S|MI] [$] [0|9|,] [.] [0|9] [S|MI|PR]",
                         call->name);
    }
    call->prepared = form;
    call->type = kp_decimal_type(form->precision, form->scale);
    return KP_OK;
}

static const kp_function functions[] = {
    {"to_number", "string text, string format -> decimal",
     "Reads a decimal by a constant format of `0`, `9`, `,`, `.`, `$` and a sign: `S`, `MI` or "
     "`PR`.",
     "to_number('$1,234.50', '$9,999.99') = 1234.5", to_number, bind, 0},
    {"try_to_number", "string text, string format -> decimal",
     "As `to_number`, but NULL for a text that does not match.",
     "try_to_number('n/a', '999') IS NULL", to_number, bind, KP_TRIES},
};

const kp_family kp_to_number_family = KP_FAMILY("Numbers", functions);
