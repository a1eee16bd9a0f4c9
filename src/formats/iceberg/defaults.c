#include "formats/iceberg/defaults.h"

#include "value/parse.h"

#include <nettle/base16.h>

enum { UUID_SIZE = 16, UUID_TEXT_SIZE = 36, NANOS_PER_MICRO = 1000 };

typedef struct reader {
    kp_arena *arena;
    bool is_out_of_memory;
} reader;

static void *checked(reader *own, void *allocated) {
    own->is_out_of_memory |= allocated == NULL;
    return allocated;
}

/* `bytes` has room for half of the text, rounded up. */
static bool decode_hex(kp_text text, char *bytes, size_t *size) {
    struct base16_decode_ctx state;
    base16_decode_init(&state);
    return base16_decode_update(&state, size, (uint8_t *)bytes, text.size, text.data) &&
           base16_decode_final(&state);
}

bool kp_iceberg_uuid_parse(kp_text text, kp_value *value) {
    char digits[UUID_TEXT_SIZE];
    char bytes[UUID_TEXT_SIZE / 2] = {0};
    size_t size = 0;
    for (size_t at = 0; text.size == UUID_TEXT_SIZE && at < text.size; at++) {
        digits[size] = text.data[at];
        size += text.data[at] != '-';
    }
    const bool is_read = decode_hex((kp_text){digits, size}, bytes, &size) && size == UUID_SIZE;
    *value = kp_uuid_of(bytes);
    return is_read;
}

/* A time of day is read as that of the first day of 1970. */
static bool read_time(reader *own, const kp_type *type, kp_text text, kp_value *value) {
    const char *whole =
        checked(own, kp_arena_printf(own->arena, "%s%s",
                                     type->kind == KP_TYPE_TIME ? "1970-01-01T" : "", text.data));
    const int tick = type->unit == KP_NANOSECONDS ? 1 : NANOS_PER_MICRO;
    kp_int128 nanoseconds = 0;
    const bool is_read =
        whole != NULL && kp_parse(&KP_TYPE(TIMESTAMP), kp_text_of(whole), &nanoseconds);
    value->integer = (int64_t)(nanoseconds / tick);
    return is_read && (kp_int128)value->integer * tick == nanoseconds;
}

static bool read_text(reader *own, const kp_type *type, kp_text text, kp_value *value) {
    char *copy = checked(own, kp_arena_text(own->arena, text));
    value->text = (kp_text){copy, text.size};
    switch (type->kind) {
    case KP_TYPE_STRING:
        return copy != NULL && type->incomparable == NULL;
    case KP_TYPE_BINARY:
        return copy != NULL && decode_hex(text, copy, &value->text.size);
    case KP_TYPE_UUID:
        return kp_iceberg_uuid_parse(text, value);
    case KP_TYPE_TIME:
    case KP_TYPE_TIMESTAMP:
    case KP_TYPE_TIMESTAMP_NTZ:
        return read_time(own, type, text, value);
    case KP_TYPE_FLOAT: /* JSON has no number for NaN or Infinity */
    case KP_TYPE_DOUBLE:
    case KP_TYPE_DECIMAL:
    case KP_TYPE_DATE:
        return kp_parse_printed(type, text, value);
    default:
        return false;
    }
}

static bool read_value(reader *own, const kp_type *type, const json_t *json, kp_value *value);

/* A struct's members are under their ids, and else have their own defaults. */
static bool read_items(reader *own, const kp_type *type, const json_t *json, kp_value *value) {
    const bool is_struct = type->kind == KP_TYPE_STRUCT;
    const bool is_map = type->kind == KP_TYPE_MAP;
    const json_t *lists[] = {is_map ? json_object_get(json, "keys") : json,
                             is_map ? json_object_get(json, "values") : json};
    value->count = type->member_count * (is_struct ? 1 : json_array_size(lists[0]));
    kp_value *items = checked(own, KP_NEW(own->arena, kp_value, value->count));
    value->items = items;
    bool is_read =
        items != NULL && (is_struct ? json_is_object(json)
                                    : json_is_array(lists[0]) &&
                                          json_array_size(lists[0]) == json_array_size(lists[1]));
    for (size_t index = 0; is_read && index < value->count; index++) {
        const kp_type *member = &type->members[index % type->member_count];
        char id[16];
        (void)snprintf(id, sizeof id, "%d", member->field_id);
        const json_t *item = is_struct
                                 ? json_object_get(json, id)
                                 : json_array_get(lists[index % 2], index / type->member_count);
        items[index] = kp_initial_default(member);
        is_read = item == NULL || read_value(own, member, item, &items[index]);
    }
    return is_read;
}

static bool read_value(reader *own, const kp_type *type, const json_t *json, kp_value *value) {
    *value = (kp_value){.is_null = json_is_null(json)};
    if (value->is_null) {
        return true;
    }
    if (kp_is_collection(*type)) {
        return read_items(own, type, json, value);
    }
    if (json_is_string(json)) {
        return read_text(own, type, (kp_text){json_string_value(json), json_string_length(json)},
                         value);
    }
    if (kp_is_floating(*type)) {
        const double number = json_number_value(json);
        value->real = type->kind == KP_TYPE_FLOAT ? (float)number : number;
        return json_is_number(json);
    }
    value->integer = json_is_true(json) ? 1 : json_integer_value(json);
    return type->kind == KP_TYPE_BOOLEAN
               ? json_is_boolean(json)
               : json_is_integer(json) &&
                     (type->kind == KP_TYPE_BIGINT ||
                      (type->kind == KP_TYPE_INT && value->integer == (int32_t)value->integer));
}

kp_status kp_iceberg_default_read(const json_t *json, kp_type *member, kp_arena *arena,
                                  kp_error *error) {
    if (json == NULL) {
        return KP_OK;
    }
    reader own = {arena, false};
    kp_value *value = checked(&own, KP_NEW(arena, kp_value, 1));
    const bool is_read = value != NULL && read_value(&own, member, json, value);
    KP_TRY_ALLOC(!own.is_out_of_memory, error);
    member->initial_default = value;
    return is_read ? KP_OK
                   : KP_LAKE_DAMAGED(error, "the initial-default of '%.200s' is not of its type",
                                     member->name);
}
