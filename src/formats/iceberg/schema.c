#include "formats/iceberg/schema.h"

#include "formats/iceberg/defaults.h"
#include "formats/iceberg/metadata.h"
#include "formats/parquet/table.h"
#include "model/spark_type.h"
#include "value/take.h"

typedef struct reader {
    kp_arena *arena;
    kp_error *error;
} reader;

static kp_status read_primitive(const char *name, const char *column, kp_type *type,
                                kp_error *error) {
    const struct {
        const char *name; /* without its parameters */
        kp_type type;
    } types[] = {
        {"boolean", KP_TYPE(BOOLEAN)},
        {"int", KP_TYPE(INT)},
        {"long", KP_TYPE(BIGINT)},
        {"float", KP_TYPE(FLOAT)},
        {"double", KP_TYPE(DOUBLE)},
        {"date", KP_TYPE(DATE)},
        {"time", KP_TYPE(TIME)},
        {"timestamp", KP_TYPE(TIMESTAMP_NTZ)},
        {"timestamptz", {KP_TYPE_TIMESTAMP, .is_utc = true}},
        {"timestamp_ns", {KP_TYPE_TIMESTAMP_NTZ, .unit = KP_NANOSECONDS}},
        {"timestamptz_ns", {KP_TYPE_TIMESTAMP, .unit = KP_NANOSECONDS, .is_utc = true}},
        {"string", KP_TYPE(STRING)},
        {"uuid", KP_TYPE(UUID)},
        {"fixed", KP_TYPE(BINARY)},
        {"binary", KP_TYPE(BINARY)},
        {"geometry", KP_TYPE(GEOMETRY)},
        {"geography", KP_TYPE(GEOMETRY)},
        {"unknown", KP_TYPE(NULL)},
        {"variant", KP_LAKE_VARIANT},
    };
    const kp_text word = {name, strcspn(name, " ([")};
    for (size_t index = 0; index < KP_COUNT(types); index++) {
        if (kp_is_word(word, types[index].name)) {
            *type = types[index].type;
            return KP_OK;
        }
    }
    return kp_is_word(word, "decimal") && kp_spark_type_parse(name, type)
               ? KP_OK
               : KP_LAKE_LACKED(error, "its column '%.200s' has the type %.200s", column, name);
}

static kp_status read_type(const reader *own, const json_t *json, const char *column,
                           kp_type *type);

static kp_status read_field(const reader *own, const json_t *field, kp_type *member) {
    const kp_text name = kp_lake_text(field, "name");
    const json_int_t id = kp_iceberg_number(field, "id");
    if (name.data == NULL || !json_is_integer(json_object_get(field, "id")) || id < 0 ||
        id > INT32_MAX) {
        return KP_LAKE_DAMAGED(own->error, "%s", "its schema has a column with no name or no id");
    }
    KP_TRY(read_type(own, json_object_get(field, "type"), name.data, member));
    member->name = kp_arena_text(own->arena, name);
    member->field_id = (int)id;
    KP_TRY_ALLOC(member->name, own->error);
    return kp_iceberg_default_read(json_object_get(field, "initial-default"), member, own->arena,
                                   own->error);
}

static kp_status read_type(const reader *own, const json_t *json, const char *column,
                           kp_type *type) {
    if (json_is_string(json)) {
        return read_primitive(json_string_value(json), column, type, own->error);
    }
    const json_t *fields = json_object_get(json, "fields");
    if (kp_lake_has_text(json, "type", "list")) {
        *type = (kp_type){.kind = KP_TYPE_ARRAY, .member_count = 1};
    } else if (kp_lake_has_text(json, "type", "map")) {
        *type = (kp_type){.kind = KP_TYPE_MAP, .member_count = 2};
    } else if (kp_lake_has_text(json, "type", "struct") && json_is_array(fields)) {
        *type = (kp_type){.kind = KP_TYPE_STRUCT, .member_count = json_array_size(fields)};
    } else {
        return KP_LAKE_DAMAGED(own->error, "its schema gives '%.200s' no type", column);
    }
    kp_type *members = KP_NEW(own->arena, kp_type, type->member_count);
    KP_TRY_ALLOC(members, own->error);
    type->members = members;
    for (size_t index = 0; index < type->member_count; index++) {
        KP_TRY(type->kind == KP_TYPE_STRUCT
                   ? read_field(own, json_array_get(fields, index), &members[index])
                   : read_type(own, json_object_get(json, kp_mapped_name(type, index)), column,
                               &members[index]));
    }
    return KP_OK;
}

kp_status kp_iceberg_schema_read(const json_t *schema, kp_arena *arena, kp_type *type,
                                 kp_error *error) {
    return kp_lake_has_text(schema, "type", "struct")
               ? read_type(&(reader){arena, error}, schema, "", type)
               : KP_LAKE_DAMAGED(error, "%s", "its schema is no struct");
}

static kp_status fail_to_map(kp_error *error) {
    return KP_LAKE_DAMAGED(error, "%s", "its schema.name-mapping.default is malformed");
}

/* A member for each name of each entry. */
static kp_status read_mapping(const reader *own, const json_t *entries, kp_type *mapping) {
    size_t count = 0;
    for (size_t index = 0; index < json_array_size(entries); index++) {
        count += json_array_size(json_object_get(json_array_get(entries, index), "names"));
    }
    kp_type *members = KP_NEW(own->arena, kp_type, count);
    KP_TRY_ALLOC(members, own->error);
    *mapping = (kp_type){.kind = KP_TYPE_STRUCT, .members = members, .member_count = count};
    for (size_t index = 0; index < json_array_size(entries); index++) {
        const json_t *entry = json_array_get(entries, index);
        const json_t *names = json_object_get(entry, "names");
        kp_type member;
        KP_TRY(read_mapping(own, json_object_get(entry, "fields"), &member));
        member.field_id = json_is_integer(json_object_get(entry, "field-id"))
                              ? (int)kp_iceberg_number(entry, "field-id")
                              : KP_UNMAPPED;
        for (size_t place = 0; place < json_array_size(names); place++) {
            const char *name = json_string_value(json_array_get(names, place));
            if (name == NULL) {
                return fail_to_map(own->error);
            }
            member.name = kp_arena_string(own->arena, name);
            KP_TRY_ALLOC(member.name, own->error);
            *members++ = member;
        }
    }
    return KP_OK;
}

kp_status kp_iceberg_name_mapping_read(const json_t *metadata, kp_arena *arena,
                                       const kp_type **mapping, kp_error *error) {
    const kp_text text =
        kp_lake_text(json_object_get(metadata, "properties"), "schema.name-mapping.default");
    *mapping = NULL;
    if (text.data == NULL) {
        return KP_OK;
    }
    kp_type *made = KP_NEW(arena, kp_type, 1);
    KP_TRY_ALLOC(made, error);
    *mapping = made;
    json_t *entries = json_loadb(text.data, text.size, 0, NULL);
    const kp_status status = json_is_array(entries)
                                 ? read_mapping(&(reader){arena, error}, entries, made)
                                 : fail_to_map(error);
    json_decref(entries);
    return status;
}
