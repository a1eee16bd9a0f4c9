#include "formats/delta/mapping.h"

#include "duckdb/database.h"

#include <jansson.h>

enum { SCHEMA, PARTITION_COUNT };

static bool is_renamed(const json_t *column) {
    const json_t *stored =
        json_object_get(json_object_get(column, "metadata"), "delta.columnMapping.physicalName");
    return stored != NULL && !json_equal(stored, json_object_get(column, "name"));
}

static kp_status vet_schema(void *is_found, const kp_text *cells, kp_error *error) {
    *(bool *)is_found = true;
    if (kp_number_in(cells[PARTITION_COUNT]) == 0) {
        return KP_OK;
    }
    json_t *schema = json_loadb(cells[SCHEMA].data, cells[SCHEMA].size,
                                JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    if (schema == NULL) {
        return KP_FAIL(error, KP_ERROR_DATA, "its schema is not JSON; restore its log");
    }
    const json_t *columns = json_object_get(schema, "fields");
    bool is_mapped = false;
    for (size_t index = 0; index < json_array_size(columns); index++) {
        is_mapped |= is_renamed(json_array_get(columns, index));
    }
    json_decref(schema);
    return is_mapped ? KP_FAIL(error, KP_ERROR_DATA,
                               "it has both partitions and column mapping, which DuckDB's delta "
                               "extension misreads; check it with --engine spark, or export its "
                               "current rows to Parquet")
                     : KP_OK;
}

static kp_status vet_commit(kp_source *source, const char *file, bool *is_found, kp_error *error) {
    const bool is_json = kp_ends_with(file, ".json");
    kp_buffer sql = {0};
    kp_buffer_printf(&sql,
                     "SELECT metaData.schemaString, len(metaData.partitionColumns)::VARCHAR "
                     "FROM read_%s(",
                     is_json ? "ndjson" : "parquet");
    kp_sql_add_path(&sql, file, true);
    kp_buffer_add(&sql, is_json ? ", columns = {metaData: 'STRUCT(schemaString VARCHAR, "
                                  "partitionColumns VARCHAR[])'}"
                                : "");
    kp_buffer_add(&sql, ", hive_partitioning = false) WHERE metaData.schemaString IS NOT NULL");
    const kp_status status =
        kp_database_query(source->database, kp_buffer_string(&sql), vet_schema, is_found, error);
    kp_buffer_free(&sql);
    return status;
}

kp_status kp_delta_vet_mapping(kp_source *source, const kp_delta_table *table, kp_error *error) {
    /* Every checkpoint repeats the schema, so the search ends at the last one. */
    bool is_found = false;
    for (size_t left = table->commits.count; left > 0 && !is_found; left--) {
        KP_TRY(kp_source_poll(source, error));
        KP_TRY(vet_commit(source, table->commits.items[left - 1], &is_found, error));
    }
    return is_found ? KP_OK : KP_FAIL(error, KP_ERROR_DATA, "its log has no schema; restore it");
}
