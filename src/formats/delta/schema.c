#include "formats/delta/schema.h"

#include "formats/delta/actions.h"
#include "model/spark_type.h"
#include "value/datetime_text.h"
#include "value/parse.h"

typedef struct schema_reader {
    kp_arena *arena;
    bool has_mode;
    bool is_mapped;
    bool matches_ids;
    kp_error *error;
} schema_reader;

static kp_status read_type(const schema_reader *reader, const json_t *json, const char *column,
                           kp_type *type);

static kp_status read_field(const schema_reader *reader, const json_t *field, kp_type *member) {
    const kp_text name = kp_lake_text(field, "name");
    const json_t *metadata = json_object_get(field, "metadata");
    const kp_text stored_name = kp_lake_text(metadata, "delta.columnMapping.physicalName");
    const double id = json_number_value(json_object_get(metadata, "delta.columnMapping.id"));
    if (name.data == NULL) {
        return KP_LAKE_DAMAGED(reader->error, "%s", "its schema has a column with no name");
    }
    if ((reader->is_mapped && stored_name.data == NULL) ||
        (reader->matches_ids && (id < 1 || id > INT32_MAX))) {
        return KP_LAKE_DAMAGED(reader->error, "its column mapping leaves out '%.200s'", name.data);
    }
    if (reader->has_mode && !reader->is_mapped && stored_name.data != NULL &&
        !kp_text_equal(stored_name, name)) {
        return KP_LAKE_DAMAGED(reader->error,
                               "it maps '%.200s', but its protocol lacks columnMapping", name.data);
    }
    KP_TRY(read_type(reader, json_object_get(field, "type"), name.data, member));
    member->name = kp_arena_text(reader->arena, name);
    member->stored_name = reader->is_mapped ? kp_arena_text(reader->arena, stored_name) : NULL;
    member->field_id = reader->matches_ids ? (int)id : 0;
    KP_TRY_ALLOC(member->name != NULL && (!reader->is_mapped || member->stored_name != NULL),
                 reader->error);
    return KP_OK;
}

static kp_status read_scalar(const char *name, const char *column, kp_type *type, kp_error *error) {
    if (strcmp(name, "variant") == 0) {
        *type = KP_LAKE_VARIANT;
        return KP_OK;
    }
    if (!kp_spark_type_parse(name, type)) {
        return KP_LAKE_LACKED(error, "its column '%.200s' has the type %.200s", column, name);
    }
    type->is_utc = type->kind == KP_TYPE_TIMESTAMP;
    return KP_OK;
}

static kp_status read_type(const schema_reader *reader, const json_t *json, const char *column,
                           kp_type *type) {
    if (json_is_string(json)) {
        return read_scalar(json_string_value(json), column, type, reader->error);
    }
    if (kp_lake_has_text(json, "type", "udt")) {
        return read_type(reader, json_object_get(json, "sqlType"), column, type);
    }
    const json_t *fields = json_object_get(json, "fields");
    if (kp_lake_has_text(json, "type", "array")) {
        *type = (kp_type){.kind = KP_TYPE_ARRAY, .member_count = 1};
    } else if (kp_lake_has_text(json, "type", "map")) {
        *type = (kp_type){.kind = KP_TYPE_MAP, .member_count = 2};
    } else if (kp_lake_has_text(json, "type", "struct") && json_is_array(fields)) {
        *type = (kp_type){.kind = KP_TYPE_STRUCT, .member_count = json_array_size(fields)};
    } else {
        return KP_LAKE_DAMAGED(reader->error, "its schema gives '%.200s' no type", column);
    }
    kp_type *members = KP_NEW(reader->arena, kp_type, type->member_count);
    KP_TRY_ALLOC(members, reader->error);
    type->members = members;
    for (size_t index = 0; index < type->member_count; index++) {
        const char *key = type->kind == KP_TYPE_ARRAY ? "elementType"
                          : index == 0                ? "keyType"
                                                      : "valueType";
        KP_TRY(type->kind == KP_TYPE_STRUCT
                   ? read_field(reader, json_array_get(fields, index), &members[index])
                   : read_type(reader, json_object_get(json, key), column, &members[index]));
    }
    return KP_OK;
}

/* The mode is only a property until the protocol has the feature. */
static kp_status read_mapping(const kp_delta_snapshot *snapshot, schema_reader *reader) {
    const json_t *features = json_object_get(snapshot->protocol, "readerFeatures");
    bool has_feature =
        json_number_value(json_object_get(snapshot->protocol, "minReaderVersion")) == 2;
    for (size_t index = 0; index < json_array_size(features); index++) {
        has_feature |=
            kp_string_equal(json_string_value(json_array_get(features, index)), "columnMapping");
    }
    const char *mode = kp_lake_text(json_object_get(snapshot->metadata, "configuration"),
                                    "delta.columnMapping.mode")
                           .data;
    reader->has_mode = mode != NULL && strcasecmp(mode, "none") != 0;
    reader->is_mapped = reader->has_mode && has_feature;
    reader->matches_ids = reader->is_mapped && strcasecmp(mode, "id") == 0;
    return !reader->is_mapped || reader->matches_ids || strcasecmp(mode, "name") == 0
               ? KP_OK
               : KP_LAKE_LACKED(reader->error, "it maps columns by '%.200s'", mode);
}

