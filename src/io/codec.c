#include "io/codec.h"

#include "base/memory.h"
#include "base/vector.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { LEAST_ROOM = 64 << 10, MOST_STEP = 1 << 30 };

struct kp_codec {
    kp_packing packing;
    const char *name;
    size_t memory_limit;
    bool is_mid_frame;
    bool is_past_header;
    struct isal_gzip_header header;
    struct inflate_state *inflate;
    ZSTD_DCtx *zstd;
    bz_stream bzip2;
    lzma_stream xz;
};

/* Both move on as the bytes are taken and made. */
typedef struct flow {
    ZSTD_inBuffer in;
    ZSTD_outBuffer out;
} flow;

static bool starts_as_bzip2(const char *start) {
    /* Text may start with BZh, so the mark of a block or of the end must follow. */
    return memcmp(start, "BZh", 3) == 0 && start[3] >= '1' && start[3] <= '9' &&
           (memcmp(start + 4, "1AY&SY", 6) == 0 ||
            memcmp(start + 4, "\x17\x72\x45\x38\x50\x90", 6) == 0);
}

kp_packing kp_packing_of(const char *start) {
    /* pzstd starts with a frame that is to be skipped. */
    const bool is_zstd =
        memcmp(start, "\x28\xb5\x2f\xfd", 4) == 0 || memcmp(start, "P*M\x18", 4) == 0;
    return memcmp(start, "\x1f\x8b", 2) == 0   ? KP_GZIP
           : is_zstd                           ? KP_ZSTD
           : starts_as_bzip2(start)            ? KP_BZIP2
           : memcmp(start, "\3757zXZ", 6) == 0 ? KP_XZ
                                               : KP_UNPACKED;
}

kp_codec *kp_codec_new(kp_packing packing, const char *name, size_t memory_limit) {
    kp_codec *codec = malloc(sizeof *codec);
    if (codec != NULL) {
        *codec = (kp_codec){packing, name, memory_limit, .xz = LZMA_STREAM_INIT};
    }
    return codec;
}

static kp_status refuse(const kp_codec *codec, const char *cause, kp_error *error) {
    static const char *const titles[] = {"", "gzip", "zstd", "bzip2", "xz", "deflate"};
    return KP_FAIL(error, KP_ERROR_DATA, "can't unpack %s as %s: %s; get the whole file again",
                   codec->name, titles[codec->packing], cause);
}

static kp_status refuse_window(const kp_codec *codec, kp_error *error) {
    const kp_status status = KP_FAIL_LIMIT(error, "its window", ", or pack it at a lower level");
    kp_error_prefix(error, "can't unpack %s: ", codec->name);
    return status;
}

static kp_status copy_bytes(kp_codec *codec, flow *job, kp_error *error) {
    (void)codec, (void)error;
    job->in.pos = job->out.pos = KP_MIN(job->in.size, job->out.size);
    memcpy(job->out.dst, job->in.src, job->out.pos);
    return KP_OK;
}

/* isal_inflate could read gzip's header too, but forgets one that two pieces share. */
static kp_status inflate_bytes(kp_codec *codec, flow *job, kp_error *error) {
    const bool is_bare = codec->packing == KP_DEFLATE;
    codec->inflate = codec->inflate != NULL ? codec->inflate : malloc(sizeof *codec->inflate);
    struct inflate_state *state = codec->inflate;
    KP_TRY_ALLOC(state, error);
    if (!codec->is_mid_frame) {
        isal_inflate_init(state);
        state->crc_flag = is_bare ? ISAL_DEFLATE : ISAL_GZIP_NO_HDR_VER;
        codec->header = (struct isal_gzip_header){0};
        codec->is_past_header = is_bare;
    }
    state->next_in = (uint8_t *)job->in.src;
    state->avail_in = (uint32_t)job->in.size;
    state->next_out = job->out.dst;
    state->avail_out = (uint32_t)job->out.size;
    int code =
        codec->is_past_header ? ISAL_DECOMP_OK : isal_read_gzip_header(state, &codec->header);
    if (code == ISAL_DECOMP_OK) {
        codec->is_past_header = true;
        code = isal_inflate(state);
    }
    codec->is_mid_frame = state->block_state != ISAL_BLOCK_FINISH;
    /* Python's Avro writers leave a part of zlib's checksum after a bare stream. */
    const bool is_done = is_bare && !codec->is_mid_frame && state->avail_in <= sizeof(uint32_t);
    job->in.pos = job->in.size - (is_done ? 0 : state->avail_in);
    job->out.pos = job->out.size - state->avail_out;
    return code >= 0
               ? KP_OK
               : refuse(codec,
                        code == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong" : "it is damaged",
                        error);
}

