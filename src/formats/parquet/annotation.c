#include "formats/parquet/annotation.h"

#include "base/vector.h"

enum {
    TYPE = 1,
    LENGTH,
    REPETITION,
    NAME,
    CHILDREN,
    CONVERTED,
    SCALE,
    PRECISION,
    FIELD_ID,
    LOGICAL
};

/* The converted types, by their numbers. */
static const struct {
    int logical;
    int unit;
    int bits;
    bool is_unsigned;
} converted[] = {
    {.logical = KP_LOGICAL_STRING},
    {.logical = KP_LOGICAL_MAP},
    {.logical = KP_LOGICAL_MAP}, /* MAP_KEY_VALUE, which some writers put for MAP */
    {.logical = KP_LOGICAL_LIST},
    {.logical = KP_LOGICAL_ENUM},
    {.logical = KP_LOGICAL_DECIMAL},
    {.logical = KP_LOGICAL_DATE},
    {KP_LOGICAL_TIME, .unit = KP_TIME_MILLIS},
    {KP_LOGICAL_TIME, .unit = KP_TIME_MICROS},
    {KP_LOGICAL_TIMESTAMP, .unit = KP_TIME_MILLIS},
    {KP_LOGICAL_TIMESTAMP, .unit = KP_TIME_MICROS},
    {KP_LOGICAL_INTEGER, .bits = 8, .is_unsigned = true},
    {KP_LOGICAL_INTEGER, .bits = 16, .is_unsigned = true},
    {KP_LOGICAL_INTEGER, .bits = 32, .is_unsigned = true},
    {KP_LOGICAL_INTEGER, .bits = 64, .is_unsigned = true},
    {KP_LOGICAL_INTEGER, .bits = 8},
    {KP_LOGICAL_INTEGER, .bits = 16},
    {KP_LOGICAL_INTEGER, .bits = 32},
    {KP_LOGICAL_INTEGER, .bits = 64},
    {.logical = KP_LOGICAL_JSON},
    {.logical = KP_LOGICAL_BSON},
    {.logical = KP_LOGICAL_INTERVAL},
};

static bool is_time(const kp_element *element) {
    return element->logical == KP_LOGICAL_TIME || element->logical == KP_LOGICAL_TIMESTAMP;
}

/* Each logical type that has parameters has two. */
static void read_parameters(kp_cursor *in, kp_element *element) {
    int64_t values[2] = {0};
    for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
        if (field.id == 2 && kp_thrift_enter(&field)) {
            for (kp_thrift_field unit = {0}; kp_thrift_next(in, &unit);) {
                values[1] = unit.id;
            }
        } else if (field.id == 1 || field.id == 2) {
            values[field.id - 1] = kp_thrift_number(in, &field);
        }
    }
    if (element->logical == KP_LOGICAL_DECIMAL) {
        element->scale = values[0];
        element->precision = values[1];
    } else if (element->logical == KP_LOGICAL_INTEGER) {
        element->precision = values[0];
        element->is_unsigned = values[1] == 0;
    } else if (is_time(element)) {
        element->is_utc = values[0] != 0;
        element->is_local = !element->is_utc;
        element->unit = values[1];
    }
}

kp_element kp_element_read(kp_cursor *in) {
    kp_element element = {0};
    int64_t numbers[LOGICAL] = {[TYPE] = -1, [CONVERTED] = -1};
    for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
        if (field.id == NAME) {
            element.name = kp_thrift_bytes(in, &field);
        } else if (field.id == LOGICAL && kp_thrift_enter(&field)) {
            for (kp_thrift_field choice = {0}; kp_thrift_next(in, &choice);) {
                element.logical = choice.id;
                if (kp_thrift_enter(&choice)) {
                    read_parameters(in, &element);
                }
            }
        } else if (field.id >= TYPE && field.id < LOGICAL) {
            numbers[field.id] = kp_thrift_number(in, &field);
        }
    }
    in->failed |= element.name.data == NULL;
    element.physical = numbers[TYPE];
    element.length = numbers[LENGTH];
    element.repetition = numbers[REPETITION];
    element.child_count = (size_t)numbers[CHILDREN];
    element.field_id = numbers[FIELD_ID];
    const uint64_t old = (uint64_t)numbers[CONVERTED];
    if (element.logical == 0 && old < KP_COUNT(converted)) {
        element.logical = converted[old].logical;
        element.unit = converted[old].unit;
        element.is_unsigned = converted[old].is_unsigned;
        element.precision = converted[old].bits != 0 ? converted[old].bits : numbers[PRECISION];
        element.scale = numbers[SCALE];
    }
    return element;
}

