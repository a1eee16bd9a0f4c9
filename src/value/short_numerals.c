/* No branch could predict where a point is. So a text of up to 8 bytes is put in a word, behind
 * zeros, and a loop that the compiler vectorizes works on all bytes of all words alike. */
#include "value/short_numerals.h"

#include "base/text_words.h"
#include "base/wide.h"

/* `gaps` are the bits of each word that its text leaves empty. */
static inline uint64_t read_words(const uint64_t *words, const uint64_t *gaps,
                                  kp_short_numerals *out) {
    uint64_t read = 0;
    for (uint64_t row = 0; row < KP_COUNT(out->digits); row++) {
        const uint64_t minus = -(uint64_t)((words[row] & 0xff) == '-');
        uint64_t word = ((words[row] ^ KP_EACH_BYTE('0')) & ~(minus & 0xff)) << gaps[row];
        const uint64_t high = ((word + KP_EACH_BYTE(0x80 - 10)) | word) & KP_EACH_BYTE(0x80);
        const uint64_t other = high >> 7; /* 1 in each byte that is no digit */
        const uint64_t point = (other << 8) - other;
        const uint64_t faults = (other & (other - 1)) | ((word ^ KP_EACH_BYTE('.' ^ '0')) & point) |
                                other >> 56 | (minus & (uint64_t)(gaps[row] == 56));
        read |= (uint64_t)(faults == 0) << row;

        uint64_t after = -(other << 8) & KP_EACH_BYTE(1);
        after += after >> 32;
        after += after >> 16;
        out->scales[row] = (int64_t)((after + (after >> 8)) & 0xff);

        const uint64_t before = other - (uint64_t)(other != 0);
        word = (word & ~(before | point)) | (word & before) << 8;
        word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
        word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
        word = (uint64_t)(uint32_t)word * 10000 + (word >> 32);
        out->digits[row] = (int64_t)((word ^ minus) - minus);
    }
    return read;
}

static bool read_longer(kp_text text, int64_t *digits, int64_t *scale) {
    const bool is_negative = text.size > 0 && text.data[0] == '-';
    if (text.size == 0 || text.size - is_negative > KP_NARROW_PRECISION) {
        return false;
    }
    int64_t size = 0;
    *scale = 0;
    for (size_t at = is_negative; at < text.size; at++) {
        if (text.data[at] >= '0' && text.data[at] <= '9') {
            size = size * 10 + (text.data[at] - '0');
        } else if (text.data[at] == '.' && *scale == 0 && at + 1 < text.size) {
            *scale = (int64_t)(text.size - at - 1);
        } else {
            return false;
        }
    }
    *digits = is_negative ? -size : size;
    return true;
}

KP_WIDE uint64_t kp_read_short_numerals(const kp_text *texts, uint64_t rows,
                                        kp_short_numerals *out) {
    uint64_t words[KP_COUNT(out->digits)] = {0};
    uint64_t gaps[KP_COUNT(out->digits)] = {0};
    uint64_t longer = 0;
    for (uint64_t rest = rows; rest != 0; rest &= rest - 1) {
        const size_t row = (size_t)__builtin_ctzll(rest);
        const size_t size = texts[row].size;
        if (size - 1 < sizeof *words) {
            words[row] = kp_word_of_short(texts[row]);
            gaps[row] = 64 - 8 * size;
        } else {
            longer |= rest & -rest;
        }
    }
    uint64_t read = rows & ~longer & read_words(words, gaps, out);
    for (; longer != 0; longer &= longer - 1) {
        const size_t row = (size_t)__builtin_ctzll(longer);
        if (read_longer(texts[row], &out->digits[row], &out->scales[row])) {
            read |= longer & -longer;
        }
    }
    return read;
}
