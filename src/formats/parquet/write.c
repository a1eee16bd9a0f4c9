/* Every node is optional but a map's key, and each chunk is one plain page of version 1, in zstd
 * and with a checksum. Each slab of rows is a row group, which a worker encodes on its own; the
 * footer learns its place when its turn comes. */
#include "formats/parquet/write.h"

#include "base/workers.h"
#include "formats/parquet/annotation.h"
#include "value/variant.h"

#include <isa-l/crc.h>
#include <zstd.h>

enum { LEVEL = 1 };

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
    bool is_flat;         /* it is a whole column */
    level_runs levels[2]; /* of repetition, then of definition */
    kp_buffer values;
    uint64_t slots;
    uint64_t booleans;
    struct {
        uint64_t slots;
        size_t plain;
        size_t packed;
    } chunk; /* the last one; sizes include its header */
} node;

/* One worker's. */
typedef struct writer {
    alignas(KP_CACHE_LINE) kp_arena arena;
    node *columns;
    KP_VECTOR(node *) leaves;
    kp_buffer path;
    size_t depth;
    kp_buffer schema;
    size_t element_count;
    uint64_t rows; /* of the last group */
    kp_buffer page;
    kp_buffer packed;
    ZSTD_CCtx *zstd;
    const char *fault;
} writer;

typedef struct file {
    const kp_sink_rows *rows;
    writer *writers;
    kp_buffer groups; /* their entries in the footer */
    size_t group_count;
    uint64_t row_count;
    uint64_t offset;
} file;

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
        made->is_flat = own->depth == 1;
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

static inline void add_value(writer *own, node *leaf, const kp_value *value) {
    kp_buffer *out = &leaf->values;
    const kp_type *type = leaf->type;
    if (leaf->element.physical == KP_PHYSICAL_INT64 ||
        leaf->element.physical == KP_PHYSICAL_DOUBLE) {
        kp_buffer_append(out, &value->integer, sizeof(int64_t));
    } else if (leaf->element.physical == KP_PHYSICAL_BYTES) {
        kp_buffer_append(out, &(uint32_t){(uint32_t)value->text.size}, sizeof(uint32_t));
        kp_buffer_append(out, value->text.data, value->text.size);
    } else if (type->kind == KP_TYPE_BOOLEAN) {
        kp_buffer_append(out, "", leaf->booleans % 8 == 0);
        if (!out->failed) {
            ((uint8_t *)out->data)[out->size - 1] |=
                (uint8_t)(value->integer << leaf->booleans++ % 8);
        }
    } else if (type->kind == KP_TYPE_FLOAT) {
        kp_buffer_append(out, &(float){(float)value->real}, sizeof(float));
    } else if (type->kind == KP_TYPE_CALENDAR_INTERVAL) {
        kp_buffer_append(out,
                         (int32_t[]){value->calendar.months, value->calendar.days,
                                     (int32_t)(value->calendar.ticks / 1000)},
                         12);
    } else if (leaf->element.physical == KP_PHYSICAL_FIXED_BYTES) {
        add_highest_first(out, type->kind == KP_TYPE_UUID
                                   ? value->decimal ^ (kp_int128)INT64_MIN * ((kp_int128)1 << 64)
                                   : value->decimal);
    } else {
        if (type->kind != KP_TYPE_INT && value->integer != (int32_t)value->integer) {
            own->fault = "a value is beyond the range of its type";
        }
        kp_buffer_append(out, &value->integer, sizeof(int32_t));
    }
}

static void add_slot(writer *own, node *leaf, unsigned repetition, unsigned definition) {
    add_level(&leaf->levels[0], repetition);
    add_level(&leaf->levels[1], definition);
    leaf->slots++;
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
        add_value(own, at, &value);
    }
}

/* ---- Pages, and the footer ---- */

/* `from` keeps its room for the next group, unless it hardly used it. */
static void take_bytes(kp_buffer *out, kp_buffer *from) {
    kp_buffer_append(out, from->data, from->size);
    out->failed |= from->failed;
    if (from->size < from->capacity / 4) {
        kp_buffer_free(from);
    }
    from->size = 0;
}

static void put_chunk_entry(file *own, const node *leaf) {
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
    kp_thrift_put_number(out, &last, 5, KP_THRIFT_I64, (int64_t)leaf->chunk.slots);
    kp_thrift_put_number(out, &last, 6, KP_THRIFT_I64, (int64_t)leaf->chunk.plain);
    kp_thrift_put_number(out, &last, 7, KP_THRIFT_I64, (int64_t)leaf->chunk.packed);
    kp_thrift_put_number(out, &last, 9, KP_THRIFT_I64, (int64_t)(own->offset));
    own->offset += leaf->chunk.packed;
    kp_buffer_append(out, "\0", 2);
}

