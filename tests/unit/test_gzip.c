/* Our inflater against ISA-L, on what that packs, whole and damaged, in pieces of any size. */
#include "base/vector.h"
#include "io/gzip/member.h"
#include "seeded.h"

#include <isa-l/igzip_lib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { STREAMS = 40, DAMAGES = 20, LONGEST = 300 << 10, ROOM = 4 * LONGEST };

/* Runs of literals from an alphabet of any size, and of matches near and far. */
static void fill(uint64_t *seed, uint8_t *bytes, size_t size) {
    const size_t letters = (size_t)1 << below(seed, 9);
    const size_t longest = one_in(seed, 3) ? 600 : 12;
    for (size_t at = 0; at < size;) {
        const size_t reach = (size_t)1 << below(seed, 16);
        const size_t distance = below(seed, KP_MIN(at, reach) + 1);
        for (size_t run = below(seed, longest); run > 0 && at < size; run--, at++) {
            bytes[at] = distance > 2 || (distance > 0 && run % 5 > 0)
                            ? bytes[at - distance]
                            : (uint8_t)below(seed, one_in(seed, 500) ? 256 : letters);
        }
        for (size_t run = below(seed, 6); run > 0 && at < size; run--) {
            bytes[at++] = (uint8_t)below(seed, letters);
        }
    }
}

static size_t pack(uint64_t *seed, uint8_t *bytes, size_t size, uint8_t *packed) {
    struct isal_zstream *stream = malloc(sizeof *stream);
    uint8_t *space = malloc(ISAL_DEF_LVL3_DEFAULT);
    assert_true(stream != NULL && space != NULL);
    isal_deflate_init(stream);
    stream->level = (uint32_t)below(seed, 4);
    stream->level_buf = space;
    stream->level_buf_size = ISAL_DEF_LVL3_DEFAULT;
    stream->gzip_flag = IGZIP_GZIP_NO_HDR;
    stream->flush = SYNC_FLUSH;
    stream->next_out = packed;
    stream->avail_out = ROOM;
    for (size_t at = 0; !stream->end_of_stream;) {
        const size_t piece = 1 + below(seed, one_in(seed, 3) ? 100 : LONGEST / 2);
        stream->next_in = bytes + at;
        stream->avail_in = (uint32_t)KP_MIN(piece, size - at);
        at += stream->avail_in;
        stream->end_of_stream = at == size;
        assert_int_equal(isal_deflate(stream), COMP_OK);
    }
    const size_t made = stream->total_out;
    free(space);
    free(stream);
    return made;
}

/* Each gives the size, or SIZE_MAX when it refuses the stream or finds no end. */
static size_t unpack_by_isal(kp_text packed, char *bytes) {
    struct inflate_state *state = malloc(sizeof *state);
    assert_non_null(state);
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP_NO_HDR_VER;
    state->next_in = (uint8_t *)packed.data;
    state->avail_in = (uint32_t)packed.size;
    state->next_out = (uint8_t *)bytes;
    state->avail_out = ROOM;
    const bool is_whole =
        isal_inflate(state) == ISAL_DECOMP_OK && state->block_state == ISAL_BLOCK_FINISH;
    const size_t size = is_whole ? state->total_out : SIZE_MAX;
    free(state);
    return size;
}

static size_t unpack(uint64_t *seed, kp_text *packed, char *bytes) {
    kp_gzip_member *member = kp_gzip_member_new();
    assert_non_null(member);
    kp_member_state state = KP_MEMBER_GOES_ON;
    kp_text piece = {packed->data, 0};
    size_t size = 0;
    for (bool goes_on = true; goes_on && state == KP_MEMBER_GOES_ON && size < ROOM;) {
        if (piece.size == 0) {
            const size_t wanted = 1 + below(seed, one_in(seed, 2) ? 9 : LONGEST);
            piece.size = KP_MIN(wanted, (size_t)(packed->data + packed->size - piece.data));
        }
        const size_t capacity = 1 + below(seed, LONGEST);
        size_t made = 0;
        goes_on = piece.size > 0;
        state =
            kp_gzip_member_step(member, &piece, bytes + size, KP_MIN(capacity, ROOM - size), &made);
        goes_on |= made > 0;
        size += made;
    }
    kp_gzip_member_free(member);
    packed->size = (size_t)(piece.data - packed->data);
    return state == KP_MEMBER_ENDS ? size : SIZE_MAX;
}

static void it_agrees_with_isal(void **state) {
    (void)state;
    uint8_t *original = malloc(LONGEST);
    char *packed = calloc(1, ROOM);
    char *unpacked = malloc(ROOM);
    assert_true(original != NULL && packed != NULL && unpacked != NULL);
    for (uint64_t round = 0; round < STREAMS; round++) {
        uint64_t seed = round;
        const size_t size = below(&seed, one_in(&seed, 5) ? 50 : LONGEST);
        fill(&seed, original, size);
        const size_t packed_size = pack(&seed, original, size, (uint8_t *)packed);
        kp_text taken = {packed, packed_size + below(&seed, 20)};
        assert_int_equal(unpack(&seed, &taken, unpacked), size);
        assert_int_equal(taken.size, packed_size);
        assert_memory_equal(unpacked, original, size);

        for (size_t damage = 0; damage < DAMAGES; damage++) {
            const size_t at =
                below(&seed, one_in(&seed, 2) ? KP_MIN(packed_size, 80) : packed_size);
            const char sound = packed[at];
            packed[at] = (char)(sound ^ 1 << below(&seed, 8));
            taken = (kp_text){packed, one_in(&seed, 4) ? packed_size - 1 - at : packed_size};
            const size_t wanted = unpack_by_isal(taken, unpacked);
            assert_int_equal(unpack(&seed, &taken, unpacked), wanted);
            packed[at] = sound;
        }
    }
    free(original);
    free(packed);
    free(unpacked);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_agrees_with_isal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
