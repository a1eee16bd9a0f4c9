#include "source/partitions.h"

#include "base/workers.h"
#include "source/archives.h"
#include "source/declared.h"
#include "source/files.h"
#include "source/names.h"
#include "source/stamp.h"

typedef struct partition {
    kp_field field;
    kp_text *values;  /* by file */
    bool *is_in_path; /* likewise */
    bool is_column;   /* false when the files have a column of that name themselves */
} partition;

typedef struct partitioned {
    KP_VECTOR(partition) partitions;
    KP_VECTOR(const kp_field *) columns;
    kp_container inner_container; /* without what it says of partitions */
} partitioned;

static partition *partition_named(const partitioned *state, kp_text name) {
    for (size_t index = 0; index < state->partitions.count; index++) {
        if (kp_names_alike(name, kp_text_of(state->partitions.items[index].field.name))) {
            return &state->partitions.items[index];
        }
    }
    return NULL;
}

static kp_status add_folder(kp_source *source, size_t file, kp_text folder, kp_error *error) {
    partitioned *state = source->state;
    const char *equals = memchr(folder.data, '=', folder.size);
    if (equals == NULL || equals == folder.data) {
        return KP_OK;
    }
    const size_t size = (size_t)(equals - folder.data);
    const kp_text name = kp_percent_decode((kp_text){folder.data, size}, &source->arena);
    const kp_text value =
        kp_percent_decode((kp_text){equals + 1, folder.size - size - 1}, &source->arena);
    KP_TRY_ALLOC(name.data != NULL && value.data != NULL, error);
    if (kp_text_valid_prefix(name) < name.size || kp_text_valid_prefix(value) < value.size) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s is in a partition whose name is not UTF-8; rename it",
                       source->files[file]);
    }
    if (partition_named(state, name) == NULL) {
        const partition made = {{.name = name.data, .kind = KP_KIND_TEXT},
                                .values = KP_NEW(&source->arena, kp_text, source->file_count),
                                .is_in_path = KP_NEW(&source->arena, bool, source->file_count)};
        KP_TRY_ALLOC(made.values != NULL && made.is_in_path != NULL &&
                         KP_PUSH(state->partitions, made),
                     error);
    }
    const bool is_null = value.size == 0 || strcmp(value.data, "__HIVE_DEFAULT_PARTITION__") == 0 ||
                         kp_is_null_value(source->container, value);
    partition *own = partition_named(state, name);
    own->values[file] = is_null ? (kp_text){0} : value;
    own->is_in_path[file] = true;
    return KP_OK;
}

static kp_status list_partitions(kp_source *source, kp_error *error) {
    for (size_t file = 0; file < source->file_count; file++) {
        const char *at = source->files[file];
        const bool is_member = kp_archive_holding(source, at) != NULL;
        for (const char *slash; (slash = strchr(at, '/')) != NULL; at = slash + 1) {
            kp_text folder = {at, (size_t)(slash - at)};
            /* The archive day=1.zip stands for the folder day=1. */
            if (is_member && kp_next_zip_name(at, 0) == folder.size && folder.size > 0) {
                folder.size -= strlen(KP_ZIP_ENDING);
            }
            KP_TRY(add_folder(source, file, folder, error));
        }
    }
    return KP_OK;
}

static kp_status list_columns(kp_source *source, kp_error *error) {
    partitioned *state = source->state;
    state->columns.count = 0;
    for (size_t index = 0; index < source->inner->column_count; index++) {
        KP_TRY_ALLOC(KP_PUSH(state->columns, source->inner->columns[index]), error);
    }
    for (size_t index = 0; index < state->partitions.count; index++) {
        partition *own = &state->partitions.items[index];
        KP_TRY_ALLOC(!own->is_column || KP_PUSH(state->columns, &own->field), error);
    }
    source->columns = state->columns.items;
    source->column_count = state->columns.count;
    return KP_OK;
}

