/* The reading half of a source whose rows are all in memory. */
#ifndef KP_SOURCE_IN_MEMORY_H
#define KP_SOURCE_IN_MEMORY_H

#include "source/source.h"

/* The first member of such a source's `state`. Rows count on from file to file. */
typedef struct kp_in_memory {
    /* The cell as text in any form, in `arena` if need be; no `data` for NULL. */
    kp_status (*cell)(const kp_source *source, kp_selection selection, size_t row, kp_arena *arena,
                      kp_text *cell, kp_error *error);
    const uint64_t *lines; /* by row, or NULL */
} kp_in_memory;

/* Fails when data of this size is too much to hold. */
KP_MUST_CHECK kp_status kp_in_memory_verify_size(const kp_source *source, size_t bytes,
                                                 kp_error *error);

/* A source method. */
kp_status kp_in_memory_read(kp_source *source, const kp_read *read, kp_error *error);

/* Finds the field, whose values take their type from their use, as those of CSV do. */
kp_status kp_in_memory_find_typed(kp_source *source, const char *name, const kp_field **field,
                                  kp_error *error);

#endif
