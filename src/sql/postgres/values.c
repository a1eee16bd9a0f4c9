#include "sql/postgres/values.h"

#include "base/ascii.h"
#include "sql/postgres/connection.h"
#include "sql/postgres/keys.h"
#include "value/calendar.h"
#include "value/datetime_text.h"
#include "value/print.h"
#include "value/real_text.h"

/* The years 1 to 9999, which both spell alike. */
static const int64_t FIRST_DAY = -719162;
static const int64_t LAST_DAY = 2932896;

bool kp_postgres_add_value(kp_type type, kp_value value, kp_buffer *sql) {
    int64_t day = 0;
    if (kp_is_floating(type)) {
        kp_real_add_text(sql, value.real, type.kind);
    } else if (type.kind == KP_TYPE_DATE) {
        day = value.integer;
        kp_date_add_text(sql, value.integer);
    } else if (kp_is_datetime(type)) {
        day = kp_floor_divide(value.integer, KP_MICROS_PER_DAY);
        kp_timestamp_add_text(sql, value.integer, 0);
    } else {
        kp_print_scalar(sql, &type, value, KP_STYLE_DISPLAY);
    }
    return day >= FIRST_DAY && day <= LAST_DAY;
}

static kp_listing list_text(const kp_source *source, kp_text text, kp_buffer *list) {
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == '\0') {
            return KP_LISTING_NEEDLESS;
        }
        kp_buffer_add(list, text.data[at] == '"' || text.data[at] == '\\' ? "\\" : "");
        kp_buffer_add_byte(list, text.data[at]);
    }
    return kp_text_valid_prefix(text) < text.size ? KP_LISTING_NEEDLESS
           : ((const kp_postgres *)source->state)->is_utf8 || kp_text_is_ascii(text)
               ? KP_LISTED
               : KP_LISTING_IMPOSSIBLE;
}

static kp_listing list_scalar(kp_type type, kp_value value, kp_buffer *list) {
    if (kp_is_timestamp(type) && type.unit == KP_NANOSECONDS) {
        const kp_int128 nanoseconds = kp_number_of(&type, value);
        const kp_int128 microseconds = nanoseconds / KP_NANOS_PER_MICRO;
        if (kp_infinity_of(&type, value) != 0 || microseconds != (int64_t)microseconds) {
            return KP_LISTING_IMPOSSIBLE;
        }
        if (nanoseconds % KP_NANOS_PER_MICRO != 0) {
            return KP_LISTING_NEEDLESS;
        }
        value = (kp_value){.integer = (int64_t)microseconds};
    }
    return kp_postgres_add_value(type, value, list) ? KP_LISTED : KP_LISTING_IMPOSSIBLE;
}

kp_listing kp_postgres_list_value(const kp_source *source, const kp_type *type, kp_value value,
                                  kp_buffer *list) {
    kp_buffer_add(list, list->size > 0 ? "," : "");
    if (value.is_null) {
        kp_buffer_add(list, "NULL");
        return KP_LISTED;
    }
    kp_buffer_add(list, "\"");
    const kp_listing outcome =
        kp_is_string(*type) ? list_text(source, value.text, list) : list_scalar(*type, value, list);
    kp_buffer_add(list, "\"");
    return outcome;
}

/* Arrays need no privilege, and the planner knows their size. */
void kp_postgres_add_lists(const kp_source *source, const kp_remote_part *parts,
                           const kp_buffer *lists, size_t count, kp_buffer *sql) {
    for (size_t index = 0; index < count; index++) {
        kp_buffer_add(sql, index == 0 ? "unnest(('{' || " : ", ('{' || ");
        kp_postgres_add_literal(source, kp_buffer_text(&lists[index]), sql);
        kp_buffer_printf(sql, " || '}')::%s[]", kp_postgres_key_type(&parts[index]));
        sql->failed |= lists[index].failed;
    }
    for (size_t index = 0; index < count; index++) {
        kp_buffer_printf(sql, "%sk%zu", index == 0 ? ") AS o (" : ", ", index);
    }
    kp_buffer_add(sql, ")");
}
