/* Classes become plain sets of characters, with case, intersection and negation all worked out. */
#include "expr/regex/reader.h"

#include <unicode/uchar.h>

enum { LONGEST_PROPERTY = 63, SHARP_S = 0xDF, CAPITAL_SHARP_S = 0x1E9E };

typedef kp_status (*read_fn)(kp_pattern_reader *reader, USet *set);

static kp_status read_and_merge(kp_pattern_reader *reader, read_fn read,
                                void (*merge)(USet *, const USet *), USet *set) {
    if (reader->depth == KP_MOST_PATTERN_DEPTH) {
        return KP_REFUSE_PATTERN(reader, "its classes are nested too deeply; flatten them");
    }
    USet *part = uset_openEmpty();
    KP_TRY_ALLOC(part, reader->error);
    reader->depth++;
    const kp_status status = read(reader, part);
    reader->depth--;
    merge(set, part);
    uset_close(part);
    return status;
}

static bool is_within(int32_t character, int32_t first, int32_t last) {
    return character >= first && character <= last;
}

static int32_t folded(int32_t character) {
    return u_tolower(u_toupper(character));
}

/* Java's rule under (?iu), which is not quite Unicode's case folding. */
static kp_status add_other_cases(kp_pattern_reader *reader, int32_t first, int32_t last,
                                 bool is_range, USet *set) {
    UErrorCode status = U_ZERO_ERROR;
    const USet *cased = u_getBinaryPropertySet(UCHAR_CHANGES_WHEN_CASEMAPPED, &status);
    KP_TRY_ALLOC(cased, reader->error);
    for (int32_t item = 0; item < uset_getItemCount(cased); item++) {
        UChar32 other = 0;
        UChar32 end = 0;
        (void)uset_getItem(cased, item, &other, &end, NULL, 0, &status);
        for (; other <= end; other++) {
            if (is_range ? is_within(u_toupper(other), first, last) ||
                               is_within(folded(other), first, last)
                         : folded(other) == folded(first)) {
                uset_add(set, other);
            }
        }
    }
    /* Java matches these two only when the small one is next to another literal. */
    if (!is_range && first == SHARP_S) {
        uset_add(reader->doubtful, CAPITAL_SHARP_S);
    }
    return KP_OK;
}

static kp_status add_range(kp_pattern_reader *reader, int32_t first, int32_t last, bool is_range,
                           USet *set) {
    uset_addRange(set, first, last);
    /* Java may find half of a pair within an astral character. */
    if (U_IS_SURROGATE((uint32_t)first) || U_IS_SURROGATE((uint32_t)last)) {
        uset_addRange(reader->doubtful, KP_FIRST_ASTRAL, KP_LAST_CHARACTER);
    }
    if ((reader->flags & KP_IGNORE_CASE) == 0) {
        return KP_OK;
    }
    if ((reader->flags & KP_UNICODE_CASE) != 0) {
        return add_other_cases(reader, first, last, is_range, set);
    }
    for (int32_t small = 'a', capital = 'A'; small <= 'z'; small++, capital++) {
        if (is_within(small, first, last) || is_within(capital, first, last)) {
            uset_add(set, small);
            uset_add(set, capital);
        }
    }
    return KP_OK;
}

static kp_status read_property(kp_pattern_reader *reader, USet *set) {
    char name[LONGEST_PROPERTY + 1] = "";
    const bool has_braces = kp_pattern_accept(reader, '{');
    (void)kp_pattern_peek(reader);
    for (size_t size = 0; has_braces ? kp_pattern_raw(reader, 0) != '}' : size == 0; size++) {
        const int32_t character = kp_pattern_raw(reader, 0);
        if (!is_within(character, ' ', '~') || size == LONGEST_PROPERTY) {
            return KP_BAD_PATTERN(reader, "\\p needs a name in braces, as in \\p{Alpha}");
        }
        name[size] = (char)character;
        reader->at++;
    }
    reader->at += has_braces;
    if (!kp_pattern_property(name, reader->flags, set)) {
        return KP_REFUSE_PATTERN(reader,
                                 "\\p{%s} is no class that keyproof knows; use one such as "
                                 "\\p{Lu}, \\p{Alpha} or \\p{IsLatin}",
                                 name);
    }
    return KP_OK;
}

static void add_vertical_space(USet *set) {
    uset_addRange(set, '\n', '\r');
    uset_addAllCodePoints(set, u"\x85\u2028\u2029", -1);
}

static bool is_at_named_class(kp_pattern_reader *reader) {
    if (kp_pattern_peek(reader) != '\\') {
        return false;
    }
    const int32_t letter = kp_pattern_raw(reader, 1);
    return is_within(letter, 'A', 'z') && strchr("dDhHpPsSvVwW", letter) != NULL;
}

