/* Arrays, structs and maps as bytes that are equal exactly when the values are.
 *
 *     value = KP_NESTED_MARK item
 *     item  = tag (1 byte), size of the body (4 bytes), body
 *
 * The body of an array or a record is its items, and that of a map its (key, value) records,
 * sorted. No UTF-8 text starts with the mark, so one column can hold both. */
#ifndef KP_VALUE_NESTED_H
#define KP_VALUE_NESTED_H

#include "base/buffer.h"

#define KP_NESTED_MARK '\xff'

typedef enum kp_item_tag {
    KP_ITEM_NULL,
    KP_ITEM_BYTES,
    KP_ITEM_TEXT,
    KP_ITEM_ARRAY,
    KP_ITEM_RECORD,
    KP_ITEM_MAP,
} kp_item_tag;

static inline bool kp_holds_items(kp_item_tag tag) {
    return tag >= KP_ITEM_ARRAY;
}

enum { KP_ITEM_HEAD = 5 };

static inline bool kp_is_nested(kp_text value) {
    return value.size > 0 && value.data[0] == KP_NESTED_MARK;
}

/* The one item of a nested value. */
static inline kp_text kp_nested_item(kp_text value) {
    return (kp_text){value.data + 1, value.size - 1};
}

static inline kp_item_tag kp_item_tag_of(kp_text item) {
    return (kp_item_tag)item.data[0];
}

static inline kp_text kp_item_body(kp_text item) {
    return (kp_text){item.data + KP_ITEM_HEAD, item.size - KP_ITEM_HEAD};
}

/* Takes the first item off a body that is not empty. */
kp_text kp_item_take(kp_text *items);

/* Starts an item, and returns its place for kp_item_end. A body of 4 GB fails the buffer. */
size_t kp_item_begin(kp_buffer *out, kp_item_tag tag);
void kp_item_end(kp_buffer *out, size_t place);

/* Like kp_item_end, with the body's items put in order. */
void kp_item_end_sorted(kp_buffer *out, size_t place);

void kp_item_add(kp_buffer *out, kp_item_tag tag, const void *body, size_t size);

#endif
