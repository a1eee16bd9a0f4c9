/* A caller's Arrow data as a source. */
#include "suite/arrow.h"
#include "formats/arrow/table.h"

static void close_table(kp_source *source) {
    kp_arrow_table *table = source->state;
    kp_typed_fields_free(&table->fields);
}

static kp_status count_rows(kp_source *source, kp_arrow_table *table, kp_error *error) {
    table->starts = KP_NEW(&source->arena, kp_row_id, table->chunk_count + 1);
    KP_TRY_ALLOC(table->starts, error);
    for (size_t index = 0; index < table->chunk_count; index++) {
        if (!kp_arrow_node_describes(&table->root, &table->chunks[index])) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "batch %zu of %s does not fit the stream's schema; give all batches the "
                           "same columns and types",
                           index + 1, source->container->name);
        }
        table->starts[index + 1] = table->starts[index] + (uint64_t)table->chunks[index].length;
        if (kp_row_file(table->starts[index + 1]) > 0) {
            return KP_FAIL(error, KP_ERROR_DATA, "%s has 2^%d rows or more; check it in parts",
                           source->container->name, KP_ROW_BITS);
        }
    }
    source->files = source->container->paths;
    source->file_rows = &table->starts[table->chunk_count];
    source->file_count = 1;
    return KP_OK;
}

static kp_status open_table(kp_source *source, kp_error *error) {
    static const kp_source_methods methods = {.find = kp_typed_find,
                                              .find_typed = kp_typed_find_typed,
                                              .read = kp_arrow_read,
                                              .close = close_table};
    const kp_arrow_data *data = source->container->arrow;
    kp_arrow_table *table = KP_NEW(&source->arena, kp_arrow_table, 1);
    KP_TRY_ALLOC(table, error);
    source->methods = &methods;
    source->state = table;

    table->chunks = data->chunks.items;
    table->chunk_count = data->chunks.count;
    KP_TRY(kp_arrow_node_read(&data->schema, &source->arena, &table->root, error));
    KP_TRY(count_rows(source, table, error));
    table->schema = (kp_schema){&table->root.type, 0, KP_NO_FILE};
    return kp_typed_fields_init(source, &table->schema, 1, error);
}

const kp_input_format kp_arrow_format = {
    .title = "Arrow",
    .traits = KP_HAS_OWN_TYPES | KP_IS_IN_MEMORY,
    .open = open_table,
};
