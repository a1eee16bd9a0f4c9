/* One value of an Arrow array, read in place. Buffers need not be aligned. */
#ifndef KP_FORMATS_ARROW_SLOTS_H
#define KP_FORMATS_ARROW_SLOTS_H

#include "formats/arrow/layout.h"
#include "value/column.h"

/* What one thread reads cells with. A value that breaks Arrow's rules sets `fault` and is read as
 * something harmless, so a reader goes on freely and checks once for each row. */
typedef struct kp_arrow_reader {
    kp_workspace space;
    const char *fault;
} kp_arrow_reader;

/* Dictionaries, runs and unions have been followed to the value itself. */
typedef struct kp_arrow_cell {
    const kp_arrow_node *node; /* NULL for a NULL */
    const kp_arrow_array *array;
    size_t slot; /* in the buffers, so with the array's offset */
} kp_arrow_cell;

kp_arrow_cell kp_arrow_cell_at(kp_arrow_reader *reader, const kp_arrow_node *node,
                               const kp_arrow_array *array, size_t index);

/* A struct's member; that of a NULL is NULL. */
kp_arrow_cell kp_arrow_member(kp_arrow_reader *reader, kp_arrow_cell cell, size_t member);

/* The cell as a value of `type`, which its field has. What it points at lies in the array or in the
 * reader's workspace. False when out of memory. */
KP_MUST_CHECK bool kp_arrow_value(kp_arrow_reader *reader, kp_arrow_cell cell, const kp_type *type,
                                  kp_value *value);

/* Reads `count` slots of strings or binary, from that of `first`, less those that are NULL
 * in `column`. Stops after a fault, and returns how many came before it. */
size_t kp_arrow_texts(kp_arrow_reader *reader, kp_arrow_cell first, size_t count,
                      const kp_column *column, kp_text *texts);

static inline const uint8_t *kp_arrow_validity(const kp_arrow_array *array) {
    return array->null_count != 0 ? array->buffers[0] : NULL;
}

#endif
