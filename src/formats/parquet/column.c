/* A value is put together from the top. The first leaf below a node says whether the node is NULL
 * or empty, and whether an array goes on; each other leaf must agree, or the file is damaged. The
 * work for a slot grows with its depth alone. */
#include "formats/parquet/column.h"

#include "formats/parquet/format.h"
#include "formats/parquet/slots.h"
#include "value/variant.h"

enum { WINDOW_SLOTS = 512 };

/* A leaf with a window of slots that are taken but not yet used. */
typedef struct kp_leaf_cursor {
    kp_leaf leaf;
    kp_arena arena;
    kp_slots slots;
    size_t count;
    size_t at;
} cursor;

#define FAIL_NESTING(error) KP_FAIL_DAMAGED(error, "its levels contradict each other")

static kp_status open_leaves(kp_column_reader *reader, kp_page_reader *shared,
                             const kp_schema_node *node, const kp_chunk *chunks, kp_leaf_use use,
                             kp_error *error) {
    const size_t place = node->first_leaf - reader->node->first_leaf;
    if (node->leaf_count == 0 || place >= reader->used) {
        return KP_OK;
    }
    for (size_t index = 0; index < node->type->member_count; index++) {
        KP_TRY(open_leaves(reader, shared, &node->members[index], chunks, use, error));
    }
    if (kp_is_collection(*node->type)) {
        return node->type->member_count > 0
                   ? KP_OK
                   : KP_FAIL(error, KP_ERROR_DATA,
                             "values are nested more than %d deep; flatten them",
                             KP_DEEPEST_SCHEMA / 2);
    }
    cursor *own = &reader->cursors.items[place];
    own->count = own->at = 0;
    own->leaf.is_verified = reader->is_verified;
    const kp_chunk *chunk = &chunks[node->first_leaf];
    return chunk->slots == chunk->rows || (chunk->slots > chunk->rows && node->repetition > 0)
               ? kp_leaf_open(&own->leaf, shared, node, chunk, use, reader->is_flat, error)
               : KP_FAIL_ROWS(error);
}

/* A variant's levels miss its own null. */
static kp_leaf_use use_for(const kp_schema_node *node, kp_leaf_use use) {
    return kp_is_variant(node->type) ? KP_LEAF_VALUES : use;
}

size_t kp_leaves_read(const kp_schema_node *node, kp_leaf_use use) {
    return use_for(node, use) == KP_LEAF_LEVELS ? 1 : node->leaf_count;
}

kp_status kp_column_reader_open(kp_column_reader *reader, kp_page_reader *shared,
                                const kp_schema_node *node, const kp_chunk *chunks, kp_leaf_use use,
                                size_t most_bytes, kp_error *error) {
    use = use_for(node, use);
    reader->node = node;
    reader->is_flat = !kp_is_collection(*node->type);
    reader->row = 0;
    reader->used = kp_leaves_read(node, use);
    reader->most_bytes = most_bytes / reader->used;
    while (reader->cursors.count < reader->used) {
        KP_TRY_ALLOC(KP_PUSH(reader->cursors, (cursor){0}), error);
    }
    return open_leaves(reader, shared, node, chunks, use, error);
}

/* Leaves the window empty only at the end of the chunk. */
static kp_status refill(const kp_column_reader *reader, cursor *own, kp_error *error) {
    own->at = own->count = 0;
    kp_arena_reset(&own->arena);
    size_t count = 0;
    KP_TRY(kp_leaf_ready(&own->leaf, reader->most_bytes, &count, error));
    count = KP_MIN(count, WINDOW_SLOTS);
    KP_TRY(count > 0 ? kp_leaf_take(&own->leaf, count, &own->arena, &own->slots, error) : KP_OK);
    own->count = count;
    return KP_OK;
}

static inline kp_status peek(const kp_column_reader *reader, cursor *own, kp_error *error) {
    return own->at < own->count ? KP_OK : refill(reader, own, error);
}

/* 0 at the end of the chunk, as for a new row. */
static inline uint32_t repetition_of(const cursor *own) {
    return own->at < own->count && own->slots.repetitions != NULL ? own->slots.repetitions[own->at]
                                                                  : 0;
}

static inline uint32_t definition_of(const cursor *own) {
    return own->slots.definitions != NULL ? own->slots.definitions[own->at]
                                          : own->leaf.node->definition;
}

