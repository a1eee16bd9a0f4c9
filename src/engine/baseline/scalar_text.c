#include "engine/baseline/scalar_text.h"

#include "base/json_out.h"
#include "value/datetime_text.h"
#include "value/decimal.h"
#include "value/real_text.h"

#include <inttypes.h>
#include <math.h>

enum { MILLI = 3, MICRO = 6, NANO = 9, SECONDS_OF_A_DAY = 86400 };

/* Signed, of 1 to 16 bytes, the lowest first. */
static kp_int128 number_of(kp_text bytes) {
    kp_int128 number = (bytes.data[bytes.size - 1] & 0x80) != 0 ? -1 : 0;
    memcpy(&number, bytes.data, KP_MIN(bytes.size, sizeof number));
    return number;
}

/* For text that has a point. */
static size_t size_without_last_zeros(kp_text number) {
    while (number.data[number.size - 1] == '0') {
        number.size--;
    }
    return number.size - (number.data[number.size - 1] == '.');
}

static void add_decimal(kp_buffer *out, kp_int128 unscaled, int scale) {
    kp_decimal_add_text(out, unscaled, scale);
    if (scale > 0 && !out->failed) {
        out->size = size_without_last_zeros(kp_buffer_text(out));
    }
}

static void add_real(kp_buffer *out, kp_int128 bits, kp_type_kind kind) {
    const double real = (kp_value){.integer = (int64_t)bits}.real;
    if (real >= -0x1p63 && real < 0x1p63 && real == trunc(real)) {
        add_decimal(out, (int64_t)real, 0);
    } else {
        kp_real_add_text(out, real, kind);
    }
}

/* `ticks` are seconds with `scale` decimals. */
static void add_time(kp_buffer *out, kp_int128 ticks, int scale) {
    const kp_int128 minute = 60 * kp_power_of_ten(scale);
    const int64_t minutes = (int64_t)(ticks / minute);
    kp_buffer_printf(out, "%02" PRId64 ":%02" PRId64 ":%s", minutes / 60, minutes % 60,
                     ticks % minute < minute / 6 ? "0" : "");
    add_decimal(out, ticks % minute, scale);
}

static void add_timestamp(kp_buffer *out, kp_int128 ticks, int scale) {
    const kp_int128 day = SECONDS_OF_A_DAY * kp_power_of_ten(scale);
    const kp_int128 days = ticks / day - (ticks % day < 0);
    kp_date_add_text(out, (int64_t)days);
    kp_buffer_add_byte(out, ' ');
    add_time(out, ticks - days * day, scale);
}

/* DuckDB keeps microseconds above 24 bits of offset, which count down from the largest. */
static void add_zoned_time(kp_buffer *out, uint64_t bits) {
    enum { OFFSET_BITS = 24, LARGEST_OFFSET = 16 * 60 * 60 - 1 };
    const int offset = LARGEST_OFFSET - (int)(bits & ((1U << OFFSET_BITS) - 1));
    add_time(out, bits >> OFFSET_BITS, MICRO);
    if (offset != 0) {
        kp_buffer_add_byte(out, offset < 0 ? '-' : '+');
        add_time(out, abs(offset), 0);
    }
}

static void add_interval(kp_buffer *out, kp_text bytes) {
    duckdb_interval interval;
    memcpy(&interval, bytes.data, sizeof interval);
    kp_buffer_printf(out, "P%" PRId32 "M%" PRId32 "DT", interval.months, interval.days);
    add_decimal(out, interval.micros, MICRO);
    kp_buffer_add_byte(out, 'S');
}

static void add_hex(kp_buffer *out, unsigned char byte) {
    kp_buffer_add_byte(out, "0123456789abcdef"[byte >> 4]);
    kp_buffer_add_byte(out, "0123456789abcdef"[byte & 15]);
}

/* DuckDB keeps it as a number with the top bit flipped. */
static void add_uuid(kp_buffer *out, kp_text bytes) {
    for (size_t at = 0; at < bytes.size; at++) {
        kp_buffer_add(out, at >= 4 && at <= 10 && at % 2 == 0 ? "-" : "");
        add_hex(out, (unsigned char)bytes.data[bytes.size - 1 - at] ^ (at == 0 ? 0x80 : 0));
    }
}

static void add_binary(kp_buffer *out, kp_text bytes) {
    kp_buffer_add(out, "\\\\x");
    for (size_t at = 0; at < bytes.size; at++) {
        add_hex(out, (unsigned char)bytes.data[at]);
    }
}

