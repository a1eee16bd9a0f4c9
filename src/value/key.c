#include "value/key.h"

#include "value/column.h"
#include "value/nested.h"

kp_kind kp_key_kind(const kp_type *type) {
    const kp_storage storage = kp_storage_of(type);
    return kp_is_string(*type) || kp_is_collection(*type)      ? KP_KIND_TEXT
           : storage == KP_IN_TEXTS || storage == KP_IN_VALUES ? KP_KIND_BYTES
                                                               : KP_KIND_FIXED;
}

static size_t width_of(const kp_type *type) {
    switch (type->kind) {
    case KP_TYPE_BOOLEAN:
    case KP_TYPE_TINYINT:
        return 1;
    case KP_TYPE_SMALLINT:
        return 2;
    case KP_TYPE_INT:
    case KP_TYPE_DATE:
        return 4;
    default:
        return kp_storage_of(type) == KP_IN_VALUES                    ? 16
               : type->kind != KP_TYPE_DECIMAL || type->precision > 9 ? 8
               : type->precision > 4                                  ? 4
                                                                      : 2;
    }
}

static void add_item(kp_buffer *out, const kp_type *type, const kp_value *value);

static void add_record(kp_buffer *out, const kp_type *type, const kp_value *members) {
    const size_t place = kp_item_begin(out, KP_ITEM_RECORD);
    for (size_t index = 0; index < type->member_count; index++) {
        add_item(out, &type->members[index], &members[index]);
    }
    kp_item_end(out, place);
}

static void add_item(kp_buffer *out, const kp_type *type, const kp_value *value) {
    if (value->is_null) {
        kp_item_add(out, KP_ITEM_NULL, NULL, 0);
    } else if (type->kind == KP_TYPE_STRUCT) {
        add_record(out, type, value->items);
    } else if (kp_is_collection(*type)) {
        const bool is_map = type->kind == KP_TYPE_MAP;
        const size_t place = kp_item_begin(out, is_map ? KP_ITEM_MAP : KP_ITEM_ARRAY);
        for (size_t index = 0; index < value->count && !out->failed; index += type->member_count) {
            (is_map ? add_record : add_item)(out, is_map ? type : type->members,
                                             &value->items[index]);
        }
        (is_map ? kp_item_end_sorted : kp_item_end)(out, place);
    } else if (kp_storage_of(type) == KP_IN_TEXTS) {
        kp_item_add(out, kp_is_string(*type) ? KP_ITEM_TEXT : KP_ITEM_BYTES, value->text.data,
                    value->text.size);
    } else {
        const kp_int128 number =
            kp_is_floating(*type) ? kp_fixed_from_double(value->real) : kp_number_of(type, *value);
        /* A file may hold more digits than its type says, and they must still count. */
        const size_t width = width_of(type);
        const bool fits = type->is_unsigned || width == sizeof number ||
                          number >> (8 * width - 1) == number >> 127;
        kp_item_add(out, KP_ITEM_BYTES, &number, fits ? width : sizeof number);
    }
}

static kp_text nested_key(const kp_type *type, const kp_value *value, kp_arena *arena,
                          kp_buffer *scratch) {
    scratch->size = 0;
    kp_buffer_add_byte(scratch, KP_NESTED_MARK);
    add_item(scratch, type, value);
    return (kp_text){scratch->failed ? NULL : kp_arena_text(arena, kp_buffer_text(scratch)),
                     scratch->size};
}

bool kp_keys_of_values(kp_column *column, const kp_type *type, size_t count, kp_arena *arena,
                       kp_buffer *scratch) {
    const kp_storage storage = kp_storage_of(type);
    if (storage == KP_IN_TEXTS || (storage == KP_IN_NUMBERS && !kp_is_floating(*type))) {
        return true;
    }
    kp_column_builder keys;
    if (!kp_column_reserve(&keys, storage == KP_IN_VALUES ? KP_IN_TEXTS : KP_IN_NUMBERS, count,
                           arena)) {
        return false;
    }
    for (size_t row = 0; storage != KP_IN_VALUES && row < count; row++) {
        keys.numbers[row] =
            storage == KP_IN_NUMBERS
                ? kp_fixed_from_double((kp_value){.integer = column->numbers[row]}.real)
                : 0;
    }
    for (size_t row = 0; storage == KP_IN_VALUES && row < count; row++) {
        const kp_value *value = &column->values[row];
        keys.texts[row] = kp_is_collection(*type) && !kp_column_is_null(column, row)
                              ? nested_key(type, value, arena, scratch)
                              : (kp_text){(const char *)&value->decimal, sizeof value->decimal};
        if (keys.texts[row].data == NULL) {
            return false;
        }
    }
    keys.column.valid = column->valid;
    *column = keys.column;
    return true;
}

kp_value kp_value_of_key(const kp_type *type, kp_text key) {
    if (kp_storage_of(type) == KP_IN_TEXTS) {
        return (kp_value){.text = key};
    }
    kp_int128 number = !type->is_unsigned && (key.data[key.size - 1] & 0x80) != 0 ? -1 : 0;
    memcpy(&number, key.data, key.size);
    return kp_value_of_number(type, number);
}
