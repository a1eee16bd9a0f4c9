#include "rules/rules.h"

const kp_rule *const kp_rules[KP_MOST_RULES] = {
    &kp_unique_rule,
    &kp_distinct_count_rule,
    &kp_not_null_rule,
    &kp_exists_in_rule,
};
