#include "formats/iceberg/deletes.h"

#include "base/memory.h"
#include "base/text_index.h"
#include "formats/iceberg/equality.h"
#include "formats/lake/deletion_vector.h"
#include "formats/lake/lake.h"

enum { FIELD_FILE_PATH = 2147483546, FIELD_POSITION = 2147483545, VECTOR_FRAME_SIZE = 8 };

/* A table may list a data file twice, and then holds its rows twice. */
typedef struct target {
    size_t next_alike; /* or KP_NOT_INDEXED */
    bool has_vector;   /* which replaces its position deletes */
} target;

/* For the deletes that name a row by its file and its position. */
typedef struct job {
    kp_iceberg_deletes *deletes;
    kp_iceberg_files *data;
    target *targets; /* one for each of those */
    kp_text_index by_path;
    const kp_iceberg_file **scanned;
} job;

kp_status kp_iceberg_delete_row(kp_iceberg_deletes *deletes, size_t data_file, uint64_t position,
                                kp_error *error) {
    if (deletes->room == 0) {
        return KP_FAIL_DELETED_ROWS(error);
    }
    deletes->room--;
    KP_TRY_ALLOC(KP_PUSH(deletes->positions[data_file], position), error);
    return KP_OK;
}

static kp_status scan_side(kp_source *side, const kp_parquet_table *table, kp_strings fields,
                           kp_read *read, kp_error *error) {
    KP_TRY(kp_parquet_open_table(side, table, error));
    kp_selection *selections = KP_NEW(&side->arena, kp_selection, fields.count);
    KP_TRY_ALLOC(selections, error);
    for (size_t index = 0; index < fields.count; index++) {
        selections[index].form = KP_FORM_KEY;
        KP_TRY(side->methods->find(side, fields.items[index], &selections[index].field, error));
    }
    read->selections = selections;
    return side->methods->read(side, read, error);
}

kp_status kp_iceberg_scan(const kp_iceberg_deletes *deletes, const kp_parquet_table *table,
                          kp_strings fields, kp_consumer_fn consume, void *context,
                          kp_error *error) {
    if (table->file_count == 0) {
        return KP_OK;
    }
    kp_source *side = NULL;
    KP_TRY(kp_lake_side_source(deletes->storage, &side, error));
    kp_read read = {.selection_count = fields.count, .consume = consume, .context = context};
    const kp_status status = scan_side(side, table, fields, &read, error);
    kp_source_close(side);
    return status;
}

static kp_status index_data(job *own, kp_error *error) {
    own->targets = KP_NEW(&own->deletes->storage->arena, target, own->data->count);
    KP_TRY_ALLOC(own->targets, error);
    for (size_t index = 0; index < own->data->count; index++) {
        size_t *first = kp_text_index_at(&own->by_path, kp_text_of(own->data->items[index].path));
        KP_TRY_ALLOC(first, error);
        own->targets[index].next_alike = *first;
        *first = index;
    }
    return KP_OK;
}

static size_t first_target(const job *own, kp_text path) {
    return kp_text_index_find(&own->by_path, path);
}

/* Readers differ on a delete that names a file of another partition. */
static kp_status vet_partition(const kp_iceberg_file *deleter, const kp_iceberg_file *data,
                               kp_error *error) {
    return deleter->partition == data->partition || (deleter->is_global && data->is_global)
               ? KP_OK
               : KP_LAKE_DAMAGED(error, "%s deletes rows of %s, which is in another partition",
                                 deleter->listed.address, data->listed.address);
}

/* ---- Deletion vectors ---- */

static kp_status read_vectors(job *own, kp_error *error) {
    kp_lake_storage *storage = own->deletes->storage;
    const kp_iceberg_files *listed = &own->deletes->files[KP_ICEBERG_DELETION_VECTOR];
    kp_deletion_vector *vectors = KP_NEW(&storage->arena, kp_deletion_vector, own->data->count);
    KP_TRY_ALLOC(vectors, error);
    size_t count = 0;
    for (size_t index = 0; index < listed->count; index++) {
        const kp_iceberg_file *vector = &listed->items[index];
        for (size_t at = first_target(own, kp_text_of(vector->referenced)); at != KP_NOT_INDEXED;
             at = own->targets[at].next_alike) {
            kp_iceberg_file *data = &own->data->items[at];
            if (data->sequence > vector->sequence) {
                continue;
            }
            KP_TRY(vet_partition(vector, data, error));
            if (own->targets[at].has_vector) {
                return KP_LAKE_DAMAGED(error, "%s has two deletion vectors", data->listed.address);
            }
            own->targets[at].has_vector = true;
            own->deletes->room -= KP_MIN(own->deletes->room, vector->listed.rows);
            vectors[count++] = (kp_deletion_vector){vector->listed.address,
                                                    'P',
                                                    .offset = vector->offset,
                                                    .size = vector->size - VECTOR_FRAME_SIZE,
                                                    .cardinality = vector->listed.rows,
                                                    .file = &data->listed};
        }
    }
    return kp_deletion_vectors_read(storage, vectors, count, &storage->source->arena, error);
}

/* ---- Position deletes ---- */

/* Rows from `start` to `end` name one data file. */
static kp_status delete_run(const job *own, const kp_batch *batch, size_t start, size_t end,
                            kp_error *error) {
    const kp_iceberg_file *deleter = own->scanned[kp_row_file(batch->first_row)];
    for (size_t at = first_target(own, batch->columns[0].texts[start]); at != KP_NOT_INDEXED;
         at = own->targets[at].next_alike) {
        const kp_iceberg_file *data = &own->data->items[at];
        if (own->targets[at].has_vector || data->sequence > deleter->sequence) {
            continue;
        }
        KP_TRY(vet_partition(deleter, data, error));
        for (size_t row = start; row < end; row++) {
            KP_TRY(kp_iceberg_delete_row(own->deletes, at, (uint64_t)batch->columns[1].numbers[row],
                                         error));
        }
    }
    return KP_OK;
}

