/* A private folder that stands for a Delta table under roots. The delta extension opens by name
 * whatever the log lists, so it gets a log that can't change once it is vetted, and links to pins
 * of the other files. */
#ifndef KP_FORMATS_DELTA_MIRROR_H
#define KP_FORMATS_DELTA_MIRROR_H

#include "source/source.h"

typedef struct kp_delta_mirror {
    const char *folder; /* NULL until it is made */
    KP_VECTOR(int) pins;
} kp_delta_mirror;

/* Takes a zeroed one. Remove it even after a failure. */
KP_MUST_CHECK kp_status kp_delta_mirror_make(kp_source *source, kp_delta_mirror *mirror,
                                             kp_error *error);

/* These two put `file` at `place`, which is a path in the mirror. */
KP_MUST_CHECK kp_status kp_delta_mirror_copy(const kp_source *source, const char *file,
                                             const char *place, kp_error *error);
KP_MUST_CHECK kp_status kp_delta_mirror_link(const kp_source *source, kp_delta_mirror *mirror,
                                             const char *file, const char *place, kp_error *error);

void kp_delta_mirror_remove(kp_delta_mirror *mirror);

#endif
