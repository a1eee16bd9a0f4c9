#include "source/text/cells.h"

/* The cell is well formed: the split has seen to that. */
static kp_text unquote(const kp_dialect *dialect, bool has_escapes, char *cell, size_t size) {
    const char quote = dialect->quote;
    while (cell[size - 1] != quote) {
        size--;
    }
    char *const text = cell + 1;
    size -= 2;
    if (!has_escapes || (dialect->escape == 0 && memchr(text, quote, size) == NULL)) {
        return (kp_text){text, size};
    }
    const char escape = (char)(dialect->escape != 0 ? dialect->escape : quote);
    size_t kept = 0;
    for (size_t at = 0; at < size; at++) {
        if ((text[at] == quote || text[at] == escape) &&
            (text[at + 1] == quote || text[at + 1] == escape)) {
            at++;
        }
        text[kept++] = text[at];
    }
    return (kp_text){text, kept};
}

size_t kp_cells_in(const kp_split *split, const kp_split_row *row) {
    const uint32_t *ends = split->structure.record_ends.items;
    size_t low = 0;
    for (size_t high = split->structure.record_ends.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (ends[middle] <= row->first_mark) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return ends[low] - row->first_mark;
}

/* With its quotes. */
static inline kp_text written_cell(const kp_window *window, const kp_dialect *dialect,
                                   const kp_split_row *row, size_t position) {
    const uint32_t *const mark = window->split.structure.marks.items + row->first_mark + position;
    const char *const bytes = window->passage;
    size_t start = position == 0 ? row->start : mark[-1] + kp_separator(dialect).size;
    start += dialect->is_spaced && position > 0 && bytes[start] == ' ';
    return (kp_text){bytes + start, *mark - start};
}

/* The split did not look into these quotes: they are not at the start of a cell. */
static kp_text without_seam(const kp_dialect *dialect, kp_text cell, bool undoes_escapes) {
    const size_t seam = kp_seam_size(cell);
    cell = (kp_text){cell.data + seam, cell.size - seam};
    const kp_text trimmed = kp_text_trim(cell);
    const bool is_quoted = dialect->quote != 0 && trimmed.size > 1 && trimmed.data == cell.data &&
                           cell.data[0] == dialect->quote &&
                           cell.data[trimmed.size - 1] == dialect->quote;
    return is_quoted ? unquote(dialect, undoes_escapes, (char *)cell.data, cell.size) : cell;
}

static bool may_be_seam(char byte) {
    return byte == '\xef' || byte == '\x1a';
}

kp_text kp_cell_peek(const kp_window *window, const kp_split_row *row, size_t position) {
    const kp_dialect *dialect = &window->file->dialect;
    const kp_text cell = written_cell(window, dialect, row, position);
    return position == 0 || cell.data[0] == dialect->quote ? without_seam(dialect, cell, false)
                                                           : cell;
}

void kp_cells_take(const kp_window *window, const kp_split_row *rows, size_t count, size_t position,
                   kp_text *texts) {
    const kp_dialect dialect = window->file->dialect;
    const bool has_escapes = window->split.structure.has_escapes;
    for (size_t i = 0; i < count; i++) {
        if (dialect.pads_short_rows && position >= kp_cells_in(&window->split, &rows[i])) {
            texts[i] = kp_text_of("");
            continue;
        }
        texts[i] = written_cell(window, &dialect, &rows[i], position);
        const char first = texts[i].data[0];
        if (first == dialect.quote && dialect.quote != 0) {
            texts[i] = unquote(&dialect, has_escapes, (char *)texts[i].data, texts[i].size);
        } else if (position == 0 && may_be_seam(first)) {
            texts[i] = without_seam(&dialect, texts[i], true);
        }
    }
}
