#include "io/decompress.h"

#include "base/vector.h"

#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { PIECE_SIZE = 128 << 10 };

typedef enum packing { UNKNOWN, PLAIN, GZIP, ZSTD } packing;

struct kp_decompressor {
    kp_stream stream;
    const char *name;
    packing packing;
    bool has_ended;
    bool is_mid_frame;
    bool is_past_header;
    struct isal_gzip_header header;
    struct inflate_state gzip;
    ZSTD_DCtx *zstd;
    uint64_t taken;
    size_t used;
    size_t size;
    char piece[PIECE_SIZE];
};

static packing packing_of(const char *start) {
    /* pzstd starts with a frame that is to be skipped. */
    const bool is_zstd =
        memcmp(start, "\x28\xb5\x2f\xfd", 4) == 0 || memcmp(start, "P*M\x18", 4) == 0;
    return memcmp(start, "\x1f\x8b", 2) == 0 ? GZIP : is_zstd ? ZSTD : PLAIN;
}

bool kp_is_packed(const char *start) {
    return packing_of(start) != PLAIN;
}

kp_decompressor *kp_decompressor_new(kp_stream stream, const char *name) {
    kp_decompressor *decompressor = calloc(1, sizeof *decompressor);
    if (decompressor != NULL) {
        decompressor->stream = stream;
        decompressor->name = name;
    }
    return decompressor;
}

static kp_status refill(kp_decompressor *decompressor, size_t least, kp_error *error) {
    decompressor->used = 0;
    decompressor->size = 0;
    while (decompressor->size < least && !decompressor->has_ended) {
        size_t got = 0;
        KP_TRY(decompressor->stream.read(decompressor->stream.context,
                                         decompressor->piece + decompressor->size,
                                         PIECE_SIZE - decompressor->size, &got, error));
        decompressor->has_ended = got == 0;
        decompressor->size += got;
        decompressor->taken += got;
    }
    return KP_OK;
}

static kp_status start(kp_decompressor *decompressor, kp_error *error) {
    KP_TRY(refill(decompressor, KP_MAGIC_SIZE, error));
    decompressor->packing = packing_of(decompressor->piece);
    decompressor->zstd = decompressor->packing == ZSTD ? ZSTD_createDCtx() : NULL;
    KP_TRY_ALLOC(decompressor->packing != ZSTD || decompressor->zstd != NULL, error);
    return KP_OK;
}

static kp_status refuse(const kp_decompressor *decompressor, const char *cause, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "can't unpack %s as %s: %s; get the whole file again",
                   decompressor->name, decompressor->packing == GZIP ? "gzip" : "zstd", cause);
}

/* isal_inflate could read the header too, but forgets one that two pieces share. */
static kp_status unpack_gzip(kp_decompressor *decompressor, ZSTD_outBuffer *out, kp_error *error) {
    struct inflate_state *state = &decompressor->gzip;
    if (!decompressor->is_mid_frame) {
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        decompressor->header = (struct isal_gzip_header){0};
        decompressor->is_past_header = false;
    }
    state->next_in = (uint8_t *)decompressor->piece + decompressor->used;
    state->avail_in = (uint32_t)(decompressor->size - decompressor->used);
    state->next_out = out->dst;
    state->avail_out = (uint32_t)out->size;
    int code = decompressor->is_past_header ? ISAL_DECOMP_OK
                                            : isal_read_gzip_header(state, &decompressor->header);
    if (code == ISAL_DECOMP_OK) {
        decompressor->is_past_header = true;
        code = isal_inflate(state);
    }
    decompressor->used = decompressor->size - state->avail_in;
    out->pos = out->size - state->avail_out;
    decompressor->is_mid_frame =
        state->block_state != ISAL_BLOCK_FINISH; /* another member may follow */
    return code >= 0
               ? KP_OK
               : refuse(decompressor,
                        code == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong" : "it is damaged",
                        error);
}

static kp_status unpack_zstd(kp_decompressor *decompressor, ZSTD_outBuffer *out, kp_error *error) {
    ZSTD_inBuffer in = {decompressor->piece, decompressor->size, decompressor->used};
    const size_t code = ZSTD_decompressStream(decompressor->zstd, out, &in);
    decompressor->used = in.pos;
    decompressor->is_mid_frame = code != 0;
    KP_TRY_ALLOC(ZSTD_getErrorCode(code) != ZSTD_error_memory_allocation, error);
    return ZSTD_isError(code) ? refuse(decompressor, ZSTD_getErrorName(code), error) : KP_OK;
}

kp_status kp_decompressor_read(kp_decompressor *decompressor, char *bytes, size_t capacity,
                               size_t *got, kp_error *error) {
    if (decompressor->packing == UNKNOWN) {
        KP_TRY(start(decompressor, error));
    }
    ZSTD_outBuffer out = {bytes, capacity, 0};
    while (out.pos == 0) {
        if (decompressor->used == decompressor->size) {
            KP_TRY(refill(decompressor, 1, error));
        }
        if (decompressor->size == 0 && !decompressor->is_mid_frame) {
            break;
        }
        if (decompressor->packing == PLAIN) {
            out.pos = KP_MIN(capacity, decompressor->size - decompressor->used);
            memcpy(bytes, decompressor->piece + decompressor->used, out.pos);
            decompressor->used += out.pos;
        } else {
            KP_TRY((decompressor->packing == GZIP ? unpack_gzip : unpack_zstd)(decompressor, &out,
                                                                               error));
        }
        if (decompressor->size == 0 && out.pos == 0 && decompressor->is_mid_frame) {
            return refuse(decompressor, "it is cut short", error);
        }
    }
    *got = out.pos;
    return KP_OK;
}

uint64_t kp_decompressor_taken(const kp_decompressor *decompressor) {
    return decompressor->taken;
}

void kp_decompressor_free(kp_decompressor *decompressor) {
    if (decompressor != NULL) {
        (void)ZSTD_freeDCtx(decompressor->zstd);
        free(decompressor);
    }
}
