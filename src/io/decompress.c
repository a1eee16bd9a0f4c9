#include "io/decompress.h"

#include <stdlib.h>

enum { PIECE_SIZE = 128 << 10 };

struct kp_decompressor {
    kp_stream stream;
    const char *name;
    size_t memory_limit;
    kp_codec *codec; /* NULL until the first bytes are in */
    bool has_ended;
    uint64_t taken;
    kp_text rest; /* of the piece */
    char piece[PIECE_SIZE];
};

const char *const kp_packed_endings[] = {".gz", ".zst", ".bz2", ".xz", NULL};

size_t kp_packed_ending_size(const char *path) {
    for (const char *const *ending = kp_packed_endings; *ending != NULL; ending++) {
        if (kp_ends_with(path, *ending)) {
            return strlen(*ending);
        }
    }
    return 0;
}

kp_decompressor *kp_decompressor_new(kp_stream stream, const char *name, size_t memory_limit) {
    kp_decompressor *decompressor = calloc(1, sizeof *decompressor);
    if (decompressor != NULL) {
        decompressor->stream = stream;
        decompressor->name = name;
        decompressor->memory_limit = memory_limit;
    }
    return decompressor;
}

static kp_status refill(kp_decompressor *decompressor, size_t least, kp_error *error) {
    kp_text *rest = &decompressor->rest;
    *rest = (kp_text){decompressor->piece, 0};
    while (rest->size < least && !decompressor->has_ended) {
        size_t got = 0;
        KP_TRY(decompressor->stream.read(decompressor->stream.context,
                                         decompressor->piece + rest->size, PIECE_SIZE - rest->size,
                                         &got, error));
        decompressor->has_ended = got == 0;
        rest->size += got;
        decompressor->taken += got;
    }
    return KP_OK;
}

kp_status kp_decompressor_read(kp_decompressor *decompressor, char *bytes, size_t capacity,
                               size_t *got, kp_error *error) {
    if (decompressor->codec == NULL) {
        KP_TRY(refill(decompressor, KP_MAGIC_SIZE, error));
        decompressor->codec = kp_codec_new(kp_packing_of(decompressor->piece), decompressor->name,
                                           decompressor->memory_limit);
        KP_TRY_ALLOC(decompressor->codec, error);
    }
    bool is_last = false;
    for (*got = 0; *got == 0 && !is_last;) {
        KP_TRY(decompressor->rest.size == 0 ? refill(decompressor, 1, error) : KP_OK);
        is_last = decompressor->rest.size == 0;
        KP_TRY(
            kp_codec_step(decompressor->codec, &decompressor->rest, bytes, capacity, got, error));
    }
    return KP_OK;
}

uint64_t kp_decompressor_taken(const kp_decompressor *decompressor) {
    return decompressor->taken;
}

void kp_decompressor_free(kp_decompressor *decompressor) {
    if (decompressor != NULL) {
        kp_codec_free(decompressor->codec);
        free(decompressor);
    }
}
