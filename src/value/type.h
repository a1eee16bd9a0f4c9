/* Spark's types, in which filters see the data whatever its format. */
#ifndef KP_VALUE_TYPE_H
#define KP_VALUE_TYPE_H

#include "base/buffer.h"

/* The numbers are in Spark's order of widening, with decimals apart. */
typedef enum kp_type_kind {
    KP_TYPE_STRING,
    KP_TYPE_BOOLEAN,
    KP_TYPE_TINYINT,
    KP_TYPE_SMALLINT,
    KP_TYPE_INT,
    KP_TYPE_BIGINT,
    KP_TYPE_FLOAT,
    KP_TYPE_DOUBLE,
    KP_TYPE_DECIMAL,
    KP_TYPE_DATE,
    KP_TYPE_TIMESTAMP_NTZ,
    KP_TYPE_TIMESTAMP,
    KP_TYPE_YEAR_MONTH, /* the two kinds of interval */
    KP_TYPE_DAY_TIME,
    KP_TYPE_BINARY,
    KP_TYPE_ARRAY,
    KP_TYPE_MAP,
    KP_TYPE_STRUCT,
    KP_TYPE_NULL,   /* of a bare NULL, which Spark calls void */
    KP_TYPE_CELL,   /* CSV text that takes its type from its use; a string until then */
    KP_TYPE_OPAQUE, /* one that Spark lacks: a filter can only ask whether it is NULL */
} kp_type_kind;

typedef enum kp_interval_field {
    KP_YEAR,
    KP_MONTH,
    KP_DAY,
    KP_HOUR,
    KP_MINUTE,
    KP_SECOND,
} kp_interval_field;

enum { KP_MOST_PRECISION = 38, KP_DEFAULT_PRECISION = 10 };

/* Passed by value. Whoever made the members and the name keeps them alive. */
typedef struct kp_type {
    kp_type_kind kind;
    int precision; /* of a decimal */
    int scale;
    kp_interval_field first_field; /* of an interval, as in DAY TO SECOND */
    kp_interval_field last_field;

    /* An array's element, a map's key and value, or a struct's members. For a cell, the columns
     * that it may come from, with only their names set. */
    const struct kp_type *members;
    size_t member_count;
    const char *name; /* when this is a member of a struct or a cell */
} kp_type;

#define KP_TYPE(suffix) ((kp_type){.kind = KP_TYPE_##suffix})

static inline kp_type kp_decimal_type(int precision, int scale) {
    return (kp_type){.kind = KP_TYPE_DECIMAL, .precision = precision, .scale = scale};
}

static inline bool kp_is_integral(kp_type type) {
    return type.kind >= KP_TYPE_TINYINT && type.kind <= KP_TYPE_BIGINT;
}

static inline bool kp_is_floating(kp_type type) {
    return type.kind == KP_TYPE_FLOAT || type.kind == KP_TYPE_DOUBLE;
}

static inline bool kp_is_number(kp_type type) {
    return type.kind >= KP_TYPE_TINYINT && type.kind <= KP_TYPE_DECIMAL;
}

static inline bool kp_is_datetime(kp_type type) {
    return type.kind >= KP_TYPE_DATE && type.kind <= KP_TYPE_TIMESTAMP;
}

static inline bool kp_is_interval(kp_type type) {
    return type.kind == KP_TYPE_YEAR_MONTH || type.kind == KP_TYPE_DAY_TIME;
}

static inline bool kp_is_string(kp_type type) {
    return type.kind == KP_TYPE_STRING || type.kind == KP_TYPE_CELL;
}

static inline bool kp_is_collection(kp_type type) {
    return type.kind >= KP_TYPE_ARRAY && type.kind <= KP_TYPE_STRUCT;
}

/* The names of members are not compared. */
bool kp_type_equal(kp_type a, kp_type b);

/* Whether the type, or any within it, is of this kind. */
bool kp_type_holds(kp_type type, kp_type_kind kind);

/* As Spark's typeof() spells it. */
void kp_type_add_name(kp_buffer *out, kp_type type);

/* The kind that a word such as "long" or "NUMERIC" names. Intervals and collections have none. */
bool kp_type_kind_named(kp_text word, kp_type_kind *kind);

#endif
