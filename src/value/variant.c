/* An encoded value's first byte has its kind in the low two bits, and above them a primitive's
 * type, a short string's size, or the widths of an object's or an array's numbers. Those two go on
 * with a count, an object's name ids, offsets, and the values. */
#include "value/variant.h"

#include "base/cursor.h"
#include "base/vector.h"
#include "value/key.h"
#include "value/print.h"
#include "value/widen.h"

enum { PRIMITIVE, SHORT_STRING, OBJECT, ARRAY, DEEPEST = 500 };
enum { VARIANT_NULL, VARIANT_TRUE, VARIANT_FALSE, VARIANT_STRING = 16 };

typedef struct printer {
    kp_buffer *out;
    kp_text metadata;
    size_t bytes_left; /* of the value: its parts may overlap, and so be far more than it is */
    bool quotes;       /* the next scalar, where it is unclear */
    bool failed;
} printer;

static void add_scalar(printer *own, const kp_type *type, kp_cursor *in, uint64_t size) {
    const kp_text bytes = kp_cursor_take(in, size);
    own->failed |= in->failed || bytes.size > own->bytes_left ||
                   (type->kind == KP_TYPE_STRING && kp_text_valid_prefix(bytes) < bytes.size);
    if (own->failed) {
        return;
    }
    own->bytes_left -= bytes.size;
    float single = 0;
    memcpy(&single, bytes.data, type->kind == KP_TYPE_FLOAT ? sizeof single : 0);
    (own->quotes ? kp_print_item
                 : kp_print)(own->out, type,
                             type->kind == KP_TYPE_FLOAT  ? (kp_value){.real = single}
                             : type->kind == KP_TYPE_UUID ? kp_uuid_of(bytes.data)
                                                          : kp_value_of_key(type, bytes),
                             KP_STYLE_DISPLAY);
}

static void add_primitive(printer *own, uint64_t id, kp_cursor *in) {
    static const struct {
        size_t size; /* 0 when it comes first */
        kp_type type;
    } primitives[] = {[3] = {1, {.kind = KP_TYPE_TINYINT}},
                      {2, {.kind = KP_TYPE_SMALLINT}},
                      {4, {.kind = KP_TYPE_INT}},
                      {8, {.kind = KP_TYPE_BIGINT}},
                      {8, {.kind = KP_TYPE_DOUBLE}},
                      {4, {KP_TYPE_DECIMAL, .precision = 9}},
                      {8, {KP_TYPE_DECIMAL, .precision = 18}},
                      {16, {KP_TYPE_DECIMAL, .precision = 38}},
                      {4, {.kind = KP_TYPE_DATE}},
                      {8, {KP_TYPE_TIMESTAMP, .is_utc = true}},
                      {8, {.kind = KP_TYPE_TIMESTAMP_NTZ}},
                      {4, {.kind = KP_TYPE_FLOAT}},
                      {0, {.kind = KP_TYPE_BINARY}},
                      {0, {.kind = KP_TYPE_STRING}},
                      {8, {.kind = KP_TYPE_TIME}},
                      {8, {KP_TYPE_TIMESTAMP, .unit = KP_NANOSECONDS, .is_utc = true}},
                      {8, {KP_TYPE_TIMESTAMP_NTZ, .unit = KP_NANOSECONDS}},
                      {16, {.kind = KP_TYPE_UUID}}};
    if (id <= VARIANT_FALSE || id >= KP_COUNT(primitives)) {
        own->failed |= id > VARIANT_FALSE;
        kp_buffer_add(own->out, id == VARIANT_NULL   ? "NULL"
                                : id == VARIANT_TRUE ? "true"
                                                     : "false");
        return;
    }
    kp_type type = primitives[id].type;
    const size_t size = primitives[id].size;
    type.scale = type.kind == KP_TYPE_DECIMAL ? (int)kp_cursor_fixed(in, 1) : 0;
    own->failed |= type.scale > KP_MOST_PRECISION;
    type.precision = type.scale;
    add_scalar(own, &type, in, size > 0 ? size : kp_cursor_fixed(in, 4));
}

