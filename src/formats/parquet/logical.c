#include "formats/parquet/logical.h"

#include "base/ascii.h"
#include "base/wide.h"
#include "value/big_decimal.h"
#include "value/calendar.h"

#include <inttypes.h>

enum { JULIAN_DAY_OF_1970 = 2440588 };

KP_WIDE static bool is_all_ascii(const char *bytes, size_t size) {
    uint8_t bits = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < size; at++) {
        bits |= (uint8_t)bytes[at];
    }
    return bits < 0x80;
}

/* Texts that lie in the page are tried all at once, with their lengths between them. */
static kp_status verify_utf8(const kp_decoder *decoder, kp_column *column, size_t count,
                             kp_error *error) {
    const kp_text *texts = column->texts;
    const kp_text *last = &texts[count - 1];
    column->is_ascii = true;
    if (decoder->encoding != KP_ENCODING_DELTA_BYTE_ARRAY && !decoder->is_scattered &&
        is_all_ascii(texts->data, (size_t)(last->data - texts->data) + last->size)) {
        return KP_OK;
    }
    for (; texts <= last; texts++) {
        column->is_ascii = column->is_ascii && kp_text_is_ascii(*texts);
        if (!column->is_ascii && kp_text_valid_prefix(*texts) < texts->size) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "it holds a string that is not UTF-8; write the file again, with the "
                           "text decoded or the column as binary");
        }
    }
    return KP_OK;
}

/* Other readers take only the bits that the type has. */
static void narrow(const kp_type *type, int64_t *numbers, size_t count) {
    const int unused = 64 - (8 << (type->kind - KP_TYPE_TINYINT));
    const bool is_unsigned = type->is_unsigned;
    for (size_t at = 0; at < count; at++) {
        const uint64_t bits = (uint64_t)numbers[at] << unused;
        numbers[at] = is_unsigned ? (int64_t)(bits >> unused) : (int64_t)bits >> unused;
    }
}

static kp_status to_microseconds(int64_t *numbers, size_t count, kp_error *error) {
    for (size_t at = 0; at < count; at++) {
        const int64_t ticks = numbers[at];
        if (ticks != INT64_MAX && ticks != -INT64_MAX &&
            __builtin_mul_overflow(ticks, 1000, &numbers[at])) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%" PRId64 " milliseconds are over 292,000 years from 1970; write the "
                           "column with its right unit",
                           ticks);
        }
    }
    return KP_OK;
}

/* Spark's sums wrap for the most distant years, and wrap back here. */
static kp_status from_int96(const kp_type *type, kp_cursor in, kp_value *value, kp_error *error) {
    const int64_t nanoseconds = (int64_t)kp_cursor_fixed(&in, 8);
    const int64_t days = (int64_t)(int32_t)kp_cursor_fixed(&in, 4) - JULIAN_DAY_OF_1970;
    if (kp_is_wide(type)) {
        value->decimal = (kp_int128)days * KP_MICROS_PER_DAY * 1000 + nanoseconds;
        return KP_OK;
    }
    value->integer = (int64_t)((uint64_t)days * KP_MICROS_PER_DAY + (uint64_t)(nanoseconds / 1000));
    return nanoseconds % 1000 == 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_DATA,
                         "it has nanoseconds, though the footer says that Spark wrote it, which "
                         "has none; write the file without the keys org.apache.spark.*");
}

