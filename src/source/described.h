/* The doubts that a container's description raises: of its files, and of the order of its columns.
 */
#ifndef KP_SOURCE_DESCRIBED_H
#define KP_SOURCE_DESCRIBED_H

#include "source/source.h"

/* For a source that has just been opened on `container`, which has a description. */
KP_MUST_CHECK kp_status kp_described_apply(kp_source *source, const kp_container *container,
                                           kp_error *error);

#endif
