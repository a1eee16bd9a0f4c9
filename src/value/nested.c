#include "value/nested.h"

#include "base/vector.h"

kp_text kp_item_take(kp_text *items) {
    uint32_t size = 0;
    memcpy(&size, items->data + 1, sizeof size);
    const kp_text item = {items->data, (size_t)size + KP_ITEM_HEAD};
    *items = (kp_text){items->data + item.size, items->size - item.size};
    return item;
}

size_t kp_item_begin(kp_buffer *out, kp_item_tag tag) {
    const size_t place = out->size;
    const char head[KP_ITEM_HEAD] = {(char)tag};
    kp_buffer_append(out, head, sizeof head);
    return place;
}

void kp_item_end(kp_buffer *out, size_t place) {
    out->failed = out->failed || out->size - place > UINT32_MAX;
    if (!out->failed) {
        const uint32_t size = (uint32_t)(out->size - place - KP_ITEM_HEAD);
        memcpy(out->data + place + 1, &size, sizeof size);
    }
}

void kp_item_end_sorted(kp_buffer *out, size_t place) {
    kp_item_end(out, place);
    if (out->failed) {
        return;
    }
    char *body = out->data + place + KP_ITEM_HEAD;
    kp_buffer copy = {0};
    KP_VECTOR(kp_text) items = {0};
    kp_buffer_append(&copy, body, out->size - place - KP_ITEM_HEAD);
    for (kp_text rest = kp_buffer_text(&copy); rest.size > 0 && !copy.failed;) {
        copy.failed = !KP_PUSH(items, kp_item_take(&rest));
    }
    KP_SORT(items, kp_text_order);
    for (size_t index = 0; index < items.count; index++) {
        memcpy(body, items.items[index].data, items.items[index].size);
        body += items.items[index].size;
    }
    out->failed = copy.failed;
    free(items.items);
    kp_buffer_free(&copy);
}

void kp_item_add(kp_buffer *out, kp_item_tag tag, const void *body, size_t size) {
    out->failed |= size > UINT32_MAX;
    if (kp_buffer_reserve(out, KP_ITEM_HEAD + size)) {
        char *item = out->data + out->size;
        item[0] = (char)tag;
        memcpy(item + 1, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
        memcpy(item + KP_ITEM_HEAD, size > 0 ? body : "", size);
        out->size += KP_ITEM_HEAD + size;
    }
}
