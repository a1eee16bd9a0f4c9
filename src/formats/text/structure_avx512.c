/* The primitives for AVX-512 with VBMI2 (Ice Lake, Zen 4 and later). */
#include "formats/text/structure_variant.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define VARIANT kp_structure_add_avx512
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi,pclmul,popcnt")))

typedef __m512i block;

TARGET static inline block load(const char *bytes) {
    return _mm512_loadu_si512(bytes);
}

TARGET static inline uint64_t equal(block bytes, char byte) {
    return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(byte));
}

TARGET static inline uint64_t within(block bytes, char first, char last) {
    return _mm512_cmple_epu8_mask(_mm512_sub_epi8(bytes, _mm512_set1_epi8(first)),
                                  _mm512_set1_epi8((char)(last - first)));
}

TARGET static inline uint64_t non_ascii(block bytes) {
    return _mm512_movepi8_mask(bytes);
}

#define HAS_FIRST_BIT
TARGET static inline uint32_t first_bit(uint64_t mask) {
    return (uint32_t)_tzcnt_u64(mask);
}

#define HAS_PREFIX_XOR
TARGET static inline uint64_t prefix_xor(uint64_t mask) {
    const __m128i bits = _mm_cvtsi64_si128((long long)mask);
    return (uint64_t)_mm_cvtsi128_si64(_mm_clmulepi64_si128(bits, _mm_set1_epi8(-1), 0));
}

#define HAS_WRITE_OFFSETS
TARGET static inline void write_offsets(uint32_t *out, uint64_t mask, uint32_t offset) {
    const __m512i zero_to_63 = _mm512_set_epi64(
        0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
        0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    const __m512i offsets = _mm512_set1_epi32((int)offset);
    const uint32_t *const end = out + __builtin_popcountll(mask);
    __m512i places = _mm512_maskz_compress_epi8(mask, zero_to_63);
    do {
        const __m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
        _mm512_storeu_si512(out, _mm512_add_epi32(sixteen, offsets));
        places = _mm512_alignr_epi32(places, places, 4);
        out += 16;
    } while (out < end);
}

#include "formats/text/structure_algorithm.h"
#endif
