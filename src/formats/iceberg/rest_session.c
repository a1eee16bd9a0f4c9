#include "formats/iceberg/rest_session.h"

#include "formats/iceberg/metadata.h"
#include "io/url.h"
#include "source/objects/access.h"

#define BEARER "Authorization: Bearer "

typedef enum setting { WAREHOUSE, TOKEN, CREDENTIAL, TOKEN_URL, SCOPE, SETTINGS } setting;

static const char *const setting_names[] = {"warehouse", "token", "credential", "oauth2-server-uri",
                                            "scope"};

static kp_status read_settings(const char *query, kp_arena *arena, kp_text *settings,
                               kp_error *error) {
    for (const char *at = query; *at != '\0' && at[1] != '\0'; at += 1 + strcspn(at + 1, "&")) {
        const kp_text name = {at + 1, strcspn(at + 1, "=&")};
        size_t place = 0;
        while (place < SETTINGS && !kp_text_equal(name, kp_text_of(setting_names[place]))) {
            place++;
        }
        /* The name is not repeated, as it may be a part of a secret. */
        if (place == SETTINGS || name.data[name.size] != '=') {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "a catalog's URL takes only warehouse=, token=, credential=, "
                           "oauth2-server-uri= and scope=; in a value, write %%26 for &");
        }
        const char *value = name.data + name.size + 1;
        settings[place] = kp_percent_decode((kp_text){value, strcspn(value, "&")}, arena);
        KP_TRY_ALLOC(settings[place].data, error);
    }
    return KP_OK;
}

static kp_status refuse(const kp_rest_session *session, int status, const json_t *answer,
                        kp_error *error) {
    if (status == 401 || status == 403 || status == 419) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "its catalog answered %d; add token= or credential= to the URL's query, or "
                       "check them and their rights",
                       status);
    }
    const char *message = kp_lake_text(json_object_get(answer, "error"), "message").data;
    /* A catalog or its proxy may quote the request. */
    if (message != NULL && session->headers[1] != NULL &&
        strstr(message, session->headers[1] + strlen(BEARER)) != NULL) {
        message = NULL;
    }
    return KP_FAIL(error, KP_ERROR_SYSTEM, "its catalog answered %d%s%.300s; %s", status,
                   message != NULL ? ", " : "", message != NULL ? message : "",
                   status == 429 || status >= 500
                       ? "run again later"
                       : "check the table's name, warehouse= and the URL, which ends before /v1/");
}

static kp_status exchange(const kp_rest_session *session, kp_http_request request, int *status,
                          json_t **answer, kp_error *error) {
    request.most_bytes = kp_iceberg_most_json(session->source);
    kp_arena arena = {0};
    kp_text body = {0};
    const kp_status outcome =
        kp_objects_fetch(session->source, request, &arena, status, &body, error);
    *answer = outcome == KP_OK ? json_loadb(body.data, body.size, JSON_ALLOW_NUL, NULL) : NULL;
    kp_arena_free(&arena);
    if (outcome != KP_OK && outcome != KP_ERROR_CANCELLED) {
        kp_error_prefix(error, "can't ask its catalog: ");
    }
    return outcome;
}

kp_status kp_rest_get(const kp_rest_session *session, kp_buffer *path, json_t **answer,
                      kp_error *error) {
    const char *rest = kp_arena_take(session->arena, path);
    const kp_http_request request = {
        rest != NULL ? kp_arena_printf(session->arena, "%s%s", session->root, rest) : NULL,
        .headers = session->headers};
    KP_TRY_ALLOC(request.url, error);
    int status = 0;
    KP_TRY(exchange(session, request, &status, answer, error));
    if (status != 200) {
        return refuse(session, status, *answer, error);
    }
    return json_is_object(*answer)
               ? KP_OK
               : KP_FAIL(
                     error, KP_ERROR_DATA,
                     "its catalog's answer is not JSON; check that the URL is a REST catalog's");
}

static kp_status use_token(kp_rest_session *session, kp_text token, kp_error *error) {
    for (size_t at = 0; at < token.size; at++) {
        if (token.data[at] < ' ' || token.data[at] > '~') {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "its catalog's token is not one line of ASCII; copy it again");
        }
    }
    session->headers[1] = kp_arena_printf(session->arena, BEARER "%s", token.data);
    KP_TRY_ALLOC(session->headers[1], error);
    return KP_OK;
}

