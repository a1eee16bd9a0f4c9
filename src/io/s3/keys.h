/* Finding keys where AWS's tools look, in this order: the environment, the profile, a web identity
 * and a container's agent. Unlike them, it asks EC2 only when the user says so. */
#ifndef KP_IO_S3_KEYS_H
#define KP_IO_S3_KEYS_H

#include "io/s3/issuers.h"

/* The keys have no `id` when there are none. The first place that should have some must. */
KP_MUST_CHECK kp_status kp_keys_find(const kp_key_search *search, kp_aws_keys *keys);

#endif
