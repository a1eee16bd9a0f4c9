#include "io/s3/keys.h"

#include "base/environment.h"

#include <strings.h>

enum { LONGEST_CHAIN = 16 };

static bool is_on(const char *variable) {
    const char *value = kp_variable(variable);
    return value != NULL && (strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0);
}

static kp_status from(const char *issuer, kp_status status, kp_error *error) {
    if (status != KP_OK && status != KP_ERROR_CANCELLED) {
        kp_error_prefix(error, "can't get keys from %s: ", issuer);
    }
    return status;
}

static kp_status of_environment(kp_aws_keys *keys, kp_error *error) {
    *keys = (kp_aws_keys){kp_variable("AWS_ACCESS_KEY_ID"), kp_variable("AWS_SECRET_ACCESS_KEY"),
                          kp_variable("AWS_SESSION_TOKEN"), 0};
    return (keys->id == NULL) == (keys->secret == NULL)
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE,
                         "only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set; set "
                         "both, or neither");
}

static kp_status of_container(const kp_key_search *search, kp_aws_keys *keys) {
    return from("the container's endpoint", kp_keys_of_container(search, keys), search->error);
}

static kp_status of_instance(const kp_key_search *search, kp_aws_keys *keys) {
    return from("EC2's metadata service", kp_keys_of_instance(search, keys), search->error);
}

static kp_status of_role(const kp_key_search *search, const kp_aws_role *role, kp_aws_keys *keys) {
    return from("STS", kp_keys_of_role(search, role, keys), search->error);
}

/* What a profile's `credential_source` names. */
static kp_status of_source(const kp_key_search *search, const char *source, kp_aws_keys *keys) {
    if (strcasecmp(source, "Environment") == 0) {
        return of_environment(keys, search->error);
    }
    if (strcasecmp(source, "EcsContainer") == 0) {
        return of_container(search, keys);
    }
    return strcasecmp(source, "Ec2InstanceMetadata") == 0
               ? of_instance(search, keys)
               : KP_FAIL(search->error, KP_ERROR_USAGE,
                         "a profile's credential_source is not Environment, EcsContainer or "
                         "Ec2InstanceMetadata; correct it");
}

static kp_status refuse_login(const char *profile, const char *what, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "the profile '%s' signs in with %s, which takes AWS's own command; first run "
                   "eval \"$(aws configure export-credentials --profile %s --format env)\", or for "
                   "a public bucket set KEYPROOF_S3_UNSIGNED=1",
                   profile, what, profile);
}

static kp_status of_profile(const kp_key_search *search, const char *profile, size_t depth,
                            kp_aws_keys *keys);

static kp_status of_profiles_role(const kp_key_search *search, const char *profile, size_t depth,
                                  kp_aws_keys *keys) {
    const kp_aws_config *config = search->config;
    const kp_aws_role role = {kp_aws_profile_get(config, profile, "role_arn"),
                              kp_aws_profile_get(config, profile, "role_session_name"),
                              kp_aws_profile_get(config, profile, "duration_seconds"),
                              kp_aws_profile_get(config, profile, "external_id"),
                              kp_aws_profile_get(config, profile, "web_identity_token_file")};
    const char *parent = kp_aws_profile_get(config, profile, "source_profile");
    const char *source = kp_aws_profile_get(config, profile, "credential_source");
    if (role.token_file != NULL) {
        return of_role(search, &role, keys);
    }
    if (kp_aws_profile_get(config, profile, "mfa_serial") != NULL) {
        return refuse_login(config->profile, "an MFA code", search->error);
    }
    if (depth == LONGEST_CHAIN) {
        return KP_FAIL(search->error, KP_ERROR_USAGE,
                       "the source_profile of '%s' leads round in a circle; end it at a profile "
                       "with keys",
                       config->profile);
    }
    KP_TRY(parent != NULL   ? of_profile(search, parent, depth + 1, keys)
           : source != NULL ? of_source(search, source, keys)
                            : KP_OK);
    return keys->id != NULL
               ? of_role(search, &role, keys)
               : KP_FAIL(search->error, KP_ERROR_USAGE,
                         "the profile '%s' has no keys with which to assume its role; give it a "
                         "source_profile, a credential_source or a web_identity_token_file",
                         profile);
}

