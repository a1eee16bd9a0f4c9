#include "engine/pushdown_places.h"

typedef struct locating {
    kp_source *table;
    const char **place;
} locating;

static kp_status take_place(void *context, const kp_text *cells, kp_error *error) {
    enum { FILE_NAME, ROW, LOCATORS };
    const locating *job = context;
    const kp_remote *remote = job->table->remote;
    const kp_text file =
        cells[FILE_NAME].data != NULL ? cells[FILE_NAME] : kp_text_of(remote->label);
    kp_buffer place = {0};
    kp_buffer_append(&place, file.data, file.size);
    if (cells[ROW].data != NULL) {
        kp_buffer_printf(&place, ", row %.*s", (int)cells[ROW].size, cells[ROW].data);
    }
    for (size_t index = 0; index < remote->locators.count; index++) {
        kp_buffer_printf(&place, " %s=", remote->locators.items[index]->name);
        kp_buffer_append(&place, cells[LOCATORS + index].data, cells[LOCATORS + index].size);
    }
    *job->place = kp_arena_take(&job->table->arena, &place);
    KP_TRY_ALLOC(*job->place, error);
    return KP_OK;
}

static const char *cell_sql_of(const kp_field *field) {
    return field != NULL ? kp_remote_column_of(field)->cell_sql : "NULL";
}

kp_status kp_pushdown_locate(kp_source *source, const kp_pushed *plan, kp_buffer *condition,
                             const char **place, kp_error *error) {
    const kp_remote *remote = plan->source->remote;
    const char *test = kp_arena_take(&source->arena, condition);
    KP_TRY_ALLOC(test, error);
    kp_buffer sql = {0};
    kp_buffer_printf(&sql, "SELECT %s, %s", cell_sql_of(remote->file), cell_sql_of(remote->row));
    for (size_t index = 0; index < remote->locators.count; index++) {
        kp_buffer_printf(&sql, ", %s", cell_sql_of(remote->locators.items[index]));
    }
    kp_buffer_printf(&sql, " FROM %s WHERE %s AND %s%s%s LIMIT 1", plan->from, plan->kept, test,
                     remote->order != NULL ? " ORDER BY " : "",
                     remote->order != NULL ? remote->order : "");
    const char *text = kp_arena_take(&source->arena, &sql);
    KP_TRY_ALLOC(text, error);
    *place = NULL;
    return source->remote->dialect->query(source, text, take_place,
                                          &(locating){plan->source, place}, error);
}
