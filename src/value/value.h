/* One value of a kp_type, which is known from elsewhere. A view: it owns nothing. */
#ifndef KP_VALUE_VALUE_H
#define KP_VALUE_VALUE_H

#include "base/cursor.h"
#include "value/batch.h"
#include "value/type.h"

__extension__ typedef __int128 kp_int128 __attribute__((aligned(8)));

typedef struct kp_value {
    union {
        /* Booleans as 0 or 1, integers, the bits of unsigned ones, days or ticks of a unit since
         * 1970 in UTC, and intervals in months or microseconds. */
        int64_t integer;
        double real; /* a float too, which it holds exactly */
        /* Without its point: 1.50 is 150. Also a time of 128 bits, and a UUID less 2^127. */
        kp_int128 decimal;
        /* Strings and cells, in valid UTF-8; binary; a big decimal. `data` is not NULL. */
        kp_text text;
        struct {
            int32_t months;
            int32_t days;
            int64_t ticks;
        } calendar;
        struct { /* elements, members, or a map's keys and values in turn */
            const struct kp_value *items;
            size_t count;
        };
    };
    bool is_null;
} kp_value;

#define KP_NULL_VALUE ((kp_value){.is_null = true})

static inline kp_value kp_initial_default(const kp_type *member) {
    return member->initial_default != NULL ? *member->initial_default : KP_NULL_VALUE;
}

/* The member of a kp_column that holds a type's values. */
typedef enum kp_storage {
    KP_IN_NUMBERS, /* `integer`, the bits of `real`, or a decimal of up to 18 digits */
    KP_IN_TEXTS,
    KP_IN_VALUES,
    KP_IN_NOTHING, /* only `valid` is set */
} kp_storage;

static inline kp_storage kp_storage_of(const kp_type *type) {
    switch (type->kind) {
    case KP_TYPE_STRING:
    case KP_TYPE_CELL:
    case KP_TYPE_BINARY:
    case KP_TYPE_GEOMETRY:
        return KP_IN_TEXTS;
    case KP_TYPE_ARRAY:
    case KP_TYPE_MAP:
    case KP_TYPE_STRUCT:
    case KP_TYPE_CALENDAR_INTERVAL:
    case KP_TYPE_UUID:
        return KP_IN_VALUES;
    case KP_TYPE_DECIMAL:
    case KP_TYPE_TIMESTAMP_NTZ:
    case KP_TYPE_TIMESTAMP:
    case KP_TYPE_DAY_TIME:
        return type->precision <= KP_NARROW_PRECISION ? KP_IN_NUMBERS
               : type->precision <= KP_MOST_PRECISION ? KP_IN_VALUES
                                                      : KP_IN_TEXTS;
    case KP_TYPE_NULL:
    case KP_TYPE_OPAQUE:
        return KP_IN_NOTHING;
    default:
        return KP_IN_NUMBERS;
    }
}

/* Whether a scalar is in `decimal`, or fills its 16 bytes. */
static inline bool kp_is_wide(const kp_type *type) {
    return type->kind == KP_TYPE_DECIMAL
               ? !kp_is_big_decimal(*type)
               : kp_storage_of(type) == KP_IN_VALUES && !kp_is_collection(*type);
}

/* A boolean, an integer, the digits of a decimal that is not big, or the days or ticks of a time.
 */
static inline kp_int128 kp_number_of(const kp_type *type, kp_value value) {
    return kp_is_wide(type)    ? value.decimal
           : type->is_unsigned ? (kp_int128)(uint64_t)value.integer
                               : value.integer;
}

static inline kp_value kp_value_of_number(const kp_type *type, kp_int128 number) {
    return kp_is_wide(type) ? (kp_value){.decimal = number}
                            : (kp_value){.integer = (int64_t)number};
}

/* From its 16 bytes, the highest first. */
static inline kp_value kp_uuid_of(const char *bytes) {
    kp_int128 number = (unsigned char)bytes[0] - 128;
    for (size_t at = 1; at < 16; at++) {
        number = number * 256 + (unsigned char)bytes[at];
    }
    return (kp_value){.decimal = number};
}

/* From its 12 bytes in Avro and Parquet: months, days and milliseconds. */
static inline kp_value kp_stored_interval_of(kp_text bytes) {
    kp_cursor in = kp_cursor_of(bytes);
    kp_value value = {0};
    value.calendar.months = (int32_t)kp_cursor_fixed(&in, 4);
    value.calendar.days = (int32_t)kp_cursor_fixed(&in, 4);
    value.calendar.ticks = (int64_t)kp_cursor_fixed(&in, 4) * 1000;
    return value;
}

/* IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction. */
static inline double kp_real_of_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 31  ? (fraction == 0 ? __builtin_inf() : __builtin_nan(""))
                        : exponent == 0 ? fraction * 0x1p-24
                                        : (1024 + fraction) * 0x1p-25 * (1 << exponent);
    return bits >> 15 != 0 ? -size : size;
}

/* The number by which PostgreSQL and DuckDB store the date or timestamp 'infinity'. */
static inline kp_int128 kp_infinity(const kp_type *type) {
    return type->kind == KP_TYPE_DATE ? INT32_MAX
           : kp_is_wide(type)         ? (kp_int128)INT64_MAX << 63
                                      : INT64_MAX;
}

/* 1 for that value, -1 for '-infinity', else 0. The ends of 64 bits of nanoseconds are real times:
 * pandas' Timestamp.min and max. */
static inline int kp_infinity_of(const kp_type *type, kp_value value) {
    const bool has_ends =
        kp_is_datetime(*type) && (type->unit != KP_NANOSECONDS || kp_is_wide(type));
    const kp_int128 number = has_ends ? kp_number_of(type, value) : 0;
    return (number == kp_infinity(type)) - (number == -kp_infinity(type));
}

static inline kp_value kp_column_value(const kp_column *column, const kp_type *type, size_t row) {
    if (kp_column_is_null(column, row) || type->kind == KP_TYPE_NULL) {
        return KP_NULL_VALUE;
    }
    /* NOLINTBEGIN(clang-analyzer-core.NullDereference): the type chose the column's storage too */
    switch (kp_storage_of(type)) {
    case KP_IN_NUMBERS:
        return type->kind == KP_TYPE_DECIMAL ? (kp_value){.decimal = column->numbers[row]}
                                             : (kp_value){.integer = column->numbers[row]};
    case KP_IN_TEXTS:
        return (kp_value){.text = column->texts[row]};
    case KP_IN_VALUES:
        return column->values[row];
    default:
        return (kp_value){0};
    }
    /* NOLINTEND(clang-analyzer-core.NullDereference) */
}

#endif
