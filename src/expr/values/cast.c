#include "expr/values/cast.h"

#include "expr/resolve.h"
#include "expr/values/temporal_cast.h"
#include "value/decimal.h"
#include "value/integer.h"
#include "value/number_text.h"
#include "value/real_text.h"

#include <math.h>
#include <strings.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

/* One value on its way. */
typedef struct cast {
    kp_evaluation *run;
    const kp_expr *at;
    const kp_type *from;
    const kp_type *to;
    const kp_value *value;
} cast;

static bool is_exact(kp_type type) {
    return kp_is_number(type) && !kp_is_floating(type);
}

static bool is_temporal(const kp_type *type) {
    return kp_is_datetime(*type) || kp_is_interval(*type);
}

bool kp_can_cast(kp_type from, kp_type to) {
    if (kp_type_holds(from, KP_TYPE_OPAQUE) || to.kind == KP_TYPE_OPAQUE) {
        return false;
    }
    if (from.kind == KP_TYPE_NULL || kp_is_string(to)) {
        return true;
    }
    if (kp_is_collection(to)) {
        bool can = from.kind == to.kind && from.member_count == to.member_count;
        for (size_t index = 0; can && index < to.member_count; index++) {
            can = kp_can_cast(from.members[index], to.members[index]);
        }
        return can;
    }
    if (from.kind == to.kind || (kp_is_string(from) && to.kind != KP_TYPE_NULL)) {
        return true;
    }
    if (kp_is_number(from)) {
        return kp_is_number(to) || to.kind == KP_TYPE_BOOLEAN || to.kind == KP_TYPE_TIMESTAMP ||
               (is_exact(from) && kp_is_interval(to));
    }
    if (kp_is_number(to)) {
        return from.kind == KP_TYPE_BOOLEAN || from.kind == KP_TYPE_TIMESTAMP ||
               (is_exact(to) && kp_is_interval(from));
    }
    return kp_is_datetime(from) && kp_is_datetime(to);
}

static kp_status out_of_range(const cast *c) {
    return KP_RAISE(c->run, c->at,
                    "%s is out of range for %s; cast to a wider type, or use try_cast",
                    kp_show(c->run, *c->from, *c->value), kp_type_name(&c->run->arena, *c->to));
}

static kp_status malformed(const cast *c) {
    const char *remedy = "use try_cast to take such values as NULL";
    kp_exact exact;
    if (kp_is_integral(*c->to) && kp_read_exact(c->value->text, &exact)) {
        if (exact.is_plain_integer) {
            return out_of_range(c);
        }
        remedy = "cast it to double or decimal first";
    }
    return KP_RAISE(c->run, c->at, "%s is not a valid %s; %s", kp_show(c->run, *c->from, *c->value),
                    kp_type_name(&c->run->arena, *c->to), remedy);
}

static kp_status text_to_boolean(const cast *c, kp_value *result) {
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    const kp_text text = kp_trim_controls(c->value->text);
    for (size_t index = 0; index < KP_COUNT(words); index++) {
        if (strlen(words[index]) == text.size &&
            strncasecmp(words[index], text.data, text.size) == 0) {
            result->integer = index % 2 != 0;
            return KP_OK;
        }
    }
    return malformed(c);
}

/* Java reads a decimal, though no other number, in the digits of any script of the first plane. */
static kp_status with_ascii_digits(const cast *c, kp_value *ascii) {
    const uint8_t *const bytes = (const uint8_t *)c->value->text.data;
    kp_buffer *out = kp_text_begin(c->run);
    for (size_t offset = 0; offset < c->value->text.size;) {
        UChar32 point = 0;
        U8_NEXT_UNSAFE(bytes, offset, point);
        const int digit = U_IS_BMP(point) ? u_charDigitValue(point) : -1;
        kp_buffer_add_byte(out, (char)(digit >= 0 ? '0' + digit : KP_MIN(point, 0x7F)));
    }
    return kp_text_end(c->run, c->at, ascii);
}

