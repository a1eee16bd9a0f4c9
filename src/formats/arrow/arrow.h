#ifndef KP_FORMATS_ARROW_ARROW_H
#define KP_FORMATS_ARROW_ARROW_H

#include "source/source.h"

/* Opens a source on the container's `arrow`. */
KP_MUST_CHECK kp_status kp_arrow_open(kp_source *source, kp_error *error);

#endif
