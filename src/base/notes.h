/* A list of different messages, such as a run's warnings. A zeroed list is empty. */
#ifndef KP_BASE_NOTES_H
#define KP_BASE_NOTES_H

#include "base/error.h"
#include "base/vector.h"

typedef KP_VECTOR(char *) kp_notes;

/* Adds the message unless it is there already. False when out of memory. */
KP_MUST_CHECK KP_PRINTF(2, 3) bool kp_notes_add(kp_notes *notes, const char *format, ...);

void kp_notes_free(kp_notes *notes);

#endif