static void put_logical(kp_buffer *out, const kp_element *element) {
    int last = 0;
    kp_thrift_put_field(out, &(int){0}, (int)element->logical, KP_THRIFT_STRUCT);
    if (element->logical == KP_LOGICAL_DECIMAL) {
        kp_thrift_put_number(out, &last, 1, KP_THRIFT_I32, element->scale);
        kp_thrift_put_number(out, &last, 2, KP_THRIFT_I32, element->precision);
    } else if (element->logical == KP_LOGICAL_INTEGER) {
        kp_thrift_put_number(out, &last, 1, KP_THRIFT_I8, element->precision);
        kp_thrift_put_field(out, &last, 2, element->is_unsigned ? KP_THRIFT_FALSE : KP_THRIFT_TRUE);
    } else if (is_time(element)) {
        kp_thrift_put_field(out, &last, 1, element->is_utc ? KP_THRIFT_TRUE : KP_THRIFT_FALSE);
        kp_thrift_put_field(out, &last, 2, KP_THRIFT_STRUCT);
        kp_thrift_put_field(out, &(int){0}, (int)element->unit, KP_THRIFT_STRUCT);
        kp_buffer_append(out, "\0", 2);
    }
    kp_buffer_append(out, "\0", 2);
}

void kp_element_put(kp_buffer *out, const kp_element *element) {
    const int64_t bits = element->logical == KP_LOGICAL_INTEGER ? element->precision : 0;
    int64_t numbers[LOGICAL] = {
        [TYPE] = element->physical,
        [LENGTH] = element->length > 0 ? element->length : -1,
        [REPETITION] = element->repetition,
        [CHILDREN] = element->physical < 0 ? (int64_t)element->child_count : -1,
        [CONVERTED] = -1,
        [SCALE] = element->logical == KP_LOGICAL_DECIMAL ? element->scale : -1,
        [PRECISION] = element->logical == KP_LOGICAL_DECIMAL ? element->precision : -1,
        [FIELD_ID] = -1};
    for (size_t old = KP_COUNT(converted); old-- > 0;) {
        if (converted[old].logical == element->logical && converted[old].unit == element->unit &&
            converted[old].bits == bits && converted[old].is_unsigned == element->is_unsigned) {
            numbers[CONVERTED] = (int64_t)old;
        }
    }
    int last = 0;
    for (int id = TYPE; id < LOGICAL; id++) {
        if (id == NAME) {
            kp_thrift_put_field(out, &last, id, KP_THRIFT_BINARY);
            kp_thrift_put_string(out, element->name.data);
        } else if (numbers[id] >= 0) {
            kp_thrift_put_number(out, &last, id, KP_THRIFT_I32, numbers[id]);
        }
    }
    if (element->logical != 0 && element->logical != KP_LOGICAL_INTERVAL) {
        kp_thrift_put_field(out, &last, LOGICAL, KP_THRIFT_STRUCT);
        put_logical(out, element);
    }
    kp_buffer_add_byte(out, 0);
}

static kp_type decimal_type(const kp_element *leaf) {
    const int precision = (int)KP_MIN(KP_MAX(leaf->precision, 0), INT32_MAX);
    const int scale = (int)KP_MIN(KP_MAX(leaf->scale, -INT32_MAX), INT32_MAX);
    return kp_stored_decimal_type(precision, scale);
}

static kp_type integer_type(const kp_element *leaf) {
    const bool is_long = leaf->physical == KP_PHYSICAL_INT64;
    if (is_time(leaf) && leaf->unit >= KP_TIME_MILLIS && leaf->unit <= KP_TIME_NANOS) {
        return (kp_type){leaf->logical == KP_LOGICAL_TIME ? KP_TYPE_TIME
                         : leaf->is_utc                   ? KP_TYPE_TIMESTAMP
                                                          : KP_TYPE_TIMESTAMP_NTZ,
                         .unit = leaf->unit == KP_TIME_MILLIS  ? KP_MILLISECONDS
                                 : leaf->unit == KP_TIME_NANOS ? KP_NANOSECONDS
                                                               : KP_MICROSECONDS,
                         .is_utc = leaf->is_utc};
    }
    if (leaf->logical == KP_LOGICAL_DATE && !is_long) {
        return KP_TYPE(DATE);
    }
    const int64_t bits = leaf->logical == KP_LOGICAL_INTEGER ? leaf->precision : 0;
    return (kp_type){is_long      ? KP_TYPE_BIGINT
                     : bits == 8  ? KP_TYPE_TINYINT
                     : bits == 16 ? KP_TYPE_SMALLINT
                                  : KP_TYPE_INT,
                     .is_unsigned = leaf->is_unsigned};
}

