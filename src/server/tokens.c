#include "server/tokens.h"

#include "server/digest.h"
#include "server/shapes.h"
#include "store/sql.h"

#include <inttypes.h>
#include <nettle/base64.h>
#include <unistd.h>

enum { SECRET_BYTES = 32 };

static const char *const role_names[] = {
    [SRV_REPORTER] = "reporter", [SRV_AUTHOR] = "author", [SRV_ADMIN] = "admin"};

srv_role srv_role_named(const char *name) {
    srv_role role = SRV_ADMIN;
    while (role > SRV_NOBODY && !kp_string_equal(name, role_names[role])) {
        role--;
    }
    return role;
}

const char *srv_role_name(srv_role role) {
    return role_names[role];
}

static const char *encode(const kp_text *parts, size_t count, kp_arena *arena) {
    kp_buffer joined = {0};
    for (size_t index = 0; index < count; index++) {
        char part[256];
        kp_buffer_add(&joined, index > 0 ? "." : "");
        struct base64_encode_ctx encoder;
        base64url_encode_init(&encoder);
        size_t size = base64_encode_update(&encoder, part, parts[index].size,
                                           (const uint8_t *)parts[index].data);
        size += base64_encode_final(&encoder, part + size);
        part[size] = '\0';
        kp_buffer_append(&joined, part, strcspn(part, "="));
    }
    return kp_arena_take(arena, &joined);
}

static const char *mint(const srv_token *token, kp_text random, kp_arena *arena) {
    char expiry[40] = "";
    char claims[120];
    if (token->expires != 0) {
        (void)snprintf(expiry, sizeof expiry, ",\"exp\":%" PRId64, token->expires / 1000);
    }
    (void)snprintf(claims, sizeof claims, "{\"iss\":\"keyproof\",\"role\":\"%s\"%s}",
                   role_names[token->role], expiry);
    const kp_text parts[] = {kp_text_of("{\"alg\":\"HS256\",\"typ\":\"JWT\"}"), kp_text_of(claims),
                             random};
    return encode(parts, KP_COUNT(parts), arena);
}

kp_status srv_token_create(kp_store *store, srv_token *token, kp_arena *arena, const char **secret,
                           kp_error *error) {
    char random[SECRET_BYTES];
    if (getentropy(random, sizeof random) != 0) {
        return KP_FAIL_ERRNO(error, "can't get random bytes for a token");
    }
    *secret = mint(token, (kp_text){random, sizeof random}, arena);
    KP_TRY_ALLOC(*secret, error);
    const srv_digest hash = srv_digest_of(*secret);
    return kp_sql_number(
        store,
        KP_SQL("INSERT INTO tokens (name, role, hash, created, expires) SELECT "
               "coalesce(?1, ?2 || '-' || (count(*) + 1)), ?2, ?3, ?4, ?5 FROM tokens RETURNING id",
               KP_TEXT(token->name), KP_TEXT(role_names[token->role]), KP_TEXT(hash.hex),
               KP_NUMBER(token->created), KP_NUMBER_OR_NULL(token->expires)),
        &token->id, error);
}

typedef struct finder {
    kp_arena *arena;
    srv_token *token;
} finder;

static kp_status take_token(void *context, sqlite3_stmt *row, kp_error *error) {
    const finder *find = context;
    *find->token = (srv_token){.id = sqlite3_column_int64(row, 0),
                               .role = srv_role_named((const char *)sqlite3_column_text(row, 2)),
                               .expires = sqlite3_column_int64(row, 3),
                               .revoked = sqlite3_column_int64(row, 4)};
    KP_TRY_ALLOC(kp_sql_copy(row, 1, find->arena, &find->token->name), error);
    return KP_OK;
}

kp_status srv_token_find(kp_store *store, const char *secret, kp_arena *arena, srv_token *token,
                         kp_error *error) {
    const srv_digest hash = srv_digest_of(secret);
    *token = (srv_token){0};
    return kp_sql_query(store,
                        KP_SQL("SELECT id, name, role, expires, revoked FROM tokens WHERE hash = ?",
                               KP_TEXT(hash.hex)),
                        take_token, &(finder){arena, token}, error);
}

kp_status srv_token_revoke(kp_store *store, int64_t id, int64_t now, kp_error *error) {
    int64_t found = 0;
    KP_TRY(kp_sql_number(
        store,
        KP_SQL("UPDATE tokens SET revoked = coalesce(revoked, ?) WHERE id = ? RETURNING id",
               KP_NUMBER(now), KP_NUMBER(id)),
        &found, error));
    return found != 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE,
                         "there is no token %" PRId64 " in %s; 'keyproof token list' lists them",
                         id, store->path);
}

typedef struct lister {
    kp_listing_fn take;
    void *context;
} lister;

static kp_status give_token(void *context, sqlite3_stmt *row, kp_error *error) {
    const lister *list = context;
    const char *json = (const char *)sqlite3_column_text(row, 0);
    KP_TRY_ALLOC(json, error);
    return kp_go_on(list->take(list->context, json), error);
}

kp_status srv_tokens_list(kp_store *store, int64_t now, kp_listing_fn take, void *context,
                          kp_error *error) {
    return kp_sql_query(store,
                        KP_SQL("SELECT " TOKEN_JSON " FROM tokens ORDER BY id", KP_NUMBER(now)),
                        give_token, &(lister){take, context}, error);
}
