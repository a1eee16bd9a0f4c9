#include "expr/values/interval_text.h"

#include "expr/values/temporal.h"
#include "value/datetime_text.h"
#include "value/number_text.h"
#include "value/take.h"

#include <inttypes.h>

enum { MOST_FRACTION_DIGITS = 9 };

static const struct {
    const char *name;
    char separator;        /* from the field before */
    size_t leading_digits; /* the most, when it is the first */
} fields[] = {
    {"YEAR", 0, SIZE_MAX}, {"MONTH", '-', SIZE_MAX}, {"DAY", 0, 9},
    {"HOUR", ' ', 10},     {"MINUTE", ':', 12},      {"SECOND", ':', 13},
};

static bool take_spaces(kp_text *text) {
    const size_t size = text->size;
    while (text->size > 0 && kp_text_trim((kp_text){text->data, 1}).size == 0) {
        kp_skip(text, 1);
    }
    return text->size < size;
}

static bool take_field(kp_text *text, kp_interval_field *field) {
    for (size_t index = 0; index < KP_COUNT(fields); index++) {
        if (kp_take_word(text, fields[index].name)) {
            *field = (kp_interval_field)index;
            return true;
        }
    }
    return false;
}

bool kp_read_interval_type(kp_text text, kp_type *type) {
    kp_interval_field first = KP_YEAR;
    if (!take_field(&text, &first)) {
        return false;
    }
    kp_interval_field last = first;
    if (text.size > 0 && !(take_spaces(&text) && kp_take_word(&text, "to") && take_spaces(&text) &&
                           take_field(&text, &last) && last > first)) {
        return false;
    }
    *type = kp_interval_type(first, last);
    return text.size == 0 && (first <= KP_MONTH) == (last <= KP_MONTH);
}

/* Spark's pattern for a sign lets a bar through, as a plus. */
static bool take_minus(kp_text *text) {
    return !kp_take_byte(text, '|') && kp_take_sign(text) < 0;
}

static bool take_fields(kp_text *text, const kp_type *type, kp_int128 *value) {
    const bool is_negative = take_minus(text);
    kp_int128 sum = 0;
    for (kp_interval_field field = type->first_field; field <= type->last_field; field++) {
        const bool leads = field == type->first_field;
        const size_t digits = leads || field == KP_MONTH ? fields[field].leading_digits : 2;
        int64_t amount = 0;
        if ((!leads && !kp_take_byte(text, fields[field].separator)) ||
            !kp_take_number(text, 1, digits, &amount) ||
            (!leads && amount >= kp_field_size(field - 1) / kp_field_size(field))) {
            return false;
        }
        sum += (kp_int128)amount * kp_field_size(field);
    }
    if (type->last_field == KP_SECOND && kp_take_byte(text, '.')) {
        const size_t count = kp_count_digits(*text);
        if (count == 0 || count > MOST_FRACTION_DIGITS) {
            return false;
        }
        sum += kp_take_millionths(text, count);
    }
    *value = is_negative ? -sum : sum;
    return true;
}

bool kp_parse_interval(kp_text text, const kp_type *type, int64_t *value) {
    text = kp_trim_controls(text);
    kp_int128 sum = 0;
    if (kp_take_word(&text, "interval")) {
        const bool is_apart = take_spaces(&text);
        const bool is_negated = take_minus(&text);
        kp_type written;
        if (!is_apart || !kp_take_byte(&text, '\'') || !take_fields(&text, type, &sum) ||
            !kp_take_byte(&text, '\'') || !take_spaces(&text) ||
            !kp_read_interval_type(text, &written) || !kp_type_equal(written, *type)) {
            return false;
        }
        sum = is_negated ? -sum : sum;
    } else if (!take_fields(&text, type, &sum) || text.size > 0) {
        return false;
    }
    *value = (int64_t)sum;
    return kp_temporal_fits(sum, type->kind);
}

static bool take_unit(kp_text *text, kp_interval_field *field, int64_t *size) {
    if (take_field(text, field)) {
        *size = kp_field_size(*field);
    } else if (kp_take_word(text, "week")) {
        *field = KP_DAY;
        *size = 7 * KP_MICROS_PER_DAY;
    } else {
        *field = KP_SECOND;
        *size = kp_take_word(text, "millisecond") ? 1000 : kp_take_word(text, "microsecond");
    }
    (void)kp_take_word(text, "s");
    return *size != 0 && (text->size == 0 || take_spaces(text));
}

static const char *take_term(kp_text *text, kp_interval_field *field, kp_int128 *value) {
    const int sign = kp_take_sign(text);
    (void)take_spaces(text);
    int64_t amount = 0;
    const bool has_digits = kp_take_number(text, 1, SIZE_MAX, &amount);
    const bool has_point = kp_take_byte(text, '.');
    const size_t count = has_point ? kp_count_digits(*text) : 0;
    const int64_t fraction = kp_take_millionths(text, count);
    if ((!has_digits && count == 0) || count > MOST_FRACTION_DIGITS || !take_spaces(text)) {
        return "write a number and a unit, as in INTERVAL 3 DAYS";
    }
    int64_t size = 0;
    if (!take_unit(text, field, &size)) {
        return "the units are year, month, week, day, hour, minute, second, millisecond and "
               "microsecond";
    }
    if (has_point && size != KP_MICROS_PER_SECOND) {
        return "only seconds may have a fraction, so use a smaller unit";
    }
    *value = ((kp_int128)amount * size + fraction) * (sign < 0 ? -1 : 1);
    return NULL;
}

const char *kp_parse_interval_units(kp_text text, kp_type *type, int64_t *value) {
    text = kp_trim_controls(text);
    kp_text rest = text;
    if (kp_take_word(&rest, "interval") && take_spaces(&rest)) {
        text = rest;
    }
    kp_interval_field first = KP_SECOND;
    kp_interval_field last = KP_YEAR;
    kp_int128 sum = 0;
    do {
        kp_interval_field field = KP_YEAR;
        kp_int128 term = 0;
        const char *fault = take_term(&text, &field, &term);
        if (fault != NULL) {
            return fault;
        }
        first = KP_MIN(first, field);
        last = KP_MAX(last, field);
        if (first <= KP_MONTH && last > KP_MONTH) {
            return "years and months don't mix with shorter units, so add two intervals in turn";
        }
        *type = kp_interval_type(first, last);
        sum += term;
        if (!kp_temporal_fits(term, type->kind) || !kp_temporal_fits(sum, type->kind)) {
            return "it is out of range, so use a smaller amount";
        }
    } while (text.size > 0);
    *value = (int64_t)sum;
    return NULL;
}

void kp_interval_add_text(kp_buffer *out, const kp_type *type, int64_t value, int nanoseconds) {
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    kp_buffer_add(out, value < 0 || nanoseconds < 0 ? "INTERVAL '-" : "INTERVAL '");
    for (kp_interval_field field = type->first_field; field <= type->last_field; field++) {
        const uint64_t size = (uint64_t)kp_field_size(field);
        if (field != type->first_field) {
            kp_buffer_add_byte(out, fields[field].separator);
        }
        kp_buffer_printf(out, "%0*" PRIu64, field >= KP_HOUR ? 2 : 1, rest / size);
        rest %= size;
    }
    if (type->last_field == KP_SECOND) {
        kp_fraction_add_text(out, (int64_t)rest * KP_NANOS_PER_MICRO + abs(nanoseconds));
    }
    kp_buffer_printf(out, "' %s", fields[type->first_field].name);
    if (type->last_field != type->first_field) {
        kp_buffer_printf(out, " TO %s", fields[type->last_field].name);
    }
}
