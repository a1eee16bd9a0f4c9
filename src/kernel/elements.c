#include "kernel/elements.h"

#include "base/nested.h"

bool kp_elements_repeat(kp_elements *elements, kp_text value, bool *repeat) {
    *repeat = false;
    if (!kp_is_nested(value) || kp_item_tag_of(kp_nested_item(value)) != KP_ITEM_ARRAY) {
        return true;
    }
    elements->count = 0;
    for (kp_text rest = kp_item_body(kp_nested_item(value)); rest.size > 0;) {
        if (!KP_PUSH(*elements, kp_item_take(&rest))) {
            return false;
        }
    }
    KP_SORT(*elements, kp_text_order);
    for (size_t index = 1; index < elements->count && !*repeat; index++) {
        *repeat = kp_text_equal(elements->items[index - 1], elements->items[index]);
    }
    return true;
}
