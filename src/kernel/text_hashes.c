/* Texts of the lengths that most keys have go through a short loop of their own, which keeps all
 * that it needs in registers. A second loop takes the others. */
#include "kernel/text_hashes.h"

#include "base/text_words.h"
#include "base/wide.h"

#include <xxhash.h>

static inline uint64_t short_text(kp_text text) {
    return (uint64_t)text.size << 56 | (text.size > 0 ? kp_word_of_short(text) : 0);
}

static inline bool is_usual(kp_text text) {
    return text.size > 16 && text.size <= 128;
}

/* Says whether it has left any row out. */
KP_WIDE static bool hash_usual(const kp_keys *keys, const kp_text *texts,
                               uint64_t *restrict hashes) {
    const uint64_t seed = keys->shape->seed;
    bool has_others = false;
    KP_EACH_KEPT (row, keys) {
        if (is_usual(texts[row])) {
            hashes[row] = XXH3_64bits_withSeed(texts[row].data, texts[row].size, seed);
        } else {
            has_others = true;
        }
    }
    return has_others;
}

/* An estimate must stay what it has been: so it packs no text, and mixes a long one's hash. */
KP_WIDE static bool hash_others(const kp_keys *keys, const kp_column *part, uint64_t *hashes) {
    const uint64_t seed = keys->shape->seed;
    const size_t packed_below = keys->shape->is_estimated ? 0 : sizeof(uint64_t);
    kp_twins twins = {0};
    size_t sizes = 0;
    KP_EACH_KEPT (row, keys) {
        const kp_text text = part->texts[row];
        sizes |= text.size;
        if (text.size < packed_below) {
            hashes[row] = kp_mix((text.data != NULL ? short_text(text) : UINT64_MAX) ^ seed);
        } else if (text.size >= KP_LONG_TEXT) {
            const size_t twin = kp_twin_of(&twins, part, row);
            hashes[row] = twin != row
                              ? hashes[twin]
                              : kp_mix(seed + XXH3_64bits_withSeed(text.data, text.size, seed));
        } else if (!is_usual(text)) {
            hashes[row] = XXH3_64bits_withSeed(text.data, text.size, seed);
        }
    }
    return sizes < packed_below;
}

bool kp_hash_texts(const kp_keys *keys, const kp_column *part, uint64_t *hashes) {
    return hash_usual(keys, part->texts, hashes) ? hash_others(keys, part, hashes)
                                                 : keys->kept_count == 0;
}
