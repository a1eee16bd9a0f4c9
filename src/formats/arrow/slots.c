#include "formats/arrow/slots.h"

#include "base/ascii.h"
#include "base/vector.h"
#include "value/big_decimal.h"
#include "value/calendar.h"
#include "value/print.h"

enum { VIEW_BYTES = 16, LONGEST_INLINED = 12 };

static const kp_arrow_cell null_cell = {0};
static const char stray_index[] = "it points outside its Arrow array; make the table again";

static bool bit_at(const uint8_t *bits, size_t slot) {
    return (bits[slot / 8] >> slot % 8 & 1) != 0;
}

#define LOAD(c_type)                                                                 \
    do {                                                                             \
        c_type number;                                                               \
        memcpy(&number, (const char *)buffer + slot * sizeof number, sizeof number); \
        return (int64_t)number;                                                      \
    } while (0)

static inline int64_t signed_at(const void *buffer, size_t width, size_t slot) {
    switch (width) {
    case 1:
        LOAD(int8_t);
    case 2:
        LOAD(int16_t);
    case 4:
        LOAD(int32_t);
    default:
        LOAD(int64_t);
    }
}

static kp_int128 narrow_at(const kp_arrow_node *node, const kp_arrow_array *array, size_t slot) {
    const int64_t number = signed_at(array->buffers[1], node->width, slot);
    return node->type.is_unsigned
               ? (kp_int128)((uint64_t)number & UINT64_MAX >> (64 - 8 * node->width))
               : number;
}

static kp_arrow_cell in_run(kp_arrow_reader *reader, const kp_arrow_node *node,
                            const kp_arrow_array *array, size_t slot) {
    const kp_arrow_array *ends = array->children[0];
    const size_t run =
        KP_BISECT(at, (size_t)ends->length,
                  narrow_at(node->members, ends, (size_t)ends->offset + at) <= (int64_t)slot);
    return kp_arrow_cell_at(reader, &node->members[1], array->children[1], run);
}

static kp_arrow_cell in_union(kp_arrow_reader *reader, const kp_arrow_node *node,
                              const kp_arrow_array *array, size_t slot) {
    const int64_t code = signed_at(array->buffers[0], 1, slot);
    const size_t index =
        node->layout == KP_ARROW_DENSE_UNION ? (size_t)signed_at(array->buffers[1], 4, slot) : slot;
    for (size_t member = 0; member < node->member_count; member++) {
        if (node->members[member].union_code == code) {
            return kp_arrow_cell_at(reader, &node->members[member], array->children[member], index);
        }
    }
    reader->fault = stray_index;
    return null_cell;
}

kp_arrow_cell kp_arrow_cell_at(kp_arrow_reader *reader, const kp_arrow_node *node,
                               const kp_arrow_array *array, size_t index) {
    if (index >= (size_t)array->length) {
        reader->fault = stray_index;
        return null_cell;
    }
    const size_t slot = (size_t)array->offset + index;
    switch (node->layout) {
    case KP_ARROW_UNKNOWN:
        reader->fault = "its Arrow type is not known; cast it to a string, or leave it out";
        return null_cell;
    case KP_ARROW_NULL:
        return null_cell;
    case KP_ARROW_RUNS:
        return in_run(reader, node, array, slot);
    case KP_ARROW_SPARSE_UNION:
    case KP_ARROW_DENSE_UNION:
        return in_union(reader, node, array, slot);
    default:
        break;
    }
    const uint8_t *validity = kp_arrow_validity(array);
    if (validity != NULL && !bit_at(validity, slot)) {
        return null_cell;
    }
    return node->layout == KP_ARROW_DICTIONARY
               ? kp_arrow_cell_at(reader, node->members, array->dictionary,
                                  (size_t)narrow_at(node, array, slot))
               : (kp_arrow_cell){node, array, slot};
}

kp_arrow_cell kp_arrow_member(kp_arrow_reader *reader, kp_arrow_cell cell, size_t member) {
    return cell.node != NULL ? kp_arrow_cell_at(reader, &cell.node->members[member],
                                                cell.array->children[member], cell.slot)
                             : null_cell;
}

/* The elements of a list, or the entries of a map, as indexes in the array's child. */
typedef struct element_range {
    size_t first;
    size_t count;
} element_range;

