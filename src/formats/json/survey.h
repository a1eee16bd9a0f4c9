/* Learning a member's spelling and type from all the records, on several threads. */
#ifndef KP_FORMATS_JSON_SURVEY_H
#define KP_FORMATS_JSON_SURVEY_H

#include "source/source.h"

/* Hands the read's consumer every record, as valid JSON in the `texts` of one column. */
typedef kp_status (*kp_json_records_fn)(kp_source *source, const kp_read *read, kp_error *error);

/* Finds the member that a filter's `name` means. `spelling` is NULL when no record has it. */
KP_MUST_CHECK kp_status kp_json_survey(kp_source *source, kp_json_records_fn read_records,
                                       const char *name, const char **spelling, kp_type *type,
                                       kp_error *error);

#endif
