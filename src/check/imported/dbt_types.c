/* The warehouse's types of a table's columns. A value of one may have several spellings in a file,
 * so a column that a key or a condition uses is read as its type. */
#include "check/imported/dbt.h"
#include "check/imported/warehouse_type.h"

#include <strings.h>

static kp_status add_type(kp_import *import, const char *column, const char *written,
                          kp_node *types) {
    const char *type =
        column != NULL && written != NULL ? kp_warehouse_type(import->reader.arena, written) : "";
    KP_TRY_ALLOC(type, import->reader.error);
    if (type[0] != '\0') {
        types->items[types->count++] =
            (kp_node){.kind = KP_NODE_SCALAR, .key = column, .text = type};
    }
    return KP_OK;
}

kp_status kp_dbt_read_types(kp_import *import, const kp_node *model, const kp_node *columns,
                            kp_node *types) {
    const kp_node *seed = kp_dbt_config(model, "column_types");
    const size_t seed_count = seed != NULL && seed->kind == KP_NODE_MAP ? seed->count : 0;
    *types = (kp_node){.kind = KP_NODE_MAP,
                       .items = KP_NEW(import->reader.arena, kp_node, seed_count + columns->count)};
    KP_TRY_ALLOC(types->items, import->reader.error);
    for (size_t i = 0; i < seed_count; i++) {
        KP_TRY(add_type(import, seed->items[i].key, seed->items[i].text, types));
    }
    for (size_t i = 0; i < columns->count; i++) {
        const kp_node *column = &columns->items[i];
        KP_TRY(
            add_type(import, kp_text_at(column, "name"), kp_text_at(column, "data_type"), types));
    }
    return KP_OK;
}

kp_status kp_dbt_declare(kp_import *import, const kp_dbt_subject *subject, kp_text column) {
    for (size_t i = 0; i < subject->types.count; i++) {
        const kp_node *type = &subject->types.items[i];
        if (strlen(type->key) == column.size &&
            strncasecmp(type->key, column.data, column.size) == 0) {
            const char *name = kp_arena_text(import->reader.arena, column);
            KP_TRY_ALLOC(name, import->reader.error);
            return kp_import_declare(import, subject->draft.table, name, type->text);
        }
    }
    return KP_OK;
}
