/* Walking a JSON document that may be larger than memory. Only its outline is checked here, as in
 * text/split_json.c: the records are parsed later. At a fault the walker's `failure` is set, and
 * every later step finds nothing. */
#ifndef KP_FORMATS_JSON_DOCUMENT_H
#define KP_FORMATS_JSON_DOCUMENT_H

#include "formats/text/walker.h"

/* Passes the value at the walker. */
void kp_json_document_pass(kp_walker *walk);

/* Within an object or an array. It starts zeroed, with the walker at the opening bracket. */
typedef struct kp_json_level {
    char closer;
    size_t count;   /* of the values so far */
    kp_buffer name; /* of the member, in an object; free it */
} kp_json_level;

/* Moves to the next value, which the caller then passes or enters. At the end it passes the closing
 * bracket, and gives false. */
bool kp_json_document_next(kp_walker *walk, kp_json_level *level);

#endif
