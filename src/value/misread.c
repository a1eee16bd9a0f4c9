#include "value/misread.h"

#include "value/column.h"
#include "value/widen.h"

#include <math.h>

bool kp_was_misread(kp_type type) {
    return kp_is_big_decimal(type) ||
           (type.unit == KP_NANOSECONDS && (kp_is_timestamp(type) || type.kind == KP_TYPE_TIME));
}

/* It read the bytes eight at a time, and filled a short last word from its top. */
static double misread_decimal(const kp_type *type, kp_text digits) {
    const size_t size = (size_t)ceil((type->precision * log2(10) + 1) / 8);
    const bool is_negative = (digits.data[0] & 0x80) != 0;
    double real = 0;
    for (size_t start = 0; start < size && isfinite(real); start += 8) {
        uint64_t word = 0;
        for (size_t at = start; at < start + 8; at++) {
            const bool is_stored = at < size && size - at <= digits.size;
            word = word << 8 | (is_stored ? (uint8_t)digits.data[digits.size - (size - at)] ^
                                                (is_negative ? 0xffU : 0)
                                          : 0);
        }
        real = real * 0x1p64 + (double)word;
    }
    return (is_negative ? -(real + 1) : real) / pow(10, type->scale);
}

static bool misread_value(const kp_type *type, kp_value *value, kp_arena *arena) {
    if (!value->is_null && kp_is_collection(*type)) {
        kp_value *items = KP_NEW(arena, kp_value, value->count);
        bool is_made = items != NULL;
        for (size_t index = 0; is_made && index < value->count; index++) {
            items[index] = value->items[index];
            is_made =
                misread_value(&type->members[index % type->member_count], &items[index], arena);
        }
        value->items = items;
        return is_made;
    }
    if (value->is_null || !kp_was_misread(*type) || kp_infinity_of(type, *value) != 0) {
        return true;
    }
    if (kp_is_big_decimal(*type)) {
        value->real = misread_decimal(type, value->text);
        return true;
    }
    const kp_type wide = kp_in_nanoseconds(*type);
    kp_int128 ticks = kp_number_of(type, *value);
    if (!kp_is_wide(type) && (ticks == INT64_MAX || ticks == -INT64_MAX)) {
        ticks = ticks / INT64_MAX * kp_infinity(&wide);
    } else if (type->kind != KP_TYPE_TIMESTAMP_NTZ) {
        /* INT96 was cut towards its midnight, and the others towards 0. */
        ticks -= ticks % 1000 + (!type->is_utc && ticks % 1000 < 0 ? 1000 : 0);
    }
    *value = kp_value_of_number(&wide, ticks);
    return true;
}

static void misread_type(kp_type *type, const void *context) {
    (void)context;
    *type = kp_is_big_decimal(*type) ? KP_TYPE(DOUBLE)
            : kp_was_misread(*type)  ? kp_in_nanoseconds(*type)
                                     : *type;
}

bool kp_misread(kp_type *type, kp_column *column, size_t count, kp_arena *arena) {
    const kp_type exact = *type;
    kp_column_builder values;
    bool is_made = kp_type_map(type, misread_type, NULL, arena) &&
                   kp_column_begin(&values, type, count, arena);
    for (size_t row = 0; is_made && row < count; row++) {
        kp_value value = kp_column_value(column, &exact, row);
        is_made = misread_value(&exact, &value, arena);
        kp_column_put(&values, type, row, value);
    }
    *column = is_made ? values.column : *column;
    return is_made;
}
