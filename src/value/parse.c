#include "value/parse.h"

#include "base/vector.h"
#include "value/calendar.h"
#include "value/take.h"

#include <math.h>

enum {
    BIGINT_DIGITS = 19,
    DECIDING_DIGITS = 780, /* later digits only tell a double's rounding that they are not zero */
    LONGEST_LAX_NUMBER = 128,
    EXPONENT_CAP = 1000000000,
};

static kp_text take_digits(kp_text *text, size_t most) {
    size_t size = 0;
    while (size < text->size && size < most && text->data[size] >= '0' && text->data[size] <= '9') {
        size++;
    }
    const kp_text digits = {text->data, size};
    *text = (kp_text){text->data + size, text->size - size};
    return digits;
}

/* From `least` to `most` digits, with a value of at most `highest`. */
static bool take_field(kp_text *text, size_t least, size_t most, int highest, int *value) {
    const kp_text digits = take_digits(text, most);
    *value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        *value = *value * 10 + (digits.data[i] - '0');
    }
    return digits.size >= least && *value <= highest;
}

/* ---- Numbers ---- */

/* The digits of `whole` and `fraction`, as one integer, times ten to the `exponent`. */
typedef struct numeral {
    bool is_negative;
    kp_text whole;
    kp_text fraction;
    int64_t exponent;
    size_t first; /* the digits that matter: without zeros at either end */
    size_t end;
} numeral;

static char digit_at(const numeral *number, size_t index) {
    const size_t whole = number->whole.size;
    return *(index < whole ? &number->whole.data[index] : &number->fraction.data[index - whole]);
}

static bool read_numeral(kp_text text, bool allows_exponent, numeral *number) {
    *number = (numeral){.is_negative = kp_take_sign(&text) < 0};
    number->whole = take_digits(&text, SIZE_MAX);
    number->fraction = take_digits(&text, kp_take_byte(&text, '.') ? SIZE_MAX : 0);
    number->end = number->whole.size + number->fraction.size;
    if (number->end == 0) {
        return false;
    }
    if (allows_exponent && (kp_take_byte(&text, 'e') || kp_take_byte(&text, 'E'))) {
        const bool is_negative = kp_take_sign(&text) < 0;
        const kp_text digits = take_digits(&text, SIZE_MAX);
        if (digits.size == 0) {
            return false;
        }
        for (size_t i = 0; i < digits.size && number->exponent < EXPONENT_CAP; i++) {
            number->exponent = number->exponent * 10 + (digits.data[i] - '0');
        }
        number->exponent *= is_negative ? -1 : 1;
    }
    number->exponent -= (int64_t)number->fraction.size;
    while (number->first < number->end && digit_at(number, number->first) == '0') {
        number->first++;
    }
    while (number->first < number->end && digit_at(number, number->end - 1) == '0') {
        number->end--;
        number->exponent++;
    }
    return text.size == 0;
}

/* The number times ten to the `scale`, if that is whole and has at most `precision` digits. */
static bool scale_exactly(const numeral *number, int precision, int scale, kp_int128 *value) {
    *value = 0;
    if (number->first == number->end) {
        return true;
    }
    const int64_t zeros = number->exponent + scale;
    if (zeros < 0 || (int64_t)(number->end - number->first) + zeros > precision) {
        return false;
    }
    for (size_t i = number->first; i < number->end; i++) {
        *value = *value * 10 + (digit_at(number, i) - '0');
    }
    for (int64_t i = 0; i < zeros; i++) {
        *value *= 10;
    }
    *value *= number->is_negative ? -1 : 1;
    return true;
}

static int64_t highest_of(kp_type_kind kind) {
    switch (kind) {
    case KP_TYPE_TINYINT:
        return INT8_MAX;
    case KP_TYPE_SMALLINT:
        return INT16_MAX;
    case KP_TYPE_INT:
        return INT32_MAX;
    default:
        return INT64_MAX;
    }
}

static bool read_integer(kp_text text, int64_t highest, kp_int128 *value) {
    numeral number;
    return read_numeral(text, false, &number) && scale_exactly(&number, BIGINT_DIGITS, 0, value) &&
           *value <= highest && *value >= -highest - 1;
}

static bool read_decimal(kp_text text, const kp_type *type, kp_int128 *value) {
    numeral number;
    return read_numeral(text, true, &number) &&
           scale_exactly(&number, type->precision, type->scale, value);
}

/* The C library gets digits and an exponent, but no decimal point for a locale to misread. */
static double nearest_magnitude(const numeral *number, bool is_single) {
    char plain[DECIDING_DIGITS + 32];
    const size_t count = number->end - number->first;
    const size_t kept = KP_MIN(count, (size_t)DECIDING_DIGITS);
    for (size_t i = 0; i < kept; i++) {
        plain[i] = digit_at(number, number->first + i);
    }
    (void)snprintf(plain + kept, sizeof plain - kept, "%ce%lld", kept < count ? '1' : '0',
                   (long long)number->exponent + (long long)(count - kept) - 1);
    return is_single ? (double)strtof(plain, NULL) : strtod(plain, NULL);
}