static kp_status from_bytes(const kp_schema_node *leaf, kp_text bytes, kp_value *value,
                            kp_error *error) {
    const kp_type *type = leaf->type;
    kp_cursor in = kp_cursor_of(bytes);
    if (leaf->physical == KP_PHYSICAL_INT96) {
        return from_int96(type, in, value, error);
    }
    if (type->kind == KP_TYPE_FLOAT) {
        value->real = kp_real_of_half((uint16_t)kp_cursor_fixed(&in, 2));
    } else if (type->kind == KP_TYPE_UUID) {
        *value = kp_uuid_of(bytes.data);
    } else if (type->kind == KP_TYPE_CALENDAR_INTERVAL) {
        *value = kp_stored_interval_of(bytes);
    } else if (kp_is_big_decimal(*type)) {
        value->text = kp_big_trim(bytes);
    } else if (!kp_big_to_int128(bytes.size > 0 && bytes.size <= 16 ? bytes : kp_big_trim(bytes),
                                 &value->decimal) ||
               (kp_storage_of(type) == KP_IN_NUMBERS &&
                value->decimal != (int64_t)value->decimal)) {
        return KP_FAIL(
            error, KP_ERROR_DATA,
            "a value has more digits than its type decimal(%d,%d); write it with a wider one",
            type->precision, type->scale);
    }
    return KP_OK;
}

/* For the types that are not held as their physical values are. */
static kp_status convert_each(const kp_schema_node *leaf, size_t count, size_t room,
                              kp_arena *arena, kp_column_builder *values, kp_error *error) {
    const kp_type *type = leaf->type;
    kp_column_builder typed;
    KP_TRY_ALLOC(kp_column_begin(&typed, type, room, arena), error);
    for (size_t at = 0; at < count; at++) {
        kp_value value = {0};
        if (values->texts != NULL) {
            KP_TRY(from_bytes(leaf, values->texts[at], &value, error));
        } else if (kp_is_big_decimal(*type)) {
            value.text = kp_big_of_int128(values->numbers[at], arena);
            KP_TRY_ALLOC(value.text.data, error);
        } else {
            value.decimal = values->numbers[at];
        }
        kp_column_put(&typed, type, at, value);
    }
    *values = typed;
    values->valid = NULL;
    return KP_OK;
}

static void rebase(const kp_schema_node *leaf, const kp_zone *zone, size_t count,
                   kp_column_builder *values) {
    const kp_type *type = leaf->type;
    const bool is_instant =
        kp_is_timestamp(*type) && type->unit == KP_MICROSECONDS && !leaf->is_local;
    for (size_t at = 0; at < count && (is_instant || type->kind == KP_TYPE_DATE); at++) {
        values->numbers[at] = is_instant ? kp_rebase_microseconds(values->numbers[at], zone)
                                         : kp_rebase_days(values->numbers[at]);
    }
}

kp_status kp_apply_logical_type(const kp_decoder *decoder, const kp_calendar *calendar,
                                const kp_zone *zone, size_t count, size_t room, kp_arena *arena,
                                kp_column_builder *values, kp_error *error) {
    const kp_schema_node *leaf = decoder->leaf;
    const kp_type *type = leaf->type;
    if (type->kind == KP_TYPE_NULL) {
        *values = (kp_column_builder){0};
        return count == 0 ? KP_OK
                          : KP_FAIL_DAMAGED(error, "it has values, though its type is NULL");
    }
    if (type->kind == KP_TYPE_STRING) {
        return count > 0 ? verify_utf8(decoder, &values->column, count, error) : KP_OK;
    }
    if (type->kind == KP_TYPE_BINARY || type->kind == KP_TYPE_GEOMETRY) {
        return KP_OK;
    }
    if (values->texts != NULL || kp_storage_of(type) != KP_IN_NUMBERS) {
        KP_TRY(convert_each(leaf, count, room, arena, values, error));
    } else if (leaf->is_in_milliseconds) {
        KP_TRY(to_microseconds(values->numbers, count, error));
    } else if (kp_is_integral(*type) &&
               type->kind < (type->is_unsigned ? KP_TYPE_BIGINT : KP_TYPE_INT)) {
        narrow(type, values->numbers, count);
    }
    if (leaf->physical == KP_PHYSICAL_INT96 ? calendar->is_hybrid_in_int96 : calendar->is_hybrid) {
        rebase(leaf, zone, count, values);
    }
    return KP_OK;
}
