/* Bearer tokens. One is shaped as a JWT, which some clients insist on, but its last part is random,
 * not a signature: the state holds a hash of the whole, and alone decides what it may do. */
#ifndef KP_SERVER_TOKENS_H
#define KP_SERVER_TOKENS_H

#include "store/store.h"

#include <keyproof/catalog.h>

/* Each may do all that those before it may. */
typedef enum srv_role { SRV_NOBODY, SRV_REPORTER, SRV_AUTHOR, SRV_ADMIN } srv_role;

/* SRV_NOBODY for NULL, or for what is not a role. */
srv_role srv_role_named(const char *name);
const char *srv_role_name(srv_role role);

/* Times are epoch milliseconds, and 0 is never. */
typedef struct srv_token {
    int64_t id;
    const char *name; /* NULL, when one is created, for a name made of its role and id */
    srv_role role;    /* SRV_NOBODY when the token is unknown */
    int64_t created;
    int64_t expires;
    int64_t revoked;
} srv_token;

/* Sets the token's `id`. `secret` is what its holder sends. */
KP_MUST_CHECK kp_status srv_token_create(kp_store *store, srv_token *token, kp_arena *arena,
                                         const char **secret, kp_error *error);

KP_MUST_CHECK kp_status srv_token_find(kp_store *store, const char *secret, kp_arena *arena,
                                       srv_token *token, kp_error *error);

KP_MUST_CHECK kp_status srv_token_revoke(kp_store *store, int64_t id, int64_t now, kp_error *error);

KP_MUST_CHECK kp_status srv_tokens_list(kp_store *store, int64_t now, kp_listing_fn take,
                                        void *context, kp_error *error);

#endif
