#include "value/parse.h"

#include "base/ascii.h"
#include "value/calendar.h"
#include "value/integer.h"
#include "value/number_text.h"
#include "value/take.h"

#include <math.h>

#include <ctype.h>

enum { BIGINT_DIGITS = 19, LONGEST_LAX_NUMBER = 128 };

/* ---- Numbers ---- */

/* The number times ten to the `scale`, if that is whole and has at most `precision` digits. */
static bool scale_exactly(const kp_exact *number, int precision, int scale, kp_int128 *value) {
    const int64_t zeros = number->count > 0 ? number->exponent + scale : 0;
    if (zeros < 0 || (int64_t)number->count + zeros > precision) {
        return false;
    }
    const kp_int128 size = kp_exact_leading(number, number->count + (size_t)zeros);
    *value = number->is_negative ? -size : size;
    return true;
}

static int64_t highest_of(const kp_type *type) {
    return kp_is_integral(*type) ? kp_integer_most(type->kind) : INT64_MAX;
}

static bool read_integer(kp_text text, int64_t highest, kp_int128 *value) {
    kp_exact number;
    return kp_read_numeral(text, &number) && !number.has_power &&
           scale_exactly(&number, BIGINT_DIGITS, 0, value) && *value <= highest &&
           *value >= -highest - 1;
}

static bool read_decimal(kp_text text, const kp_type *type, kp_int128 *value) {
    kp_exact number;
    return kp_read_numeral(text, &number) &&
           scale_exactly(&number, type->precision, type->scale, value);
}

static bool read_floating(kp_text text, kp_type_kind kind, kp_int128 *value) {
    kp_exact number;
    if (kp_read_numeral(text, &number)) {
        const kp_value nearest = {.real = kp_exact_to_real(&number, kind)};
        *value = nearest.integer;
        return !isinf(nearest.real) && (nearest.real != 0 || number.count == 0);
    }
    const bool is_negative = kp_take_sign(&text) < 0;
    const bool is_nan = kp_is_word(text, "nan");
    const double size = is_nan ? (double)NAN : (double)INFINITY;
    *value = (kp_value){.real = is_negative ? -size : size}.integer;
    return is_nan || kp_is_word(text, "inf") || kp_is_word(text, "infinity");
}

static kp_text without_outer(kp_text text, const char *symbol) {
    const size_t size = strlen(symbol);
    while (text.size >= size && memcmp(text.data, symbol, size) == 0) {
        text = (kp_text){text.data + size, text.size - size};
    }
    while (text.size >= size && memcmp(text.data + text.size - size, symbol, size) == 0) {
        text.size -= size;
    }
    return text;
}

/* As dbt's reader of seeds, agate, takes -$1,000 or 5%. `plain` has room for the result. */
static kp_text without_symbols(kp_text text, char *plain) {
    static const char *const currencies[] = {"؋", "$", "ƒ", "៛", "¥", "₡", "₱", "£", "€", "¢",
                                             "﷼", "₪", "₩", "₭", "₮", "₦", "฿", "₤", "₫"};
    size_t size = 0;
    text = without_outer(text, "%");
    if (kp_take_byte(&text, '-')) {
        plain[size++] = '-';
    }
    for (size_t i = 0; i < KP_COUNT(currencies); i++) {
        text = without_outer(text, currencies[i]);
    }
    text = kp_text_trim(text);
    for (size_t i = 0; i < text.size; i++) {
        plain[size] = text.data[i];
        size += text.data[i] != ',' && text.data[i] != '_';
    }
    return (kp_text){plain, size};
}

