#include "base/json_in.h"

#include "base/ascii.h"
#include "base/text_words.h"
#include "base/utf8.h"

#include <endian.h>
#include <strings.h>

/* ---- Escapes ---- */

static const char letters[] = "\"\\bfnrt/";
static const char meanings[] = "\"\\\b\f\n\r\t/";

enum { UNIT_SIZE = 6, FIRST_LEAD = 0xd800, FIRST_TRAIL = 0xdc00, HALVES = 0x400 };

/* The \u escape at `offset`, or -1. */
static int32_t unit_at(kp_text text, size_t offset) {
    if (text.size < offset + UNIT_SIZE || memcmp(text.data + offset, "\\u", 2) != 0) {
        return -1;
    }
    int32_t unit = 0;
    for (size_t at = offset + 2; at < offset + UNIT_SIZE; at++) {
        const int digit = kp_hex_digit(text.data[at]);
        if (digit < 0) {
            return -1;
        }
        unit = unit * 16 + digit;
    }
    return unit;
}

static bool is_half(int32_t unit, int32_t first) {
    return unit >= first && unit < first + HALVES;
}

int32_t kp_json_take_escape(kp_text *rest) {
    const char *letter = rest->size > 1 ? memchr(letters, rest->data[1], sizeof letters - 1) : NULL;
    int32_t character = letter != NULL ? meanings[letter - letters] : unit_at(*rest, 0);
    size_t size = letter != NULL ? 2 : character >= 0 ? UNIT_SIZE : 0;
    const int32_t trail = is_half(character, FIRST_LEAD) ? unit_at(*rest, UNIT_SIZE) : -1;
    if (is_half(trail, FIRST_TRAIL)) {
        character = 0x10000 + (character - FIRST_LEAD) * HALVES + trail - FIRST_TRAIL;
        size += UNIT_SIZE;
    }
    *rest = (kp_text){rest->data + size, rest->size - size};
    return character;
}

void kp_json_add_character(kp_buffer *out, int32_t character) {
    if (character >= ' ' && character != '"' && character != '\\') {
        kp_add_character(out, character);
        return;
    }
    const char *meaning = memchr(meanings, character, sizeof meanings - 1);
    if (meaning != NULL) {
        kp_buffer_append(out, (char[]){'\\', letters[meaning - meanings]}, 2);
    } else {
        kp_buffer_printf(out, "\\u%04X", (unsigned)character);
    }
}

void kp_json_add_content(kp_buffer *out, kp_text string) {
    kp_text rest = {string.data + 1, string.size - 2};
    for (const char *escape; (escape = memchr(rest.data, '\\', rest.size)) != NULL;) {
        const size_t plain = (size_t)(escape - rest.data);
        kp_buffer_append(out, rest.data, plain);
        rest = (kp_text){escape, rest.size - plain};
        const int32_t character = kp_json_take_escape(&rest);
        if (character < 0) { /* only in text that another engine has vouched for */
            break;
        }
        kp_add_character(out, character);
    }
    kp_buffer_append(out, rest.data, rest.size);
}

kp_text kp_json_content(kp_text value, kp_arena *arena) {
    if (value.data[0] != '"') {
        return value;
    }
    if (memchr(value.data, '\\', value.size) == NULL) {
        return (kp_text){value.data + 1, value.size - 2};
    }
    /* Undoing escapes only shortens a string, so this buffer never has to grow. */
    kp_buffer content = {kp_arena_bytes(arena, value.size), .capacity = value.size};
    if (content.data != NULL) {
        kp_json_add_content(&content, value);
    }
    return (kp_text){content.data, content.size};
}

/* ---- Parsing. Each pass_ function gives the end of what it passed, or NULL at a fault. ---- */

static inline char peek(const char *at, const char *end) {
    return (char)(at < end ? *at : '\0');
}

static inline const char *pass_spaces(const char *at, const char *end) {
    while (at < end && (unsigned char)*at <= ' ' && kp_is_json_space(*at)) {
        at++;
    }
    return at;
}