static kp_status find_partitions(const json_t *names, kp_arena *arena, const kp_type *schema,
                                 kp_delta_partitioning *partitioning, kp_error *error) {
    const kp_type *columns = schema->members;
    const size_t count = schema->member_count;
    partitioning->count = json_array_size(names);
    partitioning->columns = KP_NEW(arena, size_t, partitioning->count);
    KP_TRY_ALLOC(partitioning->columns, error);
    for (size_t index = 0; index < json_array_size(names); index++) {
        const char *name = json_string_value(json_array_get(names, index));
        size_t column = name != NULL ? 0 : count;
        while (column < count && strcmp(name, columns[column].name) != 0) {
            column++;
        }
        if (column == count || columns[column].kind > KP_TYPE_BINARY) {
            return KP_LAKE_DAMAGED(error, "it is partitioned by '%.200s', which is no plain column",
                                   name != NULL ? name : "");
        }
        partitioning->columns[index] = column;
    }
    return KP_OK;
}

kp_status kp_delta_schema_read(const kp_delta_snapshot *snapshot, kp_arena *arena,
                               kp_parquet_table *table, kp_delta_partitioning *partitioning,
                               kp_error *error) {
    schema_reader reader = {.arena = arena, .error = error};
    KP_TRY(read_mapping(snapshot, &reader));
    table->matches_ids = reader.matches_ids;
    const kp_text text = kp_lake_text(snapshot->metadata, "schemaString");
    json_t *schema = json_loadb(text.data, text.size, KP_DELTA_JSON, NULL);
    const kp_status status = kp_lake_has_text(schema, "type", "struct") &&
                                     json_array_size(json_object_get(schema, "fields")) > 0
                                 ? read_type(&reader, schema, "", &table->schema)
                                 : KP_LAKE_DAMAGED(error, "%s", "its log has no schema");
    if (status == KP_OK) {
        kp_spark_type_mark_collated(schema, &table->schema);
    }
    json_decref(schema);
    KP_TRY(status);
    return find_partitions(json_object_get(snapshot->metadata, "partitionColumns"), arena,
                           &table->schema, partitioning, error);
}

/* A timestamp with no zone is taken to be in UTC: the log doesn't say where its writer was. */
static bool parse_value(const kp_type *type, kp_text text, kp_value *value) {
    switch (type->kind) {
    case KP_TYPE_STRING:
    case KP_TYPE_BINARY:
        value->text = text;
        return true;
    case KP_TYPE_DATE:
        return kp_parse_date(text, &value->integer);
    case KP_TYPE_TIMESTAMP:
    case KP_TYPE_TIMESTAMP_NTZ:
        return kp_read_timestamp(text, type->kind == KP_TYPE_TIMESTAMP, &value->integer) == KP_READ;
    default:
        return kp_parse_printed(type, text, value);
    }
}

kp_status kp_delta_partition_read(const kp_delta_file *file, const kp_type *schema,
                                  kp_delta_partitioning partitioning, kp_arena *arena,
                                  kp_parquet_file *listed, kp_error *error) {
    const size_t count = partitioning.count;
    kp_partition_value *made = KP_NEW(arena, kp_partition_value, count);
    KP_TRY_ALLOC(made, error);
    listed->partition = made;
    listed->partition_count = count;
    size_t found = 0;
    for (size_t index = 0; index < count; index++) {
        made[index].column = partitioning.columns[index];
        const kp_type *column = &schema->members[made[index].column];
        const char *key = column->stored_name != NULL ? column->stored_name : column->name;
        const json_t *json = json_object_get(file->partition_values, key);
        const kp_text text = kp_lake_text(file->partition_values, key);
        found += json != NULL;
        made[index].value.is_null =
            json == NULL || json_is_null(json) || (text.data != NULL && text.size == 0);
        if (made[index].value.is_null) {
            continue;
        }
        const kp_text kept = {text.data != NULL ? kp_arena_text(arena, text) : "", text.size};
        KP_TRY_ALLOC(kept.data, error);
        if (text.data == NULL || !parse_value(column, kept, &made[index].value)) {
            return KP_LAKE_DAMAGED(error,
                                   "the partition value of '%.200s' for %s is not of its type",
                                   column->name, file->address);
        }
    }
    /* Writers may leave out a NULL, but a value under another name is not one. */
    return found == count || found == json_object_size(file->partition_values)
               ? KP_OK
               : KP_LAKE_DAMAGED(error, "the partition values of %s are for other columns",
                                 file->address);
}
