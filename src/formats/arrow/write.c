/* The stream holds all its batches, since the rows are gone by the time that it is read. Each array
 * and each schema owns its own memory, so a consumer may move any child out of its parent. */
#include "formats/arrow/write.h"

#include "value/print.h"

/* A batch ends well before its offsets of 32 bits do. */
enum { BATCH_BYTES = 64 << 20, NULLABLE = 2 };

/* What an array's `owner` points at. */
typedef struct array_memory {
    kp_buffer buffers[3]; /* validity; then values, or offsets and bytes */
    const void *addresses[3];
    kp_arrow_array **pointers;
    kp_arrow_array children[];
} array_memory;

typedef struct held_rows {
    kp_arrow_schema schema;
    KP_VECTOR(kp_arrow_array) batches;
    size_t next;
} held_rows;

/* ---- Schemas ---- */

static void release_schema(kp_arrow_schema *schema) {
    for (int64_t index = 0; index < schema->child_count; index++) {
        if (schema->children[index]->release != NULL) {
            schema->children[index]->release(schema->children[index]);
        }
    }
    free(schema->owner);
    schema->release = NULL;
}

/* With children that are zeroed. False when out of memory; release it either way, if it can be. */
static bool begin_schema(kp_arrow_schema *schema, const char *format, const char *name,
                         int64_t flags, size_t count) {
    const size_t sizes[] = {count * sizeof(kp_arrow_schema), count * sizeof(void *),
                            strlen(format) + 1, strlen(name) + 1};
    char *memory = calloc(1, sizes[0] + sizes[1] + sizes[2] + sizes[3]);
    if (memory == NULL) {
        return false;
    }
    char *texts = memory + sizes[0] + sizes[1];
    *schema = (kp_arrow_schema){memcpy(texts, format, sizes[2]),
                                memcpy(texts + sizes[2], name, sizes[3]),
                                .flags = flags,
                                .child_count = (int64_t)count,
                                .children = (void *)(memory + sizes[0]),
                                .release = release_schema,
                                .owner = memory};
    for (size_t index = 0; index < count; index++) {
        schema->children[index] = (kp_arrow_schema *)(void *)memory + index;
    }
    return true;
}

static bool copy_schema(const kp_arrow_schema *from, kp_arrow_schema *to) {
    bool is_copied =
        begin_schema(to, from->format, from->name, from->flags, (size_t)from->child_count);
    for (int64_t index = 0; is_copied && index < from->child_count; index++) {
        is_copied = copy_schema(from->children[index], to->children[index]);
    }
    return is_copied;
}

static void write_format(const kp_type *type, char *format, size_t size) {
    static const char *const plain[] = {
        [KP_TYPE_STRING] = "u",  [KP_TYPE_BOOLEAN] = "b",
        [KP_TYPE_FLOAT] = "f",   [KP_TYPE_DOUBLE] = "g",
        [KP_TYPE_DATE] = "tdD",  [KP_TYPE_BINARY] = "z",
        [KP_TYPE_ARRAY] = "+l",  [KP_TYPE_MAP] = "+m",
        [KP_TYPE_STRUCT] = "+s", [KP_TYPE_CALENDAR_INTERVAL] = "tin",
        [KP_TYPE_UUID] = "u"};
    const char unit = type->unit == KP_NANOSECONDS ? 'n' : 'u';
    if (kp_is_integral(*type)) {
        (void)snprintf(format, size, "%c",
                       (type->is_unsigned ? "CSIL" : "csil")[type->kind - KP_TYPE_TINYINT]);
    } else if (type->kind == KP_TYPE_DECIMAL) {
        (void)snprintf(format, size, "d:%d,%d%s", type->precision, type->scale,
                       kp_is_big_decimal(*type) ? ",256" : "");
    } else if (kp_is_timestamp(*type)) {
        (void)snprintf(format, size, "ts%c:%s", unit, type->is_utc ? "UTC" : "");
    } else if (type->kind == KP_TYPE_TIME) {
        (void)snprintf(format, size, "tt%c", unit);
    } else {
        (void)snprintf(format, size, "%s", plain[type->kind]);
    }
}

