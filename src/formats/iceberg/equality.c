/* The delete files that compare the same columns are a group. Their keys go into a hash table, and
 * those columns of the older data files are looked up in it. Both are read in the columns' latest
 * types, so that a key from before a widening equals one from after.
 *
 * Most rows are not deleted, and a lookup misses the processor's cache. So a blocked Bloom filter
 * (Putze et al., 2007) comes first, with two bits of one word for a key. */
#include "formats/iceberg/equality.h"

#include "base/memory.h"
#include "base/text_index.h"
#include "formats/iceberg/schema.h"
#include "value/key.h"

#include <xxhash.h>

/* What the hash table takes for a key, at most, while it grows. */
enum { SLOT_BYTES = 96, KEYS_FOR_A_WORD = 4 };

/* A scope is 0 for the whole table, or a partition's number plus 1. */
typedef struct group {
    kp_iceberg_deletes *deletes;
    kp_arena arena;
    kp_parquet_table table;
    kp_strings fields;
    bool *is_fixed; /* whether each field's keys are numbers */
    const kp_iceberg_file *deleters;
    size_t deleter_count;
    int64_t *newest;            /* the sequence number of each scope's last delete file */
    size_t *scanned;            /* the places of the data files in `table` */
    kp_text_index keys;         /* the last sequence number of each scope and key */
    kp_buffer *scratch;         /* for each worker */
    KP_VECTOR(uint64_t) hashes; /* of those keys */
    uint64_t *filter;
    size_t filter_words;
} group;

static size_t scope_of(const kp_iceberg_file *file) {
    return file->is_global ? 0 : file->partition + 1;
}

/* ---- The columns ---- */

/* Cuts a struct down to the way to the field, and names each step by its id. */
static bool keep_only(kp_type *type, int id, kp_arena *arena, kp_buffer *path, kp_type *leaf) {
    for (size_t index = 0; type->kind == KP_TYPE_STRUCT && index < type->member_count; index++) {
        kp_type *member = (kp_type *)&type->members[index];
        const size_t size = path->size;
        kp_buffer_printf(path, "%s%d", size > 0 ? "." : "", member->field_id);
        if (member->field_id == id || keep_only(member, id, arena, path, leaf)) {
            *leaf = member->field_id == id ? *member : *leaf;
            member->name = kp_arena_printf(arena, "%d", member->field_id);
            path->failed |= member->name == NULL;
            type->members = member;
            type->member_count = 1;
            if (type->initial_default != NULL && !type->initial_default->is_null) {
                ((kp_value *)type->initial_default)->items += index;
                ((kp_value *)type->initial_default)->count = 1;
            }
            return true;
        }
        path->size = size;
    }
    return false;
}

static bool has_field(const json_t *type, int id) {
    const json_t *fields = json_object_get(type, "fields");
    bool is_found = kp_iceberg_numbered(fields, "id", id) != NULL;
    for (size_t index = 0; !is_found && index < json_array_size(fields); index++) {
        is_found = has_field(json_object_get(json_array_get(fields, index), "type"), id);
    }
    return is_found;
}

/* The column may have been dropped since, and its deletes still hold. */
static const json_t *last_schema_with(const kp_iceberg_snapshot *snapshot, int id) {
    const json_t *schemas = json_object_get(snapshot->metadata, "schemas");
    const json_t *found = has_field(snapshot->schema, id) ? snapshot->schema : NULL;
    for (size_t index = json_array_size(schemas); found == NULL && index-- > 0;) {
        found =
            has_field(json_array_get(schemas, index), id) ? json_array_get(schemas, index) : NULL;
    }
    return found;
}