static void add_pair(kp_buffer *form, const char *name, kp_text value) {
    kp_buffer_add(form, name);
    kp_url_add_escaped(form, value, "");
}

/* OAuth 2's client credentials. With no colon, all of the credential is the secret. */
static kp_status sign_in(kp_rest_session *session, const kp_text *settings, kp_error *error) {
    const char *credential = settings[CREDENTIAL].data;
    const char *colon = strchr(credential, ':');
    kp_buffer form = {0};
    add_pair(&form, "grant_type=client_credentials&scope=",
             settings[SCOPE].data != NULL ? settings[SCOPE] : kp_text_of("catalog"));
    if (colon != NULL) {
        add_pair(&form, "&client_id=", (kp_text){credential, (size_t)(colon - credential)});
    }
    add_pair(&form, "&client_secret=", kp_text_of(colon != NULL ? colon + 1 : credential));
    const char *body = kp_arena_take(session->arena, &form);
    const char *url = settings[TOKEN_URL].data != NULL
                          ? settings[TOKEN_URL].data
                          : kp_arena_printf(session->arena, "%soauth/tokens", session->root);
    KP_TRY_ALLOC(body != NULL && url != NULL, error);
    const char *const headers[] = {"Content-Type: application/x-www-form-urlencoded", NULL};
    const kp_http_request request = {url, headers, kp_text_of(body), .ignores_redirects = true};
    int status = 0;
    json_t *answer = NULL;
    KP_TRY(exchange(session, request, &status, &answer, error));
    const kp_text token = kp_lake_text(answer, "access_token");
    const kp_status outcome =
        status == 200 && token.data != NULL
            ? use_token(session, token, error)
            : KP_FAIL(error, KP_ERROR_SYSTEM,
                      "its catalog's token server answered %d and gave no token; check "
                      "credential=, scope= and oauth2-server-uri=",
                      status);
    json_decref(answer);
    return outcome;
}

/* Escaped, though a catalog may have done so already. */
static const char *property_of(const kp_rest_session *session, const json_t *configuration,
                               const char *name, const char *otherwise) {
    const char *value = kp_lake_text(json_object_get(configuration, "overrides"), name).data;
    value =
        value != NULL ? value : kp_lake_text(json_object_get(configuration, "defaults"), name).data;
    kp_buffer escaped = {0};
    kp_url_add_escaped(&escaped, kp_text_of(value != NULL ? value : otherwise), "%/:");
    return kp_arena_take(session->arena, &escaped);
}

static kp_status configure(kp_rest_session *session, const json_t *configuration, kp_error *error) {
    const char *prefix = property_of(session, configuration, "prefix", "");
    session->separator = property_of(session, configuration, "namespace-separator", "%1F");
    KP_TRY_ALLOC(prefix != NULL && session->separator != NULL, error);
    session->root = kp_arena_printf(session->arena, "%s%s%s", session->root, prefix,
                                    *prefix == '\0' || kp_ends_with(prefix, "/") ? "" : "/");
    KP_TRY_ALLOC(session->root, error);
    return KP_OK;
}

kp_status kp_rest_session_open(kp_source *source, const char *url, kp_arena *arena,
                               kp_rest_session *session, kp_error *error) {
    const size_t size = strcspn(url, "?");
    *session = (kp_rest_session){
        source, arena,
        kp_arena_printf(arena, "%.*s/v1/", (int)(size - (url[size - 1] == '/')), url),
        .headers = {"X-Iceberg-Access-Delegation: vended-credentials"}};
    KP_TRY_ALLOC(session->root, error);
    kp_text settings[SETTINGS] = {0};
    KP_TRY(read_settings(url + size, arena, settings, error));
    KP_TRY(settings[TOKEN].data != NULL        ? use_token(session, settings[TOKEN], error)
           : settings[CREDENTIAL].data != NULL ? sign_in(session, settings, error)
                                               : KP_OK);
    kp_buffer path = {0};
    kp_buffer_add(&path, "config");
    if (settings[WAREHOUSE].data != NULL) {
        add_pair(&path, "?warehouse=", settings[WAREHOUSE]);
    }
    KP_TRY(kp_rest_get(session, &path, &session->configuration, error));
    return configure(session, session->configuration, error);
}