/* Spark would take such folders for one, and would be wrong about postal codes. */
static kp_status doubt_padding(kp_source *source, const partition *own, bool is_alone,
                               kp_error *error) {
    const char *padded = NULL;
    size_t shortest = SIZE_MAX;
    size_t longest = 0;
    for (size_t file = 0; file < source->file_count; file++) {
        const kp_text value = own->values[file];
        if (value.data != NULL && strspn(value.data, "0123456789") == value.size) {
            padded = value.size > 1 && value.data[0] == '0' ? value.data : padded;
            shortest = KP_MIN(shortest, value.size);
            longest = KP_MAX(longest, value.size);
        }
    }
    if (padded == NULL || (is_alone && shortest == longest) || own->field.declared != NULL) {
        return KP_OK;
    }
    const char *name = own->field.name;
    const kp_declared_type whole = {name, "bigint", .type.kind = KP_TYPE_BIGINT};
    kp_container other;
    KP_TRY_ALLOC(kp_with_type(source->container, whole, &source->arena, &other), error);
    return kp_doubts_add(source->setup.doubts, (kp_doubt){name, .other = &other, .is_weak = true},
                         error,
                         "the partition %s=%s may be text, or the same number as without its "
                         "zeros; say which with --type %s=string or --type %s=bigint",
                         name, padded, name, name);
}

static kp_status doubt_gaps(kp_source *source, const partition *own, kp_error *error) {
    size_t file = 0;
    while (file < source->file_count && own->is_in_path[file]) {
        file++;
    }
    return file < source->file_count
               ? kp_doubt_missing_column(source, own->field.name, source->files[file], error)
               : KP_OK;
}

static kp_status find_by(kp_source *source, const char *name, const kp_field **field, bool is_typed,
                         kp_error *error) {
    const partition *own = partition_named(source->state, kp_text_of(name));
    if (own != NULL && own->is_column) {
        *field = &own->field;
        KP_TRY(doubt_padding(source, own, true, error));
        return doubt_gaps(source, own, error);
    }
    const kp_source_methods *methods = source->inner->methods;
    return (is_typed ? methods->find_typed : methods->find)(source->inner, name, field, error);
}

static kp_status find(kp_source *source, const char *name, const kp_field **field,
                      kp_error *error) {
    return find_by(source, name, field, false, error);
}

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    return find_by(source, name, field, true, error);
}

static kp_status find_columns(kp_source *source, const kp_row_set *rows, kp_error *error) {
    KP_TRY(kp_source_find_columns(source->inner, rows, error));
    return list_columns(source, error);
}

static const partition *partition_of(const kp_source *source, const kp_field *field) {
    const partition *own = partition_named(source->state, kp_text_of(field->name));
    return own != NULL && &own->field == field ? own : NULL;
}

static kp_status find_arrays(kp_source *source, const kp_field *field, bool *has_arrays,
                             kp_error *error) {
    return partition_of(source, field) == NULL && source->inner->methods->find_arrays != NULL
               ? source->inner->methods->find_arrays(source->inner, field, has_arrays, error)
               : KP_OK;
}

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_arena arena;
} lane;

typedef struct reading {
    const kp_source *source;
    const kp_read *read;
    const partition **partitions; /* by selection; NULL for the files' own */
    lane *lanes;
} reading;

typedef struct constant_cells {
    kp_text texts[KP_BATCH_ROWS];
    kp_mask valid;
    kp_declared_cells typed;
} constant_cells;

static kp_status fill(const reading *job, size_t selection, const kp_batch *batch,
                      constant_cells *cells, kp_column *column, kp_error *error) {
    const partition *own = job->partitions[selection];
    const kp_form form = job->read->selections[selection].form;
    kp_mask_fill(&cells->valid, batch->count);
    for (size_t row = 0; row < batch->count; row++) {
        cells->texts[row] = own->values[kp_row_file(kp_batch_row(batch, row))];
        if (cells->texts[row].data == NULL) {
            kp_mask_remove(&cells->valid, row);
        }
    }
    *column = (kp_column){.texts = cells->texts, .valid = cells->valid.words};
    const kp_declared_type *type = kp_form_is_typed(form) ? own->field.declared : NULL;
    const size_t row = type != NULL
                           ? kp_declared_convert(type, form, column, batch->count, &cells->typed)
                           : batch->count;
    if (row == batch->count) {
        return KP_OK;
    }
    const kp_status status = kp_declared_misfit(type, cells->texts[row], error);
    kp_error_prefix(error, "%s: ", job->source->files[kp_row_file(kp_batch_row(batch, row))]);
    return status;
}

