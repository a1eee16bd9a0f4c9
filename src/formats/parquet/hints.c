/* ARROW:schema is an IPC message in Base64, and that is a FlatBuffer. A table in one starts with
 * the distance back to its list of fields, which has each field's place in the table. A field that
 * is a table or a vector holds the distance on to it. */
#include "formats/parquet/hints.h"

#include "formats/parquet/thrift.h"

#include <jansson.h>
#include <nettle/base64.h>

enum { MESSAGE_HEADER = 2, SCHEMA_FIELDS = 1, FIELD_KIND = 2, FIELD_TYPE, FIELD_CHILDREN = 5 };
enum { KIND_DURATION = 18, DEEPEST = 256 };

typedef struct message {
    kp_text bytes;
    size_t fields_left; /* tables may be shared, which could make a small tree endless */
    bool failed;
} message;

static uint64_t number_at(message *own, uint64_t place, size_t size) {
    kp_cursor in = kp_cursor_of(own->bytes);
    (void)kp_cursor_take(&in, place);
    const uint64_t number = kp_cursor_fixed(&in, size);
    own->failed |= in.failed;
    return number;
}

/* 0 when the table lacks the field. */
static uint64_t field_of(message *own, uint64_t table, size_t field) {
    const uint64_t list = table - (uint64_t)(int32_t)number_at(own, table, 4);
    const uint64_t place =
        4 + 2 * field < number_at(own, list, 2) ? number_at(own, list + 4 + 2 * field, 2) : 0;
    return place != 0 ? table + place : 0;
}

static uint64_t follow(message *own, uint64_t place) {
    return place != 0 ? place + number_at(own, place, 4) : 0;
}

static char unit_of(message *own, uint64_t field) {
    static const kp_unit units[] = {KP_SECONDS, KP_MILLISECONDS, KP_MICROSECONDS, KP_NANOSECONDS};
    const uint64_t kind = field_of(own, field, FIELD_KIND);
    if (kind == 0 || number_at(own, kind, 1) != KIND_DURATION) {
        return KP_NO_DURATION;
    }
    const uint64_t unit = field_of(own, follow(own, field_of(own, field, FIELD_TYPE)), 0);
    return (char)(unit != 0 ? units[number_at(own, unit, 2) % KP_COUNT(units)] : KP_MILLISECONDS);
}

/* False when the vector has no fields. */
static bool add_leaves(message *own, uint64_t vector, size_t depth, kp_buffer *units) {
    const uint64_t count = vector != 0 ? number_at(own, vector, 4) : 0;
    own->failed |= depth > DEEPEST || count > own->fields_left;
    own->fields_left -= own->failed ? 0 : count;
    for (uint64_t index = 0; index < count && !own->failed; index++) {
        const uint64_t field = follow(own, vector + 4 + 4 * index);
        if (!add_leaves(own, follow(own, field_of(own, field, FIELD_CHILDREN)), depth + 1, units)) {
            kp_buffer_add_byte(units, unit_of(own, field));
        }
    }
    return count > 0;
}

void kp_add_duration_units(kp_buffer *units, kp_text arrow_schema, size_t most) {
    size_t size = BASE64_DECODE_LENGTH(arrow_schema.size);
    char *bytes = malloc(size + 1);
    units->failed |= bytes == NULL;
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    if (bytes != NULL && base64_decode_update(&decoder, &size, (uint8_t *)bytes, arrow_schema.size,
                                              arrow_schema.data)) {
        message own = {{bytes, size}, .fields_left = 2 * most};
        /* Its size comes first, and since Arrow 0.15 a marker before that. */
        const uint64_t root = number_at(&own, 0, 4) == UINT32_MAX ? 8 : 4;
        const uint64_t schema = follow(&own, field_of(&own, follow(&own, root), MESSAGE_HEADER));
        const size_t start = units->size;
        (void)add_leaves(&own, follow(&own, field_of(&own, schema, SCHEMA_FIELDS)), 0, units);
        units->size = own.failed ? start : units->size;
    }
    free(bytes);
}

void kp_add_geometry_names(kp_buffer *names, kp_text geo) {
    json_t *document = json_loadb(geo.data, geo.size, 0, NULL);
    const char *name = NULL;
    json_t *column = NULL;
    json_object_foreach(json_object_get(document, "columns"), name, column) {
        if (kp_string_equal(json_string_value(json_object_get(column, "encoding")), "WKB")) {
            kp_buffer_append(names, name, strlen(name) + 1);
        }
    }
    json_decref(document);
}
