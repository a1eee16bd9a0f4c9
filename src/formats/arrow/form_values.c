/* Cells as the values that filters compute with. */
#include "formats/arrow/forms.h"

enum { MICROSECONDS = 1000000 };

static int64_t microseconds_of(kp_arrow_reader *reader, kp_arrow_cell cell) {
    const int64_t ticks = (int64_t)kp_arrow_integer(reader, cell);
    const int64_t per_second = cell.type->per_second;
    if (per_second > MICROSECONDS) {
        return kp_floor_divide(ticks, per_second / MICROSECONDS);
    }
    int64_t microseconds = 0;
    if (__builtin_mul_overflow(ticks, MICROSECONDS / per_second, &microseconds)) {
        reader->fault = "the timestamp is too far from 1970 for a filter; check its unit";
    }
    return microseconds;
}

/* Fills one item for each member of a struct, or for the key and the value of a map's entry. */
static bool read_members(kp_arrow_reader *reader, kp_arrow_cell cell, const kp_type *type,
                         kp_value *items) {
    bool read = true;
    for (size_t member = 0; read && member < type->member_count; member++) {
        read = kp_arrow_value(reader, kp_arrow_member(reader, cell, member), &type->members[member],
                              &items[member]);
    }
    return read;
}

static bool read_collection(kp_arrow_reader *reader, kp_arrow_cell cell, const kp_type *type,
                            kp_value *value) {
    const bool is_struct = type->kind == KP_TYPE_STRUCT;
    const kp_arrow_range range =
        is_struct ? (kp_arrow_range){.count = 1} : kp_arrow_elements(reader, cell);
    kp_value *items = KP_NEW(&reader->arena, kp_value, range.count * type->member_count);
    *value = (kp_value){.items = items, .count = range.count * type->member_count};
    bool read = items != NULL;
    for (size_t index = 0; read && index < range.count; index++) {
        const kp_arrow_cell part =
            is_struct ? cell : kp_arrow_element(reader, cell, range.first + index);
        read = type->kind == KP_TYPE_ARRAY
                   ? kp_arrow_value(reader, part, type->members, &items[index])
                   : read_members(reader, part, type, &items[index * type->member_count]);
    }
    return read;
}

bool kp_arrow_value(kp_arrow_reader *reader, kp_arrow_cell cell, const kp_type *type,
                    kp_value *value) {
    *value = (kp_value){.is_null = cell.type == NULL};
    const kp_storage storage = kp_storage_of(type);
    if (cell.type == NULL || storage == KP_IN_NOTHING) {
        return true;
    }
    if (kp_is_collection(*type)) {
        return read_collection(reader, cell, type, value);
    }
    if (storage == KP_IN_TEXTS) {
        value->text = kp_arrow_bytes(reader, cell);
    } else if (kp_is_floating(*type)) {
        value->real = kp_arrow_real(cell);
    } else if (type->kind == KP_TYPE_DECIMAL) {
        value->decimal = kp_arrow_integer(reader, cell);
    } else if (type->kind == KP_TYPE_TIMESTAMP || type->kind == KP_TYPE_TIMESTAMP_NTZ) {
        value->integer = microseconds_of(reader, cell);
    } else {
        value->integer = (int64_t)kp_arrow_integer(reader, cell);
    }
    return true;
}
