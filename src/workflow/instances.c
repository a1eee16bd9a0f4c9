#include "workflow/instances.h"

#include "source/files.h"
#include "source/notation.h"
#include "value/parse.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static kp_text shown(const kp_instances *instances, const kp_fetched_row *row,
                     const kp_field *field) {
    return kp_fetch_cell(&instances->fetch, row->cells, field, KP_FORM_DISPLAY);
}

/* A key of plain text is known already, and its column is likely the dearest to read again. */
static bool knows_values(const kp_task *task) {
    bool knows = task->own.shape.part_count == 1 && task->own.fields[0]->kind == KP_KIND_TEXT &&
                 kp_value_notation(task->own.fields[0]) == KP_NOTATION_TEXT &&
                 !task->own.fields[0]->is_array;
    for (size_t index = 0; knows && index < task->groups->largest.count; index++) {
        const kp_text key = task->groups->largest.items[index].key;
        knows = kp_text_valid_prefix(key) == key.size;
    }
    return knows;
}

static bool select_content(kp_fetch *fetch) {
    bool selected = true;
    for (size_t index = 0; selected && index < fetch->source->column_count; index++) {
        selected = kp_fetch_select(fetch, fetch->source->columns[index], KP_FORM_WRITTEN);
    }
    return selected;
}

static kp_status read_rows(kp_instances *instances, const kp_row_set *rows, bool with_content,
                           kp_error *error) {
    const kp_validation *validation = instances->validation;
    kp_fetch *fetch = &instances->fetch;
    kp_source *source = fetch->source;
    if (with_content) {
        KP_TRY(kp_source_find_columns(source, rows, error));
    }
    bool selected = kp_fetch_select(fetch, source->identity.id, KP_FORM_DISPLAY) &&
                    kp_fetch_select(fetch, source->identity.space, KP_FORM_DISPLAY) &&
                    kp_fetch_select(fetch, validation->time, KP_FORM_DISPLAY);
    for (size_t rule = 0; rule < validation->work.tasks.count; rule++) {
        const kp_task *task = &validation->work.tasks.items[rule];
        const bool is_wanted = task->groups->total_groups > 0 && !knows_values(task);
        for (size_t part = 0; is_wanted && part < task->own.shape.part_count; part++) {
            selected = selected && kp_fetch_select(fetch, task->own.fields[part], KP_FORM_WRITTEN);
        }
    }
    KP_TRY_ALLOC(selected && (!with_content || select_content(fetch)), error);
    return kp_fetch_read(fetch, rows, error);
}

/* See value/misread.h. */
static kp_status read_misread_rows(kp_instances *instances, const kp_row_set *rows,
                                   kp_error *error) {
    kp_source *source = instances->fetch.source;
    kp_source *reader = kp_innermost(source);
    if (!reader->was_misread) {
        return KP_OK;
    }
    instances->misread = (kp_fetch){.engine = instances->fetch.engine, .source = source};
    KP_TRY_ALLOC(select_content(&instances->misread), error);
    reader->misreads = true;
    const kp_status status = kp_fetch_read(&instances->misread, rows, error);
    reader->misreads = false;
    return status;
}

/* The order of the columns, and columns that are NULL here, make no difference. */
static uint64_t hash_content(const kp_fetch *fetch, const kp_fetched_row *row) {
    uint64_t sum = 0;
    for (size_t index = 0; index < fetch->source->column_count; index++) {
        const kp_field *column = fetch->source->columns[index];
        const kp_text cell = kp_fetch_cell(fetch, row->cells, column, KP_FORM_WRITTEN);
        if (cell.data != NULL) {
            sum += XXH3_64bits_withSeed(cell.data, cell.size,
                                        XXH3_64bits(column->name, strlen(column->name)));
        }
    }
    return XXH3_64bits(&sum, sizeof sum);
}

static kp_status refuse_row(const kp_source *source, const kp_fetched_row *row, kp_error *error) {
    if (source->remote != NULL) {
        kp_error_prefix(error, "%s: ", source->files[0]);
        return error->status;
    }
    kp_error_prefix(error, "%s, %s %" PRIu64 ": ", kp_file_name(source, kp_row_file(row->id)),
                    row->line > 0 ? "line" : "row",
                    row->line > 0 ? row->line : kp_row_in_file(row->id) + 1);
    return error->status;
}

static bool read_time(kp_text text, int64_t *milliseconds) {
    kp_int128 value = 0;
    if (!kp_parse(&KP_TYPE(BIGINT), text, &value)) {
        if (!kp_parse(&KP_TYPE(TIMESTAMP), text, &value)) {
            return false;
        }
        value = (value + 999999) / 1000000;
    }
    *milliseconds = (int64_t)value;
    return true;
}

static bool has_zero_byte(kp_text text) {
    return text.data != NULL && strlen(text.data) < text.size;
}

