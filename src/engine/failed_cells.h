/* A failed row's cells as bytes, for their way through the sorter. */
#ifndef KP_ENGINE_FAILED_CELLS_H
#define KP_ENGINE_FAILED_CELLS_H

#include "base/arena.h"
#include "value/value.h"

typedef struct kp_failed_column {
    const kp_type *type;
    kp_storage storage;      /* of that type */
    _Atomic(unsigned) needs; /* of the timestamps that were packed */
} kp_failed_column;

/* Appends the row's cells in the first `count` columns. The first text that equals `key` takes one
 * byte. Any thread may. */
void kp_failed_cells_pack(kp_failed_column *columns, size_t count, const kp_batch *batch,
                          size_t row, kp_text key, kp_buffer *out);

/* The cells point into `packed`, `key` and the arena. False when out of memory. */
KP_MUST_CHECK bool kp_failed_cells_unpack(const kp_failed_column *columns, size_t count,
                                          const char *packed, kp_text key, kp_arena *arena,
                                          kp_value *cells);

#endif
