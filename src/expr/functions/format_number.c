/* Numbers with thousands separators, as Java's DecimalFormat writes them for the US. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "value/decimal.h"
#include "value/real_text.h"

#include <math.h>
#include <stdio.h>

/* Java treats the types differently past this many. */
enum { MOST_PLACES = 300 };

typedef struct layout {
    int least_whole_digits;
    int group_size; /* 0 for no separators */
    int least_places;
    int most_places;
} layout;

/* The digits that a double is written with may end in a 5 that its exact value lies beside. */
static kp_int128 round_real(double value, int places, int *scale) {
    const kp_digits digits = kp_real_digits(fabs(value), KP_TYPE_DOUBLE);
    *scale = KP_MIN(digits.scale, places);
    if (digits.scale != places + 1 || digits.unscaled % 10 != 5) {
        return kp_drop_digits(digits.unscaled, digits.scale - *scale, KP_HALF_EVEN);
    }
    char text[MOST_PLACES + 32];
    const int size = snprintf(text, sizeof text, "%.*f", places, fabs(value));
    const int64_t below = digits.unscaled / 10;
    return below + (text[size - 1] - '0' != below % 10);
}

/* The digit that counts ten to this power. */
static char digit_at(kp_int128 size, int scale, int power) {
    const int index = power + scale;
    const bool is_within = index >= 0 && index <= KP_MOST_PRECISION;
    return (char)('0' + (is_within ? size / kp_power_of_ten(index) % 10 : 0));
}

static void add_digits(kp_buffer *out, kp_int128 size, int scale, layout form) {
    int whole = KP_MAX(KP_MOST_PRECISION - scale, form.least_whole_digits);
    while (whole > form.least_whole_digits && digit_at(size, scale, whole - 1) == '0') {
        whole--;
    }
    int places = form.most_places;
    while (places > form.least_places && digit_at(size, scale, -places) == '0') {
        places--;
    }
    for (int power = (whole + places == 0 ? 1 : whole) - 1; power >= -places; power--) {
        kp_buffer_add(out, power == -1 ? "." : "");
        kp_buffer_add_byte(out, digit_at(size, scale, power));
        if (power > 0 && form.group_size > 0 && power % form.group_size == 0) {
            kp_buffer_add_byte(out, ',');
        }
    }
}

static void add_number(kp_buffer *out, kp_type type, kp_value value, layout form) {
    int scale = 0;
    kp_int128 size = 0;
    if (!kp_is_floating(type)) {
        const bool is_decimal = type.kind == KP_TYPE_DECIMAL;
        const int own_scale = is_decimal ? type.scale : 0;
        size = is_decimal ? value.decimal : value.integer;
        kp_buffer_add(out, size < 0 ? "-" : "");
        scale = KP_MIN(own_scale, form.most_places);
        size = kp_drop_digits(size < 0 ? -size : size, own_scale - scale, KP_HALF_EVEN);
    } else if (isfinite(value.real)) {
        kp_buffer_add(out, signbit(value.real) ? "-" : "");
        size = round_real(value.real, form.most_places, &scale);
    } else {
        kp_buffer_add(out, isnan(value.real) ? "NaN" : value.real < 0 ? "-\u221E" : "\u221E");
        return;
    }
    add_digits(out, size, scale, form);
}

static int take_run(const char **at, const char *end, char symbol) {
    const char *const start = *at;
    while (*at < end && **at == symbol) {
        ++*at;
    }
    return (int)(*at - start);
}

/* Reads patterns such as #,##0.00#, and none with a prefix, a suffix or an exponent. */
static bool read_pattern(kp_text pattern, layout *form) {
    if (pattern.size > MOST_PLACES) {
        return false;
    }
    const char *at = pattern.data;
    const char *const end = at + pattern.size;
    *form = (layout){0};
    int whole = 0;
    for (bool is_first = true; is_first || (at < end && *at == ','); is_first = false) {
        at += !is_first;
        const int optional = form->least_whole_digits == 0 ? take_run(&at, end, '#') : 0;
        const int zeros = take_run(&at, end, '0');
        if (optional + zeros == 0 && !is_first) {
            return false;
        }
        form->least_whole_digits += zeros;
        form->group_size = is_first ? 0 : optional + zeros;
        whole += optional + zeros;
    }
    if (take_run(&at, end, '.') != 1) {
        return at == end && whole > 0 && end[-1] != '.';
    }
    form->least_places = take_run(&at, end, '0');
    form->most_places = form->least_places + take_run(&at, end, '#');
    if (form->least_whole_digits + form->least_places == 0) {
        /* Java takes #.## for 0.##, and .## for .0#. */
        *(whole > 0 ? &form->least_whole_digits : &form->least_places) = 1;
    }
    return at == end && form->most_places > 0;
}

static kp_status format_number(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    layout form = {.least_whole_digits = 1, .group_size = 3};
    const bool has_pattern = call->args[1]->type.kind == KP_TYPE_STRING;
    if (has_pattern ? args[1].text.size > 0 && !read_pattern(args[1].text, &form)
                    : args[1].integer > MOST_PLACES) {
        return KP_DECLINE(run, call,
                          "format_number does not support the format %s; give up to %d places, or "
                          "a pattern of digits such as '#,##0.00'",
                          kp_show(run, call->args[1]->type, args[1]), MOST_PLACES);
    }
    if (!has_pattern) {
        if (args[1].integer < 0) {
            *result = KP_NULL_VALUE;
            return KP_OK;
        }
        form.least_places = form.most_places = (int)args[1].integer;
    }
    add_number(kp_text_begin(run), call->args[0]->type, args[0], form);
    return kp_text_end(run, call, result);
}

static kp_status bind(kp_resolver *resolver, kp_expr *call) {
    const kp_type format = call->args[1]->type;
    if (kp_is_string(format)) {
        return kp_convert(resolver, &call->args[1], KP_TYPE(STRING));
    }
    return kp_expect(resolver, call, &call->args[1], KP_TYPE(INT));
}

static const kp_function functions[] = {
    {"format_number", "number value, any format -> string",
     "The number with thousands separators and so many places, or by a pattern such as `#,##0.0#`.",
     "format_number(1234.567, 2) = '1,234.57'", format_number, bind, 0},
};

const kp_family kp_format_number_family = KP_FAMILY("Numbers", functions);
