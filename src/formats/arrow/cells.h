/* One value of an Arrow array, read in place. Buffers need not be aligned. */
#ifndef KP_FORMATS_ARROW_CELLS_H
#define KP_FORMATS_ARROW_CELLS_H

#include "formats/arrow/types.h"
#include "value/value.h"

/* What one thread reads cells with. A value that breaks Arrow's rules sets `fault` and is read as
 * something harmless, so a reader goes on freely and checks once for each row. */
typedef struct kp_arrow_reader {
    kp_arena arena;
    kp_buffer scratch;
    const char *fault;
} kp_arrow_reader;

/* Dictionaries, runs and unions have been followed to the value itself. */
typedef struct kp_arrow_cell {
    const kp_arrow_type *type; /* NULL for a NULL */
    const kp_arrow_array *array;
    size_t slot; /* in the buffers, so with the array's offset */
} kp_arrow_cell;

kp_arrow_cell kp_arrow_cell_at(kp_arrow_reader *reader, const kp_arrow_type *type,
                               const kp_arrow_array *array, size_t index);

/* A struct's member; that of a NULL is NULL. */
kp_arrow_cell kp_arrow_member(kp_arrow_reader *reader, kp_arrow_cell cell, size_t member);

/* The elements of a list, or the entries of a map, as indexes in the array's child. */
typedef struct kp_arrow_range {
    size_t first;
    size_t count;
} kp_arrow_range;

kp_arrow_range kp_arrow_elements(kp_arrow_reader *reader, kp_arrow_cell cell);

static inline kp_arrow_cell kp_arrow_element(kp_arrow_reader *reader, kp_arrow_cell cell,
                                             size_t index) {
    return kp_arrow_cell_at(reader, cell.type->members, cell.array->children[0], index);
}

/* A boolean as 0 or 1, a date in days, and any other integer of up to 38 digits as it is stored. */
kp_int128 kp_arrow_integer(kp_arrow_reader *reader, kp_arrow_cell cell);

double kp_arrow_real(kp_arrow_cell cell);

/* Of a string, which is checked to be UTF-8, of binary, or of any type of a fixed width. */
kp_text kp_arrow_bytes(kp_arrow_reader *reader, kp_arrow_cell cell);

/* Likewise for `count` slots of strings or binary, from that of `first`, less those that are NULL
 * in `column`. Stops after a fault, and returns how many came before it. */
size_t kp_arrow_texts(kp_arrow_reader *reader, kp_arrow_cell first, size_t count,
                      const kp_column *column, kp_text *texts);

static inline const uint8_t *kp_arrow_validity(const kp_arrow_array *array) {
    return array->null_count != 0 ? array->buffers[0] : NULL;
}

static inline int64_t kp_floor_divide(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

enum { KP_SECONDS_IN_A_DAY = 86400 };

#endif
