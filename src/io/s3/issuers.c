#include "io/s3/issuers.h"

#include "base/environment.h"
#include "io/command.h"
#include "io/file_text.h"
#include "io/s3/endpoints.h"
#include "io/s3/xml.h"
#include "io/url.h"

#include <jansson.h>
#include <strings.h>
#include <time.h>

enum { LONGEST_ANSWER = 1 << 20, AGENT_SECONDS = 5 };

/* Such as 2026-01-31T12:00:00.5Z, or with an offset. */
static bool read_moment(const char *text, int64_t *seconds) {
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    rest = rest != NULL && *rest != '\0' ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
    rest = rest != NULL ? rest + strspn(rest, ".0123456789") : NULL;
    rest = rest != NULL && *rest != '\0' && strcmp(rest, "UTC") != 0 ? strptime(rest, "%z", &parts)
                                                                     : rest;
    const long offset = parts.tm_gmtoff;
    *seconds = (int64_t)timegm(&parts) - offset;
    return rest != NULL;
}

static kp_status finish(kp_aws_keys *keys, const char *expiry, kp_error *error) {
    keys->expiry = 0;
    if (keys->id == NULL || keys->secret == NULL || keys->id[0] == '\0' ||
        (expiry != NULL && !read_moment(expiry, &keys->expiry))) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "its answer lacks AccessKeyId or SecretAccessKey, or has an Expiration that "
                       "is no time; check that AWS's own tools can use it");
    }
    keys->token = keys->token != NULL && keys->token[0] != '\0' ? keys->token : NULL;
    return KP_OK;
}

/* False when out of memory. */
static bool take_member(const json_t *object, const char *name, kp_arena *arena,
                        const char **value) {
    const char *text = json_string_value(json_object_get(object, name));
    return text == NULL || text[0] == '\0' || (*value = kp_arena_string(arena, text)) != NULL;
}

kp_status kp_keys_in_json(kp_text json, kp_arena *arena, kp_aws_keys *keys, kp_error *error) {
    json_t *object = json_loadb(json.data, json.size, 0, NULL);
    const char *expiry = NULL;
    *keys = (kp_aws_keys){0};
    const bool is_whole = take_member(object, "AccessKeyId", arena, &keys->id) &&
                          take_member(object, "SecretAccessKey", arena, &keys->secret) &&
                          take_member(object, "Token", arena, &keys->token) &&
                          take_member(object, "SessionToken", arena, &keys->token) &&
                          take_member(object, "Expiration", arena, &expiry);
    json_decref(object);
    KP_TRY_ALLOC(is_whole, error);
    return finish(keys, expiry, error);
}

kp_status kp_keys_in_xml(kp_text xml, kp_arena *arena, kp_aws_keys *keys, kp_error *error) {
    keys->id = kp_aws_xml_find(xml, "/Credentials/AccessKeyId", arena);
    keys->secret = kp_aws_xml_find(xml, "/Credentials/SecretAccessKey", arena);
    keys->token = kp_aws_xml_find(xml, "/Credentials/SessionToken", arena);
    const char *expiry = kp_aws_xml_find(xml, "/Credentials/Expiration", arena);
    return finish(keys, expiry != NULL ? expiry : "", error);
}

kp_status kp_keys_of_command(const kp_key_search *search, const char *command, kp_aws_keys *keys) {
    kp_buffer output = {.most = LONGEST_ANSWER};
    kp_status status =
        kp_command_output(command, kp_http_poll_of(search->http), &output, search->error);
    if (status == KP_OK) {
        status = kp_keys_in_json(kp_buffer_text(&output), search->arena, keys, search->error);
    }
    kp_buffer_free(&output);
    return status;
}

static kp_status ask(const kp_key_search *search, kp_http_request request, const char *remedy,
                     kp_text *answer) {
    request.most_bytes = LONGEST_ANSWER;
    request.ignores_redirects = true;
    request.authorities = kp_aws_option(search->config, "AWS_CA_BUNDLE", "ca_bundle");
    int status = 0;
    KP_TRY(kp_http_fetch(search->http, &request, search->arena, &status, answer, search->error));
    const kp_aws_code code = kp_aws_code_in(*answer);
    return status == 200 ? KP_OK
                         : KP_FAIL(search->error, KP_ERROR_SYSTEM, "it answered %d%s%s; %s", status,
                                   code.text[0] != '\0' ? " " : "", code.text, remedy);
}

/* It is read afresh each time, since its owner replaces it before it expires. */
static kp_status read_token(const kp_key_search *search, const char *file, const char **token) {
    kp_text text;
    KP_TRY(kp_file_text(file, 1, search->arena, &text, search->error));
    *token = kp_arena_text(search->arena, kp_text_trim(text));
    KP_TRY_ALLOC(*token, search->error);
    return KP_OK;
}

