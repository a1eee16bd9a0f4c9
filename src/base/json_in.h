/* The parser for JSON that is data. It builds no tree and converts nothing: a value is a span of
 * the text, so a number keeps every digit.
 *
 * kp_json_parse checks a text, and the other functions take only text that has passed. The grammar
 * is that of RFC 8259, and also has a comma before a closing bracket, and NaN, Inf and Infinity in
 * any case. Half a surrogate pair is malformed. The caller sees to it that the text is UTF-8.
 * Nothing here recurses, so values may be nested to any depth. */
#ifndef KP_BASE_JSON_IN_H
#define KP_BASE_JSON_IN_H

#include "base/arena.h"
#include "base/vector.h"

typedef struct kp_json_member {
    kp_text name; /* with its quotes */
    kp_text value;
    bool has_escapes; /* in the name */
} kp_json_member;

/* A zeroed parser is ready for use. One thread at a time. */
typedef struct kp_json_parser {
    KP_VECTOR(kp_json_member) members; /* of the text last parsed; none unless it is an object */
    KP_VECTOR(char) closers;           /* of the brackets that are open */
    size_t depth;                      /* the most that were open at once */
} kp_json_parser;

/* KP_ERROR_DATA unless the text is one value, or KP_ERROR_MEMORY. The caller words the error. */
KP_MUST_CHECK kp_status kp_json_parse(kp_json_parser *parser, kp_text text);

void kp_json_parser_free(kp_json_parser *parser);

static inline bool kp_is_json_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

static inline bool kp_json_opens(char byte) {
    return byte == '[' || byte == '{';
}

static inline bool kp_json_closes(char byte) {
    return byte == ']' || byte == '}';
}

static inline bool kp_json_is_null(kp_text value) {
    return value.data[0] == 'n' && value.data[1] == 'u';
}

/* Takes the next bracket, string, number or word, past any commas and colons. Empty at the end. */
kp_text kp_json_take_token(kp_text *rest);

/* Within an array or an object. It starts with all of that as `rest`. */
typedef struct kp_json_walk {
    kp_text rest;
    kp_text name; /* in an object; with its quotes */
    kp_text value;
} kp_json_walk;

/* Moves on to the next element or member, if there is one. Any other value has none. */
bool kp_json_next(kp_json_walk *walk);

/* Takes the escape, or the two that are a surrogate pair, at the front of any text. Gives its code
 * point, which may be a lone surrogate, or -1 when it is malformed. */
int32_t kp_json_take_escape(kp_text *rest);

/* Adds what a string says, with its escapes undone. */
void kp_json_add_content(kp_buffer *out, kp_text string);

/* What a string says, or the text of any other value. No `data` when out of memory. */
kp_text kp_json_content(kp_text value, kp_arena *arena);

static inline kp_text kp_json_name(const kp_json_member *member, kp_arena *arena) {
    return member->has_escapes ? kp_json_content(member->name, arena)
                               : (kp_text){member->name.data + 1, member->name.size - 2};
}

/* The reverse of kp_json_take_escape: adds the character, escaped only if a string needs that. */
void kp_json_add_character(kp_buffer *out, int32_t character);

#endif
