/* A quick way through the rows and the shared strings that programs write, where expat alone takes
 * longer than all else in a check.
 *
 * It takes one whole element or nothing. What it takes is well-formed UTF-8 XML, and has the tokens
 * that expat would give. Anything else is left to expat, errors included: comments, CDATA, carriage
 * returns in text, references in attributes, and an element that goes on beyond the bytes at hand.
 * tests/fuzz/workbook.c holds the two to the same rows. */
#ifndef KP_FORMATS_WORKBOOK_PLAIN_XML_H
#define KP_FORMATS_WORKBOOK_PLAIN_XML_H

#include <stddef.h>
#include <stdint.h>

typedef enum kp_token_kind {
    KP_TOKEN_START,     /* an element's name */
    KP_TOKEN_ATTRIBUTE, /* a name or a value, in turn, after a start */
    KP_TOKEN_TEXT,
    KP_TOKEN_CHARACTER, /* of a reference; `size` is its code */
    KP_TOKEN_END,
} kp_token_kind;

typedef struct kp_token {
    char *data;
    uint32_t size;
    kp_token_kind kind;
} kp_token;

enum { KP_MOST_PLAIN_ATTRIBUTES = 16 };

/* Splits the element that follows any white space in `bytes`, which end with a zero. `tokens` has
 * room for one a byte. Gives the element's end, or NULL. */
char *kp_plain_xml_split(char *bytes, kp_token *tokens, size_t *count);

#endif
