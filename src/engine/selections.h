/* The columns of a read, each once. A zeroed list is empty. */
#ifndef KP_ENGINE_SELECTIONS_H
#define KP_ENGINE_SELECTIONS_H

#include "base/text_index.h"
#include "source/source.h"

typedef struct kp_selections {
    kp_selection *items;
    size_t count;
    size_t capacity;
    kp_text_index places;
} kp_selections;

/* Sets the selection's `place`, adding it if it is new. False when out of memory. */
KP_MUST_CHECK bool kp_selections_add(kp_selections *selections, kp_selection wanted, size_t *place);

/* KP_NOT_INDEXED when it was never added. */
size_t kp_selections_find(const kp_selections *selections, kp_selection wanted);

void kp_selections_free(kp_selections *selections);

#endif
