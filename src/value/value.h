/* One value of a kp_type, which is known from elsewhere. A view: it owns nothing. */
#ifndef KP_VALUE_VALUE_H
#define KP_VALUE_VALUE_H

#include "value/batch.h"
#include "value/type.h"

__extension__ typedef __int128 kp_int128 __attribute__((aligned(8)));

typedef struct kp_value {
    union {
        /* Booleans as 0 or 1, integers, days or microseconds since 1970 in UTC, and intervals in
         * months or microseconds. */
        int64_t integer;
        double real;       /* a float too, which it holds exactly */
        kp_int128 decimal; /* without its point: 1.50 is 150 */
        kp_text text;      /* strings and cells, in valid UTF-8, and binary; `data` is not NULL */
        struct {           /* elements, members, or a map's keys and values in turn */
            const struct kp_value *items;
            size_t count;
        };
    };
    bool is_null;
} kp_value;

#define KP_NULL_VALUE ((kp_value){.is_null = true})

/* The member of a kp_column that holds a type's values in KP_FORM_VALUE. */
typedef enum kp_storage {
    KP_IN_NUMBERS, /* `integer`, the bits of `real`, or a decimal of up to 18 digits */
    KP_IN_TEXTS,
    KP_IN_VALUES,
    KP_IN_NOTHING, /* only `valid` is set */
} kp_storage;

enum { KP_NARROW_PRECISION = 18 };

static inline kp_storage kp_storage_of(const kp_type *type) {
    switch (type->kind) {
    case KP_TYPE_STRING:
    case KP_TYPE_CELL:
    case KP_TYPE_BINARY:
        return KP_IN_TEXTS;
    case KP_TYPE_ARRAY:
    case KP_TYPE_MAP:
    case KP_TYPE_STRUCT:
        return KP_IN_VALUES;
    case KP_TYPE_DECIMAL:
        return type->precision <= KP_NARROW_PRECISION ? KP_IN_NUMBERS : KP_IN_VALUES;
    case KP_TYPE_NULL:
    case KP_TYPE_OPAQUE:
        return KP_IN_NOTHING;
    default:
        return KP_IN_NUMBERS;
    }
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