static bool read_boolean(kp_text text, kp_int128 *value) {
    static const char *const false_then_true[] = {"false", "true", "f", "t", "no",
                                                  "yes",   "n",    "y", "0", "1"};
    for (size_t i = 0; i < KP_COUNT(false_then_true); i++) {
        if (kp_is_word(text, false_then_true[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

/* ---- Dates and times ---- */

typedef enum calendar_reach { TO_9999, ANY_YEAR_AD, ANY_YEAR_BC } calendar_reach;

/* From `least` to two digits, with a value of at most `highest`. */
static bool take_field(kp_text *text, size_t least, int64_t highest, int64_t *value) {
    return kp_take_number(text, least, 2, value) && *value <= highest;
}

/* As days since 1970, in the Gregorian calendar. */
static bool take_date(kp_text *text, calendar_reach reach, kp_int128 *days) {
    kp_date date = {0};
    if (!kp_take_number(text, 4, reach == TO_9999 ? 4 : 7, &date.year) || date.year == 0 ||
        !kp_take_byte(text, '-') || !take_field(text, 1, 12, &date.month) ||
        !kp_take_byte(text, '-') || !take_field(text, 1, 31, &date.day)) {
        return false;
    }
    date.year = reach == ANY_YEAR_BC ? 1 - date.year : date.year;
    *days = kp_days_of(date);
    return kp_date_exists(date);
}

static bool take_time(kp_text *text, int64_t *seconds, kp_int128 *nanoseconds) {
    int64_t hour = 0;
    int64_t minute = 0;
    int64_t second = 0;
    if (!take_field(text, 1, 23, &hour) || !kp_take_byte(text, ':') ||
        !take_field(text, 2, 59, &minute)) {
        return false;
    }
    const bool has_seconds = kp_take_byte(text, ':');
    if (has_seconds && !take_field(text, 2, 59, &second)) {
        return false;
    }
    *seconds = (hour * 60 + minute) * 60 + second;
    if (!has_seconds || !kp_take_byte(text, '.')) {
        return true;
    }
    const kp_text fraction = {text->data - 1, kp_count_digits(*text) + 1};
    kp_skip(text, fraction.size - 1);
    return read_decimal(fraction, &(kp_type){KP_TYPE_DECIMAL, 9, .scale = 9}, nanoseconds);
}

/* As seconds ahead of UTC, which is also what no zone means. */
static bool read_zone(kp_text text, int64_t *seconds) {
    text = kp_text_trim(text);
    if (text.size == 0 || kp_is_word(text, "z") || kp_is_word(text, "utc")) {
        return true;
    }
    const bool is_behind = kp_take_byte(&text, '-');
    int64_t hours = 0;
    int64_t minutes = 0;
    if ((!is_behind && !kp_take_byte(&text, '+')) || !take_field(&text, 2, 18, &hours)) {
        return false;
    }
    if ((kp_take_byte(&text, ':') || text.size > 0) && !take_field(&text, 2, 59, &minutes)) {
        return false;
    }
    *seconds = (hours * 60 + minutes) * (is_behind ? -60 : 60);
    return text.size == 0;
}

/* As nanoseconds since 1970, which for most years need more than 64 bits. */
static bool read_timestamp(kp_text text, calendar_reach reach, kp_int128 *value) {
    kp_int128 days = 0;
    kp_int128 nanoseconds = 0;
    int64_t seconds = 0;
    int64_t zone = 0;
    if (!take_date(&text, reach, &days)) {
        return false;
    }
    if (text.size > 0 && !((kp_take_byte(&text, 'T') || kp_take_byte(&text, ' ')) &&
                           take_time(&text, &seconds, &nanoseconds) && read_zone(text, &zone))) {
        return false;
    }
    *value = (days * KP_SECONDS_PER_DAY + seconds - zone) * 1000000000 + nanoseconds;
    return true;
}

/* ---- Any type ---- */

static bool read_byte(const char *digits, char *byte) {
    const int high = kp_hex_digit(digits[0]);
    const int low = kp_hex_digit(digits[1]);
    *byte = (char)(high * 16 + low);
    return high >= 0 && low >= 0;
}

static bool is_escaped(kp_text text) {
    return text.size >= 2 && text.data[0] == '\\' && text.data[1] == 'x';
}

bool kp_parse_bytes(kp_text text, char *bytes, size_t *size) {
    bool is_read = is_escaped(text) && text.size % 2 == 0;
    for (*size = 0; is_read && 2 * *size + 2 < text.size; ++*size) {
        is_read = read_byte(text.data + 2 * *size + 2, &bytes[*size]);
    }
    return is_read;
}

/* 32 hexadecimal digits, with the usual hyphens or none. */
static bool read_uuid(kp_text text, kp_int128 *value) {
    text = is_escaped(text) ? (kp_text){text.data + 2, text.size - 2} : text;
    const bool has_hyphens = text.size == 36;
    char bytes[16] = {0};
    bool is_read = has_hyphens || text.size == 32;
    for (size_t count = 0, at = 0; is_read && count < sizeof bytes; count++, at += 2) {
        if (has_hyphens && (at == 8 || at == 13 || at == 18 || at == 23)) {
            is_read = text.data[at++] == '-';
        }
        is_read = is_read && read_byte(text.data + at, &bytes[count]);
    }
    *value = kp_uuid_of(bytes).decimal;
    return is_read;
}

bool kp_parse(const kp_type *type, kp_text text, kp_int128 *value) {
    switch (type->kind) {
    case KP_TYPE_BOOLEAN:
        return read_boolean(text, value);
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        return read_floating(text, type->kind, value);
    case KP_TYPE_DECIMAL:
        return read_decimal(text, type, value);
    case KP_TYPE_DATE:
        return take_date(&text, TO_9999, value) && text.size == 0;
    case KP_TYPE_TIMESTAMP:
        return read_timestamp(text, TO_9999, value);
    case KP_TYPE_UUID:
        return read_uuid(text, value);
    default:
        return read_integer(text, highest_of(type), value);
    }
}

bool kp_parse_lax(const kp_type *type, kp_text text, kp_int128 *value) {
    char plain[LONGEST_LAX_NUMBER];
    return kp_parse(type, text.size <= sizeof plain ? without_symbols(text, plain) : text, value);
}

bool kp_parse_printed(const kp_type *type, kp_text text, kp_value *value) {
    static const kp_text before_christ = {" BC", 3};
    kp_int128 number = 0;
    bool is_read = true;
    if (!kp_is_datetime(*type)) {
        is_read = kp_parse(type, text, &number);
    } else if (kp_is_word(text, "infinity") || kp_is_word(text, "-infinity")) {
        number = text.data[0] == '-' ? -kp_infinity(type) : kp_infinity(type);
    } else {
        const bool is_early =
            text.size > before_christ.size && memcmp(text.data + text.size - before_christ.size,
                                                     before_christ.data, before_christ.size) == 0;
        text.size -= is_early ? before_christ.size : 0;
        is_read = read_timestamp(text, is_early ? ANY_YEAR_BC : ANY_YEAR_AD, &number);
        number /= type->kind == KP_TYPE_DATE ? KP_MICROS_PER_DAY * 1000 : 1000;
        is_read = is_read && number == (int64_t)number;
    }
    *value = kp_value_of_number(type, number);
    return is_read;
}

void kp_parse_describe(const kp_type *type, kp_buffer *words) {
    switch (type->kind) {
    case KP_TYPE_BOOLEAN:
        kp_buffer_add(words, "true or false");
        break;
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        kp_buffer_add(words, "a number in its range, such as 1.5 or 2e-3");
        break;
    case KP_TYPE_DECIMAL:
        kp_buffer_printf(words, "a number with at most %d digits before the point and %d after",
                         type->precision - type->scale, type->scale);
        break;
    case KP_TYPE_DATE:
        kp_buffer_add(words, "a day such as 2024-01-31");
        break;
    case KP_TYPE_TIMESTAMP:
        kp_buffer_add(words, "a time such as 2024-01-31 23:59:00.123+01:00, down to nanoseconds");
        break;
    case KP_TYPE_BINARY:
        kp_buffer_add(words, "bytes such as \\x0a1b (binary text must be declared a string)");
        break;
    case KP_TYPE_UUID:
        kp_buffer_add(words, "a UUID of 32 hexadecimal digits");
        break;
    default:
        kp_buffer_printf(words, "a whole number from %lld to %lld",
                         (long long)(-highest_of(type) - 1), (long long)highest_of(type));
    }
}

void kp_add_misfit(const char *part, const kp_type *type, const char *reason, kp_buffer *words) {
    kp_buffer_printf(words, " of '%s' is %s", part,
                     type != NULL ? "not " : "no date, timestamp or number of up to 38 digits");
    if (type != NULL) {
        kp_parse_describe(type, words);
        kp_buffer_add(words, kp_is_floating(*type) ? ", and no integer too long for a float" : "");
    }
    kp_buffer_printf(words,
                     ", %s; correct it, or pass it to --null (`null_values` in a check file) if it "
                     "stands for no value",
                     reason);
}
