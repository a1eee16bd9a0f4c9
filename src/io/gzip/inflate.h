/* Unpacking a deflate stream (RFC 1951), piece by piece. One thread at a time. */
#ifndef KP_IO_GZIP_INFLATE_H
#define KP_IO_GZIP_INFLATE_H

#include "base/text.h"
#include "io/gzip/tokens.h"

typedef struct kp_inflater kp_inflater;

/* Ready for a stream; release it with free(). NULL when out of memory. */
kp_inflater *kp_inflater_new(void);

/* Makes it ready for another. */
void kp_inflater_restart(kp_inflater *inflater);

/* Whether the stream that starts so is of the kind that it is fast on. Restart it afterwards. */
bool kp_inflater_suits(kp_inflater *inflater, kp_bits start);

/* Takes bits from `in`, which has KP_INFLATE_PADDING. What it has `made` is valid until the next
 * call, and precedes the state that it gives, which is that of the stream. */
kp_block_state kp_inflate(kp_inflater *inflater, kp_bits *in, kp_text *made);

#endif
