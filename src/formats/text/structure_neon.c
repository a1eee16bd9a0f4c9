/* The primitives for NEON, which every 64-bit Arm processor has. */
#include "formats/text/structure_variant.h"

#if defined(__AARCH64EL__)
#include <arm_neon.h>

#define VARIANT kp_structure_add_neon
#define TARGET

/* Byte i is in lane i / 4 of register i % 4. */
typedef uint8x16x4_t block;

static inline block load(const char *bytes) {
    return vld4q_u8((const uint8_t *)bytes);
}

/* NEON can't gather top bits. Shifts that insert collect each lane's four in both halves of a byte,
 * and a narrowing shift joins the halves of neighbouring lanes. */
static inline uint64_t top_bits(uint8x16_t first, uint8x16_t second, uint8x16_t third,
                                uint8x16_t fourth) {
    const uint8x16_t four =
        vsriq_n_u8(vsriq_n_u8(fourth, third, 1), vsriq_n_u8(second, first, 1), 2);
    const uint8x16_t twice = vsriq_n_u8(four, four, 4);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(twice), 4)), 0);
}

static inline uint64_t equal(block bytes, char byte) {
    const uint8x16_t wanted = vdupq_n_u8((uint8_t)byte);
    return top_bits(vceqq_u8(bytes.val[0], wanted), vceqq_u8(bytes.val[1], wanted),
                    vceqq_u8(bytes.val[2], wanted), vceqq_u8(bytes.val[3], wanted));
}

static inline uint64_t within(block bytes, char first, char last) {
    const uint8x16_t least = vdupq_n_u8((uint8_t)first);
    const uint8x16_t span = vdupq_n_u8((uint8_t)(last - first));
    return top_bits(vcleq_u8(vsubq_u8(bytes.val[0], least), span),
                    vcleq_u8(vsubq_u8(bytes.val[1], least), span),
                    vcleq_u8(vsubq_u8(bytes.val[2], least), span),
                    vcleq_u8(vsubq_u8(bytes.val[3], least), span));
}

static inline uint64_t non_ascii(block bytes) {
    return top_bits(bytes.val[0], bytes.val[1], bytes.val[2], bytes.val[3]);
}

#include "formats/text/structure_algorithm.h"
#endif
