/* Every node is optional but a map's key, and each chunk is one plain page of version 1, in zstd
 * and with a checksum. A row group is held in memory until it is large enough. */
#include "formats/parquet/write.h"

#include "formats/parquet/annotation.h"
#include "value/variant.h"

#include <isa-l/crc.h>
#include <zstd.h>

enum { GROUP_BYTES = 8 << 20, LEVEL = 1 };

/* Levels as runs of one byte each. */
typedef struct level_runs {
    kp_buffer bytes;
    uint64_t count;
    uint8_t level;
} level_runs;

typedef struct node {
    const kp_type *type;
    struct node *members;
    bool is_required;

    /* Of a leaf. */
    kp_element element;
    kp_text path; /* its names, as Thrift's strings */
    size_t depth;
    bool is_repeated;
    level_runs levels[2]; /* of repetition, then of definition */
    kp_buffer values;
    uint64_t slots;
    uint64_t booleans;
} node;

typedef struct writer {
    int descriptor;
    kp_arena arena;
    KP_VECTOR(node *) leaves;
    kp_buffer path;
    size_t depth;
    kp_buffer schema;
    size_t element_count;
    kp_buffer groups; /* their entries in the footer */
    size_t group_count;
    size_t held; /* bytes, about */
    uint64_t offset;
    kp_buffer page;
    kp_buffer packed;
    kp_buffer out;
    ZSTD_CCtx *zstd;
    const char *fault;
} writer;

/* ---- The schema ---- */

static void enter(writer *own, kp_element element, const char *name, int repetition) {
    element.name = kp_text_of(name);
    element.repetition = repetition;
    kp_element_put(&own->schema, &element);
    own->element_count++;
    kp_thrift_put_string(&own->path, name);
    own->depth++;
}

static bool add_node(writer *own, const kp_type *type, const char *name, bool is_repeated,
                     node *made) {
    const size_t path_size = own->path.size;
    const size_t depth = own->depth;
    const bool is_struct = type->kind == KP_TYPE_STRUCT;
    const bool is_map = type->kind == KP_TYPE_MAP;
    const bool is_variant = kp_is_variant(type);
    made->type = type;
    made->element = !kp_is_collection(*type)
                        ? kp_element_of(type)
                        : (kp_element){.physical = -1,
                                       .child_count = is_struct ? type->member_count : 1,
                                       .logical = is_variant  ? KP_LOGICAL_VARIANT
                                                  : is_struct ? 0
                                                  : is_map    ? KP_LOGICAL_MAP
                                                              : KP_LOGICAL_LIST};
    enter(own, made->element, name, made->is_required ? KP_REQUIRED : KP_OPTIONAL);
    if (is_map || type->kind == KP_TYPE_ARRAY) {
        enter(own, (kp_element){.physical = -1, .child_count = type->member_count},
              is_map ? "key_value" : "list", KP_REPEATED);
    }
    made->members = KP_NEW(&own->arena, node, type->member_count);
    bool is_added = made->members != NULL;
    for (size_t index = 0; is_added && index < type->member_count; index++) {
        const kp_type *member = &type->members[index];
        const char *part = is_struct    ? member->name
                           : !is_map    ? "element"
                           : index == 0 ? "key"
                                        : "value";
        made->members[index].is_required =
            (is_map && index == 0) || (is_variant && strcmp(part, "metadata") == 0);
        is_added = add_node(own, member, part, is_repeated || !is_struct, &made->members[index]);
    }
    if (!kp_is_collection(*type)) {
        made->path =
            (kp_text){kp_arena_text(&own->arena, kp_buffer_text(&own->path)), own->path.size};
        made->depth = own->depth;
        made->is_repeated = is_repeated;
        is_added = made->path.data != NULL && !own->path.failed && KP_PUSH(own->leaves, made);
    }
    own->path.size = path_size;
    own->depth = depth;
    return is_added;
}

/* ---- From values to slots ---- */

static void end_run(level_runs *runs) {
    if (runs->count > 0) {
        kp_thrift_put_varint(&runs->bytes, runs->count << 1);
        kp_buffer_add_byte(&runs->bytes, (char)runs->level);
    }
    runs->count = 0;
}

