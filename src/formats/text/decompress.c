#include "formats/text/decompress.h"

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
    kp_decompressor *self = calloc(1, sizeof *self);
    if (self != NULL) {
        self->stream = stream;
        self->name = name;
    }
    return self;
}

static kp_status refill(kp_decompressor *self, size_t least, kp_error *error) {
    self->used = 0;
    self->size = 0;
    while (self->size < least && !self->has_ended) {
        size_t got = 0;
        KP_TRY(self->stream.read(self->stream.context, self->piece + self->size,
                                 PIECE_SIZE - self->size, &got, error));
        self->has_ended = got == 0;
        self->size += got;
        self->taken += got;
    }
    return KP_OK;
}

static kp_status start(kp_decompressor *self, kp_error *error) {
    KP_TRY(refill(self, KP_MAGIC_SIZE, error));
    self->packing = packing_of(self->piece);
    self->zstd = self->packing == ZSTD ? ZSTD_createDCtx() : NULL;
    KP_TRY_ALLOC(self->packing != ZSTD || self->zstd != NULL, error);
    return KP_OK;
}

static kp_status refuse(const kp_decompressor *self, const char *cause, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_DATA, "can't unpack %s as %s: %s; get the whole file again",
                   self->name, self->packing == GZIP ? "gzip" : "zstd", cause);
}

/* isal_inflate could read the header too, but forgets one that two pieces share. */
static kp_status unpack_gzip(kp_decompressor *self, ZSTD_outBuffer *out, kp_error *error) {
    struct inflate_state *state = &self->gzip;
    if (!self->is_mid_frame) {
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        self->header = (struct isal_gzip_header){0};
        self->is_past_header = false;
    }
    state->next_in = (uint8_t *)self->piece + self->used;
    state->avail_in = (uint32_t)(self->size - self->used);
    state->next_out = out->dst;
    state->avail_out = (uint32_t)out->size;
    int code = self->is_past_header ? ISAL_DECOMP_OK : isal_read_gzip_header(state, &self->header);
    if (code == ISAL_DECOMP_OK) {
        self->is_past_header = true;
        code = isal_inflate(state);
    }
    self->used = self->size - state->avail_in;
    out->pos = out->size - state->avail_out;
    self->is_mid_frame = state->block_state != ISAL_BLOCK_FINISH; /* another member may follow */
    return code >= 0
               ? KP_OK
               : refuse(self,
                        code == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong" : "it is damaged",
                        error);
}

static kp_status unpack_zstd(kp_decompressor *self, ZSTD_outBuffer *out, kp_error *error) {
    ZSTD_inBuffer in = {self->piece, self->size, self->used};
    const size_t code = ZSTD_decompressStream(self->zstd, out, &in);
    self->used = in.pos;
    self->is_mid_frame = code != 0;
    KP_TRY_ALLOC(ZSTD_getErrorCode(code) != ZSTD_error_memory_allocation, error);
    return ZSTD_isError(code) ? refuse(self, ZSTD_getErrorName(code), error) : KP_OK;
}

kp_status kp_decompressor_read(kp_decompressor *self, char *bytes, size_t capacity, size_t *got,
                               kp_error *error) {
    if (self->packing == UNKNOWN) {
        KP_TRY(start(self, error));
    }
    ZSTD_outBuffer out = {bytes, capacity, 0};
    while (out.pos == 0) {
        if (self->used == self->size) {
            KP_TRY(refill(self, 1, error));
        }
        if (self->size == 0 && !self->is_mid_frame) {
            break;
        }
        if (self->packing == PLAIN) {
            out.pos = KP_MIN(capacity, self->size - self->used);
            memcpy(bytes, self->piece + self->used, out.pos);
            self->used += out.pos;
        } else {
            KP_TRY((self->packing == GZIP ? unpack_gzip : unpack_zstd)(self, &out, error));
        }
        if (self->size == 0 && out.pos == 0 && self->is_mid_frame) {
            return refuse(self, "it is cut short", error);
        }
    }
    *got = out.pos;
    return KP_OK;
}

uint64_t kp_decompressor_taken(const kp_decompressor *self) {
    return self->taken;
}

void kp_decompressor_free(kp_decompressor *self) {
    if (self != NULL) {
        (void)ZSTD_freeDCtx(self->zstd);
        free(self);
    }
}
