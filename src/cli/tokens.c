#include "cli/tokens.h"

#include "base/clock.h"
#include "cli/listing.h"
#include "cli/values.h"
#include "server/tokens.h"

#include <inttypes.h>

enum { DEFAULT_DAYS = 90, MOST_DAYS = 36500, DAY_MS = 86400000 };

static kp_status read_token(const cli_arguments *arguments, srv_token *token, kp_error *error) {
    token->name = arguments->values[FLAG_NAME];
    token->role = srv_role_named(arguments->values[FLAG_ROLE]);
    if (token->role == SRV_NOBODY) {
        return KP_FAIL(error, KP_ERROR_USAGE, "give --role admin, author or reporter");
    }
    size_t days = DEFAULT_DAYS;
    if (!kp_string_equal(arguments->values[FLAG_DAYS], "never")) {
        KP_TRY(cli_read_number(arguments, FLAG_DAYS, 1, MOST_DAYS, &days, error));
        token->expires = token->created + (int64_t)days * DAY_MS;
    }
    return KP_OK;
}

static kp_status create(const cli_arguments *arguments, kp_store **store, int64_t now,
                        kp_error *error) {
    srv_token token = {.created = now};
    KP_TRY(read_token(arguments, &token, error));
    KP_TRY(kp_store_open(cli_state_path(arguments), KP_STORE_CREATE, store, error));
    kp_arena arena = {0};
    const char *secret = NULL;
    kp_status status = srv_token_create(*store, &token, &arena, &secret, error);
    if (status == KP_OK && (puts(secret) < 0 || fflush(stdout) != 0)) {
        status = KP_FAIL_ERRNO(error, "can't write to standard output");
    } else if (status == KP_OK) {
        (void)fprintf(stderr,
                      "This is token %" PRId64 ", which expires %s. It is shown only once.\n",
                      token.id, token.expires != 0 ? kp_time_text_of(token.expires).text : "never");
    }
    kp_arena_free(&arena);
    return status;
}

static bool add_to_listing(void *listing, const char *json) {
    return cli_listing_add(listing, json, NULL);
}

static kp_status list(const cli_arguments *arguments, kp_store **store, int64_t now,
                      kp_error *error) {
    cli_listing listing;
    KP_TRY(kp_store_open(cli_state_path(arguments), KP_STORE_IF_THERE, store, error));
    KP_TRY(cli_listing_begin(&listing, arguments, error));
    return cli_listing_end(&listing, srv_tokens_list(*store, now, add_to_listing, &listing, error),
                           error);
}

static kp_status revoke_token(const cli_arguments *arguments, kp_store **store, int64_t now,
                              kp_error *error) {
    char *end = NULL;
    const int64_t id = strtoll(arguments->data.items[1], &end, 10);
    if (*end != '\0') {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a token is revoked by its number; 'keyproof token list' shows them");
    }
    KP_TRY(kp_store_open(cli_state_path(arguments), KP_STORE_IF_THERE, store, error));
    return srv_token_revoke(*store, id, now, error);
}

kp_status cli_obey_token(const cli_arguments *arguments, kp_error *error) {
    const char *verb = arguments->data.count > 0 ? arguments->data.items[0] : "";
    const bool creates = strcmp(verb, "create") == 0;
    const bool revokes = strcmp(verb, "revoke") == 0;
    if (!creates && !revokes && strcmp(verb, "list") != 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "say create, list or revoke; see 'keyproof token --help'");
    }
    KP_TRY(cli_expect_words(arguments, revokes ? 2 : 1,
                            "give the token's number; 'keyproof token list' shows them", error));
    for (cli_flag_id id = FLAG_ROLE; !creates && id <= FLAG_DAYS; id++) {
        if (arguments->values[id] != NULL) {
            return KP_FAIL(error, KP_ERROR_USAGE, "%s goes with 'keyproof token create'; remove it",
                           cli_flags[id].name);
        }
    }
    int64_t now = kp_now() / 1000;
    KP_TRY(cli_read_now(arguments, &now, error));
    kp_store *store = NULL;
    const kp_status status = (creates   ? create
                              : revokes ? revoke_token
                                        : list)(arguments, &store, now, error);
    kp_store_close(store);
    return status;
}
