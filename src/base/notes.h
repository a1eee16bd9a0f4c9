/* A list of different messages, such as a run's warnings. A zeroed list is empty. */
#ifndef KP_BASE_NOTES_H
#define KP_BASE_NOTES_H

#include "base/error.h"
#include "base/text_index.h"
#include "base/vector.h"

typedef struct kp_notes {
    char **items;
    size_t count;
    size_t capacity;
    kp_text_index known;
} kp_notes;

/* Adds the message unless it is there already. False when out of memory. */
KP_MUST_CHECK KP_PRINTF(2, 3) bool kp_notes_add(kp_notes *notes, const char *format, ...);

void kp_notes_free(kp_notes *notes);

#endif
