/* What Unique over time shares with its SQL. */
#ifndef KP_RULES_UNIQUE_PERIODS_H
#define KP_RULES_UNIQUE_PERIODS_H

#include "engine/pushdown_sql.h"

extern const kp_rule_sql kp_unique_periods_sql;

/* Its message has no place yet. */
kp_status kp_refuse_backward_period(const kp_check *check, kp_error *error);

/* For messages. */
typedef struct kp_bound_place {
    const char *field;
    const char *row;
} kp_bound_place;

kp_status kp_refuse_mixed_periods(kp_bound_place number, kp_bound_place instant, kp_error *error);

#endif
