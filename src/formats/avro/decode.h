/* Avro's binary encoding, to values. Nothing in the bytes is trusted. */
#ifndef KP_FORMATS_AVRO_DECODE_H
#define KP_FORMATS_AVRO_DECODE_H

#include "base/cursor.h"
#include "formats/avro/schema.h"
#include "value/column.h"
#include "value/zone.h"

/* After a fault `in.failed` is set, values are of no use, and every call returns soon. So a caller
 * decodes a whole record and checks once. */
typedef struct kp_avro_decoder {
    kp_cursor in;
    kp_workspace *space;   /* for collections; texts point into the bytes */
    const kp_zone *legacy; /* the writer's zone, if it used Spark's legacy calendar; else NULL */
    const char *fault;     /* with its remedy; NULL when the bytes ran out */
    bool lacks_memory;
    size_t depth; /* of records within themselves */
} kp_avro_decoder;

/* How much of a value is needed. The rest is passed over, and must not be looked at. */
typedef struct kp_avro_need {
    enum { KP_AVRO_NOTHING, KP_AVRO_PRESENCE, KP_AVRO_WHOLE } extent;
    struct kp_avro_need *members; /* with KP_AVRO_PRESENCE: one for each of a struct's, or NULL */
} kp_avro_need;

kp_value kp_avro_decode(kp_avro_decoder *decoder, const kp_avro_node *node, kp_avro_need need);

/* For a node whose type is a struct, into room for its members. Those that are not needed may be
 * left as they were. False when the struct is NULL. */
bool kp_avro_decode_members(kp_avro_decoder *decoder, const kp_avro_node *node, kp_avro_need need,
                            kp_value *members);

void kp_avro_skip(kp_avro_decoder *decoder, const kp_avro_node *node);

/* The error for a decoder that has failed. It doesn't name the file. */
kp_status kp_avro_decoder_fault(const kp_avro_decoder *decoder, kp_error *error);

#endif