static element_range elements_of(kp_arrow_reader *reader, kp_arrow_cell cell) {
    const size_t width = cell.node->width;
    element_range range = {cell.slot * width, width};
    if (cell.node->layout != KP_ARROW_FIXED_LIST) {
        const void *const *buffers = cell.array->buffers;
        range.first = (size_t)signed_at(buffers[1], width, cell.slot);
        range.count = cell.node->layout == KP_ARROW_LIST
                          ? (size_t)signed_at(buffers[1], width, cell.slot + 1) - range.first
                          : (size_t)signed_at(buffers[2], width, cell.slot);
    }
    const size_t length = (size_t)cell.array->children[0]->length;
    if (range.count > 0 && (range.first > length || range.count > length - range.first)) {
        reader->fault = stray_index;
        range.count = 0;
    }
    return range;
}

/* The words that a decimal's precision leaves unused must only repeat its sign. */
static kp_int128 wide_at(kp_arrow_reader *reader, kp_arrow_cell cell) {
    const size_t word_count = cell.node->width / sizeof(int64_t);
    const char *words = (const char *)cell.array->buffers[1] + cell.slot * cell.node->width;
    const size_t used = cell.node->type.precision <= KP_NARROW_PRECISION ? 1 : 2;
    const int64_t sign = signed_at(words, sizeof(int64_t), used - 1) < 0 ? -1 : 0;
    for (size_t word = used; word < word_count; word++) {
        if (signed_at(words, sizeof(int64_t), word) != sign) {
            reader->fault = "it has more digits than its decimal type; cast it to a wider one";
        }
    }
    kp_int128 number = 0;
    memcpy(&number, words, sizeof number);
    return number;
}

static kp_int128 integer_at(kp_arrow_reader *reader, kp_arrow_cell cell) {
    const kp_arrow_node *node = cell.node;
    if (node->layout == KP_ARROW_BITS) {
        return bit_at(cell.array->buffers[1], cell.slot);
    }
    if (node->width > sizeof(int64_t)) {
        return wide_at(reader, cell);
    }
    const kp_int128 number = narrow_at(node, cell.array, cell.slot);
    if (node->type.kind == KP_TYPE_DATE && node->width == sizeof(int64_t)) {
        return kp_floor_divide((int64_t)number, KP_MICROS_PER_DAY / 1000);
    }
    return node->type.kind == KP_TYPE_BOOLEAN ? number != 0 : number;
}

static double real_at(kp_arrow_cell cell) {
    const int64_t bits = signed_at(cell.array->buffers[1], cell.node->width, cell.slot);
    if (cell.node->width == sizeof(double)) {
        return (kp_value){.integer = bits}.real;
    }
    const union {
        int32_t bits;
        float real;
    } single = {(int32_t)bits};
    return cell.node->width == sizeof(float) ? single.real : kp_real_of_half((uint16_t)bits);
}

/* A view is a size, then a short value itself, or else its first bytes, a buffer and an offset. The
 * array's last buffer has the sizes of those that hold values. NULL when the view strays. */
static inline const char *viewed(const kp_arrow_array *array, const char *view, int64_t size) {
    if (size <= LONGEST_INLINED) {
        return view + sizeof(int32_t);
    }
    const size_t buffer = (size_t)signed_at(view, 4, 2);
    const int64_t offset = signed_at(view, 4, 3);
    const size_t last = (size_t)array->buffer_count - 1;
    return buffer < last - 2 && offset >= 0 &&
                   offset + size <= signed_at(array->buffers[last], 8, buffer)
               ? (const char *)array->buffers[2 + buffer] + offset
               : NULL;
}

__attribute__((always_inline)) static inline kp_text bytes_at(kp_arrow_reader *reader,
                                                              const kp_arrow_node *node,
                                                              const kp_arrow_array *array,
                                                              size_t slot) {
    const char *values = array->buffers[1];
    const char *data = NULL;
    int64_t size = (int64_t)node->width;
    if (node->layout == KP_ARROW_BYTES) {
        const int64_t start = signed_at(values, node->width, slot);
        size = signed_at(values, node->width, slot + 1) - start;
        data = size > 0 && start >= 0 ? (const char *)array->buffers[2] + start : NULL;
    } else if (node->layout == KP_ARROW_BYTE_VIEWS) {
        size = signed_at(values + slot * VIEW_BYTES, 4, 0);
        data = size > 0 ? viewed(array, values + slot * VIEW_BYTES, size) : NULL;
    } else if (size > 0) {
        data = values + slot * node->width;
    }
    const kp_text text = {data, (size_t)size};
    if (data == NULL) {
        reader->fault = size != 0 ? stray_index : reader->fault;
    } else if (node->type.kind == KP_TYPE_STRING && !kp_text_is_ascii(text) &&
               kp_text_valid_prefix(text) < text.size) {
        reader->fault = "it is a string that is not UTF-8; decode it, or cast it to binary";
    } else {
        return text;
    }
    return (kp_text){"", 0};
}