/* Two members of one struct are two columns here, so each column is named by its place. */
static kp_status choose_column(group *own, size_t place, kp_type *column, kp_error *error) {
    const int id = own->deleters->equality_ids[place];
    const json_t *schema = last_schema_with(own->deletes->snapshot, id);
    kp_type row = {0};
    kp_type leaf = {0};
    kp_buffer path = {0};
    KP_TRY(schema != NULL ? kp_iceberg_schema_read(schema, &own->arena, &row, error) : KP_OK);
    const bool is_found = keep_only(&row, id, &own->arena, &path, &leaf);
    const char *steps = kp_arena_take(&own->arena, &path);
    KP_TRY_ALLOC(steps, error);
    if (!is_found || kp_is_collection(leaf) || leaf.incomparable != NULL) {
        return KP_LAKE_LACKED(error, "%s needs equality on the field %d, which is no plain column",
                              own->deleters->listed.address, id);
    }
    *column = row.members[0];
    column->name = kp_arena_printf(&own->arena, "key%zu", place);
    own->fields.items[place] =
        kp_arena_printf(&own->arena, "key%zu%s", place, steps + strcspn(steps, "."));
    own->is_fixed[place] = kp_key_kind(&leaf) == KP_KIND_FIXED;
    KP_TRY_ALLOC(column->name != NULL && own->fields.items[place] != NULL, error);
    return KP_OK;
}

static kp_status choose_columns(group *own, kp_error *error) {
    const size_t count = own->deleters->equality_count;
    kp_type *columns = KP_NEW(&own->arena, kp_type, count);
    own->fields = (kp_strings){KP_NEW(&own->arena, const char *, count), count};
    own->is_fixed = KP_NEW(&own->arena, bool, count);
    KP_TRY_ALLOC(columns != NULL && own->fields.items != NULL && own->is_fixed != NULL, error);
    own->table = (kp_parquet_table){{KP_TYPE_STRUCT, .members = columns, .member_count = count},
                                    .matches_ids = true,
                                    .name_mapping = own->deletes->name_mapping};
    for (size_t place = 0; place < count; place++) {
        KP_TRY(choose_column(own, place, &columns[place], error));
    }
    return KP_OK;
}

/* ---- The keys ---- */

static void hash_rows(const group *own, const kp_batch *batch, uint64_t *hashes) {
    memset(hashes, 0, batch->count * sizeof *hashes);
    for (size_t index = 0; index < own->fields.count; index++) {
        const kp_column *column = &batch->columns[index];
        for (size_t row = 0; row < batch->count; row++) {
            if (kp_column_is_null(column, row)) {
                hashes[row]++;
            } else if (own->is_fixed[index]) {
                hashes[row] =
                    XXH3_64bits_withSeed(&column->numbers[row], sizeof(int64_t), hashes[row]);
            } else {
                hashes[row] = XXH3_64bits_withSeed(column->texts[row].data, column->texts[row].size,
                                                   hashes[row]);
            }
        }
    }
}

static uint64_t *word_of(const group *own, uint64_t hash) {
    return &own->filter[(size_t)((kp_int128)(hash >> 1) * own->filter_words >> 63)];
}

static uint64_t bits_of(uint64_t hash) {
    return (uint64_t)1 << hash % 64 | (uint64_t)1 << hash / 64 % 64;
}

static bool fill_filter(group *own) {
    own->filter_words = own->hashes.count / KEYS_FOR_A_WORD + 1;
    own->filter = KP_NEW(&own->arena, uint64_t, own->filter_words);
    for (size_t index = 0; own->filter != NULL && index < own->hashes.count; index++) {
        *word_of(own, own->hashes.items[index]) |= bits_of(own->hashes.items[index]);
    }
    return own->filter != NULL;
}

/* No `data` when out of memory. */
static kp_text key_of(const group *own, size_t worker, size_t scope, const kp_batch *batch,
                      size_t row) {
    kp_buffer *key = &own->scratch[worker];
    key->size = 0;
    kp_buffer_append(key, &scope, sizeof scope);
    for (size_t index = 0; index < own->fields.count; index++) {
        const kp_column *column = &batch->columns[index];
        const bool is_null = kp_column_is_null(column, row);
        kp_buffer_add_byte(key, (char)is_null);
        if (!is_null && own->is_fixed[index]) {
            kp_buffer_append(key, &column->numbers[row], sizeof *column->numbers);
        } else if (!is_null) {
            kp_buffer_append(key, &column->texts[row].size, sizeof(size_t));
            kp_buffer_append(key, column->texts[row].data, column->texts[row].size);
        }
    }
    return (kp_text){key->failed ? NULL : key->data, key->size};
}

