/* From a leaf's physical values to those of its type. */
#ifndef KP_FORMATS_PARQUET_LOGICAL_H
#define KP_FORMATS_PARQUET_LOGICAL_H

#include "formats/parquet/encodings.h"

/* Converts the first `count` of what the decoder gave, in place or into the arena, where it leaves
 * room for `room`. `zone` is the calendar's, opened. */
KP_MUST_CHECK kp_status kp_apply_logical_type(const kp_decoder *decoder,
                                              const kp_calendar *calendar, const kp_zone *zone,
                                              size_t count, size_t room, kp_arena *arena,
                                              kp_column_builder *values, kp_error *error);

#endif
