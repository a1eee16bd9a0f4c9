#include "formats/text/sheet_writer.h"

enum { FLUSH_SIZE = 128 << 10, LONGEST_GAP = 64, NOTE_ROOM = 32 };

size_t kp_sheet_keep(kp_sheet_writer *writer, kp_text text) {
    kp_sheet_store *store = writer->store;
    const char *comment = writer->container->csv.comment;
    /* The scanner knows a comment by the line's own bytes. */
    if (text.size > store->spare ||
        (comment != NULL && strncmp(text.data, comment, KP_MIN(text.size, strlen(comment))) == 0)) {
        return 0;
    }
    const kp_text copy = {kp_arena_text(store->arena, text), text.size};
    const bool is_kept = copy.data != NULL && KP_PUSH(writer->kept, copy);
    writer->pending.failed |= !is_kept;
    store->spare -= text.size;
    return is_kept ? writer->kept.count : 0;
}

static kp_status flush(kp_sheet_writer *writer, size_t least, kp_error *error) {
    const kp_text text = kp_buffer_text(&writer->pending);
    KP_TRY_ALLOC(!writer->pending.failed, error);
    if (text.size < least) {
        return KP_OK;
    }
    writer->pending.size = 0;
    return kp_spool_append(writer->store->spool, text.data, text.size, writer->name, error);
}

static char *put_text(char *out, kp_text text) {
    for (size_t at = 0; at < text.size; at++) {
        const char byte = text.data[at];
        if ((unsigned char)byte < ' ') {
            *out++ = KP_SHEET_ESCAPE;
            *out++ = (char)(byte + '@');
        } else {
            *out++ = byte;
        }
    }
    return out;
}

/* With a separator after it. */
static void add_cell(kp_buffer *line, const kp_sheet_cell *cell) {
    const kp_text text = cell->kept == 0 ? cell->text : (kp_text){0};
    if (!kp_buffer_reserve(line, 2 * text.size + cell->serial.size + NOTE_ROOM) ||
        line->data == NULL) {
        return;
    }
    char *out = put_text(line->data + line->size, text);
    const bool is_escaped = out > line->data + line->size + text.size;
    *out++ = KP_SHEET_NOTE;
    if (cell->kept > 0) {
        out += snprintf(out, NOTE_ROOM, "%c%zu", KP_NOTE_KEPT, cell->kept - 1);
    } else if (cell->serial.size > 0) {
        *out++ = KP_NOTE_SERIAL;
        out = mempcpy(out, cell->serial.data, cell->serial.size);
    } else if (is_escaped) {
        *out++ = KP_NOTE_ESCAPED;
    }
    for (int digit = KP_SHEET_COLUMN_DIGITS; digit-- > 0;) {
        *out++ = (char)('0' + (cell->column >> 5 * digit) % 32);
    }
    *out++ = KP_SHEET_SEPARATOR;
    line->size = (size_t)(out - line->data);
}

static bool note_cell(kp_sheet_writer *writer, uint32_t row, const kp_sheet_cell *cell) {
    while (writer->columns.count <= cell->column) {
        const kp_sheet_column added = {.index = (uint32_t)writer->columns.count};
        if (!KP_PUSH(writer->columns, added)) {
            return false;
        }
    }
    kp_sheet_column *column = &writer->columns.items[cell->column];
    column->last_rows[cell->kind] = row;
    if (cell->kind == KP_CELL_UNSAVED && column->first_unsaved_row == 0) {
        column->first_unsaved_row = row;
    }
    if (cell->saved == KP_SAVED_ZERO) {
        column->first_zero_row = column->first_zero_row > 0 ? column->first_zero_row : row;
        column->last_zero_row = row;
    }
    column->has_results |= cell->saved == KP_SAVED_RESULT;
    return true;
}

static kp_status start_line(kp_sheet_writer *writer, uint32_t row, kp_error *error) {
    kp_sheet_lines *lines = &writer->lines;
    lines->first_row = lines->first_row > 0 ? lines->first_row : row;
    while (++lines->last_row < row) {
        kp_buffer_add_byte(&writer->pending, '\n');
        KP_TRY(flush(writer, FLUSH_SIZE, error));
    }
    return KP_OK;
}

kp_status kp_sheet_add_row(kp_sheet_writer *writer, uint32_t row, const kp_sheet_cell *cells,
                           size_t count, kp_error *error) {
    kp_buffer *line = &writer->pending;
    /* A footer may be all formulas, and must count as a row whether or not they are saved. */
    const bool counts_formulas = writer->container->csv.skip_footer > 0 ||
                                 (writer->container->readings & KP_READING_FORMULA_ROWS) != 0;
    bool has_line = false;
    for (const kp_sheet_cell *cell = cells; cell < cells + count; cell++) {
        const bool is_unsaved = cell->kind == KP_CELL_UNSAVED;
        KP_TRY_ALLOC((cell->text.size == 0 && !is_unsaved) || note_cell(writer, row, cell), error);
        if (cell->text.size == 0 && !(is_unsaved && counts_formulas)) {
            continue;
        }
        KP_TRY(has_line ? KP_OK : start_line(writer, row, error));
        if (!has_line && cell->column > 0) {
            add_cell(line, &(kp_sheet_cell){0});
        }
        add_cell(line, cell);
        has_line = true;
    }
    if (has_line && !line->failed) {
        line->data[line->size - 1] = '\n';
    }
    return flush(writer, FLUSH_SIZE, error);
}

static bool is_used(const kp_sheet_column *column) {
    uint32_t rows = 0;
    for (size_t kind = 0; kind < KP_CELL_KIND_COUNT; kind++) {
        rows |= column->last_rows[kind];
    }
    return rows != 0;
}

/* One stray cell far to the right would give every row of a report thousands of cells. */
static size_t close_gaps(kp_sheet_column *columns, size_t count) {
    size_t width = 0;
    size_t gap = 0;
    for (size_t index = 0; index < count; index++) {
        const bool stays = index == 0 || is_used(&columns[index]);
        width -= stays && gap > LONGEST_GAP ? gap : 0;
        gap = stays ? 0 : gap + 1;
        columns[width++] = columns[index];
    }
    return width;
}

kp_status kp_sheet_finish(kp_sheet_writer *writer, const kp_sheet_lines **lines, kp_error *error) {
    kp_arena *arena = writer->store->arena;
    kp_sheet_lines *made = &writer->lines;
    made->width = close_gaps(writer->columns.items, writer->columns.count);
    made->columns = KP_COPY(arena, writer->columns.items, made->width, 0);
    made->kept = KP_COPY(arena, writer->kept.items, writer->kept.count, 0);
    made->kept_count = writer->kept.count;
    *lines = KP_COPY(arena, made, 1, 0);
    KP_TRY_ALLOC(made->columns && made->kept && *lines, error);
    return flush(writer, 1, error);
}

void kp_sheet_writer_free(kp_sheet_writer *writer) {
    kp_buffer_free(&writer->pending);
    free(writer->columns.items);
    free(writer->kept.items);
}
