/* The profile of a CSV column, made by the executors. */
#ifndef KP_SQL_SPARK_PROFILE_H
#define KP_SQL_SPARK_PROFILE_H

#include "expr/profile.h"

KP_MUST_CHECK kp_status kp_spark_profile(kp_source *source, kp_profile *profile, kp_error *error);

#endif