/* The next slot must be there, and start an element at this depth. */
static inline kp_status expect(const kp_column_reader *reader, cursor *own, uint32_t repetition,
                               kp_error *error) {
    KP_TRY(peek(reader, own, error));
    return own->at == own->count              ? KP_FAIL_ROWS(error)
           : repetition_of(own) != repetition ? FAIL_NESTING(error)
                                              : KP_OK;
}

static kp_status pass_row(const kp_column_reader *reader, cursor *own, kp_error *error) {
    KP_TRY(expect(reader, own, 0, error));
    do {
        own->at++;
        if (own->at == own->count && own->leaf.node->repetition > 0) {
            kp_leaf_pass_runs(&own->leaf);
            KP_TRY(refill(reader, own, error));
        }
    } while (repetition_of(own) > 0);
    return KP_OK;
}

static kp_status seek(const kp_column_reader *reader, cursor *own, uint64_t wanted,
                      kp_error *error) {
    uint64_t row = reader->row;
    if (own->leaf.node->repetition > 0) {
        KP_TRY(kp_leaf_seek(&own->leaf, &row, wanted, error));
        own->at = row != reader->row ? own->count : own->at;
    } else {
        const size_t passed = (size_t)KP_MIN(wanted - row, own->count - own->at);
        own->at += passed;
        row += passed;
        KP_TRY(kp_leaf_seek(&own->leaf, &row, wanted, error));
    }
    for (; row < wanted; row++) {
        KP_TRY(pass_row(reader, own, error));
    }
    return KP_OK;
}

kp_status kp_column_reader_page_size(kp_column_reader *reader, uint64_t *size, kp_error *error) {
    kp_chunk_pages *pages = &reader->cursors.items->leaf.pages;
    const uint64_t start = pages->next;
    kp_page page;
    KP_TRY(kp_chunk_pages_next(pages, &page, error));
    *size = page.size;
    /* A malformed dictionary is the first fault, so any in the next header can wait. */
    if (page.kind == KP_PAGE_DICTIONARY) {
        const kp_status status = kp_chunk_pages_next(pages, &page, error);
        KP_TRY(status != KP_ERROR_DATA ? status : KP_OK);
        *size = status == KP_OK ? KP_MAX(*size, page.size) : UINT64_MAX;
    }
    pages->next = start;
    return KP_OK;
}

kp_status kp_column_reader_ready(kp_column_reader *reader, uint64_t row, size_t *count,
                                 kp_error *error) {
    cursor *own = reader->cursors.items;
    KP_TRY(kp_leaf_seek(&own->leaf, &reader->row, row, error));
    for (;;) {
        size_t ready = 0;
        KP_TRY(kp_leaf_ready(&own->leaf, reader->most_bytes, &ready, error));
        if (ready == 0) {
            return KP_FAIL_ROWS(error);
        }
        if (reader->row == row) {
            *count = KP_MIN(*count, ready);
            return KP_OK;
        }
        kp_arena_reset(&own->arena);
        KP_TRY(kp_column_reader_take(reader, (size_t)KP_MIN(row - reader->row, ready), NULL, 0,
                                     &own->arena, &(kp_column){0}, error));
    }
}

kp_status kp_column_reader_take(kp_column_reader *reader, size_t count, const uint32_t *places,
                                size_t picked, kp_arena *arena, kp_column *column,
                                kp_error *error) {
    reader->row += count;
    return kp_leaf_pick(&reader->cursors.items->leaf, count, places, picked, arena, column, error);
}

typedef struct assembly {
    kp_column_reader *reader;
    kp_arena *arena;
    kp_error *error;
} assembly;

static cursor *first_cursor(const assembly *job, const kp_schema_node *node) {
    return &job->reader->cursors.items[node->first_leaf - job->reader->node->first_leaf];
}

/* A node that is NULL or empty has one slot in each of its leaves. */
static kp_status pass_absent(const assembly *job, const kp_schema_node *node, uint32_t repetition,
                             uint32_t highest) {
    cursor *first = first_cursor(job, node);
    for (cursor *own = first; own < first + node->leaf_count; own++) {
        KP_TRY(expect(job->reader, own, repetition, job->error));
        if (definition_of(own) > highest) {
            return FAIL_NESTING(job->error);
        }
        own->at++;
    }
    return KP_OK;
}

static kp_status assemble(const assembly *job, const kp_schema_node *node, uint32_t repetition,
                          kp_value *value);

