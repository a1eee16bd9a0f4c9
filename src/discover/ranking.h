/* Which keys were meant to be keys, and which checks would guard a table as it is. */
#ifndef KP_DISCOVER_RANKING_H
#define KP_DISCOVER_RANKING_H

#include "discover/trials.h"

#include <jansson.h>

/* Why a column is unlikely to be part of a key. */
enum { KP_DOUBT_NULLS = 1, KP_DOUBT_FRACTIONS = 2, KP_DOUBT_PROSE = 4 };

unsigned kp_column_doubts(const kp_sample_column *column);

/* Puts the most plausible first. */
void kp_keys_rank(kp_trials *trials);

/* An array of the key's names. NULL when out of memory. */
json_t *kp_key_fields(const kp_sample *sample, const kp_key *key);

/* An array of checks that pass on these `rows`, from ranked keys. `coverage` is for those that are
 * only near-keys. NULL when out of memory. */
json_t *kp_suggested_checks(const kp_trials *trials, uint64_t rows, kp_coverage coverage);

#endif
