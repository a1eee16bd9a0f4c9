/* What a run has to report: the largest duplicated values with their instances, and summaries. */
#ifndef KP_WORKFLOW_FINDINGS_H
#define KP_WORKFLOW_FINDINGS_H

#include "workflow/validation.h"

enum { KP_MOST_VALUES = 100, KP_MOST_INSTANCES = 100 };

typedef enum kp_finding_type {
    KP_VALUE_OVERFLOW,
    KP_GLOBAL_OVERFLOW,
    KP_PASS,
    KP_SINGLE_VIOLATION, /* the others are summaries */
} kp_finding_type;

/* Rows with one focus node are one instance. */
typedef struct kp_instance {
    const char *focus_node;
    const char *space;
    const char *external_id;
    size_t row_count;
    int64_t updated; /* epoch milliseconds */
    bool lacks_time;
    uint64_t content;         /* a hash of its rows, when it lacks a time */
    uint64_t misread_content; /* likewise of the cells that the first release saw */
} kp_instance;

typedef struct kp_finding {
    kp_finding_type type;
    size_t rule;
    const char *value;           /* as JSON; NULL for a summary of the whole rule */
    uint64_t count;              /* the instances that hold it; else the values left out */
    const kp_instance *instance; /* only for a single violation */
} kp_finding;

typedef KP_VECTOR(kp_finding) kp_findings;

/* Fetches instances for a validation that has counted with both limits as its options. All texts go
 * in the report's arena. */
KP_MUST_CHECK kp_status kp_findings_gather(kp_validation *validation, kp_findings *findings,
                                           kp_error *error);

#endif
