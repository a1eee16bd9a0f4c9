#include "duckdb/values.h"

static kp_type scalar_type_of(const kp_sql_type *stored) {
    switch (stored->id) {
    case DUCKDB_TYPE_BOOLEAN:
        return KP_TYPE(BOOLEAN);
    case DUCKDB_TYPE_TINYINT:
        return KP_TYPE(TINYINT);
    case DUCKDB_TYPE_UTINYINT:
    case DUCKDB_TYPE_SMALLINT:
        return KP_TYPE(SMALLINT);
    case DUCKDB_TYPE_USMALLINT:
    case DUCKDB_TYPE_INTEGER:
        return KP_TYPE(INT);
    case DUCKDB_TYPE_UINTEGER:
    case DUCKDB_TYPE_BIGINT:
        return KP_TYPE(BIGINT);
    case DUCKDB_TYPE_UBIGINT:
        return kp_decimal_type(20, 0);
    case DUCKDB_TYPE_DECIMAL:
        return kp_decimal_type(stored->precision, stored->scale);
    case DUCKDB_TYPE_FLOAT:
        return KP_TYPE(FLOAT);
    case DUCKDB_TYPE_DOUBLE:
        return KP_TYPE(DOUBLE);
    case DUCKDB_TYPE_DATE:
        return KP_TYPE(DATE);
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_NS:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
        return stored->is_instant ? KP_TYPE(TIMESTAMP) : KP_TYPE(TIMESTAMP_NTZ);
    case DUCKDB_TYPE_VARCHAR:
        return KP_TYPE(STRING);
    case DUCKDB_TYPE_BLOB:
        return KP_TYPE(BINARY);
    case DUCKDB_TYPE_SQLNULL:
        return KP_TYPE(NULL);
    default:
        return KP_TYPE(OPAQUE);
    }
}

bool kp_value_type_of(const kp_sql_type *stored, kp_arena *arena, kp_type *type) {
    /* Within a list or a map, an unknown type hides which of the members have the other flaws. */
    const bool is_unknown =
        (stored->flaws & KP_FLAW_UNKNOWN_TYPE) != 0 && stored->id != DUCKDB_TYPE_STRUCT;
    if (is_unknown || stored->member_count == 0) {
        const bool is_rounded = (stored->flaws & KP_FLAW_ROUNDS_DECIMAL) != 0;
        *type = is_unknown || is_rounded ? KP_TYPE(OPAQUE) : scalar_type_of(stored);
        return true;
    }
    kp_type *members = KP_NEW(arena, kp_type, stored->member_count);
    *type = (kp_type){.kind = stored->id == DUCKDB_TYPE_LIST ? KP_TYPE_ARRAY : KP_TYPE_MAP,
                      .members = members,
                      .member_count = stored->member_count};
    for (size_t index = 0; members != NULL && index < stored->member_count; index++) {
        if (!kp_value_type_of(&stored->members[index], arena, &members[index])) {
            return false;
        }
        if (stored->id == DUCKDB_TYPE_STRUCT) {
            type->kind = KP_TYPE_STRUCT;
            members[index].name = stored->members[index].name;
        }
    }
    return members != NULL;
}

void kp_sql_add_value_type(kp_buffer *sql, kp_type type) {
    if (type.kind == KP_TYPE_ARRAY) {
        kp_sql_add_value_type(sql, type.members[0]);
        kp_buffer_add(sql, "[]");
    } else if (kp_is_collection(type) && type.member_count > 0) {
        kp_buffer_add(sql, type.kind == KP_TYPE_MAP ? "MAP(" : "STRUCT(");
        for (size_t index = 0; index < type.member_count; index++) {
            kp_buffer_add(sql, index > 0 ? ", " : "");
            if (type.kind == KP_TYPE_STRUCT) {
                kp_buffer_printf(sql, "m%zu ", index);
            }
            kp_sql_add_value_type(sql, type.members[index]);
        }
        kp_buffer_add_byte(sql, ')');
    } else if (type.kind == KP_TYPE_DECIMAL) {
        kp_buffer_printf(sql, "DECIMAL(%d, %d)", type.precision, type.scale);
    } else if (kp_storage_of(&type) == KP_IN_TEXTS) {
        kp_buffer_add(sql, type.kind == KP_TYPE_BINARY ? "BLOB" : "VARCHAR");
    } else if (kp_storage_of(&type) != KP_IN_NUMBERS || type.kind == KP_TYPE_BOOLEAN) {
        kp_buffer_add(sql, "BOOLEAN");
    } else {
        kp_buffer_add(sql, kp_is_floating(type) ? "DOUBLE" : "BIGINT");
    }
}

/* The type that the vector's numbers are laid out as. */
static duckdb_type layout_of(duckdb_vector vector) {
    duckdb_logical_type logical = duckdb_vector_get_column_type(vector);
    duckdb_type id = duckdb_get_type_id(logical);
    if (id == DUCKDB_TYPE_DECIMAL) {
        id = duckdb_decimal_internal_type(logical);
    }
    duckdb_destroy_logical_type(&logical);
    return id;
}

static int64_t bits_of(double real) {
    return (kp_value){.real = real}.integer;
}

static int64_t microseconds_of(int64_t nanoseconds) {
    return nanoseconds / 1000 - (nanoseconds % 1000 < 0);
}

static int64_t low_half(duckdb_hugeint number) {
    return (int64_t)number.lower;
}

