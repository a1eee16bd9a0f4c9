#include "expr/subquery/duckdb/carriers.h"

#include "value/packed.h"

static const struct {
    const char *name;
    duckdb_type id;
} carriers[] = {
    [KP_CARRY_BOOLEAN] = {"BOOLEAN", DUCKDB_TYPE_BOOLEAN},
    [KP_CARRY_BIGINT] = {"BIGINT", DUCKDB_TYPE_BIGINT},
    [KP_CARRY_DOUBLE] = {"DOUBLE", DUCKDB_TYPE_DOUBLE},
    [KP_CARRY_WIDE] = {"DECIMAL(38, 0)", DUCKDB_TYPE_DECIMAL},
    [KP_CARRY_BLOB] = {"BLOB", DUCKDB_TYPE_BLOB},
};

kp_carrier kp_carrier_of(const kp_type *type) {
    const kp_storage storage = kp_storage_of(type);
    if (type->kind == KP_TYPE_BOOLEAN || storage == KP_IN_NOTHING) {
        return KP_CARRY_BOOLEAN;
    }
    if (storage == KP_IN_NUMBERS) {
        return kp_is_floating(*type) ? KP_CARRY_DOUBLE : KP_CARRY_BIGINT;
    }
    return kp_is_wide(type) ? KP_CARRY_WIDE : KP_CARRY_BLOB;
}

const char *kp_carrier_name(kp_carrier carrier) {
    return carriers[carrier].name;
}

duckdb_logical_type kp_carrier_type(kp_carrier carrier) {
    return carrier == KP_CARRY_WIDE ? duckdb_create_decimal_type(KP_MOST_PRECISION, 0)
                                    : duckdb_create_logical_type(carriers[carrier].id);
}

bool kp_carry(duckdb_vector vector, size_t row, const kp_type *type, const kp_value *value,
              bool as_key, kp_buffer *scratch) {
    if (value->is_null) {
        duckdb_vector_ensure_validity_writable(vector);
        duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
        return true;
    }
    void *data = duckdb_vector_get_data(vector);
    switch (kp_carrier_of(type)) {
    case KP_CARRY_BOOLEAN:
        ((bool *)data)[row] = value->integer != 0;
        return true;
    case KP_CARRY_BIGINT:
        ((int64_t *)data)[row] =
            type->kind == KP_TYPE_DECIMAL ? (int64_t)value->decimal : value->integer;
        return true;
    case KP_CARRY_DOUBLE:
        ((int64_t *)data)[row] = as_key ? kp_fixed_from_double(value->real) : value->integer;
        return true;
    case KP_CARRY_WIDE:
        ((kp_int128 *)data)[row] = value->decimal;
        return true;
    default:
        break;
    }
    kp_text bytes = value->text;
    if (kp_is_collection(*type)) {
        scratch->size = 0;
        kp_pack(scratch, type, value, as_key ? KP_PACK_KEY : KP_PACK_SORTED);
        bytes = kp_buffer_text(scratch);
    }
    duckdb_vector_assign_string_element_len(vector, row, bytes.data, bytes.size);
    return !scratch->failed;
}

static bool take_list(duckdb_vector vector, duckdb_list_entry entry, kp_arena *arena,
                      kp_value *value) {
    const double *reals = duckdb_vector_get_data(duckdb_list_vector_get_child(vector));
    kp_value *items = kp_arena_aligned(arena, entry.length * sizeof *items);
    for (size_t index = 0; items != NULL && index < entry.length; index++) {
        items[index] = (kp_value){.real = reals[entry.offset + index]};
    }
    *value = (kp_value){.items = items, .count = entry.length};
    return items != NULL;
}

static bool take_values(duckdb_vector vector, size_t count, const kp_type *type, kp_arena *arena,
                        kp_column *column) {
    duckdb_logical_type logical = duckdb_vector_get_column_type(vector);
    const bool is_list = duckdb_get_type_id(logical) == DUCKDB_TYPE_LIST;
    duckdb_destroy_logical_type(&logical);
    const void *data = duckdb_vector_get_data(vector);
    kp_value *values = KP_NEW(arena, kp_value, count);
    column->values = values;
    bool has_room = values != NULL;
    for (size_t row = 0; has_room && row < count; row++) {
        if (kp_column_is_null(column, row)) {
            continue;
        }
        if (kp_is_wide(type)) {
            values[row].decimal = ((const kp_int128 *)data)[row];
        } else if (is_list) {
            has_room =
                take_list(vector, ((const duckdb_list_entry *)data)[row], arena, &values[row]);
        } else {
            const char *at = kp_text_of_duckdb(&((const duckdb_string_t *)data)[row]).data;
            has_room = kp_unpack(&at, type, arena, &values[row]);
        }
    }
    return has_room;
}

bool kp_carried_column(duckdb_vector vector, size_t count, const kp_type *type, kp_arena *arena,
                       kp_column *column) {
    const void *data = duckdb_vector_get_data(vector);
    *column = (kp_column){.numbers = data, .valid = duckdb_vector_get_validity(vector)};
    if (kp_storage_of(type) == KP_IN_VALUES) {
        return take_values(vector, count, type, arena, column);
    }
    if (kp_storage_of(type) == KP_IN_TEXTS) {
        kp_text *texts = kp_arena_aligned(arena, count * sizeof *texts);
        for (size_t row = 0; texts != NULL && row < count; row++) {
            texts[row] = kp_text_of_duckdb(&((const duckdb_string_t *)data)[row]);
        }
        column->texts = texts;
        return texts != NULL;
    }
    if (type->kind == KP_TYPE_BOOLEAN) {
        int64_t *numbers = kp_arena_aligned(arena, count * sizeof *numbers);
        for (size_t row = 0; numbers != NULL && row < count; row++) {
            numbers[row] = ((const uint8_t *)data)[row] != 0;
        }
        column->numbers = numbers;
        return numbers != NULL;
    }
    return true;
}
