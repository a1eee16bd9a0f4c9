/* The primitives for AVX2. */
#include "formats/text/structure_variant.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define VARIANT kp_structure_add_avx2
#define TARGET __attribute__((target("avx2,bmi,pclmul,popcnt")))

typedef struct block {
    __m256i low;
    __m256i high;
} block;

TARGET static inline block load(const char *bytes) {
    const __m256i_u *halves = (const __m256i_u *)bytes;
    return (block){_mm256_loadu_si256(halves), _mm256_loadu_si256(halves + 1)};
}

TARGET static inline uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high)
                                                     << 32;
}

TARGET static inline uint64_t equal(block bytes, char byte) {
    const __m256i wanted = _mm256_set1_epi8(byte);
    return top_bits(_mm256_cmpeq_epi8(bytes.low, wanted), _mm256_cmpeq_epi8(bytes.high, wanted));
}

/* Comparisons are signed, so the range is moved to the least of the bytes. */
TARGET static inline uint64_t within(block bytes, char first, char last) {
    const __m256i shift = _mm256_set1_epi8((char)(INT8_MIN - first));
    const __m256i bound = _mm256_set1_epi8((char)(INT8_MIN + last - first + 1));
    return top_bits(_mm256_cmpgt_epi8(bound, _mm256_add_epi8(bytes.low, shift)),
                    _mm256_cmpgt_epi8(bound, _mm256_add_epi8(bytes.high, shift)));
}

TARGET static inline uint64_t non_ascii(block bytes) {
    return top_bits(bytes.low, bytes.high);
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

#include "formats/text/structure_algorithm.h"
#endif