/* When only some files have the column, the others would seem to have NULL there. */
static kp_status refuse_gaps(const reading *job, size_t selection, const kp_batch *batch,
                             const kp_column *column, kp_error *error) {
    const kp_selection wanted = job->read->selections[selection];
    const partition *own = column->valid != NULL && kp_form_is_typed(wanted.form)
                               ? partition_named(job->source->state, kp_text_of(wanted.field->name))
                               : NULL;
    for (size_t row = 0; own != NULL && row < batch->count; row++) {
        const size_t file = kp_row_file(kp_batch_row(batch, row));
        if (kp_column_is_null(column, row) && own->values[file].data != NULL) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "'%s' is both a column and a partition, and in %s only the folder has a "
                           "value; write all the files with the column, or all without it",
                           own->field.name, job->source->files[file]);
        }
    }
    return KP_OK;
}

static kp_status add_cells(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    const reading *job = context;
    kp_arena *arena = &job->lanes[worker].arena;
    kp_arena_reset(arena);
    kp_column *columns = KP_NEW(arena, kp_column, job->read->selection_count);
    KP_TRY_ALLOC(columns, error);
    const kp_column *next_read = batch->columns;
    for (size_t index = 0; index < job->read->selection_count; index++) {
        if (job->partitions[index] == NULL) {
            columns[index] = *next_read++;
            KP_TRY(refuse_gaps(job, index, batch, &columns[index], error));
            continue;
        }
        constant_cells *cells = kp_arena_aligned(arena, sizeof *cells);
        KP_TRY_ALLOC(cells, error);
        KP_TRY(fill(job, index, batch, cells, &columns[index], error));
    }
    kp_batch whole = *batch;
    whole.columns = columns;
    return job->read->consume(job->read->context, worker, &whole, error);
}

static kp_status read_rows(kp_source *source, const kp_read *read, kp_error *error) {
    kp_source *inner = source->inner;
    reading job = {source, read, KP_NEW(&source->arena, const partition *, read->selection_count),
                   kp_workers_alloc(source->setup.threads, sizeof(lane))};
    kp_selection *selections = KP_NEW(&source->arena, kp_selection, read->selection_count);
    kp_status status = job.partitions && job.lanes && selections ? KP_OK : KP_FAIL_MEMORY(error);
    size_t count = 0;
    for (size_t index = 0; status == KP_OK && index < read->selection_count; index++) {
        job.partitions[index] = partition_of(source, read->selections[index].field);
        selections[count] = read->selections[index];
        count += job.partitions[index] == NULL;
    }
    /* A read needs a column, if only to count the rows. */
    if (status == KP_OK && count == 0 && inner->column_count > 0) {
        selections[count++] = (kp_selection){inner->columns[0], KP_FORM_PRESENCE};
    }
    if (status == KP_OK) {
        status = inner->methods->read(
            inner, &(kp_read){selections, count, read->rows, add_cells, &job}, error);
    }
    for (size_t worker = 0; job.lanes != NULL && worker < source->setup.threads; worker++) {
        kp_arena_free(&job.lanes[worker].arena);
    }
    free(job.lanes);
    return status;
}

/* The partitions' values are in the file's name, which every stamp has. */
static bool stamp(const kp_source *source, size_t file, kp_fields fields, kp_buffer *out) {
    kp_fields stored = {0};
    for (size_t index = 0; index < fields.count; index++) {
        const bool is_stored = partition_of(source, fields.items[index]) == NULL;
        kp_stamp_add_number(out, is_stored);
        out->failed |= is_stored && !KP_PUSH(stored, fields.items[index]);
    }
    const bool is_told = source->inner->methods->stamp(source->inner, file, stored, out);
    free((void *)stored.items);
    return is_told;
}