static bool make_schema(const kp_type *type, const char *name, int64_t flags,
                        kp_arrow_schema *schema) {
    char format[32];
    write_format(type, format, sizeof format);
    const bool is_map = type->kind == KP_TYPE_MAP;
    bool is_made = begin_schema(schema, format, name, flags, is_map ? 1 : type->member_count);
    if (is_made && is_map) {
        schema = schema->children[0];
        is_made = begin_schema(schema, "+s", "entries", 0, 2);
    }
    for (size_t index = 0; is_made && index < type->member_count; index++) {
        const kp_type *member = &type->members[index];
        const char *part = type->kind == KP_TYPE_STRUCT ? member->name
                           : !is_map                    ? "item"
                           : index == 0                 ? "key"
                                                        : "value";
        is_made =
            make_schema(member, part, is_map && index == 0 ? 0 : NULLABLE, schema->children[index]);
    }
    return is_made;
}

/* ---- Arrays ---- */

static void release_array(kp_arrow_array *array) {
    array_memory *memory = array->owner;
    for (int64_t index = 0; index < array->child_count; index++) {
        if (memory->children[index].release != NULL) {
            memory->children[index].release(&memory->children[index]);
        }
    }
    for (size_t index = 0; index < KP_COUNT(memory->buffers); index++) {
        kp_buffer_free(&memory->buffers[index]);
    }
    free((void *)memory->pointers);
    free(memory);
    array->release = NULL;
}

static bool begin_array(const kp_arrow_schema *schema, kp_arrow_array *array) {
    const size_t count = (size_t)schema->child_count;
    array_memory *memory = calloc(1, sizeof *memory + count * sizeof *memory->children);
    if (memory == NULL) {
        return false;
    }
    const bool is_struct = strcmp(schema->format, "+s") == 0;
    const bool has_bytes = strchr("uz", schema->format[0]) != NULL;
    memory->pointers = calloc(count + 1, sizeof(void *));
    *array = (kp_arrow_array){.buffer_count = is_struct ? 1 : 2 + has_bytes,
                              .child_count = schema->child_count,
                              .buffers = memory->addresses,
                              .children = memory->pointers,
                              .release = release_array,
                              .owner = memory};
    kp_buffer_append(&memory->buffers[1], &(int32_t){0},
                     !is_struct && (has_bytes || count > 0) ? sizeof(int32_t) : 0);
    bool is_begun = memory->pointers != NULL;
    for (size_t index = 0; is_begun && index < count; index++) {
        memory->pointers[index] = &memory->children[index];
        is_begun = begin_array(schema->children[index], &memory->children[index]);
    }
    return is_begun;
}

static bool end_array(kp_arrow_array *array) {
    array_memory *memory = array->owner;
    bool is_whole = true;
    for (size_t index = 0; index < KP_COUNT(memory->buffers); index++) {
        memory->addresses[index] = kp_buffer_string(&memory->buffers[index]);
        is_whole &= memory->addresses[index] != NULL && memory->buffers[index].size <= INT32_MAX;
    }
    for (int64_t index = 0; index < array->child_count; index++) {
        is_whole &= end_array(&memory->children[index]);
    }
    return is_whole;
}

static void add_bit(kp_buffer *bits, int64_t place, bool bit) {
    kp_buffer_append(bits, "", place % 8 == 0);
    if (!bits->failed) {
        ((uint8_t *)bits->data)[place / 8] |= (uint8_t)(bit << place % 8);
    }
}

static void add_fixed(kp_buffer *out, const kp_type *type, kp_value value) {
    enum { BIG_SIZE = 32 };
    if (kp_is_big_decimal(*type)) {
        const kp_text bytes = value.is_null ? (kp_text){"", 1} : value.text;
        out->failed |= bytes.size > BIG_SIZE;
        for (size_t at = 0; at < BIG_SIZE; at++) {
            kp_buffer_append(out,
                             at < bytes.size               ? &bytes.data[bytes.size - 1 - at]
                             : (bytes.data[0] & 0x80) != 0 ? "\xff"
                                                           : "",
                             1);
        }
    } else if (type->kind == KP_TYPE_FLOAT) {
        kp_buffer_append(out, &(float){(float)value.real}, sizeof(float));
    } else {
        value.calendar.ticks *= type->kind == KP_TYPE_CALENDAR_INTERVAL ? 1000 : 1;
        kp_buffer_append(out, &value,
                         kp_is_wide(type)             ? 16
                         : type->kind == KP_TYPE_DATE ? 4
                         : kp_is_integral(*type)      ? (size_t)1 << (type->kind - KP_TYPE_TINYINT)
                                                      : 8);
    }
}