static kp_status add_keys(group *own, size_t worker, const kp_batch *batch, kp_error *error) {
    const kp_iceberg_file *deleter = &own->deleters[kp_row_file(batch->first_row)];
    uint64_t hashes[KP_BATCH_ROWS];
    hash_rows(own, batch, hashes);
    for (size_t row = 0; row < batch->count; row++) {
        kp_text key = key_of(own, worker, scope_of(deleter), batch, row);
        KP_TRY_ALLOC(key.data, error);
        if (kp_text_index_find(&own->keys, key) == KP_NOT_INDEXED) {
            key.data = KP_PUSH(own->hashes, hashes[row]) ? kp_arena_text(&own->arena, key) : NULL;
        }
        size_t *sequence = key.data != NULL ? kp_text_index_at(&own->keys, key) : NULL;
        KP_TRY_ALLOC(sequence, error);
        if (*sequence == KP_NOT_INDEXED || *sequence < (size_t)deleter->sequence) {
            *sequence = (size_t)deleter->sequence;
        }
    }
    const size_t limit = own->deletes->storage->source->setup.memory_limit;
    return kp_arena_size(&own->arena) + own->keys.count * SLOT_BYTES <= kp_memory_for_keys(limit)
               ? KP_OK
               : KP_FAIL_LIMIT(error, "the list of its equality deletes", ", or compact the table");
}

static kp_status take_deletes(void *context, size_t worker, const kp_batch *batch,
                              kp_error *error) {
    group *own = context;
    KP_TRY(kp_source_poll(own->deletes->storage->source, error));
    pthread_mutex_lock(&own->deletes->lock);
    const kp_status status = add_keys(own, worker, batch, error);
    pthread_mutex_unlock(&own->deletes->lock);
    return status;
}

static kp_status read_deletes(group *own, kp_error *error) {
    kp_parquet_file *files = KP_NEW(&own->arena, kp_parquet_file, own->deleter_count);
    KP_TRY_ALLOC(files, error);
    for (size_t index = 0; index < own->deleter_count; index++) {
        const kp_iceberg_file *file = &own->deleters[index];
        files[index] = (kp_parquet_file){file->listed.address, .rows = file->listed.rows};
        own->newest[scope_of(file)] = KP_MAX(own->newest[scope_of(file)], file->sequence);
    }
    kp_parquet_table table = own->table;
    table.is_complete = true;
    table.files = files;
    table.file_count = own->deleter_count;
    return kp_iceberg_scan(own->deletes, &table, own->fields, take_deletes, own, error);
}

/* ---- The data ---- */

static kp_status take_data(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    group *own = context;
    const size_t place = own->scanned[kp_row_file(batch->first_row)];
    const kp_iceberg_file *file = &own->deletes->files[KP_ICEBERG_DATA].items[place];
    const size_t scopes[] = {0, scope_of(file)};
    KP_TRY(kp_source_poll(own->deletes->storage->source, error));
    uint64_t hashes[KP_BATCH_ROWS];
    hash_rows(own, batch, hashes);
    uint16_t suspects[KP_BATCH_ROWS] = {0};
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++) {
        suspects[count] = (uint16_t)row;
        count += (~*word_of(own, hashes[row]) & bits_of(hashes[row])) == 0;
    }
    kp_mask deleted = {0};
    for (size_t index = 0; index < (file->is_global ? 1 : 2); index++) {
        for (size_t at = 0; own->newest[scopes[index]] > file->sequence && at < count; at++) {
            const size_t row = suspects[at];
            const kp_text key = key_of(own, worker, scopes[index], batch, row);
            KP_TRY_ALLOC(key.data, error);
            const size_t sequence = kp_text_index_find(&own->keys, key);
            const bool is_deleted = sequence != KP_NOT_INDEXED && sequence > (size_t)file->sequence;
            deleted.words[row / 64] |= (uint64_t)is_deleted << row % 64;
        }
    }
    kp_status status = KP_OK;
    pthread_mutex_lock(&own->deletes->lock);
    for (size_t row = 0; status == KP_OK && row < batch->count; row++) {
        if (kp_mask_has(&deleted, row)) {
            status = kp_iceberg_delete_row(own->deletes, place,
                                           kp_row_in_file(kp_batch_row(batch, row)), error);
        }
    }
    pthread_mutex_unlock(&own->deletes->lock);
    return status;
}