static kp_status assemble_struct(const assembly *job, const kp_schema_node *node,
                                 uint32_t repetition, kp_value *value) {
    const size_t count = node->type->member_count;
    kp_value *items = kp_arena_aligned(job->arena, count * sizeof *items);
    KP_TRY_ALLOC(items, job->error);
    for (size_t index = 0; index < count; index++) {
        KP_TRY(assemble(job, &node->members[index], repetition, &items[index]));
    }
    *value = (kp_value){.items = items, .count = count};
    value->is_null = kp_is_variant(node->type) && kp_variant_is_null(node->type, *value);
    return KP_OK;
}

static kp_status assemble_elements(const assembly *job, const kp_schema_node *node,
                                   uint32_t repetition, kp_value *value) {
    kp_column_reader *reader = job->reader;
    cursor *first = first_cursor(job, node);
    const size_t start = reader->items.count;
    do {
        for (size_t index = 0; index < node->type->member_count; index++) {
            kp_value item;
            KP_TRY(assemble(job, &node->members[index], repetition, &item));
            KP_TRY_ALLOC(KP_PUSH(reader->items, item), job->error);
        }
        /* Runs of levels can make an endless array of a few bytes. */
        job->arena->is_over |= reader->items.count > job->arena->most / sizeof(kp_value) / 2;
        KP_TRY_ALLOC(!job->arena->is_over, job->error);
        KP_TRY(peek(reader, first, job->error));
        repetition = repetition_of(first);
    } while (repetition == node->repetition + 1);
    const size_t count = reader->items.count - start;
    kp_value *items = kp_arena_aligned(job->arena, count * sizeof *items);
    KP_TRY_ALLOC(items, job->error);
    *value = (kp_value){.items = memcpy(items, reader->items.items + start, count * sizeof *items),
                        .count = count};
    reader->items.count = start;
    return KP_OK;
}

static kp_status assemble(const assembly *job, const kp_schema_node *node, uint32_t repetition,
                          kp_value *value) {
    const kp_type *type = node->type;
    *value = KP_NULL_VALUE;
    if (node->leaf_count == 0) {
        return KP_OK;
    }
    cursor *first = first_cursor(job, node);
    KP_TRY(expect(job->reader, first, repetition, job->error));
    const uint32_t definition = definition_of(first);
    if (definition < node->definition) {
        return pass_absent(job, node, repetition, node->definition - 1);
    }
    if (type->kind == KP_TYPE_STRUCT) {
        return assemble_struct(job, node, repetition, value);
    }
    if (kp_is_collection(*type)) {
        static const kp_value none;
        *value = (kp_value){.items = &none};
        return definition > node->definition ? assemble_elements(job, node, repetition, value)
                                             : pass_absent(job, node, repetition, definition);
    }
    const kp_column *column = &first->slots.values;
    *value = kp_column_value(column, type, first->at++);
    if (column->texts != NULL && column->dictionary == NULL) {
        value->text.data = kp_arena_text(job->arena, value->text);
        KP_TRY_ALLOC(value->text.data, job->error);
    }
    return KP_OK;
}

kp_status kp_column_reader_assemble(kp_column_reader *reader, uint64_t row, kp_arena *arena,
                                    kp_value *value, kp_error *error) {
    cursor *first = reader->cursors.items;
    for (cursor *own = first; row > reader->row && own < first + reader->used; own++) {
        KP_TRY(seek(reader, own, row, error));
    }
    reader->row = row + 1;
    reader->items.count = 0;
    if (first->leaf.use != KP_LEAF_LEVELS) {
        return assemble(&(assembly){reader, arena, error}, reader->node, 0, value);
    }
    KP_TRY(expect(reader, first, 0, error));
    *value = (kp_value){.is_null = definition_of(first) < reader->node->definition};
    return pass_row(reader, first, error);
}

kp_status kp_column_reader_verify(kp_column_reader *reader, kp_error *error) {
    return kp_leaf_finish_page(&reader->cursors.items->leaf, error);
}

kp_status kp_column_reader_finish(kp_column_reader *reader, kp_error *error) {
    for (cursor *own = reader->cursors.items; own < reader->cursors.items + reader->used; own++) {
        if (own->at < own->count || own->leaf.page_slots > 0 ||
            (own->leaf.slots_left > 0 && !own->leaf.has_jumped)) {
            return KP_FAIL_ROWS(error);
        }
    }
    return KP_OK;
}

void kp_column_reader_free(kp_column_reader *reader) {
    for (size_t index = 0; index < reader->cursors.count; index++) {
        kp_leaf_free(&reader->cursors.items[index].leaf);
        kp_arena_free(&reader->cursors.items[index].arena);
    }
    free(reader->cursors.items);
    free(reader->items.items);
}