static bool read_floating(kp_text text, bool is_single, kp_int128 *value) {
    numeral number;
    kp_text word = text;
    const bool is_negative = kp_take_sign(&word) < 0;
    double magnitude = 0;
    if (read_numeral(text, true, &number)) {
        magnitude = nearest_magnitude(&number, is_single);
        if (isinf(magnitude) || (magnitude == 0 && number.first < number.end)) {
            return false;
        }
    } else if (kp_is_word(word, "inf") || kp_is_word(word, "infinity")) {
        magnitude = (double)INFINITY;
    } else if (kp_is_word(word, "nan")) {
        magnitude = (double)NAN;
    } else {
        return false;
    }
    *value = (kp_value){.real = is_negative ? -magnitude : magnitude}.integer;
    return true;
}

bool kp_count_places(kp_text text, kp_places *digits) {
    numeral number;
    if (!read_numeral(text, true, &number)) {
        return false;
    }
    const int64_t count = (int64_t)(number.end - number.first);
    const int64_t exponent = count > 0 ? number.exponent : 0;
    *digits = (kp_places){count, KP_MAX(count + exponent, 0), KP_MAX(-exponent, 0)};
    return true;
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

/* As days since 1970, in the Gregorian calendar. */
static bool take_date(kp_text *text, calendar_reach reach, kp_int128 *days) {
    int year = 0;
    int month = 0;
    int day = 0;
    if (!take_field(text, 4, reach == TO_9999 ? 4 : 7, INT32_MAX, &year) ||
        !kp_take_byte(text, '-') || !take_field(text, 1, 2, 12, &month) ||
        !kp_take_byte(text, '-') || !take_field(text, 1, 2, 31, &day) || year == 0 || month == 0 ||
        day == 0) {
        return false;
    }
    const kp_date date = {reach == ANY_YEAR_BC ? 1 - year : year, month, day};
    *days = kp_days_of(date);
    return kp_date_exists(date);
}

static bool take_time(kp_text *text, int *seconds, kp_int128 *nanoseconds) {
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!take_field(text, 1, 2, 23, &hour) || !kp_take_byte(text, ':') ||
        !take_field(text, 2, 2, 59, &minute)) {
        return false;
    }
    const bool has_seconds = kp_take_byte(text, ':');
    if (has_seconds && !take_field(text, 2, 2, 59, &second)) {
        return false;
    }
    *seconds = (hour * 60 + minute) * 60 + second;
    const char *point = text->data;
    if (!has_seconds || !kp_take_byte(text, '.')) {
        return true;
    }
    numeral fraction;
    return read_numeral((kp_text){point, take_digits(text, SIZE_MAX).size + 1}, false, &fraction) &&
           scale_exactly(&fraction, 9, 9, nanoseconds);
}

/* As seconds ahead of UTC, which is also what no zone means. */
static bool read_zone(kp_text text, int *seconds) {
    text = kp_text_trim(text);
    if (text.size == 0 || kp_is_word(text, "z") || kp_is_word(text, "utc")) {
        return true;
    }
    const bool is_behind = kp_take_byte(&text, '-');
    int hours = 0;
    int minutes = 0;
    if ((!is_behind && !kp_take_byte(&text, '+')) || !take_field(&text, 2, 2, 18, &hours)) {
        return false;
    }
    if ((kp_take_byte(&text, ':') || text.size > 0) && !take_field(&text, 2, 2, 59, &minutes)) {
        return false;
    }
    *seconds = (hours * 60 + minutes) * (is_behind ? -60 : 60);
    return text.size == 0;
}

/* As nanoseconds since 1970, which for most years need more than 64 bits. */
static bool read_timestamp(kp_text text, calendar_reach reach, kp_int128 *value) {
    kp_int128 days = 0;
    kp_int128 nanoseconds = 0;
    int seconds = 0;
    int zone = 0;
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

bool kp_parse(const kp_type *type, kp_text text, kp_int128 *value) {
    switch (type->kind) {
    case KP_TYPE_BOOLEAN:
        return read_boolean(text, value);
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        return read_floating(text, type->kind == KP_TYPE_FLOAT, value);
    case KP_TYPE_DECIMAL:
        return read_decimal(text, type, value);
    case KP_TYPE_DATE:
        return take_date(&text, TO_9999, value) && text.size == 0;
    case KP_TYPE_TIMESTAMP:
        return read_timestamp(text, TO_9999, value);
    default:
        return read_integer(text, highest_of(type->kind), value);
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
    default:
        kp_buffer_printf(words, "a whole number from %lld to %lld",
                         (long long)(-highest_of(type->kind) - 1),
                         (long long)highest_of(type->kind));
    }
}