static void close_files(kp_source *source) {
    partitioned *state = source->state;
    kp_source_close(source->inner);
    free(state->partitions.items);
    free((void *)state->columns.items);
}

/* The files are told only of the types and fields that are not partitions', unless they have them.
 */
static kp_status open_files(kp_source *source, kp_format_open_fn open_format, kp_error *error) {
    partitioned *state = source->state;
    const kp_container *container = source->container;
    kp_declared_type *types = KP_NEW(&source->arena, kp_declared_type, container->type_count);
    const char **fields = KP_NEW(&source->arena, const char *, source->setup.checked_field_count);
    kp_source_close(source->inner);
    kp_source *inner = source->inner = calloc(1, sizeof *inner);
    KP_TRY_ALLOC(types != NULL && fields != NULL && inner != NULL, error);
    state->inner_container = *container;
    state->inner_container.types = types;
    state->inner_container.type_count = 0;
    for (size_t index = 0; index < container->type_count; index++) {
        partition *own = partition_named(state, kp_text_of(container->types[index].field));
        if (own != NULL && own->is_column) {
            KP_TRY(kp_declared_verify_alone(&own->field, &container->types[index], error));
            kp_declare_field(&own->field, &container->types[index]);
        } else {
            types[state->inner_container.type_count++] = container->types[index];
        }
    }
    *inner = (kp_source){.container = &state->inner_container,
                         .setup = source->setup,
                         .format = source->format,
                         .archives = kp_archives_share(source->archives),
                         .connection = source->connection,
                         .files = source->files,
                         .addresses = source->addresses,
                         .file_rows = source->file_rows,
                         .file_count = source->file_count};
    inner->setup.checked_fields = fields;
    inner->setup.checked_field_count = 0;
    for (size_t index = 0; index < source->setup.checked_field_count; index++) {
        const char *name = source->setup.checked_fields[index];
        fields[inner->setup.checked_field_count] = name;
        inner->setup.checked_field_count += partition_named(state, kp_text_of(name)) == NULL;
    }
    return open_format(inner, error);
}

kp_status kp_partitions_open(kp_source *source, kp_format_open_fn open_format, kp_error *error) {
    static const kp_source_methods methods = {.find = find,
                                              .find_typed = find_typed,
                                              .read = read_rows,
                                              .close = close_files,
                                              .find_columns = find_columns,
                                              .find_arrays = find_arrays,
                                              .stamp = stamp};
    partitioned *state = KP_NEW(&source->arena, partitioned, 1);
    KP_TRY_ALLOC(state, error);
    source->state = state;
    source->methods = &methods;
    KP_TRY(list_partitions(source, error));
    if (state->partitions.count == 0) {
        source->methods = NULL;
        return open_format(source, error);
    }
    partition *const end = state->partitions.items + state->partitions.count;
    for (partition *own = state->partitions.items; own < end; own++) {
        KP_TRY_ALLOC(kp_cell_type_of(own->field.name, &source->arena, &own->field.type), error);
        own->is_column = true;
    }
    KP_TRY(open_files(source, open_format, error));
    bool has_lost_type = false;
    for (partition *own = state->partitions.items; own < end; own++) {
        own->is_column = !kp_source_has_column(source->inner, own->field.name);
        has_lost_type |= !own->is_column && own->field.declared != NULL;
    }
    KP_TRY(has_lost_type ? open_files(source, open_format, error) : KP_OK);
    return list_columns(source, error);
}

kp_status kp_doubt_padded_partition(kp_source *source, const kp_field *field, kp_error *error) {
    const partition *own = source->methods->find == find ? partition_of(source, field) : NULL;
    return own != NULL ? doubt_padding(source, own, false, error) : KP_OK;
}
