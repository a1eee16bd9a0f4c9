/* A finding as a DataQualityValidationRecord. */
#ifndef KP_WORKFLOW_RECORD_H
#define KP_WORKFLOW_RECORD_H

#include "store/records.h"
#include "workflow/findings.h"

/* Each summary's groupViolationType. */
extern const char *const kp_summary_names[KP_SINGLE_VIOLATION];

/* The texts go in the report's arena. False when out of memory. */
KP_MUST_CHECK bool kp_record_make(const kp_validation *validation, const kp_finding *finding,
                                  const char *job_run_id, kp_record *record);

#endif
