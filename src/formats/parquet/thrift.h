/* Thrift's compact protocol, in which Parquet's footer and page headers are written.
 *
 * A reader never fails halfway: past the end, or at anything malformed, it sets `failed` and gives
 * zeros, so a caller reads on and checks once. A field that is not taken, or that has another type
 * than the one asked for, is skipped, as Thrift has it.
 *
 *     for (kp_thrift_field field = {0}; kp_thrift_next(in, &field);) {
 *         size = field.id == 2 ? kp_thrift_number(in, &field) : size;
 *     } */
#ifndef KP_FORMATS_PARQUET_THRIFT_H
#define KP_FORMATS_PARQUET_THRIFT_H

#include "base/buffer.h"
#include "base/cursor.h"

#include <stdint.h>

typedef enum kp_thrift_type {
    KP_THRIFT_STOP,
    KP_THRIFT_TRUE,
    KP_THRIFT_FALSE,
    KP_THRIFT_I8,
    KP_THRIFT_I16,
    KP_THRIFT_I32,
    KP_THRIFT_I64,
    KP_THRIFT_DOUBLE,
    KP_THRIFT_BINARY,
    KP_THRIFT_LIST,
    KP_THRIFT_SET,
    KP_THRIFT_MAP,
    KP_THRIFT_STRUCT,
    KP_THRIFT_UUID,
} kp_thrift_type;

typedef struct kp_thrift_field {
    int64_t id;
    kp_thrift_type type; /* KP_THRIFT_STOP once it is taken */
} kp_thrift_field;

/* Moves to a struct's next field. False after the last. */
bool kp_thrift_next(kp_cursor *in, kp_thrift_field *field);

/* Any integer, or a boolean as 0 or 1. */
int64_t kp_thrift_number(kp_cursor *in, kp_thrift_field *field);
kp_text kp_thrift_bytes(kp_cursor *in, kp_thrift_field *field);

/* Whether the field is a struct, whose fields the caller must then go through. */
bool kp_thrift_enter(kp_thrift_field *field);

/* The length of a list of structs, all of which the caller must then go through. It is no more than
 * the bytes that are left. */
size_t kp_thrift_structs(kp_cursor *in, kp_thrift_field *field);

void kp_thrift_skip_struct(kp_cursor *in);

/* Writing. `last` is the id of the struct's previous field, and starts at 0. A struct ends with a
 * zero byte. */
void kp_thrift_put_varint(kp_buffer *out, uint64_t number);
void kp_thrift_put_field(kp_buffer *out, int *last, int id, kp_thrift_type type);
void kp_thrift_put_number(kp_buffer *out, int *last, int id, kp_thrift_type type, int64_t number);
void kp_thrift_put_string(kp_buffer *out, const char *string);
void kp_thrift_put_list(kp_buffer *out, int *last, int id, kp_thrift_type type, size_t count);

#endif
