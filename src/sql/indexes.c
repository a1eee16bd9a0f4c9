#include "sql/indexes.h"

typedef struct search {
    kp_strings wanted;
    bool *leads;     /* by field */
    kp_buffer index; /* the one in hand */
    size_t place;
    bool is_on_track; /* its columns so far are all wanted */
    bool has_whole_key;
} search;

static kp_status take_column(void *context, const kp_text *cells, kp_error *error) {
    search *job = context;
    if (job->place == 0 || !kp_text_equal(cells[0], kp_buffer_text(&job->index))) {
        job->index.size = job->place = 0;
        job->is_on_track = true;
        kp_buffer_append(&job->index, cells[0].data, cells[0].size);
        KP_TRY_ALLOC(!job->index.failed, error);
    }
    bool is_wanted = false;
    for (size_t field = 0; field < job->wanted.count; field++) {
        const bool is_it = kp_text_equal(cells[1], kp_text_of(job->wanted.items[field]));
        job->leads[field] |= is_it && job->place == 0;
        is_wanted |= is_it;
    }
    job->is_on_track &= is_wanted;
    job->has_whole_key |= ++job->place == job->wanted.count && job->is_on_track;
    return KP_OK;
}

static const char *statement_for(kp_source *source, kp_strings columns) {
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "CREATE INDEX ");
    if (source->remote->dialect->add_index_target != NULL) {
        source->remote->dialect->add_index_target(source, columns.items[0], &sql);
    } else {
        kp_buffer_printf(&sql, "ON %s", source->remote->from);
    }
    for (size_t index = 0; index < columns.count; index++) {
        kp_buffer_add(&sql, index == 0 ? " (" : ", ");
        kp_buffer_add_quoted(&sql, kp_text_of(columns.items[index]), '"');
    }
    kp_buffer_add(&sql, ");");
    return kp_arena_take(&source->arena, &sql);
}

kp_status kp_indexes_verify(kp_source *source, const kp_check *check, kp_error *error) {
    const kp_remote *remote = source->remote;
    search job = {
        .wanted = {KP_NEW(&source->arena, const char *, check->field_count), check->field_count},
        .leads = KP_NEW(&source->arena, bool, check->field_count)};
    KP_TRY_ALLOC(job.wanted.items && job.leads, error);
    for (size_t index = 0; index < check->field_count; index++) {
        const kp_field *field = NULL;
        KP_TRY(source->methods->find(source, check->fields[index], &field, error));
        job.wanted.items[index] = field->name;
    }
    const kp_status status =
        remote->dialect->query(source, remote->indexes_sql, take_column, &job, error);
    kp_buffer_free(&job.index);
    KP_TRY(status);
    for (size_t index = 0; !job.has_whole_key && index < check->field_count; index++) {
        if (!job.leads[index]) {
            const char *statement = statement_for(source, job.wanted);
            KP_TRY_ALLOC(statement, error);
            return KP_FAIL(
                error, KP_ERROR_USAGE,
                "the property '%s' is not indexed in %s, which the rule %s needs; run: %s",
                check->fields[index], remote->label, check->name, statement);
        }
    }
    return KP_OK;
}
