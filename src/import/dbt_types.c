/* The warehouse's types of a table's columns. A value of one may have several spellings in a file,
 * so a column that a key or a condition uses is read as its type. */
#include "import/dbt.h"
#include "import/warehouse_type.h"
#include "value/take.h"

/* `for_text` is the type of a column that has one spelling for each value, or NULL for none. */
static kp_status add_type(kp_import *import, const char *column, const char *written,
                          const char *for_text, kp_node *types) {
    const char *type =
        column != NULL && written != NULL ? kp_warehouse_type(import->reader.arena, written) : "";
    KP_TRY_ALLOC(type, import->reader.error);
    type = type[0] != '\0' ? type : for_text;
    if (type != NULL) {
        types->items[types->count++] =
            (kp_node){.kind = KP_NODE_SCALAR, .key = column, .text = type};
    }
    return KP_OK;
}

static size_t count_seed_types(const kp_node *setting) {
    return strcmp(setting->key, "column_types") == 0 && setting->kind == KP_NODE_MAP
               ? setting->count
               : 0;
}

kp_status kp_dbt_read_types(kp_import *import, const kp_node *settings, const kp_node *columns,
                            kp_node *types) {
    size_t most = columns->count;
    for (size_t i = 0; i < settings->count; i++) {
        most += count_seed_types(&settings->items[i]);
    }
    *types = (kp_node){.kind = KP_NODE_MAP, .items = KP_NEW(import->reader.arena, kp_node, most)};
    KP_TRY_ALLOC(types->items, import->reader.error);
    /* dbt merges those of all levels, and guesses no type for a column that is among them. */
    for (size_t i = 0; i < settings->count; i++) {
        const kp_node *seed = &settings->items[i];
        for (size_t at = 0; at < count_seed_types(seed); at++) {
            KP_TRY(add_type(import, seed->items[at].key, seed->items[at].text, "string", types));
        }
    }
    for (size_t i = 0; i < columns->count; i++) {
        const kp_node *column = &columns->items[i];
        KP_TRY(add_type(import, kp_text_at(column, "name"), kp_text_at(column, "data_type"), NULL,
                        types));
    }
    return KP_OK;
}

kp_status kp_dbt_declare(kp_import *import, const kp_dbt_subject *subject, kp_text column) {
    for (size_t i = 0; i < subject->types.count; i++) {
        const kp_node *type = &subject->types.items[i];
        if (kp_is_word(column, type->key)) {
            const char *name = kp_arena_text(import->reader.arena, column);
            KP_TRY_ALLOC(name, import->reader.error);
            return kp_import_declare(import, subject->draft.table, name, type->text);
        }
    }
    return KP_OK;
}
