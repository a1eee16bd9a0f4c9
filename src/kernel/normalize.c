#include "kernel/normalize.h"

#include "base/utf8.h"
#include "base/vector.h"
#include "model/check.h"
#include "value/nested.h"

#include <stdlib.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

static size_t decode(const char *bytes, size_t size, int32_t *character) {
    return kp_decode_character((kp_text){bytes, size}, character);
}

/* Unicode's White_Space property. */
static bool is_white_space(int32_t character) {
    if (character < 0x80) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }
    return character == 0x85 || character == 0x2028 || character == 0x2029 ||
           u_charType(character) == U_SPACE_SEPARATOR;
}

static kp_text trim(kp_text text) {
    int32_t character = 0;
    while (text.size > 0) {
        const size_t size = decode(text.data, text.size, &character);
        if (!is_white_space(character)) {
            break;
        }
        text = (kp_text){text.data + size, text.size - size};
    }
    while (text.size > 0) {
        size_t start = text.size - 1;
        while (start > 0 && ((uint8_t)text.data[start] & 0xc0) == 0x80) {
            start--;
        }
        decode(text.data + start, text.size - start, &character);
        if (!is_white_space(character)) {
            break;
        }
        text.size = start;
    }
    return text;
}

/* The caller frees the result, whose `data` is NULL when out of memory. */
static kp_text map(kp_text text, unsigned options) {
    /* Folding and composing together at most triple the units of UTF-16, of which the text has no
     * more than it has bytes, and each unit gives three bytes at most. */
    enum { GROWTH = 3, MOST_SIZE = INT32_MAX / (3 * GROWTH) - 1 };
    const int32_t capacity = GROWTH * (int32_t)KP_MIN(text.size, (size_t)MOST_SIZE) + 1;
    char *mapped = text.size <= MOST_SIZE ? malloc((size_t)capacity * 5 + 1) : NULL;
    if (mapped == NULL) {
        return (kp_text){0};
    }
    /* The steps go to and fro between the start, which ends as the result, and this. */
    UChar *start = (UChar *)(void *)mapped;
    UChar *end = start + (3 * (size_t)capacity + 1) / 2;
    const bool folds = (options & KP_NORMALIZE_CASEFOLD) != 0;
    const bool composes = (options & KP_NORMALIZE_NFC) != 0;
    UErrorCode status = U_ZERO_ERROR;
    int32_t size = 0;
    (void)u_strFromUTF8(folds == composes ? end : start, capacity, &size, text.data,
                        (int32_t)text.size, &status);
    if (folds) {
        size = u_strFoldCase(composes ? start : end, capacity, composes ? end : start, size,
                             U_FOLD_CASE_DEFAULT, &status);
    }
    if (composes) {
        size =
            unorm2_normalize(unorm2_getNFCInstance(&status), start, size, end, capacity, &status);
    }
    (void)u_strToUTF8(mapped, 3 * capacity, &size, end, size, &status);
    if (U_FAILURE(status)) {
        free(mapped);
        return (kp_text){0};
    }
    return (kp_text){mapped, (size_t)size};
}

static bool nfc_changes(kp_text text) {
    const kp_text composed = map(text, KP_NORMALIZE_NFC);
    const bool changes = !kp_text_equal(composed, text);
    free((void *)composed.data);
    return changes;
}

/* Only marks and Hangul jamo join the character before them. */
static bool is_stable(kp_normalizer *normalizer, int32_t character, kp_text bytes) {
    if (character < 0 || character > 0xffff) {
        return false;
    }
    const uint64_t bit = (uint64_t)1 << (character % 64);
    if ((normalizer->known[character / 64] & bit) == 0) {
        const bool joins = (U_GET_GC_MASK(character) & U_GC_M_MASK) != 0 ||
                           (character >= 0x1100 && character <= 0x11ff);
        normalizer->known[character / 64] |= bit;
        normalizer->stable[character / 64] |= joins || nfc_changes(bytes) ? 0 : bit;
    }
    return (normalizer->stable[character / 64] & bit) != 0;
}

