#include "formats/parquet/table.h"

#include "formats/parquet/files.h"
#include "source/files.h"
#include "source/stamp.h"

#include <inttypes.h>

static bool lacks_field_ids(const kp_type *stored) {
    for (size_t index = 0; index < stored->member_count; index++) {
        if (stored->members[index].field_id > 0) {
            return false;
        }
    }
    return stored->kind == KP_TYPE_STRUCT && stored->member_count > 0;
}

static void map_names(const kp_type *stored, const kp_type *mapping) {
    const bool lacks_ids = lacks_field_ids(stored);
    for (size_t index = 0; index < stored->member_count; index++) {
        kp_type *member = (kp_type *)&stored->members[index];
        const char *name = kp_mapped_name(stored, index);
        member->field_id = lacks_ids ? KP_UNMAPPED : member->field_id;
        for (size_t place = 0; place < mapping->member_count; place++) {
            const kp_type *entry = &mapping->members[place];
            if (strcmp(entry->name, name) == 0) {
                member->field_id = member->field_id > 0 ? member->field_id : entry->field_id;
                map_names(member, entry);
                break;
            }
        }
    }
}

/* Refuses a file whose values would be taken for missing ones. */
static kp_status vet_members(const kp_parquet_table *table, const kp_type *listed,
                             const kp_type *stored, const char *file, kp_error *error) {
    if (stored->kind != listed->kind) {
        return listed->kind != KP_TYPE_STRUCT || stored->kind == KP_TYPE_NULL
                   ? KP_OK
                   : KP_FAIL(error, KP_ERROR_DATA,
                             "%s has no struct where its table has one; rewrite it through the "
                             "table",
                             file);
    }
    if (table->matches_ids && lacks_field_ids(stored)) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s has no field ids, by which its table finds columns; rewrite it through "
                       "the table",
                       file);
    }
    for (size_t index = 0; index < listed->member_count; index++) {
        const kp_type *member = &listed->members[index];
        if (!kp_is_collection(*member) && !table->is_complete) {
            continue;
        }
        const size_t place = listed->kind == KP_TYPE_STRUCT
                                 ? kp_stored_member(stored, member, index, table->matches_ids)
                                 : index;
        if (place < stored->member_count) {
            KP_TRY(vet_members(table, member, &stored->members[place], file, error));
        } else if (table->is_complete) {
            return KP_FAIL(error, KP_ERROR_DATA, "%s lacks the field %d; restore the table", file,
                           member->field_id);
        }
    }
    return KP_OK;
}

static kp_status list_files(kp_source *source, const kp_parquet_table *table, kp_error *error) {
    if (table->file_count > KP_MAX_FILES) {
        return KP_FAIL(error, KP_ERROR_DATA, "it has over %d files; compact it", KP_MAX_FILES);
    }
    source->file_count = KP_MAX(table->file_count, 1);
    const char **addresses = KP_NEW(&source->arena, const char *, source->file_count);
    source->file_rows = KP_NEW(&source->arena, uint64_t, source->file_count);
    KP_TRY_ALLOC(addresses != NULL && source->file_rows != NULL, error);
    addresses[0] = source->title;
    for (size_t index = 0; index < table->file_count; index++) {
        addresses[index] = table->files[index].address;
    }
    source->files = source->addresses = addresses;
    return KP_OK;
}

kp_status kp_parquet_open_table(kp_source *source, const kp_parquet_table *table, kp_error *error) {
    kp_parquet_table *copy = KP_COPY(&source->arena, table, 1, 0);
    kp_schema *schema = KP_NEW(&source->arena, kp_schema, 1);
    KP_TRY_ALLOC(copy && schema, error);
    *schema = (kp_schema){&copy->schema, 0, KP_NO_FILE};
    source->format = &kp_parquet_format;
    KP_TRY(list_files(source, table, error));
    KP_TRY(kp_parquet_files_open(source, copy, error));
    for (size_t index = 0; index < table->file_count; index++) {
        const kp_parquet_file *file = &table->files[index];
        if (file->rows != 0 && file->rows != source->file_rows[index] + file->deleted_count) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "%s doesn't have the %" PRIu64 " rows that its table lists; restore it",
                           file->address, file->rows);
        }
    }
    const kp_parquet_files *files = source->state;
    for (size_t index = 0; index < files->schemas.count; index++) {
        const kp_schema *stored = &files->schemas.items[index];
        if (table->name_mapping != NULL) {
            map_names(stored->row, table->name_mapping);
        }
        if (stored->first_file_with_rows != KP_NO_FILE) {
            KP_TRY(vet_members(table, &table->schema, stored->row,
                               kp_file_name(source, stored->first_file_with_rows), error));
        }
    }
    return kp_typed_fields_init(source, schema, 1, error);
}

/* What is there for a member that a file lacks, from this level of its path down. */
static kp_value default_of(const kp_type *missing, const kp_place *place, size_t level) {
    kp_value value = kp_initial_default(missing);
    while (!value.is_null && ++level < place->depth) {
        value = value.items[place->path[level]];
    }
    return value;
}

kp_field_origin kp_parquet_table_origin(const kp_parquet_files *files, size_t file,
                                        const kp_place *place) {
    const kp_parquet_table *table = files->table;
    const kp_parquet_file *listed = &table->files[file];
    for (size_t index = 0; index < listed->partition_count; index++) {
        if (listed->partition[index].column == place->path[0]) {
            return (kp_field_origin){.constant = listed->partition[index].value};
        }
    }
    const kp_schema_node *node = &files->roots.items[files->facts[file].schema];
    const kp_type *member = &table->schema;
    for (size_t level = 0; level < place->depth; level++) {
        member = &member->members[place->path[level]];
        const size_t stored =
            kp_stored_member(node->type, member, place->path[level], table->matches_ids);
        if (stored >= node->type->member_count) {
            const kp_value value = default_of(member, place, level);
            const bool needs_parent = level > 0 && !value.is_null && node->leaf_count > 0;
            return (kp_field_origin){needs_parent ? node : NULL, value, needs_parent};
        }
        node = &node->members[stored];
    }
    return (kp_field_origin){node->leaf_count > 0 ? node : NULL, KP_NULL_VALUE, false};
}

void kp_parquet_table_stamp(const kp_parquet_files *files, size_t file, kp_fields fields,
                            kp_buffer *out) {
    const kp_parquet_file *listed = &files->table->files[file];
    kp_stamp_add_number(out, listed->deleted_count);
    kp_buffer_append(out, listed->deleted, listed->deleted_count * sizeof *listed->deleted);
    kp_stamp_add_number(out, files->table->matches_ids);
    for (size_t index = 0; index < fields.count; index++) {
        const kp_typed_field *field = (const kp_typed_field *)fields.items[index];
        const kp_field_origin origin = kp_parquet_table_origin(files, file, field->places);
        kp_stamp_add_type(out, field->places->type);
        kp_stamp_add_type(out, origin.node != NULL ? origin.node->type : NULL);
        kp_stamp_add_number(out, origin.node != NULL ? origin.node->first_leaf : 0);
        kp_stamp_add_value(out, &field->stored, origin.constant);
    }
}