/* An imported file may have a column only in its partition. */
static bool list_data_file(group *own, const kp_iceberg_file *file, kp_parquet_file *listed) {
    const kp_type *columns = own->table.schema.members;
    const kp_type *schema = own->deletes->schema;
    kp_partition_value *values = KP_NEW(&own->arena, kp_partition_value, own->fields.count);
    *listed =
        (kp_parquet_file){file->listed.address, .rows = file->listed.rows, .partition = values};
    for (size_t column = 0; values != NULL && column < own->fields.count; column++) {
        for (size_t index = 0; index < file->listed.partition_count; index++) {
            const kp_partition_value *given = &file->listed.partition[index];
            if (schema->members[given->column].field_id == columns[column].field_id) {
                values[listed->partition_count++] = (kp_partition_value){column, given->value};
                break;
            }
        }
    }
    return values != NULL;
}

static kp_status read_data(group *own, kp_error *error) {
    const kp_iceberg_files *data = &own->deletes->files[KP_ICEBERG_DATA];
    kp_parquet_file *files = KP_NEW(&own->arena, kp_parquet_file, data->count);
    own->scanned = KP_NEW(&own->arena, size_t, data->count);
    KP_TRY_ALLOC(files != NULL && own->scanned != NULL, error);
    own->table.files = files;
    for (size_t place = 0; place < data->count; place++) {
        const kp_iceberg_file *file = &data->items[place];
        if (KP_MAX(own->newest[0], own->newest[scope_of(file)]) > file->sequence) {
            own->scanned[own->table.file_count] = place;
            KP_TRY_ALLOC(list_data_file(own, file, &files[own->table.file_count++]), error);
        }
    }
    return kp_iceberg_scan(own->deletes, &own->table, own->fields, take_data, own, error);
}

/* ---- The groups ---- */

static kp_status apply_group(group *own, kp_error *error) {
    /* There are no more partitions than files. */
    size_t scopes = 1;
    for (size_t content = 0; content < KP_ICEBERG_CONTENTS; content++) {
        scopes += own->deletes->files[content].count;
    }
    own->newest = KP_NEW(&own->arena, int64_t, scopes);
    own->scratch = KP_NEW(&own->arena, kp_buffer, own->deletes->storage->source->setup.threads);
    KP_TRY_ALLOC(own->newest != NULL && own->scratch != NULL, error);
    KP_TRY(choose_columns(own, error));
    KP_TRY(read_deletes(own, error));
    KP_TRY_ALLOC(fill_filter(own), error);
    return read_data(own, error);
}

static int column_order(const void *first, const void *second) {
    const kp_iceberg_file *a = first;
    const kp_iceberg_file *b = second;
    return a->equality_count != b->equality_count
               ? KP_ORDER(a->equality_count, b->equality_count)
               : memcmp(a->equality_ids, b->equality_ids, a->equality_count * sizeof(int));
}

kp_status kp_iceberg_equality_apply(kp_iceberg_deletes *deletes, kp_error *error) {
    kp_iceberg_files *files = &deletes->files[KP_ICEBERG_EQUALITY_DELETES];
    KP_SORT(*files, column_order);
    for (size_t start = 0; start < files->count;) {
        group own = {.deletes = deletes, .deleters = &files->items[start]};
        for (; start < files->count && column_order(own.deleters, &files->items[start]) == 0;
             start++) {
            own.deleter_count++;
        }
        const kp_status status = apply_group(&own, error);
        for (size_t worker = 0;
             own.scratch != NULL && worker < deletes->storage->source->setup.threads; worker++) {
            kp_buffer_free(&own.scratch[worker]);
        }
        kp_text_index_free(&own.keys);
        free(own.hashes.items);
        kp_arena_free(&own.arena);
        KP_TRY(status);
    }
    return KP_OK;
}
