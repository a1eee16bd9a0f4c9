#ifndef KP_SERVER_DIGEST_H
#define KP_SERVER_DIGEST_H

#include <sodium.h>
#include <string.h>

typedef struct srv_digest {
    char hex[2 * crypto_generichash_BYTES + 1];
} srv_digest;

/* BLAKE2b. Digests are stored, so this never changes. */
static inline srv_digest srv_digest_of(const char *text) {
    unsigned char hash[crypto_generichash_BYTES];
    srv_digest digest;
    (void)crypto_generichash(hash, sizeof hash, (const unsigned char *)text, strlen(text), NULL, 0);
    (void)sodium_bin2hex(digest.hex, sizeof digest.hex, hash, sizeof hash);
    return digest;
}

#endif
