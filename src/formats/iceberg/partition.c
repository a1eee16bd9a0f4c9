#include "formats/iceberg/partition.h"

#include "formats/iceberg/defaults.h"
#include "value/convert.h"

#include <inttypes.h>

enum { FIRST_FIELD_ID = 1000 };

typedef struct kp_partition_field {
    int id;
    size_t place;  /* in the spec */
    size_t column; /* whose value it is, in the schema; or past its last */
} field;

kp_status kp_iceberg_partitions_use(kp_iceberg_partitions *partitions, const json_t *metadata,
                                    int64_t spec, kp_error *error) {
    const json_t *specs = json_object_get(metadata, "partition-specs");
    const json_t *fields =
        specs != NULL ? json_object_get(kp_iceberg_numbered(specs, "spec-id", spec), "fields")
                      : json_object_get(metadata, "partition-spec");
    if (!json_is_array(fields)) {
        return KP_LAKE_DAMAGED(error, "its metadata lacks the partition spec %" PRId64, spec);
    }
    partitions->spec = spec;
    partitions->fields.count = 0;
    for (size_t index = 0; index < json_array_size(fields); index++) {
        const json_t *json = json_array_get(fields, index);
        const json_t *source = json_object_get(json, "source-id");
        source = source != NULL ? source : json_array_get(json_object_get(json, "source-ids"), 0);
        const kp_type column = {.field_id = (int)json_integer_value(source)};
        const json_t *id = json_object_get(json, "field-id");
        const field made = {id != NULL ? (int)json_integer_value(id) : FIRST_FIELD_ID + (int)index,
                            index,
                            kp_lake_has_text(json, "transform", "identity")
                                ? kp_stored_member(partitions->schema, &column, 0, true)
                                : SIZE_MAX};
        /* Version 1 keeps a field that was dropped, as one that is always NULL. */
        KP_TRY_ALLOC(kp_lake_has_text(json, "transform", "void") ||
                         KP_PUSH(partitions->fields, made),
                     error);
    }
    return KP_OK;
}

/* Equal for equal values, whichever writer stored them and however their type has widened since. */
static void add_to_key(kp_buffer *key, const kp_type *type, kp_value value) {
    kp_buffer_add_byte(key, (char)value.is_null);
    if (value.is_null) {
        return;
    }
    if (kp_storage_of(type) == KP_IN_TEXTS) {
        kp_buffer_append(key, &value.text.size, sizeof value.text.size);
        kp_buffer_append(key, value.text.data, value.text.size);
    } else {
        const bool is_nan = kp_is_floating(*type) && value.real != value.real;
        const kp_int128 number = is_nan ? -1 : kp_number_of(type, value);
        kp_buffer_append(key, &number, sizeof number);
    }
}

/* Writers may leave out Avro's logical type, and some give a UUID as text. */
static kp_status take_column_value(kp_iceberg_partitions *partitions, const kp_type *stored,
                                   const kp_type *column, kp_value *value, kp_error *error) {
    kp_arena *arena = &partitions->storage->source->arena;
    const bool counts_ticks = kp_is_datetime(*column) || column->kind == KP_TYPE_TIME;
    kp_conversion plan;
    if (value->is_null || (counts_ticks && kp_is_integral(*stored)) ||
        (column->kind == KP_TYPE_UUID && stored->kind == KP_TYPE_STRING &&
         kp_iceberg_uuid_parse(value->text, value))) {
        return KP_OK;
    }
    kp_arena_reset(&partitions->space.arena);
    KP_TRY_ALLOC(kp_conversion_plan(stored, column, true, &partitions->space.arena, &plan), error);
    KP_TRY(kp_convert_value(&plan, value, &partitions->space, error));
    if (kp_storage_of(column) == KP_IN_TEXTS) {
        value->text.data = kp_arena_text(arena, value->text);
        KP_TRY_ALLOC(value->text.data, error);
    }
    return KP_OK;
}

static kp_status take_number(kp_iceberg_partitions *partitions, size_t *number, kp_error *error) {
    kp_text key = kp_buffer_text(&partitions->key);
    KP_TRY_ALLOC(!partitions->key.failed, error);
    *number = kp_text_index_find(&partitions->numbers, key);
    if (*number == KP_NOT_INDEXED) {
        *number = partitions->numbers.count;
        key.data = kp_arena_text(&partitions->storage->arena, key);
        KP_TRY_ALLOC(key.data != NULL && kp_text_index_add(&partitions->numbers, key, *number),
                     error);
    }
    return KP_OK;
}

kp_status kp_iceberg_partition_read(kp_iceberg_partitions *partitions, const kp_type *type,
                                    kp_value values, kp_iceberg_file *file, kp_error *error) {
    const kp_type *schema = partitions->schema;
    const size_t count = partitions->fields.count;
    kp_partition_value *given =
        KP_NEW(&partitions->storage->source->arena, kp_partition_value, count);
    KP_TRY_ALLOC(given, error);
    file->listed.partition = given;
    file->is_global = count == 0;
    partitions->key.size = 0;
    kp_buffer_append(&partitions->key, &partitions->spec, sizeof partitions->spec);
    for (size_t index = 0; index < count; index++) {
        const field *at = &partitions->fields.items[index];
        size_t place = kp_stored_member(type, &(kp_type){.field_id = at->id}, at->place, true);
        const bool has_no_id =
            at->place < type->member_count && type->members[at->place].field_id == 0;
        place = has_no_id ? at->place : place;
        if (values.is_null || place == type->member_count ||
            kp_is_collection(type->members[place])) {
            return KP_LAKE_DAMAGED(error, "%s gives %s no value for the partition field %d",
                                   partitions->storage->input.name, file->path, at->id);
        }
        const kp_type *value_type = &type->members[place];
        kp_value value = values.items[place];
        if (at->column < schema->member_count && !kp_is_collection(schema->members[at->column])) {
            KP_TRY(take_column_value(partitions, value_type, &schema->members[at->column], &value,
                                     error));
            value_type = &schema->members[at->column];
            given[file->listed.partition_count++] = (kp_partition_value){at->column, value};
        }
        add_to_key(&partitions->key, value_type, value);
    }
    return take_number(partitions, &file->partition, error);
}

void kp_iceberg_partitions_free(kp_iceberg_partitions *partitions) {
    free(partitions->fields.items);
    kp_text_index_free(&partitions->numbers);
    kp_buffer_free(&partitions->key);
    kp_workspace_free(&partitions->space);
}