static void add_number(kp_buffer *out, const kp_sql_type *type, kp_int128 number) {
    switch (type->id) {
    case DUCKDB_TYPE_BOOLEAN:
        kp_buffer_add(out, number != 0 ? "true" : "false");
        break;
    case DUCKDB_TYPE_UTINYINT:
    case DUCKDB_TYPE_USMALLINT:
    case DUCKDB_TYPE_UINTEGER:
    case DUCKDB_TYPE_UBIGINT:
        add_decimal(out, number & (((kp_int128)1 << 8 * kp_sql_type_size(type)) - 1), 0);
        break;
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DOUBLE:
        add_real(out, number, type->id == DUCKDB_TYPE_FLOAT ? KP_TYPE_FLOAT : KP_TYPE_DOUBLE);
        break;
    case DUCKDB_TYPE_DATE:
        kp_date_add_text(out, (int64_t)number);
        break;
    case DUCKDB_TYPE_TIME:
    case DUCKDB_TYPE_TIME_NS:
        add_time(out, number, type->id == DUCKDB_TYPE_TIME ? MICRO : NANO);
        break;
    case DUCKDB_TYPE_TIME_TZ:
        add_zoned_time(out, (uint64_t)number);
        break;
    case DUCKDB_TYPE_TIMESTAMP_S:
    case DUCKDB_TYPE_TIMESTAMP_MS:
        add_timestamp(out, number, type->id == DUCKDB_TYPE_TIMESTAMP_S ? 0 : MILLI);
        break;
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
    case DUCKDB_TYPE_TIMESTAMP_NS:
        add_timestamp(out, number, type->id == DUCKDB_TYPE_TIMESTAMP_NS ? NANO : MICRO);
        break;
    default:
        add_decimal(out, number, type->id == DUCKDB_TYPE_DECIMAL ? type->scale : 0);
    }
}

void kp_scalar_text_add_stored(kp_buffer *out, const kp_sql_type *type, kp_text bytes) {
    kp_buffer_add_byte(out, '"');
    if (type == NULL || kp_sql_type_size(type) == 0) {
        add_binary(out, bytes);
    } else if (type->id == DUCKDB_TYPE_UUID) {
        add_uuid(out, bytes);
    } else if (type->id == DUCKDB_TYPE_INTERVAL) {
        add_interval(out, bytes);
    } else {
        add_number(out, type, number_of(bytes));
    }
    kp_buffer_add_byte(out, '"');
}

/* The type that holds a parsed value as kp_parse gives it. */
static duckdb_type parsed_as(kp_type_kind kind) {
    switch (kind) {
    case KP_TYPE_BOOLEAN:
        return DUCKDB_TYPE_BOOLEAN;
    case KP_TYPE_FLOAT:
        return DUCKDB_TYPE_FLOAT;
    case KP_TYPE_DOUBLE:
        return DUCKDB_TYPE_DOUBLE;
    case KP_TYPE_DECIMAL:
        return DUCKDB_TYPE_DECIMAL;
    case KP_TYPE_DATE:
        return DUCKDB_TYPE_DATE;
    case KP_TYPE_TIMESTAMP:
        return DUCKDB_TYPE_TIMESTAMP_NS;
    default:
        return DUCKDB_TYPE_BIGINT;
    }
}

void kp_scalar_text_add_declared(kp_buffer *out, const kp_declared_type *type, kp_text bytes) {
    if (type->type.kind == KP_TYPE_STRING) {
        kp_json_put_text(out, bytes);
    } else {
        const kp_sql_type parsed = {parsed_as(type->type.kind), type->type.precision,
                                    .scale = type->type.scale};
        kp_scalar_text_add_stored(out, &parsed, bytes);
    }
}

void kp_scalar_text_add_remote(kp_buffer *out, const kp_field *field, kp_text bytes) {
    static const kp_text utc = {"+00", 3};
    const kp_type_kind kind = field->type.kind;
    if (field->kind == KP_KIND_FIXED) {
        kp_scalar_text_add_stored(out, &(kp_sql_type){.id = parsed_as(kind)}, bytes);
        return;
    }
    /* SQLite's columns have no stored type but text, whatever a filter has learnt of them. */
    const duckdb_type id =
        field->stored_type != NULL ? field->stored_type->id : DUCKDB_TYPE_VARCHAR;
    if (id == DUCKDB_TYPE_DECIMAL && memchr(bytes.data, '.', bytes.size) != NULL) {
        bytes.size = size_without_last_zeros(bytes);
    } else if (id == DUCKDB_TYPE_TIMESTAMP_TZ && bytes.size > utc.size &&
               kp_text_equal((kp_text){bytes.data + bytes.size - utc.size, utc.size}, utc)) {
        bytes.size -= utc.size;
    }
    kp_json_put_text(out, bytes);
}
