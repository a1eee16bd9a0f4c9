#include "value/row_set.h"

#include "base/vector.h"

bool kp_row_set_init(kp_row_set *set, const uint64_t *file_rows, size_t file_count) {
    *set = (kp_row_set){.first_word = calloc(file_count + 1, sizeof(size_t) + sizeof(bool))};
    if (set->first_word == NULL) {
        return false;
    }
    for (size_t file = 0; file < file_count; file++) {
        set->first_word[file + 1] = set->first_word[file] + (file_rows[file] + 63) / 64;
    }
    set->file_count = file_count;
    set->is_used = (bool *)(set->first_word + file_count + 1);
    set->words = calloc(set->first_word[file_count] + 1, sizeof(uint64_t));
    return set->words != NULL;
}

static size_t end_of_used(const kp_row_set *set, size_t file) {
    return set->first_word[file + set->is_used[file]];
}

/* The file's first member in [from, end), which are places in the file. */
static kp_row_id next_in_file(const kp_row_set *set, size_t file, uint64_t from, uint64_t end) {
    const uint64_t *words = set->words + set->first_word[file];
    const size_t word_count = KP_MIN(end_of_used(set, file) - set->first_word[file], end / 64 + 1);
    uint64_t reachable = UINT64_MAX << (from % 64);
    for (size_t word = from / 64; word < word_count; word++) {
        const uint64_t members = words[word] & reachable;
        if (members != 0) {
            const uint64_t row = word * 64 + (uint64_t)__builtin_ctzll(members);
            return row < end ? kp_row_id_of(file, row) : KP_NO_ROW;
        }
        reachable = UINT64_MAX;
    }
    return KP_NO_ROW;
}

kp_row_id kp_row_set_next(const kp_row_set *set, kp_row_id from, kp_row_id end) {
    for (size_t file = kp_row_file(from); file < set->file_count && file <= kp_row_file(end);
         file++) {
        const kp_row_id found =
            next_in_file(set, file, file == kp_row_file(from) ? kp_row_in_file(from) : 0,
                         file == kp_row_file(end) ? kp_row_in_file(end) : UINT64_MAX);
        if (found != KP_NO_ROW) {
            return found;
        }
    }
    return KP_NO_ROW;
}

static uint64_t *word_of(const kp_row_set *set, kp_row_id row) {
    return &set->words[set->first_word[kp_row_file(row)] + kp_row_in_file(row) / 64];
}

void kp_row_set_add_bits(kp_row_set *set, kp_row_id first, uint64_t bits) {
    uint64_t *word = word_of(set, first);
    const uint64_t beyond = bits >> (63 - first % 64) >> 1;
    if (bits != 0) {
        kp_row_set_use(set, kp_row_file(first));
        __atomic_fetch_or(word, bits << first % 64, __ATOMIC_RELAXED);
    }
    if (beyond != 0) {
        __atomic_fetch_or(word + 1, beyond, __ATOMIC_RELAXED);
    }
}

void kp_row_set_remove(kp_row_set *set, kp_row_id first, uint64_t bits) {
    uint64_t *word = word_of(set, first);
    const uint64_t beyond = bits >> (63 - first % 64) >> 1;
    if (bits != 0) {
        __atomic_fetch_and(word, ~(bits << first % 64), __ATOMIC_RELAXED);
    }
    if (beyond != 0) {
        __atomic_fetch_and(word + 1, ~beyond, __ATOMIC_RELAXED);
    }
}

void kp_row_set_fill(kp_row_set *set, const uint64_t *file_rows) {
    memset(set->words, 0xff, set->first_word[set->file_count] * sizeof *set->words);
    for (size_t file = 0; file < set->file_count; file++) {
        set->is_used[file] = true;
        if (file_rows[file] % 64 != 0) {
            set->words[set->first_word[file + 1] - 1] >>= 64 - file_rows[file] % 64;
        }
    }
}

void kp_row_set_mask(const kp_row_set *set, const kp_batch *batch, kp_mask *mask) {
    if (batch->rows == NULL) {
        const uint64_t *words = word_of(set, batch->first_row); /* one more follows the last */
        const unsigned shift = batch->first_row % 64;
        kp_mask_fill(mask, batch->count);
        for (size_t word = 0; word * 64 < batch->count; word++) {
            mask->words[word] &= words[word] >> shift | words[word + 1] << (63 - shift) << 1;
        }
        return;
    }
    kp_mask_fill(mask, 0);
    for (size_t row = 0; row < batch->count; row++) {
        mask->words[row / 64] |= (uint64_t)kp_row_set_has(set, kp_batch_row(batch, row))
                                 << (row % 64);
    }
}

uint64_t kp_row_set_count(const kp_row_set *set) {
    uint64_t count = 0;
    for (size_t file = 0; file < set->file_count; file++) {
        const size_t end = end_of_used(set, file);
        for (size_t word = set->first_word[file]; word < end; word++) {
            count += set->words[word] != 0 ? (uint64_t)__builtin_popcountll(set->words[word]) : 0;
        }
    }
    return count;
}

void kp_row_set_unite(kp_row_set *set, const kp_row_set *other) {
    for (size_t file = 0; file < set->file_count; file++) {
        const size_t end = end_of_used(other, file);
        set->is_used[file] |= other->is_used[file];
        for (size_t word = set->first_word[file]; word < end; word++) {
            set->words[word] |= other->words[word];
        }
    }
}

void kp_row_set_free(kp_row_set *set) {
    free(set->words);
    free(set->first_word);
    *set = (kp_row_set){0};
}
