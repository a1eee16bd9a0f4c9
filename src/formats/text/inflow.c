#include "formats/text/inflow.h"

#include "base/vector.h"

#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { PIECE_SIZE = 128 << 10 };

typedef enum packing { UNKNOWN, PLAIN, GZIP, ZSTD } packing;

struct kp_inflow {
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

kp_inflow *kp_inflow_new(kp_stream stream, const char *name) {
    kp_inflow *flow = calloc(1, sizeof *flow);
    if (flow != NULL) {
        flow->stream = stream;
        flow->name = name;
    }
    return flow;
}

static kp_status refill(kp_inflow *flow, size_t least, kp_error *error) {
    flow->used = 0;
    flow->size = 0;
    while (flow->size < least && !flow->has_ended) {
        size_t got = 0;
        KP_TRY(flow->stream.read(flow->stream.context, flow->piece + flow->size,
                                 PIECE_SIZE - flow->size, &got, error));
        flow->has_ended = got == 0;
        flow->size += got;
        flow->taken += got;
    }
    return KP_OK;
}

static kp_status start(kp_inflow *flow, kp_error *error) {
    KP_TRY(refill(flow, KP_MAGIC_SIZE, error));
    flow->packing = packing_of(flow->piece);
    flow->zstd = flow->packing == ZSTD ? ZSTD_createDCtx() : NULL;
    KP_TRY_ALLOC(flow->packing != ZSTD || flow->zstd != NULL, error);
    return KP_OK;
}

static kp_status refuse(const kp_inflow *flow, const char *cause, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "can't unpack %s as %s: %s; get the whole file again",
                   flow->name, flow->packing == GZIP ? "gzip" : "zstd", cause);
}

/* isal_inflate could read the header too, but forgets one that two pieces share. */
static kp_status unpack_gzip(kp_inflow *flow, ZSTD_outBuffer *out, kp_error *error) {
    struct inflate_state *state = &flow->gzip;
    if (!flow->is_mid_frame) {
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        flow->header = (struct isal_gzip_header){0};
        flow->is_past_header = false;
    }
    state->next_in = (uint8_t *)flow->piece + flow->used;
    state->avail_in = (uint32_t)(flow->size - flow->used);
    state->next_out = out->dst;
    state->avail_out = (uint32_t)out->size;
    int code = flow->is_past_header ? ISAL_DECOMP_OK : isal_read_gzip_header(state, &flow->header);
    if (code == ISAL_DECOMP_OK) {
        flow->is_past_header = true;
        code = isal_inflate(state);
    }
    flow->used = flow->size - state->avail_in;
    out->pos = out->size - state->avail_out;
    flow->is_mid_frame = state->block_state != ISAL_BLOCK_FINISH; /* another member may follow */
    return code >= 0
               ? KP_OK
               : refuse(flow,
                        code == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong" : "it is damaged",
                        error);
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

uint64_t kp_inflow_taken(const kp_inflow *flow) {
    return flow->taken;
}

void kp_inflow_free(kp_inflow *flow) {
    if (flow != NULL) {
        (void)ZSTD_freeDCtx(flow->zstd);
        free(flow);
    }
}
