/* The paths in a log, which are URI references. */
#ifndef KP_FORMATS_DELTA_PATHS_H
#define KP_FORMATS_DELTA_PATHS_H

#include "formats/lake/storage.h"

/* A relative one starts from `base`. */
KP_MUST_CHECK kp_status kp_delta_address(kp_lake_storage *storage, const char *base,
                                         kp_text reference, const char **address, kp_error *error);

#endif