static kp_status text_to_decimal(const cast *c, kp_value *result) {
    kp_exact exact;
    if (!kp_read_exact(c->value->text, &exact)) {
        kp_value ascii = {0};
        KP_TRY(with_ascii_digits(c, &ascii));
        if (!kp_read_exact(ascii.text, &exact)) {
            return malformed(c);
        }
    }
    /* Spark goes by the exponent before it sees that a number is zero. */
    const bool fits = exact.written_scale > -KP_MOST_PRECISION &&
                      exact.written_scale <= INT32_MAX &&
                      kp_exact_to_decimal(&exact, c->to, &result->decimal);
    return fits ? KP_OK : out_of_range(c);
}

static kp_status from_text(const cast *c, kp_value *result) {
    const kp_text text = c->value->text;
    switch (c->to->kind) {
    case KP_TYPE_STRING:
    case KP_TYPE_CELL:
    case KP_TYPE_BINARY:
        result->text = text;
        return KP_OK;
    case KP_TYPE_BOOLEAN:
        return text_to_boolean(c, result);
    case KP_TYPE_DECIMAL:
        return text_to_decimal(c, result);
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        return kp_read_real(text, c->to->kind, &result->real) ? KP_OK : malformed(c);
    default:
        return kp_read_integer(text, &result->integer) &&
                       kp_integer_fits(result->integer, c->to->kind)
                   ? KP_OK
                   : malformed(c);
    }
}

static const char *separator_before(const kp_type *type, size_t index) {
    if (type->kind == KP_TYPE_MAP && index % 2 != 0) {
        return " -> ";
    }
    return index > 0 ? ", " : "";
}

static kp_status collection_to_text(const cast *c, kp_value *result) {
    kp_value texts = {0};
    kp_value *items = NULL;
    KP_TRY(kp_new_items(c->run, c->at, c->value->count, &texts, &items));
    for (size_t index = 0; index < texts.count; index++) {
        items[index] = (kp_value){.text = kp_text_of("null")};
        if (!c->value->items[index].is_null) {
            KP_TRY(kp_cast(c->run, c->at, &c->from->members[index % c->from->member_count], c->to,
                           &c->value->items[index], &items[index]));
        }
    }
    const char *const brackets = c->from->kind == KP_TYPE_ARRAY ? "[]" : "{}";
    kp_buffer *out = kp_text_begin(c->run);
    kp_buffer_add_byte(out, brackets[0]);
    for (size_t index = 0; index < texts.count; index++) {
        kp_buffer_add(out, separator_before(c->from, index));
        kp_buffer_append(out, items[index].text.data, items[index].text.size);
    }
    kp_buffer_add_byte(out, brackets[1]);
    return kp_text_end(c->run, c->at, result);
}

static kp_status to_text(const cast *c, kp_value *result) {
    const kp_value *value = c->value;
    switch (c->from->kind) {
    case KP_TYPE_BOOLEAN:
        result->text = kp_text_of(value->integer != 0 ? "true" : "false");
        return KP_OK;
    case KP_TYPE_BINARY:
        result->text = value->text;
        return kp_text_valid_prefix(value->text) == value->text.size
                   ? KP_OK
                   : KP_DECLINE(c->run, c->at,
                                "bytes that are not valid UTF-8 can't become a string; compare "
                                "them as binary, or use hex()");
    case KP_TYPE_ARRAY:
    case KP_TYPE_MAP:
    case KP_TYPE_STRUCT:
        return collection_to_text(c, result);
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        kp_real_add_text(kp_text_begin(c->run), value->real, c->from->kind);
        break;
    case KP_TYPE_DECIMAL:
        kp_decimal_add_text(kp_text_begin(c->run), value->decimal, c->from->scale);
        break;
    default:
        kp_decimal_add_text(kp_text_begin(c->run), value->integer, 0);
    }
    return kp_text_end(c->run, c->at, result);
}

