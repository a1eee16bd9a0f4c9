#include "source/sink.h"

#include "base/temp_file.h"
#include "value/print.h"
#include "value/widen.h"

enum { WRITE_SIZE = 128 << 10, WIDEST_ARROW_DECIMAL = 76 };

unsigned kp_timestamp_needs(const kp_type *type, kp_value value) {
    unsigned needs = 0;
    for (size_t index = 0; !value.is_null && kp_is_collection(*type) && index < value.count;
         index++) {
        needs |= kp_timestamp_needs(&type->members[index % type->member_count], value.items[index]);
    }
    if (!value.is_null && kp_is_timestamp(*type) && kp_is_wide(type) &&
        kp_infinity_of(type, value) == 0) {
        const kp_int128 microseconds = value.decimal / 1000;
        needs |= value.decimal % 1000 != 0 || microseconds != (int64_t)microseconds
                     ? KP_NEEDS_NANOSECONDS
                     : 0U;
        needs |= value.decimal != (int64_t)value.decimal ? KP_NEEDS_CENTURIES : 0U;
    }
    return needs;
}

static bool has_no_match(const kp_type *type, unsigned needs) {
    switch (type->kind) {
    case KP_TYPE_DECIMAL:
        return type->precision > WIDEST_ARROW_DECIMAL || type->scale < 0 ||
               type->scale > type->precision;
    case KP_TYPE_TIMESTAMP_NTZ:
    case KP_TYPE_TIMESTAMP:
        return kp_is_wide(type) && needs == (KP_NEEDS_NANOSECONDS | KP_NEEDS_CENTURIES);
    case KP_TYPE_CALENDAR_INTERVAL: /* Parquet's has whole milliseconds, and no sign */
        return type->unit == KP_NANOSECONDS;
    default:
        return type->kind == KP_TYPE_STRUCT && type->member_count == 0;
    }
}

static void to_sink(kp_type *type, const void *context) {
    const unsigned needs = *(const unsigned *)context;
    if (has_no_match(type, needs)) {
        *type = KP_TYPE(STRING);
    } else if (kp_is_timestamp(*type) || type->kind == KP_TYPE_TIME) {
        const bool is_fine =
            kp_is_wide(type) ? (needs & KP_NEEDS_NANOSECONDS) != 0 : type->unit == KP_NANOSECONDS;
        *type = (kp_type){type->kind, .unit = is_fine ? KP_NANOSECONDS : KP_MICROSECONDS,
                          .is_utc = type->is_utc};
    } else if (type->kind == KP_TYPE_DURATION || type->kind == KP_TYPE_NULL) {
        *type = type->kind == KP_TYPE_NULL ? KP_TYPE(INT) : KP_TYPE(BIGINT);
    } else if (type->kind == KP_TYPE_GEOMETRY) {
        *type = KP_TYPE(BINARY);
    }
    type->stored_name = NULL;
}

bool kp_type_for_sinks(const kp_type *stored, unsigned needs, kp_arena *arena, kp_type *type) {
    *type = *stored;
    return kp_type_map(type, to_sink, &needs, arena);
}

kp_text kp_sink_text(const kp_sink_rows *rows, const kp_value *cells, size_t column,
                     kp_buffer *scratch) {
    const kp_type *type = &rows->row.members[column];
    if (cells[column].is_null || type->kind == KP_TYPE_STRING) {
        return cells[column].is_null ? (kp_text){0} : cells[column].text;
    }
    scratch->size = 0;
    kp_print(scratch, type, cells[column], KP_STYLE_DISPLAY);
    return kp_buffer_text(scratch);
}

kp_status kp_sink_flush(int descriptor, kp_buffer *pending, kp_error *error) {
    KP_TRY_ALLOC(!pending->failed, error);
    const bool is_written = kp_write_all(descriptor, pending->data, pending->size);
    pending->size = 0;
    return is_written ? KP_OK : KP_FAIL_WRITE(error);
}

kp_status kp_sink_write_lines(const kp_sink_rows *rows, kp_buffer head, kp_line_fn put_line,
                              int descriptor, kp_error *error) {
    kp_buffer scratch = {0};
    const kp_value *cells = NULL;
    kp_status status = KP_OK;
    while (status == KP_OK && (status = rows->next(rows->context, &cells, error)) == KP_OK &&
           cells != NULL) {
        put_line(&head, rows, cells, &scratch);
        head.failed |= scratch.failed;
        status = head.size >= WRITE_SIZE || head.failed ? kp_sink_flush(descriptor, &head, error)
                                                        : KP_OK;
    }
    status = status == KP_OK ? kp_sink_flush(descriptor, &head, error) : status;
    kp_buffer_free(&scratch);
    kp_buffer_free(&head);
    return status;
}