static kp_status describe(const kp_instances *instances, const kp_fetched_row *row,
                          kp_instance *instance, kp_error *error) {
    const kp_validation *validation = instances->validation;
    const kp_source *source = instances->fetch.source;
    const kp_identity *identity = &source->identity;
    const kp_text id = shown(instances, row, identity->id);
    const kp_text space = shown(instances, row, identity->space);
    const kp_text time = shown(instances, row, validation->time);
    if (id.size == 0 || has_zero_byte(id) || has_zero_byte(space)) {
        kp_error_set(error, KP_ERROR_DATA,
                     "a duplicate has no usable '%s', so no record can name it; fill it in",
                     has_zero_byte(space) ? identity->space->name : identity->id->name);
        return refuse_row(source, row, error);
    }
    *instance = (kp_instance){
        .focus_node = kp_focus_node(identity, id, space, &validation->engine.report->arena),
        .space = space.data != NULL ? space.data : validation->view->space,
        .external_id = identity->default_space != NULL ? id.data : kp_local_name(id.data),
        .row_count = 1,
        .lacks_time = time.size == 0};
    KP_TRY_ALLOC(instance->focus_node, error);
    if (time.size > 0 && !read_time(time, &instance->updated)) {
        kp_error_set(error, KP_ERROR_DATA,
                     "'%s' is '%.100s'; write epoch milliseconds, or a timestamp such as "
                     "2026-01-31T08:00:00Z",
                     validation->time->name, time.data);
        return refuse_row(source, row, error);
    }
    return KP_OK;
}

typedef struct named_row {
    kp_instance instance;
    size_t place; /* in the fetch */
} named_row;

static int order_by_node(const void *a, const void *b) {
    return strcmp(((const named_row *)a)->instance.focus_node,
                  ((const named_row *)b)->instance.focus_node);
}

static void merge(kp_instances *instances, named_row *rows, size_t count) {
    qsort(rows, count, sizeof *rows, order_by_node);
    named_row *first = rows;
    for (named_row *row = rows; row < rows + count; row++) {
        first = order_by_node(first, row) == 0 ? first : row;
        instances->by_row[row->place] = &first->instance;
        if (row != first) {
            first->instance.updated = KP_MAX(first->instance.updated, row->instance.updated);
            first->instance.row_count++;
            first->instance.lacks_time |= row->instance.lacks_time;
            first->instance.content += row->instance.content;
            first->instance.misread_content += row->instance.misread_content;
        }
    }
}

static bool any_lacks_time(const kp_instances *instances, const kp_row_set *named) {
    for (size_t index = 0; index < instances->fetch.rows.count; index++) {
        const kp_fetched_row *row = &instances->fetch.rows.items[index];
        if (kp_row_set_has(named, row->id) &&
            shown(instances, row, instances->validation->time).size == 0) {
            return true;
        }
    }
    return false;
}

kp_status kp_instances_fetch(kp_instances *instances, const kp_row_set *rows,
                             const kp_row_set *named, kp_error *error) {
    const kp_work *work = &instances->validation->work;
    kp_fetch *fetch = &instances->fetch;
    *fetch = (kp_fetch){.engine = work->engine, .source = work->source};
    bool with_content = instances->validation->time == NULL && kp_row_set_count(named) > 0;
    KP_TRY(read_rows(instances, rows, with_content, error));
    if (!with_content && any_lacks_time(instances, named)) {
        with_content = true;
        KP_TRY(read_rows(instances, rows, true, error));
    }
    const kp_fetch *misread = &instances->misread;
    KP_TRY(with_content ? read_misread_rows(instances, rows, error) : KP_OK);
    kp_arena *arena = &work->engine->report->arena;
    named_row *found = KP_NEW(arena, named_row, fetch->rows.count);
    instances->by_row = KP_NEW(arena, kp_instance *, fetch->rows.count);
    KP_TRY_ALLOC(found != NULL && instances->by_row != NULL, error);
    size_t count = 0;
    for (size_t place = 0; place < fetch->rows.count; place++) {
        const kp_fetched_row *row = &fetch->rows.items[place];
        if (kp_row_set_has(named, row->id)) {
            KP_TRY(describe(instances, row, &found[count].instance, error));
            found[count].instance.content = with_content ? hash_content(fetch, row) : 0;
            found[count].instance.misread_content =
                misread->rows.count > 0 ? hash_content(misread, &misread->rows.items[place])
                                        : found[count].instance.content;
            found[count++].place = place;
        }
    }
    merge(instances, found, count);
    return KP_OK;
}

const kp_instance *kp_instance_at(const kp_instances *instances, kp_row_id row) {
    return instances->by_row[kp_fetch_row(&instances->fetch, row) - instances->fetch.rows.items];
}

const char *kp_instance_value(const kp_instances *instances, const kp_task *task,
                              const kp_found_group *group) {
    const kp_fetch *fetch = &instances->fetch;
    const kp_text *cells = kp_fetch_row(fetch, group->first_row)->cells;
    const bool is_known = knows_values(task);
    const bool is_composite = task->own.shape.part_count > 1;
    kp_buffer json = {0};
    for (size_t part = 0; part < task->own.shape.part_count; part++) {
        const kp_field *field = task->own.fields[part];
        kp_buffer_add(&json, part > 0 ? ", " : is_composite ? "[" : "");
        kp_json_put_typed(&json, kp_value_notation(field),
                          is_known ? group->key
                                   : kp_fetch_cell(fetch, cells, field, KP_FORM_WRITTEN));
    }
    kp_buffer_add(&json, is_composite ? "]" : "");
    return kp_arena_take(&fetch->engine->report->arena, &json);
}

void kp_instances_free(kp_instances *instances) {
    kp_fetch_free(&instances->fetch);
    kp_fetch_free(&instances->misread);
}
