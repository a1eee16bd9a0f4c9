/* Changing case as Spark does, by Unicode's full mappings and for no particular language. */
#include "base/ascii.h"
#include "base/text_words.h"
#include "expr/functions/families.h"
#include "expr/values/characters.h"

#include <unicode/stringoptions.h>
#include <unicode/ucasemap.h>

typedef enum letter_case { UPPER, LOWER, TITLE } letter_case;

enum { MOST_GROWTH = 3, CASE_BIT = 0x20 };

/* Eight ASCII bytes, with the case changed of the letters that start at `first`. */
static inline uint64_t flip_letters(uint64_t word, unsigned first) {
    const uint64_t letters =
        (word + KP_EACH_BYTE(0x80 - first)) & ~(word + KP_EACH_BYTE(0x80 - first - 26));
    return word ^ (letters >> 2 & KP_EACH_BYTE(CASE_BIT));
}

static kp_status map_ascii(kp_evaluation *run, const kp_expr *call, letter_case wanted,
                           kp_text text, kp_value *result) {
    char *bytes = NULL;
    KP_TRY(kp_new_text(run, call, text.size, result, &bytes));
    if (wanted != TITLE && text.size >= sizeof(uint64_t)) {
        for (size_t next = 0; next < text.size; next += sizeof(uint64_t)) {
            const size_t at = KP_MIN(next, text.size - sizeof(uint64_t));
            uint64_t word = 0;
            memcpy(&word, text.data + at, sizeof word);
            word = flip_letters(word, wanted == UPPER ? 'a' : 'A');
            memcpy(bytes + at, &word, sizeof word);
        }
        return KP_OK;
    }
    for (size_t i = 0; i < text.size; i++) {
        const bool raises =
            wanted == UPPER || (wanted == TITLE && (i == 0 || text.data[i - 1] == ' '));
        const unsigned char place = (unsigned char)(text.data[i] - (raises ? 'a' : 'A'));
        bytes[i] = (char)(text.data[i] ^ (place < 26 ? CASE_BIT : 0));
    }
    return KP_OK;
}

/* Only a space ends a word: "o'neil-smith" is one. */
static int32_t map_words(UCaseMap *map, char *out, int32_t room, kp_text text, UErrorCode *status) {
    int32_t size = 0;
    while (text.size > 0) {
        const size_t space = kp_text_find(text, 0, kp_text_of(" "));
        const size_t end = space == KP_NOT_FOUND ? text.size : space + 1;
        size += ucasemap_utf8ToTitle(map, out + size, room - size, text.data, (int32_t)end, status);
        text = kp_text_from(text, end);
    }
    return size;
}

static kp_status map_case(kp_evaluation *run, const kp_expr *call, letter_case wanted, kp_text text,
                          kp_value *result) {
    if (kp_text_is_ascii(text)) {
        return map_ascii(run, call, wanted, text, result);
    }
    char *bytes = NULL;
    KP_TRY(kp_new_text(run, call, text.size * MOST_GROWTH, result, &bytes));
    const int32_t room = (int32_t)result->text.size;
    UErrorCode status = U_ZERO_ERROR;
    UCaseMap *map =
        ucasemap_open("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT, &status);
    KP_TRY_ALLOC(map, run->error);
    result->text.size =
        (size_t)(wanted == TITLE ? map_words(map, bytes, room, text, &status)
                                 : (wanted == UPPER ? ucasemap_utf8ToUpper : ucasemap_utf8ToLower)(
                                       map, bytes, room, text.data, (int32_t)text.size, &status));
    ucasemap_close(map);
    KP_TRY_ALLOC(U_SUCCESS(status), run->error);
    return KP_OK;
}

static kp_status upper(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    return map_case(run, call, UPPER, args[0].text, result);
}

static kp_status lower(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    return map_case(run, call, LOWER, args[0].text, result);
}

static kp_status initcap(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    return map_case(run, call, TITLE, args[0].text, result);
}

static const kp_function functions[] = {
    {"upper ucase", "string text -> string", "The text in upper case.",
     "upper('Straße') = 'STRASSE'", .body = upper},
    {"lower lcase", "string text -> string", "The text in lower case.", "lower('ÉCOLE') = 'école'",
     .body = lower},
    {"initcap", "string text -> string",
     "The text in lower case, with a capital at its start and after each space.",
     "initcap('mary-ann LEE') = 'Mary-ann Lee'", .body = initcap},
};

const kp_family kp_letter_case_family = KP_FAMILY("Strings", functions);
