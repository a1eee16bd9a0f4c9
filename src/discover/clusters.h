/* Which rows of a sample agree on some columns. Rows that agree with no other are dropped, so each
 * further column has fewer rows to look at. */
#ifndef KP_DISCOVER_CLUSTERS_H
#define KP_DISCOVER_CLUSTERS_H

#include "discover/sample.h"

typedef struct kp_clusters kp_clusters;

/* `allowed` rows may break a key. Up to `cache_bytes` keep the clusters of columns that start
 * several combinations. NULL when out of memory. */
kp_clusters *kp_clusters_new(const kp_sample *sample, uint64_t allowed, size_t cache_bytes);

/* Counts the rows that agree with another on all of the columns; once that is more than allowed, it
 * may stop short. False when out of memory. */
KP_MUST_CHECK bool kp_clusters_count(kp_clusters *clusters, const size_t *columns, size_t count,
                                     uint64_t *anomalous);

/* Follows the count of columns that are no key. Adds as many others to them as it can while they
 * stay no key, and makes `difference` the set of the rest: every key has one of those. */
void kp_clusters_difference(kp_clusters *clusters, uint64_t *difference);

/* Accepts NULL. */
void kp_clusters_free(kp_clusters *clusters);

#endif