static kp_type bytes_type(const kp_element *leaf) {
    const int64_t length = leaf->physical == KP_PHYSICAL_FIXED_BYTES ? leaf->length : 0;
    switch (leaf->logical) {
    case KP_LOGICAL_STRING:
    case KP_LOGICAL_ENUM:
    case KP_LOGICAL_JSON:
        return KP_TYPE(STRING);
    case KP_LOGICAL_GEOMETRY:
    case KP_LOGICAL_GEOGRAPHY:
        return KP_TYPE(GEOMETRY);
    default:
        return leaf->logical == KP_LOGICAL_UUID && length == 16       ? KP_TYPE(UUID)
               : leaf->logical == KP_LOGICAL_FLOAT16 && length == 2   ? KP_TYPE(FLOAT)
               : leaf->logical == KP_LOGICAL_INTERVAL && length == 12 ? KP_TYPE(CALENDAR_INTERVAL)
                                                                      : KP_TYPE(BINARY);
    }
}

kp_type kp_element_type(const kp_element *leaf, bool is_from_spark) {
    if (leaf->logical == KP_LOGICAL_NULL) {
        return KP_TYPE(NULL);
    }
    const bool is_decimal = leaf->logical == KP_LOGICAL_DECIMAL;
    switch (leaf->physical) {
    case KP_PHYSICAL_BOOLEAN:
        return KP_TYPE(BOOLEAN);
    case KP_PHYSICAL_INT32:
    case KP_PHYSICAL_INT64:
        return is_decimal ? decimal_type(leaf) : integer_type(leaf);
    case KP_PHYSICAL_INT96:
        /* It has room for nanoseconds, but Spark has none to put there. */
        return is_from_spark ? KP_TYPE(TIMESTAMP) : kp_in_nanoseconds(KP_TYPE(TIMESTAMP));
    case KP_PHYSICAL_FLOAT:
        return KP_TYPE(FLOAT);
    case KP_PHYSICAL_DOUBLE:
        return KP_TYPE(DOUBLE);
    default:
        return is_decimal ? decimal_type(leaf) : bytes_type(leaf);
    }
}

static kp_element decimal_element(const kp_type *type) {
    enum { INT32_DIGITS = 9 };
    kp_element leaf = {
        .logical = KP_LOGICAL_DECIMAL, .precision = type->precision, .scale = type->scale};
    if (type->precision <= KP_NARROW_PRECISION) {
        leaf.physical = type->precision <= INT32_DIGITS ? KP_PHYSICAL_INT32 : KP_PHYSICAL_INT64;
    } else {
        leaf.physical = kp_is_big_decimal(*type) ? KP_PHYSICAL_BYTES : KP_PHYSICAL_FIXED_BYTES;
        leaf.length = kp_is_big_decimal(*type) ? 0 : 16;
    }
    return leaf;
}

#define LEAF(physical_, ...) ((kp_element){.physical = KP_PHYSICAL_##physical_, __VA_ARGS__})

kp_element kp_element_of(const kp_type *type) {
    const int unit = type->unit == KP_NANOSECONDS ? KP_TIME_NANOS : KP_TIME_MICROS;
    switch (type->kind) {
    case KP_TYPE_STRING:
        return LEAF(BYTES, .logical = KP_LOGICAL_STRING);
    case KP_TYPE_BOOLEAN:
        return LEAF(BOOLEAN, );
    case KP_TYPE_TINYINT:
    case KP_TYPE_SMALLINT:
    case KP_TYPE_INT:
    case KP_TYPE_BIGINT:
        return (kp_element){.physical = type->kind == KP_TYPE_BIGINT ? KP_PHYSICAL_INT64
                                                                     : KP_PHYSICAL_INT32,
                            .logical = KP_LOGICAL_INTEGER,
                            .precision = 8 << (type->kind - KP_TYPE_TINYINT),
                            .is_unsigned = type->is_unsigned};
    case KP_TYPE_FLOAT:
        return LEAF(FLOAT, );
    case KP_TYPE_DOUBLE:
        return LEAF(DOUBLE, );
    case KP_TYPE_DECIMAL:
        return decimal_element(type);
    case KP_TYPE_DATE:
        return LEAF(INT32, .logical = KP_LOGICAL_DATE);
    case KP_TYPE_TIMESTAMP_NTZ:
    case KP_TYPE_TIMESTAMP:
        return LEAF(INT64, .logical = KP_LOGICAL_TIMESTAMP, .unit = unit, .is_utc = type->is_utc);
    case KP_TYPE_TIME:
        return LEAF(INT64, .logical = KP_LOGICAL_TIME, .unit = unit, .is_utc = type->is_utc);
    case KP_TYPE_CALENDAR_INTERVAL:
        return LEAF(FIXED_BYTES, .length = 12, .logical = KP_LOGICAL_INTERVAL);
    case KP_TYPE_UUID:
        return LEAF(FIXED_BYTES, .length = 16, .logical = KP_LOGICAL_UUID);
    default:
        return LEAF(BYTES, );
    }
}