static kp_status unpack_zstd(kp_codec *codec, flow *job, kp_error *error) {
    enum { USUAL_WINDOW_LOG = 27, MOST_WINDOW_LOG = 31 };
    if (codec->zstd == NULL) {
        codec->zstd = ZSTD_createDCtx();
        KP_TRY_ALLOC(codec->zstd, error);
        const int fitting = 63 - __builtin_clzll(codec->memory_limit | 1);
        (void)ZSTD_DCtx_setParameter(codec->zstd, ZSTD_d_windowLogMax,
                                     KP_MIN(KP_MAX(fitting, USUAL_WINDOW_LOG), MOST_WINDOW_LOG));
    }
    const size_t code = ZSTD_decompressStream(codec->zstd, &job->out, &job->in);
    codec->is_mid_frame = code != 0;
    KP_TRY_ALLOC(ZSTD_getErrorCode(code) != ZSTD_error_memory_allocation, error);
    return ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge
               ? refuse_window(codec, error)
           : ZSTD_isError(code) ? refuse(codec, ZSTD_getErrorName(code), error)
                                : KP_OK;
}

static kp_status unpack_bzip2(kp_codec *codec, flow *job, kp_error *error) {
    bz_stream *state = &codec->bzip2;
    if (!codec->is_mid_frame) {
        (void)BZ2_bzDecompressEnd(state);
        KP_TRY_ALLOC(BZ2_bzDecompressInit(state, 0, 0) == BZ_OK, error);
    }
    state->next_in = (char *)job->in.src;
    state->avail_in = (unsigned)job->in.size;
    state->next_out = job->out.dst;
    state->avail_out = (unsigned)job->out.size;
    const int code = BZ2_bzDecompress(state);
    job->in.pos = job->in.size - state->avail_in;
    job->out.pos = job->out.size - state->avail_out;
    codec->is_mid_frame = code != BZ_STREAM_END;
    KP_TRY_ALLOC(code != BZ_MEM_ERROR, error);
    return code >= 0 ? KP_OK : refuse(codec, "it is damaged", error);
}

/* liblzma joins the streams itself, since zeros may lie between them. */
static kp_status unpack_xz(kp_codec *codec, flow *job, kp_error *error) {
    lzma_stream *state = &codec->xz;
    KP_TRY_ALLOC(codec->is_mid_frame ||
                     lzma_stream_decoder(state, codec->memory_limit, LZMA_CONCATENATED) == LZMA_OK,
                 error);
    state->next_in = job->in.src;
    state->avail_in = job->in.size;
    state->next_out = job->out.dst;
    state->avail_out = job->out.size;
    const lzma_ret code = lzma_code(state, job->in.size > 0 ? LZMA_RUN : LZMA_FINISH);
    job->in.pos = job->in.size - state->avail_in;
    job->out.pos = job->out.size - state->avail_out;
    codec->is_mid_frame = code != LZMA_STREAM_END;
    KP_TRY_ALLOC(code != LZMA_MEM_ERROR, error);
    return code == LZMA_OK || code == LZMA_STREAM_END || code == LZMA_BUF_ERROR ? KP_OK
           : code == LZMA_MEMLIMIT_ERROR ? refuse_window(codec, error)
                                         : refuse(codec, "it is damaged", error);
}

kp_status kp_codec_step(kp_codec *codec, kp_text *packed, char *bytes, size_t capacity,
                        size_t *made, kp_error *error) {
    static kp_status (*const steps[])(kp_codec *, flow *, kp_error *) = {
        [KP_UNPACKED] = copy_bytes, [KP_GZIP] = inflate_bytes, [KP_ZSTD] = unpack_zstd,
        [KP_BZIP2] = unpack_bzip2,  [KP_XZ] = unpack_xz,       [KP_DEFLATE] = inflate_bytes};
    const bool has_ended = packed->size == 0;
    flow job = {{packed->data, KP_MIN(packed->size, (size_t)MOST_STEP), 0},
                {bytes, KP_MIN(capacity, (size_t)MOST_STEP), 0}};
    KP_TRY(!has_ended || codec->is_mid_frame ? steps[codec->packing](codec, &job, error) : KP_OK);
    *packed = (kp_text){packed->data + job.in.pos, packed->size - job.in.pos};
    *made = job.out.pos;
    return has_ended && *made == 0 && codec->is_mid_frame ? refuse(codec, "it is cut short", error)
                                                          : KP_OK;
}

kp_status kp_codec_unpack(kp_codec *codec, kp_text packed, kp_buffer *out, kp_error *error) {
    while (packed.size > 0 || codec->is_mid_frame) {
        KP_TRY_ALLOC(kp_buffer_reserve(out, LEAST_ROOM), error);
        const size_t end = out->most > 0 ? KP_MIN(out->capacity - 1, out->most) : out->capacity - 1;
        out->is_over |= end <= out->size;
        KP_TRY_ALLOC(!out->is_over, error);
        size_t made = 0;
        KP_TRY(kp_codec_step(codec, &packed, out->data + out->size, end - out->size, &made, error));
        out->size += made;
    }
    return KP_OK;
}

void kp_codec_free(kp_codec *codec) {
    if (codec != NULL) {
        free(codec->inflate);
        (void)ZSTD_freeDCtx(codec->zstd);
        (void)BZ2_bzDecompressEnd(&codec->bzip2);
        lzma_end(&codec->xz);
        free(codec);
    }
}
