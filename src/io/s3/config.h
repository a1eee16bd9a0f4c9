/* What the environment and AWS's two files, `config` and `credentials`, say. */
#ifndef KP_IO_S3_CONFIG_H
#define KP_IO_S3_CONFIG_H

#include "base/arena.h"
#include "base/vector.h"

typedef struct kp_aws_setting {
    const char *kind; /* of its section: "profile" or "services" */
    const char *section;
    const char *name; /* in lower case; "s3.x" for one below `s3 =`; empty for the section itself */
    const char *value;
} kp_aws_setting;

/* Starts zeroed. Free `settings.items` at the end. */
typedef struct kp_aws_config {
    KP_VECTOR(kp_aws_setting) settings; /* a later one overrules */
    const char *profile;                /* the chosen one */
} kp_aws_config;

/* A file that is not there has no settings. */
KP_MUST_CHECK kp_status kp_aws_config_read(kp_aws_config *config, kp_arena *arena, kp_error *error);

/* Adds a file's settings. A message starts with the line's number, and quotes nothing. */
KP_MUST_CHECK kp_status kp_aws_config_parse(kp_aws_config *config, kp_text text,
                                            bool is_credentials, kp_arena *arena, kp_error *error);

bool kp_aws_has_profile(const kp_aws_config *config, const char *profile);

/* NULL when the profile lacks it, or it is empty. */
const char *kp_aws_profile_get(const kp_aws_config *config, const char *profile, const char *name);

/* The variable, else that setting of the chosen profile, else NULL. */
const char *kp_aws_option(const kp_aws_config *config, const char *variable, const char *name);

const char *kp_aws_region(const kp_aws_config *config);

/* Where the user says that "s3" or "sts" is, or NULL. `variable` is that service's own. */
const char *kp_aws_endpoint(const kp_aws_config *config, const char *service, const char *variable);

#endif
