/* A hash table from text to a number. A zeroed one is empty, and compares bytes. It keeps the
 * texts' addresses, so they must not move. Any number of threads may look up while none adds. */
#ifndef KP_BASE_TEXT_INDEX_H
#define KP_BASE_TEXT_INDEX_H

#include "base/text.h"

#include <stdint.h>

#define KP_NOT_INDEXED SIZE_MAX

/* Another meaning of "the same text". Equal texts must have one hash. */
typedef struct kp_collation {
    uint64_t (*hash)(kp_text text, uint64_t seed);
    bool (*equal)(kp_text a, kp_text b);
} kp_collation;

typedef struct kp_text_index {
    const kp_collation *collation; /* or NULL; set it before adding */
    struct kp_text_slot *slots;
    size_t slot_count;
    size_t count;
    uint64_t seed;
} kp_text_index;

/* Texts are the same when they have one address and size. Their bytes are never read, so any object
 * can be a key, with a small number to tell its uses apart. */
extern const kp_collation kp_address_collation;

static inline kp_text kp_address_key(const void *object, size_t use) {
    return (kp_text){object, use};
}

/* KP_NOT_INDEXED when it lacks the text. */
size_t kp_text_index_find(const kp_text_index *index, kp_text text);

/* Where the text's number is, until the next call. A new text is added, with KP_NOT_INDEXED for the
 * caller to replace. NULL when out of memory. */
size_t *kp_text_index_at(kp_text_index *index, kp_text text);

/* Gives the text this number, unless it has one. False when out of memory. */
bool kp_text_index_add(kp_text_index *index, kp_text text, size_t number);

void kp_text_index_free(kp_text_index *index);

#endif
