/* Any column can be read cell by cell. Neighbouring rows of plain numbers or strings, which is
 * where nearly all the time goes, are read in bulk. */
#include "formats/arrow/columns.h"

#include "formats/arrow/forms.h"
#include "source/declared.h"

#include <inttypes.h>

typedef enum product { NULLS, FIXED_KEYS, TEXT_KEYS, VALUES, DISPLAYS, JSON_TEXTS } product;

typedef struct job {
    kp_arrow_reader *reader;
    const kp_arrow_rows *rows;
    const kp_arrow_field *field;
    product makes;
    bool has_null_texts; /* the container's `null_values` apply */
    size_t count;
    size_t done; /* rows, up to one that has a fault */

    kp_mask *valid;
    union { /* the product's */
        int64_t *numbers;
        kp_text *texts;
        kp_value *values;
    };
} job;

static product product_for(kp_selection selection, bool has_null_texts) {
    const kp_field *field = selection.field;
    if (selection.form == KP_FORM_WRITTEN && field->notation == KP_NOTATION_JSON) {
        return JSON_TEXTS;
    }
    if (!kp_form_is_typed(selection.form) || field->declared != NULL || has_null_texts) {
        return DISPLAYS;
    }
    if (selection.form == KP_FORM_KEY) {
        return field->kind == KP_KIND_FIXED ? FIXED_KEYS : TEXT_KEYS;
    }
    const kp_storage storage =
        selection.form == KP_FORM_VALUE ? kp_storage_of(&field->type) : KP_IN_NOTHING;
    return storage == KP_IN_NOTHING ? NULLS : storage == KP_IN_TEXTS ? TEXT_KEYS : VALUES;
}

static bool convert_cell(job *work, kp_arrow_cell cell, size_t row) {
    kp_arrow_reader *reader = work->reader;
    const kp_type *type = &work->field->field.type;
    kp_value value;
    switch (work->makes) {
    case NULLS:
        return true;
    case FIXED_KEYS:
        work->numbers[row] = kp_arrow_fixed_key(reader, cell);
        return true;
    case VALUES:
        if (!kp_arrow_value(reader, cell, type, &value)) {
            return false;
        }
        if (kp_storage_of(type) == KP_IN_VALUES) {
            work->values[row] = value;
        } else {
            work->numbers[row] =
                type->kind == KP_TYPE_DECIMAL ? (int64_t)value.decimal : value.integer;
        }
        return true;
    case TEXT_KEYS:
        work->texts[row] = kp_arrow_text_key(reader, cell);
        break;
    case DISPLAYS:
        work->texts[row] = kp_arrow_display(reader, cell);
        break;
    case JSON_TEXTS:
        work->texts[row] = kp_arrow_json(reader, cell);
        break;
    }
    return work->texts[row].data != NULL;
}

static bool read_each_cell(job *work) {
    kp_arrow_reader *reader = work->reader;
    const kp_arrow_rows *rows = work->rows;
    for (; work->done < work->count; work->done++) {
        const size_t row = work->done;
        kp_arrow_cell cell = kp_arrow_cell_at(reader, rows->table, rows->chunk,
                                              kp_batch_row(rows->batch, row) - rows->chunk_start);
        for (size_t level = 0; level < work->field->depth; level++) {
            cell = kp_arrow_member(reader, cell, work->field->path[level]);
        }
        if (cell.type == NULL) {
            kp_mask_remove(work->valid, row);
        } else if (!convert_cell(work, cell, row)) {
            return false;
        }
        if (reader->fault != NULL) {
            break;
        }
    }
    return true;
}

/* The first row's slot, whether it is NULL or not, if the rest follow it in the same array. */
static bool find_stretch(const job *work, kp_arrow_cell *first) {
    const kp_arrow_rows *rows = work->rows;
    *first =
        (kp_arrow_cell){rows->table, rows->chunk,
                        (size_t)rows->chunk->offset + rows->batch->first_row - rows->chunk_start};
    for (size_t level = 0; level < work->field->depth; level++) {
        if (first->type->layout != KP_ARROW_STRUCT || kp_arrow_validity(first->array) != NULL) {
            return false;
        }
        const size_t member = work->field->path[level];
        const kp_arrow_array *child = first->array->children[member];
        if (first->slot + work->count > (size_t)child->length) {
            return false;
        }
        *first = (kp_arrow_cell){&first->type->members[member], child,
                                 (size_t)child->offset + first->slot};
    }
    return rows->batch->rows == NULL && first->type->layout >= KP_ARROW_BITS &&
           first->type->layout <= KP_ARROW_STRUCT;
}

/* Clears the bits of `valid` that are clear in Arrow's bitmap, which may start within a byte. */
static void copy_validity(const uint8_t *bits, size_t slot, size_t count, kp_mask *valid) {
    const uint8_t *from = bits + slot / 8;
    const size_t shift = slot % 8;
    for (size_t byte = 0; byte * 8 < count; byte++) {
        const bool has_next = (byte + 1) * 8 < shift + count;
        const unsigned pair = from[byte] | (has_next ? (unsigned)from[byte + 1] << 8 : 0);
        valid->words[byte / 8] &= ~((uint64_t)(~pair >> shift & 0xff) << byte % 8 * 8);
    }
}

