/* Any column can be read cell by cell. Neighbouring rows of plain numbers or strings, which is
 * where nearly all the time goes, are read in bulk. */
#include "formats/arrow/columns.h"

#include "source/files.h"
#include "source/typed_forms.h"

typedef struct job {
    kp_arrow_reader *reader;
    const kp_arrow_rows *rows;
    const kp_place *place;
    bool needs_values;
    size_t count;
    size_t done; /* rows, up to one that has a fault */
    kp_column_builder values;
} job;

static bool read_each_cell(job *work) {
    kp_arrow_reader *reader = work->reader;
    const kp_arrow_rows *rows = work->rows;
    for (; work->done < work->count; work->done++) {
        kp_arrow_cell cell =
            kp_arrow_cell_at(reader, rows->table, rows->chunk,
                             kp_batch_row(rows->batch, work->done) - rows->chunk_start);
        for (size_t level = 0; level < work->place->depth; level++) {
            cell = kp_arrow_member(reader, cell, work->place->path[level]);
        }
        kp_value value = {.is_null = cell.node == NULL};
        if (work->needs_values && !kp_arrow_value(reader, cell, work->place->type, &value)) {
            return false;
        }
        kp_column_put(&work->values, work->place->type, work->done, value);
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
    for (size_t level = 0; level < work->place->depth; level++) {
        if (first->node->layout != KP_ARROW_STRUCT || kp_arrow_validity(first->array) != NULL) {
            return false;
        }
        const size_t member = work->place->path[level];
        const kp_arrow_array *child = first->array->children[member];
        if (first->slot + work->count > (size_t)child->length) {
            return false;
        }
        *first = (kp_arrow_cell){&first->node->members[member], child,
                                 (size_t)child->offset + first->slot};
    }
    return rows->batch->rows == NULL && first->node->layout >= KP_ARROW_BITS &&
           first->node->layout <= KP_ARROW_STRUCT;
}

/* Arrow's bitmap may start within a byte. */
static void copy_validity(const uint8_t *bits, size_t slot, size_t count, uint64_t *valid) {
    const uint8_t *from = bits + slot / 8;
    const size_t shift = slot % 8;
    for (size_t byte = 0; byte * 8 < count; byte++) {
        const bool has_next = (byte + 1) * 8 < shift + count;
        const unsigned pair = from[byte] | (has_next ? (unsigned)from[byte + 1] << 8 : 0);
        valid[byte / 8] |= (uint64_t)(pair >> shift & 0xff) << byte % 8 * 8;
    }
}

/* Whether its values are just the stored numbers, widened. */
static bool has_plain_numbers(const kp_arrow_node *node) {
    const kp_type *type = &node->type;
    return type->kind == KP_TYPE_DOUBLE ||
           (node->layout == KP_ARROW_INTEGER && kp_storage_of(type) == KP_IN_NUMBERS &&
            type->kind != KP_TYPE_BOOLEAN &&
            node->width <= (type->kind == KP_TYPE_DATE ? sizeof(int32_t) : sizeof(int64_t)));
}

#define CONVERT_EACH(c_type)                                        \
    for (size_t row = 0; row < count; row++) {                      \
        c_type stored;                                              \
        memcpy(&stored, data + row * sizeof stored, sizeof stored); \
        numbers[row] = (int64_t)stored;                             \
    }                                                               \
    return numbers

/* `numbers`, once filled, or the array's own buffer when that needs no change. */
static const int64_t *read_numbers(kp_arrow_cell first, size_t count, int64_t *restrict numbers) {
    const kp_arrow_node *node = first.node;
    const char *data = (const char *)first.array->buffers[1] + first.slot * node->width;
    switch (node->type.is_unsigned ? -(int)node->width : (int)node->width) {
    case 1:
        CONVERT_EACH(int8_t);
    case -1:
        CONVERT_EACH(uint8_t);
    case 2:
        CONVERT_EACH(int16_t);
    case -2:
        CONVERT_EACH(uint16_t);
    case 4:
        CONVERT_EACH(int32_t);
    case -4:
        CONVERT_EACH(uint32_t);
    default:
        return (uintptr_t)data % alignof(int64_t) == 0 ? (const void *)data
                                                       : memcpy(numbers, data, count * node->width);
    }
}

/* False when the rows have to be read cell by cell. */
static bool read_in_bulk(job *work) {
    kp_arrow_cell first;
    if (!find_stretch(work, &first)) {
        return false;
    }
    kp_column_builder *values = &work->values;
    const kp_type_kind kind = first.node->type.kind;
    const bool has_texts = kind == KP_TYPE_STRING || kind == KP_TYPE_BINARY;
    if (work->needs_values && !has_texts && !has_plain_numbers(first.node)) {
        return false;
    }
    const uint8_t *validity = kp_arrow_validity(first.array);
    if (validity != NULL) {
        copy_validity(validity, first.slot, work->count, values->valid);
    } else {
        values->valid = NULL;
    }
    if (work->needs_values && !has_texts) {
        values->column.numbers = read_numbers(first, work->count, values->numbers);
    }
    work->done = work->needs_values && has_texts ? kp_arrow_texts(work->reader, first, work->count,
                                                                  &values->column, values->texts)
                                                 : work->count;
    return true;
}

kp_status kp_arrow_column(kp_arrow_reader *reader, const kp_arrow_rows *rows,
                          kp_selection selection, kp_column *column, kp_error *error) {
    job work = {reader, rows, ((const kp_typed_field *)selection.field)->places,
                kp_form_needs_values(rows->source, selection), .count = rows->batch->count};
    KP_TRY_ALLOC(
        kp_column_begin(&work.values, work.place->type, work.count, &reader->space.arena) &&
            (read_in_bulk(&work) || read_each_cell(&work)),
        error);
    if (reader->fault != NULL) {
        return kp_place_fault(rows->source, kp_batch_row(rows->batch, work.done), selection.field,
                              KP_FAIL(error, KP_ERROR_DATA, "%s", reader->fault), error);
    }
    *column = work.values.column;
    return kp_typed_form(rows->source, selection, NULL, rows->batch, column, &reader->space, error);
}