static kp_status read_named_class(kp_pattern_reader *reader, USet *set) {
    const int32_t letter = kp_pattern_raw(reader, 1);
    const bool is_unicode = (reader->flags & KP_UNICODE_CLASSES) != 0;
    const char *property = NULL;
    reader->at += 2;
    switch (letter | 0x20) {
    case 'd':
        property = "Digit";
        break;
    case 's':
        property = "Space";
        break;
    case 'w':
        property = is_unicode ? "IsWord" : "Alnum";
        break;
    case 'h':
        property = "IsBlank";
        break;
    case 'v':
        add_vertical_space(set);
        break;
    default:
        KP_TRY(read_property(reader, set));
    }
    KP_TRY_ALLOC(property == NULL || kp_pattern_property(property, reader->flags, set),
                 reader->error);
    if ((letter | 0x20) == 'w' || (letter | 0x20) == 'h') {
        uset_add(set, (letter | 0x20) == 'w' ? '_' : 0x180E);
    }
    if (letter < 'a') {
        uset_complement(set);
    }
    return KP_OK;
}

static kp_status read_range(kp_pattern_reader *reader, USet *set) {
    /* Where a range may start, \v is just the vertical tab. */
    if (is_at_named_class(reader) &&
        !(kp_pattern_raw(reader, 1) == 'v' && kp_pattern_raw(reader, 2) == '-')) {
        return read_and_merge(reader, read_named_class, uset_addAll, set);
    }
    int32_t first = 0;
    KP_TRY(kp_pattern_read_character(reader, &first));
    if (kp_pattern_peek(reader) != '-' || kp_pattern_raw(reader, 1) == '[' ||
        kp_pattern_raw(reader, 1) == ']') {
        return add_range(reader, first, first, false, set);
    }
    reader->at++;
    int32_t last = 0;
    KP_TRY(kp_pattern_read_character(reader, &last));
    if (last < first) {
        return KP_BAD_PATTERN(
            reader, "a range ends before it starts; to match a hyphen, put it last in its class");
    }
    return add_range(reader, first, last, true, set);
}

static kp_status read_class(kp_pattern_reader *reader, USet *set);
static kp_status read_members(kp_pattern_reader *reader, USet *set);

/* Java's answers for these depend on how it happens to store a class. */
static kp_status refuse_ampersand(kp_pattern_reader *reader) {
    return KP_REFUSE_PATTERN(
        reader,
        "an & in a class is ambiguous; put classes on both sides of &&, and escape any other &");
}

static kp_status read_operand(kp_pattern_reader *reader, USet *set) {
    if (kp_pattern_peek(reader) == ']' || kp_pattern_peek(reader) == '&') {
        return refuse_ampersand(reader);
    }
    while (kp_pattern_peek(reader) == '[') {
        KP_TRY(read_and_merge(reader, read_class, uset_addAll, set));
    }
    if (kp_pattern_peek(reader) == '&') {
        return kp_pattern_raw(reader, 1) == '&' ? KP_OK : refuse_ampersand(reader);
    }
    return kp_pattern_peek(reader) == ']' ? KP_OK
                                          : read_and_merge(reader, read_members, uset_addAll, set);
}

/* Up to the closing bracket, which is a member when it comes first. */
static kp_status read_members(kp_pattern_reader *reader, USet *set) {
    for (bool is_first = true; is_first || kp_pattern_peek(reader) != ']'; is_first = false) {
        const int32_t next = kp_pattern_peek(reader);
        const int32_t second = kp_pattern_raw(reader, 1);
        if (next == '[') {
            KP_TRY(read_and_merge(reader, read_class, uset_addAll, set));
        } else if (next == '&' && second == '&' && !is_first) {
            reader->at += 2;
            KP_TRY(read_and_merge(reader, read_operand, uset_retainAll, set));
        } else if (next == '&' && (second == '&' || ((reader->flags & KP_COMMENTS) != 0 &&
                                                     (second <= ' ' || second == '#')))) {
            return refuse_ampersand(reader);
        } else {
            KP_TRY(read_range(reader, set));
        }
    }
    return KP_OK;
}

static kp_status read_class(kp_pattern_reader *reader, USet *set) {
    const bool is_negated = kp_pattern_raw(reader, 1) == '^';
    reader->at += is_negated ? 2 : 1;
    KP_TRY(read_members(reader, set));
    reader->at++;
    if (is_negated) {
        uset_complement(set);
    }
    return KP_OK;
}

kp_status kp_pattern_read_set(kp_pattern_reader *reader, USet *set) {
    if (kp_pattern_peek(reader) == '[') {
        return read_class(reader, set);
    }
    if (is_at_named_class(reader)) {
        return read_named_class(reader, set);
    }
    if (kp_pattern_accept(reader, '.')) {
        if ((reader->flags & KP_DOT_MATCHES_ALL) == 0) {
            uset_addAllCodePoints(
                set, (reader->flags & KP_UNIX_LINES) != 0 ? u"\n" : u"\n\r\x85\u2028\u2029", -1);
        }
        uset_complement(set);
        return KP_OK;
    }
    int32_t character = 0;
    KP_TRY(kp_pattern_read_character(reader, &character));
    return add_range(reader, character, character, false, set);
}
