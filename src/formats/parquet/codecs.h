/* The codecs of Parquet's pages. */
#ifndef KP_FORMATS_PARQUET_CODECS_H
#define KP_FORMATS_PARQUET_CODECS_H

#include "base/error.h"
#include "io/snappy.h"

/* Every buffer that a page is unpacked from or decoded in has this many bytes after its end, which
 * may be read, and written if it is the output. So the hot loops move whole words. */
enum { KP_PAGE_PADDING = KP_SNAPPY_PADDING };

/* What one thread keeps from page to page. A zeroed one is ready. */
typedef struct kp_codecs {
    struct ZSTD_DCtx_s *zstd;
    struct LZ4F_dctx_s *lz4;
    struct inflate_state *inflate;
} kp_codecs;

/* Fails unless `packed` unpacks to just `size` bytes. */
KP_MUST_CHECK kp_status kp_page_unpack(kp_codecs *codecs, int64_t codec, kp_text packed, char *out,
                                       size_t size, kp_error *error);

#define KP_FAIL_UNPACKING(error) KP_FAIL_DAMAGED(error, "a page does not unpack")

void kp_codecs_free(kp_codecs *codecs);

/* Ours, since its library is under the GPL. Gives the bytes made, of at most `size`; SIZE_MAX when
 * the block is malformed. */
size_t kp_lzo_unpack(kp_text packed, char *out, size_t size);

#endif
