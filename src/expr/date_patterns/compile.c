#include "expr/date_patterns/pattern.h"

#include <ctype.h>

enum { MOST_NESTING = 32 };

/* `lengths` has a digit for each number of times that the letter may be repeated. */
static const struct {
    const char *letters;
    const char *lengths;
    bool can_parse;
} kinds[] = {
    {"y", "123456", true},    {"ML", "1234", true}, {"dHhKkms", "12", true}, {"D", "123", true},
    {"S", "123456789", true}, {"a", "1", true},     {"XxZ", "12345", true},  {"V", "2", true},
    {"z", "1234", true},      {"O", "14", false},   {"GEQq", "1234", false},
};

static kp_status check_letter(const kp_date_pattern_piece *piece, kp_date_pattern_use use,
                              kp_error *error) {
    const char letter = piece->letter;
    for (size_t index = 0; index < KP_COUNT(kinds); index++) {
        if (strchr(kinds[index].letters, letter) == NULL) {
            continue;
        }
        if (piece->count > 9 || strchr(kinds[index].lengths, '0' + (int)piece->count) == NULL) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "a date pattern can't have the letter %c %zu times in a row; write it "
                           "as in 'yyyy-MM-dd HH:mm:ss.SSS'",
                           letter, piece->count);
        }
        const bool is_local_offset = letter == 'Z' && piece->count == 4;
        return use == KP_TO_PARSE && (!kinds[index].can_parse || is_local_offset)
                   ? KP_FAIL(error, KP_ERROR_USAGE,
                             "the pattern letter %c is not supported for reading dates; cut that "
                             "part off the text",
                             letter)
                   : KP_OK;
    }
    return KP_FAIL(error, KP_ERROR_USAGE, "the pattern letter %c is not supported; %s", letter,
                   letter == 'Y' ? "write yyyy for the year"
                   : strchr("wWuecF", letter) != NULL
                       ? "use weekofyear, dayofweek or EXTRACT"
                       : "put plain text in single quotes, as in \"yyyy-MM-dd'T'HH:mm\"");
}

static void set_digits(kp_date_pattern_piece *piece, kp_date_pattern_use use) {
    const size_t count = piece->count;
    if (piece->letter == 'S') {
        piece->fewest_digits = use == KP_TO_PARSE ? 1 : count;
        piece->most_digits = count;
    } else if (strchr("ydDHhKkms", piece->letter) != NULL ||
               (strchr("MLQq", piece->letter) != NULL && count <= 2)) {
        piece->fewest_digits = count;
        piece->most_digits = piece->letter == 'D' && count > 1 ? 3
                             : count == 2                      ? 2
                                                               : KP_MOST_DIGITS;
    }
}

/* In yyyyMMdd, the year must not take the digits of the month and the day. */
static void share_digits(kp_date_pattern_piece *pieces, size_t count) {
    kp_date_pattern_piece *leader = NULL;
    for (kp_date_pattern_piece *piece = pieces; piece < pieces + count; piece++) {
        const bool is_fixed = piece->fewest_digits == piece->most_digits;
        if (piece->fewest_digits == 0 || (piece->letter == 'S' && !is_fixed)) {
            leader = NULL;
        } else if (leader != NULL && is_fixed) {
            leader->digits_after += piece->most_digits;
        } else {
            if (leader != NULL) {
                leader->digits_after = 0;
            }
            leader = piece;
        }
    }
}

/* Two quotes in a row stand for one, whether they are inside quotes or all that is quoted. */
static size_t split(kp_text text, kp_date_pattern_piece *pieces, bool *is_quoted) {
    size_t count = 0;
    for (size_t at = 0; at < text.size;) {
        const char next = text.data[at];
        kp_date_pattern_piece piece = {.count = 1, .text = {text.data + at, 1}};
        at++;
        const bool is_doubled = at < text.size && text.data[at] == next;
        const bool is_tripled = is_doubled && at + 1 < text.size && text.data[at + 1] == next;
        if (next == '\'' && (!is_doubled || (is_tripled && !*is_quoted))) {
            *is_quoted = !*is_quoted;
            continue;
        }
        const bool is_letter = isascii(next) && isalpha((unsigned char)next);
        if (next == '\'') {
            at++;
        } else if (!*is_quoted && (is_letter || (next != '\0' && strchr("[]{}#", next) != NULL))) {
            piece.letter = next;
            for (; is_letter && at < text.size && text.data[at] == next; at++) {
                piece.count++;
            }
        }
        pieces[count++] = piece;
    }
    return count;
}

kp_status kp_date_pattern_compile(kp_text text, kp_date_pattern_use use, kp_arena *arena,
                                  kp_date_pattern *pattern, kp_error *error) {
    kp_date_pattern_piece *pieces = KP_NEW(arena, kp_date_pattern_piece, text.size);
    KP_TRY_ALLOC(pieces, error);
    bool is_quoted = false;
    *pattern = (kp_date_pattern){.pieces = pieces, .count = split(text, pieces, &is_quoted)};
    if (is_quoted) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a quote in the date pattern is not closed; close it");
    }
    int depth = 0;
    for (kp_date_pattern_piece *piece = pieces; piece < pieces + pattern->count; piece++) {
        depth += (piece->letter == '[') - (piece->letter == ']');
        if (depth < 0 || depth > MOST_NESTING) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "the [ and ] of the date pattern don't match; put them around what is "
                           "optional");
        }
        if (piece->letter != 0 && piece->letter != '[' && piece->letter != ']') {
            KP_TRY(check_letter(piece, use, error));
            set_digits(piece, use);
            pattern->has_era |= piece->letter == 'G';
        }
    }
    share_digits(pieces, pattern->count);
    return KP_OK;
}