/* `depth` counts the profiles that have led to it. Only the first prefers its role to its keys. */
static kp_status of_profile(const kp_key_search *search, const char *profile, size_t depth,
                            kp_aws_keys *keys) {
    const kp_aws_config *config = search->config;
    if (!kp_aws_has_profile(config, profile) && strcmp(profile, "default") != 0) {
        return KP_FAIL(search->error, KP_ERROR_USAGE,
                       "AWS's config and credentials files have no profile '%s'; correct %s",
                       profile, depth > 0 ? "source_profile" : "AWS_PROFILE");
    }
    const kp_aws_keys own = {kp_aws_profile_get(config, profile, "aws_access_key_id"),
                             kp_aws_profile_get(config, profile, "aws_secret_access_key"),
                             kp_aws_profile_get(config, profile, "aws_session_token"), 0};
    if (kp_aws_profile_get(config, profile, "role_arn") != NULL && (depth == 0 || own.id == NULL)) {
        return of_profiles_role(search, profile, depth, keys);
    }
    if ((own.id == NULL) != (own.secret == NULL)) {
        return KP_FAIL(search->error, KP_ERROR_USAGE,
                       "the profile '%s' has only one of aws_access_key_id and "
                       "aws_secret_access_key; give both",
                       profile);
    }
    *keys = own;
    if (own.id != NULL) {
        return KP_OK;
    }
    const char *command = kp_aws_profile_get(config, profile, "credential_process");
    if (command != NULL) {
        return from("the profile's credential_process", kp_keys_of_command(search, command, keys),
                    search->error);
    }
    if (kp_aws_profile_get(config, profile, "sso_session") != NULL ||
        kp_aws_profile_get(config, profile, "sso_start_url") != NULL ||
        kp_aws_profile_get(config, profile, "login_session") != NULL) {
        return refuse_login(config->profile, "SSO or a browser", search->error);
    }
    const char *source = kp_aws_profile_get(config, profile, "credential_source");
    return source != NULL ? of_source(search, source, keys) : KP_OK;
}

static kp_status of_web_identity(const kp_key_search *search, const char *file, kp_aws_keys *keys) {
    const kp_aws_role role = {.arn = kp_variable("AWS_ROLE_ARN"),
                              .session = kp_variable("AWS_ROLE_SESSION_NAME"),
                              .token_file = file};
    return role.arn != NULL ? of_role(search, &role, keys)
                            : KP_FAIL(search->error, KP_ERROR_USAGE,
                                      "AWS_WEB_IDENTITY_TOKEN_FILE is set without AWS_ROLE_ARN; "
                                      "set both, or neither");
}

kp_status kp_keys_find(const kp_key_search *search, kp_aws_keys *keys) {
    *keys = (kp_aws_keys){0};
    if (is_on("KEYPROOF_S3_UNSIGNED")) {
        return KP_OK;
    }
    KP_TRY(of_environment(keys, search->error));
    KP_TRY(keys->id == NULL ? of_profile(search, search->config->profile, 0, keys) : KP_OK);
    if (keys->id != NULL) {
        return KP_OK;
    }
    const char *file = kp_variable("AWS_WEB_IDENTITY_TOKEN_FILE");
    if (file != NULL) {
        return of_web_identity(search, file, keys);
    }
    if (kp_variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != NULL ||
        kp_variable("AWS_CONTAINER_CREDENTIALS_FULL_URI") != NULL) {
        return of_container(search, keys);
    }
    return is_on("KEYPROOF_EC2_ROLE") ? of_instance(search, keys) : KP_OK;
}
