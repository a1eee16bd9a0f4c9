#include "formats/parquet/thrift.h"

enum { DEEPEST = 64, LONG_LIST = 15, LONGEST_STEP = 15 };

static size_t take_count(kp_cursor *in, uint64_t count) {
    in->failed |= count > kp_cursor_left(in);
    return in->failed ? 0 : (size_t)count;
}

static size_t take_list(kp_cursor *in, kp_thrift_type *type) {
    const uint64_t head = kp_cursor_fixed(in, 1);
    *type = (kp_thrift_type)(head & 15);
    return take_count(in, head >> 4 == LONG_LIST ? kp_cursor_varint(in) : head >> 4);
}

static bool next_head(kp_cursor *in, kp_thrift_field *field) {
    in->failed |= in->at == in->end;
    const uint8_t head = in->failed ? 0 : *in->at++;
    field->type = (kp_thrift_type)(head & 15);
    if (field->type != KP_THRIFT_STOP) {
        field->id = head >> 4 != 0 ? field->id + (head >> 4) : (int16_t)kp_cursor_zigzag(in);
    }
    return field->type != KP_THRIFT_STOP;
}

static void skip(kp_cursor *in, kp_thrift_type type, size_t depth);

/* Outside a struct, a boolean has a byte of its own. */
static void skip_item(kp_cursor *in, kp_thrift_type type, size_t depth) {
    skip(in, type <= KP_THRIFT_FALSE ? KP_THRIFT_I8 : type, depth + 1);
}

static void skip(kp_cursor *in, kp_thrift_type type, size_t depth) {
    in->failed |= depth > DEEPEST || type > KP_THRIFT_UUID;
    if (in->failed || type <= KP_THRIFT_FALSE) {
        return;
    }
    if (type >= KP_THRIFT_I16 && type <= KP_THRIFT_I64) {
        (void)kp_cursor_varint(in);
    } else if (type == KP_THRIFT_STRUCT) {
        for (kp_thrift_field field = {0}; next_head(in, &field);) {
            skip(in, field.type, depth + 1);
        }
    } else if (type == KP_THRIFT_LIST || type == KP_THRIFT_SET) {
        for (size_t count = take_list(in, &type); count > 0 && !in->failed; count--) {
            skip_item(in, type, depth);
        }
    } else if (type == KP_THRIFT_MAP) {
        size_t count = take_count(in, kp_cursor_varint(in));
        const uint64_t types = kp_cursor_fixed(in, count > 0);
        for (; count > 0 && !in->failed; count--) {
            skip_item(in, (kp_thrift_type)(types >> 4), depth);
            skip_item(in, (kp_thrift_type)(types & 15), depth);
        }
    } else {
        (void)kp_cursor_take(in, type == KP_THRIFT_BINARY   ? kp_cursor_varint(in)
                                 : type == KP_THRIFT_I8     ? 1
                                 : type == KP_THRIFT_DOUBLE ? 8
                                                            : 16);
    }
}

bool kp_thrift_next(kp_cursor *in, kp_thrift_field *field) {
    skip(in, field->type, 0);
    return next_head(in, field);
}

static bool take(kp_thrift_field *field, kp_thrift_type least, kp_thrift_type most) {
    const bool fits = field->type >= least && field->type <= most;
    field->type = fits ? KP_THRIFT_STOP : field->type;
    return fits;
}

int64_t kp_thrift_number(kp_cursor *in, kp_thrift_field *field) {
    return take(field, KP_THRIFT_I16, KP_THRIFT_I64) ? kp_cursor_zigzag(in)
           : take(field, KP_THRIFT_I8, KP_THRIFT_I8) ? (int8_t)kp_cursor_fixed(in, 1)
                                                     : field->type == KP_THRIFT_TRUE;
}

kp_text kp_thrift_bytes(kp_cursor *in, kp_thrift_field *field) {
    return kp_cursor_take(in, take(field, KP_THRIFT_BINARY, KP_THRIFT_BINARY) ? kp_cursor_varint(in)
                                                                              : 0);
}

bool kp_thrift_enter(kp_thrift_field *field) {
    return take(field, KP_THRIFT_STRUCT, KP_THRIFT_STRUCT);
}

size_t kp_thrift_structs(kp_cursor *in, kp_thrift_field *field) {
    kp_thrift_type type = KP_THRIFT_STRUCT;
    const size_t count = take(field, KP_THRIFT_LIST, KP_THRIFT_LIST) ? take_list(in, &type) : 0;
    in->failed |= count > 0 && type != KP_THRIFT_STRUCT;
    return in->failed ? 0 : count;
}

void kp_thrift_skip_struct(kp_cursor *in) {
    skip(in, KP_THRIFT_STRUCT, 0);
}

void kp_thrift_put_varint(kp_buffer *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        kp_buffer_add_byte(out, (char)(number | 0x80));
    }
    kp_buffer_add_byte(out, (char)number);
}

void kp_thrift_put_field(kp_buffer *out, int *last, int id, kp_thrift_type type) {
    const bool is_near = id > *last && id - *last <= LONGEST_STEP;
    kp_buffer_add_byte(out, (char)((is_near ? (id - *last) << 4 : 0) | (int)type));
    if (!is_near) {
        kp_thrift_put_varint(out, 2 * (uint64_t)id);
    }
    *last = id;
}

void kp_thrift_put_number(kp_buffer *out, int *last, int id, kp_thrift_type type, int64_t number) {
    kp_thrift_put_field(out, last, id, type);
    kp_thrift_put_varint(out, type == KP_THRIFT_I8
                                  ? (uint64_t)number
                                  : (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

void kp_thrift_put_string(kp_buffer *out, const char *string) {
    kp_thrift_put_varint(out, strlen(string));
    kp_buffer_add(out, string);
}

void kp_thrift_put_list(kp_buffer *out, int *last, int id, kp_thrift_type type, size_t count) {
    kp_thrift_put_field(out, last, id, KP_THRIFT_LIST);
    kp_buffer_add_byte(out, (char)((count < LONG_LIST ? count : LONG_LIST) << 4 | type));
    if (count >= LONG_LIST) {
        kp_thrift_put_varint(out, count);
    }
}