static void add_level(level_runs *runs, unsigned level) {
    if (level != runs->level) {
        end_run(runs);
    }
    runs->level = (uint8_t)level;
    runs->count++;
}

static void add_highest_first(kp_buffer *out, kp_int128 number) {
    const uint64_t words[] = {__builtin_bswap64((uint64_t)(number >> 64)),
                              __builtin_bswap64((uint64_t)number)};
    kp_buffer_append(out, words, sizeof words);
}

static void add_value(writer *own, node *leaf, kp_value value) {
    kp_buffer *out = &leaf->values;
    const kp_type *type = leaf->type;
    if (leaf->element.physical == KP_PHYSICAL_BYTES) {
        kp_buffer_append(out, &(uint32_t){(uint32_t)value.text.size}, sizeof(uint32_t));
        kp_buffer_append(out, value.text.data, value.text.size);
        own->held += value.text.size;
    } else if (type->kind == KP_TYPE_BOOLEAN) {
        kp_buffer_append(out, "", leaf->booleans % 8 == 0);
        if (!out->failed) {
            ((uint8_t *)out->data)[out->size - 1] |=
                (uint8_t)(value.integer << leaf->booleans++ % 8);
        }
    } else if (type->kind == KP_TYPE_FLOAT) {
        kp_buffer_append(out, &(float){(float)value.real}, sizeof(float));
    } else if (type->kind == KP_TYPE_CALENDAR_INTERVAL) {
        kp_buffer_append(out,
                         (int32_t[]){value.calendar.months, value.calendar.days,
                                     (int32_t)(value.calendar.ticks / 1000)},
                         12);
    } else if (leaf->element.physical == KP_PHYSICAL_FIXED_BYTES) {
        add_highest_first(out, type->kind == KP_TYPE_UUID
                                   ? value.decimal ^ (kp_int128)INT64_MIN * ((kp_int128)1 << 64)
                                   : value.decimal);
    } else {
        const bool is_short = leaf->element.physical == KP_PHYSICAL_INT32;
        if (is_short && type->kind != KP_TYPE_INT && value.integer != (int32_t)value.integer) {
            own->fault = "a value is beyond the range of its type";
        }
        kp_buffer_append(out, &value.integer, is_short ? sizeof(int32_t) : sizeof(int64_t));
    }
}

static void add_slot(writer *own, node *leaf, unsigned repetition, unsigned definition) {
    add_level(&leaf->levels[0], repetition);
    add_level(&leaf->levels[1], definition);
    leaf->slots++;
    own->held += sizeof(int64_t);
    own->fault = leaf->depth > KP_DEEPEST_SCHEMA ? "its type is nested too deep" : own->fault;
}

static void add_absent(writer *own, node *at, unsigned repetition, unsigned definition) {
    for (size_t index = 0; index < at->type->member_count; index++) {
        add_absent(own, &at->members[index], repetition, definition);
    }
    if (!kp_is_collection(*at->type)) {
        add_slot(own, at, repetition, definition);
    }
}

/* `depth` counts the arrays and maps above. */
static void shred(writer *own, node *at, kp_value value, unsigned repetition, unsigned definition,
                  unsigned depth) {
    const kp_type *type = at->type;
    own->fault = value.is_null && at->is_required ? "a map has a NULL key" : own->fault;
    definition += !value.is_null && !at->is_required;
    if (value.is_null || (kp_is_collection(*type) && value.count == 0)) {
        add_absent(own, at, repetition, definition);
    } else if (kp_is_collection(*type)) {
        const unsigned repeats = type->kind != KP_TYPE_STRUCT;
        for (size_t index = 0; index < value.count; index++) {
            shred(own, &at->members[index % type->member_count], value.items[index],
                  index < type->member_count ? repetition : depth + 1, definition + repeats,
                  depth + repeats);
        }
    } else {
        add_slot(own, at, repetition, definition);
        add_value(own, at, value);
    }
}

/* ---- Pages, and the footer ---- */

static void take_bytes(kp_buffer *out, kp_buffer *from) {
    kp_buffer_append(out, from->data, from->size);
    out->failed |= from->failed;
    kp_buffer_free(from);
}

