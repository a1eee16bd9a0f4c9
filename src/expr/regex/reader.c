#include "expr/regex/reader.h"
#include "base/ascii.h"

#include <ctype.h>
#include <stdlib.h>

kp_status kp_pattern_open(kp_pattern_reader *reader, kp_text pattern) {
    int32_t *next = reader->characters = calloc(pattern.size + 1, sizeof *next);
    KP_TRY_ALLOC(next, reader->error);
    bool is_quoted = false;
    for (size_t at = 0; at < pattern.size;) {
        if (kp_text_starts_with(kp_text_from(pattern, at), kp_text_of(is_quoted ? "\\E" : "\\Q"))) {
            is_quoted = !is_quoted;
            at += 2;
            continue;
        }
        const int32_t character = kp_next_character(pattern, &at);
        *next++ = is_quoted ? character | KP_QUOTED : character;
        if (character == '\\' && !is_quoted && at < pattern.size) {
            *next++ = kp_next_character(pattern, &at);
        }
    }
    *next = KP_PATTERN_END;
    return KP_OK;
}

static bool ends_comment(const kp_pattern_reader *reader, int32_t character) {
    if (character == KP_PATTERN_END || character == '\0' || character == '\n') {
        return true;
    }
    return (reader->flags & KP_UNIX_LINES) == 0 &&
           (character == '\r' || character == 0x85 || character == 0x2028 || character == 0x2029);
}

int32_t kp_pattern_peek(kp_pattern_reader *reader) {
    while ((reader->flags & KP_COMMENTS) != 0) {
        const int32_t character = reader->characters[reader->at];
        if (character == '#') {
            while (!ends_comment(reader, reader->characters[reader->at])) {
                reader->at++;
            }
        } else if (character == ' ' || (character >= '\t' && character <= '\r')) {
            reader->at++;
        } else {
            break;
        }
    }
    return reader->characters[reader->at];
}

int32_t kp_pattern_take(kp_pattern_reader *reader) {
    const int32_t character = kp_pattern_peek(reader);
    reader->at += character != KP_PATTERN_END;
    return character;
}

bool kp_pattern_accept(kp_pattern_reader *reader, int32_t character) {
    const bool is_next = kp_pattern_peek(reader) == character;
    reader->at += is_next;
    return is_next;
}

int32_t kp_pattern_raw(const kp_pattern_reader *reader, size_t ahead) {
    const int32_t *next = &reader->characters[reader->at];
    for (; ahead > 0 && *next != KP_PATTERN_END; ahead--) {
        next++;
    }
    return *next;
}

/* Reads up to `most` digits while the value stays within `limit`, and returns their number. */
static size_t read_digits(kp_pattern_reader *reader, int base, size_t most, int32_t limit,
                          int32_t *value) {
    size_t count = 0;
    for (*value = 0; count < most; count++) {
        const int digit = kp_hex_digit(kp_pattern_peek(reader));
        if (digit < 0 || digit >= base || *value * base + digit > limit) {
            break;
        }
        *value = *value * base + digit;
        reader->at++;
    }
    return count;
}

static kp_status read_hexadecimal(kp_pattern_reader *reader, int32_t *character) {
    const bool is_read =
        kp_pattern_accept(reader, '{')
            ? read_digits(reader, 16, SIZE_MAX, KP_LAST_CHARACTER, character) > 0 &&
                  kp_pattern_accept(reader, '}')
            : read_digits(reader, 16, 2, KP_LAST_CHARACTER, character) == 2;
    return is_read
               ? KP_OK
               : KP_BAD_PATTERN(reader, "\\x needs a character's code, as in \\x41 or \\x{1F600}");
}

static kp_status read_utf16(kp_pattern_reader *reader, int32_t *character) {
    if (read_digits(reader, 16, 4, KP_LAST_CHARACTER, character) != 4) {
        return KP_BAD_PATTERN(reader, "\\u needs four hexadecimal digits, as in \\u00e9");
    }
    const size_t end = reader->at;
    int32_t trail = 0;
    if (U16_IS_LEAD((uint32_t)*character) && kp_pattern_accept(reader, '\\') &&
        kp_pattern_accept(reader, 'u') &&
        read_digits(reader, 16, 4, KP_LAST_CHARACTER, &trail) == 4 &&
        U16_IS_TRAIL((uint32_t)trail)) {
        *character = U16_GET_SUPPLEMENTARY(*character, trail);
    } else {
        reader->at = end;
    }
    return KP_OK;
}

static kp_status read_control(kp_pattern_reader *reader, int32_t *character) {
    const int32_t letter = kp_pattern_take(reader);
    if (letter == KP_PATTERN_END) {
        return KP_BAD_PATTERN(reader, "\\c needs a letter, as in \\cM");
    }
    if (letter >= KP_QUOTED) {
        return KP_REFUSE_PATTERN(reader, "\\Q follows \\c; write a letter there, as in \\cM");
    }
    *character = letter ^ 0x40;
    return KP_OK;
}

static kp_status read_escape(kp_pattern_reader *reader, int32_t *character) {
    static const char letters[] = "aefnrtv";
    const int32_t letter = kp_pattern_raw(reader, 0);
    if (letter == KP_PATTERN_END) {
        return KP_BAD_PATTERN(reader,
                              "it ends in a backslash; to match one, write four in a string");
    }
    reader->at++;
    switch (letter) {
    case '0':
        return read_digits(reader, 8, 3, 0377, character) > 0
                   ? KP_OK
                   : KP_BAD_PATTERN(reader, "\\0 needs octal digits, as in \\0101");
    case 'x':
        return read_hexadecimal(reader, character);
    case 'u':
        return read_utf16(reader, character);
    case 'c':
        return read_control(reader, character);
    case 'N':
        return KP_REFUSE_PATTERN(reader, "\\N names a character; write its code, as in \\x{1F600}");
    default:
        break;
    }
    if (letter >= 0x80 || !isalnum(letter)) {
        *character = letter;
        return KP_OK;
    }
    const char *known = strchr(letters, letter);
    if (known == NULL) {
        return KP_BAD_PATTERN(reader, "\\%c means nothing here; remove the backslash, or double it",
                              letter);
    }
    *character = (unsigned char)"\a\x1b\f\n\r\t\v"[known - letters];
    return KP_OK;
}

kp_status kp_pattern_read_character(kp_pattern_reader *reader, int32_t *character) {
    const int32_t first = kp_pattern_take(reader);
    if (first == KP_PATTERN_END) {
        return KP_BAD_PATTERN(reader,
                              "a [ is not closed; add ], or write \\\\[ in a string to match it");
    }
    if (first == '\\') {
        return read_escape(reader, character);
    }
    *character = first & ~KP_QUOTED;
    return KP_OK;
}
