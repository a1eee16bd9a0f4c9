#include "formats/parquet/codecs.h"

#include "base/cursor.h"
#include "formats/parquet/format.h"

#include <brotli/decode.h>
#include <endian.h>
#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <zstd.h>

/* A page may hold several gzip members. Early writers made zlib's framing instead. */
static bool inflate_all(struct inflate_state *state, kp_text packed, char *out, size_t size) {
    size_t made = 0;
    do {
        isal_inflate_init(state);
        state->crc_flag = packed.data[0] == '\x1f' ? ISAL_GZIP : ISAL_ZLIB;
        state->next_in = (uint8_t *)packed.data;
        state->avail_in = (uint32_t)packed.size;
        state->next_out = (uint8_t *)out + made;
        state->avail_out = (uint32_t)(size - made);
        if (isal_inflate(state) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH) {
            return false;
        }
        made = size - state->avail_out;
        packed = (kp_text){(const char *)state->next_in, state->avail_in};
    } while (made < size && packed.size > 0);
    return made == size;
}

static size_t unpack_lz4(kp_text packed, char *out, size_t size) {
    const int made = LZ4_decompress_safe(packed.data, out, (int)packed.size, (int)size);
    return made >= 0 ? (size_t)made : SIZE_MAX;
}

/* Early versions of parquet-rs took the codec LZ4 to mean LZ4's own framing. */
static bool unpack_lz4_frame(LZ4F_dctx *state, kp_text packed, char *out, size_t size) {
    size_t made = size;
    LZ4F_resetDecompressionContext(state);
    return LZ4F_decompress(state, out, &made, packed.data, &packed.size, NULL) == 0 && made == size;
}

/* Hadoop's framing: a block's size, then its pieces, each after its own packed size. Other writers
 * took the same codecs to mean one bare piece. */
static bool unpack_blocks(size_t (*unpack)(kp_text packed, char *out, size_t size), kp_text packed,
                          char *out, size_t size) {
    kp_cursor in = kp_cursor_of(packed);
    size_t made = 0;
    while (!in.failed && kp_cursor_left(&in) > 0) {
        const size_t end = made + be32toh((uint32_t)kp_cursor_fixed(&in, 4));
        in.failed |= end > size;
        while (!in.failed && made < end) {
            const kp_text piece = kp_cursor_take(&in, be32toh((uint32_t)kp_cursor_fixed(&in, 4)));
            const size_t more = unpack(piece, out + made, end - made);
            in.failed |= more == SIZE_MAX;
            made += more;
        }
    }
    return (!in.failed && made == size) || unpack(packed, out, size) == size;
}

kp_status kp_page_unpack(kp_codecs *codecs, int64_t codec, kp_text packed, char *out, size_t size,
                         kp_error *error) {
    bool is_whole = false;
    size_t made = size;
    switch (codec) {
    case KP_CODEC_SNAPPY:
        is_whole = kp_snappy_unpack(packed, out, size);
        break;
    case KP_CODEC_GZIP:
        codecs->inflate =
            codecs->inflate != NULL ? codecs->inflate : malloc(sizeof *codecs->inflate);
        KP_TRY_ALLOC(codecs->inflate, error);
        is_whole = packed.size > 0 && inflate_all(codecs->inflate, packed, out, size);
        break;
    case KP_CODEC_BROTLI:
        is_whole = BrotliDecoderDecompress(packed.size, (const uint8_t *)packed.data, &made,
                                           (uint8_t *)out) == BROTLI_DECODER_RESULT_SUCCESS &&
                   made == size;
        break;
    case KP_CODEC_ZSTD:
        codecs->zstd = codecs->zstd != NULL ? codecs->zstd : ZSTD_createDCtx();
        KP_TRY_ALLOC(codecs->zstd, error);
        is_whole = ZSTD_decompressDCtx(codecs->zstd, out, size, packed.data, packed.size) == size;
        break;
    case KP_CODEC_LZO:
        is_whole = unpack_blocks(kp_lzo_unpack, packed, out, size);
        break;
    case KP_CODEC_LZ4:
        KP_TRY_ALLOC(codecs->lz4 != NULL ||
                         !LZ4F_isError(LZ4F_createDecompressionContext(&codecs->lz4, LZ4F_VERSION)),
                     error);
        is_whole = unpack_blocks(unpack_lz4, packed, out, size) ||
                   unpack_lz4_frame(codecs->lz4, packed, out, size);
        break;
    case KP_CODEC_LZ4_RAW:
        is_whole = unpack_lz4(packed, out, size) == size;
        break;
    default:
        return KP_FAIL(
            error, KP_ERROR_DATA,
            "its codec, number %" PRId64 ", is unknown; write the file with Snappy or zstd", codec);
    }
    return is_whole ? KP_OK : KP_FAIL_UNPACKING(error);
}

void kp_codecs_free(kp_codecs *codecs) {
    ZSTD_freeDCtx(codecs->zstd);
    (void)LZ4F_freeDecompressionContext(codecs->lz4);
    free(codecs->inflate);
}
