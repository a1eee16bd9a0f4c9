#include "kernel/sieve.h"

#include "base/bits.h"
#include "base/wide.h"

enum { MOST_AT_ONCE = 64 };

KP_INLINE uint32_t word_of(uint64_t fingerprint, size_t word_count) {
    return (uint32_t)((fingerprint >> 32) * (uint32_t)word_count >> 32);
}

KP_INLINE uint32_t bits_of(uint64_t fingerprint) {
    const uint32_t low = (uint32_t)fingerprint;
    return 1U << (low & 31) | 1U << (low >> 5 & 31) | 1U << (low >> 10 & 31) |
           1U << (low >> 15 & 31);
}

static bool add(void *context, const kp_candidate *candidates, size_t count) {
    kp_sieve *sieve = context;
    for (size_t first = 0; first < count; first += MOST_AT_ONCE) {
        uint64_t fingerprints[MOST_AT_ONCE];
        const size_t taken = KP_MIN(count - first, (size_t)MOST_AT_ONCE);
        for (size_t index = 0; index < taken; index++) {
            const uint64_t next = fingerprints[index] = candidates[first + index].fingerprint;
            sieve->words[word_of(next, sieve->word_count)] |= bits_of(next);
        }
        if (sieve->exact.slots != NULL) {
            kp_number_set_add(&sieve->exact, fingerprints, taken);
        }
    }
    return true;
}

bool kp_sieve_fill(kp_sieve *sieve, const kp_candidates *const *stores, size_t store_count,
                   size_t bytes) {
    size_t count = 0;
    for (size_t index = 0; index < store_count; index++) {
        count += stores[index]->stored;
    }
    /* A word for each key: with fewer, the rows that pass cost more than the cache saves. */
    const size_t most_words = KP_MIN(bytes / sizeof *sieve->words, (size_t)INT32_MAX);
    sieve->word_count = KP_MIN(count, most_words) + 1;
    sieve->words = KP_NEW(&sieve->arena, uint32_t, sieve->word_count);
    const bool has_room = sieve->word_count * sizeof *sieve->words +
                              count * KP_SLOTS_FOR_A_MEMBER * sizeof(uint64_t) <=
                          bytes;
    bool is_filled = sieve->words != NULL &&
                     (!has_room || kp_number_set_init(&sieve->exact, count, &sieve->arena));
    kp_buffer loaded = {0};
    for (size_t partition = 0; is_filled && partition < KP_PARTITIONS; partition++) {
        for (size_t index = 0; is_filled && index < store_count; index++) {
            is_filled = kp_candidates_each(stores[index], partition, &loaded, add, sieve);
        }
    }
    kp_buffer_free(&loaded);
    return is_filled;
}

/* Loops of their own, so that all but the loads are done many at a time. */
KP_WIDE static void apply_filter(const kp_sieve *sieve, kp_keys *keys) {
    const uint32_t *words = sieve->words;
    const size_t word_count = sieve->word_count;
    for (size_t first = 0; first < keys->end; first += 64) {
        const uint64_t *fingerprints = keys->fingerprints + first;
        uint32_t held[64];
        uint8_t passes[64];
        for (size_t row = 0; row < 64; row++) {
            held[row] = word_of(fingerprints[row], word_count);
        }
        for (size_t row = 0; row < 64; row++) {
            held[row] = words[held[row]];
        }
        for (size_t row = 0; row < 64; row++) {
            passes[row] = (~held[row] & bits_of(fingerprints[row])) == 0;
        }
        keys->kept.words[first / 64] &= kp_bits_of_flags(passes);
    }
}

void kp_sieve_apply(const kp_sieve *sieve, kp_keys *keys) {
    apply_filter(sieve, keys);
    if (sieve->exact.slots != NULL) {
        kp_number_set_keep(&sieve->exact, keys->fingerprints, &keys->kept);
    }
    keys->kept_count = kp_mask_count(&keys->kept);
}

void kp_sieve_free(kp_sieve *sieve) {
    kp_arena_free(&sieve->arena);
    *sieve = (kp_sieve){0};
}
