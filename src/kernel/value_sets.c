#include "kernel/value_sets.h"

#include "base/vector.h"
#include "value/nested.h"

static bool make_set(kp_text *value, kp_arena *arena) {
    KP_VECTOR(kp_text) items = {0};
    kp_buffer set = {0};
    for (kp_text rest = kp_item_body(kp_nested_item(*value)); rest.size > 0 && !set.failed;) {
        const kp_text item = kp_item_take(&rest);
        set.failed = kp_item_tag_of(item) != KP_ITEM_NULL && !KP_PUSH(items, item);
    }
    KP_SORT(items, kp_text_order);
    kp_buffer_add_byte(&set, KP_NESTED_MARK);
    const size_t place = kp_item_begin(&set, KP_ITEM_ARRAY);
    size_t count = 0;
    for (size_t index = 0; index < items.count; index++) {
        if (index == 0 || !kp_text_equal(items.items[index - 1], items.items[index])) {
            kp_buffer_append(&set, items.items[index].data, items.items[index].size);
            count++;
        }
    }
    kp_item_end(&set, place);
    value->size = set.size;
    value->data = kp_arena_take(arena, &set);
    const bool is_made = value->data != NULL;
    if (count == 0 || (count == 1 && kp_item_tag_of(items.items[0]) == KP_ITEM_TEXT)) {
        *value = count == 0 ? (kp_text){0} : kp_item_body(items.items[0]);
    }
    free(items.items);
    return is_made;
}

bool kp_arrays_to_sets(kp_column *column, size_t count, const kp_mask *rows, kp_arena *arena) {
    kp_text *texts = kp_arena_aligned(arena, count * sizeof *texts);
    kp_mask *valid = kp_arena_aligned(arena, sizeof *valid);
    if (texts == NULL || valid == NULL) {
        return false;
    }
    kp_mask_fill(valid, count);
    for (size_t row = 0; row < count; row++) {
        texts[row] = !kp_mask_has(rows, row) || kp_column_is_null(column, row) ? (kp_text){0}
                                                                               : column->texts[row];
        if (kp_is_nested(texts[row]) &&
            kp_item_tag_of(kp_nested_item(texts[row])) == KP_ITEM_ARRAY &&
            !make_set(&texts[row], arena)) {
            return false;
        }
        if (texts[row].data == NULL) {
            kp_mask_remove(valid, row);
        }
    }
    column->texts = texts;
    column->valid = valid->words;
    return true;
}