/* Gives about how many bytes it added. */
static size_t add_value(kp_arrow_array *array, const kp_type *type, kp_value value) {
    array_memory *memory = array->owner;
    kp_buffer *buffers = memory->buffers;
    size_t bytes = sizeof value;
    add_bit(&buffers[0], array->length, !value.is_null);
    array->null_count += value.is_null;
    value = value.is_null ? (kp_value){.decimal = 0, .is_null = true} : value;
    if (type->kind == KP_TYPE_BOOLEAN) {
        add_bit(&buffers[1], array->length, value.integer != 0);
    } else if (type->kind == KP_TYPE_STRUCT) {
        for (size_t index = 0; index < type->member_count; index++) {
            bytes += add_value(&memory->children[index], &type->members[index],
                               value.is_null ? value : value.items[index]);
        }
    } else if (kp_is_collection(*type)) {
        const kp_type entry = {KP_TYPE_STRUCT, .members = type->members, .member_count = 2};
        for (size_t index = 0; index < value.count; index += type->member_count) {
            bytes +=
                type->kind == KP_TYPE_MAP
                    ? add_value(memory->children, &entry, (kp_value){.items = &value.items[index]})
                    : add_value(memory->children, type->members, value.items[index]);
        }
        kp_buffer_append(&buffers[1], &(int32_t){(int32_t)memory->children->length},
                         sizeof(int32_t));
    } else if (array->buffer_count == 3) {
        const size_t before = buffers[2].size;
        if (!value.is_null) {
            kp_print_scalar(&buffers[2], type->kind == KP_TYPE_UUID ? type : &KP_TYPE(STRING),
                            value, KP_STYLE_DISPLAY);
        }
        bytes += buffers[2].size - before;
        kp_buffer_append(&buffers[1], &(int32_t){(int32_t)buffers[2].size}, sizeof(int32_t));
    } else {
        add_fixed(&buffers[1], type, value);
    }
    array->length++;
    return bytes;
}

/* ---- The stream ---- */

static int get_schema(kp_arrow_stream *stream, kp_arrow_schema *schema) {
    *schema = (kp_arrow_schema){0};
    const bool is_copied = copy_schema(&((held_rows *)stream->owner)->schema, schema);
    if (!is_copied && schema->release != NULL) {
        schema->release(schema);
    }
    return is_copied ? 0 : ENOMEM;
}

static int get_next(kp_arrow_stream *stream, kp_arrow_array *batch) {
    held_rows *held = stream->owner;
    *batch =
        held->next < held->batches.count ? held->batches.items[held->next++] : (kp_arrow_array){0};
    return 0;
}

static const char *get_last_error(kp_arrow_stream *stream) {
    (void)stream;
    return NULL;
}

static void release(kp_arrow_stream *stream) {
    held_rows *held = stream->owner;
    for (; held->next < held->batches.count; held->next++) {
        if (held->batches.items[held->next].release != NULL) {
            release_array(&held->batches.items[held->next]);
        }
    }
    if (held->schema.release != NULL) {
        release_schema(&held->schema);
    }
    free(held->batches.items);
    free(held);
    stream->release = NULL;
}

static kp_status fill(held_rows *held, const kp_sink_rows *rows, kp_error *error) {
    KP_TRY_ALLOC(make_schema(&rows->row, "", 0, &held->schema), error);
    const kp_value *cells = NULL;
    KP_TRY(kp_sink_next(rows, &cells, error));
    while (cells != NULL) {
        KP_TRY_ALLOC(KP_PUSH(held->batches, (kp_arrow_array){0}), error);
        kp_arrow_array *batch = &held->batches.items[held->batches.count - 1];
        KP_TRY_ALLOC(begin_array(&held->schema, batch), error);
        for (size_t bytes = 0; cells != NULL && bytes < BATCH_BYTES;) {
            bytes += add_value(batch, &rows->row, (kp_value){.items = cells});
            KP_TRY(kp_sink_next(rows, &cells, error));
        }
        KP_TRY_ALLOC(end_array(batch), error);
    }
    return KP_OK;
}

kp_status kp_arrow_write(const kp_sink_rows *rows, kp_arrow_stream *stream, kp_error *error) {
    held_rows *held = calloc(1, sizeof *held);
    KP_TRY_ALLOC(held, error);
    *stream = (kp_arrow_stream){get_schema, get_next, get_last_error, release, held};
    const kp_status status = fill(held, rows, error);
    if (status != KP_OK) {
        release(stream);
    }
    return status;
}