/* Stops at a quote, a backslash or a control character. */
static inline const char *pass_plain_characters(const char *at, const char *end) {
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        const uint64_t found =
            kp_word_has(word, '"') | kp_word_has(word, '\\') | kp_word_has_below(word, ' ');
        if (found != 0) {
            return at + __builtin_ctzll(found) / 8;
        }
    }
    while (at < end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ') {
        at++;
    }
    return at;
}

static inline const char *pass_string(const char *at, const char *end, bool *has_escapes) {
    for (at++;;) {
        at = pass_plain_characters(at, end);
        if (peek(at, end) != '\\') {
            return peek(at, end) == '"' ? at + 1 : NULL;
        }
        kp_text rest = {at, (size_t)(end - at)};
        const int32_t character = kp_json_take_escape(&rest);
        if (character < 0 || is_half(character, FIRST_LEAD) || is_half(character, FIRST_TRAIL)) {
            return NULL;
        }
        *has_escapes = true;
        at = rest.data;
    }
}

static inline const char *pass_digits(const char *at, const char *end) {
    const char *const start = at;
    while (at < end && *at >= '0' && *at <= '9') {
        at++;
    }
    return at > start ? at : NULL;
}

static const char *pass_word(const char *at, const char *end, bool is_signed) {
    static const kp_text words[] = {{"null", 4},     {"true", 4}, {"false", 5},
                                    {"infinity", 8}, {"inf", 3},  {"nan", 3}};
    enum { FIRST_NUMBER = 3 };
    for (size_t index = is_signed ? FIRST_NUMBER : 0; index < KP_COUNT(words); index++) {
        const kp_text word = words[index];
        if ((size_t)(end - at) >= word.size && (*at | ' ') == word.data[0] &&
            (index < FIRST_NUMBER ? strncmp : strncasecmp)(at, word.data, word.size) == 0) {
            return at + word.size;
        }
    }
    return NULL;
}

static inline const char *pass_scalar(const char *at, const char *end) {
    if (peek(at, end) == '"') {
        return pass_string(at, end, &(bool){false});
    }
    const bool is_signed = peek(at, end) == '-';
    const char *const digits = at + is_signed;
    at = peek(digits, end) == '0' ? digits + 1 : pass_digits(digits, end);
    if (at == NULL) {
        return pass_word(digits, end, is_signed);
    }
    at = peek(at, end) == '.' ? pass_digits(at + 1, end) : at;
    if (at == NULL || (peek(at, end) | ' ') != 'e') {
        return at;
    }
    const char sign = peek(++at, end);
    return pass_digits(at + (sign == '+' || sign == '-'), end);
}

/* With its colon, up to the value. */
static inline const char *pass_name(const char *at, const char *end, kp_json_member *member) {
    const char *const start = at;
    member->has_escapes = false;
    at = peek(at, end) == '"' ? pass_string(at, end, &member->has_escapes) : NULL;
    if (at == NULL) {
        return NULL;
    }
    member->name = (kp_text){start, (size_t)(at - start)};
    at = pass_spaces(at, end);
    return peek(at, end) == ':' ? pass_spaces(at + 1, end) : NULL;
}

/* What follows an item, up to the next one or the closing bracket. */
static inline const char *pass_comma(const char *at, const char *end, char closer) {
    at = pass_spaces(at, end);
    return peek(at, end) == ',' ? pass_spaces(at + 1, end) : peek(at, end) == closer ? at : NULL;
}

/* An array or an object, within `outer` others. A turn of the loop passes one bracket or scalar. */
static const char *pass_nested(kp_json_parser *parser, const char *at, const char *end,
                               size_t outer, kp_status *fault) {
    size_t depth = 0;
    for (char closer = '\0'; at != NULL;) {
        if (depth > 0 && peek(at, end) == closer) {
            if (--depth == 0) {
                return at + 1;
            }
            closer = parser->closers.items[depth - 1];
            at = pass_comma(at + 1, end, closer);
            continue;
        }
        at = closer == '}' ? pass_name(at, end, &(kp_json_member){0}) : at;
        if (at == NULL || !kp_json_opens(peek(at, end))) {
            at = at != NULL ? pass_scalar(at, end) : NULL;
            at = at != NULL ? pass_comma(at, end, closer) : NULL;
            continue;
        }
        if (!KP_RESERVE(parser->closers, depth + 1)) {
            *fault = KP_ERROR_MEMORY;
            return NULL;
        }
        closer = parser->closers.items[depth++] = *at == '[' ? ']' : '}';
        parser->depth = KP_MAX(parser->depth, outer + depth);
        at = pass_spaces(at + 1, end);
    }
    return NULL;
}

