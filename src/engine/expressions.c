#include "engine/expressions.h"

#include "engine/task.h"
#include "expr/syntax/caret.h"
#include "source/files.h"
#include "sql/remote.h"

#include <inttypes.h>

static kp_status read_and_show(void *context, const char *activity, const kp_read *read,
                               kp_error *error) {
    const kp_expressions *own = context;
    return kp_progress_read(&own->engine->progress, activity, own->input.source, read, error);
}

static kp_status poll(void *context, kp_error *error) {
    const kp_expressions *own = context;
    return kp_progress_poll(&own->engine->progress, error);
}

void kp_expressions_open(kp_expressions *expressions, kp_engine *engine, kp_source *source) {
    *expressions = (kp_expressions){
        engine,
        .input = {.source = source,
                  .now = engine->now,
                  .read = read_and_show,
                  .poll = poll,
                  .context = expressions,
                  .constant_bytes = &engine->constant_bytes,
                  .profile = source->remote != NULL ? source->remote->dialect->profile : NULL}};
}

typedef struct row_place {
    const kp_selection *selections;
    size_t locator_count;
    uint64_t line;
    kp_buffer locators;
} row_place;

static kp_status note_place(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker, (void)error;
    row_place *place = context;
    place->line = batch->lines != NULL ? batch->lines[0] : 0;
    for (size_t index = 0; index < place->locator_count; index++) {
        const kp_column *cells = &batch->columns[index];
        const kp_text cell = kp_column_is_null(cells, 0) ? kp_text_of("NULL") : cells->texts[0];
        kp_buffer_printf(&place->locators, " %s=", place->selections[index].field->name);
        kp_buffer_append(&place->locators, cell.data, cell.size);
    }
    return KP_OK;
}

/* Its line, or in a table its primary key. It has neither if it can't be read again. */
static row_place place_of(kp_source *source, const kp_field *field, kp_row_id row) {
    const size_t count = source->remote != NULL ? source->remote->locators.count : 0;
    kp_selection *selections = KP_NEW(&source->arena, kp_selection, count + 1);
    row_place place = {selections, .locator_count = count};
    kp_row_set rows;
    if (kp_row_set_init(&rows, source->file_rows, source->file_count) && selections != NULL &&
        field != NULL) {
        kp_row_set_add(&rows, row);
        selections[0] = (kp_selection){field, KP_FORM_PRESENCE};
        for (size_t index = 0; index < count; index++) {
            selections[index] =
                (kp_selection){source->remote->locators.items[index], KP_FORM_DISPLAY};
        }
        kp_error ignored;
        (void)source->methods->read(
            source, &(kp_read){selections, KP_MAX(count, 1), &rows, note_place, &place}, &ignored);
    }
    kp_row_set_free(&rows);
    return place;
}

void kp_place_failure(kp_source *source, const kp_field *field, const char *text,
                      kp_failure_place place, kp_error *error) {
    if (error->status != KP_ERROR_DATA && error->status != KP_ERROR_USAGE) {
        return;
    }
    row_place found = place.row != KP_NO_ROW ? place_of(source, field, place.row) : (row_place){0};
    if (place.row != KP_NO_ROW && source->remote != NULL) {
        const char *locators = kp_buffer_string(&found.locators);
        kp_error_prefix(error, "%s%.200s: ", source->files[0], locators != NULL ? locators : "");
    } else if (place.row != KP_NO_ROW) {
        kp_error_prefix(error, "%s, %s %" PRIu64 ": ", kp_file_name(source, kp_row_file(place.row)),
                        found.line > 0 ? "line" : "row",
                        found.line > 0 ? found.line : kp_row_in_file(place.row) + 1);
    }
    kp_buffer_free(&found.locators);
    if (place.expr != NULL) {
        kp_point_at(error, text, place.expr->span);
    }
}

void kp_expressions_close(kp_expressions *expressions) {
    free((void *)expressions->input.columns.items);
    free((void *)expressions->input.profiles.items);
    kp_arena_free(&expressions->arena);
}