/* Whether the product is just the stored integers, widened. */
static bool takes_integers(const job *work, const kp_arrow_type *type) {
    const kp_type *value_type = &work->field->field.type;
    return type->layout == KP_ARROW_INTEGER && type->width <= sizeof(int64_t) &&
           type->sql.id != DUCKDB_TYPE_BOOLEAN &&
           (work->makes == FIXED_KEYS ? type->sql.id != DUCKDB_TYPE_DATE || type->per_second == 0
                                      : work->makes == VALUES && type->per_second == 0 &&
                                            kp_storage_of(value_type) == KP_IN_NUMBERS);
}

#define CONVERT_EACH(c_type, convert)                               \
    for (size_t row = 0; row < count; row++) {                      \
        c_type stored;                                              \
        memcpy(&stored, data + row * sizeof stored, sizeof stored); \
        numbers[row] = convert(stored);                             \
    }                                                               \
    return numbers

/* `numbers`, once filled, or the array's own buffer when that needs no change. */
static const int64_t *read_numbers(kp_arrow_cell first, size_t count, int64_t *restrict numbers) {
    const kp_arrow_type *type = first.type;
    const char *data = (const char *)first.array->buffers[1] + first.slot * type->width;
    if (type->layout == KP_ARROW_REAL) {
        CONVERT_EACH(double, kp_fixed_from_double);
    }
    switch (type->is_unsigned ? -(int)type->width : (int)type->width) {
    case 1:
        CONVERT_EACH(int8_t, (int64_t));
    case -1:
        CONVERT_EACH(uint8_t, (int64_t));
    case 2:
        CONVERT_EACH(int16_t, (int64_t));
    case -2:
        CONVERT_EACH(uint16_t, (int64_t));
    case 4:
        CONVERT_EACH(int32_t, (int64_t));
    case -4:
        CONVERT_EACH(uint32_t, (int64_t));
    default:
        return (uintptr_t)data % alignof(int64_t) == 0 ? (const void *)data
                                                       : memcpy(numbers, data, count * type->width);
    }
}

/* False when the rows have to be read cell by cell. */
static bool read_in_bulk(job *work, kp_column *column) {
    kp_arrow_cell first;
    if (!find_stretch(work, &first)) {
        return false;
    }
    const kp_arrow_type *type = first.type;
    const bool takes_numbers = takes_integers(work, type) ||
                               (work->makes == FIXED_KEYS && type->sql.id == DUCKDB_TYPE_DOUBLE);
    const bool takes_texts = (work->makes == TEXT_KEYS && !kp_arrow_is_nested(type)) ||
                             (work->makes == DISPLAYS && type->is_text);
    if (!takes_numbers && !takes_texts && work->makes != NULLS) {
        return false;
    }
    const uint8_t *validity = kp_arrow_validity(first.array);
    if (validity != NULL) {
        copy_validity(validity, first.slot, work->count, work->valid);
    } else if (!work->has_null_texts) {
        column->valid = NULL;
    }
    if (takes_numbers) {
        column->numbers = read_numbers(first, work->count, work->numbers);
    }
    work->done = takes_texts ? kp_arrow_texts(work->reader, first, work->count, column, work->texts)
                             : work->count;
    return true;
}

static kp_status declare(job *work, kp_form form, kp_column *column, kp_error *error) {
    const kp_declared_type *declared = work->field->field.declared;
    kp_declared_cells *cells = kp_arena_aligned(&work->reader->arena, sizeof *cells);
    KP_TRY_ALLOC(cells, error);
    work->done = kp_declared_convert(declared, form, column, work->count, cells);
    return work->done == work->count ? KP_OK
                                     : kp_declared_misfit(declared, work->texts[work->done], error);
}

static kp_status fill(job *work, kp_form form, kp_column *column, kp_error *error) {
    kp_arena *arena = &work->reader->arena;
    work->valid = kp_arena_aligned(arena, sizeof *work->valid);
    work->values = kp_arena_aligned(arena, work->count * sizeof *work->values);
    KP_TRY_ALLOC(work->valid && work->values, error);
    kp_mask_fill(work->valid, work->count);
    *column = (kp_column){work->numbers, work->texts, work->values, work->valid->words};
    KP_TRY_ALLOC(read_in_bulk(work, column) || read_each_cell(work), error);
    if (work->reader->fault != NULL) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s", work->reader->fault);
    }
    for (size_t row = 0; work->has_null_texts && row < work->count; row++) {
        if (kp_mask_has(work->valid, row) &&
            kp_is_null_value(work->rows->container, work->texts[row])) {
            kp_mask_remove(work->valid, row);
        }
    }
    return work->field->field.declared != NULL && kp_form_is_typed(form)
               ? declare(work, form, column, error)
               : KP_OK;
}

kp_status kp_arrow_column(kp_arrow_reader *reader, const kp_arrow_rows *rows,
                          kp_selection selection, kp_column *column, kp_error *error) {
    job work = {.reader = reader,
                .rows = rows,
                .field = (const kp_arrow_field *)selection.field,
                .count = rows->batch->count};
    work.has_null_texts =
        rows->container->null_value_count > 0 && kp_arrow_type_decoded(work.field->type)->is_text;
    work.makes = product_for(selection, work.has_null_texts);
    const kp_status status = fill(&work, selection.form, column, error);
    if (status == KP_ERROR_DATA) {
        kp_error_prefix(error, "%s, row %" PRIu64 ", field '%s': ", rows->container->name,
                        kp_batch_row(rows->batch, work.done) + 1, selection.field->name);
    }
    return status;
}