#define CONVERT_EACH(c_type, convert)                        \
    for (size_t row = 0; row < count; row++) {               \
        numbers[row] = convert(((const c_type *)data)[row]); \
    }                                                        \
    return numbers

/* `numbers`, once filled, or the vector's own data when that needs no change. */
static const int64_t *read_numbers(duckdb_vector vector, size_t count, int64_t *restrict numbers) {
    const void *data = duckdb_vector_get_data(vector);
    switch (layout_of(vector)) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_UTINYINT:
        CONVERT_EACH(uint8_t, (int64_t));
    case DUCKDB_TYPE_TINYINT:
        CONVERT_EACH(int8_t, (int64_t));
    case DUCKDB_TYPE_USMALLINT:
        CONVERT_EACH(uint16_t, (int64_t));
    case DUCKDB_TYPE_SMALLINT:
        CONVERT_EACH(int16_t, (int64_t));
    case DUCKDB_TYPE_UINTEGER:
        CONVERT_EACH(uint32_t, (int64_t));
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_DATE:
        CONVERT_EACH(int32_t, (int64_t));
    case DUCKDB_TYPE_HUGEINT:
        CONVERT_EACH(duckdb_hugeint, low_half);
    case DUCKDB_TYPE_FLOAT:
        CONVERT_EACH(float, bits_of);
    case DUCKDB_TYPE_TIMESTAMP_NS:
        CONVERT_EACH(int64_t, microseconds_of);
    default:
        return data;
    }
}

static bool read_wide_decimals(duckdb_vector vector, size_t count, kp_arena *arena,
                               kp_value *values) {
    const duckdb_type layout = layout_of(vector);
    if (layout == DUCKDB_TYPE_HUGEINT) {
        const kp_int128 *decimals = duckdb_vector_get_data(vector);
        for (size_t row = 0; row < count; row++) {
            values[row] = (kp_value){.decimal = decimals[row]};
        }
        return true;
    }
    int64_t *room = kp_arena_aligned(arena, count * sizeof *room);
    const int64_t *numbers = room != NULL ? read_numbers(vector, count, room) : NULL;
    for (size_t row = 0; numbers != NULL && row < count; row++) {
        const bool is_unsigned = layout == DUCKDB_TYPE_UBIGINT;
        values[row] = (kp_value){.decimal = is_unsigned ? (kp_int128)(uint64_t)numbers[row]
                                                        : (kp_int128)numbers[row]};
    }
    return room != NULL;
}

/* The members' values in turn, row after row; NULL when out of memory. `holder` is a vector of
 * structs, or for an array that of the elements. */
static const kp_value *read_items(duckdb_vector holder, const kp_type *type, size_t count,
                                  kp_arena *arena) {
    const size_t width = type->member_count;
    kp_value *items = KP_NEW(arena, kp_value, count * width);
    for (size_t index = 0; items != NULL && count > 0 && index < width; index++) {
        duckdb_vector vector =
            type->kind == KP_TYPE_ARRAY ? holder : duckdb_struct_vector_get_child(holder, index);
        kp_column column;
        if (!kp_values_from_vector(vector, &type->members[index], count, arena, &column)) {
            return NULL;
        }
        for (size_t row = 0; row < count; row++) {
            items[row * width + index] = kp_column_value(&column, &type->members[index], row);
        }
    }
    return items;
}

static bool read_collections(duckdb_vector vector, const kp_type *type, size_t count,
                             kp_arena *arena, kp_value *values) {
    const size_t width = type->member_count;
    const bool is_struct = type->kind == KP_TYPE_STRUCT;
    const kp_value *items = is_struct ? read_items(vector, type, count, arena)
                                      : read_items(duckdb_list_vector_get_child(vector), type,
                                                   duckdb_list_vector_get_size(vector), arena);
    const kp_column nulls = {.valid = duckdb_vector_get_validity(vector)};
    const duckdb_list_entry *entries = is_struct ? NULL : duckdb_vector_get_data(vector);
    for (size_t row = 0; items != NULL && row < count; row++) {
        if (!kp_column_is_null(&nulls, row)) {
            const duckdb_list_entry entry = is_struct ? (duckdb_list_entry){row, 1} : entries[row];
            values[row] =
                (kp_value){.items = items + entry.offset * width, .count = entry.length * width};
        }
    }
    return items != NULL;
}

bool kp_values_from_vector(duckdb_vector vector, const kp_type *type, size_t count, kp_arena *arena,
                           kp_column *column) {
    *column = (kp_column){.valid = duckdb_vector_get_validity(vector)};
    const kp_storage storage = kp_storage_of(type);
    if (storage == KP_IN_NUMBERS) {
        int64_t *room = kp_arena_aligned(arena, count * sizeof *room);
        column->numbers = room != NULL ? read_numbers(vector, count, room) : NULL;
        return room != NULL;
    }
    if (storage == KP_IN_TEXTS) {
        const duckdb_string_t *strings = duckdb_vector_get_data(vector);
        kp_text *texts = kp_arena_aligned(arena, count * sizeof *texts);
        for (size_t row = 0; texts != NULL && row < count; row++) {
            texts[row] = kp_text_of_duckdb(&strings[row]);
        }
        column->texts = texts;
        return texts != NULL;
    }
    if (storage == KP_IN_VALUES) {
        kp_value *values = kp_arena_aligned(arena, count * sizeof *values);
        column->values = values;
        return values != NULL && (type->kind == KP_TYPE_DECIMAL
                                      ? read_wide_decimals(vector, count, arena, values)
                                      : read_collections(vector, type, count, arena, values));
    }
    return true;
}