static kp_text name_of(printer *own, uint64_t id) {
    kp_cursor in = kp_cursor_of(own->metadata);
    const size_t width = (size_t)(kp_cursor_fixed(&in, 1) >> 6) + 1;
    const uint64_t count = kp_cursor_fixed(&in, width);
    kp_cursor offsets = kp_cursor_of(kp_cursor_take(&in, (count + 1) * width));
    (void)kp_cursor_take(&offsets, id * width);
    const uint64_t start = kp_cursor_take(&in, kp_cursor_fixed(&offsets, width)).size;
    const kp_text name = kp_cursor_take(&in, kp_cursor_fixed(&offsets, width) - start);
    own->failed |= in.failed || offsets.failed;
    return name;
}

static void add_encoded(printer *own, kp_text bytes, size_t depth);

static void add_shredded(printer *own, const kp_type *type, kp_value pair);

/* An object's member or an array's element: encoded, or else a shredded pair of this type. */
typedef struct part {
    kp_text name;
    kp_text encoded;
    const kp_type *type;
    kp_value pair;
} part;

typedef KP_VECTOR(part) parts;

static void list_parts(printer *own, kp_text bytes, parts *list) {
    kp_cursor in = kp_cursor_of(bytes);
    const uint64_t head = kp_cursor_fixed(&in, 1);
    const bool is_object = (head & 3) == OBJECT;
    const size_t count_width = (head >> (is_object ? 6 : 4) & 1) != 0 ? 4 : 1;
    const size_t id_width = is_object ? (head >> 4 & 3) + 1 : 0;
    const size_t width = (head >> 2 & 3) + 1;
    const uint64_t total = kp_cursor_fixed(&in, count_width);
    kp_cursor ids = kp_cursor_of(kp_cursor_take(&in, total * id_width));
    kp_cursor offsets = kp_cursor_of(kp_cursor_take(&in, (total + 1) * width));
    own->failed |= in.failed;
    for (uint64_t index = 0; index < total && !own->failed; index++) {
        kp_cursor value = in;
        (void)kp_cursor_take(&value, kp_cursor_fixed(&offsets, width));
        const part next = {is_object ? name_of(own, kp_cursor_fixed(&ids, id_width))
                                     : (kp_text){"", 0},
                           .encoded = kp_cursor_take(&value, kp_cursor_left(&value))};
        own->out->failed |= !KP_PUSH(*list, next);
        own->failed |= value.failed || own->bytes_left-- == 0;
    }
}

/* The member's type, or NULL when the struct lacks it or it is NULL. */
static const kp_type *member_of(const kp_type *type, kp_value holder, const char *name,
                                kp_value *value) {
    const size_t place =
        type->kind == KP_TYPE_STRUCT && !holder.is_null ? kp_member_named(type, name, 0) : SIZE_MAX;
    *value = place < type->member_count ? holder.items[place] : KP_NULL_VALUE;
    return value->is_null ? NULL : &type->members[place];
}

static int kind_of(const part *element) {
    if (element->type != NULL) {
        return member_of(element->type, element->pair, "typed_value", &(kp_value){0}) != NULL;
    }
    const int head = element->encoded.size > 0 ? (unsigned char)element->encoded.data[0] : 0;
    return (head & 3) == SHORT_STRING ? VARIANT_STRING << 2 : head;
}

/* An object's are in order of name, wherever they were stored. An array of mixed kinds has no
 * quotes. Frees the list. */
