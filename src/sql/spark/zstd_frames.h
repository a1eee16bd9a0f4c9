/* Spark's zstd reader ends without an error when a short last frame is cut, and so drops rows. */
#ifndef KP_SQL_SPARK_ZSTD_FRAMES_H
#define KP_SQL_SPARK_ZSTD_FRAMES_H

#include "base/error.h"

/* An error if Spark would unpack the file as zstd, unless it is seen to end with a whole frame. */
KP_MUST_CHECK kp_status kp_spark_verify_zstd_frames(const char *name, bool is_address,
                                                    kp_error *error);

#endif
