/* What writers say of their columns in the footer's keys, where Parquet has no type for it. */
#ifndef KP_FORMATS_PARQUET_HINTS_H
#define KP_FORMATS_PARQUET_HINTS_H

#include "base/arena.h"
#include "value/type.h"

enum { KP_NO_DURATION = 0x7f };

/* Adds a byte for each leaf of ARROW:schema, in a footer of `most` elements: a duration's kp_unit,
 * or KP_NO_DURATION. It adds none for a schema that is malformed. */
void kp_add_duration_units(kp_buffer *units, kp_text arrow_schema, size_t most);

/* Adds the names of GeoParquet's columns of well-known binary, each with a zero byte after it. */
void kp_add_geometry_names(kp_buffer *names, kp_text geo);

#endif