static void add_parts(printer *own, parts list, bool is_object, size_t depth) {
    enum { LONGEST_NAME = 1000 };
    if (is_object) {
        KP_SORT(list, kp_text_order);
    }
    bool are_alike = true;
    for (size_t index = 1; index < list.count; index++) {
        are_alike &= kind_of(&list.items[index]) == kind_of(list.items);
    }
    kp_buffer_add(own->out, is_object ? "{" : "[");
    for (size_t index = 0; index < list.count && !own->failed; index++) {
        const part *next = &list.items[index];
        kp_buffer_add(own->out, index > 0 ? ", " : "");
        own->failed =
            next->name.size > LONGEST_NAME || kp_text_valid_prefix(next->name) < next->name.size;
        if (is_object) {
            kp_print_quoted(own->out, next->name);
            kp_buffer_add(own->out, ": ");
        }
        own->quotes = is_object || are_alike;
        if (next->type != NULL) {
            add_shredded(own, next->type, next->pair);
        } else {
            add_encoded(own, next->encoded, depth + 1);
        }
    }
    kp_buffer_add(own->out, is_object ? "}" : "]");
    free(list.items);
}

static void add_encoded(printer *own, kp_text bytes, size_t depth) {
    kp_cursor in = kp_cursor_of(bytes);
    const uint64_t head = kp_cursor_fixed(&in, 1);
    own->failed |= in.failed || depth > DEEPEST;
    if (own->failed) {
        return;
    }
    if ((head & 3) == PRIMITIVE) {
        add_primitive(own, head >> 2, &in);
    } else if ((head & 3) == SHORT_STRING) {
        add_scalar(own, &KP_TYPE(STRING), &in, head >> 2);
    } else {
        parts list = {0};
        list_parts(own, bytes, &list);
        add_parts(own, list, (head & 3) == OBJECT, depth);
    }
}

/* No `data` when there are none. */
static kp_text bytes_of(const kp_type *type, kp_value holder, const char *name) {
    kp_value value;
    const kp_type *member = member_of(type, holder, name, &value);
    return member != NULL && member->kind == KP_TYPE_BINARY ? value.text : (kp_text){0};
}

static bool is_missing(const kp_type *type, kp_value pair) {
    return member_of(type, pair, "typed_value", &(kp_value){0}) == NULL &&
           bytes_of(type, pair, "value").data == NULL;
}

/* Of a struct with `value`, `typed_value` or both. */
static void add_shredded(printer *own, const kp_type *type, kp_value pair) {
    kp_value value;
    const kp_type *typed = member_of(type, pair, "typed_value", &value);
    const kp_text encoded = bytes_of(type, pair, "value");
    own->bytes_left += encoded.size;
    if (typed == NULL) {
        add_encoded(own, encoded.data != NULL ? encoded : (kp_text){"", 1}, 0);
        return;
    }
    const bool is_object = typed->kind == KP_TYPE_STRUCT;
    if (!is_object && typed->kind != KP_TYPE_ARRAY) {
        (own->quotes ? kp_print_item : kp_print)(own->out, typed, value, KP_STYLE_DISPLAY);
        return;
    }
    parts list = {0};
    for (size_t index = 0; index < value.count; index++) {
        const kp_type *member = &typed->members[is_object ? index : 0];
        const part next = {kp_text_of(is_object ? member->name : ""), .type = member,
                           .pair = value.items[index]};
        own->out->failed |= (!is_object || !is_missing(member, next.pair)) && !KP_PUSH(list, next);
    }
    if (is_object && encoded.data != NULL) {
        list_parts(own, encoded, &list);
    }
    add_parts(own, list, is_object, 0);
}

bool kp_variant_is_null(const kp_type *type, kp_value value) {
    const kp_text encoded = bytes_of(type, value, "value");
    return member_of(type, value, "typed_value", &(kp_value){0}) == NULL &&
           (encoded.size == 0 || encoded.data[0] == VARIANT_NULL);
}

bool kp_variant_add_text(kp_buffer *out, const kp_type *type, kp_value value) {
    printer own = {.out = out, .metadata = bytes_of(type, value, "metadata")};
    const size_t start = out->size;
    own.failed = own.metadata.data == NULL;
    add_shredded(&own, type, value);
    out->size = own.failed ? start : out->size;
    return !own.failed;
}
