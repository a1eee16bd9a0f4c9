/* The types of values, whatever their format: Spark's, and what files hold beyond them.
 *
 * A field has its stored type, in which keys compare and failed rows are written. Filters see only
 * Spark's types, if in nanoseconds, which kp_type_for_filters gives. */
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

    /* Only stored. */
    KP_TYPE_TIME,
    KP_TYPE_DURATION,
    KP_TYPE_CALENDAR_INTERVAL,
    KP_TYPE_UUID,
    KP_TYPE_GEOMETRY, /* in well-known binary */
} kp_type_kind;

typedef enum kp_unit { KP_MICROSECONDS, KP_NANOSECONDS, KP_MILLISECONDS, KP_SECONDS } kp_unit;

/* The decimals of a second that a unit counts. */
static inline int kp_unit_scale(kp_unit unit) {
    return (const int[]){6, 9, 3, 0}[unit];
}

typedef enum kp_interval_field {
    KP_YEAR,
    KP_MONTH,
    KP_DAY,
    KP_HOUR,
    KP_MINUTE,
    KP_SECOND,
} kp_interval_field;

/* The digits that 64 bits hold, and 128. Only stored decimals have more. */
enum { KP_NARROW_PRECISION = 18, KP_MOST_PRECISION = 38, KP_DEFAULT_PRECISION = 10 };

/* A file with rows that lacks a member which other files have. */
typedef struct kp_gap {
    const char *column;
    const char *path; /* from the column, with dots */
    const char *file;
} kp_gap;

/* Passed by value. Whoever made the members and the name keeps them alive. */
typedef struct kp_type {
    kp_type_kind kind;
    int precision; /* of a decimal; KP_MOST_PRECISION for a time of 128 bits */
    int scale;
    kp_interval_field first_field; /* of an interval, as in DAY TO SECOND */
    kp_interval_field last_field;
    kp_unit unit; /* of a timestamp, a time, a duration or a calendar interval */
    bool is_unsigned;
    bool is_utc;      /* a time or a timestamp that its file says is in UTC, and that is shown so */
    bool is_collated; /* a struct's member whose text Spark would not compare by its bytes */

    int field_id; /* of a struct's member, in formats that number them; else 0 */

    /* An array's element, a map's key and value, or a struct's members. For a cell, the columns
     * that it may come from, with only their names set. */
    const struct kp_type *members;
    size_t member_count;
    const char *name;         /* when this is a member of a struct or a cell */
    const char *stored_name;  /* of a table's member, where its files call it otherwise */
    const char *incomparable; /* what it is, when equal values may be stored differently */
    const kp_gap *gap;        /* of a member, as a filter sees it; or NULL */
    const struct kp_value *initial_default; /* of a table's member that a file lacks; or NULL */
} kp_type;

/* A struct that holds one is the only type with no defined equality that is written back as such.
 */
#define KP_VARIANT "a variant"

#define KP_TYPE(suffix) ((kp_type){.kind = KP_TYPE_##suffix})

static inline kp_type kp_decimal_type(int precision, int scale) {
    return (kp_type){.kind = KP_TYPE_DECIMAL, .precision = precision, .scale = scale};
}

/* Of a file, which may give any two numbers. */
static inline kp_type kp_stored_decimal_type(int precision, int scale) {
    const bool is_regular = precision > 0 && scale >= 0 && scale <= precision;
    return kp_decimal_type(
        is_regular || precision > KP_MOST_PRECISION ? precision : KP_MOST_PRECISION + 1, scale);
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

static inline bool kp_is_timestamp(kp_type type) {
    return type.kind == KP_TYPE_TIMESTAMP_NTZ || type.kind == KP_TYPE_TIMESTAMP;
}

static inline bool kp_may_count_nanoseconds(kp_type type) {
    return kp_is_timestamp(type) || type.kind == KP_TYPE_DAY_TIME;
}

/* A timestamp or an interval of days that counts nanoseconds in 128 bits, so for any year, as INT96
 * does. Other types stay as they are. */
static inline kp_type kp_in_nanoseconds(kp_type type) {
    if (kp_may_count_nanoseconds(type)) {
        type.precision = KP_MOST_PRECISION;
        type.unit = KP_NANOSECONDS;
    }
    return type;
}

static inline bool kp_counts_nanoseconds(kp_type type) {
    return type.unit == KP_NANOSECONDS && type.precision == KP_MOST_PRECISION;
}

static inline kp_type kp_in_microseconds(kp_type type) {
    if (kp_counts_nanoseconds(type)) {
        type.precision = 0;
        type.unit = KP_MICROSECONDS;
    }
    return type;
}

/* A decimal that 128 bits may not hold, or whose scale is outside its digits. */
static inline bool kp_is_big_decimal(kp_type type) {
    return type.kind == KP_TYPE_DECIMAL && type.precision > KP_MOST_PRECISION;
}

static inline bool kp_is_interval(kp_type type) {
    return type.kind == KP_TYPE_YEAR_MONTH || type.kind == KP_TYPE_DAY_TIME;
}

static inline bool kp_is_string(kp_type type) {
    return type.kind == KP_TYPE_STRING || type.kind == KP_TYPE_CELL;
}

static inline bool kp_is_collated(kp_type type) {
    return type.is_collated;
}

/* From here on, a float of the type may be another integer that was rounded. */
static inline double kp_first_shared_float(kp_type type) {
    return type.kind == KP_TYPE_DOUBLE ? 0x1p53 : 0x1p24;
}

static inline bool kp_is_collection(kp_type type) {
    return type.kind >= KP_TYPE_ARRAY && type.kind <= KP_TYPE_STRUCT;
}

/* The names of members are not compared. */
bool kp_type_equal(kp_type a, kp_type b);

/* Whether the type, or any within it, is of this kind. */
bool kp_type_holds(kp_type type, kp_type_kind kind);

/* Whether `test` holds for the type, or for any within it. */
bool kp_type_any(kp_type type, bool (*test)(kp_type type));

/* As Spark's typeof() spells it, if Spark has it. */
void kp_type_add_name(kp_buffer *out, kp_type type);

/* The kind that a word such as "long" or "NUMERIC" names. Intervals and collections have none. */
bool kp_type_kind_named(kp_text word, kp_type_kind *kind);

#endif
