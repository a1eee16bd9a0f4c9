/* Cells as keys, whose bits are equal exactly when the values are. */
#include "formats/arrow/forms.h"
#include "value/nested.h"

int64_t kp_arrow_fixed_key(kp_arrow_reader *reader, kp_arrow_cell cell) {
    return cell.type->layout == KP_ARROW_REAL ? kp_fixed_from_double(kp_arrow_real(cell))
                                              : (int64_t)kp_arrow_integer(reader, cell);
}

static void add_item(kp_arrow_reader *reader, kp_arrow_cell cell) {
    kp_buffer *out = &reader->scratch;
    const kp_arrow_type *type = cell.type;
    if (type == NULL) {
        kp_item_add(out, KP_ITEM_NULL, NULL, 0);
    } else if (type->layout == KP_ARROW_STRUCT) {
        const size_t place = kp_item_begin(out, KP_ITEM_RECORD);
        for (size_t member = 0; member < type->member_count; member++) {
            add_item(reader, kp_arrow_member(reader, cell, member));
        }
        kp_item_end(out, place);
    } else if (kp_arrow_is_nested(type)) {
        const bool is_map = type->sql.id == DUCKDB_TYPE_MAP;
        const kp_arrow_range range = kp_arrow_elements(reader, cell);
        const size_t place = kp_item_begin(out, is_map ? KP_ITEM_MAP : KP_ITEM_ARRAY);
        for (size_t index = 0; index < range.count; index++) {
            add_item(reader, kp_arrow_element(reader, cell, range.first + index));
        }
        (is_map ? kp_item_end_sorted : kp_item_end)(out, place);
    } else if (kp_arrow_type_kind(type) == KP_KIND_FIXED) {
        const int64_t bits = kp_arrow_fixed_key(reader, cell);
        kp_item_add(out, KP_ITEM_BYTES, &bits, sizeof bits);
    } else {
        const kp_text bytes = kp_arrow_bytes(reader, cell);
        kp_item_add(out, type->is_text ? KP_ITEM_TEXT : KP_ITEM_BYTES, bytes.data, bytes.size);
    }
}

kp_text kp_arrow_text_key(kp_arrow_reader *reader, kp_arrow_cell cell) {
    if (!kp_arrow_is_nested(cell.type)) {
        return kp_arrow_bytes(reader, cell);
    }
    kp_buffer_add_byte(&reader->scratch, KP_NESTED_MARK);
    add_item(reader, cell);
    return kp_arrow_keep_scratch(reader);
}
