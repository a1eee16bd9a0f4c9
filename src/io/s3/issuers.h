/* Those that hand out keys for a while: a program, STS, a container's agent and EC2. A message
 * doesn't say who was asked, and holds nothing that was sent or received. */
#ifndef KP_IO_S3_ISSUERS_H
#define KP_IO_S3_ISSUERS_H

#include "io/s3/config.h"
#include "io/s3/signature.h"

typedef struct kp_key_search {
    const kp_aws_config *config;
    kp_http *http;
    kp_arena *arena; /* for the keys */
    kp_error *error;
} kp_key_search;

/* The JSON of a program, of a container's agent or of EC2. */
KP_MUST_CHECK kp_status kp_keys_in_json(kp_text json, kp_arena *arena, kp_aws_keys *keys,
                                        kp_error *error);

/* STS's answer. */
KP_MUST_CHECK kp_status kp_keys_in_xml(kp_text xml, kp_arena *arena, kp_aws_keys *keys,
                                       kp_error *error);

KP_MUST_CHECK kp_status kp_keys_of_command(const kp_key_search *search, const char *command,
                                           kp_aws_keys *keys);

/* All but `arn` may be NULL. */
typedef struct kp_aws_role {
    const char *arn;
    const char *session;
    const char *seconds;
    const char *external_id;
    const char *token_file; /* of a web identity */
} kp_aws_role;

/* Without a web identity, `keys` are at first those that may assume the role. */
KP_MUST_CHECK kp_status kp_keys_of_role(const kp_key_search *search, const kp_aws_role *role,
                                        kp_aws_keys *keys);

KP_MUST_CHECK kp_status kp_keys_of_container(const kp_key_search *search, kp_aws_keys *keys);

/* By IMDSv2. Call it only when the user has asked for that. */
KP_MUST_CHECK kp_status kp_keys_of_instance(const kp_key_search *search, kp_aws_keys *keys);

#endif
