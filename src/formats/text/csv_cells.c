#include "formats/text/csv_cells.h"

#include "formats/text/sheet_cells.h"

#include <limits.h>

/* The cell is well formed: the split has seen to that. */
static inline kp_text unquote(const kp_dialect *dialect, bool has_escapes, char *cell,
                              size_t size) {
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

size_t kp_csv_count_cells(const kp_text_window *window, const kp_split_row *row) {
    if (window->file->sheet != NULL) {
        return window->file->sheet->width;
    }
    const kp_split *split = &window->split;
    const uint32_t *ends = split->structure.record_ends.items;
    const size_t count = split->structure.record_ends.count;
    return ends[KP_BISECT(at, count, ends[at] <= row->first_mark)] - row->first_mark;
}

/* Where a position's cells are. A copy, which the writing of cells can't be taken to change. */
typedef struct cutter {
    const char *bytes;
    const uint32_t *marks;   /* counted from the position */
    uint32_t separator_size; /* 0 before the first position */
    bool is_spaced;
} cutter;

static cutter cutter_at(const kp_text_window *window, size_t position) {
    const kp_dialect *dialect = &window->file->dialect;
    return (cutter){window->passage, window->split.structure.marks.items + position,
                    position > 0 ? (uint32_t)kp_separator(dialect).size : 0,
                    position > 0 && dialect->is_spaced};
}

/* With its quotes. */
static inline kp_text written_cell(cutter cut, const kp_split_row *row) {
    const uint32_t *const mark = cut.marks + row->first_mark;
    uint32_t start = cut.separator_size == 0 ? row->start : mark[-1] + cut.separator_size;
    start += cut.is_spaced && cut.bytes[start] == ' ';
    return (kp_text){cut.bytes + start, *mark - start};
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

kp_text kp_csv_peek_cell(const kp_text_window *window, const kp_split_row *row, size_t position) {
    if (window->file->sheet != NULL) {
        return kp_sheet_cell_at(window, row, position, false);
    }
    const kp_dialect *dialect = &window->file->dialect;
    const kp_text cell = written_cell(cutter_at(window, position), row);
    return position == 0 || cell.data[0] == dialect->quote ? without_seam(dialect, cell, false)
                                                           : cell;
}

/* Inlined with the usual cutters as constants, so that each gets a loop of its own. */
__attribute__((always_inline)) static inline void take(const kp_text_window *window, cutter cut,
                                                       const kp_split_row *rows, size_t count,
                                                       kp_text *texts) {
    const kp_dialect *dialect = &window->file->dialect;
    const int quote = dialect->quote != 0 ? dialect->quote : INT_MAX;
    const bool has_escapes = window->split.structure.has_escapes;
    for (size_t i = 0; i < count; i++) {
        kp_text cell = written_cell(cut, &rows[i]);
        if (cell.data[0] == quote) {
            cell = unquote(dialect, has_escapes, (char *)cell.data, cell.size);
        } else if (cut.separator_size == 0 && may_be_seam(cell.data[0])) {
            cell = without_seam(dialect, cell, true);
        }
        texts[i] = cell;
    }
}

void kp_csv_take_cells(const kp_text_window *window, const kp_split_row *rows, size_t count,
                       size_t position, kp_text *texts) {
    const cutter cut = cutter_at(window, position);
    if (window->file->sheet != NULL) {
        kp_sheet_take_cells(window, rows, count, position, false, texts);
    } else if (position == 0) {
        take(window, (cutter){cut.bytes, cut.marks, 0, false}, rows, count, texts);
    } else if (window->file->dialect.pads_short_rows) {
        for (size_t i = 0; i < count; i++) {
            texts[i] = kp_text_of("");
            take(window, cut, &rows[i], position < kp_csv_count_cells(window, &rows[i]), &texts[i]);
        }
    } else if (cut.separator_size == 1 && !cut.is_spaced) {
        take(window, (cutter){cut.bytes, cut.marks, 1, false}, rows, count, texts);
    } else {
        take(window, cut, rows, count, texts);
    }
}
