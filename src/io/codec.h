/* The codecs that are unpacked piece by piece, since their bytes don't tell the size to come. */
#ifndef KP_IO_CODEC_H
#define KP_IO_CODEC_H

#include "base/buffer.h"

typedef enum kp_packing {
    KP_UNPACKED,
    KP_GZIP,
    KP_ZSTD,
    KP_BZIP2,
    KP_XZ,
    KP_DEFLATE, /* with no framing */
} kp_packing;

enum { KP_MAGIC_SIZE = 10 };

/* Of a file that starts with these KP_MAGIC_SIZE bytes, which are zero past its end. */
kp_packing kp_packing_of(const char *start);

/* One thread at a time. */
typedef struct kp_codec kp_codec;

/* Its window may take `memory_limit` bytes. NULL when out of memory. */
kp_codec *kp_codec_new(kp_packing packing, const char *name, size_t memory_limit);

/* Takes bytes off `packed`, and makes at most `capacity`. Frames may follow each other. An empty
 * `packed` means that no more will come: then `made` is 0 only once all is unpacked, and bytes that
 * are cut short are an error. */
KP_MUST_CHECK kp_status kp_codec_step(kp_codec *codec, kp_text *packed, char *bytes,
                                      size_t capacity, size_t *made, kp_error *error);

/* Appends all that `packed` holds. Outgrowing the buffer's `most` is KP_ERROR_MEMORY. */
KP_MUST_CHECK kp_status kp_codec_unpack(kp_codec *codec, kp_text packed, kp_buffer *out,
                                        kp_error *error);

/* Accepts NULL. */
void kp_codec_free(kp_codec *codec);

#endif
