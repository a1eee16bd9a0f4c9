/* The survey of a CSV column, made by the executors. */
#ifndef KP_SQL_SPARK_SURVEY_H
#define KP_SQL_SPARK_SURVEY_H

#include "expr/survey.h"

KP_MUST_CHECK kp_status kp_spark_survey(kp_source *source, kp_survey *survey, kp_error *error);

#endif
