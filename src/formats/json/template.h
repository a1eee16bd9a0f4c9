/* The records of a file are mostly alike but for their values. A template is one valid record with
 * holes for its scalars and arrays. Another record that has the same bytes between the holes, and a
 * valid value in each, is valid too, and has the same members. Telling that is several times faster
 * than parsing it. */
#ifndef KP_FORMATS_JSON_TEMPLATE_H
#define KP_FORMATS_JSON_TEMPLATE_H

#include "base/json_in.h"
#include "formats/text/structure.h"

/* A place in any record that fits: so many bytes into a piece, which is what precedes a hole or
 * ends the record. */
typedef struct kp_json_place {
    uint32_t piece;
    uint32_t offset;
} kp_json_place;

typedef struct kp_json_span {
    kp_json_place begin;
    kp_json_place end;
} kp_json_span;

/* A zeroed one has no pieces. One thread at a time. */
typedef struct kp_json_template {
    kp_buffer record;
    KP_VECTOR(struct kp_json_piece) pieces;
    KP_VECTOR(const char *) starts; /* of each piece, in the record that last fitted */
    bool has_escapes;               /* that record may, in a hole */
} kp_json_template;

/* From a valid object. False when it would not pay, or memory is short: then it has no pieces. */
bool kp_json_template_make(kp_json_template *model, kp_text record);

/* For a text within the record that it was made of: a name, a hole's value, or an object that is in
 * no array. */
kp_json_span kp_json_template_span(const kp_json_template *model, kp_text record, kp_text part);

/* For a record that the scanner has split. False says nothing of whether it is valid. */
bool kp_json_template_fits(kp_json_template *model, kp_text record, kp_json_stops stops,
                           kp_json_parser *parser);

/* In the record that last fitted. */
static inline kp_text kp_json_template_cut(const kp_json_template *model, kp_json_span span) {
    const char *const begin = model->starts.items[span.begin.piece] + span.begin.offset;
    const char *const end = model->starts.items[span.end.piece] + span.end.offset;
    return (kp_text){begin, (size_t)(end - begin)};
}

void kp_json_template_free(kp_json_template *model);

#endif
