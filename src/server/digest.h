#ifndef KP_SERVER_DIGEST_H
#define KP_SERVER_DIGEST_H

enum { SRV_DIGEST_SIZE = 32 };

typedef struct srv_digest {
    char hex[2 * SRV_DIGEST_SIZE + 1];
} srv_digest;

/* BLAKE2b of 256 bits. Digests are stored, so this never changes. */
srv_digest srv_digest_of(const char *text);

#endif