static void put_chunk_entry(writer *own, const node *leaf, size_t header_size) {
    kp_buffer *out = &own->groups;
    int last = 0;
    kp_thrift_put_number(out, &last, 2, KP_THRIFT_I64, 0);
    kp_thrift_put_field(out, &last, 3, KP_THRIFT_STRUCT);
    last = 0;
    kp_thrift_put_number(out, &last, 1, KP_THRIFT_I32, leaf->element.physical);
    kp_thrift_put_list(out, &last, 2, KP_THRIFT_I32, 2);
    kp_buffer_append(out, (char[]){2 * KP_ENCODING_PLAIN, 2 * KP_ENCODING_RLE}, 2);
    kp_thrift_put_list(out, &last, 3, KP_THRIFT_BINARY, leaf->depth);
    kp_buffer_append(out, leaf->path.data, leaf->path.size);
    kp_thrift_put_number(out, &last, 4, KP_THRIFT_I32, KP_CODEC_ZSTD);
    kp_thrift_put_number(out, &last, 5, KP_THRIFT_I64, (int64_t)leaf->slots);
    kp_thrift_put_number(out, &last, 6, KP_THRIFT_I64, (int64_t)(header_size + own->page.size));
    kp_thrift_put_number(out, &last, 7, KP_THRIFT_I64, (int64_t)(header_size + own->packed.size));
    kp_thrift_put_number(out, &last, 9, KP_THRIFT_I64, (int64_t)(own->offset));
    kp_buffer_append(out, "\0", 2);
}

static void put_page_header(writer *own, const node *leaf) {
    kp_buffer *out = &own->out;
    const uint32_t checksum =
        crc32_gzip_refl(0, (const unsigned char *)own->packed.data, own->packed.size);
    const int64_t head[] = {KP_PAGE_DATA, (int64_t)own->page.size, (int64_t)own->packed.size,
                            (int32_t)checksum};
    const int64_t details[] = {(int64_t)leaf->slots, KP_ENCODING_PLAIN, KP_ENCODING_RLE,
                               KP_ENCODING_RLE};
    int last = 0;
    for (size_t index = 0; index < KP_COUNT(head); index++) {
        kp_thrift_put_number(out, &last, last + 1, KP_THRIFT_I32, head[index]);
    }
    kp_thrift_put_field(out, &last, last + 1, KP_THRIFT_STRUCT);
    last = 0;
    for (size_t index = 0; index < KP_COUNT(details); index++) {
        kp_thrift_put_number(out, &last, last + 1, KP_THRIFT_I32, details[index]);
    }
    kp_buffer_append(out, "\0", 2);
}

static kp_status write_chunk(writer *own, node *leaf, kp_error *error) {
    kp_buffer *page = &own->page;
    page->size = own->packed.size = 0;
    for (level_runs *runs = leaf->levels; runs < leaf->levels + 2; runs++) {
        end_run(runs);
        if (runs > leaf->levels || leaf->is_repeated) {
            kp_buffer_append(page, &(uint32_t){(uint32_t)runs->bytes.size}, sizeof(uint32_t));
            take_bytes(page, &runs->bytes);
        }
        runs->bytes.size = 0;
    }
    take_bytes(page, &leaf->values);
    const size_t bound = ZSTD_compressBound(page->size);
    if (bound > INT32_MAX) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "a row has 2 GB in one column, which is more than a page holds");
    }
    KP_TRY_ALLOC(!page->failed && kp_buffer_reserve(&own->packed, bound), error);
    own->packed.size =
        ZSTD_compressCCtx(own->zstd, own->packed.data, bound, page->data, page->size, LEVEL);
    KP_TRY_ALLOC(!ZSTD_isError(own->packed.size), error);
    put_page_header(own, leaf);
    put_chunk_entry(own, leaf, own->out.size);
    own->offset += own->out.size + own->packed.size;
    leaf->slots = leaf->booleans = 0;
    KP_TRY(kp_sink_flush(own->descriptor, &own->out, error));
    return kp_sink_flush(own->descriptor, &own->packed, error);
}