static void put_page_header(const writer *own, const node *leaf, kp_buffer *out) {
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

static kp_status put_chunk(writer *own, node *leaf, kp_buffer *out, kp_error *error) {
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
    const size_t start = out->size;
    put_page_header(own, leaf, out);
    leaf->chunk.slots = leaf->slots;
    leaf->chunk.plain = out->size - start + page->size;
    take_bytes(out, &own->packed);
    leaf->chunk.packed = out->size - start;
    leaf->slots = leaf->booleans = 0;
    return KP_OK;
}

static bool begin_writer(writer *own, const kp_type *row) {
    own->zstd = ZSTD_createCCtx();
    own->columns = KP_NEW(&own->arena, node, row->member_count);
    bool is_begun = own->zstd != NULL && own->columns != NULL;
    enter(own, (kp_element){.physical = -1, .child_count = row->member_count}, "schema", -1);
    own->path.size = own->depth = 0;
    for (size_t index = 0; is_begun && index < row->member_count; index++) {
        const kp_type *type = &row->members[index];
        is_begun = add_node(own, type, type->name, false, &own->columns[index]);
    }
    return is_begun;
}

static kp_status encode_group(void *context, size_t worker, kp_buffer *out, kp_error *error) {
    const file *whole = context;
    const kp_sink_rows *rows = whole->rows;
    writer *own = &whole->writers[worker];
    KP_TRY_ALLOC(own->columns != NULL || begin_writer(own, &rows->row), error);
    for (own->rows = 0;; own->rows++) {
        const kp_value *cells = NULL;
        KP_TRY(rows->next(rows->context, worker, &cells, error));
        if (cells == NULL) {
            break;
        }
        for (size_t index = 0; index < rows->row.member_count; index++) {
            node *column = &own->columns[index];
            if (column->is_flat && !cells[index].is_null) {
                add_level(&column->levels[1], 1);
                column->slots++;
                add_value(own, column, &cells[index]);
            } else {
                shred(own, column, cells[index], 0, 0, 0);
            }
            if (own->fault != NULL) {
                return KP_FAIL(
                    error, KP_ERROR_DATA,
                    "in the column '%s', %s, which Parquet can't hold; write .jsonl instead",
                    column->type->name, own->fault);
            }
        }
    }
    for (size_t index = 0; index < own->leaves.count; index++) {
        KP_TRY(put_chunk(own, own->leaves.items[index], out, error));
    }
    return KP_OK;
}

static void place_group(void *context, size_t worker) {
    file *own = context;
    const writer *group = &own->writers[worker];
    int last = 0;
    int64_t bytes = 0;
    kp_thrift_put_list(&own->groups, &last, 1, KP_THRIFT_STRUCT, group->leaves.count);
    for (size_t index = 0; index < group->leaves.count; index++) {
        put_chunk_entry(own, group->leaves.items[index]);
        bytes += (int64_t)group->leaves.items[index]->chunk.plain;
    }
    kp_thrift_put_number(&own->groups, &last, 2, KP_THRIFT_I64, bytes);
    kp_thrift_put_number(&own->groups, &last, 3, KP_THRIFT_I64, (int64_t)group->rows);
    kp_buffer_add_byte(&own->groups, 0);
    own->group_count++;
    own->row_count += group->rows;
}

static void put_footer(file *own, kp_buffer *out) {
    int last = 0;
    kp_thrift_put_number(out, &last, 1, KP_THRIFT_I32, 1);
    kp_thrift_put_list(out, &last, 2, KP_THRIFT_STRUCT, own->writers->element_count);
    take_bytes(out, &own->writers->schema);
    kp_thrift_put_number(out, &last, 3, KP_THRIFT_I64, (int64_t)own->row_count);
    kp_thrift_put_list(out, &last, 4, KP_THRIFT_STRUCT, own->group_count);
    take_bytes(out, &own->groups);
    kp_thrift_put_field(out, &last, 6, KP_THRIFT_BINARY);
    kp_thrift_put_string(out, "keyproof version " KEYPROOF_VERSION);
    kp_buffer_add_byte(out, 0);
    kp_buffer_append(out, &(uint32_t){(uint32_t)out->size}, sizeof(uint32_t));
    kp_buffer_add(out, KP_PARQUET_MAGIC);
}

static kp_status write_all(file *own, kp_buffer *out, int descriptor, kp_error *error) {
    KP_TRY_ALLOC(own->writers != NULL && begin_writer(own->writers, &own->rows->row), error);
    kp_buffer_add(out, KP_PARQUET_MAGIC);
    own->offset = out->size;
    KP_TRY(kp_sink_flush(descriptor, out, error));
    KP_TRY(kp_sink_write_slabs(own->rows,
                               (kp_slab_encoder){KP_LARGEST_SLAB, encode_group, place_group, own},
                               descriptor, error));
    put_footer(own, out);
    return kp_sink_flush(descriptor, out, error);
}

static void free_writer(writer *own) {
    for (size_t index = 0; index < own->leaves.count; index++) {
        node *leaf = own->leaves.items[index];
        kp_buffer_free(&leaf->levels[0].bytes);
        kp_buffer_free(&leaf->levels[1].bytes);
        kp_buffer_free(&leaf->values);
    }
    kp_buffer *const buffers[] = {&own->path, &own->schema, &own->page, &own->packed};
    for (size_t index = 0; index < KP_COUNT(buffers); index++) {
        kp_buffer_free(buffers[index]);
    }
    free((void *)own->leaves.items);
    kp_arena_free(&own->arena);
    ZSTD_freeCCtx(own->zstd);
}

kp_status kp_parquet_write(const kp_sink_rows *rows, int descriptor, kp_error *error) {
    file own = {rows, .writers = kp_workers_alloc(rows->workers, sizeof(writer))};
    kp_buffer out = {0};
    const kp_status status = write_all(&own, &out, descriptor, error);
    for (size_t worker = 0; own.writers != NULL && worker < rows->workers; worker++) {
        free_writer(&own.writers[worker]);
    }
    free(own.writers);
    kp_buffer_free(&own.groups);
    kp_buffer_free(&out);
    return status;
}
