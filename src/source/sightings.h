/* Which files gave a read a value, column by column. Where there is no header, only a file that
 * gave none can lack the column. */
#ifndef KP_SOURCE_SIGHTINGS_H
#define KP_SOURCE_SIGHTINGS_H

#include "source/source.h"

#include <stdatomic.h>

typedef struct kp_sightings {
    kp_read read; /* to make in place of the one that is watched */
    const kp_read *watched;
    const kp_source *source;
    atomic_bool *has_value; /* by selection, then file */
} kp_sightings;

/* False when out of memory. */
KP_MUST_CHECK bool kp_sightings_begin(kp_sightings *sightings, const kp_source *source,
                                      const kp_read *read, kp_arena *arena);

/* After the read, makes the set of all rows of the files that gave no value. Free it, even when
 * this gives false for lack of memory. */
KP_MUST_CHECK bool kp_sightings_gaps(const kp_sightings *sightings, size_t selection,
                                     kp_row_set *rows);

#endif