static kp_status take_positions(void *context, size_t worker, const kp_batch *batch,
                                kp_error *error) {
    (void)worker;
    job *own = context;
    const kp_text *paths = batch->columns[0].texts;
    KP_TRY(kp_source_poll(own->deletes->storage->source, error));
    if (kp_next_null(&batch->columns[0], 0, batch->count) < batch->count ||
        kp_next_null(&batch->columns[1], 0, batch->count) < batch->count) {
        return KP_LAKE_DAMAGED(error, "%s has a row with no file or no position",
                               own->scanned[kp_row_file(batch->first_row)]->listed.address);
    }
    kp_status status = KP_OK;
    pthread_mutex_lock(&own->deletes->lock);
    for (size_t start = 0, end = 1; status == KP_OK && end <= batch->count; end++) {
        if (end == batch->count || !kp_text_equal(paths[start], paths[end])) {
            status = delete_run(own, batch, start, end, error);
            start = end;
        }
    }
    pthread_mutex_unlock(&own->deletes->lock);
    return status;
}

static kp_status read_positions(job *own, kp_error *error) {
    static const kp_type columns[] = {
        {KP_TYPE_STRING, .field_id = FIELD_FILE_PATH, .name = "file_path"},
        {KP_TYPE_BIGINT, .field_id = FIELD_POSITION, .name = "pos"}};
    kp_arena *arena = &own->deletes->storage->arena;
    const kp_iceberg_files *listed = &own->deletes->files[KP_ICEBERG_POSITION_DELETES];
    kp_parquet_file *files = KP_NEW(arena, kp_parquet_file, listed->count);
    own->scanned = KP_NEW(arena, const kp_iceberg_file *, listed->count);
    KP_TRY_ALLOC(files != NULL && own->scanned != NULL, error);
    kp_parquet_table table = {
        {KP_TYPE_STRUCT, .members = columns, .member_count = KP_COUNT(columns)},
        .matches_ids = true,
        .is_complete = true,
        .name_mapping = &table.schema,
        .files = files};
    for (size_t index = 0; index < listed->count; index++) {
        const kp_iceberg_file *file = &listed->items[index];
        if (file->referenced == NULL ||
            first_target(own, kp_text_of(file->referenced)) != KP_NOT_INDEXED) {
            own->scanned[table.file_count] = file;
            files[table.file_count++] =
                (kp_parquet_file){file->listed.address, .rows = file->listed.rows};
        }
    }
    const char *names[] = {columns[0].name, columns[1].name};
    return kp_iceberg_scan(own->deletes, &table, (kp_strings){names, KP_COUNT(names)},
                           take_positions, own, error);
}

/* ---- All together ---- */

static int position_order(const void *a, const void *b) {
    return KP_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool is_ascending(const kp_positions *positions) {
    for (size_t index = 1; index < positions->count; index++) {
        if (positions->items[index - 1] > positions->items[index]) {
            return false;
        }
    }
    return true;
}

/* Merges the positions with the rows of the file's vector, which are in order already. */
static bool settle(kp_positions *positions, kp_parquet_file *file, kp_arena *arena) {
    if (!is_ascending(positions)) {
        KP_SORT(*positions, position_order);
    }
    uint64_t *rows =
        kp_arena_aligned(arena, (positions->count + file->deleted_count) * sizeof *rows);
    size_t count = 0;
    for (size_t own = 0, other = 0;
         rows != NULL && own + other < positions->count + file->deleted_count;) {
        const bool is_own =
            other == file->deleted_count ||
            (own < positions->count && positions->items[own] < file->deleted[other]);
        rows[count] = is_own ? positions->items[own++] : file->deleted[other++];
        count += count == 0 || rows[count - 1] != rows[count];
    }
    file->deleted = rows;
    file->deleted_count = count;
    return rows != NULL;
}

static kp_status read_all(job *own, kp_error *error) {
    KP_TRY(index_data(own, error));
    KP_TRY(read_vectors(own, error));
    KP_TRY(read_positions(own, error));
    return kp_iceberg_equality_apply(own->deletes, error);
}

kp_status kp_iceberg_deletes_apply(kp_iceberg_deletes *deletes, kp_error *error) {
    kp_source *source = deletes->storage->source;
    job own = {.deletes = deletes, .data = &deletes->files[KP_ICEBERG_DATA]};
    /* A vector may have twice the room that it uses. */
    deletes->room = kp_most_deleted_rows(source) / 2;
    deletes->positions = KP_NEW(&deletes->storage->arena, kp_positions, own.data->count);
    KP_TRY_ALLOC(deletes->positions, error);
    pthread_mutex_init(&deletes->lock, NULL);
    kp_status status = read_all(&own, error);
    for (size_t index = 0; index < own.data->count; index++) {
        kp_positions *positions = &deletes->positions[index];
        if (status == KP_OK && positions->count > 0 &&
            !settle(positions, &own.data->items[index].listed, &source->arena)) {
            status = KP_FAIL_MEMORY(error);
        }
        free(positions->items);
    }
    pthread_mutex_destroy(&deletes->lock);
    kp_text_index_free(&own.by_path);
    return status;
}
