#include "duckdb/vectors.h"

#include "value/nested.h"

/* A vector with its pointers looked up once, rather than for each value. */
typedef struct view {
    const kp_sql_type *type;
    const void *data;
    size_t size; /* of a value */
    kp_column nulls;
    struct view *members;
} view;

static bool open_view(duckdb_vector vector, const kp_sql_type *type, kp_arena *arena, view *out) {
    *out = (view){.type = type,
                  .data = duckdb_vector_get_data(vector),
                  .size = kp_sql_type_size(type),
                  .nulls.valid = duckdb_vector_get_validity(vector),
                  .members = KP_NEW(arena, view, type->member_count)};
    bool opened = out->members != NULL;
    for (size_t index = 0; opened && index < type->member_count; index++) {
        duckdb_vector parent =
            type->id == DUCKDB_TYPE_STRUCT ? vector : duckdb_list_vector_get_child(vector);
        opened = open_view(
            type->id == DUCKDB_TYPE_LIST ? parent : duckdb_struct_vector_get_child(parent, index),
            &type->members[index], arena, &out->members[index]);
    }
    return opened;
}

static kp_text bytes_at(const view *from, size_t row) {
    return from->size > 0 ? (kp_text){(const char *)from->data + row * from->size, from->size}
                          : kp_text_of_duckdb((const duckdb_string_t *)from->data + row);
}

static void add_item(kp_buffer *out, const view *from, size_t row);

static void add_record(kp_buffer *out, const view *from, size_t row) {
    const size_t place = kp_item_begin(out, KP_ITEM_RECORD);
    for (size_t index = 0; index < from->type->member_count; index++) {
        add_item(out, &from->members[index], row);
    }
    kp_item_end(out, place);
}

static void add_entries(kp_buffer *out, const view *from, size_t row) {
    const duckdb_list_entry entry = ((const duckdb_list_entry *)from->data)[row];
    const bool is_map = from->type->id == DUCKDB_TYPE_MAP;
    const size_t place = kp_item_begin(out, is_map ? KP_ITEM_MAP : KP_ITEM_ARRAY);
    for (size_t at = entry.offset; at < entry.offset + entry.length; at++) {
        if (is_map) {
            add_record(out, from, at);
        } else {
            add_item(out, &from->members[0], at);
        }
    }
    (is_map ? kp_item_end_sorted : kp_item_end)(out, place);
}

static void add_item(kp_buffer *out, const view *from, size_t row) {
    const duckdb_type id = from->type->id;
    if (kp_column_is_null(&from->nulls, row)) {
        kp_item_add(out, KP_ITEM_NULL, NULL, 0);
    } else if (id == DUCKDB_TYPE_STRUCT) {
        add_record(out, from, row);
    } else if (id == DUCKDB_TYPE_LIST || id == DUCKDB_TYPE_MAP) {
        add_entries(out, from, row);
    } else if (id == DUCKDB_TYPE_FLOAT || id == DUCKDB_TYPE_DOUBLE) {
        const int64_t bits =
            kp_fixed_from_double(id == DUCKDB_TYPE_FLOAT ? ((const float *)from->data)[row]
                                                         : ((const double *)from->data)[row]);
        kp_item_add(out, KP_ITEM_BYTES, &bits, sizeof bits);
    } else {
        const kp_text bytes = bytes_at(from, row);
        kp_item_add(out, id == DUCKDB_TYPE_VARCHAR ? KP_ITEM_TEXT : KP_ITEM_BYTES, bytes.data,
                    bytes.size);
    }
}

static bool encode_nested(const view *from, size_t count, kp_arena *arena, kp_buffer *scratch,
                          kp_text *texts) {
    for (size_t row = 0; row < count; row++) {
        scratch->size = 0;
        kp_buffer_add_byte(scratch, KP_NESTED_MARK);
        add_item(scratch, from, row);
        texts[row] = (kp_text){kp_arena_text(arena, kp_buffer_text(scratch)), scratch->size};
        if (scratch->failed || texts[row].data == NULL) {
            return false;
        }
    }
    return true;
}

#define WIDEN(c_type, convert)                                     \
    for (size_t row = 0; row < count; row++) {                     \
        numbers[row] = convert(((const c_type *)from->data)[row]); \
    }

/* Unsigned types are widened as if signed, which still keeps different values apart. */
static void widen(const view *from, size_t count, int64_t *restrict numbers) {
    if (from->type->id == DUCKDB_TYPE_DOUBLE) {
        WIDEN(double, kp_fixed_from_double)
    } else if (from->type->id == DUCKDB_TYPE_FLOAT) {
        WIDEN(float, kp_fixed_from_double)
    } else if (from->size == sizeof(int32_t)) {
        WIDEN(int32_t, (int64_t))
    } else if (from->size == sizeof(int16_t)) {
        WIDEN(int16_t, (int64_t))
    } else {
        WIDEN(int8_t, (int64_t))
    }
}

bool kp_column_from_vector(duckdb_vector vector, const kp_sql_type *type, size_t count,
                           kp_arena *arena, kp_buffer *scratch, kp_column *column) {
    view from;
    if (!open_view(vector, type, arena, &from)) {
        return false;
    }
    *column = from.nulls;
    if (kp_sql_type_kind(type) == KP_KIND_FIXED) {
        if (from.size == sizeof(int64_t) && type->id != DUCKDB_TYPE_DOUBLE) {
            column->numbers = from.data;
            return true;
        }
        int64_t *numbers = kp_arena_aligned(arena, count * sizeof *numbers);
        if (numbers != NULL) {
            widen(&from, count, numbers);
        }
        column->numbers = numbers;
        return numbers != NULL;
    }
    kp_text *texts = kp_arena_aligned(arena, count * sizeof *texts);
    column->texts = texts;
    if (texts == NULL || type->member_count > 0) {
        return texts != NULL && encode_nested(&from, count, arena, scratch, texts);
    }
    for (size_t row = 0; row < count; row++) {
        texts[row] = bytes_at(&from, row);
    }
    return true;
}
