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

/* A hash of the first, middle and last eight bytes. All shorter texts share one, with NULL. */
KP_INLINE uint64_t glance_at(kp_text text) {
    uint64_t words[3] = {0};
    if (text.size >= sizeof *words) {
        memcpy(&words[0], text.data, sizeof *words);
        memcpy(&words[1], text.data + (text.size - sizeof *words) / 2, sizeof *words);
        memcpy(&words[2], text.data + text.size - sizeof *words, sizeof *words);
    }
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const kp_wide product = (kp_wide)(words[0] + words[1] * odd) * (words[2] ^ odd);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static void add_to(const kp_sieve *sieve, uint32_t *words, uint64_t hash) {
    words[word_of(hash, sieve->word_count)] |= bits_of(hash);
}

static bool add(void *context, const kp_candidate *candidates, size_t count) {
    kp_sieve *sieve = context;
    for (size_t first = 0; first < count; first += MOST_AT_ONCE) {
        uint64_t fingerprints[MOST_AT_ONCE];
        const size_t taken = KP_MIN(count - first, (size_t)MOST_AT_ONCE);
        for (size_t index = 0; index < taken; index++) {
            const kp_candidate *next = &candidates[first + index];
            add_to(sieve, sieve->words, fingerprints[index] = next->fingerprint);
            if (sieve->glances != NULL) {
                add_to(sieve, sieve->glances, glance_at(next->key));
            }
        }
        if (sieve->exact.slots != NULL) {
            kp_number_set_add(&sieve->exact, fingerprints, taken);
        }
    }
    return true;
}

bool kp_sieve_fill(kp_sieve *sieve, const kp_candidates *const *stores, size_t store_count,
                   bool is_one_text, size_t bytes) {
    size_t count = 0;
    for (size_t index = 0; index < store_count; index++) {
        count += stores[index]->stored;
    }
    /* A word for each key: with fewer, the rows that pass cost more than the cache saves. */
    const size_t most_words = KP_MIN(bytes / sizeof *sieve->words, (size_t)INT32_MAX);
    sieve->word_count = KP_MIN(count, most_words) + 1;
    sieve->words = KP_NEW(&sieve->arena, uint32_t, sieve->word_count);
    const bool has_room = 2 * sieve->word_count * sizeof *sieve->words +
                              count * KP_SLOTS_FOR_A_MEMBER * sizeof(uint64_t) <=
                          bytes;
    bool is_filled = sieve->words != NULL &&
                     (!has_room || kp_number_set_init(&sieve->exact, count, &sieve->arena));
    if (is_filled && has_room && is_one_text) {
        sieve->glances = KP_NEW(&sieve->arena, uint32_t, sieve->word_count);
        is_filled = sieve->glances != NULL;
    }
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
KP_WIDE static void apply_filter(const kp_sieve *sieve, const uint32_t *words, kp_keys *keys) {
    const size_t word_count = sieve->word_count;
    for (size_t first = 0; first < keys->end; first += 64) {
        if (keys->kept.words[first / 64] == 0) {
            continue;
        }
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
        keys->kept.words[first / 64] &= kp_bits_of_flags(passes, 1);
    }
}

/* Leaves them where the fingerprints go. */
static void make_glances(kp_keys *keys) {
    const kp_text *texts = keys->parts.items->texts;
    uint64_t *restrict glances = keys->fingerprints;
    KP_EACH_KEPT (row, keys) {
        glances[row] = glance_at(texts[row]);
    }
}

void kp_sieve_apply(const kp_sieve *sieve, kp_keys *keys) {
    if (sieve->glances != NULL) {
        make_glances(keys);
        apply_filter(sieve, sieve->glances, keys);
        keys->kept_count = kp_mask_count(&keys->kept);
    }
    kp_keys_fingerprint(keys);
    apply_filter(sieve, sieve->words, keys);
    if (sieve->exact.slots != NULL) {
        kp_number_set_keep(&sieve->exact, keys->fingerprints, &keys->kept);
    }
    keys->kept_count = kp_mask_count(&keys->kept);
}

void kp_sieve_free(kp_sieve *sieve) {
    kp_arena_free(&sieve->arena);
    *sieve = (kp_sieve){0};
}
