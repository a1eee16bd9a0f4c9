/* What follows the header of a gzip member (RFC 1952): its deflate stream, and its checksum.
 *
 * Where literals and matches alternate by chance, as in most tables, inflate.c is faster than
 * ISA-L. Where a processor can predict them, or a member is short, it is not. One thread at a time.
 */
#ifndef KP_IO_GZIP_MEMBER_H
#define KP_IO_GZIP_MEMBER_H

#include "base/text.h"

typedef struct kp_gzip_member kp_gzip_member;

typedef enum kp_member_state {
    KP_MEMBER_GOES_ON,
    KP_MEMBER_ENDS, /* and the next step starts another */
    KP_MEMBER_IS_DAMAGED,
    KP_MEMBER_HAS_WRONG_SUM,
} kp_member_state;

/* A member that has fewer packed bytes is short. */
enum { KP_LONG_MEMBER = 96 << 10 };

/* NULL when out of memory. */
kp_gzip_member *kp_gzip_member_new(void);

/* Whether it would be the faster, by a trial of the first of KP_LONG_MEMBER bytes or more. */
bool kp_gzip_member_suits(kp_gzip_member *member, kp_text packed);

/* As kp_codec_step. It takes no byte past the member, and those that it leaves must come again. */
kp_member_state kp_gzip_member_step(kp_gzip_member *member, kp_text *packed, char *bytes,
                                    size_t capacity, size_t *made);

/* Accepts NULL. */
void kp_gzip_member_free(kp_gzip_member *member);

#endif