static const char *role_form(const kp_aws_role *role, const char *token, kp_arena *arena) {
    const char *const fields[][2] = {
        {"RoleArn", role->arn},
        {"RoleSessionName", role->session != NULL ? role->session : "keyproof"},
        {"DurationSeconds", role->seconds},
        {"ExternalId", token == NULL ? role->external_id : NULL},
        {"WebIdentityToken", token}};
    kp_buffer form = {0};
    kp_buffer_printf(&form, "Action=AssumeRole%s&Version=2011-06-15",
                     token != NULL ? "WithWebIdentity" : "");
    for (size_t index = 0; index < KP_COUNT(fields); index++) {
        if (fields[index][1] != NULL) {
            kp_buffer_printf(&form, "&%s=", fields[index][0]);
            kp_url_add_escaped(&form, kp_text_of(fields[index][1]), "");
        }
    }
    return kp_arena_take(arena, &form);
}

kp_status kp_keys_of_role(const kp_key_search *search, const kp_aws_role *role, kp_aws_keys *keys) {
    kp_arena *arena = search->arena;
    const char *token = NULL;
    KP_TRY(role->token_file != NULL ? read_token(search, role->token_file, &token) : KP_OK);
    const char *region = kp_aws_region(search->config);
    const char *url = kp_aws_endpoint(search->config, "sts", "AWS_ENDPOINT_URL_STS");
    url = url != NULL ? url : kp_aws_usual_endpoint("sts", region, arena);
    KP_TRY_ALLOC(url, search->error);
    KP_TRY(kp_endpoint_read(url, "AWS_ENDPOINT_URL_STS, or what stands for it,", arena, &url,
                            search->error));
    url = kp_arena_printf(arena, "%s/", url);
    const char *form = role_form(role, token, arena);
    KP_TRY_ALLOC(url != NULL && form != NULL, search->error);
    const kp_signing signing = {keys, region, "sts", url, kp_text_of(form)};
    kp_http_headers headers = {0};
    const bool is_ready =
        (token != NULL || kp_aws_sign(&signing, &headers, arena)) && KP_PUSH(headers, NULL);
    const kp_http_request request = {.url = url, .headers = headers.items, .body = signing.body};
    kp_text answer;
    const kp_status status =
        is_ready ? ask(search, request, "check the role's name, and whom it trusts", &answer)
                 : KP_FAIL_MEMORY(search->error);
    free((void *)headers.items);
    KP_TRY(status);
    return kp_keys_in_xml(answer, arena, keys, search->error);
}

/* An agent is on this machine, and answers at once or never. `header` may be NULL. */
static kp_status ask_agent(const kp_key_search *search, const char *method, const char *url,
                           const char *header, kp_text *answer) {
    KP_TRY_ALLOC(url, search->error);
    const kp_http_request request = {.url = url,
                                     .headers = (const char *[]){header, NULL},
                                     .body = {method != NULL ? "" : NULL, 0},
                                     .method = method,
                                     .ignores_proxies = true,
                                     .most_attempts = 4,
                                     .most_seconds = AGENT_SECONDS};
    return ask(search, request, "check that it has a role to give", answer);
}

kp_status kp_keys_of_container(const kp_key_search *search, kp_aws_keys *keys) {
    const char *url = NULL;
    KP_TRY(kp_container_keys_url(kp_variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"),
                                 kp_variable("AWS_CONTAINER_CREDENTIALS_FULL_URI"), search->arena,
                                 &url, search->error));
    const char *token = kp_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN");
    const char *file = kp_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    KP_TRY(file != NULL ? read_token(search, file, &token) : KP_OK);
    const char *header =
        token != NULL ? kp_arena_printf(search->arena, "Authorization: %s", token) : NULL;
    KP_TRY_ALLOC(token == NULL || header != NULL, search->error);
    kp_text answer;
    KP_TRY(ask_agent(search, NULL, url, header, &answer));
    return kp_keys_in_json(answer, search->arena, keys, search->error);
}

kp_status kp_keys_of_instance(const kp_key_search *search, kp_aws_keys *keys) {
    kp_arena *arena = search->arena;
    const char *is_disabled = kp_variable("AWS_EC2_METADATA_DISABLED");
    if (is_disabled != NULL && strcasecmp(is_disabled, "true") == 0) {
        return KP_FAIL(search->error, KP_ERROR_USAGE,
                       "AWS_EC2_METADATA_DISABLED forbids it; unset that");
    }
    const char *url = kp_aws_option(search->config, "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                                    "ec2_metadata_service_endpoint");
    KP_TRY(kp_endpoint_read(url != NULL ? url : "http://169.254.169.254",
                            "AWS_EC2_METADATA_SERVICE_ENDPOINT", arena, &url, search->error));
    kp_text answer;
    KP_TRY(ask_agent(search, "PUT", kp_arena_printf(arena, "%s/latest/api/token", url),
                     "X-aws-ec2-metadata-token-ttl-seconds: 300", &answer));
    const char *header = kp_arena_printf(arena, "X-aws-ec2-metadata-token: %.*s",
                                         (int)strcspn(answer.data, "\r\n"), answer.data);
    const char *roles =
        kp_arena_printf(arena, "%s/latest/meta-data/iam/security-credentials/", url);
    KP_TRY_ALLOC(header, search->error);
    KP_TRY(ask_agent(search, NULL, roles, header, &answer));
    url = kp_arena_printf(arena, "%s%.*s", roles, (int)strcspn(answer.data, "\r\n"), answer.data);
    KP_TRY(ask_agent(search, NULL, url, header, &answer));
    return kp_keys_in_json(answer, arena, keys, search->error);
}
