#include "formats/delta/actions.h"

#include "formats/lake/lake.h"
#include "formats/parquet/parquet.h"

/* What is read of a checkpoint. Most of one is statistics, and its removals are of files that it
 * doesn't add. */
static const struct checkpoint_field {
    const char *name;
    const char *action;
    const char *member; /* NULL for the whole action */
    bool is_json;
} checkpoint_fields[] = {
    {"protocol", "protocol", NULL, true},
    {"metaData", "metaData", NULL, true},
    {"sidecar.path", "sidecar", "path", false},
    {"add.path", "add", "path", false},
    {"add.partitionValues", "add", "partitionValues", true},
    {"add.deletionVector", "add", "deletionVector", true},
};

typedef struct reading {
    kp_delta_action_fn take;
    void *context;
    const struct checkpoint_field *fields[KP_COUNT(checkpoint_fields)];
    kp_selection selections[KP_COUNT(checkpoint_fields)];
    size_t count;
} reading;

static kp_status read_json(kp_lake_storage *storage, const kp_paths *files, size_t index,
                           const reading *own, kp_error *error) {
    const char *file = files->items[index];
    KP_TRY(kp_lake_storage_open(storage, files->items, files->count, index, error));
    bool is_empty = true;
    for (char next; fscanf(storage->stream, " %c", &next) == 1; is_empty = false) {
        (void)ungetc(next, storage->stream);
        json_error_t cause;
        json_t *action =
            json_loadf(storage->stream, KP_DELTA_JSON | JSON_DISABLE_EOF_CHECK, &cause);
        const kp_status status = action == NULL ? kp_lake_fail_to_parse(&cause, file, error)
                                 : json_is_object(action)
                                     ? own->take(own->context, action, error)
                                     : KP_LAKE_DAMAGED(error, "%s holds what is no action", file);
        json_decref(action);
        KP_TRY(kp_lake_stream_status(storage, error));
        KP_TRY(status);
        KP_TRY(kp_source_poll(storage->source, error));
    }
    KP_TRY(kp_lake_stream_status(storage, error));
    return is_empty ? KP_LAKE_DAMAGED(error, "%s is empty", file) : KP_OK;
}

static kp_status add_cell(json_t *action, const struct checkpoint_field *field, kp_text cell,
                          kp_error *error) {
    json_t *parent = field->member != NULL ? json_object_get(action, field->action) : action;
    if (parent == NULL) {
        parent = json_object();
        KP_TRY_ALLOC(json_object_set_new(action, field->action, parent) == 0, error);
    }
    json_error_t cause = {0};
    json_t *value = field->is_json ? json_loadb(cell.data, cell.size, KP_DELTA_JSON, &cause)
                                   : json_stringn_nocheck(cell.data, cell.size);
    if (value == NULL) {
        return kp_lake_fail_to_parse(&cause, "a checkpoint's action", error);
    }
    const char *key = field->member != NULL ? field->member : field->action;
    KP_TRY_ALLOC(json_object_set_new(parent, key, value) == 0, error);
    return KP_OK;
}

static kp_status take_batch(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker;
    const reading *own = context;
    for (size_t row = 0; row < batch->count; row++) {
        json_t *action = json_object();
        kp_status status = action != NULL ? KP_OK : KP_FAIL_MEMORY(error);
        for (size_t index = 0; status == KP_OK && index < own->count; index++) {
            const kp_column *column = &batch->columns[index];
            if (!kp_column_is_null(column, row)) {
                status = add_cell(action, own->fields[index], column->texts[row], error);
            }
        }
        status = status == KP_OK ? own->take(own->context, action, error) : status;
        json_decref(action);
        KP_TRY(status);
    }
    return KP_OK;
}

/* Writers leave out the columns and the members of features that they lack. */
static kp_status has_field(kp_source *part, const struct checkpoint_field *field, bool *has,
                           kp_error *error) {
    const bool has_action = kp_source_has_column(part, field->action);
    *has = has_action;
    if (has_action && kp_string_equal(field->member, "deletionVector")) {
        const kp_field *action = NULL;
        KP_TRY(part->methods->find_typed(part, field->action, &action, error));
        *has = false;
        for (size_t index = 0; index < action->type.member_count; index++) {
            *has |= kp_string_equal(action->type.members[index].name, field->member);
        }
    }
    return KP_OK;
}

static kp_status read_rows(kp_source *part, reading *own, kp_error *error) {
    own->count = 0;
    for (size_t index = 0; index < KP_COUNT(checkpoint_fields); index++) {
        bool has = false;
        KP_TRY(has_field(part, &checkpoint_fields[index], &has, error));
        if (has) {
            kp_selection *selection = &own->selections[own->count];
            selection->form = KP_FORM_WRITTEN;
            own->fields[own->count++] = &checkpoint_fields[index];
            KP_TRY(
                part->methods->find(part, checkpoint_fields[index].name, &selection->field, error));
        }
    }
    if (own->count == 0) {
        return KP_LAKE_DAMAGED(error, "%s is no checkpoint", part->files[0]);
    }
    const kp_read read = {.selections = own->selections,
                          .selection_count = own->count,
                          .consume = take_batch,
                          .context = own};
    return part->methods->read(part, &read, error);
}

static kp_status read_parquet(kp_lake_storage *storage, const char *file, reading *own,
                              kp_error *error) {
    kp_source *part = NULL;
    KP_TRY(kp_lake_protect(storage, file, error));
    KP_TRY(kp_lake_side_source(storage, &part, error));
    part->setup.threads = 1;
    part->files = part->addresses = &file;
    part->file_count = 1;
    part->file_rows = &(uint64_t){0};
    kp_status status = kp_parquet_open(part, error);
    status = status == KP_OK ? read_rows(part, own, error) : status;
    kp_source_close(part);
    return status;
}

kp_status kp_delta_actions_read(kp_lake_storage *storage, const kp_paths *files,
                                kp_delta_action_fn take, void *context, kp_error *error) {
    reading own = {.take = take, .context = context};
    for (size_t index = 0; index < files->count; index++) {
        const char *file = files->items[index];
        KP_TRY(kp_ends_with(file, ".json") ? read_json(storage, files, index, &own, error)
                                           : read_parquet(storage, file, &own, error));
    }
    return KP_OK;
}
