#include "kernel/elements.h"

#include "value/nested.h"
#include "value/take.h"

static bool any_repeats(kp_elements *elements) {
    KP_SORT(*elements, kp_text_order);
    for (size_t index = 1; index < elements->count; index++) {
        if (kp_text_equal(elements->items[index - 1], elements->items[index])) {
            return true;
        }
    }
    return false;
}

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
    *repeat = any_repeats(elements);
    return true;
}

static kp_text without_marks(kp_text piece) {
    static const char marks[] = " \t\r\n\"'[]{}()";
    while (piece.size > 0 && kp_is_one_of(piece.data[0], marks)) {
        kp_skip(&piece, 1);
    }
    while (piece.size > 0 && kp_is_one_of(piece.data[piece.size - 1], marks)) {
        piece.size--;
    }
    return piece;
}

bool kp_list_repeats(kp_elements *elements, kp_text value, bool *repeat) {
    if (value.data == NULL || kp_is_nested(value)) {
        return kp_elements_repeat(elements, value, repeat);
    }
    elements->count = 0;
    for (size_t start = 0, end = 0; end <= value.size; end++) {
        if (end == value.size || kp_is_one_of(value.data[end], ",;|")) {
            if (!KP_PUSH(*elements, without_marks((kp_text){value.data + start, end - start}))) {
                return false;
            }
            start = end + 1;
        }
    }
    *repeat = any_repeats(elements);
    return true;
}