/* A quick test, which spares most text that is not ASCII the full algorithm. */
static bool is_surely_nfc(kp_normalizer *normalizer, kp_text text) {
    for (size_t at = 0; at < text.size;) {
        /* Nothing below U+0300, whose first byte is 0xCC, changes. */
        if ((uint8_t)text.data[at] < 0xcc) {
            at++;
            continue;
        }
        int32_t character = 0;
        const size_t size = decode(text.data + at, text.size - at, &character);
        if (!is_stable(normalizer, character, (kp_text){text.data + at, size})) {
            return false;
        }
        at += size;
    }
    return true;
}

static bool fold_ascii(kp_text *text, kp_arena *arena) {
    char *folded = kp_arena_bytes(arena, text->size);
    for (size_t at = 0; folded != NULL && at < text->size; at++) {
        const char byte = text->data[at];
        folded[at] = (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
    }
    text->data = folded;
    return folded != NULL;
}

static bool normalize_text(kp_normalizer *normalizer, unsigned options, kp_text *text,
                           kp_arena *arena) {
    if ((options & KP_NORMALIZE_TRIM) != 0) {
        *text = trim(*text);
    }
    const bool folds = (options & KP_NORMALIZE_CASEFOLD) != 0;
    if (kp_text_is_ascii(*text)) {
        return !folds || fold_ascii(text, arena);
    }
    if (!folds && ((options & KP_NORMALIZE_NFC) == 0 || is_surely_nfc(normalizer, *text))) {
        return true;
    }
    const kp_text mapped = map(*text, options);
    *text = (kp_text){mapped.data != NULL ? kp_arena_text(arena, mapped) : NULL, mapped.size};
    free((void *)mapped.data);
    return text->data != NULL;
}

static void normalize_item(kp_normalizer *normalizer, unsigned options, kp_text item,
                           kp_arena *arena) {
    kp_buffer *out = &normalizer->scratch;
    const kp_item_tag tag = kp_item_tag_of(item);
    kp_text body = kp_item_body(item);
    if (kp_holds_items(tag)) {
        const size_t place = kp_item_begin(out, tag);
        while (body.size > 0) {
            normalize_item(normalizer, options, kp_item_take(&body), arena);
        }
        (tag == KP_ITEM_MAP ? kp_item_end_sorted : kp_item_end)(out, place);
    } else if (tag != KP_ITEM_TEXT || normalize_text(normalizer, options, &body, arena)) {
        kp_item_add(out, tag, body.data, body.size);
    } else {
        out->failed = true;
    }
}

bool kp_normalize(kp_normalizer *normalizer, unsigned options, kp_text *value, kp_arena *arena) {
    if (!kp_is_nested(*value)) {
        return normalize_text(normalizer, options, value, arena);
    }
    kp_buffer *out = &normalizer->scratch;
    out->size = 0;
    kp_buffer_add_byte(out, KP_NESTED_MARK);
    normalize_item(normalizer, options, kp_nested_item(*value), arena);
    *value = (kp_text){out->failed ? NULL : kp_arena_text(arena, kp_buffer_text(out)), out->size};
    return value->data != NULL;
}

static unsigned untidy_text(kp_normalizer *normalizer, unsigned options, kp_text text) {
    const bool has_spaces = (options & KP_NORMALIZE_TRIM) != 0 && trim(text).size != text.size;
    const bool is_decomposed =
        (options & KP_NORMALIZE_NFC) != 0 && !is_surely_nfc(normalizer, text) && nfc_changes(text);
    const bool has_mark = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0;
    return (has_spaces ? KP_NORMALIZE_TRIM : 0U) | (is_decomposed ? KP_NORMALIZE_NFC : 0U) |
           (has_mark ? options & KP_UNTIDY_MARK : 0U);
}

static unsigned untidy_item(kp_normalizer *normalizer, unsigned options, kp_text item) {
    const kp_item_tag tag = kp_item_tag_of(item);
    kp_text body = kp_item_body(item);
    unsigned found = tag == KP_ITEM_TEXT ? untidy_text(normalizer, options, body) : 0;
    while (kp_holds_items(tag) && body.size > 0) {
        found |= untidy_item(normalizer, options, kp_item_take(&body));
    }
    return found;
}

unsigned kp_untidy(kp_normalizer *normalizer, unsigned options, kp_text value) {
    return kp_is_nested(value) ? untidy_item(normalizer, options, kp_nested_item(value))
                               : untidy_text(normalizer, options, value);
}

void kp_normalizer_free(kp_normalizer *normalizer) {
    kp_buffer_free(&normalizer->scratch);
}