static kp_status from_real(const cast *c, double real, kp_value *result) {
    const kp_type_kind kind = c->to->kind;
    if (kind == KP_TYPE_BOOLEAN) {
        result->integer = real != 0;
    } else if (kp_is_floating(*c->to)) {
        result->real = kind == KP_TYPE_FLOAT ? (float)real : real;
    } else if (kind != KP_TYPE_DECIMAL) {
        /* As a double, the greatest bigint is 2^63, which Spark therefore lets through. */
        result->integer = kp_saturated_bigint(real);
        return fabs(real) <= 0x1p63 && kp_integer_fits(result->integer, kind) ? KP_OK
                                                                              : out_of_range(c);
    } else if (isfinite(real)) {
        const kp_digits digits = kp_real_digits(real, KP_TYPE_DOUBLE);
        return kp_decimal_rescale(digits.unscaled, digits.scale, c->to, &result->decimal)
                   ? KP_OK
                   : out_of_range(c);
    } else {
        *result = KP_NULL_VALUE;
    }
    return KP_OK;
}

static kp_status from_exact(const cast *c, kp_int128 number, int scale, kp_value *result) {
    const kp_type_kind kind = c->to->kind;
    switch (kind) {
    case KP_TYPE_BOOLEAN:
        result->integer = number != 0;
        return KP_OK;
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        if (c->from->kind == KP_TYPE_DECIMAL) {
            result->real = kp_decimal_to_real(number, scale, kind);
        } else {
            result->real = kind == KP_TYPE_FLOAT ? (float)(int64_t)number : (double)(int64_t)number;
        }
        return KP_OK;
    case KP_TYPE_DECIMAL:
        return kp_decimal_rescale(number, scale, c->to, &result->decimal) ? KP_OK : out_of_range(c);
    default:
        if (scale > 0 && c->from->precision > KP_NARROW_PRECISION && kind != KP_TYPE_BIGINT) {
            /* Spark goes by way of a double, which may round up to the next integer. */
            return from_real(c, kp_decimal_to_real(number, scale, KP_TYPE_DOUBLE), result);
        }
        number = scale > 0 ? number / kp_power_of_ten(scale) : number;
        result->integer = (int64_t)number;
        return kp_integer_fits(number, kind) ? KP_OK : out_of_range(c);
    }
}

static kp_status cast_members(const cast *c, bool is_tried, kp_value *result) {
    kp_value *items = NULL;
    KP_TRY(kp_new_items(c->run, c->at, c->value->count, result, &items));
    for (size_t index = 0; index < c->value->count; index++) {
        const size_t member = index % c->to->member_count;
        const bool is_key = c->to->kind == KP_TYPE_MAP && member == 0;
        const kp_value *item = &c->value->items[index];
        items[index] = (kp_value){.is_null = item->is_null};
        if (!item->is_null) {
            KP_TRY((is_tried ? kp_try_cast : kp_cast)(c->run, c->at, &c->from->members[member],
                                                      &c->to->members[member], item,
                                                      &items[index]));
        }
        if (is_key && items[index].is_null) {
            return KP_DECLINE(c->run, c->at,
                              "the map's key %s would become NULL; keep the type of the keys",
                              kp_show(c->run, c->from->members[0], *item));
        }
    }
    return KP_OK;
}

kp_status kp_cast(kp_evaluation *run, const kp_expr *at, const kp_type *from, const kp_type *to,
                  const kp_value *value, kp_value *result) {
    const cast c = {run, at, from, to, value};
    if (is_temporal(from) || is_temporal(to)) {
        return kp_cast_temporal(run, at, from, to, value, result);
    }
    if (kp_is_string(*from)) {
        return from_text(&c, result);
    }
    if (kp_is_string(*to)) {
        return to_text(&c, result);
    }
    switch (from->kind) {
    case KP_TYPE_BINARY:
        *result = *value;
        return KP_OK;
    case KP_TYPE_ARRAY:
    case KP_TYPE_MAP:
    case KP_TYPE_STRUCT:
        return cast_members(&c, false, result);
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        return from_real(&c, value->real, result);
    case KP_TYPE_DECIMAL:
        return from_exact(&c, value->decimal, from->scale, result);
    default:
        return from_exact(&c, value->integer, 0, result);
    }
}

kp_status kp_try_cast(kp_evaluation *run, const kp_expr *at, const kp_type *from, const kp_type *to,
                      const kp_value *value, kp_value *result) {
    if (kp_is_collection(*to)) {
        return cast_members(&(cast){run, at, from, to, value}, true, result);
    }
    return kp_or_null(kp_cast(run, at, from, to, value, result), result);
}
