#include "source/text/inflow.h"

#include "base/vector.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { PIECE_SIZE = 128 << 10, GZIP_ONLY = 16 + MAX_WBITS };

typedef enum packing { UNKNOWN, PLAIN, GZIP, ZSTD } packing;

struct kp_inflow {
    int descriptor;
    const char *name;
    packing packing;
    bool has_ended;
    bool is_mid_frame;
    z_stream gzip;
    ZSTD_DCtx *zstd;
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

kp_inflow *kp_inflow_new(int descriptor, const char *name) {
    kp_inflow *flow = calloc(1, sizeof *flow);
    if (flow != NULL) {
        flow->descriptor = descriptor;
        flow->name = name;
    }
    return flow;
}

static kp_status refill(kp_inflow *flow, size_t least, kp_error *error) {
    flow->used = 0;
    flow->size = 0;
    while (flow->size < least && !flow->has_ended) {
        const ssize_t got =
            read(flow->descriptor, flow->piece + flow->size, PIECE_SIZE - flow->size);
        if (got < 0 && errno != EINTR) {
            return KP_FAIL_ERRNO(error, "can't read %s", flow->name);
        }
        flow->has_ended = got == 0;
        flow->size += got > 0 ? (size_t)got : 0;
    }
    return KP_OK;
}

static kp_status start(kp_inflow *flow, kp_error *error) {
    KP_TRY(refill(flow, KP_MAGIC_SIZE, error));
    flow->packing = packing_of(flow->piece);
    flow->zstd = flow->packing == ZSTD ? ZSTD_createDCtx() : NULL;
    KP_TRY_ALLOC(flow->packing != ZSTD || flow->zstd != NULL, error);
    KP_TRY_ALLOC(flow->packing != GZIP || inflateInit2(&flow->gzip, GZIP_ONLY) == Z_OK, error);
    return KP_OK;
}

static kp_status refuse(const kp_inflow *flow, const char *cause, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "can't unpack %s as %s: %s; get the whole file again",
                   flow->name, flow->packing == GZIP ? "gzip" : "zstd", cause);
}

static kp_status unpack_gzip(kp_inflow *flow, ZSTD_outBuffer *out, kp_error *error) {
    z_stream *stream = &flow->gzip;
    stream->next_in = (Bytef *)flow->piece + flow->used;
    stream->avail_in = (uInt)(flow->size - flow->used);
    stream->next_out = out->dst;
    stream->avail_out = (uInt)out->size;
    const int code = inflate(stream, Z_NO_FLUSH);
    flow->used = flow->size - stream->avail_in;
    out->pos = out->size - stream->avail_out;
    flow->is_mid_frame = code != Z_STREAM_END;
    KP_TRY_ALLOC(code != Z_MEM_ERROR, error);
    if (code == Z_STREAM_END) { /* another member may follow */
        (void)inflateReset(stream);
    } else if (code != Z_OK && code != Z_BUF_ERROR) {
        return refuse(flow, stream->msg != NULL ? stream->msg : "it is damaged", error);
    }
    return KP_OK;
}

static kp_status unpack_zstd(kp_inflow *flow, ZSTD_outBuffer *out, kp_error *error) {
    ZSTD_inBuffer in = {flow->piece, flow->size, flow->used};
    const size_t code = ZSTD_decompressStream(flow->zstd, out, &in);
    flow->used = in.pos;
    flow->is_mid_frame = code != 0;
    KP_TRY_ALLOC(ZSTD_getErrorCode(code) != ZSTD_error_memory_allocation, error);
    return ZSTD_isError(code) ? refuse(flow, ZSTD_getErrorName(code), error) : KP_OK;
}

kp_status kp_inflow_read(kp_inflow *flow, char *bytes, size_t room, size_t *got, kp_error *error) {
    if (flow->packing == UNKNOWN) {
        KP_TRY(start(flow, error));
    }
    ZSTD_outBuffer out = {bytes, room, 0};
    while (out.pos == 0) {
        if (flow->used == flow->size) {
            KP_TRY(refill(flow, 1, error));
        }
        if (flow->size == 0 && !flow->is_mid_frame) {
            break;
        }
        if (flow->packing == PLAIN) {
            out.pos = KP_MIN(room, flow->size - flow->used);
            memcpy(bytes, flow->piece + flow->used, out.pos);
            flow->used += out.pos;
        } else {
            KP_TRY((flow->packing == GZIP ? unpack_gzip : unpack_zstd)(flow, &out, error));
        }
        if (flow->size == 0 && out.pos == 0 && flow->is_mid_frame) {
            return refuse(flow, "it is cut short", error);
        }
    }
    *got = out.pos;
    return KP_OK;
}

void kp_inflow_free(kp_inflow *flow) {
    if (flow != NULL) {
        (void)inflateEnd(&flow->gzip);
        (void)ZSTD_freeDCtx(flow->zstd);
        free(flow);
    }
}