static kp_status write_group(writer *own, uint64_t rows, kp_error *error) {
    int last = 0;
    int64_t bytes = 0;
    kp_thrift_put_list(&own->groups, &last, 1, KP_THRIFT_STRUCT, own->leaves.count);
    for (size_t index = 0; index < own->leaves.count; index++) {
        KP_TRY(write_chunk(own, own->leaves.items[index], error));
        bytes += (int64_t)own->page.size;
    }
    kp_thrift_put_number(&own->groups, &last, 2, KP_THRIFT_I64, bytes);
    kp_thrift_put_number(&own->groups, &last, 3, KP_THRIFT_I64, (int64_t)rows);
    kp_buffer_add_byte(&own->groups, 0);
    own->group_count++;
    own->held = 0;
    return KP_OK;
}

static kp_status write_footer(writer *own, uint64_t rows, kp_error *error) {
    kp_buffer *out = &own->out;
    int last = 0;
    kp_thrift_put_number(out, &last, 1, KP_THRIFT_I32, 1);
    kp_thrift_put_list(out, &last, 2, KP_THRIFT_STRUCT, own->element_count);
    take_bytes(out, &own->schema);
    kp_thrift_put_number(out, &last, 3, KP_THRIFT_I64, (int64_t)rows);
    kp_thrift_put_list(out, &last, 4, KP_THRIFT_STRUCT, own->group_count);
    take_bytes(out, &own->groups);
    kp_thrift_put_field(out, &last, 6, KP_THRIFT_BINARY);
    kp_thrift_put_string(out, "keyproof version " KEYPROOF_VERSION);
    kp_buffer_add_byte(out, 0);
    kp_buffer_append(out, &(uint32_t){(uint32_t)out->size}, sizeof(uint32_t));
    kp_buffer_add(out, KP_PARQUET_MAGIC);
    return kp_sink_flush(own->descriptor, out, error);
}

static kp_status write_all(writer *own, const kp_sink_rows *rows, kp_error *error) {
    const size_t count = rows->row.member_count;
    node *columns = KP_NEW(&own->arena, node, count);
    KP_TRY_ALLOC(columns && own->zstd, error);
    enter(own, (kp_element){.physical = -1, .child_count = count}, "schema", -1);
    own->path.size = own->depth = 0;
    for (size_t index = 0; index < count; index++) {
        const kp_type *type = &rows->row.members[index];
        KP_TRY_ALLOC(add_node(own, type, type->name, false, &columns[index]), error);
    }
    kp_buffer_add(&own->out, KP_PARQUET_MAGIC);
    own->offset = own->out.size;
    KP_TRY(kp_sink_flush(own->descriptor, &own->out, error));
    for (uint64_t total = 0, written = 0;; total++) {
        const kp_value *cells = NULL;
        KP_TRY(rows->next(rows->context, &cells, error));
        if (total > written && (cells == NULL || own->held >= GROUP_BYTES)) {
            KP_TRY(write_group(own, total - written, error));
            written = total;
        }
        if (cells == NULL) {
            return write_footer(own, total, error);
        }
        for (size_t index = 0; index < count; index++) {
            shred(own, &columns[index], cells[index], 0, 0, 0);
            if (own->fault != NULL) {
                return KP_FAIL(
                    error, KP_ERROR_DATA,
                    "in the column '%s', %s, which Parquet can't hold; write .jsonl instead",
                    columns[index].type->name, own->fault);
            }
        }
    }
}

kp_status kp_parquet_write(const kp_sink_rows *rows, int descriptor, kp_error *error) {
    writer own = {.descriptor = descriptor, .zstd = ZSTD_createCCtx()};
    const kp_status status = write_all(&own, rows, error);
    for (size_t index = 0; index < own.leaves.count; index++) {
        node *leaf = own.leaves.items[index];
        kp_buffer_free(&leaf->levels[0].bytes);
        kp_buffer_free(&leaf->levels[1].bytes);
        kp_buffer_free(&leaf->values);
    }
    kp_buffer *const buffers[] = {&own.path, &own.schema, &own.groups,
                                  &own.page, &own.packed, &own.out};
    for (size_t index = 0; index < KP_COUNT(buffers); index++) {
        kp_buffer_free(buffers[index]);
    }
    free((void *)own.leaves.items);
    kp_arena_free(&own.arena);
    ZSTD_freeCCtx(own.zstd);
    return status;
}