static const char *pass_members(kp_json_parser *parser, const char *at, const char *end,
                                kp_status *fault) {
    parser->depth = 1;
    for (at = pass_spaces(at + 1, end); at != NULL && peek(at, end) != '}';) {
        if (!KP_RESERVE(parser->members, parser->members.count + 1)) {
            *fault = KP_ERROR_MEMORY;
            return NULL;
        }
        kp_json_member *member = &parser->members.items[parser->members.count++];
        const char *const value = pass_name(at, end, member);
        at = value == NULL                     ? NULL
             : kp_json_opens(peek(value, end)) ? pass_nested(parser, value, end, 1, fault)
                                               : pass_scalar(value, end);
        if (at == NULL) {
            return NULL;
        }
        member->value = (kp_text){value, (size_t)(at - value)};
        at = pass_comma(at, end, '}');
    }
    return at != NULL ? at + 1 : NULL;
}

kp_status kp_json_parse(kp_json_parser *parser, kp_text text) {
    const char *const end = text.data + text.size;
    const char *at = pass_spaces(text.data, end);
    kp_status fault = KP_ERROR_DATA;
    parser->members.count = 0;
    parser->depth = 0;
    at = peek(at, end) == '{'   ? pass_members(parser, at, end, &fault)
         : peek(at, end) == '[' ? pass_nested(parser, at, end, 0, &fault)
                                : pass_scalar(at, end);
    return at != NULL && pass_spaces(at, end) == end ? KP_OK : fault;
}

void kp_json_parser_free(kp_json_parser *parser) {
    free(parser->members.items);
    free(parser->closers.items);
}

/* ---- Walking valid text ---- */

static bool is_filler(char byte) {
    return (unsigned char)byte <= ' ' || byte == ',' || byte == ':';
}

kp_text kp_json_take_token(kp_text *rest) {
    const char *const end = rest->data + rest->size;
    const char *start = rest->data;
    while (start < end && is_filler(*start)) {
        start++;
    }
    const char *at = start + (start < end);
    if (peek(start, end) == '"') {
        for (; (at = pass_plain_characters(at, end)) < end && *at != '"'; at++) {
            at += *at == '\\' && at + 1 < end;
        }
        at += at < end;
    } else if (at < end && !kp_json_opens(*start) && !kp_json_closes(*start)) {
        while (at < end && !is_filler(*at) && !kp_json_closes(*at)) {
            at++;
        }
    }
    *rest = (kp_text){at, (size_t)(end - at)};
    return (kp_text){start, (size_t)(at - start)};
}

bool kp_json_next(kp_json_walk *walk) {
    bool has_names = walk->name.data != NULL;
    if (walk->value.data == NULL) {
        const kp_text opener = walk->rest.size > 0 ? kp_json_take_token(&walk->rest) : walk->rest;
        if (opener.size == 0 || !kp_json_opens(opener.data[0])) {
            return false;
        }
        has_names = opener.data[0] == '{';
    }
    kp_text token = kp_json_take_token(&walk->rest);
    if (token.size == 0 || kp_json_closes(token.data[0])) {
        return false;
    }
    if (has_names) {
        walk->name = token;
        token = kp_json_take_token(&walk->rest);
    }
    const char *const start = token.data;
    for (int64_t depth = 0; token.size > 0; token = kp_json_take_token(&walk->rest)) {
        depth += kp_json_opens(token.data[0]) - kp_json_closes(token.data[0]);
        if (depth <= 0) {
            break;
        }
    }
    walk->value = (kp_text){start, (size_t)(walk->rest.data - start)};
    return walk->value.size > 0;
}
