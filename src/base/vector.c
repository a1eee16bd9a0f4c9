#include "base/vector.h"

#include <string.h>

bool kp_vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    const size_t doubled = KP_MAX(*capacity * 2, 8);
    const size_t grown = KP_MAX(wanted, doubled);
    void *memory = NULL;
    memcpy(&memory, items, sizeof memory);
    memory = reallocarray(memory, grown, item_size);
    if (memory == NULL) {
        return false;
    }
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return true;
}
