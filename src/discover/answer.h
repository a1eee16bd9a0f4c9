/* What a search for keys found, kept apart from the data. */
#ifndef KP_DISCOVER_ANSWER_H
#define KP_DISCOVER_ANSWER_H

#include "discover/ranking.h"

#include <keyproof/discover.h>

/* Copies the ranked keys and the warnings, and shares `checks`. NULL when out of memory. */
kp_discovery *kp_discovery_new(kp_discovery_summary summary, const kp_trials *trials,
                               const kp_notes *warnings, json_t *checks);

/* The caller frees it. NULL when out of memory. */
char *kp_discovery_json(const kp_discovery *discovery);

#endif
