/* The parts of a pattern that hold no others. */
#include "expr/regex/translator.h"

#include <ctype.h>

#define RARE_LINE_ENDS "\\x{85}\\x{2028}\\x{2029}"

enum { FIRST_SURROGATE = 0xD800, FIRST_TRAIL = 0xDC00, LAST_SURROGATE = 0xDFFF };

static void add_member(kp_buffer *out, int32_t character) {
    if (character < 0x80 && !isalnum(character)) {
        kp_buffer_printf(out, "\\x%02x", (unsigned)character);
    } else {
        kp_add_character(out, character);
    }
}

static void add_set(kp_buffer *out, const USet *set) {
    if (uset_size(set) <= 1) {
        if (uset_isEmpty(set)) {
            kp_buffer_add(out, "[^\\x00-\\x{10ffff}]");
        } else {
            add_member(out, uset_charAt(set, 0));
        }
        return;
    }
    kp_buffer_add_byte(out, '[');
    for (int32_t item = 0; item < uset_getItemCount(set); item++) {
        UChar32 first = 0;
        UChar32 last = 0;
        UErrorCode status = U_ZERO_ERROR;
        (void)uset_getItem(set, item, &first, &last, NULL, 0, &status);
        add_member(out, first);
        if (last > first) {
            kp_buffer_add_byte(out, '-');
            add_member(out, last);
        }
    }
    kp_buffer_add_byte(out, ']');
}

static kp_status translate_set(kp_translator *translator, kp_piece *piece) {
    USet *set = uset_openEmpty();
    KP_TRY_ALLOC(set, translator->reader.error);
    const kp_status status = kp_pattern_read_set(&translator->reader, set);
    *piece = (kp_piece){
        .least = 1, .most = 1, .is_set = true, .takes_half = uset_contains(set, FIRST_TRAIL)};
    translator->has_read_set = true;
    uset_removeRange(set, FIRST_SURROGATE, LAST_SURROGATE);
    add_set(&translator->out->pattern, set);
    uset_retain(set, KP_FIRST_ASTRAL, KP_LAST_CHARACTER);
    piece->has_astral = piece->takes_half || !uset_isEmpty(set);
    uset_close(set);
    return status;
}

/* No line starts at the end of the text, or within \r\n. */
static const char *line_start(unsigned flags) {
    if ((flags & KP_MULTILINE) == 0) {
        return "\\A";
    }
    return (flags & KP_UNIX_LINES) != 0 ? "(?!\\z)(?<![^\\n])"
                                        : "(?!\\z|(?<=\\r)\\n)(?<![^\\n\\r" RARE_LINE_ENDS "])";
}

static const char *line_end(unsigned flags) {
    if ((flags & KP_UNIX_LINES) != 0) {
        return (flags & KP_MULTILINE) != 0 ? "(?=\\z|\\n)" : "(?=\\n?\\z)";
    }
    return (flags & KP_MULTILINE) != 0 ? "(?=\\z|[\\r" RARE_LINE_ENDS "]|(?<!\\r)\\n)"
                                       : "(?=\\z|(?:\\r\\n|[\\r" RARE_LINE_ENDS
                                         "]|(?<!\\r)\\n)\\z)";
}

static kp_status translate_boundary(kp_translator *translator, bool is_wanted, kp_piece *piece) {
    kp_pattern_reader *reader = &translator->reader;
    if (is_wanted && kp_pattern_peek(reader) == '{' && kp_pattern_raw(reader, 1) == 'g') {
        return KP_REFUSE_PATTERN(reader, "\\b{g} is a boundary of graphemes; use (?!\\p{M})");
    }
    piece->stays_within = !is_wanted;
    translator->has_surroundings |= !is_wanted;
    translator->out->has_callouts = true;
    const int callout =
        (reader->flags & KP_UNICODE_CLASSES) != 0 ? KP_AT_UNICODE_BOUNDARY : KP_AT_BOUNDARY;
    kp_buffer_printf(&translator->out->pattern, is_wanted ? "(?C%d)" : "(?!(?C%d))", callout);
    return KP_OK;
}

static bool is_letter_or_digit(int32_t character) {
    return character >= 0 && character < 0x80 && isalnum(character);
}