static kp_text big_decimal_of(const kp_type *type, kp_text stored, kp_arena *arena) {
    char *bytes = kp_arena_bytes(arena, stored.size + 1);
    if (bytes == NULL) {
        return (kp_text){0};
    }
    bytes[0] = !type->is_unsigned && (stored.data[stored.size - 1] & 0x80) != 0 ? '\xff' : '\0';
    for (size_t at = 0; at < stored.size; at++) {
        bytes[stored.size - at] = stored.data[at];
    }
    return kp_big_trim((kp_text){bytes, stored.size + 1});
}

/* Months alone; or days and milliseconds; or months, days and nanoseconds. */
static kp_value interval_of(kp_text stored) {
    kp_value value = {.decimal = 0};
    memcpy(&value.calendar, stored.data, stored.size);
    if (stored.size == sizeof(int64_t)) {
        return (kp_value){
            .calendar = {0, value.calendar.months, value.calendar.days * INT64_C(1000000)}};
    }
    return value;
}

static bool read_collection(kp_arrow_reader *reader, kp_arrow_cell cell, kp_value *value) {
    const kp_type *type = &cell.node->type;
    const bool is_struct = type->kind == KP_TYPE_STRUCT;
    const element_range range = is_struct ? (element_range){.count = 1} : elements_of(reader, cell);
    kp_value *items = KP_NEW(&reader->space.arena, kp_value, range.count * type->member_count);
    *value = (kp_value){.items = items, .count = range.count * type->member_count};
    bool is_read = items != NULL;
    for (size_t index = 0; is_read && index < range.count; index++) {
        const kp_arrow_cell part =
            is_struct ? cell
                      : kp_arrow_cell_at(reader, cell.node->members, cell.array->children[0],
                                         range.first + index);
        for (size_t member = 0; is_read && member < type->member_count; member++) {
            is_read = kp_arrow_value(
                reader, type->kind == KP_TYPE_ARRAY ? part : kp_arrow_member(reader, part, member),
                &type->members[member], items++);
        }
    }
    return is_read;
}

bool kp_arrow_value(kp_arrow_reader *reader, kp_arrow_cell cell, const kp_type *type,
                    kp_value *value) {
    const kp_arrow_node *node = cell.node;
    *value = (kp_value){.is_null = node == NULL};
    if (node == NULL) {
        return true;
    }
    const kp_type *own = &node->type;
    if (type->kind != own->kind) { /* a union's member */
        const bool is_read = kp_arrow_value(reader, cell, own, value);
        value->text =
            is_read ? kp_printed(own, *value, KP_STYLE_DISPLAY, &reader->space) : (kp_text){0};
        return value->text.data != NULL;
    }
    if (kp_is_collection(*own)) {
        return read_collection(reader, cell, value);
    }
    if (node->layout == KP_ARROW_REAL) {
        value->real = real_at(cell);
    } else if (node->layout <= KP_ARROW_INTEGER && !kp_is_big_decimal(*own)) {
        *value = kp_value_of_number(own, integer_at(reader, cell));
    } else {
        const kp_text bytes = bytes_at(reader, node, cell.array, cell.slot);
        *value = own->kind == KP_TYPE_UUID ? kp_uuid_of(bytes.data)
                 : node->layout == KP_ARROW_INTERVAL
                     ? interval_of(bytes)
                     : (kp_value){.text = kp_is_big_decimal(*own)
                                              ? big_decimal_of(own, bytes, &reader->space.arena)
                                              : bytes};
    }
    return !kp_is_big_decimal(*own) || value->text.data != NULL;
}

size_t kp_arrow_texts(kp_arrow_reader *reader, kp_arrow_cell first, size_t count,
                      const kp_column *column, kp_text *texts) {
    /* Copies, which the compiler knows that no store in the loop changes. */
    const kp_arrow_node node = *first.node;
    const kp_arrow_array array = *first.array;
    for (size_t row = 0; row < count; row++) {
        texts[row] = kp_column_is_null(column, row)
                         ? (kp_text){0}
                         : bytes_at(reader, &node, &array, first.slot + row);
        if (reader->fault != NULL) {
            return row;
        }
    }
    return count;
}
