#include "source/declared.h"

#include "base/vector.h"
#include "value/key.h"

enum { SHOWN_BYTES = 80 };

kp_kind kp_declared_kind(const kp_declared_type *type) {
    const kp_type key = kp_in_nanoseconds(type->type);
    return kp_key_kind(&key);
}

void kp_declare_field(kp_field *field, const kp_declared_type *type) {
    field->declared = type;
    field->kind = kp_declared_kind(type);
    field->type = kp_in_nanoseconds(type->type);
}

kp_status kp_declared_verify_alone(const kp_field *field, const kp_declared_type *type,
                                   kp_error *error) {
    return field->declared == NULL || field->declared == type
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE,
                         "the column '%s' is declared twice, as %s and as %s; keep one",
                         field->name, field->declared->name, type->name);
}

kp_status kp_declared_find(kp_source *source, const kp_declared_type *type, kp_field **field,
                           kp_error *error) {
    const kp_field *found = NULL;
    const kp_status status = source->methods->find(source, type->field, &found, error);
    if (status != KP_OK) {
        kp_error_prefix(error, "can't declare '%s' as %s: ", type->field, type->name);
        return status;
    }
    *field = (kp_field *)found;
    return kp_declared_verify_alone(found, type, error);
}

kp_status kp_declare_types(kp_source *source, kp_error *error) {
    for (size_t index = 0; index < source->container->type_count; index++) {
        const kp_declared_type *type = &source->container->types[index];
        kp_field *field = NULL;
        KP_TRY(kp_declared_find(source, type, &field, error));
        kp_declare_field(field, type);
        field->is_array = false;
    }
    return KP_OK;
}

static void store_key(const kp_declared_type *type, bool is_wide, kp_int128 value, size_t row,
                      kp_declared_cells *cells) {
    if (is_wide) {
        cells->values[row].decimal = value;
        cells->texts[row] = (kp_text){(const char *)&cells->values[row].decimal, sizeof value};
    } else if (type->type.kind == KP_TYPE_FLOAT || type->type.kind == KP_TYPE_DOUBLE) {
        cells->numbers[row] = kp_fixed_from_double((kp_value){.integer = (int64_t)value}.real);
    } else {
        cells->numbers[row] = (int64_t)value;
    }
}

static void store_value(bool is_wide, kp_int128 value, size_t row, kp_declared_cells *cells) {
    if (is_wide) {
        cells->values[row] = (kp_value){.decimal = value};
    } else {
        cells->numbers[row] = (int64_t)value;
    }
}

kp_text kp_without_leading_spaces(kp_text text) {
    while (text.size > 0 && text.data[0] == ' ') {
        text = (kp_text){text.data + 1, text.size - 1};
    }
    return text;
}

size_t kp_declared_convert(const kp_declared_type *type, kp_form form, kp_column *column,
                           size_t count, kp_declared_cells *cells) {
    if (type->type.kind == KP_TYPE_STRING) {
        for (size_t row = 0; type->is_lax && row < count; row++) {
            cells->texts[row] = kp_without_leading_spaces(column->texts[row]);
        }
        column->texts = type->is_lax ? cells->texts : column->texts;
        return count;
    }
    const bool is_wide = kp_declared_kind(type) == KP_KIND_BYTES;
    for (size_t row = 0; row < count; row++) {
        kp_int128 value = 0;
        if (!kp_column_is_null(column, row) &&
            !kp_declared_parse(type, kp_text_trim(column->texts[row]), &value)) {
            return row;
        }
        if (form == KP_FORM_KEY) {
            store_key(type, is_wide, value, row, cells);
        } else {
            store_value(is_wide, value, row, cells);
        }
    }
    *column = (kp_column){.numbers = cells->numbers,
                          .texts = cells->texts,
                          .values = cells->values,
                          .valid = column->valid};
    return count;
}

kp_status kp_declared_misfit(const kp_declared_type *type, kp_text cell, kp_error *error) {
    const size_t shown =
        kp_text_valid_prefix((kp_text){cell.data, KP_MIN(cell.size, (size_t)SHOWN_BYTES)});
    kp_buffer words = {0};
    kp_parse_describe(&type->type, &words);
    const kp_text expected = kp_buffer_text(&words);
    kp_error_set(error, KP_ERROR_DATA,
                 "the value '%.*s%s' of the column '%s' is not a valid %s (%.*s); correct it, "
                 "declare another type, or pass it to --null if it stands for no value",
                 (int)shown, cell.data, shown < cell.size ? "..." : "", type->field, type->name,
                 (int)expected.size, expected.data);
    kp_buffer_free(&words);
    return KP_ERROR_DATA;
}