kp_status kp_read_group_name(kp_translator *translator, const char **name) {
    kp_pattern_reader *reader = &translator->reader;
    kp_buffer letters = {0};
    while (is_letter_or_digit(kp_pattern_peek(reader))) {
        kp_buffer_add_byte(&letters, (char)kp_pattern_take(reader));
    }
    *name = kp_arena_take(&translator->out->arena, &letters);
    KP_TRY_ALLOC(*name, reader->error);
    if (!isalpha((unsigned char)**name) || !kp_pattern_accept(reader, '>')) {
        return KP_BAD_PATTERN(
            reader, "a group's name is a letter, then letters and digits, as in (?<year1>...)");
    }
    return KP_OK;
}

/* A further digit belongs to the number only if there are already that many groups. */
static size_t read_group_number(kp_translator *translator, size_t number) {
    for (;;) {
        const int32_t digit = kp_pattern_peek(&translator->reader) - '0';
        if (digit < 0 || digit > 9 ||
            number * 10 + (size_t)digit >= translator->out->captures.count) {
            return number;
        }
        number = number * 10 + (size_t)digit;
        translator->reader.at++;
    }
}

static kp_status translate_reference(kp_translator *translator, int32_t letter, kp_piece *piece) {
    kp_pattern_reader *reader = &translator->reader;
    kp_translation *out = translator->out;
    size_t number = 0;
    if (letter != 'k') {
        number = read_group_number(translator, (size_t)(letter - '0'));
    } else if (kp_pattern_accept(reader, '<')) {
        const char *name = NULL;
        KP_TRY(kp_read_group_name(translator, &name));
        number = kp_capture_named(out, kp_text_of(name));
    }
    if (number == 0) {
        return KP_BAD_PATTERN(reader, "\\k needs the name of an earlier group, as in \\k<year>");
    }
    if (number >= out->captures.count || !out->captures.items[number].is_closed) {
        return KP_REFUSE_PATTERN(
            reader, "a back-reference comes before the end of group %zu; move it after the group",
            number);
    }
    if (out->captures.items[number].trust != KP_CAPTURE_EXACT) {
        return KP_REFUSE_PATTERN(reader, "a back-reference is to group %zu, " KP_STALE_CAPTURE,
                                 number);
    }
    const bool is_caseless = (reader->flags & KP_IGNORE_CASE) != 0;
    if (is_caseless) {
        uset_addRange(reader->doubtful, 0x80, KP_LAST_CHARACTER);
    }
    kp_buffer_printf(&out->pattern, "(?%s:\\g{%zu})", is_caseless ? "i" : "", number);
    translator->spare_meter = 0;
    *piece = (kp_piece){.most = KP_UNBOUNDED, .stays_within = true};
    return KP_OK;
}

static kp_status translate_escape(kp_translator *translator, int32_t letter, kp_piece *piece) {
    kp_pattern_reader *reader = &translator->reader;
    kp_buffer *out = &translator->out->pattern;
    switch (letter) {
    case 'A':
    case 'z':
        kp_buffer_printf(out, "\\%c", letter);
        return KP_OK;
    case 'Z':
        kp_buffer_add(out, line_end(reader->flags & KP_UNIX_LINES));
        return KP_OK;
    case 'R':
        kp_buffer_add(out, "(?:\\r\\n|[\\n-\\r" RARE_LINE_ENDS "])");
        *piece = (kp_piece){.least = 1, .most = 2};
        return KP_OK;
    case 'b':
    case 'B':
        return translate_boundary(translator, letter == 'b', piece);
    case 'G':
        return KP_REFUSE_PATTERN(reader,
                                 "\\G is the end of the last match; use ^ or a look-behind");
    case 'X':
        return KP_REFUSE_PATTERN(reader, "\\X is a grapheme; use \\P{M}\\p{M}*");
    default:
        return translate_reference(translator, letter, piece);
    }
}

kp_status kp_translate_leaf(kp_translator *translator, kp_piece *piece) {
    kp_pattern_reader *reader = &translator->reader;
    const int32_t first = kp_pattern_peek(reader);
    const int32_t letter = kp_pattern_raw(reader, 1);
    *piece = (kp_piece){0};
    if (first == '^' || first == '$') {
        reader->at++;
        kp_buffer_add(&translator->out->pattern,
                      first == '^' ? line_start(reader->flags) : line_end(reader->flags));
        return KP_OK;
    }
    if (first == '\\' && is_letter_or_digit(letter) &&
        strchr("AzZRbBGXk123456789", letter) != NULL) {
        reader->at += 2;
        return translate_escape(translator, letter, piece);
    }
    return translate_set(translator, piece);
}
