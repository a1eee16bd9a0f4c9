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

static kp_status note_line(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker, (void)error;
    *(uint64_t *)context = batch->lines != NULL ? batch->lines[0] : 0;
    return KP_OK;
}

/* 0 when the format has no lines, or the row can't be read again. */
static uint64_t line_of(kp_source *source, const kp_field *field, kp_row_id row) {
    uint64_t line = 0;
    kp_row_set rows;
    if (kp_row_set_init(&rows, source->file_rows, source->file_count) && field != NULL) {
        kp_row_set_add(&rows, row);
        const kp_selection selection = {field, KP_FORM_PRESENCE};
        kp_error ignored;
        (void)source->methods->read(source, &(kp_read){&selection, 1, &rows, note_line, &line},
                                    &ignored);
    }
    kp_row_set_free(&rows);
    return line;
}

void kp_place_failure(kp_source *source, const kp_field *field, const char *text,
                      kp_failure_place place, kp_error *error) {
    if (error->status != KP_ERROR_DATA && error->status != KP_ERROR_USAGE) {
        return;
    }
    if (place.row != KP_NO_ROW && source->remote != NULL) {
        kp_error_prefix(error, "%s: ", source->files[0]);
    } else if (place.row != KP_NO_ROW) {
        const uint64_t line = line_of(source, field, place.row);
        kp_error_prefix(error, "%s, %s %" PRIu64 ": ", kp_file_name(source, kp_row_file(place.row)),
                        line > 0 ? "line" : "row", line > 0 ? line : kp_row_in_file(place.row) + 1);
    }
    if (place.expr != NULL) {
        kp_point_at(error, text, place.expr->span);
    }
}

void kp_expressions_close(kp_expressions *expressions) {
    free((void *)expressions->input.columns.items);
    free((void *)expressions->input.profiles.items);
    kp_arena_free(&expressions->arena);
}
