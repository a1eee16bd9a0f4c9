#include "sql/conversion.h"

#include "formats/json/types.h"
#include "formats/json/values.h"
#include "source/declared.h"
#include "value/calendar.h"
#include "value/column.h"

/* The length of the number at `at` without the zeros that end its fraction, but for the first. */
static size_t without_last_zeros(const char *at, size_t size) {
    const bool is_plain = memchr(at, '.', size) != NULL && strspn(at, "0123456789.") == size;
    while (is_plain && at[size - 1] == '0' && at[size - 2] != '.') {
        size--;
    }
    return size;
}

/* In place: no spaces, and 1.50 as 1.5. */
static kp_text tighten_json(kp_text json) {
    char *out = (char *)json.data;
    for (const char *at = json.data; at < json.data + json.size;) {
        size_t size = 1;
        size_t kept = *at != ' ';
        if (*at == '"') {
            while (at[size] != '"') {
                size += at[size] == '\\' ? 2 : 1;
            }
            kept = ++size;
        } else if (*at >= '0' && *at <= '9') {
            size = strspn(at, "0123456789.eE+-");
            kept = without_last_zeros(at, size);
        }
        memmove(out, at, kept);
        out += kept;
        at += size;
    }
    *out = '\0';
    return (kp_text){json.data, (size_t)(out - json.data)};
}

static kp_status convert_json(kp_form form, kp_text *texts, size_t count, kp_arena *arena,
                              kp_error *error) {
    kp_buffer scratch = {0};
    kp_status status = KP_OK;
    for (kp_text *text = texts; status == KP_OK && text < texts + count; text++) {
        if (text->data == NULL) {
            continue;
        }
        *text = tighten_json(*text);
        if (form == KP_FORM_KEY || form == KP_FORM_DISPLAY) {
            status = kp_json_convert(text, form == KP_FORM_KEY ? KP_JSON_KEY : KP_JSON_TEXT,
                                     KP_JSON_AS_THEY_ARE, arena, &scratch, error);
        }
    }
    kp_buffer_free(&scratch);
    return status;
}

static kp_status read_collections(const kp_field *field, size_t count, kp_arena *arena,
                                  kp_column *column, kp_error *error) {
    kp_value *values = KP_NEW(arena, kp_value, count);
    KP_TRY_ALLOC(values, error);
    column->values = values;
    for (size_t row = 0; row < count; row++) {
        if (column->texts[row].data != NULL &&
            kp_json_read_value(&field->type, column->texts[row], arena, &values[row], error) !=
                KP_OK) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "the value %.80s of the column '%s' is no flat array, so a filter can't "
                           "use it; check a view that reshapes it",
                           column->texts[row].data, field->name);
        }
    }
    return KP_OK;
}

static kp_status parse(kp_selection selection, size_t count, kp_arena *arena, kp_column *column,
                       kp_error *error) {
    const kp_field *field = selection.field;
    const kp_type type = field->type;
    const kp_declared_type own = {
        .type.kind = type.kind == KP_TYPE_TIMESTAMP_NTZ ? KP_TYPE_TIMESTAMP : type.kind,
        .type.precision = type.precision,
        .type.scale = type.scale};
    kp_declared_cells *cells = kp_arena_aligned(arena, sizeof *cells);
    KP_TRY_ALLOC(cells, error);
    const size_t row = kp_declared_convert(field->declared != NULL ? field->declared : &own,
                                           selection.form, column, count, cells);
    if (row == count) {
        /* A database's own timestamps have only microseconds. */
        for (size_t index = 0; kp_is_timestamp(type) && !kp_is_wide(&type) && index < count;
             index++) {
            cells->numbers[index] = (int64_t)(cells->values[index].decimal / KP_NANOS_PER_MICRO);
        }
        return KP_OK;
    }
    if (field->declared != NULL) {
        return kp_declared_misfit(field->declared, column->texts[row], error);
    }
    return KP_FAIL(error, KP_ERROR_DATA,
                   "the value '%.80s' of the column '%s' has no match among Spark's types, so this "
                   "filter can't use it; declare the column a string with --type, or check a view",
                   column->texts[row].data, field->name);
}

/* A database sends its values as text. */
static kp_status read_stored(const kp_field *field, size_t count, kp_arena *arena,
                             kp_column *column, kp_error *error) {
    const kp_type *type = field->stored_type;
    kp_column_builder values;
    KP_TRY_ALLOC(kp_column_begin(&values, type, count, arena), error);
    for (size_t row = 0; row < count; row++) {
        kp_value value = KP_NULL_VALUE;
        if (column->texts[row].data != NULL &&
            !kp_parse_printed(type, column->texts[row], &value)) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "the value '%.80s' of the column '%s' doesn't fit its type; write .csv "
                           "or .jsonl instead",
                           column->texts[row].data, field->name);
        }
        kp_column_put(&values, type, row, value);
    }
    *column = values.column;
    return KP_OK;
}

kp_status kp_cells_convert(kp_selection selection, kp_text *texts, size_t count, kp_arena *arena,
                           kp_column *column, kp_error *error) {
    const kp_field *field = selection.field;
    const kp_form form = selection.form;
    if (field->notation == KP_NOTATION_JSON && form != KP_FORM_PRESENCE) {
        const bool is_content = field->declared != NULL && kp_form_is_typed(form);
        KP_TRY(convert_json(is_content ? KP_FORM_DISPLAY : form, texts, count, arena, error));
    }
    kp_mask *valid = KP_NEW(arena, kp_mask, 1);
    KP_TRY_ALLOC(valid, error);
    for (size_t row = 0; row < count; row++) {
        valid->words[row / 64] |= (uint64_t)(texts[row].data != NULL) << (row % 64);
    }
    *column = (kp_column){.texts = texts, .valid = valid->words};
    if (form == KP_FORM_STORED) {
        return read_stored(field, count, arena, column, error);
    }
    if (form == KP_FORM_VALUE && kp_is_collection(field->type)) {
        return read_collections(field, count, arena, column, error);
    }
    const kp_storage storage = kp_storage_of(&field->type);
    const bool is_parsed =
        form == KP_FORM_KEY
            ? field->declared != NULL || field->kind == KP_KIND_FIXED
            : form == KP_FORM_VALUE && (storage == KP_IN_NUMBERS || storage == KP_IN_VALUES);
    return is_parsed ? parse(selection, count, arena, column, error) : KP_OK;
}
