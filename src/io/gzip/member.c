/* The inflater reads a copy of the caller's bytes, behind the few that were left of the last. They
 * are taken from the caller only when it starves, which shows that all belong to the member. */
#include "io/gzip/member.h"

#include "base/vector.h"
#include "io/gzip/inflate.h"

#include <isa-l/crc.h>

enum { MOST_BORROWED = 128 << 10, TRIED = 32 << 10, TRAILER_BITS = 64 };

struct kp_gzip_member {
    kp_inflater *inflater;
    kp_block_state state;
    kp_bits in;
    size_t borrowed; /* the last bytes of `in`, which the caller still has */
    kp_text made;    /* and not yet handed on */
    uint32_t checksum;
    uint32_t size;
    char input[KP_INFLATE_PADDING + MOST_BORROWED + KP_INFLATE_PADDING];
};

static void restart(kp_gzip_member *own) {
    kp_inflater_restart(own->inflater);
    own->state = KP_BLOCK_STARVES;
    own->in = (kp_bits){.bytes = own->input};
    own->borrowed = own->checksum = own->size = 0;
}

kp_gzip_member *kp_gzip_member_new(void) {
    kp_gzip_member *member = calloc(1, sizeof *member);
    if (member == NULL || (member->inflater = kp_inflater_new()) == NULL) {
        free(member);
        return NULL;
    }
    restart(member);
    return member;
}

bool kp_gzip_member_suits(kp_gzip_member *member, kp_text packed) {
    const bool suits =
        kp_inflater_suits(member->inflater, (kp_bits){packed.data, 0, (size_t)TRIED * 8});
    restart(member);
    return suits;
}

static void take(kp_text *packed, size_t size) {
    *packed = (kp_text){packed->data + size, packed->size - size};
}

/* False when there is no more for now. */
static bool borrow_more(kp_gzip_member *own, kp_text *packed) {
    take(packed, own->borrowed);
    own->borrowed = KP_MIN(packed->size, (size_t)MOST_BORROWED);
    if (own->borrowed == 0) {
        return false;
    }
    const size_t left = own->in.end / 8 - own->in.at / 8;
    memmove(own->input, own->input + own->in.at / 8, left);
    memcpy(own->input + left, packed->data, own->borrowed);
    own->in = (kp_bits){own->input, own->in.at % 8, (left + own->borrowed) * 8};
    own->state = own->state == KP_BLOCK_STARVES ? KP_BLOCK_GOES_ON : own->state;
    return true;
}

static kp_member_state read_trailer(kp_gzip_member *own, kp_text *packed) {
    const uint64_t trailer = kp_bits_at(own->input, own->in.at);
    const bool is_right = trailer == ((uint64_t)own->size << 32 | own->checksum);
    take(packed, own->borrowed - (own->in.end - own->in.at - TRAILER_BITS) / 8);
    restart(own);
    return is_right ? KP_MEMBER_ENDS : KP_MEMBER_HAS_WRONG_SUM;
}

kp_member_state kp_gzip_member_step(kp_gzip_member *member, kp_text *packed, char *bytes,
                                    size_t capacity, size_t *made) {
    *made = 0;
    while (member->made.size == 0) {
        if (member->state == KP_BLOCK_IS_DAMAGED) {
            return KP_MEMBER_IS_DAMAGED;
        }
        if (member->state == KP_BLOCK_GOES_ON) {
            member->state = kp_inflate(member->inflater, &member->in, &member->made);
            continue;
        }
        if (member->state == KP_BLOCK_ENDS) {
            member->in.at = (member->in.at + 7) / 8 * 8;
            if (member->in.end - member->in.at >= TRAILER_BITS) {
                return read_trailer(member, packed);
            }
        }
        if (!borrow_more(member, packed)) {
            return KP_MEMBER_GOES_ON;
        }
    }
    *made = KP_MIN(capacity, member->made.size);
    memcpy(bytes, member->made.data, *made);
    member->checksum = crc32_gzip_refl(member->checksum, (const uint8_t *)member->made.data, *made);
    member->size += (uint32_t)*made;
    take(&member->made, *made);
    return KP_MEMBER_GOES_ON;
}

void kp_gzip_member_free(kp_gzip_member *member) {
    if (member != NULL) {
        free(member->inflater);
        free(member);
    }
}
