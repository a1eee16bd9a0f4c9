/* The warehouse's types of a table's columns. */
#include "import/dbt.h"
#include "import/warehouse_type.h"

/* `for_text` is the type of a column that has one spelling for each value, or NULL for none. */
static kp_status add_type(kp_import *import, const char *column, const char *written,
                          const char *for_text, kp_described_table *table) {
    const char *type =
        column != NULL && written != NULL ? kp_warehouse_type(import->reader.arena, written) : "";
    KP_TRY_ALLOC(type, import->reader.error);
    type = type[0] != '\0' ? type : for_text;
    if (type != NULL) {
        table->columns[table->column_count++] = (kp_described_column){column, .type = type};
    }
    return KP_OK;
}

static size_t count_seed_types(const kp_node *setting) {
    return strcmp(setting->key, "column_types") == 0 && setting->kind == KP_NODE_MAP
               ? setting->count
               : 0;
}

kp_status kp_dbt_read_types(kp_import *import, const kp_node *settings, const kp_node *columns,
                            kp_described_table *table) {
    size_t most = columns->count;
    for (size_t i = 0; i < settings->count; i++) {
        most += count_seed_types(&settings->items[i]);
    }
    table->columns = KP_NEW(import->reader.arena, kp_described_column, most);
    KP_TRY_ALLOC(table->columns, import->reader.error);
    /* dbt merges those of all levels, and guesses no type for a column that is among them. */
    for (size_t i = 0; i < settings->count; i++) {
        const kp_node *seed = &settings->items[i];
        for (size_t at = 0; at < count_seed_types(seed); at++) {
            KP_TRY(add_type(import, seed->items[at].key, seed->items[at].text, "string", table));
        }
    }
    for (size_t i = 0; i < columns->count; i++) {
        const kp_node *column = &columns->items[i];
        KP_TRY(add_type(import, kp_text_at(column, "name"), kp_text_at(column, "data_type"), NULL,
                        table));
    }
    return KP_OK;
}
