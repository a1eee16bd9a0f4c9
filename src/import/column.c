#include "import/column.h"

#include "import/table.h"
#include "import/warehouse_type.h"
#include "model/spark_type.h"

#include <strings.h>

const kp_described_column *kp_column_called(const kp_described_table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++) {
        if ((table->tool == KP_TOOL_DBT ? strcasecmp : strcmp)(table->columns[i].name, name) == 0) {
            return &table->columns[i];
        }
    }
    return NULL;
}

kp_status kp_declare_as(const kp_reader *reader, kp_described_table *table, const char *field,
                        const kp_described_column *column) {
    if (column->type == NULL) {
        return KP_OK;
    }
    for (size_t i = 0; i < table->type_count; i++) {
        if (strcmp(table->types[i].field, field) == 0) {
            return KP_OK;
        }
    }
    if (column->is_exact) {
        kp_strings *exact = &table->description.exact;
        exact->items = KP_COPY(reader->arena, exact->items, exact->count, 1);
        KP_TRY_ALLOC(exact->items, reader->error);
        exact->items[exact->count++] = field;
    }
    table->types = KP_COPY(reader->arena, table->types, table->type_count, 1);
    KP_TRY_ALLOC(table->types, reader->error);
    const kp_node entry = {.kind = KP_NODE_SCALAR, .key = field, .text = column->type};
    return kp_spark_type_read(reader, &entry, &table->types[table->type_count++]);
}

kp_status kp_declare_column(const kp_reader *reader, kp_described_table *table, const char *name) {
    const kp_described_column *column = kp_column_called(table, name);
    return column == NULL
               ? KP_OK
               : kp_declare_as(reader, table, column->field != NULL ? column->field : name, column);
}

kp_status kp_declare_unrounded(const kp_reader *reader, kp_described_table *table,
                               kp_strings fields) {
    const kp_strings exact = table->description.exact;
    kp_strings *left = &table->description.exact;
    *left = (kp_strings){KP_NEW(reader->arena, const char *, exact.count), 0};
    table->types = KP_COPY(reader->arena, table->types, table->type_count, 0);
    KP_TRY_ALLOC(left->items != NULL && table->types != NULL, reader->error);
    for (size_t i = 0; i < table->type_count; i++) {
        const char *field = table->types[i].field;
        if (kp_strings_have(exact, field) && kp_strings_have(fields, field)) {
            const kp_node entry = {.kind = KP_NODE_SCALAR, .key = field, .text = KP_WIDE_DECIMAL};
            KP_TRY(kp_spark_type_read(reader, &entry, &table->types[i]));
        } else if (kp_strings_have(exact, field)) {
            left->items[left->count++] = field;
        }
    }
    return KP_OK;
}
