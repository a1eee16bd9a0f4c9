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

void kp_cells_take(const kp_window *window, const kp_split_row *rows, size_t count, size_t position,
                   kp_text *texts) {
    const kp_dialect dialect = window->file->dialect;
    const bool has_escapes = window->split.structure.has_escapes;
    const uint32_t *const marks = window->split.structure.marks.items;
    const bool may_have_spacer = dialect.is_spaced && position > 0;
    char *const bytes = window->passage;
    for (size_t i = 0; i < count; i++) {
        const size_t mark = rows[i].first_mark + position;
        uint32_t start = position == 0 ? rows[i].start : marks[mark - 1] + 1;
        start += may_have_spacer && bytes[start] == ' ';
        const size_t size = marks[mark] - start;
        texts[i] = bytes[start] == dialect.quote && dialect.quote != 0
                       ? unquote(&dialect, has_escapes, bytes + start, size)
                       : (kp_text){bytes + start, size};
    }
}

bool kp_cells_find_nulls(kp_text *texts, size_t count, const kp_text *null_values,
                         size_t null_value_count, uint64_t *valid) {
    for (size_t value = 0; value < null_value_count; value++) {
        for (size_t i = 0; i < count; i++) {
            if (kp_text_equal(texts[i], null_values[value])) {
                texts[i].size = 0;
            }
        }
    }
    memset(valid, 0xff, (count + 63) / 64 * sizeof *valid);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (texts[i].size == 0) {
            texts[i].data = NULL;
            valid[i / 64] &= ~((uint64_t)1 << i % 64);
            any = true;
        }
    }
    return any;
}
