#include "value/well_known.h"

#include "base/cursor.h"
#include "value/print.h"

#include <math.h>

enum { POINT = 1, LINE, POLYGON, COLLECTION = 7, DEEPEST = 32 };

typedef struct reader {
    kp_buffer *out;
    kp_cursor rest;
    bool is_little_endian;
    unsigned dimensions;
} reader;

static uint64_t take(reader *own, size_t size) {
    const uint64_t number = kp_cursor_fixed(&own->rest, size);
    return own->is_little_endian ? number : __builtin_bswap64(number) >> (64 - 8 * size);
}

/* False when no coordinate is a number, which is how an empty point is written. */
static bool add_coordinates(reader *own) {
    kp_buffer *out = own->out;
    bool has_number = false;
    for (unsigned axis = 0; axis < own->dimensions; axis++) {
        const kp_value value = {.integer = (int64_t)take(own, sizeof(double))};
        has_number |= !isnan(value.real);
        kp_buffer_add(out, axis > 0 ? " " : "");
        kp_print_scalar(out, &KP_TYPE(DOUBLE), value, KP_STYLE_DISPLAY);
        out->size -= !out->failed && memcmp(out->data + out->size - 2, ".0", 2) == 0 ? 2 : 0;
    }
    return has_number;
}

static void add_geometry(reader *own, uint64_t parent, size_t depth);

static void add_parts(reader *own, uint64_t kind, size_t depth) {
    const uint64_t count = take(own, sizeof(uint32_t));
    for (uint64_t index = 0; index < count && !own->rest.failed; index++) {
        kp_buffer_add(own->out, index > 0 ? ", " : "(");
        if (kind == LINE) {
            (void)add_coordinates(own);
        } else if (kind == POLYGON) {
            add_parts(own, LINE, depth);
        } else {
            add_geometry(own, kind, depth + 1);
        }
    }
    kp_buffer_add(own->out, count > 0 ? ")" : "EMPTY");
}

/* Only the parts of a collection have their names. */
static void add_geometry(reader *own, uint64_t parent, size_t depth) {
    static const char *const names[] = {
        "POINT",           "LINESTRING",   "POLYGON",           "MULTIPOINT",
        "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION"};
    static const char *const axes[] = {" ", " Z ", " M ", " ZM "};
    own->is_little_endian = take(own, 1) != 0;
    const uint64_t code = take(own, sizeof(uint32_t));
    const uint64_t kind = code % 1000;
    if (kind < POINT || kind > COLLECTION || code / 1000 >= KP_COUNT(axes) || depth > DEEPEST) {
        own->rest.failed = true;
        return;
    }
    own->dimensions = 2 + (unsigned)(code / 1000 + 1) / 2;
    const bool is_named = parent == COLLECTION;
    if (is_named) {
        kp_buffer_printf(own->out, "%s%s", names[kind - POINT], axes[code / 1000]);
    }
    if (kind != POINT) {
        add_parts(own, kind, depth);
        return;
    }
    const size_t start = own->out->size;
    kp_buffer_add(own->out, is_named ? "(" : "");
    const bool is_empty = !add_coordinates(own);
    own->out->size = is_empty ? start : own->out->size;
    kp_buffer_add(own->out, is_empty ? "EMPTY" : is_named ? ")" : "");
}

bool kp_well_known_add_text(kp_buffer *out, kp_text bytes) {
    reader own = {.out = out, .rest = kp_cursor_of(bytes)};
    const size_t start = out->size;
    add_geometry(&own, COLLECTION, 0);
    const bool is_whole = !own.rest.failed && kp_cursor_left(&own.rest) == 0;
    out->size = is_whole ? out->size : start;
    return is_whole;
}
