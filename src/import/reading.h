/* A container, read as another tool's definition of its table says. */
#ifndef KP_IMPORT_READING_H
#define KP_IMPORT_READING_H

#include "import/table.h"

/* False when its name or its kind tells that no dialect applies to it, as to Parquet. */
bool kp_may_be_text(const kp_container *container);

bool kp_declares_type(const kp_container *container, const char *field);

/* What the container says itself comes first. It is the result when the table adds nothing. NULL
 * when out of memory. */
const kp_container *kp_described_reading(const kp_container *container,
                                         const kp_described_table *table, kp_arena *arena);

#endif
